"""Tells which word of a sentence is its verb, with word lists in place of a tagger."""

from bezial_server.graph.contradiction import lexicon
from bezial_server.graph.contradiction.clauses import Words
from bezial_server.graph.contradiction.lexicon import Form
from bezial_server.graph.contradiction.words import Word

LONGEST_SUBJECT = 9
BE = frozenset({"is", "are", "am", "was", "were", "be", "been", "being"})
HAVE = frozenset({"has", "have", "had"})
DO = frozenset({"do", "does", "did"})
FINITE = (BE - {"be", "been", "being"}) | HAVE | DO | lexicon.MODALS
_NEVER_BEFORE_A_VERB = lexicon.DETERMINERS | lexicon.PREPOSITIONS | {"my", "'s", "and", "no"}
SKIPPED = lexicon.FILLERS | lexicon.REVISERS | lexicon.ADDERS
_PLURAL_PRONOUNS = frozenset({"i", "we", "people", "staff", "children", "data"})
NO_VERB = ("", None)


def has_verb(words: Words) -> bool:
    return bool(verb_position([word for word in words if word.text not in SKIPPED]))


def verb_position(words: Words) -> int | None:
    """The first auxiliary, else the likeliest verb that agrees with the word before it."""
    if not words:
        return None
    best, best_score = None, 0
    for index in range(1, min(len(words), LONGEST_SUBJECT + 1)):
        word = words[index]
        if (word.text in FINITE and not word.proper) or word.text in ("never", "not"):
            return index if best is None or not _has_object(words, best, index) else best
        if word.text in ("when", "while", "where") and best:
            break
        score = _verb_score(words, index)
        if best is None:
            is_better = score > 0
        else:
            # In "the release notes live in Git", a plural noun looks like a verb until the real one follows.
            follows_plural = score == best_score and best == index - 1 and _is_plural(words[best])
            is_better = (score > best_score or follows_plural) and not _has_object(words, best, index)
        if is_better:
            best, best_score = index, score
    return 0 if _lacks_subject(words, best) else best


def verb_form(word: Word) -> tuple[str, Form | None]:
    return NO_VERB if word.proper else lexicon.VERB_FORMS.get(word.text, NO_VERB)


def _verb_score(words: Words, index: int) -> int:
    word, before = words[index], words[index - 1]
    if word.proper or word.value or (before.text in _NEVER_BEFORE_A_VERB):
        return 0
    if before.value and index == 2 and words[0].root in ("minimum", "maximum"):  # "max 5 retries"
        return 0
    base, form = verb_form(word)
    after = words[index + 1] if index + 1 < len(words) else None
    if word.text in lexicon.NUMBERED and after and after.value:  # "blocks port 23"
        return 0
    is_followed = after is not None and (
        after.text in _NEVER_BEFORE_A_VERB or after.proper or bool(after.value)
    )
    if index > 1 and not before.proper and lexicon.is_unlisted_past(before.text):
        return 0  # the object: "Ben swept blocks 1 and 2"
    if lexicon.is_unlisted_past(word.text):
        return int(after is not None)
    if form is None:
        looks_like_verb = word.text.endswith("s") and word.text not in lexicon.PREPOSITIONS
        return int(
            looks_like_verb and is_followed and word.text != "'s" and word.root not in lexicon.MEASURES
        )
    agrees = (
        _is_plural(before) or base in lexicon.UNCHANGING_VERBS or any(w.text == "and" for w in words[:index])
    )
    if form is Form.GERUND or (form is Form.BASE and not agrees):
        return 0
    if form is Form.THIRD_PERSON and before.text in ("i", "we"):
        return 0
    return 2 + (base in lexicon.PLAIN_VERBS or is_followed)


def _has_object(words: Words, verb: int, end: int) -> bool:
    """Whether the words around a candidate show that it is the verb, whatever comes at `end`."""
    return words[verb - 1].text in ("i", "we") or (
        verb + 1 < end and words[verb + 1].text in lexicon.DETERMINERS
    )


def _lacks_subject(words: Words, verb: int | None) -> bool:
    base, form = lexicon.VERB_FORMS.get(words[0].text, NO_VERB)
    if len(words) < 2 or words[0].text in FINITE:
        return len(words) > 1
    if words[0].text in ("not", "no") and verb_form(words[1])[1] is Form.THIRD_PERSON:
        return verb is None
    if form is Form.PAST:
        return verb is None or words[1].text in _NEVER_BEFORE_A_VERB
    return verb is None and form is Form.THIRD_PERSON and base in lexicon.PLAIN_VERBS


def _is_plural(word: Word) -> bool:
    return word.text in _PLURAL_PRONOUNS or (word.text.endswith("s") and not word.text.endswith("ss"))
