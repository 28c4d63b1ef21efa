"""Look-ups and listings, on both backends."""

import random

import pytest

from bezial.v1 import audit_pb2, common_pb2
from bezial_server.audit import appender
from bezial_server.core import errors, limits
from bezial_server.core.entry import Entry, changes_membership, restricts
from bezial_server.core.errors import Failure
from tests.audit.items import ALLOWED, DENIED, REJECTED, Author, commit, entries, listing, sequences

READER, ADMIN = common_pb2.ROLE_READER, common_pb2.ROLE_ADMIN
KINDS = {
    audit_pb2.ENTRY_KIND_UNSPECIFIED: lambda entry: True,
    audit_pb2.ENTRY_KIND_VERSION: lambda entry: entry.details.version > 0,
    audit_pb2.ENTRY_KIND_MEMBERSHIP: lambda entry: changes_membership(entry.envelope),
    audit_pb2.ENTRY_KIND_RESTRICTING: lambda entry: restricts(entry.envelope, entry.details),
}


@pytest.fixture
async def history(audit, monkeypatch):
    """Sixty-one entries of every sort, three to a moment, beside another space's."""
    chance, team, other = random.Random(1), Author(), Author("other")
    makers = [
        lambda path, actor: team.write(path, actor=actor),
        lambda path, actor: team.write(path, actor=actor, audience_changed=True),
        lambda path, actor: team.write(path, b"", actor=actor, deleted=True),
        lambda path, actor: team.denied(path, actor=actor),
        lambda path, actor: team.item(common_pb2.ACTION_SET_MEMBER, REJECTED, actor, member="bob"),
        lambda path, actor: team.item(common_pb2.ACTION_RETRACT, actor=actor, path=path),
        lambda path, actor: team.member("bob", READER),
    ]
    for moment in range(20):
        monkeypatch.setattr(appender, "now_micros", lambda moment=moment: moment * 10)
        items = [] if moment else [team.create()]
        items += [
            make(chance.choice("ab"), chance.choice(["alice", "bob"])) for make in chance.sample(makers, 3)
        ]
        await commit(audit, *items, other.write("a"))
    return await entries(audit)


def matches(entry, query):
    envelope = entry.envelope
    return (
        query.min_sequence <= entry.sequence <= (query.max_sequence or 999)
        and KINDS[query.kind](entry)
        and query.path in ("", entry.details.path)
        and query.actor in ("", entry.actor)
        and query.outcome in (0, envelope.outcome)
        and envelope.time_micros >= query.since_micros
        and (not query.HasField("until_micros") or envelope.time_micros < query.until_micros)
        and entry.details.version >= query.min_version
    )


async def test_filters_combine(audit, history):
    assert len(history) == 61
    chance = random.Random(2)
    choices = {
        "min_sequence": range(64),
        "max_sequence": range(64),
        "newest_first": [True],
        "kind": list(KINDS),
        "path": ["a", "b", "missing"],
        "actor": ["alice", "bob"],
        "outcome": [ALLOWED, DENIED, REJECTED],
        "since_micros": range(-5, 205, 5),
        "until_micros": range(-5, 205, 5),
        "limit": range(1, 9),
    }
    for _ in range(200):
        filters = {name: chance.choice(choices[name]) for name in chance.sample(list(choices), 3)}
        if chance.random() < 0.2:
            filters |= {
                "path": "a",
                "kind": audit_pb2.ENTRY_KIND_VERSION,
                "min_version": chance.randrange(20),
            }
        query = audit_pb2.ListEntriesRequest(space="team", **filters)
        expected = [entry.stored for entry in history if matches(entry, query)]
        expected = expected[::-1] if query.newest_first else expected
        reply, limit = await audit.list_entries(query), query.limit or 1000
        assert (list(reply.entries), reply.more) == (expected[:limit], len(expected) > limit), filters


async def test_lookup_finds_the_newest_version_within_both_bounds(audit, history):
    queries = [
        audit_pb2.VersionQuery(path=path, max_version=version, max_sequence=sequence)
        for path in ("a", "b", "missing", "a")
        for version in (0, 1, 5, 99)
        for sequence in (0, 1, 20, 40, 99)
    ]
    reply = await audit.lookup(audit_pb2.LookupRequest(space="team", versions=queries))
    assert reply.tip == history[-1].position
    newest = [entry for entry in history if changes_membership(entry.envelope)][-1]
    assert reply.membership_digest == newest.envelope.details_digest
    for query, found in zip(queries, reply.versions, strict=True):
        within = [
            entry.stored.envelope
            for entry in history[: query.max_sequence or None]
            if entry.details.path == query.path and 0 < entry.details.version <= (query.max_version or 99)
        ]
        assert found.envelope == (within[-1] if within else b"")
        assert not found.inserted


