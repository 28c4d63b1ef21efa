"""Finds the clause in a run of words, with word lists in place of a tagger."""

from dataclasses import replace

from bezial_server.graph.contradiction import lexicon
from bezial_server.graph.contradiction.clauses import Clause, Phrase, Words
from bezial_server.graph.contradiction.lexicon import Form
from bezial_server.graph.contradiction.values import PERIOD, Quantity
from bezial_server.graph.contradiction.words import Word

_LONGEST_SUBJECT = 9
_BE = frozenset({"is", "are", "am", "was", "were", "be", "been", "being"})
_HAVE = frozenset({"has", "have", "had"})
_DO = frozenset({"do", "does", "did"})
_GET = frozenset({"get", "gets", "got"})
_PAST = frozenset({"was", "were", "had", "did", "got"})
_FINITE = (_BE - {"be", "been", "being"}) | _HAVE | _DO | lexicon.MODALS
_AUXILIARIES = _FINITE | _BE | _GET
_NEVER_BEFORE_A_VERB = lexicon.DETERMINERS | lexicon.PREPOSITIONS | {"my", "'s", "and", "no"}
_SKIPPED = lexicon.FILLERS | lexicon.REVISERS | lexicon.ADDERS
_PLURAL_PRONOUNS = frozenset({"i", "we", "people", "staff", "children", "data"})
_CLAUSE_OPENERS = frozenset({"i", "we", "it", "he", "she", "they", "not"})
_NO_VERB = ("", None)


def parse_clause(words: Words, *, implied_subject: Words, ongoing: bool) -> Clause | None:
    """`implied_subject` is that of "Lives in Oslo". `ongoing` makes "has lived" speak of the present."""
    texts = {word.text for word in words}
    is_rule = bool(words) and words[0].text in ("always", "never", "do", "use")
    words = [word for word in _main_clause(words) if word.text not in _SKIPPED]
    start = 0 if is_rule else _verb_position(words)
    if start is None:
        clause = _verbless(words)
    else:
        clause = _with_verb(words[:start] if start or is_rule else implied_subject, words[start:], ongoing)
    if clause is None or len(clause.subject) > _LONGEST_SUBJECT:
        return None
    opening = clause.subject[0].text if clause.subject else ""
    if opening in ("a", "an", "here"):
        return None
    if opening == "there":
        clause = _as_possession(clause)
    is_change = clause.verb in lexicon.CHANGE_VERBS and _tells_of_change(clause)
    return replace(
        clause,
        phrases=_without_time_of_change(clause) if is_change else clause.phrases,
        revised=is_change or "instead-of" in texts or not texts.isdisjoint(lexicon.REVISERS),
        added=not texts.isdisjoint(lexicon.ADDERS),
    )


def _as_possession(clause: Clause) -> Clause:
    """Reads "there are 8 nodes in the cluster" as "the cluster has 8 nodes"."""
    place = clause.phrase("in", "on", "at")
    if place and any(word.value for word in place.words):
        place = None
    return replace(clause, subject=place.words if place else (), verb="have", phrases=clause.without(place))


def parse_labelled(label: Words, value: Words) -> Clause:
    revised = any(word.text in lexicon.REVISERS for word in value)
    kept = [word for word in _main_clause(value) if word.text not in _SKIPPED] or value
    negated = len(kept) > 1 and kept[0].text == "not"
    return Clause(label, "be", _phrases(kept[negated:]), negated=negated, revised=revised, labelled=True)


def rejected_alternative(clause: Clause, words: Words) -> Clause | None:
    """To say "uses gRPC instead of REST" is also to say "does not use REST"."""
    texts = [word.text for word in words]
    if "instead-of" not in texts or clause.negated or not clause.phrases:
        return None
    rejected = _phrases(
        [word for word in words[texts.index("instead-of") + 1 :] if word.text not in _SKIPPED]
    )
    if len(rejected) != 1:
        return None
    phrase = Phrase(rejected[0].preposition or clause.phrases[-1].preposition, rejected[0].words)
    return replace(clause, phrases=[*clause.phrases[:-1], phrase], negated=True)


