"""Sending together whatever queued while the last batch was in flight."""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from contextvars import Context
from dataclasses import dataclass
from typing import Generic, TypeVar

from bezial_server.core.limits import MIB
from bezial_server.runtime import tracing

Item = TypeVar("Item")
Result = TypeVar("Result")

_BATCH_BYTES = 8 * MIB
_BATCH_ITEMS = 1000
_FEW_ITEMS = 128
_FEW_BYTES = MIB
_LOOP_PASSES_OF_A_CALL = 6  # from its arrival until it is queued here


@dataclass(slots=True)
class _Group(Generic[Item, Result]):
    items: Sequence[Item]
    size: int
    origin: tracing.Origin
    done: "asyncio.Future[Sequence[Result]]"


class Batcher(Generic[Item, Result]):
    """Items go out in the order given, one batch at a time. `send` returns one result per item."""

    def __init__(
        self, name: str, send: Callable[[list[Item]], Awaitable[Sequence[Result]]], linger_seconds: float = 0
    ) -> None:
        """With `linger_seconds`, a small batch waits that long for more, or until `hurry`."""
        self._linger_seconds = linger_seconds
        self._hurried = asyncio.Event()
        self._name = name
        self._send = send
        self._queue: deque[_Group[Item, Result]] = deque()
        self._sender: asyncio.Task[None] | None = None

    def submit(self, items: Sequence[Item], size: int) -> "asyncio.Future[Sequence[Result]]":
        """The items stay in one batch. If it fails, every group in it gets the error."""
        group: _Group[Item, Result] = _Group(items, size, tracing.origin(), asyncio.Future())
        self._queue.append(group)
        if len(items) > _FEW_ITEMS or size > _FEW_BYTES:
            self.hurry()
        if self._sender is None:
            self._sender = asyncio.create_task(self._drain(), context=Context())
        return group.done

    def hurry(self) -> None:
        """Sends all that is queued without lingering."""
        if self._queue:
            self._hurried.set()

    def abandon(self) -> None:
        if self._sender:
            self._sender.cancel()

    async def _drain(self) -> None:
        groups: list[_Group[Item, Result]] = []
        while self._queue:
            if self._linger_seconds:
                await self._linger()
            elif len(groups) > 1:
                await self._admit_arrivals()
            groups = self._next_batch()
            if not self._queue:
                self._hurried.clear()
            try:
                with tracing.batch(self._name, (group.origin for group in groups)):
                    results = await self._send([item for group in groups for item in group.items])
            except Exception as error:
                for group in groups:
                    if not group.done.done():
                        group.done.set_exception(error)
                continue
            at = 0
            for group in groups:
                if not group.done.done():
                    group.done.set_result(results[at : at + len(group.items)])
                at += len(group.items)
        self._sender = None

    async def _linger(self) -> None:
        if sum(len(group.items) for group in self._queue) < _FEW_ITEMS:
            with suppress(TimeoutError):
                async with asyncio.timeout(self._linger_seconds):
                    await self._hurried.wait()

    async def _admit_arrivals(self) -> None:
        """Under load, lets the calls that the process has already received join this batch."""
        queued = 0
        while queued < len(self._queue) < _FEW_ITEMS:
            queued = len(self._queue)
            for _ in range(_LOOP_PASSES_OF_A_CALL):
                await asyncio.sleep(0)

    def _next_batch(self) -> list[_Group[Item, Result]]:
        groups = []
        size = count = 0
        while self._queue and size < _BATCH_BYTES and count < _BATCH_ITEMS:
            groups.append(self._queue.popleft())
            size += groups[-1].size
            count += len(groups[-1].items)
        return groups
