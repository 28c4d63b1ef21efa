"""Runs the embed and judge stages of every space that is behind, in fair turns."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable, Mapping
from contextlib import AbstractAsyncContextManager, nullcontext, suppress
from dataclasses import dataclass, field

from bezial_server.core.errors import Failure
from bezial_server.graph.spaces.rests import Rests
from bezial_server.graph.store.manifest import Stage
from bezial_server.graph.threads.priority import FEW_ITEMS
from bezial_server.graph.threads.workers import Workers

_RETRY_SECONDS = (0.1, 0.5, 1, 2, 5)
_WEIGHT_OF_LAST_TURN = 0.2

_log = logging.getLogger(__name__)

# Takes a turn in a space. Returns how many items it did, and how many are left.
TakeTurn = Callable[[str, Stage], Awaitable[tuple[int, int]]]


@dataclass(slots=True)
class _Run:
    """Exists only while a stage of a space is behind."""

    left: int
    woken: bool = False
    failure: str = ""


@dataclass(slots=True)
class _Queue:
    # It wakes its waiters in order, so the spaces take turns.
    turn: asyncio.Lock = field(default_factory=asyncio.Lock)
    cold_turn: asyncio.Lock = field(default_factory=asyncio.Lock)  # for spaces that must be loaded first
    runs: dict[str, _Run] = field(default_factory=dict)
    seconds_an_item: float | None = None


class Backlog:
    def __init__(self, workers: Workers, take_turn: TakeTurn, is_loaded: Callable[[str], bool]) -> None:
        self.rests = Rests()
        self._is_loaded = is_loaded
        self._workers = workers
        self._take_turn = take_turn
        self._queues = {stage: _Queue() for stage in Stage}
        self._closing = asyncio.Event()

    def wake(self, space: str, work_left: Mapping[Stage, int]) -> None:
        for stage, left in work_left.items():
            runs = self._queues[stage].runs
            if left and space in runs:
                runs[space].left, runs[space].woken = left, True
            elif left and not self._closing.is_set():
                runs[space] = _Run(left)
                self._workers.start(self._run(space, stage, runs[space]))

    def close(self) -> None:
        self._closing.set()
        self.rests.end_all()

    def failure(self, space: str, stage: Stage) -> str:
        """Why the stage's last turn in that space failed, if it did."""
        run = self._queues[stage].runs.get(space)
        return run.failure if run else ""

    def estimate(self, stage: Stage, items: int) -> float | None:
        """Seconds, if the spaces that are behind now stay so."""
        queue = self._queues[stage]
        return queue.seconds_an_item and queue.seconds_an_item * items * max(len(queue.runs), 1)

    async def _run(self, space: str, stage: Stage, run: _Run) -> None:
        queue, failures = self._queues[stage], 0
        try:
            while (run.left or run.woken) and not self._closing.is_set():
                if stage is Stage.EMBED and 0 < run.left <= FEW_ITEMS:
                    await self.rests.gathered(space)
                await self.rests.over(space)
                try:
                    async with self._place_in_queue(space, queue, run):
                        await self._timed_turn(space, stage, run)
                    run.failure, failures = "", 0
                except Exception as error:
                    is_known = isinstance(error, Failure)
                    run.failure, run.woken = (
                        str(error) if is_known else "The server's log has the cause.",
                        True,
                    )
                    if not failures and not self._closing.is_set():
                        _log.warning(
                            "The %s stage of space %s failed: %s", stage, space, error, exc_info=not is_known
                        )
                    if failures == len(_RETRY_SECONDS):
                        return  # until the next write or query
                    with suppress(TimeoutError):
                        await asyncio.wait_for(self._closing.wait(), _RETRY_SECONDS[failures])
                    failures += 1
        finally:
            del queue.runs[space]

    def _place_in_queue(self, space: str, queue: _Queue, run: _Run) -> AbstractAsyncContextManager[None]:
        """A few items do not queue, or one new sentence would wait for each busy space's turn."""
        if not self._is_loaded(space):
            return queue.cold_turn
        return nullcontext() if run.left <= FEW_ITEMS else queue.turn

    async def _timed_turn(self, space: str, stage: Stage, run: _Run) -> None:
        queue, run.woken, start = self._queues[stage], False, time.monotonic()
        done, left = await self._take_turn(space, stage)
        run.left = max(left, run.left - done) if run.woken else left
        if done > FEW_ITEMS:
            seconds = (time.monotonic() - start) / done
            before = queue.seconds_an_item or seconds
            queue.seconds_an_item = before + _WEIGHT_OF_LAST_TURN * (seconds - before)
