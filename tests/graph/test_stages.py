"""Reading is waited for; embedding and judging follow, each with its own cursor and signature."""

import asyncio
import threading
from contextlib import asynccontextmanager
from dataclasses import replace
from functools import partial

import pytest

from bezial_server.core import errors
from bezial_server.core.errors import Failure
from bezial_server.graph.judge import judge
from bezial_server.graph.judge.judge import Judge
from bezial_server.graph.markdown import bounds
from bezial_server.graph.models.embedding import load_embedder
from bezial_server.graph.service import open_service
from bezial_server.graph.spaces import queries, rests, saving, space, tools
from bezial_server.graph.spaces.backlog import Backlog
from bezial_server.graph.spaces.stages import Stages
from bezial_server.graph.store.manifest import Stage
from bezial_server.graph.threads.workers import Workers
from tests.graph.team import PRIVATE, Client, Log, texts
from tests.support.process import wait_until


class Gate:
    """Holds up work on a thread until it is opened."""

    def __init__(self):
        self.reached, self.opened = threading.Event(), threading.Event()

    def wait(self):
        self.reached.set()
        assert self.opened.wait(60)


class CountingEmbedder:
    """It waits at its gate with any text that holds "slow"."""

    def __init__(self, real):
        self.name, self.texts, self.gate = real.name, [], Gate()
        self.embed_query, self.embed = real.embed_query, real.embed_passages

    def embed_passages(self, passages):
        if any("slow" in each for each in passages):
            self.gate.wait()
        self.texts += passages
        return self.embed(passages)


@pytest.fixture
def embedder(monkeypatch):
    counting = CountingEmbedder(tools.load_embedder(None))
    monkeypatch.setattr(tools, "load_embedder", lambda _: counting)
    yield counting
    counting.gate.opened.set()


@pytest.fixture
def judge_gate(monkeypatch):
    gate, verdict = Gate(), Judge.verdict
    monkeypatch.setattr(Judge, "verdict", lambda *pair: gate.wait() or verdict(*pair))
    yield gate
    gate.opened.set()


async def test_words_are_found_before_the_vectors_are_made(embedder, graph, log):
    log.add("ana", "The barge is slow.")
    log.add("ana", "The slow ferry is mine.", PRIVATE)
    early = {member: await graph.recall(member, "barge", wait=0) for member in ("ana", "ben")}
    assert texts(early["ben"].facts) == ["The barge is slow."]
    assert (early["ana"].pending, early["ben"].pending) == (2, 1)
    assert (await graph.ask("ben", "status")).embed.pending == 1

    waiting = asyncio.create_task(graph.recall("ben", "barge"))
    assert len((await graph.ask("ben", "file_map")).documents) == 1  # it needs neither stage
    assert (await graph.ask("ben", "facts", wait=0)).pending == 1  # the judge needs the vectors
    assert not waiting.done()
    embedder.gate.opened.set()
    assert (await waiting).pending == 0


async def test_a_wait_that_runs_out_gives_an_answer(embedder, sqlite_graph, log):
    log.add("ana", "The barge is slow.")
    found = await sqlite_graph.recall("ben", "barge", wait=1)
    embedder.gate.opened.set()
    assert (len(found.facts), found.pending) == (1, 1)


async def test_nobody_waits_for_facts_that_they_do_not_see(embedder, sqlite_graph, log):
    log.add("ana", "The barge is late.")
    await sqlite_graph.recall("ben", "barge")
    log.add("ana", "The ferry is slow.", PRIVATE)
    assert (await sqlite_graph.recall("ben", "barge")).pending == 0
    assert await asyncio.to_thread(embedder.gate.reached.wait, 60)
    embedder.gate.opened.set()


@pytest.fixture
def long_rests(monkeypatch):
    monkeypatch.setattr(rests, "_LONGEST_SECONDS", 3600)
    monkeypatch.setattr(rests, "_GATHERING_SECONDS", 0)


