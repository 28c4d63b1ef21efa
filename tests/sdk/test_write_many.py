import pytest
from grpc import StatusCode

import bezial
from bezial import Add, Write, _batches
from bezial.v1 import memory_pb2 as pb
from tests.sdk.relay import fail_items, lose_reply, refuse


@pytest.fixture
def ana(relay, embedded):
    with bezial.Client(relay.address, embedded.token("ana")) as client:
        yield client


def outcomes(results):
    return [result.version if isinstance(result, bezial.Receipt) else result.reason for result in results]


def sizes(relay):
    return [len(pb.BatchWriteRequest.FromString(data).items) for data in relay.requests["BatchWrite"]]


def test_each_item_has_its_own_outcome(team):
    items = [
        Write("a.md", "one"),
        Write("a.md", "stale", expected_version=0),
        Write("a.md", b"\xff"),
        "not an item",
        Add("A note.", visibility="private"),
        Write("huge.md", "x" * 41 * 2**20),
        Write("a.md", "two"),
    ]
    invalid = "INVALID_ARGUMENT"
    expected = [1, "VERSION_CONFLICT", invalid, invalid, 1, "TOO_LARGE", 2]
    assert outcomes(team.ana.write_many(team.space, items)) == expected
    assert team.ana.write_many(team.space, []) == []


def test_more_items_than_a_call_or_a_page_holds(team, relay, ana):
    results = ana.write_many(team.space, (Write("a.md", str(n)) for n in range(1_005)))
    assert sizes(relay) == [1_000, 5]
    assert outcomes(results) == [version.version for version in ana.history(team.space, "a.md")]
    assert outcomes(results) == list(range(1, 1_006))


def test_chunks_are_bounded_by_bytes(team, relay, ana, monkeypatch):
    monkeypatch.setattr(_batches, "_CHUNK_BYTES", 2_500)
    ana.write_many(team.space, [Write("a.md", "x" * size) for size in (1000, 1000, 1000, 9000, 10)])
    assert sizes(relay) == [2, 1, 1, 1]


def test_a_lost_reply_doubles_nothing(team, relay, ana):
    relay.faults["BatchWrite"].append(lose_reply)
    assert outcomes(ana.write_many(team.space, [Add("One."), Add("Two.")])) == [1, 2]


def test_only_failed_items_are_sent_again_in_order(team, relay, ana):
    relay.faults["BatchWrite"].append(fail_items(0, 1))
    results = ana.write_many(team.space, [Write("a.md", "one"), Write("a.md", "two"), Write("b.md", "other")])
    assert (outcomes(results), sizes(relay)) == ([1, 2, 1], [3, 2])
    assert ana.read(team.space, "a.md").content == "two"


@pytest.mark.parametrize(
    "items", [(Write("cafe\u0301.md", "old"), Write("caf\u00e9.md", "new")), (Add("Old."), Add("New."))]
)
def test_an_item_is_not_sent_again_after_a_later_write_to_its_document(team, relay, ana, items):
    relay.faults["BatchWrite"].append(fail_items(0))
    assert outcomes(ana.write_many(team.space, items)) == ["UNAVAILABLE", 1]


def test_a_failure_midway_keeps_the_receipts_and_sends_no_more(team, relay, ana, monkeypatch):
    monkeypatch.setattr(_batches, "_CHUNK_ITEMS", 1)
    relay.faults["BatchWrite"].extend([fail_items(), refuse(StatusCode.UNAUTHENTICATED, "UNAUTHENTICATED")])
    results = ana.write_many(team.space, [Add("One."), Add("Two."), Add("Three.")])
    assert (outcomes(results), sizes(relay)) == ([1, "UNAUTHENTICATED", "UNAUTHENTICATED"], [1, 1])


def test_a_failure_of_the_first_call_is_raised(embedded):
    with bezial.Client(embedded.address, "forged") as client, pytest.raises(bezial.Unauthenticated):
        client.write_many("team", [Add("One.")])
