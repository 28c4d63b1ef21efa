"""From a write to a recallable fact."""

import asyncio
import re
import time
from collections import deque

from tests.benchmarks.speed import model_baselines, texts
from tests.benchmarks.speed.measure import Comparison, Series, apart, memory_mib, peak_mib, reset_peak
from tests.benchmarks.speed.stage import WRITER, add_all, patient_client, settle
from tests.benchmarks.speed.writes import WRITERS, write_until
from tests.support.team import create_space_for

_NOTES = 1000
_WARM_UP_NOTES = 2000  # until Neo4j has compiled its hot code
_DOCUMENT_BYTES = 12_000  # ten times this is still embedded whole


def run(stage):
    ours, model = Series("Bezial"), Series("the embedding model alone, on the same statements")
    whole = Series("the embedding model alone, one vector for each note")
    with stage.with_graph() as deployment, patient_client(deployment) as client:
        _warm_up(deployment, client, stage.scaled(_WARM_UP_NOTES))
        for turn in range(stage.rounds):
            notes = texts.notes(stage.scaled(_NOTES), seed=turn)
            some = notes[: len(notes) // 2 + 1]
            model.record(
                *apart(model_baselines.embedding_rate, [re.findall(r"\S.*?\.", note) for note in some])
            )
            whole.record(*apart(model_baselines.embedding_rate, [[note] for note in some]))
            ours.record(*_until_recallable(deployment, client, notes))
        sizes = stage.scaled(10 * _DOCUMENT_BYTES), stage.scaled(_DOCUMENT_BYTES)
        costs = {f"{size // 1000} kB": _document_cost(deployment, client, size) for size in sizes}
    times = [Series(name).record(seconds) for name, (seconds, _) in costs.items()]
    memories = [Series(name).record(mib) for name, (_, mib) in costs.items()]
    return [
        Comparison("End to end, until recallable", "notes/s", ours, model, 0.5, 0.8),
        Comparison("End to end, until recallable", "notes/s", ours, whole),
        Comparison("Ten times the document: time to ingest", "s", *times, 12, at_most=True),
        Comparison("Ten times the document: memory to ingest", "MiB", *memories, 12, at_most=True),
    ]


def _warm_up(deployment, client, count):
    space = create_space_for(deployment, [WRITER])
    add_all(client, space, texts.notes(count, seed=-1))
    settle(client, space)


def _until_recallable(deployment, client, notes):
    space, waiting = create_space_for(deployment, [WRITER]), deque(notes)

    async def add(writer_client, *_):
        return [await writer_client.add(space, waiting.popleft())]

    started = time.perf_counter()
    count, latencies, _ = asyncio.run(write_until(lambda: not waiting, deployment, space, add, WRITERS, None))
    settle(client, space)
    return count / (time.perf_counter() - started), latencies, peak_mib(deployment)


def _document_cost(deployment, client, size):
    """In a new graph process, so that no memory left over from earlier work hides the cost."""
    graph = deployment.processes["graph"].restart()
    _warm_up(deployment, client, 50)
    space = create_space_for(deployment, [WRITER])
    reset_peak(graph.pid)
    before, started = memory_mib(graph.pid, "VmRSS"), time.perf_counter()
    client.write(space, "large.md", texts.document(size))
    settle(client, space)
    return time.perf_counter() - started, memory_mib(graph.pid) - before
