"""Remembering who lost a race for a path, so that the winner can be told to pause."""

import time
from collections.abc import Callable

from cachetools import TTLCache

_MEMORY_SECONDS = 1
_MOST_PATHS = 10_000


class Contention:
    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        # For each space and path, when each count of losses was last seen.
        self._losers: TTLCache[tuple[str, str], dict[int, float]] = TTLCache(
            _MOST_PATHS, _MEMORY_SECONDS, clock
        )

    def lost(self, space: str, path: str, losses: int) -> None:
        seen = self._losers.get((space, path), {})
        seen[losses] = self._clock()
        self._losers[space, path] = seen

    def won(self, space: str, path: str) -> int:
        """AppendResult.contention. Each loss is reported once."""
        if (space, path) not in self._losers:
            return 0
        since = self._clock() - _MEMORY_SECONDS
        seen = self._losers.pop((space, path), {})
        return max((losses + 1 for losses, when in seen.items() if when > since), default=0)
