"""Waiting for a log to grow, whichever gateway writes to it."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass, field

from bezial.v1 import audit_pb2
from bezial_server.core.contracts import Audit
from bezial_server.core.errors import Failure

_POLL_SECONDS = 0.25


@dataclass
class _Watched:
    """Exists only while someone waits, and polls once for all of them."""

    poller: "asyncio.Task[None]" = field(init=False)
    sequence: int = 0
    waiters: int = 0
    moved: asyncio.Event = field(default_factory=asyncio.Event)


class Tips:
    def __init__(self, audit: Audit) -> None:
        self.closed = False
        self._audit = audit
        self._watched: dict[str, _Watched] = {}

    def reached(self, space: str, sequence: int) -> None:
        watched = self._watched.get(space)
        if watched and sequence > watched.sequence:
            watched.sequence = sequence
            watched.moved.set()
            watched.moved = asyncio.Event()

    async def passed(self, space: str, sequence: int) -> None:
        """Returns once the log is longer than this, or the gateway is stopping."""
        watched = self._watched.get(space)
        if watched is None:
            watched = self._watched[space] = _Watched()
            watched.poller = asyncio.create_task(self._poll(space))
        watched.waiters += 1
        try:
            while watched.sequence <= sequence and not self.closed:
                await watched.moved.wait()
        finally:
            watched.waiters -= 1
            if not watched.waiters:
                watched.poller.cancel()
                del self._watched[space]

    def close(self) -> None:
        self.closed = True
        for watched in self._watched.values():
            watched.moved.set()

    async def _poll(self, space: str) -> None:
        while True:
            with suppress(Failure):
                self.reached(
                    space, (await self._audit.lookup(audit_pb2.LookupRequest(space=space))).tip.sequence
                )
            await asyncio.sleep(_POLL_SECONDS)
