"""The threads and background tasks that all spaces share."""

import asyncio
import threading
from collections.abc import Callable, Coroutine
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeVar

from bezial_server.graph.threads.cancelling import unless

T = TypeVar("T")

# More threads than cores, so that a huge document or a slow LLM holds up only its own space.
_BULK_THREADS = 40
_QUERY_THREADS = 16


class Workers:
    """Queries have threads of their own, so they never queue behind a bulk load."""

    def __init__(self) -> None:
        self._bulk = ThreadPoolExecutor(_BULK_THREADS, "graph-bulk")
        self._queries = ThreadPoolExecutor(_QUERY_THREADS, "graph-query")
        self._beside = ThreadPoolExecutor(_QUERY_THREADS, "graph-beside")
        self._tasks: set[asyncio.Task[Any]] = set()

    async def bulk(self, work: Callable[[], T]) -> T:
        return await asyncio.wrap_future(self._bulk.submit(work))

    async def query(self, work: Callable[[], T]) -> T:
        """If it is cancelled, it returns only once its thread is free, so the caller's slot counts that."""
        cancelled = threading.Event()
        running = asyncio.wrap_future(self._queries.submit(unless, cancelled, work))
        try:
            await asyncio.wait([running])  # since Python 3.14, a shield would log the thread's cancellation
            return running.result()
        except asyncio.CancelledError:
            cancelled.set()
            await asyncio.gather(running, return_exceptions=True)
            raise

    def beside(self, work: Callable[[], T]) -> Future[T]:
        """For a part of a query that its own thread will wait for."""
        return self._beside.submit(work)

    def start(self, work: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._forget)
        return task

    async def to_the_end(self, work: Coroutine[Any, Any, T]) -> T:
        """The work goes on even if the call that waits for it is cancelled."""
        task = self.start(work)
        await asyncio.wait([task])
        return task.result()

    async def close(self) -> None:
        while self._tasks:
            await asyncio.wait(self._tasks)
        self._bulk.shutdown()
        self._queries.shutdown()
        self._beside.shutdown()

    def _forget(self, task: asyncio.Task[Any]) -> None:
        self._tasks.discard(task)
        if not task.cancelled():
            task.exception()  # nobody may be waiting any more, and the next call meets the same fault
