"""One conformance suite for both stores."""

import asyncio
from dataclasses import replace
from uuid import uuid4

import neo4j
import pytest

from bezial_server.core.errors import StartupError
from bezial_server.graph.extraction.types import Source, Triple
from bezial_server.graph.markdown.types import Link, StatementKind, Subject, Use
from bezial_server.graph.service import open_service
from bezial_server.graph.store import records
from bezial_server.graph.store.base import GraphId, Kept, Kind, Results
from bezial_server.graph.store.neo4j import open_neo4j, space_label
from bezial_server.graph.subjects.competition import Judged, Tie
from tests.graph.stores import opened_store
from tests.graph.team import Client, Log

AWKWARD = "a`b'c\"d $x {y} \\u0060 \x00 ; DROP --\n gehört 😀"
SHARED_NODES = ("Entity", "Document", "Name", "Author")
EDGES = (
    "HOLDS",
    "STATES",
    "SAID",
    "MENTIONS",
    "SUBJECT",
    "OBJECT",
    "LINKS_TO",
    "CALLED",
    "VERSION_OF",
    "CLOSES",
)


@pytest.fixture
async def store(graph_settings):
    async with opened_store(graph_settings) as opened:
        yield opened


@pytest.fixture
def first():
    return GraphId(f"s-{uuid4().hex}", 1)


def claim(number, *entities, text="Text."):
    content = records.Content(
        author="ana",
        text=text,
        context="",
        kind=StatementKind.PROSE,
        links=(),
        entities=entities,
        triple=None,
        valid_from=None,
        valid_until=None,
        failed=False,
        coarse=False,
        plain=text,
        use=Use.ASSERTION,
        speaker=None,
        subject=Subject(),
        aliases=(),
        days=(),
        judged=None,
    )
    return records.Claim(number, content, entities)


def claims(*some):
    return {Kind.CLAIM: [records.encode_claim(each) for each in some]}


def documents(*paths_and_claims, start=0):
    """For each path, a version that opens one holding of that claim."""
    events, holdings = [], []
    for number, (path, stated) in enumerate(paths_and_claims, start):
        events.append(records.encode_event(number, version(number, path)))
        holding = records.Holding(number, "id", stated, records.place(number, 0), 1, "", 0, 0, 0, 0, 0, 0)
        holdings.append(records.encode_holding(holding))
    return {Kind.EVENT: events, Kind.HOLDING: holdings}


def version(sequence, path):
    return records.Version(
        sequence, 0, 0, "ana", path, path, 1, "ana", False, (), 0, False, False, False, "", 0, 0, 0
    )


def vectors(*documents, **by_key):
    return Results(vectors={key: Kept(vector, documents) for key, vector in by_key.items()})


def linking(number, *targets):
    plain = claim(number, "hub", f"e{number}")
    links = tuple(Link(target, "", "", True) for target in targets)
    return replace(plain, content=replace(plain.content, links=links))


async def test_a_commit_of_many_statements_is_all_or_nothing(store, first, monkeypatch):
    monkeypatch.setattr("bezial_server.graph.store.neo4j._ROWS_A_QUERY", 2)
    written = claims(*map(claim, range(5))) | documents(*((f"{n}.md", 4 - n) for n in range(5)))

    async def stored():
        kinds = [await store.load(first, kind, 0, 9) for kind in written]
        vector = await store.read_vectors(first.space, ["k"])
        return await store.read_manifest(first.space), [len(each) for each in kinds], vector

    assert not await store.commit(first, "stale", "one", written, vectors(1, k=b"v"))
    assert await stored() == ("", [0, 0, 0], {})
    assert await store.commit(first, "", "one", written, vectors(1, k=b"v"))
    assert await stored() == ("one", [5, 5, 5], {"k": b"v"})


