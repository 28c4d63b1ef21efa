"""A deployment with 5,000 spaces beside one with 10."""

import time
from concurrent.futures import ThreadPoolExecutor
from statistics import median

import psutil

from tests.benchmarks.speed import texts
from tests.benchmarks.speed.measure import Comparison, Figure, Series, peak_mib, timed
from tests.benchmarks.speed.stage import WRITER, add_all, patient_client, settle

_ACTIVE = 10
_CALLS = 200
_LOADERS = 8


def run(stage):
    sizes = {"5,000 spaces": max(stage.scaled(5000), _ACTIVE), "10 spaces": _ACTIVE}
    writes, recalls, threads, connections = ({name: Series(name) for name in sizes} for _ in range(4))
    with stage.with_graph() as crowded, stage.with_graph() as sparse:
        deployments = dict(zip(sizes, (crowded, sparse), strict=True))
        for name, deployment in deployments.items():
            _fill(deployment, sizes[name])
            # As many writes again, so that both Neo4j servers have compiled their hot code.
            _exercise(deployment, stage.scaled(3 * _CALLS), seed=-1)
        for turn in range(stage.rounds):
            for name, deployment in deployments.items():
                write_latencies, recall_latencies = _exercise(deployment, stage.scaled(_CALLS), turn)
                writes[name].record_median(write_latencies, peak_mib(deployment))
                recalls[name].record_median(recall_latencies)
                processes = [psutil.Process(process.pid) for process in deployment.processes.values()]
                threads[name].record(sum(process.num_threads() for process in processes))
                connections[name].record(sum(len(process.net_connections()) for process in processes))
        start_seconds, cold_seconds = _after_a_restart(crowded, sizes["5,000 spaces"])
    return [
        Comparison("Many spaces: a write", "ms", *writes.values(), 1.2, at_most=True),
        Comparison("Many spaces: a warm recall", "ms", *recalls.values(), 1.2, at_most=True),
        Comparison("Many spaces: threads", "threads", *threads.values(), at_most=True),
        Comparison("Many spaces: connections", "sockets", *connections.values(), at_most=True),
        Figure("Start-up with 5,000 spaces, until the first recall", "s", start_seconds),
        Figure("A cold space's first recall, during the start-up sweep", "ms", 1000 * cold_seconds),
    ]


def _name(number):
    return f"space-{number}"


def _fill(deployment, count):
    statements = texts.statements(2 * count)
    with patient_client(deployment) as client, ThreadPoolExecutor(_LOADERS) as loaders:

        def create(number):
            client.create_space(_name(number))
            add_all(client, _name(number), statements[2 * number : 2 * number + 2])
            settle(client, _name(number))

        list(loaders.map(create, range(count)))


def _exercise(deployment, calls, seed):
    """Each write is left to settle, so that the recall after it is a warm one."""
    client, writes, recalls = deployment.client(WRITER), [], []
    pairs = zip(texts.statements(calls, seed), texts.questions(calls, seed), strict=True)
    for number, (statement, question) in enumerate(pairs):
        space = _name(number % _ACTIVE)
        writes.append(timed(client.add, space, statement))
        settle(client, space)
        recalls.append(timed(client.recall, space, question))
    return writes, recalls


def _after_a_restart(deployment, count):
    deployment.stop()
    started = time.perf_counter()
    client = deployment.start().client(WRITER)
    settle(client, _name(0))
    start_seconds = time.perf_counter() - started
    return start_seconds, median(
        timed(settle, client, _name(count - 1 - back)) for back in range(_ACTIVE - 1)
    )
