"""The graph service: it follows each space's log, and answers recall and the views."""

import asyncio
import threading
from collections.abc import AsyncIterator, Callable, Coroutine, Iterator
from concurrent.futures import Future
from contextlib import (
    AbstractContextManager,
    AsyncExitStack,
    asynccontextmanager,
    closing,
    contextmanager,
    nullcontext,
)
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

from bezial.v1 import graph_pb2
from bezial_server.core import errors, limits, names
from bezial_server.core.errors import Failure, StartupError
from bezial_server.graph.conflicts.llm_judge import Llm
from bezial_server.graph.extraction.chat import Chat
from bezial_server.graph.extraction.llm import LlmExtractor
from bezial_server.graph.extraction.local import LocalExtractor
from bezial_server.graph.extraction.types import Extractor
from bezial_server.graph.spaces.backlog import Backlog
from bezial_server.graph.spaces.cache import SpaceCache
from bezial_server.graph.spaces.changes import has_more_to_read
from bezial_server.graph.spaces.erased_traces import ErasedTraces
from bezial_server.graph.spaces.fact_identities import identities
from bezial_server.graph.spaces.index_files import IndexFiles
from bezial_server.graph.spaces.queries import SpaceQuery
from bezial_server.graph.spaces.space import Space
from bezial_server.graph.spaces.stored_answers import StoredAnswers
from bezial_server.graph.spaces.tools import Tools, load_tools
from bezial_server.graph.store.base import Store
from bezial_server.graph.store.manifest import Stage
from bezial_server.graph.store.sqlite import open_sqlite
from bezial_server.graph.threads.priority import Priority
from bezial_server.graph.threads.workers import Workers
from bezial_server.runtime.settings import Settings

T = TypeVar("T")

_SMALL_APPLY_BYTES = 4096


@asynccontextmanager
async def open_service(
    settings: Settings, *, extractor: Extractor | None = None, store: Store | None = None
) -> AsyncIterator["GraphService"]:
    """An extractor or a store that is given takes the place of the one in the settings."""
    if bool(settings.llm_url) != bool(settings.llm_model):
        raise StartupError("To extract with an LLM, give both --llm-url and --llm-model.")
    if settings.llm_judge and not (settings.llm_url and settings.models):
        raise StartupError("--llm-judge needs --llm-url, --llm-model and the local models.")
    if settings.graph_memory_mib < 0:
        raise StartupError("--graph-memory-mib cannot be negative.")
    async with AsyncExitStack() as stack:
        store = store or await _open_store(stack, settings)
        answers, llm_judge = StoredAnswers(store), None
        if settings.llm_url and settings.llm_model:
            chat = stack.enter_context(
                closing(
                    Chat(
                        settings.llm_url,
                        settings.llm_model,
                        settings.llm_api_key,
                        timeout=settings.llm_timeout,
                    )
                )
            )
            extractor = extractor or LlmExtractor(chat, answers)
            llm_judge = Llm(chat, answers) if settings.llm_judge else None
        workers, priority = Workers(), stack.enter_context(closing(Priority()))
        stack.push_async_callback(workers.close)
        stack.callback(priority.stop)
        files = IndexFiles(settings.data_dir / "graph-index")
        _in_background(files.prepare)
        tools = _in_background(
            lambda: replace(
                load_tools(settings, extractor or LocalExtractor(), priority),
                llm_judge=llm_judge,
                answers=answers,
            )
        )
        service = GraphService(
            store, files, tools, workers, SpaceCache(settings.graph_memory_mib * limits.MIB)
        )
        yield stack.enter_context(closing(service))