def has_verb(words: Words) -> bool:
    return bool(_verb_position([word for word in words if word.text not in _SKIPPED]))


def _verb_form(word: Word) -> tuple[str, Form | None]:
    return _NO_VERB if word.proper else lexicon.VERB_FORMS.get(word.text, _NO_VERB)


def _main_clause(words: Words) -> Words:
    """Leaves out a leading "since ...," and everything from the first reason or second clause."""
    texts = [word.text for word in words]
    start = texts.index(",") + 1 if texts[:1] in (["since"], [","]) and "," in texts else 0
    for index in range(start + 2, len(words)):
        if texts[index] in lexicon.ASIDES or texts[index] == "since":
            return words[start:index]
        is_joint = texts[index] in ("and", ",") and _opens_clause(words[index + 1 :])
        if is_joint and has_verb(words[start:index]):
            return words[start:index]
    return words[start:]


def _opens_clause(words: Words) -> bool:
    if not words:
        return False
    base, form = _verb_form(words[0])
    if base in lexicon.PLAIN_VERBS and form in (Form.THIRD_PERSON, Form.PAST):
        return True
    return words[0].text in _CLAUSE_OPENERS or any(word.text in _FINITE for word in words[:4])


def _verb_position(words: Words) -> int | None:
    """The first auxiliary, else the likeliest verb that agrees with the word before it."""
    if not words:
        return None
    best, best_score = None, 0
    for index in range(1, min(len(words), _LONGEST_SUBJECT + 1)):
        word = words[index]
        if (word.text in _FINITE and not word.proper) or word.text in ("never", "not"):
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


def _has_object(words: Words, verb: int, end: int) -> bool:
    """Whether the words around a candidate show that it is the verb, whatever comes at `end`."""
    return words[verb - 1].text in ("i", "we") or (
        verb + 1 < end and words[verb + 1].text in lexicon.DETERMINERS
    )


def _lacks_subject(words: Words, verb: int | None) -> bool:
    base, form = lexicon.VERB_FORMS.get(words[0].text, _NO_VERB)
    if len(words) < 2 or words[0].text in _FINITE:
        return len(words) > 1
    if words[0].text in ("not", "no") and _verb_form(words[1])[1] is Form.THIRD_PERSON:
        return verb is None
    if form is Form.PAST:
        return verb is None or words[1].text in _NEVER_BEFORE_A_VERB
    return verb is None and form is Form.THIRD_PERSON and base in lexicon.PLAIN_VERBS


def _is_plural(word: Word) -> bool:
    return word.text in _PLURAL_PRONOUNS or (word.text.endswith("s") and not word.text.endswith("ss"))


def _verb_score(words: Words, index: int) -> int:
    word, before = words[index], words[index - 1]
    if word.proper or word.value or (before.text in _NEVER_BEFORE_A_VERB):
        return 0
    base, form = _verb_form(word)
    after = words[index + 1] if index + 1 < len(words) else None
    is_followed = after is not None and (
        after.text in _NEVER_BEFORE_A_VERB or after.proper or bool(after.value)
    )
    if form is None:
        looks_like_verb = word.text.endswith(("s", "ed")) and word.text not in lexicon.PREPOSITIONS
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


def _with_verb(subject: Words, rest: Words, ongoing: bool) -> Clause | None:
    end = 0
    while end < len(rest) and (rest[end].text in _AUXILIARIES or rest[end].text in ("not", "never")):
        end += 1
    group = [word.text for word in rest[:end]]
    auxiliaries = [text for text in group if text in _AUXILIARIES]
    last = auxiliaries[-1] if auxiliaries else ""
    base, form, written = _main_verb(rest[end:], last)
    if not base and not auxiliaries:
        base = "be"
    elif base:
        end += 1
    is_linked = last in _BE or (last in _GET and bool(base))
    is_perfect = not _HAVE.isdisjoint(auxiliaries) and form is Form.PAST and not ongoing
    is_simple_past = not auxiliaries and form is Form.PAST
    tail = rest[end:]
    has_no = bool(tail) and tail[0].text == "no" and len(tail) > 1
    subject_no = bool(subject) and subject[0].text == "no"
    negations = group.count("not") + group.count("never") + has_no + subject_no
    if negations > 1:
        return None
    return Clause(
        subject=[word for word in subject[subject_no:] if word.text != "we"],
        verb=base or ("be" if is_linked else "have" if last in _HAVE | _GET else "do"),
        phrases=_phrases(tail[has_no:]),
        verb_as_written=written,
        past=is_perfect or is_simple_past or not _PAST.isdisjoint(auxiliaries),
        passive=form is Form.PAST and (is_linked or (is_simple_past and _is_clipped_passive(base, tail))),
        progressive=form is Form.GERUND,
        negated=bool(negations),
        future="will" in group,
        able="can" in group,
    )


