"""The stream of changes."""

from itertools import islice

import grpc
import pytest

from bezial import Write
from bezial.v1 import memory_pb2, memory_pb2_grpc
from tests.support.checks import refused
from tests.support.team import Team


def take(changes, count):
    return [(change.kind, change.path) for change in islice(changes, count)]


def test_every_kind_of_change_arrives_in_order_from_another_gateway(team):
    space = team.space
    with team.deployment.client("ana", gateway=1).watch(space) as changes:
        team.ben.write(space, "a.md", "The hoist is serviced.\n")
        team.ben.write(space, "hidden.md", "The hoist is cracked.\n", visibility="private")
        with refused("PERMISSION_DENIED"):
            team.ben.write(space, "cy/a.md", "")
        team.ben.retract(space, next(team.ana.facts(space)).id)
        team.join("dee")
        team.ben.delete(space, "a.md")

        assert take(changes, 4) == [
            ("written", "a.md"),
            ("retracted", "a.md"),
            ("membership", ""),
            ("deleted", "a.md"),
        ]


def test_it_resumes_on_any_gateway_with_no_gap_or_repeat(team):
    written, seen = [], [team.ben.write(team.space, "start.md", "").sequence]
    for turn in range(4):
        items = [Write(f"{n % 7}.md", f"{turn} {n}") for n in range(50)]
        written += [receipt.sequence for receipt in team.ben.write_many(team.space, items)]
        with team.deployment.client("cy", gateway=turn).watch(team.space, seen[-1]) as changes:
            seen += [change.sequence for change in islice(changes, 20 if turn < 3 else 140)]

    assert seen[1:] == sorted(written)


def test_a_document_that_is_taken_away_is_gone_once_and_can_come_back(team):
    team.ben.write(team.space, "a.md", "One.\n", grants=["cy"])
    with team.cy.watch(team.space) as changes:
        narrowed = team.ben.write(team.space, "a.md", "Two.\n", visibility="private")
        team.ben.write(team.space, "a.md", "Three.\n", grants=["ana"])
        team.ben.write(team.space, "a.md", "Four.\n", visibility="space")
        gone, back = islice(changes, 2)

    assert (gone.kind, gone.path, gone.sequence) == ("gone", "a.md", narrowed.sequence)
    assert (gone.version, gone.principal, gone.action, gone.time) == (0, "", None, None)
    assert (back.kind, back.version) == ("written", 4)


def test_it_ends_with_membership_even_if_the_member_joins_again(team):
    with team.deployment.client("cy", gateway=1).watch(team.space) as changes:
        team.ana.remove_member(team.space, "cy")
        team.ana.write(team.space, "later.md", "")
        team.join("cy")

        with refused("SPACE_NOT_FOUND"):
            next(changes)


def test_a_start_beyond_the_log_is_refused(team):
    with refused("INVALID_ARGUMENT"), team.cy.watch(team.space, 4) as changes:
        next(changes)


def test_a_stalled_reader_holds_up_nobody_and_has_nothing_queued_for_it(embedded):
    """Were changes queued as they came, it would get them all before it learnt of its removal."""
    team = Team.create(embedded)
    small_window = [("grpc.http2.bdp_probe", 0), ("grpc.http2.lookahead_bytes", 1024)]
    with grpc.insecure_channel(
        team.deployment.address, [("grpc.enable_http_proxy", 0), *small_window]
    ) as channel:
        stream = memory_pb2_grpc.MemoryServiceStub(channel).Watch(
            memory_pb2.WatchRequest(space=team.space),
            metadata=[("authorization", f"Bearer {team.deployment.token('cy')}")],
        )
        start, path = next(stream).sequence, "/".join(["a" * 100] * 5)
        with team.ana.watch(team.space) as prompt:
            team.ben.write_many(team.space, [Write(path, "")] * 1500)
            assert len(take(prompt, 1500)) == 1500
        team.ana.remove_member(team.space, "cy")

        received = []
        with pytest.raises(grpc.RpcError) as ended:
            for change in stream:
                received.append(change.sequence)

    assert ended.value.code() == grpc.StatusCode.NOT_FOUND
    assert received == list(range(start + 1, start + 1 + len(received)))
    assert len(received) < 1500