class GraphService:
    def __init__(
        self, store: Store, files: IndexFiles, tools: Future[Tools], workers: Workers, cache: SpaceCache
    ) -> None:
        self._store = store
        self._files = files
        self._loading = tools
        self._workers = workers
        self._backlog = Backlog(workers, self._take_stage_turn, cache.is_loaded)
        self._traces = ErasedTraces(files, workers)
        self.cache = cache
        workers.start(self._traces.sweep(store))

    def close(self) -> None:
        self._backlog.close()
        self.cache.close()

    async def check(self) -> None:
        await self._store.check()

    async def get_cursors(self, request: graph_pb2.GetCursorsRequest) -> graph_pb2.GetCursorsResponse:
        return graph_pb2.GetCursorsResponse(cursors=await self._change(request.space, Space.cursors))

    async def apply(self, request: graph_pb2.ApplyRequest) -> graph_pb2.ApplyResponse:
        tools, is_small = await self._tools(), request.ByteSize() <= _SMALL_APPLY_BYTES

        async def apply(space: Space) -> graph_pb2.Cursors:
            cursors = await space.apply(request)
            self._backlog.wake(space.name, space.work_left())
            if tools.extractor.reads_alone:  # an LLM's reading leaves the processor free
                self._backlog.note_reading(space.name, has_more=has_more_to_read(request, cursors))
            return cursors

        with tools.priority.going_first(request.space) if is_small else nullcontext():
            return graph_pb2.ApplyResponse(cursors=await self._change(request.space, apply))

    async def start_rebuild(self, request: graph_pb2.StartRebuildRequest) -> graph_pb2.StartRebuildResponse:
        cursors = await self._change(request.space, lambda space: space.start_rebuild(request.lost_erasure))
        return graph_pb2.StartRebuildResponse(cursors=cursors)

    async def describe_facts(
        self, request: graph_pb2.DescribeFactsRequest
    ) -> graph_pb2.DescribeFactsResponse:
        async def describe(space: Space) -> graph_pb2.DescribeFactsResponse:
            loaded = await space.serving(request.min_sequence)

            def work() -> graph_pb2.DescribeFactsResponse:
                with loaded.still():
                    return graph_pb2.DescribeFactsResponse(
                        facts=identities(loaded.committed, request.fact_ids)
                    )

            return await self._workers.bulk(work)

        return await self._change(request.space, describe)

    async def erase_facts(self, request: graph_pb2.EraseFactsRequest) -> graph_pb2.EraseFactsResponse:
        if request.erasure <= 0:
            raise Failure(errors.INVALID_ARGUMENT, "The request names no erasure.")
        tools = await self._tools()

        async def erase() -> None:
            with self._holding(request.space, tools) as space:
                await space.erase(request.erasure, None if request.all else request.first_sequences)

        await self._workers.to_the_end(erase())
        return graph_pb2.EraseFactsResponse()

    async def query(self, request: graph_pb2.QueryRequest) -> graph_pb2.QueryResponse:
        tools = await self._tools()
        query = SpaceQuery(request, tools, self._store, self._workers, self._backlog)
        load = partial(self._change, request.space, lambda space: space.serving(request.min_sequence))
        with self._using(request.space, tools) as space:
            return await query.run(space, load)

    async def _take_stage_turn(self, name: str, stage: Stage) -> tuple[int, int]:
        with self._using(name, await self._tools()) as space:
            turn = await space.take_stage_turn(stage)
            if stage is Stage.EMBED:
                self._backlog.wake(name, {Stage.JUDGE: space.work_left().get(Stage.JUDGE, 0)})
            return turn

    async def _change(self, name: str, work: Callable[[Space], Coroutine[Any, Any, T]]) -> T:
        """Work that changes a space runs to its end even if the call is cancelled."""
        tools = await self._tools()

        async def run() -> T:
            with self._using(name, tools) as space:
                done = await work(space)
                self._backlog.wake(name, space.work_left())
                return done

        return await self._workers.to_the_end(run())

    @contextmanager
    def _using(self, name: str, tools: Tools) -> Iterator[Space]:
        """For work that an erasure waits for."""
        with self._holding(name, tools) as space, self._traces.at_work(name):
            yield space

    def _holding(self, name: str, tools: Tools) -> AbstractContextManager[Space]:
        tools.priority.check_running()
        names.check_id("space", name)
        return self.cache.using(
            name, lambda: Space(name, self._store, self._files, self._traces, tools, self._workers)
        )

    async def _tools(self) -> Tools:
        return self._loading.result() if self._loading.done() else await asyncio.wrap_future(self._loading)


async def _open_store(stack: AsyncExitStack, settings: Settings) -> Store:
    if not settings.neo4j_url:
        return stack.enter_context(open_sqlite(settings.data_dir))
    from bezial_server.graph.store.neo4j import open_neo4j  # the driver is slow to import

    return await stack.enter_async_context(open_neo4j(settings))


def _in_background(work: Callable[[], T]) -> Future[T]:
    """On a daemon thread, so that the process can end during a download."""
    future: Future[T] = Future()
    future.set_running_or_notify_cancel()

    def run() -> None:
        try:
            future.set_result(work())
        except Exception as error:
            future.set_exception(error)

    threading.Thread(target=run, name="graph-models", daemon=True).start()
    return future
