"""Letting a call in: its token, and its principal's limits."""

import math
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from fnmatch import fnmatchcase

from cachetools import LRUCache, TTLCache
from google.protobuf.timestamp_pb2 import Timestamp

from bezial.v1.memory_pb2 import MintTokenRequest, MintTokenResponse
from bezial_server.core import errors
from bezial_server.core.errors import Failure
from bezial_server.gateway.caller import Caller
from bezial_server.runtime import keys, tokens
from bezial_server.runtime.endpoint import same_secret
from bezial_server.runtime.settings import Settings
from bezial_server.runtime.tokens import Identity

_REMEMBERED = 20_000
_REVERIFY_SECONDS = 60  # so that a key that its provider withdraws stops working
_DEFAULT_TOKEN_SECONDS = 3600
_STREAM_RETRY_MILLIS = 1000


@dataclass(slots=True)
class _Bucket:
    calls: float
    filled_at: float


class Admission:
    def __init__(self, settings: Settings) -> None:
        self._credential = keys.service_credential(settings)
        self._token_keys = keys.accepted_token_keys(settings)
        self._provider = None
        if settings.oidc_issuer:
            from bezial_server.gateway.oidc import Provider

            self._provider = Provider(settings.oidc_issuer, settings)
        self._creators = [pattern.strip().lower() for pattern in settings.space_creators.split(",")]
        self._rate = settings.rate_limit
        self._stream_limit = settings.stream_limit
        self._identities: TTLCache[str, Identity] = TTLCache(_REMEMBERED, _REVERIFY_SECONDS)
        self._buckets: LRUCache[str, _Bucket] = LRUCache(_REMEMBERED)
        self._streams: Counter[str] = Counter()

    async def admit(self, token: str, seconds_left: float | None) -> Caller:
        deadline = None if seconds_left is None else time.monotonic() + seconds_left
        if same_secret(token, self._credential):
            return Caller(None, deadline)
        identity = self._identities.get(token)
        if identity is None:
            identity = self._identities[token] = await self._verify(token)
        caller = Caller(identity, deadline)
        caller.check_not_expired()
        bucket = self._bucket(identity.principal)
        if bucket.calls < 1:
            millis = math.ceil(1000 * (1 - bucket.calls) / self._rate)
            message = f"You are over the limit of {self._rate:,} calls a second. Try again in {millis} ms."
            raise Failure(errors.RATE_LIMITED, message, retry_after_ms=millis)
        bucket.calls -= 1
        return caller

    def charge(self, caller: Caller, more_calls: int) -> None:
        """A batch that has been let in runs whole, and the caller's next calls wait out the debt."""
        self._bucket(caller.principal).calls -= more_calls

    @contextmanager
    def stream(self, caller: Caller) -> Iterator[None]:
        name = "" if caller.is_service else caller.principal
        if self._streams[name] >= self._stream_limit:
            message = f"You have {self._stream_limit} streams open, which is the limit. Close one first."
            raise Failure(errors.RATE_LIMITED, message, retry_after_ms=_STREAM_RETRY_MILLIS)
        self._streams[name] += 1
        try:
            yield
        finally:
            self._streams[name] -= 1
            if not self._streams[name]:
                del self._streams[name]

    def mint(self, request: MintTokenRequest) -> MintTokenResponse:
        token, identity = tokens.mint(
            self._token_keys[0],
            request.principal,
            request.ttl_seconds or _DEFAULT_TOKEN_SECONDS,
            only_space=request.only_space or None,
            read_only=request.read_only,
        )
        return MintTokenResponse(token=token, expires_at=Timestamp(seconds=identity.expires))

    def may_create_spaces(self, principal: str) -> bool:
        return any(fnmatchcase(principal, pattern) for pattern in self._creators)

    async def _verify(self, token: str) -> Identity:
        identity = next(filter(None, (tokens.verify(key, token) for key in self._token_keys)), None)
        if identity is None and self._provider:
            identity = await self._provider.verify(token)
        if identity is None:
            raise Failure(
                errors.UNAUTHENTICATED, "The token is not one of this server's. Make one with `bezial token`."
            )
        return identity

    def _bucket(self, principal: str) -> _Bucket:
        """Holds at most one second's calls."""
        now = time.monotonic()
        bucket = self._buckets.get(principal)
        if bucket is None:
            bucket = self._buckets[principal] = _Bucket(self._rate, now)
        bucket.calls = min(bucket.calls + (now - bucket.filled_at) * self._rate, self._rate)
        bucket.filled_at = now
        return bucket
