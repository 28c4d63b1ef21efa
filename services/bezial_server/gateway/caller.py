"""Who is making a call."""

import time
from dataclasses import dataclass

from bezial_server.core import errors
from bezial_server.core.errors import Failure
from bezial_server.runtime import tokens
from bezial_server.runtime.tokens import Identity

_LONGEST_WAIT_SECONDS = 600
_WAIT_WITHOUT_DEADLINE_SECONDS = 60
_SHARE_OF_DEADLINE = 0.9


@dataclass(frozen=True, slots=True)
class Caller:
    identity: Identity | None  # None for the service credential
    deadline: float | None = None  # on the monotonic clock

    @property
    def is_service(self) -> bool:
        return self.identity is None

    @property
    def principal(self) -> str:
        if self.identity is None:
            raise Failure(
                errors.PERMISSION_DENIED,
                "The service credential is no member of a space. Use a principal's token.",
            )
        return self.identity.principal

    def check_service(self) -> None:
        if not self.is_service:
            raise Failure(errors.PERMISSION_DENIED, "This call takes the service credential.")

    def scope_refusal(self, space: str, *, changing: bool) -> Failure | None:
        """Why the token does not cover the call, whatever its principal may do."""
        if self.identity and self.identity.only_space not in (None, space):
            return Failure(errors.PERMISSION_DENIED, f"The token is only for {self.identity.only_space!r}.")
        if self.identity and self.identity.read_only and changing:
            return Failure(errors.PERMISSION_DENIED, "The token is read-only.")
        return None

    def check_not_expired(self) -> None:
        if self.identity and self.identity.expires <= time.time():
            raise tokens.expired()

    def patience(self) -> float:
        """How many seconds to wait for something, and still have time to say why it did not come."""
        if self.deadline is None:
            return _WAIT_WITHOUT_DEADLINE_SECONDS
        return min((self.deadline - time.monotonic()) * _SHARE_OF_DEADLINE, _LONGEST_WAIT_SECONDS)
