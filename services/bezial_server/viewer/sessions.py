"""Signing a browser in.

A link carries a one-time code, which the page exchanges for a key that lasts as long as this process. The
page keeps the key in its own origin's storage. A cookie would also be sent to every other loopback port.
"""

import secrets
import time
from collections.abc import Callable

CODE_SECONDS = 600


class Sessions:
    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._key = secrets.token_urlsafe(32)
        self._code: str | None = None
        self._code_expires = 0.0

    def new_code(self) -> str | None:
        """None while the last one is still good, so that asking cannot flood the terminal or spoil a link."""
        if self._live_code():
            return None
        self._code, self._code_expires = secrets.token_urlsafe(24), self._clock() + CODE_SECONDS
        return self._code

    def exchange(self, code: str) -> str | None:
        """The key, if the code is the unused one."""
        live = self._live_code()
        if not (live and _same(code, live)):
            return None
        self._code = None
        return self._key

    def accepts(self, key: str) -> bool:
        return _same(key, self._key)

    def _live_code(self) -> str | None:
        return self._code if self._clock() < self._code_expires else None


def _same(given: str, secret: str) -> bool:
    return secrets.compare_digest(given.encode(), secret.encode())
