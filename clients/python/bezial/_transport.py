"""The only code that differs between blocking and asyncio use.

Everything above it is written once, as coroutines. Those of `BlockingTransport` block and never suspend,
so `complete` can run any operation on it without an event loop.
"""

import asyncio
import ipaddress
import os
import threading
import time
from collections.abc import Coroutine
from functools import cached_property
from pathlib import Path
from types import ModuleType
from typing import Any, Protocol, TypeVar

import grpc

from bezial._errors import InvalidArgument, timed_out
from bezial.v1.memory_pb2_grpc import MemoryServiceStub

T = TypeVar("T")
Metadata = tuple[tuple[str, str], ...]
Tls = bool | str | os.PathLike[str] | None

_OFF = ("", "0", "false", "no", "off")
_LARGEST_MESSAGE = 128 * 2**20
_OPTIONS = (
    ("grpc.max_receive_message_length", _LARGEST_MESSAGE),
    ("grpc.max_send_message_length", _LARGEST_MESSAGE),
    ("grpc.enable_retries", 0),
    ("grpc.initial_reconnect_backoff_ms", 100),
    ("grpc.max_reconnect_backoff_ms", 500),
    # Despite its name, this is how long one attempt to connect may take.
    ("grpc.min_reconnect_backoff_ms", 5_000),
    ("grpc.dns_min_time_between_resolutions_ms", 1_000),
    # Pings are how a quiet stream learns that the server has vanished.
    ("grpc.keepalive_time_ms", 20_000),
    ("grpc.http2.max_pings_without_data", 0),
    # Otherwise a new client would inherit another's failed connection, and its backoff.
    ("grpc.use_local_subchannel_pool", 1),
)


class Transport(Protocol):
    @property
    def stub(self) -> Any: ...

    async def send(self, method: str, request: object, metadata: Metadata, timeout: float) -> Any: ...

    async def receive(self, stream: Any, timeout: float | None) -> Any:
        """The stream's next message, or None at its end."""

    async def sleep(self, seconds: float) -> None: ...

    async def close(self) -> None: ...


class BlockingTransport:
    def __init__(self, address: str, credentials: grpc.ChannelCredentials | None) -> None:
        self._address = address
        self._channel = open_channel(grpc, address, credentials)
        self._closed = threading.Event()
        self.stub = MemoryServiceStub(self._channel)

    async def send(self, method: str, request: object, metadata: Metadata, timeout: float) -> Any:
        return getattr(self.stub, method)(request, timeout, metadata)

    async def receive(self, stream: Any, timeout: float | None) -> Any:
        if timeout is None:
            return next(stream, None)
        deadline = time.monotonic() + timeout
        timer = threading.Timer(timeout, stream.cancel)
        timer.daemon = True
        timer.start()
        try:
            return next(stream, None)
        except grpc.RpcError:
            if time.monotonic() >= deadline:
                raise timed_out(self._address) from None
            raise
        finally:
            timer.cancel()

    async def sleep(self, seconds: float) -> None:
        self._closed.wait(seconds)

    async def close(self) -> None:
        self._closed.set()
        self._channel.close()


class AsyncTransport:
    def __init__(self, address: str, credentials: grpc.ChannelCredentials | None) -> None:
        self._address = address
        self._credentials = credentials
        self._channel: grpc.aio.Channel | None = None

    @cached_property
    def stub(self) -> Any:
        # Opened on first use, since a channel belongs to the loop that is running when it is made.
        self._channel = open_channel(grpc.aio, self._address, self._credentials)
        return MemoryServiceStub(self._channel)

    async def send(self, method: str, request: object, metadata: Metadata, timeout: float) -> Any:
        return await getattr(self.stub, method)(request, timeout=timeout, metadata=metadata)

    async def receive(self, stream: Any, timeout: float | None) -> Any:
        try:
            async with asyncio.timeout(timeout):
                message = await stream.read()
        except TimeoutError:
            raise timed_out(self._address) from None
        except asyncio.CancelledError:
            task = asyncio.current_task()
            if task and task.cancelling():
                raise
            return None  # gRPC raises this in a reader when another task closes the stream
        return None if message is grpc.aio.EOF else message

    async def sleep(self, seconds: float) -> None:
        await asyncio.sleep(seconds)

    async def close(self) -> None:
        if self._channel:
            await self._channel.close()


def complete(coroutine: Coroutine[Any, Any, T]) -> T:
    try:
        coroutine.send(None)
    except StopIteration as finished:
        result: T = finished.value
        return result
    raise AssertionError("An operation awaited something other than its transport.")


def tls_credentials(tls: Tls) -> grpc.ChannelCredentials | None:
    if tls is None:
        tls = os.environ.get("BEZIAL_TLS_CA") or os.environ.get("BEZIAL_TLS", "").lower() not in _OFF
    if isinstance(tls, bool):
        return grpc.ssl_channel_credentials() if tls else None
    try:
        authorities = Path(tls).read_bytes()
    except (OSError, TypeError) as error:
        raise InvalidArgument(f"tls must be True, False or a file of PEM certificates: {error}") from None
    if b"-----BEGIN CERTIFICATE-----" not in authorities:
        raise InvalidArgument(f"{tls} holds no PEM certificate.")
    return grpc.ssl_channel_credentials(authorities)


def open_channel(api: ModuleType, address: str, credentials: grpc.ChannelCredentials | None) -> Any:
    """`api` is `grpc` or `grpc.aio`."""
    options = (*_OPTIONS, ("grpc.enable_http_proxy", 0)) if _is_loopback(address) else _OPTIONS
    if credentials:
        return api.secure_channel(address, credentials, options)
    return api.insecure_channel(address, options)


def _is_loopback(address: str) -> bool:
    host = address.rpartition(":")[0].rpartition("/")[2].strip("[]")
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"
