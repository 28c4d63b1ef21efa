"""The log as each member sees it."""

from itertools import islice

import pytest

from bezial.v1.common_pb2 import ACTION_WRITE
from bezial.v1.log_pb2 import Envelope
from tests.support.checks import refused, statuses


def summary(entries):
    return [(entry.principal, entry.action, entry.outcome, entry.path) for entry in entries]


@pytest.fixture
def busy(team):
    team.ben.write(team.space, "a.md", "one\n")
    team.cy.write(team.space, "a.md", "one\ntwo\n")
    with refused("VERSION_CONFLICT"):
        team.ben.write(team.space, "a.md", "stale\n", expected_version=1)
    with refused("PERMISSION_DENIED"):
        team.ben.write(team.space, "cy/b.md", "intruding\n")
    team.ben.delete(team.space, "a.md")
    return team


def test_the_log_is_gapless_and_in_time_order(busy):
    seen = {each.sequence: each for client in (busy.ana, busy.ben) for each in client.audit(busy.space)}

    assert sorted(seen) == list(range(1, 9))
    times = [seen[sequence].time for sequence in sorted(seen)]
    assert times == sorted(times)


def test_filters_combine(busy):
    def sequences(**filters):
        return [entry.sequence for entry in busy.ben.audit(busy.space, **filters)]

    assert sequences(path="a.md") == [4, 5, 6, 8]
    assert sequences(principal="ben") == [4, 6, 7, 8]
    assert sequences(path="a.md", principal="cy") == [5]
    assert sequences(outcome="rejected") == [6]
    assert sequences(outcome="denied") == [7]
    assert sequences(path="a.md", outcome="allowed", newest_first=True) == [8, 5, 4]
    times = {entry.sequence: entry.time for entry in busy.ben.audit(busy.space)}
    assert sequences(since=times[5], until=times[8]) == [5, 6, 7]


def test_entries_carry_versions_and_diffs(busy):
    created, changed, deleted = busy.cy.audit(busy.space, path="a.md", outcome="allowed")

    assert [(each.from_version, each.to_version) for each in (created, changed, deleted)] == [
        (0, 1),
        (1, 2),
        (2, 3),
    ]
    assert created.diff.endswith("\n+one\n")
    assert changed.diff.endswith("\n one\n+two\n")
    assert deleted.diff.endswith("\n-one\n-two\n")


def test_a_diff_starts_from_the_last_version_that_the_viewer_may_read(team):
    team.ben.write(team.space, "a.md", "first secret\n", visibility="private")
    team.ben.write(team.space, "a.md", "open\n", visibility="space")
    team.ben.write(team.space, "a.md", "second secret\n", visibility="private")
    team.ben.write(team.space, "a.md", "open again\n", visibility="space")

    entries = list(team.cy.audit(team.space, path="a.md"))

    assert [(entry.from_version, entry.to_version) for entry in entries] == [(0, 2), (2, 4)]
    assert entries[1].diff.endswith("\n-open\n+open again\n")
    assert "secret" not in repr([entries, team.cy.diff(team.space, "a.md")])
    with refused("DOCUMENT_NOT_FOUND"):
        team.cy.diff(team.space, "a.md", from_version=3)


def test_an_actor_keeps_seeing_its_entry_but_not_the_document(team):
    team.ben.write(team.space, "a.md", "by Ben\n")
    team.cy.write(team.space, "a.md", "by Cy\n")
    team.ben.write(team.space, "a.md", "hidden\n", visibility="private")

    [own] = team.cy.audit(team.space, path="a.md")

    assert (own.principal, own.outcome) == ("cy", "allowed")
    assert "by Ben" not in own.diff
    assert list(team.ana.audit(team.space, path="a.md")) == []


def test_a_denial_is_seen_by_its_actor_the_documents_readers_and_admins(team):
    dee = team.join("dee")
    team.ben.write(team.space, "ben/secret.md", "Diary.", visibility="private")
    with refused("PERMISSION_DENIED"):
        team.cy.write(team.space, "ben/secret.md", "Graffiti.")

    def denials(client, **filters):
        return summary(client.audit(team.space, outcome="denied", **filters))

    assert denials(team.cy) == denials(team.ben) == [("cy", "write", "denied", "ben/secret.md")]
    assert denials(team.ana) == [("cy", "write", "denied", "")]
    assert denials(team.ana, path="ben/secret.md") == []
    assert denials(dee) == []