def _is_clipped_passive(verb: str, tail: Words) -> bool:
    """As in "Billing owned by Ana"."""
    return bool(tail) and tail[0].text == "by" and verb not in lexicon.CHANGE_VERBS


def _main_verb(words: Words, auxiliary: str) -> tuple[str, Form | None, str]:
    """The first word's base, form and text, if it can be the verb after this auxiliary."""
    if not words or words[0].value or (auxiliary and words[0].proper):
        return "", None, ""
    word = words[0]
    base, form = lexicon.VERB_FORMS.get(word.text, _NO_VERB)
    unchanging = lexicon.UNCHANGING_PARTICIPLES if auxiliary else lexicon.UNCHANGING_VERBS
    if base in unchanging and form is Form.BASE and auxiliary not in _DO | lexicon.MODALS:
        form = Form.PAST
    if auxiliary in _BE | _GET | _HAVE:
        fits = form is Form.PAST or (form is Form.GERUND and auxiliary in _BE)
        return (base, form, word.text) if fits else ("", None, "")
    if form is None and word.text.endswith("ed"):
        form = Form.PAST
    return base or word.root, form, word.text


def _verbless(words: Words) -> Clause | None:
    """A jotting such as "Standup 9:30" or "Dark mode off"."""
    if len(words) > 1 and words[0].text in lexicon.VERB_FORMS and words[1].text in lexicon.DETERMINERS:
        return None  # an errand: "Call the vendor at 3"
    for index, word in enumerate(words[1:], 1):
        before = words[index - 1]
        is_bare_number = isinstance(word.value, Quantity) and not word.value.dimension
        if word.value and (not is_bare_number or (before.root in lexicon.MEASURES and index > 1)):
            start = index - (before.text in lexicon.PREPOSITIONS)
            return Clause(words[:start], "be", _phrases(words[start:])) if start else None
    if len(words) > 1 and words[-1].text in lexicon.STATES:
        return Clause(words[:-1], "be", [Phrase("", words[-1:])])
    return None


def _phrases(words: Words) -> list[Phrase]:
    phrases: list[Phrase] = []
    preposition, run = "", list[Word]()
    for index, word in enumerate(words):
        is_preposition = word.text in lexicon.PREPOSITIONS and index + 1 < len(words)
        if is_preposition and word.text == "of" and run and not run[-1].value:
            run.append(word)
        elif is_preposition or (run and _is_adverbial(word)):
            if run:
                phrases.append(Phrase(preposition, run))
            preposition, run = (word.text, []) if is_preposition else ("on", [word])
        elif word.text != "," or index + 1 < len(words):
            run.append(word)
    return [*phrases, Phrase(preposition, run)] if run else phrases


def _is_adverbial(word: Word) -> bool:
    is_period = isinstance(word.value, Quantity) and word.value.dimension == PERIOD
    return (
        is_period
        or word.is_past_time
        or word.text in lexicon.RELATIVE_TIMES
        or word.text in ("every", "next")
    )


def _tells_of_change(clause: Clause) -> bool:
    """True of "the demo moves to Friday"; "the script moves files to S3" tells of a habit."""
    if clause.negated or clause.able:
        return False
    return clause.past or clause.passive or not clause.direct or clause.verb in lexicon.APPOINTING_VERBS


def _without_time_of_change(clause: Clause) -> list[Phrase]:
    return [
        phrase
        for phrase in clause.phrases
        if not (phrase.tells_when and phrase.preposition in ("in", "on", ""))
    ]
