"""Each call against a real server."""

import asyncio
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta, timezone
from pathlib import Path

import pytest

import bezial
from bezial import Add, Write
from tests.support.process import free_port


def test_spaces_and_members(team):
    team.ana.set_member(team.space, "ben", bezial.Role.READER)
    assert team.ana.remove_member(team.space, "cy").sequence == 5
    assert list(team.ben.members(team.space)) == [
        bezial.Member("ana", "admin"),
        bezial.Member("ben", "reader"),
    ]
    assert bezial.Space(team.space, "reader") in team.ben.spaces()


def test_a_documents_life(team):
    space, ana, ben = team.space, team.ana, team.ben
    ana.write(space, "plan.md", "\ufeffone\r\ntwo\r\n".encode())
    receipt = ben.edit(space, "plan.md", old_text="two", new_text="deux")
    assert (receipt.version, receipt.previous_version, receipt.previous_author) == (2, 1, "ana")
    assert "+deux" in ana.diff(space, "plan.md").diff
    assert [part.author for part in ana.blame(space, "plan.md").ranges] == ["ana", "ben"]
    ben.edit(space, "plan.md", after_line=0, new_text="top\n")
    ana.delete(space, "plan.md", expected_version=3)
    assert list(ana.list(space)) == []
    ana.restore(space, "plan.md", 1)

    document = ben.read(space, "plan.md")
    assert (document.content, document.version, document.owner) == ("\ufeffone\r\ntwo\r\n", 5, "ana")
    assert document.time.utcoffset() == timedelta(0)
    actions = ["write", "edit", "edit", "delete", "restore"]
    assert [version.action for version in ben.history(space, "plan.md")] == actions
    assert [entry.to_version for entry in ben.audit(space, "plan.md", principal="ben")] == [2, 3]


def test_audience_and_time_arrive(team):
    then = datetime(1969, 7, 21, 4, 56, 15, 250, timezone(timedelta(hours=2)))
    receipt = team.ana.add(team.space, "The eagle has landed.", grants=iter(["ben"]), occurred_at=then)
    assert team.ben.read(team.space, receipt.path).audience == bezial.Audience("private", ("ben",))
    assert [fact.valid_from for fact in team.ben.recall(team.space, "eagle").facts] == [then]
    assert team.cy.recall(team.space, "eagle").facts == ()


def test_errors_are_typed(team):
    space, ana = team.space, team.ana
    ana.write(space, "a.md", "one")
    with pytest.raises(bezial.VersionConflict) as conflict:
        ana.write(space, "a.md", "two", expected_version=0)
    assert conflict.value.current_version == 1
    failures = [
        (bezial.NotFound, "SPACE_NOT_FOUND", lambda: ana.read("nowhere", "a.md")),
        (bezial.NotFound, "DOCUMENT_NOT_FOUND", lambda: ana.read(space, "b.md")),
        (bezial.AlreadyExists, "SPACE_EXISTS", lambda: ana.create_space(space)),
        (bezial.PermissionDenied, "PERMISSION_DENIED", lambda: team.ben.remove_member(space, "ana")),
        (bezial.FailedPrecondition, "LAST_ADMIN", lambda: ana.remove_member(space, "ana")),
        (bezial.InvalidArgument, "INVALID_ARGUMENT", lambda: ana.write(space, "../a.md", "x")),
    ]
    for kind, reason, call in failures:
        with pytest.raises(kind) as failed:
            call()
        assert failed.value.reason == reason


def test_facts_and_views(team):
    space, ana = team.space, team.ana
    ana.write(space, "a.md", "The launch date is 5 March 2026.\n\nSee [[b]].\n")
    ana.write(space, "b.md", "Atlas uses Postgres.\n")
    team.ben.add(space, "The launch date is 9 April 2026.")

    first, second = ana.recall(space, "launch date", limit=1).facts
    assert (first.conflicts_with, first.status) == ((second.id,), "current")
    assert [fact.id for fact in ana.fact(space, first.id).disputed_by] == [second.id]
    assert [len(conflict.facts) for conflict in ana.conflicts(space)] == [2]
    assert [(link.source_path, link.target_path) for link in ana.file_map(space).links] == [("a.md", "b.md")]
    assert [entity.name for entity in ana.entities(space, "atl")] == ["Atlas"]
    assert [fact.text for fact in ana.fact_graph(space, "Atlas").facts] == ["Atlas uses Postgres."]

    (bens,) = ana.facts(space, author="ben")
    retracted = team.ben.retract(space, bens.id)
    seen = []
    assert ana.rebuild(space, on_progress=seen.append) == seen[-1]
    assert seen[-1].sequence == retracted.sequence
    assert list(ana.conflicts(space)) == []


