"""One space's search index, held in memory."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from bezial_server.graph.models.types import Vector
from bezial_server.graph.ranking.arrays import Floats, Growing, Integers, Mask
from bezial_server.graph.ranking.config import DEFAULT, RankingConfig
from bezial_server.graph.ranking.postings import Postings
from bezial_server.graph.ranking.query import match
from bezial_server.graph.ranking.rows import Row, analyse
from bezial_server.graph.ranking.scope import Scope
from bezial_server.graph.ranking.scoring import lift_exact_matches, score
from bezial_server.graph.ranking.terms import Tokeniser
from bezial_server.graph.ranking.vectors import Vectors

__all__ = ["Hit", "Row", "Scope", "SearchIndex"]

# These bound the memory that a large append takes while it runs.
_ROWS_AT_ONCE = 8192
_CHARACTERS_AT_ONCE = 500_000
_FIXED_BYTES = 2048


@dataclass(frozen=True, slots=True)
class Hit:
    position: int  # in the scope
    score: float


class SearchIndex:
    """Rows are numbered from 0 and never removed. Any number of threads may search while one appends."""

    def __init__(self, config: RankingConfig = DEFAULT) -> None:
        self._config = config
        self._postings = Postings()
        self._vectors = Vectors()
        self._lengths = Growing(np.float32)
        self._is_question = Growing(np.bool_)
        self._count = 0

    def __len__(self) -> int:
        return self._count

    @property
    def nbytes(self) -> int:
        parts = (self._postings, self._vectors, self._lengths, self._is_question)
        return _FIXED_BYTES + sum(part.nbytes for part in parts)

    def append(self, rows: Sequence[Row], step: Callable[[], None] = lambda: None) -> None:
        """`step` is called before each row."""
        self._vectors.check([row.vector for row in rows])
        for batch in _batches(rows):
            tokeniser, analyses = Tokeniser(), []
            for row in batch:
                step()
                analyses.append(analyse(row, tokeniser))
            self._vectors.put(self._count, [row.vector for row in batch])
            self._postings.append(self._count, [analysis.terms for analysis in analyses])
            self._lengths.extend([analysis.length for analysis in analyses])
            self._is_question.extend([analysis.is_question for analysis in analyses])
            self._count += len(batch)

    def scope(self, rows: Integers, notes: Integers, threads: Integers, times: Integers) -> Scope:
        """What one caller sees: distinct rows in reading order. It stays valid after later appends.

        The statements of one add or section stand together and share a label in `notes`. Notes are
        neighbours only within one of `threads`. `times` are microseconds since the epoch.
        """
        count = self._count
        lengths, is_question = self._lengths.values[:count], self._is_question.values[:count]
        return Scope(rows, notes, threads, times, row_lengths=lengths, row_is_question=is_question)

    def search(
        self,
        query: str,
        query_vector: Vector | None,
        scope: Scope,
        *,
        eligible: Mask | None = None,
        demoted: Mask | None = None,
        limit: int,
    ) -> list[Hit]:
        """The best eligible facts that are related to the query. Ties go to the earlier position."""
        if not len(scope) or limit <= 0 or not (matches := match(query, self._postings, scope)):
            return []
        cosines = None
        if query_vector is not None and self._config.fact_meaning:
            cosines = self._vectors.cosines(query_vector, scope.rows)
        scores, related = score(matches, cosines, scope, self._config)
        candidates = related if eligible is None else related & eligible
        lift_exact_matches(scores, matches, candidates, self._config)
        if demoted is not None:
            scores -= np.float32(self._config.demotion) * demoted
        return _best(scores, np.flatnonzero(candidates), limit)


def _batches(rows: Sequence[Row]) -> Iterator[Sequence[Row]]:
    start = size = 0
    for stop, row in enumerate(rows, 1):
        size += len(row.text) + len(row.context)
        if stop == len(rows) or stop - start == _ROWS_AT_ONCE or size >= _CHARACTERS_AT_ONCE:
            yield rows[start:stop]
            start, size = stop, 0


def _best(scores: Floats, candidates: Integers, limit: int) -> list[Hit]:
    if len(candidates) > limit:
        theirs = scores.take(candidates)
        candidates = candidates[theirs >= np.partition(theirs, -limit)[-limit]]
    best = candidates[(-scores.take(candidates)).argsort(kind="stable")[:limit]]
    return list(map(Hit, best.tolist(), scores.take(best).tolist()))
