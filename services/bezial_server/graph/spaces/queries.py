"""One query's way through a space: it waits for the stages, and is then answered on a thread."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from datetime import timedelta
from functools import partial
from typing import Any

from bezial.v1 import graph_pb2, memory_pb2
from bezial_server.core import errors
from bezial_server.core.errors import Failure
from bezial_server.graph.index.visible_facts import VisibleFacts
from bezial_server.graph.spaces.backlog import Backlog
from bezial_server.graph.spaces.loaded_graph import LoadedGraph
from bezial_server.graph.spaces.query_vector import QueryVector
from bezial_server.graph.spaces.space import Space
from bezial_server.graph.spaces.tools import Tools
from bezial_server.graph.spaces.traversal import Traversal, is_traversal
from bezial_server.graph.store.base import Store
from bezial_server.graph.store.manifest import Stage
from bezial_server.graph.threads.workers import Workers
from bezial_server.graph.views import entities, facts, file_map, related, review
from bezial_server.graph.views.briefing.answer import Briefing
from bezial_server.graph.views.filters import Look, look_at
from bezial_server.graph.views.pending import cursor_needed, pending
from bezial_server.graph.views.recall import Recall

_Load = Callable[[], Awaitable[LoadedGraph]]

_VIEWS: dict[str, Callable[[Look, str, Any], Any]] = {
    "file_map": file_map.get_file_map,
    "entities": entities.list_entities,
    "conflicts": facts.list_conflicts,
    "fact": facts.get_fact,
    "facts": facts.list_facts,
    "related": related.related,
}
# The stages that an answer waits for, where that is not the judge alone.
_WAITS_FOR: dict[str, tuple[Stage, ...]] = {
    "recall": tuple(Stage),
    "related": tuple(Stage),
    "briefing": tuple(Stage),
    "file_map": (),
    "status": (),
}
_WAIT_FOR_APPLY_SECONDS = 0.25  # after that the gateway waits, since it learns why an Apply does not come


class SpaceQuery:
    def __init__(
        self, request: graph_pb2.QueryRequest, tools: Tools, store: Store, workers: Workers, backlog: Backlog
    ) -> None:
        kind = request.WhichOneof("query")
        if kind is None:
            raise Failure(errors.INVALID_ARGUMENT, "The request holds no query.")
        self._request, self._kind = request, kind
        self._stages = [stage for stage in tools.stages if stage in _WAITS_FOR.get(kind, (Stage.JUDGE,))]
        self._tools = tools
        self._store = store
        self._workers = workers
        self._backlog = backlog
        text = request.recall.query or request.briefing.about.strip()
        self._vector = QueryVector(text, tools.embedder) if text and tools.embedder else None

    async def run(self, space: Space, load: _Load) -> graph_pb2.QueryResponse:
        if not (self._request.expects_apply and self._is_loaded_but_behind(space)):
            return await self._answer(space, load)
        embedding = self._workers.start(self._embed_ahead(space))
        try:
            with self._tools.priority.going_first(space.name), suppress(TimeoutError):
                async with asyncio.timeout(_WAIT_FOR_APPLY_SECONDS):
                    while self._is_loaded_but_behind(space):
                        await space.progressed()
            return await self._answer(space, load)
        finally:
            embedding.cancel()

    def _is_loaded_but_behind(self, space: Space) -> bool:
        """Only a graph that is in memory tells of its progress."""
        return bool(space.ready(0)) and not space.ready(self._request.min_sequence)

    async def _embed_ahead(self, space: Space) -> None:
        if self._vector:
            async with space.query_slots:
                await self._workers.query(self._vector.get)

    async def _answer(self, space: Space, load: _Load) -> graph_pb2.QueryResponse:
        with self._backlog.waited_for(space.name):
            loaded = await self._settled(space, load)
        async with space.query_slots:
            if is_traversal(self._request):
                traversal = Traversal(self._request, loaded, self._store, self._workers)
                return await traversal.run(lambda look: self._pending(loaded, look, self._stages))
            if self._kind == "status":
                return await self._status(loaded)
            with self._tools.priority.going_first(space.name):
                if self._kind in ("recall", "briefing"):
                    return await self._search(loaded)
                return await self._workers.query(partial(self._view, loaded))

    async def _settled(self, space: Space, load: _Load) -> LoadedGraph:
        """The graph in use, once the stages have done the caller's facts or the wait is over."""
        now = asyncio.get_running_loop().time
        deadline = now() + self._request.wait.ToNanoseconds() / 1e9
        counted_in: LoadedGraph | None = None
        needed: dict[Stage, int] = {}
        while True:
            loaded = space.ready(self._request.min_sequence) or await load()
            self._backlog.wake(space.name, space.work_left())
            if now() >= deadline or all(
                loaded.done(stage) == stage.size(loaded.generation) for stage in self._stages
            ):
                return loaded
            if loaded is not counted_in:
                async with space.query_slots:
                    needed, counted_in = await self._workers.query(partial(self._needed, loaded)), loaded
            elif all(loaded.done(stage) >= cursor for stage, cursor in needed.items()):
                return loaded
            else:
                with suppress(TimeoutError):
                    async with asyncio.timeout_at(deadline):
                        await space.progressed()

    def _needed(self, loaded: LoadedGraph) -> dict[Stage, int]:
        with loaded.read_as(self._request.principal) as look:
            visible = self._seen(look)
            return {stage: cursor_needed(visible, stage, loaded.done(stage)) for stage in self._stages}

    def _pending(self, loaded: LoadedGraph, look: Look, stages: list[Stage]) -> int:
        return int(pending(self._seen(look), {stage: loaded.done(stage) for stage in stages}).sum())

    def _seen(self, look: Look) -> VisibleFacts:
        query = getattr(self._request, self._kind)
        return (look_at(look, query) if hasattr(query, "known_at") else look()).visible

    def _view(self, loaded: LoadedGraph) -> graph_pb2.QueryResponse:
        request, kind = self._request, self._kind
        view = _VIEWS[kind]
        if request.conflicts.likely:
            view = partial(review.list_likely, principal=request.principal)
        with loaded.read_as(request.principal) as look:
            answer = view(look, request.space, getattr(request, kind))
            if self._stages:
                answer.pending = self._pending(loaded, look, self._stages)
            return self._response(loaded, answer)

    async def _search(self, loaded: LoadedGraph) -> graph_pb2.QueryResponse:
        """The query is embedded on one thread while its words are matched on another."""
        loaded.check_member(self._request.principal)
        request, is_recall = self._request, self._kind == "recall"
        search = (
            Recall.of(request.recall, self._tools.warnings) if is_recall else Briefing.of(request.briefing)
        )
        embedded = loaded.done(Stage.EMBED)  # vectors that come later may miss the answer
        vector = self._vector
        products = vector and self._workers.beside(lambda: loaded.products_with(vector.get()))

        def answer() -> graph_pb2.QueryResponse:
            with loaded.read_as(self._request.principal) as look:
                found, hits = search.answer(look, products.result if products else None)
                done = {Stage.EMBED: embedded, Stage.JUDGE: loaded.done(Stage.JUDGE)}
                found.pending = int(
                    pending(self._seen(look), {each: done[each] for each in self._stages}).sum()
                )
                response = self._response(loaded, found)
                response.hits.extend(hits)
                return response

        def answer_and_free_threads() -> graph_pb2.QueryResponse:
            try:
                return answer()
            finally:
                if products and not products.cancel():
                    products.exception()  # waits, so that the space's slot counts that thread too

        return await self._workers.query(answer_and_free_threads)

    def _response(self, loaded: LoadedGraph, answer: Any) -> graph_pb2.QueryResponse:
        answer.sequence = loaded.generation.sequence
        return graph_pb2.QueryResponse(position=loaded.generation.position, **{self._kind: answer})

    async def _status(self, loaded: LoadedGraph) -> graph_pb2.QueryResponse:
        def count() -> tuple[dict[Stage, int], graph_pb2.QueryResponse]:
            with loaded.read_as(self._request.principal) as look:
                counts = {stage: self._pending(loaded, look, [stage]) for stage in self._tools.stages}
                return counts, graph_pb2.QueryResponse(position=loaded.generation.position)

        counts, response = await self._workers.query(count)
        seconds = 0.0
        for stage in Stage:
            status: memory_pb2.StageStatus = getattr(response.status, stage)
            status.pending = counts.get(stage, 0)
            if stage not in counts:
                status.paused = self._tools.warnings[0 if stage is Stage.EMBED else -1]
            elif status.pending:
                status.paused = self._backlog.why_paused(self._request.space, stage)
                if alone := self._backlog.estimate(stage, status.pending):
                    seconds = max(seconds, alone)  # no stage ends before the one that feeds it
                    status.estimate.FromTimedelta(timedelta(seconds=seconds))
        response.status.sequence = response.position.sequence
        return response