async def test_records_come_back_as_they_were(store, first):
    plain = claim(0)
    content = replace(
        claim(1, AWKWARD, text=AWKWARD).content,
        links=(Link(AWKWARD, "top", "", True),),
        triple=Triple("a", AWKWARD, "b"),
        valid_from=-(2**55),
        use=Use.REJECTED,
        speaker="",
        subject=Subject("a.md", AWKWARD, True, (AWKWARD, "b"), AWKWARD, "2026-03-05"),
        aliases=(AWKWARD,),
        days=(-3, 20_000),
        judged=Judged("ana", AWKWARD, "", Tie.FIRM, "digest"),
    )
    full = records.Claim(1, content, (AWKWARD,))
    judgements = [records.Judgement(0, 1, 0, True), records.Judgement(1, 2**30, 0, False)]
    holding = records.Holding(0, "id", 1, records.place(2**30, 7), 1, AWKWARD, 0, 3, 9, 0, -(2**40), 8)
    events = [records.Retraction(4, 5, "ana", AWKWARD), version(2**30, AWKWARD)]
    written = claims(plain, full) | {
        Kind.HOLDING: [records.encode_holding(holding)],
        Kind.EVENT: [records.encode_event(*numbered) for numbered in enumerate(events)],
        Kind.JUDGEMENT: [records.encode_judgement(each, 1) for each in judgements],
    }
    assert await store.commit(first, "", "one", written)

    loaded = list(map(records.decode_claim, await store.load(first, Kind.CLAIM, 0, 5)))
    assert [each.content for each in loaded] == [plain.content, content]
    assert claims(*loaded) == claims(plain, full)
    assert [each["number"] for each in await store.load(first, Kind.CLAIM, 1, 2)] == [1]
    assert records.decode_holding(*await store.load(first, Kind.HOLDING, 0, 1)) == holding
    assert list(map(records.decode_event, await store.load(first, Kind.EVENT, 0, 2))) == events
    assert list(map(records.decode_judgement, await store.load(first, Kind.JUDGEMENT, 0, 2))) == judgements
    assert await store.walk(first, [AWKWARD], 1, b"\1\1") == {1: 1}
    assert await store.find_links(first, [AWKWARD], [AWKWARD], b"\1") == {0}


async def test_a_commit_on_another_head_changes_nothing(store, first):
    assert not await store.commit(first, "other", "two", claims(claim(0)))
    assert await store.read_manifest(first.space) == ""
    assert await store.commit(first, "", "one", {})
    assert not await store.commit(first, "", "two", claims(claim(0)))
    assert await store.read_manifest(first.space) == "one"
    assert await store.load(first, Kind.CLAIM, 0, 1) == []


async def test_vectors_are_committed_with_the_head_and_outlast_a_generation(store, first):
    assert not await store.commit(first, "other", "one", {}, vectors(refused=b"\1"))
    assert await store.commit(first, "", "one", {}, vectors(a=b"\x81\0\5"))
    assert await store.commit(first, "one", "two", {}, vectors(a=b"\2", b=b"\3"))
    while not await store.purge(first, 3):
        pass
    assert await store.read_vectors(first.space, ["a", "b", "refused"]) == {"a": b"\x81\0\5", "b": b"\3"}
    assert await store.read_vectors(f"{first.space}.2", ["a"]) == {}


async def test_of_racing_commits_one_wins(store, first):
    head = ""
    for number in range(3):
        names = [f"{number}-{racer}" for racer in range(6)]
        won = await asyncio.gather(
            *(store.commit(first, head, n, claims(claim(number, text=n))) for n in names)
        )
        assert won.count(True) == 1
        head = names[won.index(True)]
        assert await store.read_manifest(first.space) == head
        assert [each["text"] for each in await store.load(first, Kind.CLAIM, number, 9)] == [head]


