"""Tells verbs from nouns by their form and their neighbours."""

from collections.abc import Sequence

from bezial_server.graph.extraction import lexicon
from bezial_server.graph.extraction.words import Shape, Word


def _third_person(verb: str) -> str:
    if verb.endswith("y") and verb[-2] not in "aeiou":
        return verb[:-1] + "ies"
    return verb + ("es" if verb.endswith(("s", "sh", "ch", "x", "o")) else "s")


_BASE_OF = {_third_person(verb): verb for verb in lexicon.VERBS}
_NOT_PAST = frozenset({"hundred", "speed", "indeed", "embed", "shed", "seed"}) | lexicon.VERBS
_IRREGULAR_PLURALS = frozenset({"i", "people", "staff", "children", "data"})
_NO_NOUN = lexicon.STOP_WORDS - lexicon.NUMBER_WORDS - lexicon.VAGUE - {"i"}
_NOUN_ENDINGS = ("ings", "ics", "tions", "ments", "ities")
_ADVERB_ENDINGS = ("wards", "stairs", "doors", "seas", "ways", "days")
_END = Word("", "", Shape.MARK, spaced=False)


def word_at(words: Sequence[Word], index: int) -> Word:
    return words[index] if 0 <= index < len(words) else _END


def is_past(word: str) -> bool:
    return word in lexicon.IRREGULAR_PAST or (len(word) > 3 and word.endswith("ed") and word not in _NOT_PAST)


def is_participle(word: str) -> bool:
    return word in lexicon.IRREGULAR_PARTICIPLES or is_past(word)


def is_verb_form(word: str) -> bool:
    return word in lexicon.VERBS or word in _BASE_OF or is_past(word)


def skip_adverbs(words: Sequence[Word], index: int) -> int:
    while True:
        if word_at(words, index).lower in lexicon.ADVERBS:
            index += 1
        elif word_at(words, index).lower == "no" and word_at(words, index + 1).lower == "longer":
            index += 2
        else:
            return index


def starts_verb(words: Sequence[Word], index: int) -> bool:
    """Whether the verb group starts at `index`, if the words before it are the subject."""
    head = words[index - 1]
    at = skip_adverbs(words, index)
    verb = word_at(words, at)
    if verb.shape is not Shape.WORD or verb.is_capitalised:
        return False
    is_name = head.is_capitalised and (index > 1 or head.lower in ("will", "may"))
    if head.shape is Shape.MARK or (head.lower in _NO_NOUN and not is_name):
        return False
    if verb.lower in lexicon.AUXILIARIES:
        return True
    if verb.lower in lexicon.STOP_WORDS and verb.lower not in lexicon.VERBS:
        return False
    if at > index and is_verb_form(verb.lower):
        return True
    if _verb_follows(words, at) or not _agrees(words[:index], verb.lower):
        return False
    return _reads_as_verb(words, at)


def _is_plural(word: Word) -> bool:
    return word.lower in _IRREGULAR_PLURALS or _ends_in_s(word.lower)


def _ends_in_s(word: str) -> bool:
    return word.endswith("s") and not word.endswith(("ss", "us", "is"))


def _agrees(subject: Sequence[Word], verb: str) -> bool:
    if is_past(verb):
        return True
    if subject[0].lower in ("will", "may") and not _ends_in_s(verb):
        return False
    end = next(
        (i for i, word in enumerate(subject) if i and word.lower in lexicon.PREPOSITIONS), len(subject)
    )
    head = subject[end - 1]
    if verb in _BASE_OF or _ends_in_s(verb):
        # A name may end in "s" and still be one thing.
        return head.lower != "i" and (head.is_capitalised or not _is_plural(head))
    return _is_plural(head) or any(word.lower == "and" for word in subject)


def _verb_follows(words: Sequence[Word], index: int) -> bool:
    """In "audit logs stay here" and "the test runs are slow" the first candidate is a noun."""
    word, following = words[index].lower, word_at(words, index + 1)
    if following.is_capitalised or _BASE_OF.get(word, word) in lexicon.PLAIN_VERBS:
        return False
    if following.lower in lexicon.AUXILIARIES or following.lower == "of":
        return True
    if is_past(word) or not _is_plural(words[index]):
        return False
    at = skip_adverbs(words, index + 1)
    verb, after = word_at(words, at).lower, word_at(words, at + 1)
    if verb in lexicon.PLAIN_VERBS and verb != "open":
        return True
    return is_verb_form(verb) and verb not in _BASE_OF and (_starts_object(after) or _is_preposition(after))