async def test_the_models_rest_while_there_is_more_to_read(long_rests, embedder, sqlite_graph, log):
    await sqlite_graph.feed()
    for text in ("The barge is late.", "The ferry is new.", "The tug is slow."):
        log.add("ana", text)
    await apply_one_change(sqlite_graph)
    status = await sqlite_graph.query("ben", "status")
    assert (status.embed.pending, status.embed.paused, embedder.texts) == (1, "Reading comes first.", [])
    assert status.judge.paused == status.embed.paused
    assert (await sqlite_graph.query("ben", "recall", query="barge")).pending == 0

    await apply_one_change(sqlite_graph)
    assert (await sqlite_graph.query("ben", "status")).embed.paused
    await apply_one_change(sqlite_graph)
    assert await asyncio.to_thread(embedder.gate.reached.wait, 60)  # though no query waits
    embedder.gate.opened.set()


async def test_a_rest_holds_up_no_shutdown(long_rests, sqlite_settings, log):
    async with asyncio.timeout(60), open_service(sqlite_settings) as opened:
        graph = Client(opened, log)
        await graph.feed()
        log.add("ana", "The barge is late.")
        log.add("ana", "The ferry is new.")
        await apply_one_change(graph)
        assert (await graph.query("ben", "status")).embed.paused


async def test_the_models_take_a_turn_though_reading_never_catches_up(monkeypatch):
    monkeypatch.setattr(rests, "_LONGEST_SECONDS", 0.05)
    rest = rests.Rest()
    rest.note_reading(has_more=True)
    resting = asyncio.create_task(rest.take(is_wanted=lambda: False, is_small=lambda: False))
    async with asyncio.timeout(60):
        while not resting.done():
            rest.note_reading(has_more=True)
            await asyncio.sleep(0)
    assert not rest.is_resting


async def test_small_writes_are_embedded_together_unless_a_query_waits(
    long_rests, embedder, sqlite_graph, log, monkeypatch
):
    monkeypatch.setattr(rests, "_GATHERING_SECONDS", 3600)
    for vessel in ("barge", "ferry", "tug"):
        log.add("ana", f"The {vessel} is late.")
        found = await sqlite_graph.recall("ben", "late", wait=0)
    assert (found.pending, embedder.texts) == (3, [])
    assert (await sqlite_graph.recall("ben", "late")).pending == 0


async def test_a_query_is_embedded_once_while_its_write_is_on_the_way(
    long_rests, embedder, sqlite_graph, log, monkeypatch
):
    monkeypatch.setattr(rests, "_GATHERING_SECONDS", 3600)
    asked, embed_query = [], embedder.embed_query
    log.add("ana", "The tug is new.")
    await sqlite_graph.recall("ben", "tug")
    monkeypatch.setattr(embedder, "embed_query", lambda text: asked.append(text) or embed_query(text))
    log.add("ana", "The barge is late.")
    ask = partial(sqlite_graph.query, "ben", "recall", len(log.changes), expects_apply=True)

    monkeypatch.setattr(queries, "_WAIT_FOR_APPLY_SECONDS", 0.01)
    with pytest.raises(Failure) as behind:
        await ask(query="ferry")
    assert behind.value.reason == errors.GRAPH_BEHIND

    monkeypatch.setattr(queries, "_WAIT_FOR_APPLY_SECONDS", 3600)
    early = asyncio.create_task(ask(query="barge"))
    await asyncio.to_thread(wait_until, lambda: "barge" in asked, "the query to be embedded")
    await sqlite_graph.feed()
    found = await asyncio.wait_for(early, 60)
    assert (texts(found.facts)[0], asked.count("barge")) == ("The barge is late.", 1)


async def test_a_stage_that_does_few_items_a_turn_has_an_estimate():
    workers, turns = Workers(), [(2, 40), (0, 0)]

    async def take_turn(space, stage):
        return turns.pop(0)

    backlog = Backlog(workers, take_turn, lambda space: True)
    backlog.wake("team", {Stage.JUDGE: 42})
    await workers.close()
    assert backlog.estimate(Stage.JUDGE, 40) > 0


async def apply_one_change(graph):
    await graph.service.apply(graph.request((await graph.cursors()).serving, 1))


async def test_a_correction_applies_once_it_is_judged(judge_gate, sqlite_graph, log):
    log.add("ana", "Standup is at 09:00.")
    await sqlite_graph.facts("ben")
    log.add("ana", "Standup is at 10:00.")
    early = await sqlite_graph.ask("ben", "facts", wait=0)
    judge_gate.opened.set()
    assert (len(early.facts), early.pending) == (2, 1)
    assert await sqlite_graph.current("ben") == ["Standup is at 10:00."]


