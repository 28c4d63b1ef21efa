"""A still space's graph is asked while the log's end is looked up, and a wrong guess shows nothing."""

import asyncio
from types import SimpleNamespace

import pytest

from bezial.v1 import memory_pb2 as pb
from bezial_server.core import errors
from bezial_server.core.errors import Failure
from bezial_server.gateway import service as gateway
from bezial_server.gateway.caller import Caller
from bezial_server.runtime.settings import Settings
from bezial_server.runtime.tokens import Identity
from tests.gateway.in_process import ANA, Wrapper, gateway_over
from tests.support.process import wait_until

BEN = Caller(Identity("ben", 2**40))


class SlowLog(Wrapper):
    """With `awaited` set, its next lookup ends only after that."""

    awaited = None

    async def lookup(self, request):
        if awaited := self.awaited:
            self.awaited = None
            await asyncio.wait_for(awaited.wait(), 60)
        return await self.real.lookup(request)


class CountingGraph(Wrapper):
    def __init__(self):
        self.queries, self.answered = 0, asyncio.Event()

    async def query(self, request):
        self.queries += 1
        reply = await self.real.query(request)
        self.answered.set()
        return reply


class Unfed(Wrapper):
    async def apply(self, request):
        await asyncio.Future()


@pytest.fixture
async def team(tmp_path):
    """Ben recalls through one gateway, where the graph answers before the log. Another feeds it nothing."""
    store, log, graph = Wrapper(), SlowLog(), CountingGraph()
    async with gateway_over(
        tmp_path, storage_wrapper=store, audit_wrapper=log, graph_wrapper=graph
    ) as memory:

        async def recall():
            found = await memory.recall(BEN, pb.RecallRequest(space="team", query="kettle"))
            return sorted(fact.text for fact in found.facts)

        await memory.create_space(ANA, pb.CreateSpaceRequest(space="team"))
        await memory.set_member(ANA, pb.SetMemberRequest(space="team", principal="ben", role="ROLE_READER"))
        await memory.write(ANA, pb.WriteRequest(space="team", path="a.md", content="The kettle is new."))
        await recall()
        settings, unfed = Settings(data_dir=tmp_path, models=False), Unfed().around(graph.real)
        async with gateway.open_service(settings, store.real, log.real, [unfed]) as other:
            feed = memory._parts.feed
            await asyncio.to_thread(wait_until, lambda: not feed.cursor_in_motion("team"), "a still feed")
            await recall()
            graph.queries, graph.answered = 0, asyncio.Event()
            log.awaited = graph.answered
            yield SimpleNamespace(recall=recall, graph=graph, other=other)


async def test_a_still_space_is_asked_once_and_ahead(team):
    assert (await team.recall(), team.graph.queries) == (["The kettle is new."], 1)


async def test_a_write_through_another_gateway_is_seen(team):
    await team.other.write(ANA, pb.WriteRequest(space="team", path="a.md", content="The kettle leaks."))
    assert await team.recall() == ["The kettle leaks."]


async def test_a_member_removed_through_another_gateway_gets_nothing(team):
    await team.other.remove_member(ANA, pb.RemoveMemberRequest(space="team", principal="ben"))
    with pytest.raises(Failure) as refused:
        await team.recall()
    assert (refused.value.reason, team.graph.queries) == (errors.SPACE_NOT_FOUND, 1)