async def test_a_walk_gives_the_fewest_hops_over_passable_claims(store, first):
    chain = [claim(n, *pair) for n, pair in enumerate(["ab", "bc", "cd", "de", "ef", "ac"])]
    await store.commit(first, "", "one", claims(*chain))
    assert await store.walk(first, ["a"], 1, bytes([1] * 6)) == {0: 1, 5: 1}
    assert await store.walk(first, ["a"], 2, bytes([1] * 6)) == {0: 1, 5: 1, 1: 2, 2: 2}
    assert await store.walk(first, ["a"], 4, bytes([1] * 5)) == {0: 1, 1: 2, 2: 3, 3: 4}
    assert await store.walk(first, ["a"], 4, bytes([1, 0, 1, 1, 1, 0])) == {0: 1}
    assert await store.walk(first, ["a"], 4, b"") == {}
    assert await store.walk(first, ["a", "nobody", "f"], 2, bytes([1] * 5)) == {0: 1, 4: 1, 1: 2, 3: 2}
    assert await store.walk(first, ["nobody"], 4, bytes([1] * 6)) == {}


async def test_links_are_found_from_a_document_and_by_name_among_passable_holdings(store, first):
    odd = "a`b'c\"d $x {y} ; drop -- 😀"
    said = claims(linking(0, "x/B.md", odd), linking(1, "https://a.example/b"), linking(2), linking(3, "a"))
    await store.commit(first, "", "one", said | documents(("a.md", 0), ("a.md", 1), ("a.md", 2), ("b.md", 3)))
    await store.commit(first, "one", "two", documents(("c.md", 0), start=4))
    every = bytes([1] * 5)
    assert await store.find_links(first, ["a.md"], [], every) == {0, 1}
    assert await store.find_links(first, [], ["b"], every) == {0, 4}
    assert await store.find_links(first, [], [*map(str, range(600)), odd], every) == {0, 4}
    assert await store.find_links(first, ["a.md", "none.md"], ["a", "none"], every) == {0, 1, 3}
    assert await store.find_links(first, ["a.md"], ["b"], bytes([0, 1, 1, 1])) == {1}
    assert await store.find_links(first, ["a.md"], ["b"], b"") == set()


async def test_a_purge_takes_steps_and_spares_everything_else(store, first):
    second, elsewhere = replace(first, generation=2), GraphId(f"{first.space}.2", 1)
    some = claims(*(linking(n, "b") for n in range(7))) | documents(*(("a.md", n) for n in range(7)))
    for graph, old in ((first, ""), (second, "{}"), (elsewhere, "")):
        assert await store.commit(graph, old, "{}", some)
    await store.keep_answer(Source(first.space), "key", "answer")

    assert not await store.purge(first, 3)
    assert sum([len(await store.load(first, kind, 0, 9)) for kind in some]) == 3 * 7 - 3
    while not await store.purge(first, 3):
        pass
    assert await store.load(first, Kind.CLAIM, 0, 9) == []
    assert await store.walk(first, ["hub"], 1, bytes([1] * 7)) == {}
    assert await store.find_links(first, ["a.md"], ["b"], bytes([1] * 7)) == set()
    for graph in (second, elsewhere):
        assert len(await store.find_links(graph, ["a.md"], ["b"], bytes([1] * 7))) == 7
        assert len(await store.walk(graph, ["hub"], 1, bytes([1] * 7))) == 7
    assert await store.read_answer(first.space, "key") == Kept("answer", ())


async def test_the_first_answer_is_kept_for_its_space_alone(store, first):
    kept = await asyncio.gather(*(store.keep_answer(Source(first.space), "key", str(n)) for n in range(5)))
    assert set(kept) == {(await store.read_answer(first.space, "key")).value}
    assert await store.read_answer(f"{first.space}.2", "key") is None