async def test_a_busy_space_holds_up_no_small_write_elsewhere(embedder, sqlite_graph, log):
    log.write("ana", "a.md", " ".join(f"Barge {number} is slow." for number in range(100)))
    await sqlite_graph.feed()
    assert await asyncio.to_thread(embedder.gate.reached.wait, 60)
    other = Client(sqlite_graph.service, Log())
    other.log.add("cy", " ".join(f"Crate {number} is sealed." for number in range(12)))
    assert (await other.recall("ben", "crate", wait=30)).pending == 0
    embedder.gate.opened.set()


async def test_a_large_write_is_finished_and_not_cut_short(embedder, sqlite_graph, log):
    vector = embedder.embed_query("crate")
    embedder.embed = lambda passages: [vector] * len(passages)  # the model would take half a minute
    said = [f"Crate {number} holds {'rope and ' * 30}tar." for number in range(700)]
    log.write("ana", "a.md", " ".join(said))
    found = await sqlite_graph.recall("ben", "crate")
    assert (len(embedder.texts), found.pending) == (len(said), 0)
    assert not [each for each in found.warnings if "too large" in each]


async def test_coarse_text_is_not_embedded_and_those_who_see_it_are_told(
    embedder, sqlite_graph, log, monkeypatch
):
    monkeypatch.setattr(bounds, "MAX_SECTIONS", 1)
    log.write("ana", "secret.md", "The hoist is serviced.\n\n# The dredger is late.\n", PRIVATE)
    for name in "abcdefg":
        log.write("ana", name, "The hoist is serviced.\n\n# The dredger is late.\n")
    found = await sqlite_graph.recall("ben", "dredger")
    assert "# The dredger is late." in texts(found.facts)
    assert not [text for text in embedder.texts if "dredger" in text]
    where = "in part of a, b, c, d, e and 2 more: a write was too large to read in full."
    assert found.warnings[-2:] == [
        f"Recall matches words only {where}",
        f"Contradictions are not looked for {where}",
    ]


async def test_a_rebuild_embeds_only_what_is_new(embedder, graph, log):
    log.add("ana", "The hoist is serviced.")
    before = (await graph.recall("ben", "hoist")).facts
    await graph.rebuild()
    assert (await graph.recall("ben", "hoist")).facts == before
    log.add("ben", "The hoist is serviced.")
    log.add("ben", "The van is hired.")
    await graph.recall("ben", "van")
    assert embedder.texts == ["The hoist is serviced.", "The van is hired."]


async def test_another_embedder_embeds_again_and_reads_nothing_again(embedder, graph_settings, log):
    log.add("ana", "One.")
    for name, embedded in (("small", 1), ("small", 1), ("large", 2), ("small", 2)):
        embedder.name = name
        async with open_service(graph_settings) as opened:
            graph = Client(opened, log)
            assert (await graph.recall("ben", "one")).pending == 0
            assert ((await graph.cursors()).serving.generation, len(embedder.texts)) == (1, embedded)


def depth(number):
    return f"The queue depth is about {number}."


@pytest.fixture(params=["from the store", "from the index file"])
def waking(request, monkeypatch):
    if request.param == "from the index file":
        monkeypatch.setattr(saving, "FEWEST_HOLDINGS", 1)


@asynccontextmanager
async def started(settings, log):
    async with open_service(settings) as opened:
        graph = Client(opened, log)
        yield graph
        assert (await graph.cursors()).serving.generation == 1  # nothing was read again


async def recalled(graph):
    found = await graph.recall("ben", "queue depth")
    assert found.pending == 0
    return sorted(texts(found.facts))


