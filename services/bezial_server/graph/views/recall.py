"""Recall: the best facts for a query, each followed by those that it conflicts with."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from bezial.v1 import memory_pb2
from bezial_server.core import errors, limits
from bezial_server.core.errors import Failure
from bezial_server.graph.models.types import Vector
from bezial_server.graph.ranking.index import Hit
from bezial_server.graph.snapshot import Snapshot
from bezial_server.graph.standing import Standing
from bezial_server.graph.tools import Tools
from bezial_server.graph.views import prompt
from bezial_server.graph.views.describe import describe
from bezial_server.graph.views.filters import Filters, Look, checked_text, time_of

MOST_IN_DISPUTE = 50
MOST_UNPROCESSED_PATHS = 100
_MOST_PATHS_IN_A_WARNING = 5
_NO_BUDGET = 2**31


@dataclass(frozen=True, slots=True)
class Recall:
    query: str
    vector: Vector | None
    limit: int
    max_tokens: int
    filters: Filters
    known_at: int | None
    valid_at: int | None
    warnings: tuple[str, ...]

    @classmethod
    def prepare(cls, request: memory_pb2.RecallRequest, tools: Tools) -> "Recall":
        """Checks the request and embeds the query, neither of which needs the graph."""
        if not checked_text("query", request.query).strip():
            raise Failure(errors.INVALID_ARGUMENT, "The query is blank. Say what to recall.")
        return cls(
            query=request.query,
            limit=limits.bounded("limit", request.limit, default=10, most=limits.PAGE_SIZE),
            max_tokens=limits.bounded(
                "token budget", request.max_tokens, default=_NO_BUDGET, most=_NO_BUDGET
            ),
            filters=Filters.of(request),
            known_at=time_of(request, "known_at"),
            valid_at=time_of(request, "valid_at"),
            vector=tools.embedder.embed_query(request.query) if tools.embedder else None,
            warnings=tools.warnings,
        )

    def answer(self, look: Look) -> memory_pb2.RecallResponse:
        standing = look(self.known_at, self.valid_at)
        snapshot = standing.snapshot
        hits = snapshot.catalogue.index.search(
            self.query,
            self.vector,
            snapshot.scope,
            eligible=self.filters.mask(standing),
            demoted=None if snapshot.held.all() else ~snapshot.held,
            limit=self.limit,
        )
        response = memory_pb2.RecallResponse(
            unprocessed_paths=snapshot.unprocessed_paths[:MOST_UNPROCESSED_PATHS],
            warnings=[*self.warnings, *self._size_warnings(snapshot)],
        )
        self._fill(response, standing, hits)
        return response

    def _size_warnings(self, snapshot: Snapshot) -> Iterator[str]:
        unembedded = snapshot.unembedded_paths if self.vector is not None else []
        for loss, paths in (
            ("Recall matches words only", unembedded),
            ("Contradictions are not looked for", snapshot.unjudged_paths),
        ):
            if paths:
                named, others = paths[:_MOST_PATHS_IN_A_WARNING], len(paths) - _MOST_PATHS_IN_A_WARNING
                where = ", ".join(named) + (f" and {others:,} more" if others > 0 else "")
                yield f"{loss} in part of {where}: a write was too large to read in full."

    def _fill(self, response: memory_pb2.RecallResponse, standing: Standing, hits: Sequence[Hit]) -> None:
        """A fact and those that it conflicts with go in together, or not at all."""
        scores = {hit.position: hit.score for hit in hits}
        shown: set[int] = set()
        numbers: dict[str, int] = {}
        lines: list[str] = []
        tokens_left, bytes_left = self.max_tokens, limits.PAGE_BYTES
        for hit in hits:
            group = [each for each in standing.dispute(hit.position, MOST_IN_DISPUTE) if each not in shown]
            facts = [describe(standing, position) for position in group]
            numbers.update((fact.id, number) for number, fact in enumerate(facts, len(lines) + 1))
            new_lines = [prompt.line(fact, numbers) for fact in facts]
            tokens_left -= sum(map(prompt.tokens, new_lines))
            bytes_left -= sum(fact.ByteSize() for fact in facts) + sum(
                len(each.encode()) for each in new_lines
            )
            if tokens_left < 0 or bytes_left < 0:
                break
            for position, fact in zip(group, facts, strict=True):
                fact.score = scores.get(position, hit.score)
            shown.update(group)
            lines += new_lines
            response.facts.extend(facts)
        response.prompt = "\n".join(lines)