def _reads_as_verb(words: Sequence[Word], index: int) -> bool:
    word, following = words[index].lower, word_at(words, index + 1)
    base = _BASE_OF.get(word, word)
    if base in lexicon.PLAIN_VERBS or word in lexicon.IRREGULAR_PAST:
        return True
    if _starts_object(following):
        return base in lexicon.VERBS or is_past(word) or _ends_in_s(word) or _is_plural(words[index - 1])
    if following.shape is Shape.MARK or _later_auxiliary(words, index):
        return False
    # "Meeting notes from Monday" has no full stop, and "Check logs for errors." starts with a verb.
    is_sentence = words[-1].lower in (".", "!") and words[0].lower not in lexicon.VERBS
    is_definite = words[0].lower in lexicon.DETERMINERS or words[0].shape is not Shape.WORD
    if base in lexicon.VERBS:
        return is_sentence or is_definite or words[0].lower == "i" or _is_name_alone(words, index)
    if is_past(word):
        return is_sentence
    if is_sentence and _links_name_to_plural(words, index):
        return True
    # An unknown word is the verb only if the sentence has no better one.
    has_better = any(
        is_verb_form(w.lower) or w.lower in lexicon.AUXILIARIES for w in words[index + 1 : index + 4]
    )
    return is_sentence and is_definite and _ends_in_s(word) and not has_better


def _is_name_alone(words: Sequence[Word], index: int) -> bool:
    """As in "ben likes tea" and "Ana works at Oxbow", with no full stop."""
    if index != 1 or words[0].lower in lexicon.VERBS or words[0].lower.endswith("ing"):
        return False
    return words[-1].is_capitalised or not _is_preposition(word_at(words, 2))


def _links_name_to_plural(words: Sequence[Word], index: int) -> bool:
    """As in "Ana repairs clocks". A noun before another is seldom plural, so "repairs" is the verb."""
    name, verb = words[:index], words[index].lower
    if not all(word.is_capitalised and not is_verb_form(word.lower) for word in name):
        return False
    if name[0].lower.endswith("ing") or name[0].lower in lexicon.LABELS:
        return False
    if not _ends_in_s(verb) or verb.endswith(_NOUN_ENDINGS) or verb in lexicon.PLURAL_MODIFIERS:
        return False
    at = index + 2 if words[index + 1].lower in lexicon.VAGUE else index + 1  # "old clocks"
    noun, after = word_at(words, at).lower, word_at(words, at + 1)
    says_when_or_where = noun.endswith(_ADVERB_ENDINGS) or noun.removesuffix("s") in lexicon.TIME_WORDS
    if not _ends_in_s(noun) or noun in lexicon.STOP_WORDS or says_when_or_where:
        return False
    ends_phrase = after.shape is Shape.MARK or _is_preposition(after) or after.lower in lexicon.CONJUNCTIONS
    return ends_phrase and not _later_auxiliary(words, at)


def _later_auxiliary(words: Sequence[Word], index: int) -> bool:
    """In "the error reports from Oslo are late" the clause's verb is still to come."""
    for word in words[index + 1 : index + 6]:
        if word.lower in lexicon.AUXILIARIES and not word.is_capitalised:
            return _is_preposition(words[index + 1])
        if word.shape is Shape.MARK or word.lower in lexicon.CLAUSE_STARTS | lexicon.PRONOUNS | {"and", "i"}:
            break
    return False


def _starts_object(word: Word) -> bool:
    if word.shape is Shape.WORD:
        return word.is_capitalised or word.lower in lexicon.DETERMINERS or word.lower in lexicon.NUMBER_WORDS
    return word.shape is not Shape.MARK


def _is_preposition(word: Word) -> bool:
    return word.lower in lexicon.PREPOSITIONS and word.lower != "of"
