"""MCP over standard input and output."""

import asyncio
import io
import json
import logging
import os
import sys
from collections.abc import AsyncIterator, Callable
from typing import TYPE_CHECKING, Any, cast

from bezial_server.mcp.greeting import early_reply

if TYPE_CHECKING:
    from bezial_server.mcp.access import Access

log = logging.getLogger(__name__)


class _Wire(io.TextIOWrapper):
    """The real standard output. The SDK sees the opening request too, and its second reply is dropped."""

    answered_id: object = None

    def write(self, line: str) -> int:
        if self.answered_id is not None and json.loads(line).get("id") == self.answered_id:
            self.answered_id = None
            return len(line)
        return super().write(line)


def serve(open_access: Callable[[], "Access"]) -> None:
    """Runs until the client closes standard input."""
    wire = _Wire(os.fdopen(os.dup(sys.stdout.fileno()), "wb"), "utf-8", newline="\n", line_buffering=True)
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # whatever a library prints must miss the protocol
    opening = _read_line()
    if reply := early_reply(opening):
        wire.write(json.dumps(reply) + "\n")
        wire.answered_id = reply["id"]
    access = open_access()
    if opening:
        asyncio.run(_run(access, opening, wire))


def _read_line() -> str:
    return sys.stdin.buffer.readline().decode(errors="replace")


async def _run(access: "Access", opening: str, wire: _Wire) -> None:
    import anyio
    from mcp.server.stdio import stdio_server

    from bezial_server.mcp.server import build_server

    async def lines() -> AsyncIterator[str]:
        yield opening
        while line := await asyncio.to_thread(_read_line):
            yield line

    server = build_server(access)
    async with access.client, stdio_server(cast(Any, lines()), anyio.wrap_file(wire)) as streams:
        warming = asyncio.create_task(_warm_up(access))
        try:
            await server.run(streams[0], streams[1], server.create_initialization_options())
        finally:
            warming.cancel()


async def _warm_up(access: "Access") -> None:
    """Starts the server, and with it the models' download, before the first call needs them."""
    try:
        await access.prepare()
    except Exception as error:  # each call tries again, and tells the agent
        log.warning("%s", error)
