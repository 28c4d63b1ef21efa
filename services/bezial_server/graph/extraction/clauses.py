"""Finds the subject, predicate and object of a sentence's main clause. When unsure, it finds none."""

from collections.abc import Sequence
from dataclasses import dataclass

from bezial_server.graph.extraction import lexicon
from bezial_server.graph.extraction.verbs import (
    is_participle,
    is_verb_form,
    skip_adverbs,
    starts_verb,
    word_at,
)
from bezial_server.graph.extraction.words import Shape, Word

MAX_SUBJECT_WORDS = 7
MAX_OBJECT_WORDS = 12
_MAX_ASIDE_WORDS = 8

_NEVER_IN_SUBJECT = lexicon.PRONOUNS | lexicon.CLAUSE_STARTS | lexicon.AUXILIARIES | {"to", "please", "let"}
_NEVER_FIRST = lexicon.PREPOSITIONS | lexicon.PLAIN_VERBS | {"no", "your", "his", "her", "its", "their"}
_OBJECT_ENDS = lexicon.CLAUSE_STARTS | {",", ";", ":", ".", "!", "(", ")", "—", "–", "-", "|", "。"}
_NOT_AN_OBJECT = (lexicon.PRONOUNS - {"one"}) | lexicon.AUXILIARIES | {"i"}
_QUANTIFIERS = frozenset({"about", "around", "over", "under"})


@dataclass(frozen=True, slots=True)
class Clause:
    subject: Sequence[Word]
    predicate: Sequence[Word]
    object: Sequence[Word]  # empty if there is none, or it is too long or vague to be of use


def main_clause(words: Sequence[Word]) -> Clause | None:
    if not words or any(word.lower in ("?", "？", "~") for word in words[-2:]) or words[0].lower == "~":
        return None
    words = _without_aside(_without_opener(words))
    if not words or words[0].lower in _NEVER_FIRST or _is_command(words):
        return None
    for index in range(1, min(len(words), MAX_SUBJECT_WORDS + 1)):
        if not _may_be_in_subject(words, index - 1):
            return None
        if starts_verb(words, index):
            end = _predicate_end(words, index)
            return Clause(words[:index], words[index:end], _object(words[end:]))
    return None


def _without_opener(words: Sequence[Word]) -> Sequence[Word]:
    """Drops "Yesterday", "Last week," and "In Oslo,"."""
    while words and (words[0].lower in lexicon.OPENERS or words[0].shape is Shape.MARK):
        if word_at(words, 1).lower == "'s" or words[0].lower in ('"', "“", "~"):
            return words
        words = words[1:]
    first = word_at(words, 0).lower
    if first in ("last", "next", "this") and word_at(words, 1).lower in lexicon.TIME_WORDS:
        return words[3:] if word_at(words, 2).lower == "," else words[2:]
    if first in lexicon.PREPOSITIONS:
        return words[_find(words, ",", 1) + 1 :]
    return words


def _without_aside(words: Sequence[Word]) -> Sequence[Word]:
    """Drops what stands between a subject and its verb in commas or brackets."""
    for index, word in enumerate(words[:MAX_SUBJECT_WORDS]):
        is_aside = word.lower == "(" or (
            word.lower == "," and word_at(words, index + 1).lower in lexicon.DETERMINERS
        )
        if is_aside and not any(is_verb_form(each.lower) for each in words[1:index]):
            end = _find(words, ")" if word.lower == "(" else ",", index + 1)
            return [*words[:index], *words[end + 1 :]] if end > 0 else words
        if word.lower in lexicon.AUXILIARIES:
            break
    return words


def _find(words: Sequence[Word], mark: str, start: int) -> int:
    near = range(start, min(len(words), start + _MAX_ASIDE_WORDS))
    return next((index for index in near if words[index].lower == mark), -1)


def _is_command(words: Sequence[Word]) -> bool:
    second = word_at(words, 1)
    takes_object = second.lower in lexicon.DETERMINERS or second.shape in (Shape.CODE, Shape.LINK)
    return takes_object and words[0].shape is Shape.WORD and words[0].lower not in lexicon.DETERMINERS


