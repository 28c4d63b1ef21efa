import subprocess
from contextlib import asynccontextmanager

import pytest
from mcp import Client

from bezial import AsyncClient
from bezial_server.mcp.access import Access
from bezial_server.mcp.server import build_server
from tests.mcp.agents import COMMAND
from tests.support.process import free_port, is_free
from tests.support.team import Team


@pytest.fixture
def team(embedded):
    """The tools are a client of the gateway, so one deployment is enough."""
    return Team.create(embedded)


@pytest.fixture
def agent(team, embedded):
    """The official client, joined to the tools with no transport between them."""

    @asynccontextmanager
    async def connect(principal):
        async with (
            AsyncClient(embedded.address, embedded.token(principal)) as gateway,
            Client(build_server(Access(gateway, team.space))) as client,
        ):
            yield client

    return connect


@pytest.fixture
def machine(tmp_path):
    """The options for a machine where nothing runs yet. The server that they start ends with the test."""
    port = free_port()
    options = [f"--data-dir={tmp_path / 'data'}", f"--server-port={port}"]
    # It waits for the end of its input, which comes even if pytest is killed.
    stopper = ["sh", "-c", 'read -r line; exec "$@"', "sh", *COMMAND, "--stop", *options]
    with subprocess.Popen(stopper, stdin=subprocess.PIPE, start_new_session=True):
        yield options
    assert is_free(port)
