"""What a space's watchers cost its writers."""

import asyncio
import multiprocessing
import time

from bezial import AsyncClient
from tests.benchmarks.speed import texts
from tests.benchmarks.speed.measure import Comparison, Series, each_timed, worker
from tests.benchmarks.speed.stage import WRITER, settle
from tests.support.team import create_space_for

_BURST_ADDS = 20
_RUN_ADDS = 200  # lasts longer than a burst is held back, so the writer meets the sends
_WATCHERS = 200
_TRIALS_A_ROUND = 3
_START_SECONDS = 120


def run(stage):
    return [*_rows(stage, _BURST_ADDS, 4, 2), *_rows(stage, stage.scaled(_RUN_ADDS, 2 * _BURST_ADDS))]


def _rows(stage, adds, *target_and_goal):
    alone, watched, delivered = Series("no watchers"), Series("watched"), Series("watched")
    # The same notes each time, so that embedding does not pad both sides of the ratio.
    notes, count = texts.notes(adds), stage.scaled(_WATCHERS)
    with (
        stage.with_graph() as deployment,
        worker() as elsewhere,
        multiprocessing.get_context("spawn").Manager() as manager,
    ):
        space, client = create_space_for(deployment, [WRITER]), deployment.client(WRITER)

        def add_into(series):
            latencies = each_timed(lambda note: client.add(space, note), notes)
            series.record(1000 * sum(latencies), latencies)

        add_into(Series("warming up"))
        for _ in range(stage.rounds * _TRIALS_A_ROUND):
            settle(client, space)
            add_into(alone)
            settle(client, space)
            ready = manager.Event()
            done = elsewhere.submit(
                _watch, deployment.address, deployment.token(WRITER), space, count, adds, ready
            )
            if not ready.wait(_START_SECONDS):
                done.result(0)
            started = time.monotonic()
            add_into(watched)
            delivered.record(1000 * (done.result() - started))
    work = f"{adds} adds with {count} watchers"
    return [
        Comparison(work, "ms", watched, alone, *target_and_goal, at_most=True),
        Comparison(f"{work}: until each has them all", "ms", delivered, alone, at_most=True),
    ]


def _watch(address, token, space, count, adds, ready):
    """Returns when the last change arrived, on the machine's monotonic clock."""

    async def follow(all_open, client):
        async with client.watch(space) as changes:
            if await all_open.wait() == 0:
                ready.set()
            for _ in range(adds):
                await anext(changes)
            return time.monotonic()

    async def follow_all():
        all_open = asyncio.Barrier(count)
        async with AsyncClient(address, token=token) as client:
            return max(await asyncio.gather(*(follow(all_open, client) for _ in range(count))))

    return asyncio.run(follow_all())