@pytest.mark.parametrize("action", ["write", "restore", "delete"])
def test_a_denial_reads_the_same_whether_or_not_the_path_exists(team, action):
    team.ben.write(team.space, "ben/real.md", "Diary.", visibility="private")
    arguments = {"write": ["Graffiti."], "restore": [1], "delete": []}[action]
    errors = []
    for path in ("ben/real.md", "ben/none.md"):
        with refused("PERMISSION_DENIED", "DOCUMENT_NOT_FOUND") as refusal:
            getattr(team.cy, action)(team.space, path, *arguments, expected_version=7)
        errors.append((refusal.value.reason, str(refusal.value).replace(path, "")))

    assert errors[0] == errors[1]
    for viewer in (team.cy, team.ana):
        entries = list(viewer.audit(team.space, principal="cy"))
        assert [(e.outcome, e.from_version, e.to_version, e.diff) for e in entries] == [
            ("denied", 0, 0, "")
        ] * 2
        assert entries[0].reason == entries[1].reason


def test_an_admin_sees_every_change_of_membership(team):
    team.join("ben", "admin")
    team.ben.remove_member(team.space, "cy")

    assert [(entry.principal, entry.action, entry.member) for entry in team.ana.audit(team.space)][1:] == [
        ("ana", "set_member", "ben"),
        ("ana", "set_member", "cy"),
        ("ana", "set_member", "ben"),
        ("ben", "remove_member", "cy"),
    ]


def test_a_retraction_is_seen_by_those_who_see_the_fact(team):
    team.ben.add(team.space, "The vault opens at dawn.", visibility="private", grants=["cy"])
    [fact] = team.ben.facts(team.space)
    team.ben.retract(team.space, fact.id)

    assert [entry.fact_id for entry in team.cy.audit(team.space) if entry.action == "retract"] == [fact.id]
    assert list(team.ana.audit(team.space, principal="ben")) == []


def test_a_hidden_retraction_stays_hidden_when_its_words_are_said_again(team):
    team.ben.write(team.space, "vault.md", "The vault opens at dawn.\n", visibility="private")
    [hidden] = team.ben.facts(team.space)
    retraction = team.ben.retract(team.space, hidden.id)
    team.ben.write(team.space, "vault.md", "The vault opens at dawn.\n", visibility="space")
    last = team.ben.write(team.space, "last.md", "")

    assert [fact.id for fact in team.cy.facts(team.space)] == [hidden.id]
    assert [entry.action for entry in team.cy.audit(team.space)] == ["write", "write"]
    with team.cy.watch(team.space, 0) as changes:
        assert [change.sequence for change in islice(changes, 2)] == [last.sequence - 1, last.sequence]
    with refused("NOT_FOUND"):
        team.cy.checkpoint(team.space, sequence=retraction.sequence)


def test_a_restore_is_a_plain_write_to_whoever_may_not_read_its_source(team):
    def story(client):
        with client.watch(team.space, restored.sequence - 1) as changes:
            watched = next(changes)
        *_, entry = client.audit(team.space, "plan.md")
        *_, listed = client.history(team.space, "plan.md")
        actions = {each.action for each in (watched, entry, listed, client.read(team.space, "plan.md"))}
        return actions, entry.source_version

    team.ana.write(team.space, "plan.md", "The pier needs paint.\n", grants=["ben"])
    team.ana.write(team.space, "plan.md", "", visibility="space")
    team.ben.write(team.space, "plan.md", "The ferry needs fuel.\n")
    restored = team.ana.restore(team.space, "plan.md", 1, visibility="space")

    assert story(team.ana) == story(team.ben) == ({"restore"}, 1)
    assert story(team.cy) == ({"write"}, 0)
    assert Envelope.FromString(
        team.cy.checkpoint(team.space, sequence=restored.sequence).envelope
    ).action == (ACTION_WRITE)
    # An admin's roll-back would have withdrawn it, and so told of the source.
    assert statuses(team.cy, team.space)["The ferry needs fuel."] == "current"


def test_an_admins_restore_among_the_same_readers_is_a_roll_back(team):
    team.ana.write(team.space, "plan.md", "The pier needs paint.\n", grants=["ben"])
    team.ana.write(team.space, "plan.md", "", visibility="space")
    team.ben.write(team.space, "plan.md", "The ferry needs fuel.\n")
    team.ana.restore(team.space, "plan.md", 1, grants=["ben"])

    assert statuses(team.ben, team.space)["The ferry needs fuel."] == "withdrawn"
