"""Building append items as a gateway would."""

import os
from hashlib import sha256

from bezial.v1 import audit_pb2, common_pb2, log_pb2
from bezial_server.core.entry import Entry, digest

ALLOWED, DENIED, REJECTED = common_pb2.OUTCOME_ALLOWED, common_pb2.OUTCOME_DENIED, common_pb2.OUTCOME_REJECTED


class Author:
    """Makes one space's items, each on condition that all those that it made before have committed."""

    def __init__(self, space="team"):
        self.space = space
        self.membership = b""
        self.heads = {}

    def item(self, action, outcome=ALLOWED, actor="alice", **details):
        details.setdefault("request_id", os.urandom(8).hex())
        return audit_pb2.AppendItem(
            space=self.space,
            actor=actor,
            action=action,
            outcome=outcome,
            details=log_pb2.Details(salt=os.urandom(16), **details).SerializeToString(),
            membership_digest=self.membership,
        )

    def create(self):
        return self.member("alice", common_pb2.ROLE_ADMIN, common_pb2.ACTION_CREATE_SPACE)

    def member(self, member, role, action=common_pb2.ACTION_SET_MEMBER):
        item = self.item(action if role else common_pb2.ACTION_REMOVE_MEMBER, member=member, role=role)
        self.membership = digest(item.details)
        return item

    def write(self, path, text=b"note", **details):
        version, head = self.heads.get(path, (0, b""))
        details.setdefault("version", version + 1)
        item = self.item(common_pb2.ACTION_WRITE, path=path, **details)
        content = log_pb2.Content(salt=os.urandom(16), sha256=sha256(text).digest(), size=len(text))
        item.content, item.inserted = content.SerializeToString(), text
        item.heads.add(path=path, details_digest=head)
        self.heads[path] = (version + 1, digest(item.details))
        return item

    def denied(self, path="", **details):
        return self.item(common_pb2.ACTION_WRITE, DENIED, path=path, **details)


async def append(audit, *items):
    return (await audit.append(audit_pb2.AppendRequest(items=items))).results


def kinds(results):
    return [result.WhichOneof("result") for result in results]


async def commit(audit, *items):
    results = await append(audit, *items)
    assert kinds(results) == ["committed"] * len(items)
    return [result.committed for result in results]


async def listing(audit, space="team", **filters):
    return await audit.list_entries(audit_pb2.ListEntriesRequest(space=space, **filters))


async def entries(audit, space="team", **filters):
    return [Entry.parse(stored) for stored in (await listing(audit, space, **filters)).entries]


async def sequences(audit, space="team", **filters):
    return [entry.sequence for entry in await entries(audit, space, **filters)]
