"""Runs the embed and judge stages of every space that is behind, in fair turns."""

import asyncio
import logging
import time
from collections import Counter
from collections.abc import Awaitable, Callable, Iterator, Mapping
from contextlib import AbstractAsyncContextManager, contextmanager, nullcontext, suppress
from dataclasses import dataclass, field

from bezial_server.core.errors import Failure
from bezial_server.graph.spaces.rests import Rest
from bezial_server.graph.store.manifest import Stage
from bezial_server.graph.threads.priority import FEW_ITEMS
from bezial_server.graph.threads.workers import Workers

_RETRY_SECONDS = (0.1, 0.5, 1, 2, 5)
_WEIGHT_OF_LAST_TURN = 0.2
_READING_FIRST = "Reading comes first."

_log = logging.getLogger(__name__)

# Takes a turn in a space. Returns how many items it did, and how many are left.
TakeTurn = Callable[[str, Stage], Awaitable[tuple[int, int]]]


@dataclass(slots=True)
class _Run:
    """Exists only while a stage of a space is behind."""

    left: int
    woken: bool = False
    failure: str = ""
    rest: Rest = field(default_factory=Rest)


@dataclass(slots=True)
class _Queue:
    # It wakes its waiters in order, so the spaces take turns.
    turn: asyncio.Lock = field(default_factory=asyncio.Lock)
    cold_turn: asyncio.Lock = field(default_factory=asyncio.Lock)  # for spaces that must be loaded first
    runs: dict[str, _Run] = field(default_factory=dict)
    seconds_an_item: float | None = None


class Backlog:
    def __init__(self, workers: Workers, take_turn: TakeTurn, is_loaded: Callable[[str], bool]) -> None:
        self._is_loaded = is_loaded
        self._workers = workers
        self._take_turn = take_turn
        self._queues = {stage: _Queue() for stage in Stage}
        self._waiting_queries: Counter[str] = Counter()
        self._closing = asyncio.Event()

    def wake(self, space: str, work_left: Mapping[Stage, int]) -> None:
        for stage, left in work_left.items():
            runs = self._queues[stage].runs
            if left and space in runs:
                runs[space].left, runs[space].woken = left, True
            elif left and not self._closing.is_set():
                runs[space] = _Run(left)
                self._workers.start(self._run(space, stage, runs[space]))

    def note_reading(self, space: str, *, has_more: bool) -> None:
        for rest in self._rests(space):
            rest.note_reading(has_more=has_more)

    @contextmanager
    def waited_for(self, space: str) -> Iterator[None]:
        """The space's stages do not rest meanwhile."""
        self._waiting_queries[space] += 1
        for rest in self._rests(space):
            rest.rouse()
        try:
            yield
        finally:
            self._waiting_queries[space] -= 1
            if not self._waiting_queries[space]:
                del self._waiting_queries[space]

    def close(self) -> None:
        self._closing.set()
        for queue in self._queues.values():
            for run in queue.runs.values():
                run.rest.rouse()

    def why_paused(self, space: str, stage: Stage) -> str:
        """Empty unless the stage's last turn in that space failed, or it rests for the reading."""
        # A judge with nothing to do is waiting for the vectors.
        run = self._queues[stage].runs.get(space) or self._queues[Stage.EMBED].runs.get(space)
        return (run.failure or (_READING_FIRST if run.rest.is_for_reading else "")) if run else ""

    def estimate(self, stage: Stage, items: int) -> float | None:
        """Seconds, if the spaces that are at work now stay so."""
        queue = self._queues[stage]
        at_work = sum(not run.rest.is_resting for run in queue.runs.values())
        return queue.seconds_an_item and queue.seconds_an_item * items * max(at_work, 1)

    def _rests(self, space: str) -> list[Rest]:
        return [queue.runs[space].rest for queue in self._queues.values() if space in queue.runs]

    async def _run(self, space: str, stage: Stage, run: _Run) -> None:
        queue, failures = self._queues[stage], 0
        try:
            while (run.left or run.woken) and not self._closing.is_set():
                await run.rest.take(
                    is_wanted=lambda: space in self._waiting_queries or self._closing.is_set(),
                    is_small=lambda: stage is Stage.EMBED and 0 < run.left <= FEW_ITEMS,
                )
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
        waiting = run.left
        done, left = await self._take_turn(space, stage)
        run.left = max(left, run.left - done) if run.woken else left
        if done > FEW_ITEMS or 0 < done < waiting:  # a slow stage fills its turn with a few
            seconds = (time.monotonic() - start) / done
            before = queue.seconds_an_item or seconds
            queue.seconds_an_item = before + _WEIGHT_OF_LAST_TURN * (seconds - before)