def _may_be_in_subject(words: Sequence[Word], index: int) -> bool:
    word = words[index]
    if word.shape is Shape.MARK:
        return word.lower == "'s"
    if index == 0 and word.lower in ("will", "may"):  # also first names; questions were ruled out
        return word.is_capitalised
    if index and word.lower in lexicon.DETERMINERS | {"i"}:
        return words[index - 1].lower in lexicon.PREPOSITIONS | lexicon.CONJUNCTIONS | {"all", "both"}
    return word.lower not in _NEVER_IN_SUBJECT or (word.text.isupper() and len(word.text) > 1)


def _predicate_end(words: Sequence[Word], index: int) -> int:
    index = skip_adverbs(words, index)
    while _takes_verb(words[index].lower, word_at(words, following := skip_adverbs(words, index + 1))):
        index = following
    is_copula = words[index].lower in lexicon.BE
    index += 1
    if words[index - 1].lower in lexicon.AUXILIARIES | lexicon.BE:
        index = skip_adverbs(words, index)
    if is_copula:
        index += _adjective_length(words, index)
    for _ in range(2):  # "signed up for"
        if _is_particle(words, index):
            index += 1
    return index


def _takes_verb(auxiliary: str, word: Word) -> bool:
    if word.shape is not Shape.WORD or word.is_capitalised:
        return False
    if auxiliary in lexicon.MODALS:
        return word.lower in ("be", "have") or word.lower not in lexicon.STOP_WORDS - lexicon.VERBS
    if auxiliary in lexicon.HAVE:
        return word.lower in ("been", "had") or is_participle(word.lower)
    return auxiliary in lexicon.BE and word.lower == "being"


def _adjective_length(words: Sequence[Word], index: int) -> int:
    """How many words after "is" belong to the predicate, as in "is stored in" and "is on-call for"."""
    word, following = word_at(words, index), word_at(words, index + 1)
    if word.shape is Shape.NUMBER and "-" in following.lower and _is_particle(words, index + 2):
        return 2
    if word.shape is not Shape.WORD or word.is_capitalised or word.lower in lexicon.STOP_WORDS:
        return 0
    is_verb = is_participle(word.lower) or word.lower.endswith("ing")
    has_object = following.shape is not Shape.MARK and following.lower not in lexicon.CONJUNCTIONS
    return int(_is_particle(words, index + 1) or (is_verb and has_object))


def _is_particle(words: Sequence[Word], index: int) -> bool:
    word, following = word_at(words, index), word_at(words, index + 1)
    if word.lower not in lexicon.PREPOSITIONS or following.shape is Shape.MARK:
        return False
    is_amount = following.shape is Shape.NUMBER or following.lower in lexicon.NUMBER_WORDS
    return not (word.lower in _QUANTIFIERS and is_amount)


def _object(words: Sequence[Word]) -> Sequence[Word]:
    end = next((index for index in range(len(words)) if _ends_object(words, index)), len(words))
    found = words[:end]
    if not found or len(found) > MAX_OBJECT_WORDS:
        return ()
    is_pronoun = found[0].lower in _NOT_AN_OBJECT and (len(found) == 1 or found[0].lower != "this")
    is_cut_short = found[-1].lower in lexicon.PREPOSITIONS | lexicon.ARTICLES and len(found) > 1
    holds_clause = any(word.lower in lexicon.AUXILIARIES and not word.is_capitalised for word in found)
    return () if is_pronoun or is_cut_short or holds_clause else found


def _ends_object(words: Sequence[Word], index: int) -> bool:
    word, following = words[index].lower, word_at(words, index + 1)
    if word == ",":  # but not in "Ana, Ben and Cy"
        return not (following.is_capitalised and word_at(words, index + 2).lower in (",", "and", "or"))
    if word != "and":
        return word in _OBJECT_ENDS
    if following.lower in _NOT_AN_OBJECT:
        return True
    return is_verb_form(following.lower) and word_at(words, index + 2).shape is not Shape.MARK
