"""Work is counted, not timed."""

import threading
from dataclasses import replace

import numpy as np
import pytest

from bezial_server.graph import claims, pace, service, tools
from bezial_server.graph.contradiction.judge import Judge
from bezial_server.graph.service import open_service
from bezial_server.graph.text import bounds
from tests.graph.team import PRIVATE, Client, texts


class CountingEmbedder:
    name = "counting"

    def __init__(self):
        self.texts = []

    def embed_passages(self, passages):
        self.texts += passages
        return [self.embed_query(each) for each in passages]

    def embed_query(self, text):
        return np.array([len(text) % 100, 1], np.int8)


@pytest.fixture
def embedder(monkeypatch):
    counting = CountingEmbedder()
    monkeypatch.setattr(
        service, "load_tools", lambda *given: replace(tools.load_tools(*given), embedder=counting)
    )
    return counting


@pytest.fixture
def judged(monkeypatch):
    pairs, contradicts = [], Judge.contradicts
    monkeypatch.setattr(
        Judge, "contradicts", lambda judge, *pair: pairs.append(pair) or contradicts(judge, *pair)
    )
    return pairs


async def test_many_values_of_one_thing_take_linear_work(sqlite_graph, log, judged):
    authors, count = ("ana", "ben", "cy", "root"), 400
    for number in range(count):
        log.add(authors[number % 4], f"The budget is {number + 1} euros.")
    latest = [f"The budget is {number + 1} euros." for number in range(count - 4, count)]
    assert await sqlite_graph.current("cy") == latest
    (conflict,) = (await sqlite_graph.ask("cy", "conflicts")).conflicts
    assert texts(conflict.facts) == latest
    assert len(judged) <= (claims.MOST_RIVALS + 1) * count

    judged.clear()
    log.add("ana", "The budget is 999 euros.")
    assert await sqlite_graph.current("cy") == [*latest[1:], "The budget is 999 euros."]
    assert len(judged) < 10


async def test_a_correction_reaches_past_any_number_of_agreeing_or_hidden_facts(sqlite_graph, log, judged):
    count = 3 * claims.MOST_JUDGED
    for year in range(1900, 1900 + count):
        log.add("ana", f"The budget is 5 euros since {year}-01-01.")
    assert len(await sqlite_graph.current("ben")) == count
    assert len(judged) <= claims.MOST_JUDGED * count
    for number in range(count):
        log.add("cy", f"The budget is {number + 100} euros.", PRIVATE)
    log.add("ana", "The budget is 7 euros.")
    assert await sqlite_graph.current("ben") == ["The budget is 7 euros."]


async def test_facts_about_different_things_are_never_compared(sqlite_graph, log, judged):
    for number in range(100):
        log.add("ana", f"Crate {number} weighs {number + 1} kg.")
    assert len(await sqlite_graph.current("ben")) == 100
    assert not judged


async def test_one_write_gets_a_bounded_share_of_the_models(embedder, sqlite_graph, log, monkeypatch):
    monkeypatch.setattr(bounds, "MAX_EMBEDDED_CHARS", 3 * bounds.LEAST_EMBEDDED_CHARS)
    monkeypatch.setattr(bounds, "MAX_JUDGED", 5)
    said = [f"The budget is {number} euros." for number in range(1, 8)]
    log.write("ana", "a.md", " ".join([said[0]] * 4 + said))
    assert await sqlite_graph.current("ben") == said[4:]
    assert sorted(embedder.texts) == said[:3]
    assert texts((await sqlite_graph.recall("ben", "7 euros")).facts)[0] == said[-1]

    log.write("ana", "a.md", " ".join([*said, "The hoist is serviced."]))
    await sqlite_graph.feed()
    assert embedder.texts[3:] == ["The hoist is serviced."]


async def test_coarse_text_is_not_embedded(embedder, sqlite_graph, log, monkeypatch):
    monkeypatch.setattr(bounds, "MAX_SECTIONS", 1)
    log.write("ana", "a.md", "The hoist is serviced.\n\n# The dredger is late.\n")
    assert texts((await sqlite_graph.recall("ben", "dredger")).facts)[0] == "# The dredger is late."
    assert embedder.texts == ["The hoist is serviced."]


async def test_other_models_mean_a_rebuild(embedder, graph_settings, log):
    log.add("ana", "One.")
    for name, generation in (("small", 1), ("small", 1), ("large", 2)):
        embedder.name = name
        async with open_service(graph_settings) as opened:
            graph = Client(opened, log)
            assert await graph.current("ben") == ["One."]
            assert (await graph.cursors()).serving.generation == len(embedder.texts) == generation


def test_bulk_work_waits_for_a_query_but_not_for_ever(monkeypatch):
    shared = pace.Pace()
    with shared.answering():
        shared.step()
    monkeypatch.setattr(pace, "_LONGEST_PAUSE_SECONDS", 60)
    bulk = threading.Thread(target=shared.step)
    with shared.answering():
        bulk.start()
        bulk.join(0.05)
        assert bulk.is_alive()
    bulk.join()