async def test_a_space_that_does_not_exist_is_empty(audit):
    reply = await audit.lookup(audit_pb2.LookupRequest(space="team", versions=[{"path": "a"}]))
    assert (reply.tip.sequence, reply.membership_digest, reply.versions[0].ByteSize()) == (0, b"", 0)
    assert await sequences(audit, since_micros=1, check_stored=True) == []
    assert not (await audit.list_heads(audit_pb2.ListHeadsRequest(space="team"))).heads
    assert not (await audit.list_logs(audit_pb2.ListLogsRequest())).logs


async def test_a_reply_with_inserted_bytes_ends_at_eight_mebibytes(audit):
    team = Author()
    texts = [b"short", b"x" * 5 * limits.MIB, b"y" * 5 * limits.MIB, b"last"]
    await commit(audit, *(team.write("a", text) for text in texts))
    reply = await listing(audit, with_inserted=True)
    assert [entry.inserted for entry in reply.entries] == texts[:3]
    assert reply.more
    assert [entry.inserted for entry in (await listing(audit)).entries] == [b""] * 4


async def test_heads_page_in_bytewise_order(audit):
    team = Author()
    paths = ["B", "a", "a b", "a%", "a-b", "a/b", "aB", "a_", "a\U0010ffffz", "b", "é", "\uffee", "😀"]
    await commit(audit, *(team.write(path) for path in paths[::-1]), team.denied("a/denied"))
    await commit(audit, *(team.write(path, b"", deleted=True) for path in paths), Author("u").write("a/c"))
    for prefix in ("", "a", "a/", "a%", "a_", "c", "é"):
        found, more = [], True
        while more:
            after = found[-1].path if found else ""
            reply = await audit.list_heads(
                audit_pb2.ListHeadsRequest(space="team", prefix=prefix, after_path=after, limit=2)
            )
            assert reply.heads or not found
            found += [Entry.parse(head).details for head in reply.heads]
            more = reply.more
        assert [head.path for head in found] == [path for path in paths if path.startswith(prefix)]
        assert all(head.version == 2 for head in found)


async def test_logs_page_in_bytewise_order_and_by_current_member(audit):
    spaces = {name: Author(name) for name in ["0", "9", "a-b", "a.b", "a_b", "ab"]}
    await commit(audit, Author("_service").denied(), *(space.create() for space in spaces.values()))
    for name, roles in {"0": [READER, 0], "9": [READER, 0, ADMIN], "a_b": [ADMIN, READER]}.items():
        await commit(audit, *(spaces[name].member("bob", role) for role in roles))

    async def logs(**fields):
        reply = await audit.list_logs(audit_pb2.ListLogsRequest(**fields))
        return {log.space: log.role for log in reply.logs}, reply.more

    names = list(spaces)
    for start, after in enumerate(["", *names]):
        found, more = await logs(after_space=after, limit=2)
        assert (list(found), more) == (names[start : start + 2], start + 2 < len(names))
    assert await logs(member="bob") == ({"9": ADMIN, "a_b": READER}, False)
    assert await logs(member="bob", limit=1) == ({"9": ADMIN}, True)
    assert await logs(member="bob", after_space="9", limit=1) == ({"a_b": READER}, False)


async def test_malformed_reads_are_refused(audit):
    calls = [
        listing(audit, "no space"),
        listing(audit, path="\0"),
        listing(audit, limit=-1),
        listing(audit, min_sequence=-1),
        listing(audit, min_version=2),
        listing(audit, kind=9),
        audit.lookup(audit_pb2.LookupRequest(space="team", versions=[{"path": "\0"}])),
        audit.list_heads(audit_pb2.ListHeadsRequest(space="team", prefix="\0")),
        audit.list_logs(audit_pb2.ListLogsRequest(member="\0")),
        audit.prove(audit_pb2.ProveRequest(space="team", size=1)),
        audit.prove(audit_pb2.ProveRequest(space="team", sequence=1)),
        audit.prove(audit_pb2.ProveRequest(space="team", old_size=1)),
    ]
    for call in calls:
        with pytest.raises(Failure) as caught:
            await call
        assert caught.value.reason == errors.INVALID_ARGUMENT


@pytest.mark.parametrize(
    "change",
    [
        "path = 'elsewhere'",
        "version = 9",
        "actor = 'bob'",
        "restricting = true",
        "member = 'bob'",
        "time_micros = 0",
        "tree = substr(tree, 1, 64)",
        "envelope = substr(envelope, 1, 20)",
    ],
)
async def test_check_stored_finds_a_changed_column(audit, store, change):
    team = Author()
    await commit(audit, team.create(), *(team.write("a") for _ in range(5)))
    assert not (await listing(audit, min_sequence=4, check_stored=True)).inconsistent
    store.tamper(f"UPDATE entries SET {change} WHERE sequence = 4")
    assert (await listing(audit, check_stored=True)).inconsistent == [3]
    assert (await listing(audit, min_sequence=4, check_stored=True)).inconsistent == [0]
