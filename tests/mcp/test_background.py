import asyncio
import os
import signal
from contextlib import asynccontextmanager

import pytest

from bezial import AsyncClient, NotFound
from bezial_server.core.errors import StartupError
from bezial_server.mcp.access import HOST_PRINCIPAL, LocalAgent
from bezial_server.mcp.background import BackgroundServer
from bezial_server.runtime.settings import Settings
from tests.support.deployment import clean_environment
from tests.support.process import is_free, wait_until


def port_of(address):
    return int(address.rpartition(":")[2])


@asynccontextmanager
async def local_agent(principal, space, data_dir, port):
    server = BackgroundServer(data_dir, port)
    agent = LocalAgent(
        principal, space, server, Settings(data_dir=data_dir), lambda key: AsyncClient(server.address, key)
    )
    async with agent.client:
        yield agent


@pytest.fixture
def port(machine, monkeypatch):
    for name in os.environ.keys() - clean_environment().keys():
        monkeypatch.delenv(name)
    monkeypatch.setenv("BEZIAL_MODELS", "false")
    return int(machine[1].partition("=")[2])


async def test_agents_that_start_together_share_one_server_which_comes_back_after_a_crash(tmp_path, port):
    data = tmp_path / "data"
    async with local_agent("ben", "memory", data, port) as ben, local_agent("cy", "memory", data, port) as cy:
        await asyncio.gather(ben.prepare(), cy.prepare())
        note = await ben.client.add("memory", "The kettle is new.")
        assert (data / "background.log").read_text().count("is listening") == 1

        os.kill(int((data / "background.pid").read_text()), signal.SIGKILL)
        wait_until(lambda: is_free(port), "the server to die")
        await cy.prepare()

        assert (await cy.client.read("memory", note.path)).content == "The kettle is new.\n"


async def test_a_server_that_cannot_start_says_why(tmp_path, port, monkeypatch):
    monkeypatch.setenv("BEZIAL_MODELS", "perhaps")

    with pytest.raises(StartupError, match=r"did not start.*perhaps"):
        await BackgroundServer(tmp_path / "data", port).ensure_running()


async def test_a_removed_agent_does_not_rejoin(embedded, space):
    host, where = embedded.client(HOST_PRINCIPAL), (space, embedded.data_dir, port_of(embedded.address))
    async with local_agent("ben", *where) as ben:
        await ben.prepare()
    assert {member.principal: member.role for member in host.members(space)}["ben"] == "writer"

    host.remove_member(space, "ben")
    async with local_agent("ben", *where) as ben:
        await ben.prepare()

    assert [member.principal for member in host.members(space)] == [HOST_PRINCIPAL]


async def test_an_agent_does_not_join_a_space_that_a_person_made(embedded, team):
    async with local_agent("bot", team.space, embedded.data_dir, port_of(embedded.address)) as bot:
        await bot.prepare()
        with pytest.raises(NotFound):
            await bot.client.add(team.space, "Hello.")


async def test_a_server_with_another_data_folder_is_named(embedded, space, tmp_path):
    async with local_agent("ben", space, tmp_path, port_of(embedded.address)) as ben:
        with pytest.raises(StartupError, match="does not use the data folder"):
            await ben.prepare()
