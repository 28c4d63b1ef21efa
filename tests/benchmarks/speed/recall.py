"""Recall at 10,000 and 100,000 facts, and what loading them costs."""

import time
from functools import partial

import psycopg

from tests.benchmarks.speed import model_baselines, texts
from tests.benchmarks.speed.measure import (
    Comparison,
    Figure,
    Series,
    bytes_on_disk,
    each_timed,
    memory_mib,
    peak_mib,
    reset_peak,
    timed,
    worker,
)
from tests.benchmarks.speed.stage import WRITER, add_all, patient_client, settle
from tests.support.team import create_space_for

_QUESTIONS = 200


def run(stage):
    few, many = texts.statements(stage.scaled(10_000)), texts.statements(stage.scaled(100_000), seed=1)
    with stage.with_graph() as deployment, patient_client(deployment) as client:
        warm, small, large = (create_space_for(deployment, [WRITER]) for _ in range(3))
        graph = deployment.processes["graph"].pid

        def load(space, statements):
            """Returns the seconds, and how far the graph's memory rose."""
            reset_peak(graph)
            before, started = memory_mib(graph, "VmRSS"), time.perf_counter()
            add_all(client, space, statements)
            settle(client, space)
            return time.perf_counter() - started, memory_mib(graph) - before

        load(warm, texts.statements(stage.scaled(1000), seed=2))
        small_seconds, small_mib = load(small, few)
        large_seconds, large_mib = load(large, many)
        recalls = _recalls(
            stage, deployment, partial(client.recall, small), partial(client.recall, large), few
        )
        graph_mib = memory_mib(graph)
        small_cold, large_cold = _first_recalls(deployment, warm, small, large)
        log_bytes, graph_bytes = _store_sizes(deployment)
    facts = len(few) + len(many) + stage.scaled(1000)

    def tenfold(what, unit, larger, smaller):
        sides = Series("100,000 facts").record(larger), Series("10,000 facts").record(smaller)
        return Comparison(f"Ten times the facts: {what} to ingest", unit, *sides, 12, at_most=True)

    return [
        *recalls,
        tenfold("time", "s", large_seconds, small_seconds),
        tenfold("memory", "MiB", large_mib, small_mib),
        Figure("Graph service's peak memory, with 111,000 facts", "MiB", graph_mib),
        Figure("Loading a space of 10,000 facts, for its first recall", "s", small_cold),
        Figure("Loading a space of 100,000 facts, for its first recall", "s", large_cold),
        Figure("Postgres, for each add of one statement", "bytes", log_bytes / facts),
        Figure("Neo4j, for each such fact, without transaction logs", "bytes", graph_bytes / facts),
    ]


def _first_recalls(deployment, warm, *spaces):
    deployment.stop()
    with patient_client(deployment.start()) as client:
        settle(client, warm)  # loads the models
        return [timed(settle, client, space) for space in spaces]


def _store_sizes(deployment):
    with psycopg.connect(deployment.owner_url) as connection:
        (log_bytes,) = connection.execute("SELECT pg_total_relation_size('bezial.entries')").fetchone()
    deployment.neo4j.stop()
    return log_bytes, bytes_on_disk(deployment.neo4j.folder / "data" / "databases" / "neo4j")


def _recalls(stage, deployment, recall_small, recall_large, few):
    small, large = Series("Bezial"), Series("Bezial")
    floor, mem0 = Series("one query embedding + one gRPC echo"), Series("mem0, no LLM, same embedder")
    with worker() as process, model_baselines.embedding_and_echo() as embed_and_echo:
        process.submit(model_baselines.load_mem0, few).result()
        for turn in range(stage.rounds):
            questions = texts.questions(_QUESTIONS, 100 + turn)
            floor.record_median(each_timed(embed_and_echo, questions))
            small.record_median(each_timed(recall_small, questions), peak_mib(deployment))
            mem0.record_median(*process.submit(model_baselines.search_mem0, questions[:30]).result())
            large.record_median(each_timed(recall_large, questions), peak_mib(deployment))
    return [
        Comparison("Recall, 10,000 facts", "ms", small, floor, 3, 1.5, at_most=True),
        Comparison("Recall, 100,000 facts", "ms", large, floor, 6, 2, at_most=True),
        Comparison("Recall, 10,000 facts", "ms", small, mem0, goal=2, inverse=True),
    ]
