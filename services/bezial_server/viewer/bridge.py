"""JSON to the public API and back, for each method in its descriptor. The gateway decides every right."""

import json
from collections.abc import AsyncIterator, Callable
from typing import Any

import grpc
from google.protobuf import json_format, message_factory
from google.protobuf.message import Message
from starlette.responses import JSONResponse, Response, StreamingResponse

from bezial.v1 import memory_pb2
from bezial_server.runtime import status

# No token may reach the browser, whatever credential the viewer was started with.
_METHODS = {
    method.name: method
    for method in memory_pb2.DESCRIPTOR.services_by_name["MemoryService"].methods
    if method.name != "MintToken"
}
_HTTP_STATUS = {
    grpc.StatusCode.INVALID_ARGUMENT: 400,
    grpc.StatusCode.FAILED_PRECONDITION: 400,
    grpc.StatusCode.UNAUTHENTICATED: 401,
    grpc.StatusCode.PERMISSION_DENIED: 403,
    grpc.StatusCode.NOT_FOUND: 404,
    grpc.StatusCode.ALREADY_EXISTS: 409,
    grpc.StatusCode.ABORTED: 409,
    grpc.StatusCode.RESOURCE_EXHAUSTED: 429,
    grpc.StatusCode.UNAVAILABLE: 503,
    grpc.StatusCode.DEADLINE_EXCEEDED: 504,
}


class Bridge:
    def __init__(self, stub: Any, token: Callable[[], str], timeout: float) -> None:
        self._stub = stub
        self._token = token
        self._timeout = timeout

    async def call(self, name: str, body: bytes) -> Response:
        """A stream's reply is one JSON object a line, of which the last may be an error."""
        method = _METHODS.get(name)
        if method is None:
            return refusal(404, "NOT_FOUND", "The viewer has no such method.")
        try:
            request = json_format.Parse(body, message_factory.GetMessageClass(method.input_type)())
        except (json_format.ParseError, UnicodeError) as error:
            return refusal(400, "INVALID_ARGUMENT", str(error)[:300])
        send, metadata = getattr(self._stub, name), (("authorization", f"Bearer {self._token()}"),)
        if method.server_streaming:
            lines = _lines(lambda: send(request, metadata=metadata))
            return StreamingResponse(lines, media_type="application/x-ndjson")
        try:
            return JSONResponse(_plain(await send(request, metadata=metadata, timeout=self._timeout)))
        except grpc.aio.AioRpcError as error:
            return JSONResponse(_described(error), _HTTP_STATUS.get(error.code(), 500))


def refusal(http_status: int, reason: str, message: str) -> Response:
    return JSONResponse(_error(reason, message), http_status)


async def _lines(start: Callable[[], Any]) -> AsyncIterator[str]:
    stream = start()
    try:
        async for message in stream:
            yield json.dumps(_plain(message)) + "\n"
    except grpc.aio.AioRpcError as error:
        yield json.dumps(_described(error)) + "\n"
    finally:
        stream.cancel()


def _plain(message: Message) -> dict[str, Any]:
    return json_format.MessageToDict(message, always_print_fields_with_no_presence=True)


def _described(error: grpc.aio.AioRpcError) -> dict[str, Any]:
    if failure := status.from_status(error):
        return _error(status.reason_name(failure.reason), failure.message)
    if error.code() is grpc.StatusCode.DEADLINE_EXCEEDED:
        return _error("DEADLINE_EXCEEDED", "The server took too long to answer.")
    return _error("UNAVAILABLE", "The Bezial server did not answer.")


def _error(reason: str, message: str) -> dict[str, Any]:
    return {"error": {"reason": reason, "message": message}}
