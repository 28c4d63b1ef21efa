"""When a space's embedding and judging hold off. They never do while a query waits for them."""

import asyncio
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress

# The gateway that had more to send may have died.
_LONGEST_SECONDS = 5.0
_GATHERING_SECONDS = 0.25


class Rests:
    def __init__(self) -> None:
        self._ends: dict[str, asyncio.TimerHandle] = {}
        self._wanted: Counter[str] = Counter()
        self._changed = asyncio.Event()

    def begin(self, space: str) -> None:
        """Or prolongs it. For while the space has more to read, since every query waits for that."""
        if space in self._ends:
            self._ends[space].cancel()
        self._ends[space] = asyncio.get_running_loop().call_later(_LONGEST_SECONDS, self.end, space)

    def end(self, space: str) -> None:
        if space in self._ends:
            self._ends.pop(space).cancel()
            self._announce()

    def end_all(self) -> None:
        for space in list(self._ends):
            self.end(space)

    @contextmanager
    def suspended(self, space: str) -> Iterator[None]:
        """For as long as a query waits."""
        self._wanted[space] += 1
        self._announce()
        try:
            yield
        finally:
            self._wanted[space] -= 1
            if not self._wanted[space]:
                del self._wanted[space]

    async def over(self, space: str) -> None:
        while space in self._ends and space not in self._wanted:
            await self._changed.wait()

    async def gathered(self, space: str) -> None:
        """Lets more writes join a small turn, which costs as many commits as a large one."""
        with suppress(TimeoutError):
            async with asyncio.timeout(_GATHERING_SECONDS):
                while space not in self._wanted:
                    await self._changed.wait()

    def _announce(self) -> None:
        self._changed.set()
        self._changed = asyncio.Event()
