"""Reads a query, and finds the facts in a scope that hold each part of it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce

import numpy as np

from bezial_server.graph.ranking.arrays import Integers, Mask
from bezial_server.graph.ranking.periods import Period, named_period
from bezial_server.graph.ranking.postings import Postings
from bezial_server.graph.ranking.rows import Mark, name_of
from bezial_server.graph.ranking.scope import Scope
from bezial_server.graph.ranking.terms import Tokeniser, Word, phrases

_LONGEST_NAME = 4
# These bound the time that a whole page takes when it is sent as a query. The rarest terms are kept.
_MOST_TERMS = 48
_MOST_AUTHORS = 8
_ASKS_WHEN = re.compile(r"\s*(?:when|how long|(?:what|which) (?:date|day|month|year))\b", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class NamedAuthor:
    wrote: Mask
    is_subject: Mask  # by name, as an entity, or as "I"
    is_mentioned: Mask


@dataclass(frozen=True, slots=True)
class Matches:
    terms: list[Integers]  # for each term, ascending positions, repeated as often as the term is
    exact: Mask
    authors: list[NamedAuthor]  # in the query's order
    period: Period | None
    mentions_period: Mask
    tells_when: Integers  # empty unless the query asks


def match(query: str, postings: Postings, scope: Scope) -> Matches | None:
    """None for a query without words."""
    return _Matcher(postings, scope).match(query)


class _Matcher:
    def __init__(self, postings: Postings, scope: Scope) -> None:
        self._postings = postings
        self._scope = scope
        self._tokeniser = Tokeniser()

    def match(self, query: str) -> Matches | None:
        words = self._tokeniser.words(query)
        if not words:
            return None
        names = _possible_names(words)
        authors = self._author_names(names)
        # Stop words count only where there is nothing else, as in "The Who".
        telling = [word for word in words if not word.is_stop] or words
        in_names = {spelling for name in authors for spelling in name.split()}
        plain = self._find([word.term for word in telling if word.spelling not in in_names])
        joined = self._find(phrases(words))
        entities = self._find([Mark.ENTITY + name for name in names if " " in name and name not in authors])
        period = named_period(words)
        has_number = any(map(str.isdecimal, query))
        return Matches(
            terms=sorted(filter(len, plain + joined + entities), key=len)[:_MOST_TERMS],
            exact=self._exact(plain, joined, has_number and period is None),
            authors=[self._author(name) for name in authors],
            period=period,
            mentions_period=self._mentioning(period.spelling if period else ""),
            tells_when=self._find([Mark.TELLS_TIME.value])[0] if _ASKS_WHEN.match(query) else _NOWHERE,
        )

    def _author_names(self, names: list[str]) -> list[str]:
        found = self._find([Mark.AUTHOR + name for name in names])
        known = [name for name, written in zip(names, found, strict=True) if len(written)][:_MOST_AUTHORS]
        # "Ana Silva" does not also name Ana Costa.
        return [name for name in known if not any(other.startswith(f"{name} ") for other in known)]

    def _author(self, name: str) -> NamedAuthor:
        marks = [Mark.AUTHOR + name, Mark.ADDRESSEE + name, Mark.FIRST_PERSON.value]
        wrote, addressed, first_person = map(self._scope.mask, self._find(marks))
        mentioned = self._mentioning(name)
        return NamedAuthor(wrote, (mentioned & ~addressed) | (wrote & first_person), mentioned)

    def _mentioning(self, text: str) -> Mask:
        words = self._tokeniser.words(text)
        return self._holding_all(self._find([word.term for word in words] + phrases(words)))

    def _exact(self, plain: list[Integers], joined: list[Integers], has_identifier: bool) -> Mask:
        """The facts that hold the query's words, best of all as they are joined, as in "bay 3"."""
        # Words that no fact holds are overlooked, unless they are most of the query.
        known = list(filter(len, plain))
        with_words = self._holding_all(known if 2 * len(known) >= len(plain) else [])
        with_phrases = self._holding_all(list(filter(len, joined)))
        if (with_both := with_words & with_phrases).any():
            return with_both
        return with_phrases if has_identifier and with_phrases.any() else with_words

    def _holding_all(self, terms: list[Integers]) -> Mask:
        if not terms or not all(map(len, terms)):
            return self._scope.mask()
        return reduce(np.logical_and, map(self._scope.mask, terms))

    def _find(self, terms: Sequence[str]) -> list[Integers]:
        """One answer for each distinct term."""
        found = self._postings.find(list(dict.fromkeys(terms)))
        return [self._scope.positions(rows) if len(rows) else _NOWHERE for rows in found]


_NOWHERE: Integers = np.empty(0, np.int64)


def _possible_names(words: list[Word]) -> list[str]:
    spans = (
        words[start:end]
        for start in range(len(words))
        for end in range(start + 1, min(start + _LONGEST_NAME, len(words)) + 1)
    )
    return list(dict.fromkeys(name_of(span) for span in spans if not all(word.is_stop for word in span)))
