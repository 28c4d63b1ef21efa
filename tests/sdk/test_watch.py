import asyncio
from concurrent.futures import ThreadPoolExecutor
from itertools import islice

import pytest
from grpc import StatusCode

import bezial
from tests.sdk.relay import refuse
from tests.support.process import wait_until


def cut_after(messages, ending=None):
    def fault(request, forward, context):
        yield from islice(forward(request), messages)
        if ending:
            ending(request, forward, context)

    return fault


def drop(_request, _forward, context):
    context.abort(StatusCode.UNAVAILABLE, "Socket closed")


def test_it_starts_when_it_is_called(team):
    team.ana.write(team.space, "before.md", "x")
    with team.ben.watch(team.space) as changes:
        receipt = team.ana.write(team.space, "after.md", "x")
        change = next(changes)
        assert (change.kind, change.path, change.principal) == ("written", "after.md", "ana")
        assert changes.sequence == receipt.sequence
    assert list(changes) == []


def test_it_resumes_with_no_gap_or_repeat(team, relay, embedded):
    expired = refuse(StatusCode.UNAUTHENTICATED, "UNAUTHENTICATED")
    relay.faults["Watch"].extend(
        [cut_after(1, drop), cut_after(3), cut_after(0, drop), cut_after(2, expired)]
    )
    with bezial.Client(relay.address, embedded.token("ben")) as ben, ben.watch(team.space) as changes:
        team.ana.write_many(team.space, [bezial.Write("a.md", str(n)) for n in range(6)])
        assert [change.version for change in islice(changes, 6)] == [1, 2, 3, 4, 5, 6]
    assert len(relay.requests["Watch"]) == 5


@pytest.mark.parametrize("closing", ["watch", "client"])
def test_another_thread_ends_it(team, embedded, closing):
    with bezial.Client(embedded.address, embedded.token("ben")) as ben, ThreadPoolExecutor(1) as pool:
        changes = ben.watch(team.space)
        reading = pool.submit(list, changes)
        receipt = team.ana.write(team.space, "a.md", "x")
        wait_until(lambda: changes.sequence == receipt.sequence, "the change to arrive")
        (changes if closing == "watch" else ben).close()
        assert [change.path for change in reading.result()] == ["a.md"]


def test_it_fails_when_membership_ends(team):
    with team.ben.watch(team.space) as changes:
        team.ana.remove_member(team.space, "ben")
        with pytest.raises(bezial.NotFound):
            list(changes)


async def test_an_async_watch_survives_a_drop_and_a_timeout(team, relay, embedded):
    relay.faults["Watch"].append(cut_after(1, drop))
    async with (
        bezial.AsyncClient(relay.address, embedded.token("ben")) as ben,
        ben.watch(team.space) as changes,
    ):
        await ben.write(team.space, "a.md", "one")
        assert (await anext(changes)).version == 1
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(anext(changes), 0.05)
        await ben.write(team.space, "a.md", "two")
        assert (await anext(changes)).version == 2

        waiting = asyncio.ensure_future(anext(changes, "ended"))
        await ben.whoami()
        await changes.aclose()
        assert await waiting == "ended"
