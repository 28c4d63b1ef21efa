"""Appends that share a stream behave as calls of their own would."""

import asyncio

import grpc
import pytest

from bezial_server.runtime import stream
from bezial_server.runtime.stream import ReusedStream


class Echo:
    """Answers each request with itself, but for a few that name a fault."""

    def __init__(self):
        self.opened = 0
        self.holding, self.release, self.ended = asyncio.Event(), asyncio.Event(), asyncio.Event()

    async def serve(self, _requests, context):
        self.opened += 1
        context.add_done_callback(lambda _: self.ended.set())
        while isinstance(request := await context.read(), bytes) and request != b"hang up":
            if request == b"refuse":
                await context.abort(grpc.StatusCode.RESOURCE_EXHAUSTED, "The disk is full.")
            if request == b"hold":
                self.holding.set()
                await self.release.wait()
            await context.write(request)


@pytest.fixture
def echo():
    return Echo()


@pytest.fixture
async def calls(echo, monkeypatch):
    monkeypatch.setattr(stream, "REUSE_SECONDS", 600)
    handlers = {"Echo": grpc.stream_stream_rpc_method_handler(echo.serve)}
    server = grpc.aio.server(handlers=[grpc.method_handlers_generic_handler("Test", handlers)])
    port = server.add_insecure_port("127.0.0.1:0")
    await server.start()
    async with grpc.aio.insecure_channel(f"127.0.0.1:{port}", [("grpc.enable_http_proxy", 0)]) as channel:
        yield ReusedStream(channel.stream_stream("/Test/Echo"))
    await server.stop(None)


async def test_requests_in_turn_share_one_stream(calls, echo):
    assert [await calls.send(text) for text in (b"a", b"b", b"c")] == [b"a", b"b", b"c"]
    assert echo.opened == 1


async def test_a_slow_request_holds_up_no_other(calls, echo):
    held = asyncio.create_task(calls.send(b"hold"))
    await echo.holding.wait()
    assert await asyncio.gather(calls.send(b"a"), calls.send(b"b")) == [b"a", b"b"]
    echo.release.set()
    assert await held == b"hold"


@pytest.mark.parametrize(
    ("fault", "code"),
    [(b"refuse", grpc.StatusCode.RESOURCE_EXHAUSTED), (b"hang up", grpc.StatusCode.UNAVAILABLE)],
)
async def test_a_failure_reaches_its_caller_alone(calls, fault, code):
    await calls.send(b"before")
    with pytest.raises(grpc.aio.AioRpcError) as raised:
        await calls.send(fault)
    assert raised.value.code() == code
    assert await calls.send(b"after") == b"after"


async def test_the_reply_to_an_abandoned_request_goes_to_nobody(calls, echo):
    held = asyncio.create_task(calls.send(b"hold"))
    await echo.holding.wait()
    held.cancel()
    await asyncio.wait([held])
    echo.release.set()
    assert await calls.send(b"next") == b"next"


async def test_an_idle_stream_is_closed(calls, echo, monkeypatch):
    monkeypatch.setattr(stream, "REUSE_SECONDS", 0.01)
    await calls.send(b"a")
    await echo.ended.wait()
    assert await calls.send(b"b") == b"b"
    assert echo.opened == 2


async def test_a_stream_that_is_due_to_close_finishes_its_request_first(calls, echo, monkeypatch):
    monkeypatch.setattr(stream, "REUSE_SECONDS", 0)
    held = asyncio.create_task(calls.send(b"hold"))
    await echo.holding.wait()
    echo.release.set()
    assert await held == b"hold"
    await echo.ended.wait()