def test_revert_and_the_operators_calls(team, embedded):
    space, ana = team.space, team.ana
    ana.write(space, "a.md", "good\n")
    saved = ana.checkpoint(space, sequence=4)
    assert saved.envelope and saved.inclusion
    team.ben.write(space, "a.md", "bad\n")
    assert [document.version for document in ana.revert(space, "ben", dry_run=True).documents] == [0]
    assert [document.version for document in ana.revert(space, "ben", since_sequence=1).documents] == [3]
    with bezial.Client(embedded.address, embedded.credential) as operator:
        verified = operator.verify(space, saved.checkpoint)
        assert (verified.problem, verified.versions) == (None, 3)
        assert operator.repair(space).versions == 0
        minted = operator.mint_token("agent", 600)
    assert minted.expires_at > datetime.now(UTC)
    assert minted.token not in repr(minted)
    with bezial.Client(embedded.address, lambda: minted.token) as agent:
        assert agent.whoami() == "agent"


def test_the_environment_names_server_and_token_and_no_proxy_is_used(embedded, monkeypatch):
    monkeypatch.setenv("BEZIAL_ADDRESS", embedded.address)
    monkeypatch.setenv("BEZIAL_TOKEN", embedded.token("ana") + "\n")
    monkeypatch.setenv("grpc_proxy", f"http://127.0.0.1:{free_port()}")
    for name in ("no_proxy", "no_grpc_proxy"):
        monkeypatch.delenv(name, raising=False)
    with bezial.Client() as client:
        assert (client.address, client.whoami()) == (embedded.address, "ana")
    with pytest.raises(bezial.FailedPrecondition, match="closed"):
        client.whoami()


def test_a_reply_larger_than_grpcs_default(team):
    content = "x" * 5 * 2**20
    team.ana.write(team.space, "large.txt", content)
    assert team.ana.read(team.space, "large.txt").content == content


def test_threads_share_a_client(team):
    with ThreadPoolExecutor(8) as pool:
        versions = pool.map(lambda n: team.ana.write(team.space, "a.md", str(n)).version, range(40))
    assert sorted(versions) == list(range(1, 41))


async def test_the_async_client(team, embedded):
    async with bezial.AsyncClient(embedded.address, embedded.token("ana")) as ana:
        receipts = await asyncio.gather(*(ana.add(team.space, f"Note {n}.") for n in range(10)))
        assert sorted(receipt.version for receipt in receipts) == list(range(1, 11))
        await ana.write_many(team.space, [Add("One more."), *(Write("a.md", str(n)) for n in range(120))])
        assert [version.version async for version in ana.history(team.space, "a.md")] == list(range(1, 121))
        assert (await ana.rebuild(team.space)).sequence == 134
        with pytest.raises(bezial.NotFound):
            await ana.read(team.space, "b.md")


async def test_the_blocking_client_works_inside_an_event_loop(team):
    assert [member.principal for member in team.ana.members(team.space)] == ["ana", "ben", "cy"]


def test_the_example_with_bare_stubs(embedded):
    example = Path(__file__).parents[2] / "examples/stubs.py"
    command = [sys.executable, example, embedded.address, embedded.token("ana"), embedded.token("ben")]
    assert subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout.splitlines() == [
        "version 1: ACTION_WRITE by ana",
        "version 2: ACTION_WRITE by ben",
        "version 3: ACTION_RESTORE by ana",
        "ana recalls: The launch is in May. The launch party is a surprise.",
        "ben recalls: The launch is in May.",
        "ben reads the private note: DOCUMENT_NOT_FOUND",
    ]
