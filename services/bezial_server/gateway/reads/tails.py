"""Reading the end of a log as it grows, once for all its watchers, whichever gateway writes to it."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import Context
from typing import NamedTuple

from bezial.v1 import audit_pb2
from bezial_server.core import errors
from bezial_server.core.entry import Entry
from bezial_server.core.errors import Failure
from bezial_server.gateway.log import Log
from bezial_server.gateway.reads.entry_filter import LogPage

_POLL_SECONDS = 0.25
_NEAR_ENTRIES = 128
# Writes this close together are a burst. The more watchers, the longer it may be held back, up to a poll.
_BURST_GAP_SECONDS = 0.01
_HOLD_SECONDS_A_WATCHER = 0.001


class Stretch(NamedTuple):
    page: LogPage  # of the allowed entries
    last: int  # the sequence of the last entry read, allowed or not


class Tail:
    """Keeps no page, so each watcher gets one that was read, with its members and heads, after it asked."""

    def __init__(self, log: Log, space: str) -> None:
        self.watchers = 0
        self._log = log
        self._space = space
        self._tip = 0
        self._stopped = False
        self._waiting: dict[asyncio.Future[Stretch], int] = {}  # and the sequence that each has passed
        self._changed = asyncio.Event()
        self._turns = asyncio.Lock()
        self._tasks = [asyncio.create_task(job, context=Context()) for job in (self._poll(), self._serve())]

    async def after(self, sequence: int) -> Stretch:
        """Waits for entries after this one. The page may start earlier."""
        # One who is far behind reads alone, so that the others do not wait for its pages.
        far_behind = self._tip - sequence > _NEAR_ENTRIES
        if far_behind and not self._stopped and (stretch := await self._read(sequence)):
            return stretch
        if self._stopped:
            raise _stopping()
        waiter: asyncio.Future[Stretch] = asyncio.Future()
        self._waiting[waiter] = sequence
        self._changed.set()
        try:
            return await waiter
        finally:
            del self._waiting[waiter]

    async def turn(self) -> None:
        """Lets one watcher filter a page or send a message in each pass of the event loop.

        A write takes many passes, and would otherwise wait in each of them for every watcher.
        """
        async with self._turns:
            await asyncio.sleep(0)

    def reached(self, sequence: int) -> None:
        if sequence > self._tip:
            self._tip = sequence
            self._changed.set()

    def stop(self) -> None:
        self._stopped = True
        for task in self._tasks:
            task.cancel()
        for waiter in self._waiting:
            if not waiter.done():
                waiter.set_exception(_stopping())

    async def _poll(self) -> None:
        request = audit_pb2.LookupRequest(space=self._space)
        while True:
            with suppress(Failure):
                self.reached((await self._log.audit.lookup(request)).tip.sequence)
            await asyncio.sleep(_POLL_SECONDS)

    async def _serve(self) -> None:
        while True:
            await self.turn()  # those who are about to finish a page then share the next read
            self._changed.clear()
            if due := self._due():
                await self._let_burst_end(min(due.values()))
                await self._serve_round(self._due())
            else:
                await self._changed.wait()

    def _due(self) -> dict[asyncio.Future[Stretch], int]:
        return {w: after for w, after in self._waiting.items() if after < self._tip and not w.done()}

    async def _let_burst_end(self, after: int) -> None:
        """Many watchers then get a burst as one page, and its writer does not queue among their sends."""
        hold = min(self.watchers * _HOLD_SECONDS_A_WATCHER, _POLL_SECONDS)
        for _ in range(int(hold / _BURST_GAP_SECONDS)):
            tip = self._tip
            if tip - after >= _NEAR_ENTRIES // 2:  # much more, and each watcher would read alone
                return
            await asyncio.sleep(_BURST_GAP_SECONDS)
            if self._tip == tip:
                return

    async def _serve_round(self, due: dict[asyncio.Future[Stretch], int]) -> None:
        if not due:
            return
        try:
            stretch = await self._read(min(due.values()))
        except Exception as error:
            for waiter in due:
                if not waiter.done():
                    waiter.set_exception(error)
            return
        for waiter, after in due.items():
            if stretch and after < stretch.last and not waiter.done():
                waiter.set_result(stretch)

    async def _read(self, after: int) -> Stretch | None:
        # Twice what a watcher may be behind, so that one read serves both the first and the last of them.
        request = audit_pb2.ListEntriesRequest(
            space=self._space, min_sequence=after + 1, limit=2 * _NEAR_ENTRIES
        )
        entries = [Entry.parse(stored) for stored in (await self._log.audit.list_entries(request)).entries]
        if not entries:  # the log has been restored to an earlier state; the next poll finds its end
            self._tip = 0
            return None
        allowed = [entry for entry in entries if entry.allowed]
        return Stretch(await LogPage.of(self._log, self._space, allowed), entries[-1].sequence)


class Tails:
    """A space has a tail only while someone watches it."""

    def __init__(self, log: Log) -> None:
        self._log = log
        self._tails: dict[str, Tail] = {}
        self._closed = False

    @contextmanager
    def watching(self, space: str, tip: int) -> Iterator[Tail]:
        if self._closed:
            raise _stopping()
        tail = self._tails.get(space)
        if tail is None:
            tail = self._tails[space] = Tail(self._log, space)
        tail.reached(tip)
        tail.watchers += 1
        try:
            yield tail
        finally:
            tail.watchers -= 1
            if not tail.watchers:
                self._tails.pop(space).stop()

    def reached(self, space: str, sequence: int) -> None:
        if tail := self._tails.get(space):
            tail.reached(sequence)

    def close(self) -> None:
        self._closed = True
        for tail in self._tails.values():
            tail.stop()


def _stopping() -> Failure:
    return Failure(errors.UNAVAILABLE, "The gateway is stopping. Resume from the last sequence.")