async def test_an_erasure_takes_the_results_of_its_documents_and_of_unknown_ones(store, first, monkeypatch):
    monkeypatch.setattr("bezial_server.graph.store.neo4j._ROWS_A_QUERY", 2)
    whose = {"a": (5,), "b": (6,), "c": (6, 7), "d": (), "e": (8, 9), "f": (7,)}
    results = Results(*({key: Kept(value, of) for key, of in whose.items()} for value in (b"\1", "yes")))
    other = GraphId(f"{first.space}.2", 1)

    async def left(graph):
        answered = [key for key in whose if await store.read_answer(graph.space, key)]
        assert sorted(await store.read_vectors(graph.space, list(whose))) == answered
        return "".join(answered)

    for graph in (first, other):
        assert await store.commit(graph, "", "{}", {}, results)
    await store.erase(first.space, [5, 7])
    assert await left(first) == "be"
    await store.erase(first.space, None)
    assert (await left(first), await left(other)) == ("", "abcdef")


async def test_an_answer_is_refused_after_an_erasure_and_an_old_one_is_given_its_document(store, first):
    assert await store.keep_answer(Source(first.space), "old", "one") == "one"
    assert await store.commit(first, "", '{"erasures": {"begun": 9}}', {})
    assert await store.keep_answer(Source(first.space, 0, (5,)), "late", "two") is None
    assert await store.read_answer(first.space, "late") is None
    for document in (5, 6):
        assert await store.keep_answer(Source(first.space, 9, (document,)), "old", "three") == "one"
    assert await store.read_answer(first.space, "old") == Kept("one", (5,))


async def test_each_node_is_under_its_own_spaces_label_only(neo4j_settings):
    logs = [Log(), Log(f"a.b@c-{uuid4().hex}")]
    async with open_service(neo4j_settings) as service:
        for log in logs:
            log.add("ana", "Mira works at Oxbow. Standup is at 09:00.")
            log.add("ana", "Standup is at 10:00.")
            log.write("ana", "plan.md", "See [[Tern]].")
            log.delete("ana", "plan.md")
            await Client(service, log).facts("ana")
    async with open_neo4j(neo4j_settings) as store:
        await store.keep_answer(Source(logs[0].space), "key", "answer")
    password = neo4j_settings.neo4j_password
    with neo4j.GraphDatabase.driver(
        neo4j_settings.neo4j_url, auth=password and ("neo4j", password)
    ) as driver:
        indexed = driver.execute_query("SHOW INDEXES YIELD labelsOrTypes").records
        assert not [label for (labels,) in indexed for label in labels or () if label.startswith("Space_")]
        for log in logs:
            label = space_label(log.space)
            rows = driver.execute_query(
                f"MATCH (n:`{label}`) RETURN labels(n), n.space, [(n)-[r]-(m) | [type(r), m.space]]"
            ).records
            kinds = {kind for labels, _, _ in rows for kind in labels} - {"Answer", "Vector"}
            assert kinds == {label, "Bezial", "Head", "Event", "Claim", "Holding", "Judgement", *SHARED_NODES}
            assert all(len(labels) == 3 and space == log.space for labels, space, _ in rows)
            edges = {tuple(edge) for _, _, some in rows for edge in some}
            assert edges == {(kind, log.space) for kind in (*EDGES, "OPPOSES")}
            counted = driver.execute_query(
                "MATCH (n:Bezial {space: $space}) RETURN count(n)", space=log.space
            )
            assert counted.records[0][0] == len(rows)

        async with open_neo4j(neo4j_settings) as store:
            while not await store.purge(GraphId(logs[0].space, 1), 5):
                pass
        left = f"MATCH (n:`{space_label(logs[0].space)}` {{generation: 1}}) RETURN n"
        assert driver.execute_query(left).records == []


async def test_a_second_service_cannot_share_the_folder(sqlite_graph, sqlite_settings):
    with pytest.raises(StartupError, match="Another Bezial server"):
        async with open_service(sqlite_settings):
            pass


@pytest.mark.parametrize(
    ("change", "message"),
    [({"neo4j_url": "not a url"}, "--neo4j-url"), ({"llm_model": "some"}, "both --llm-url and --llm-model")],
)
async def test_bad_settings_stop_the_start(sqlite_settings, change, message):
    with pytest.raises(StartupError, match=message):
        async with open_service(replace(sqlite_settings, **change)):
            pass
