"""What the gateway tells the graph to wait for, and what it says of the graph's progress."""

import asyncio
import time
from dataclasses import replace

import pytest
from google.protobuf.duration_pb2 import Duration

from bezial.v1 import memory_pb2 as pb
from bezial_server.core import errors
from bezial_server.core.errors import Failure
from bezial_server.gateway.caller import Caller
from bezial_server.runtime.tokens import Identity
from tests.gateway.in_process import ANA, Wrapper, gateway_over

STATUS = pb.GetStatusRequest(space="team")
VIEWS = {
    "recall": pb.RecallRequest(query="kettle"),
    "list_facts": pb.ListFactsRequest(),
    "get_fact_graph": pb.GetFactGraphRequest(),
    "list_entities": pb.ListEntitiesRequest(),
    "list_conflicts": pb.ListConflictsRequest(),
}


class Observed(Wrapper):
    """A graph that notes each query's wait, has three facts to embed, and can be held up or broken."""

    def __init__(self):
        self.wait = self.failure = None
        self.open = asyncio.Event()
        self.open.set()

    async def apply(self, request):
        await self.open.wait()
        if self.failure:
            raise self.failure
        return await self.real.apply(request)

    async def query(self, request):
        self.wait = request.wait.ToNanoseconds() / 1e9
        reply = await self.real.query(request)
        if request.HasField("status"):
            reply.status.embed.pending = 3
        return reply


@pytest.fixture
def graph():
    return Observed()


@pytest.fixture
async def memory(tmp_path, graph):
    async with gateway_over(tmp_path, graph_wrapper=graph) as memory:
        await memory.create_space(ANA, pb.CreateSpaceRequest(space="team"))
        await memory.write(ANA, pb.WriteRequest(space="team", path="a.md", content="The kettle is new."))
        await memory.list_facts(ANA, pb.ListFactsRequest(space="team"))
        yield memory


def request_of(view, **fields):
    request = type(VIEWS[view])(space="team", **fields)
    request.MergeFrom(VIEWS[view])
    return request


@pytest.mark.parametrize("view", VIEWS)
async def test_the_wait_is_the_callers_and_ends_before_its_deadline(memory, graph, view):
    caller = replace(ANA, deadline=time.monotonic() + 500)
    for wait in (Duration(), Duration(seconds=2, nanos=500_000_000)):
        await getattr(memory, view)(caller, request_of(view, wait=wait))
        assert graph.wait == wait.ToNanoseconds() / 1e9
    for wait in (None, Duration(seconds=9000)):
        await getattr(memory, view)(caller, request_of(view, wait=wait))
        assert 250 < graph.wait < caller.patience() - 1


async def test_a_stale_recall_and_a_retraction_do_not_wait_for_the_models(memory, graph):
    await memory.recall(ANA, request_of("recall", allow_stale=True, wait=Duration(seconds=2)))
    assert graph.wait == 2
    (fact,) = (await memory.recall(ANA, request_of("recall", allow_stale=True))).facts
    assert graph.wait == 0
    await memory.get_fact(ANA, pb.GetFactRequest(space="team", fact_id=fact.id))
    assert graph.wait > 0
    await memory.retract(ANA, pb.RetractRequest(space="team", fact_id=fact.id))
    assert graph.wait == 0


async def test_a_recall_reaches_the_graph_ahead_of_its_write_and_outlasts_the_graphs_wait(memory, graph):
    graph.open.clear()
    await memory.add(ANA, pb.AddRequest(space="team", text="The oven is old."))
    query, expecting = graph.query, []

    async def open_once_it_has_given_up(request):
        expecting.append(request.expects_apply)
        try:
            return await query(request)
        finally:
            graph.open.set()

    graph.query = open_once_it_has_given_up
    found = await memory.recall(ANA, pb.RecallRequest(space="team", query="oven"))
    assert ([fact.text for fact in found.facts], expecting) == (["The oven is old."], [True, False])


async def test_a_recall_cuts_the_gathering_of_writes_short(memory, graph, monkeypatch):
    monkeypatch.setattr("bezial_server.gateway.follow.feed._GATHERING_SECONDS", 3600)
    monkeypatch.setattr("bezial_server.graph.spaces.queries._WAIT_FOR_APPLY_SECONDS", 3600)
    apply, entered = graph.apply, asyncio.Event()
    graph.apply = lambda request: entered.set() or apply(request)
    graph.open.clear()
    await memory.add(ANA, pb.AddRequest(space="team", text="The oven is old."))
    await entered.wait()
    await memory.add(ANA, pb.AddRequest(space="team", text="The sink is blocked."))
    graph.open.set()
    found = await memory.recall(ANA, pb.RecallRequest(space="team", query="sink"))
    assert [fact.text for fact in found.facts] == ["The sink is blocked."]


async def test_a_wait_that_is_no_duration_is_refused(memory):
    for seconds, nanos in ((-1, 0), (0, -1), (1, -1), (0, 10**9), (2**62, 0)):
        with pytest.raises(Failure) as refused:
            await memory.recall(ANA, request_of("recall", wait=Duration(seconds=seconds, nanos=nanos)))
        assert refused.value.reason == errors.INVALID_ARGUMENT


async def test_status_counts_what_is_unread_and_withholds_counts_that_may_be_too_wide(memory, graph):
    status = await memory.get_status(ANA, STATUS)
    assert (status.sequence, status.read.pending, status.embed.pending) == (2, 0, 3)
    graph.open.clear()
    await memory.add(ANA, pb.AddRequest(space="team", text="The oven is old."))
    status = await memory.get_status(ANA, STATUS)
    assert (status.sequence, status.read.pending, status.embed.pending) == (2, 1, 3)
    assert status.read.HasField("estimate")
    await memory.delete(ANA, pb.DeleteRequest(space="team", path="a.md"))
    status = await memory.get_status(ANA, STATUS)
    assert (status.sequence, status.read.pending) == (2, 2)
    assert not status.HasField("embed")
    assert not status.HasField("judge")


async def test_status_gives_the_feeds_failure_to_members_only(memory, graph):
    graph.failure = Failure(errors.UNAVAILABLE, "The database is away.")
    await memory.add(ANA, pb.AddRequest(space="team", text="The oven is old."))
    with pytest.raises(Failure):
        await memory.recall(ANA, request_of("recall"))
    assert (await memory.get_status(ANA, STATUS)).read.paused == "The database is away."
    with pytest.raises(Failure) as refused:
        await memory.get_status(Caller(Identity("eve", 2**40)), STATUS)
    assert refused.value.reason == errors.SPACE_NOT_FOUND
    graph.failure = None
    await memory.recall(ANA, request_of("recall"))
    assert not (await memory.get_status(ANA, STATUS)).read.paused


async def test_status_answers_while_the_graph_does_not(memory, graph, monkeypatch):
    monkeypatch.setattr("bezial_server.gateway.reads.status._WAIT_FOR_GRAPH_SECONDS", 0.01)
    graph.get_cursors = graph.apply = lambda _: asyncio.Future()
    await memory.add(ANA, pb.AddRequest(space="team", text="The oven is old."))
    status = await memory.get_status(ANA, STATUS)
    assert (status.sequence, status.read.pending, status.HasField("embed")) == (2, 1, False)
