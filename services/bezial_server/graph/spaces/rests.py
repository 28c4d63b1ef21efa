"""When embedding or judging holds off before its next turn in a space."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress

# Reading may never catch up, and the gateway that had more to send may have died.
_LONGEST_SECONDS = 5.0
_GATHERING_SECONDS = 0.25


class Rest:
    def __init__(self) -> None:
        self.is_resting = False
        self._reading_until = 0.0
        self._roused = asyncio.Event()

    @property
    def is_for_reading(self) -> bool:
        return self.is_resting and time.monotonic() < self._reading_until

    def note_reading(self, *, has_more: bool) -> None:
        """Reading comes first, since every query waits for it."""
        self._reading_until = time.monotonic() + _LONGEST_SECONDS if has_more else 0.0
        self.rouse()

    def rouse(self) -> None:
        """It asks again whether to go on resting."""
        self._roused.set()

    async def take(self, is_wanted: Callable[[], bool], is_small: Callable[[], bool]) -> None:
        """A small turn costs as many commits as a large one, so more writes may join it."""
        start, self.is_resting = time.monotonic(), True
        while not is_wanted():
            until = max(self._reading_until, start + _GATHERING_SECONDS if is_small() else 0)
            if (seconds := min(until, start + _LONGEST_SECONDS) - time.monotonic()) <= 0:
                break
            self._roused.clear()
            with suppress(TimeoutError):
                async with asyncio.timeout(seconds):
                    await self._roused.wait()
        self.is_resting = False
