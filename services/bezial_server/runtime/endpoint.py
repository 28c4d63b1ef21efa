"""Turning an object's methods into a gRPC service: authentication, parsing and errors, in one place."""

import hmac
import logging
import re
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import aclosing
from dataclasses import dataclass
from typing import Any, NoReturn

import grpc
from google.protobuf.descriptor import MethodDescriptor, ServiceDescriptor
from google.protobuf.message import DecodeError, Message
from google.protobuf.message_factory import GetMessageClass

from bezial_server.core import errors
from bezial_server.core.contracts import Checked
from bezial_server.core.errors import Failure
from bezial_server.runtime.status import to_status

log = logging.getLogger(__name__)

Context = grpc.aio.ServicerContext[bytes, bytes]

# From a bearer token and the seconds that the call has left, to the arguments that precede the request.
Authenticate = Callable[[str, float | None], Awaitable[tuple[object, ...]]]


@dataclass(frozen=True)
class Endpoint:
    """`implementation` has a method for each RPC, named in snake case."""

    descriptor: ServiceDescriptor
    implementation: Checked
    authenticate: Authenticate

    def handlers(self) -> "grpc.GenericRpcHandler":
        methods = {method.name: self._handler(method) for method in self.descriptor.methods}
        return grpc.method_handlers_generic_handler(self.descriptor.full_name, methods)

    def _handler(self, method: MethodDescriptor) -> "grpc.RpcMethodHandler[bytes, bytes]":
        run = getattr(self.implementation, method_name(method))
        request_class = GetMessageClass(method.input_type)

        async def arguments(data: bytes, context: Context) -> tuple[object, ...]:
            caller = await self.authenticate(_bearer_token(context), context.time_remaining())
            return *caller, _parse(request_class, data)

        async def unary(data: bytes, context: Context) -> Any:
            try:
                return (await run(*await arguments(data, context))).SerializeToString()
            except Exception as error:
                await _abort(context, method, error)

        async def stream(data: bytes, context: Context) -> AsyncIterator[Any]:
            try:
                async with aclosing(run(*await arguments(data, context))) as responses:
                    async for response in responses:
                        yield response.SerializeToString()
            except Exception as error:
                await _abort(context, method, error)

        if method.server_streaming:
            return grpc.unary_stream_rpc_method_handler(stream)
        return grpc.unary_unary_rpc_method_handler(unary)


def method_name(method: MethodDescriptor) -> str:
    return re.sub(r"(?<!^)(?=[A-Z])", "_", method.name).lower()


def same_secret(given: str, secret: str) -> bool:
    return hmac.compare_digest(given.encode(), secret.encode())


def only_credential(credential: str) -> Authenticate:
    async def authenticate(token: str, _seconds_left: float | None) -> tuple[()]:
        if not same_secret(token, credential):
            raise Failure(errors.UNAUTHENTICATED, "This service takes only the service credential.")
        return ()

    return authenticate


def _bearer_token(context: Context) -> str:
    for key, value in context.invocation_metadata() or ():
        if key == "authorization" and isinstance(value, str) and value[:7].lower() == "bearer ":
            return value[7:].strip()
    raise Failure(errors.UNAUTHENTICATED, "Send a token, as the header 'authorization: Bearer TOKEN'.")


def _parse(request_class: type[Message], data: bytes) -> Message:
    try:
        return request_class.FromString(data)
    except DecodeError:
        raise Failure(
            errors.INVALID_ARGUMENT, "The request is malformed, or has text that is not UTF-8."
        ) from None


async def _abort(context: Context, method: MethodDescriptor, error: Exception) -> NoReturn:
    if not isinstance(error, Failure):
        log.error("%s failed", method.name, exc_info=error)
        error = Failure(errors.INTERNAL, "Bezial failed unexpectedly. The server's log has the cause.")
    await context.abort(*to_status(error))
