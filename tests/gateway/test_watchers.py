"""The watchers of a space share their reads of the log, and nothing else."""

import asyncio

import pytest

from bezial.v1 import common_pb2
from bezial.v1 import memory_pb2 as pb
from bezial_server.core import errors
from bezial_server.core.errors import Failure
from bezial_server.gateway.caller import Caller
from bezial_server.gateway.reads import tails
from bezial_server.runtime.tokens import Identity
from tests.gateway.in_process import ANA, Wrapper, gateway_over

BEN = Caller(Identity("ben", 2**40))


class Counted(Wrapper):
    reads = 0
    failure = None

    async def lookup(self, request):
        self.reads += 1
        return await self.real.lookup(request)

    async def list_entries(self, request):
        self.reads += 1
        if self.failure:
            raise self.failure
        return await self.real.list_entries(request)


class Silent(Wrapper):
    """A graph that never answers, so that the feed reads nothing."""

    async def get_cursors(self, _request):
        await asyncio.Future()


@pytest.fixture
def log():
    return Counted()


@pytest.fixture
async def memory(tmp_path, log, monkeypatch):
    monkeypatch.setattr(tails, "_POLL_SECONDS", 3600)
    async with gateway_over(tmp_path, audit_wrapper=log, graph_wrapper=Silent()) as memory:
        await memory.create_space(ANA, pb.CreateSpaceRequest(space="team"))
        await memory.set_member(
            ANA, pb.SetMemberRequest(space="team", principal="ben", role=common_pb2.ROLE_READER)
        )
        yield memory


async def watch(memory, caller=ANA, after=None):
    changes = memory.watch(caller, pb.WatchRequest(space="team", after_sequence=after))
    await anext(changes)
    return changes


async def take(changes, count):
    return [(await anext(changes)).sequence for _ in range(count)]


async def write(memory, path, visibility=common_pb2.VISIBILITY_SPACE):
    audience = common_pb2.Audience(visibility=visibility)
    request = pb.WriteRequest(space="team", path=path, content="Text.", audience=audience)
    return (await memory.write(ANA, request)).receipt.sequence


async def test_the_reads_of_the_log_do_not_grow_with_the_watchers(memory, log):
    watchers = [await watch(memory, caller) for caller in (ANA, BEN) * 100]
    log.reads = 0
    taken = asyncio.gather(*(take(changes, 20) for changes in watchers))
    written = [await write(memory, f"{number}.md") for number in range(20)]
    assert await taken == [written] * 200
    assert log.reads < len(watchers)  # alone, each would read at least twice


async def test_a_burst_of_writes_is_read_as_one_page(memory, monkeypatch):
    monkeypatch.setattr(tails, "_BURST_GAP_SECONDS", 0.5)
    monkeypatch.setattr(tails, "_HOLD_SECONDS_A_WATCHER", 60)
    pages, page_of = [], tails.LogPage.of

    async def recorded(log, space, entries):
        pages.append([entry.sequence for entry in entries])
        return await page_of(log, space, entries)

    monkeypatch.setattr(tails.LogPage, "of", recorded)
    taken = asyncio.create_task(take(await watch(memory), 5))
    written = [await write(memory, f"{number}.md") for number in range(5)]
    assert await taken == written
    assert pages == [written]


@pytest.mark.parametrize("hold, near", [(0.1, 10**4), (3600, 8)], ids=["time", "entries"])
async def test_a_burst_that_never_ends_is_held_back_only_so_far(memory, monkeypatch, hold, near):
    monkeypatch.setattr(tails, "_HOLD_SECONDS_A_WATCHER", hold)
    monkeypatch.setattr(tails, "_BURST_GAP_SECONDS", 0.05)
    monkeypatch.setattr(tails, "_NEAR_ENTRIES", near)
    taken, written = asyncio.create_task(take(await watch(memory), 1)), []
    while not taken.done() and len(written) < 2000:
        written.append(await write(memory, "a.md"))
    assert taken.result() == written[:1]


async def test_a_watcher_that_stalls_holds_up_nobody_and_misses_nothing(memory):
    slow, quick = await watch(memory), await watch(memory)
    first = await write(memory, "first.md")
    assert await asyncio.gather(take(slow, 1), take(quick, 1)) == [[first]] * 2
    items = [pb.BatchItem(add=pb.AddRequest(text=f"Note {number}.")) for number in range(600)]
    await memory.batch_write(ANA, pb.BatchWriteRequest(space="team", items=items))
    expected = list(range(first + 1, first + 601))
    assert await take(quick, 600) == expected
    resumed = await watch(memory, after=first + 590)
    assert await asyncio.gather(take(slow, 600), take(resumed, 10)) == [expected, expected[590:]]


async def test_watchers_at_different_places_each_get_their_own_part_of_a_page(memory):
    shared = await write(memory, "a.md")
    hidden = await write(memory, "b.md", common_pb2.VISIBILITY_PRIVATE)
    last = await write(memory, "c.md")
    ana, late, ben = [await watch(memory, *each) for each in ((ANA, 2), (ANA, shared), (BEN, 2))]
    assert await asyncio.gather(take(ana, 3), take(late, 2), take(ben, 2)) == [
        [shared, hidden, last],
        [hidden, last],
        [shared, last],
    ]


async def test_a_page_that_one_watcher_got_is_judged_afresh_for_the_next(memory):
    early = await watch(memory, BEN)
    shared = await write(memory, "a.md")
    assert await take(early, 1) == [shared]
    narrowed = await write(memory, "a.md", common_pb2.VISIBILITY_PRIVATE)
    change = await anext(await watch(memory, BEN, after=shared - 1))
    assert (change.sequence, change.kind) == (narrowed, pb.CHANGE_KIND_GONE)


async def test_a_failed_read_ends_each_watch_and_the_last_leaves_nothing_running(memory, log):
    watchers = [await watch(memory) for _ in range(3)]
    await write(memory, "a.md")
    log.failure = Failure(errors.UNAVAILABLE, "Away.")
    ends = await asyncio.gather(*map(anext, watchers), return_exceptions=True)
    assert [end.message for end in ends] == ["Away."] * 3
    await asyncio.sleep(0)
    assert not [task for task in asyncio.all_tasks() if task.get_coro().__qualname__.startswith("Tail.")]
