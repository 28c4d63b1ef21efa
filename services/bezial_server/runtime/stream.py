"""Many calls over one stream, which costs about half as much as opening a call for each."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import grpc
from google.protobuf.message import Message

# Short, so that load still spreads over a service's processes, and one that is stopping soon drains.
REUSE_SECONDS = 1

Call = grpc.aio.StreamStreamCall[Message, Any]


class ReusedStream:
    """A stream carries one request at a time, and ends with the first that fails or is cancelled."""

    def __init__(self, open_call: Callable[[], Call]) -> None:
        self._open_call = open_call
        self._reusable: Call | None = None
        self._busy = False

    async def send(self, request: Message) -> Any:
        call = self._take()
        try:
            # Writing to a call that has ended raises this, and reading then raises the cause.
            with suppress(asyncio.InvalidStateError):
                await call.write(request)
            reply = await call.read()
            if reply is grpc.aio.EOF:
                raise grpc.aio.AioRpcError(
                    grpc.StatusCode.UNAVAILABLE, grpc.aio.Metadata(), grpc.aio.Metadata()
                )
        except BaseException:
            call.cancel()  # or a late reply would be taken for the next request's
            raise
        if call is self._reusable:
            self._busy = False
        else:
            call.cancel()
        return reply

    def _take(self) -> Call:
        if self._reusable is None or self._busy or self._reusable.done():
            self._reusable = self._open_call()
            asyncio.get_running_loop().call_later(REUSE_SECONDS, self._retire, self._reusable)
        self._busy = True
        return self._reusable

    def _retire(self, call: Call) -> None:
        if call is self._reusable:
            self._reusable = None
            if not self._busy:
                call.cancel()
