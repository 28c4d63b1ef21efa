"""What erased text may have left in this process: its index files, and the caches that all spaces share."""

import asyncio
import gc
import logging
import sys
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager

from bezial_server import graph
from bezial_server.core import errors
from bezial_server.core.errors import Failure
from bezial_server.graph.spaces.index_files import IndexFiles
from bezial_server.graph.spaces.tools import Tools
from bezial_server.graph.store.base import Store
from bezial_server.graph.store.manifest import Erasures
from bezial_server.graph.threads.workers import Workers

_log = logging.getLogger(__name__)


class ErasedTraces:
    def __init__(self, files: IndexFiles, workers: Workers) -> None:
        self._files = files
        self._workers = workers
        self._at_work: dict[str, set[asyncio.Event]] = defaultdict(set)
        self._noticed: dict[str, int] = {}  # the newest erasure of each space that has had one

    @contextmanager
    def at_work(self, space: str) -> Iterator[None]:
        """Around all work that may handle the space's text."""
        done = asyncio.Event()
        self._at_work[space].add(done)
        try:
            yield
        finally:
            done.set()
            self._at_work[space].remove(done)
            if not self._at_work[space]:
                del self._at_work[space]

    def notice(self, space: str, erasure: int, tools: Tools) -> None:
        """Takes what the store says, since it may be another process that erased."""
        if erasure != self._noticed.get(space, 0):
            self._noticed[space] = erasure
            self._workers.start(self._remove(space, erasure, tools))

    async def remove(self, space: str, erasure: int, tools: Tools) -> None:
        """The space's graphs must have left memory. Work that is under way on one is waited for."""
        self._noticed[space] = erasure
        await self._remove(space, erasure, tools)
        gc.collect()  # a graph has cycles, and keeps its index file mapped

    async def sweep(self, store: Store) -> None:
        """At the start, for what was erased while this process was not running."""
        for space in await self._workers.bulk(self._files.spaces):
            try:
                if erasure := Erasures.of(await store.read_manifest(space)).begun:
                    await self._remove_files(space, erasure)
            except Failure as failure:
                _log.warning(
                    "The index file of space %s is left for its next use: %s", space, failure.message
                )

    async def _remove(self, space: str, erasure: int, tools: Tools) -> None:
        for done in list(self._at_work.get(space, ())):
            await done.wait()
        _empty_caches(tools)
        await self._remove_files(space, erasure)

    async def _remove_files(self, space: str, erasure: int) -> None:
        try:
            async with self._files.lock(space):
                await self._workers.bulk(lambda: self._files.erase(space, erasure))
        except OSError as error:
            _log.error("An index file that may hold erased text cannot be deleted: %s", error)
            message = "The graph cannot delete an index file. The server's log has the cause."
            raise Failure(errors.UNAVAILABLE, message) from error


def _empty_caches(tools: Tools) -> None:
    """Every module's `lru_cache` is found, so that a new one cannot be forgotten. A `cache` holds no text."""
    if tools.judge:
        tools.judge.forget()
    for name, module in list(sys.modules.items()):
        for value in list(vars(module).values()) if name.startswith(f"{graph.__name__}.") else ():
            if hasattr(type(value), "cache_clear") and value.cache_info().maxsize is not None:
                value.cache_clear()