@pytest.mark.parametrize("loss", ["turned off", "missing"])
async def test_a_start_without_the_models_keeps_what_was_judged_and_embeds_nothing_twice(
    embedder, waking, graph_settings, log, loss, monkeypatch
):
    log.add("ana", depth(1))
    log.add("ana", depth(2))
    log.add("ben", depth(3))
    async with started(graph_settings, log) as graph:
        assert await recalled(graph) == [depth(2), depth(3)]
        judged = await graph.facts("ben", include_history=True)

    change = {"models": False} if loss == "turned off" else {"models_dir": graph_settings.data_dir / "empty"}
    with monkeypatch.context() as patch:
        patch.setattr(tools, "load_embedder", load_embedder)
        async with started(replace(graph_settings, **change), log) as graph:
            assert await graph.facts("ben", include_history=True) == judged
            log.add("ana", depth(4))
            assert await recalled(graph) == [depth(2), depth(3), depth(4)]
            status = await graph.ask("ben", "status")
            assert "words only" in status.embed.paused and "not judged" in status.judge.paused

    async with started(graph_settings, log) as graph:
        assert await recalled(graph) == [depth(3), depth(4)]
    assert sorted(embedder.texts) == [depth(number) for number in (1, 2, 3, 4)]


async def test_another_judge_judges_again_fails_no_recall_and_embeds_nothing_twice(
    embedder, judge_gate, waking, graph_settings, log, monkeypatch
):
    log.add("ana", depth(1))
    log.add("ana", depth(2))
    judge_gate.opened.set()
    async with started(graph_settings, log) as graph:
        assert await recalled(graph) == [depth(2)]

    judge_gate.opened.clear()
    with monkeypatch.context() as patch:
        patch.setattr(judge, "_SURE", 1.0)  # it is part of the signature
        async with started(graph_settings, log) as graph:
            early = await graph.recall("ben", "queue depth", wait=0)
            judge_gate.opened.set()
            assert depth(2) in texts(early.facts) and early.pending
            assert await recalled(graph) == [depth(1), depth(2)]

    async with started(graph_settings, log) as graph:
        assert await recalled(graph) == [depth(2)]
    assert sorted(embedder.texts) == [depth(1), depth(2)]


async def test_a_stage_that_fails_is_named_and_tried_again(embedder, sqlite_graph, log, monkeypatch):
    log.add("ana", "The hoist is serviced.")
    loads, load = [], space.load_graph
    monkeypatch.setattr(space, "load_graph", lambda *given: loads.append(1) or load(*given))
    with monkeypatch.context() as patch:
        patch.setattr(embedder, "embed_passages", lambda _: 1 / 0)
        found = await sqlite_graph.recall("ben", "hoist", wait=1)
        assert (len(found.facts), found.pending) == (1, 1)
        assert "server's log" in (await sqlite_graph.ask("ben", "status")).embed.paused
    assert ((await sqlite_graph.recall("ben", "hoist")).pending, len(loads)) == (0, 1)


async def test_a_graph_that_is_loaded_during_a_stages_commit_catches_up(
    embedder, sqlite_settings, log, monkeypatch
):
    log.add("ana", "Standup is at 09:00.")
    log.add("ana", "Standup is at 10:00.")
    async with open_service(sqlite_settings) as opened:
        await Client(opened, log).recall("ben", "standup")
    skipped, restore = set(), Stages.restore

    async def restore_late(stages, loaded, stage, progress):
        if stage in skipped:
            await restore(stages, loaded, stage, progress)
        skipped.add(stage)

    monkeypatch.setattr(Stages, "restore", restore_late)
    async with open_service(sqlite_settings) as opened:
        found = await Client(opened, log).recall("ben", "standup")
    assert (texts(found.facts), found.pending, len(embedder.texts)) == (["Standup is at 10:00."], 0, 2)


async def test_cancelled_queries_take_no_more_than_their_spaces_share_of_the_threads(
    embedder, sqlite_graph, log, monkeypatch
):
    gate, embed_query = Gate(), embedder.embed_query
    monkeypatch.setattr(
        embedder, "embed_query", lambda text: (text == "stuck" and gate.wait()) or embed_query(text)
    )
    other = Client(sqlite_graph.service, Log())
    await sqlite_graph.feed()
    stuck = []
    try:
        for _ in range(24):
            stuck.append(asyncio.create_task(sqlite_graph.query("ben", "recall", query="stuck")))
            await asyncio.sleep(0.01)
            stuck[-1].cancel()
        other.log.add("cy", "The van is hired.")
        async with asyncio.timeout(30):
            assert len((await other.recall("ben", "van")).facts) == 1
    finally:
        gate.opened.set()
    assert all(
        isinstance(each, asyncio.CancelledError)
        for each in await asyncio.gather(*stuck, return_exceptions=True)
    )
