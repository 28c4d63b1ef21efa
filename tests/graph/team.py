"""A space's log written by hand, and a client that feeds it to the graph service and asks questions."""

from dataclasses import dataclass, field
from itertools import chain
from uuid import uuid4

from bezial.v1 import common_pb2, facts_pb2, graph_pb2, log_pb2
from bezial_server.core import adds, clock
from bezial_server.core.audience import WHOLE_SPACE, Access, Audience
from bezial_server.core.entry import document_of
from bezial_server.core.roster import NO_ROLE, Roster

START = 1_750_000_000_000_000  # 15 June 2025
MINUTE = 60_000_000
MARK = "[erased]"
PRIVATE = Audience(True)
CURRENT, SUPERSEDED, WITHDRAWN = (
    facts_pb2.FACT_STATUS_CURRENT,
    facts_pb2.FACT_STATUS_SUPERSEDED,
    facts_pb2.FACT_STATUS_WITHDRAWN,
)


def granted(*members):
    return Audience(True, frozenset(members))


def time_of(sequence):
    return START + sequence * MINUTE


def after(sequence):
    return clock.to_timestamp(time_of(sequence) + 1)


@dataclass
class Written:
    text: str
    access: Access
    actor: str
    deleted: bool
    path: str


@dataclass
class Log:
    """Logs what it is told to; permission is the gateway's business. `root` is the admin."""

    space: str = field(default_factory=lambda: f"t-{uuid4().hex}")
    changes: list = field(default_factory=list)
    documents: dict = field(default_factory=dict)  # the versions of each, by its id
    ids: dict = field(default_factory=dict)  # of the document at each path
    used: set = field(default_factory=set)  # every path that has had a document
    owners: dict = field(default_factory=dict)
    roster: Roster = field(default_factory=Roster)
    erasures: list = field(default_factory=list)  # what the graph is to be told of each

    def __post_init__(self):
        self.set_member("root", common_pb2.ROLE_ADMIN, common_pb2.ACTION_CREATE_SPACE)
        for member in ("ana", "ben", "cy"):
            self.set_member(member)

    def entry(self, actor, action, text="", outcome=common_pb2.OUTCOME_ALLOWED, **details):
        sequence = len(self.changes) + 1
        envelope = log_pb2.Envelope(
            format=1,
            space=self.space,
            sequence=sequence,
            actor=actor,
            action=action,
            time_micros=time_of(sequence),
            outcome=outcome,
        )
        self.changes.append(
            graph_pb2.Change(
                envelope=envelope.SerializeToString(), details=log_pb2.Details(**details), text=text
            )
        )
        return sequence

    def denial(self):
        return self.entry("root", common_pb2.ACTION_WRITE, outcome=common_pb2.OUTCOME_DENIED)

    def set_member(self, member, role=common_pb2.ROLE_WRITER, action=common_pb2.ACTION_SET_MEMBER):
        sequence = self.entry("root", action, member=member, role=role)
        self.roster = self.roster.after([(sequence, member, role)])
        return sequence

    def remove_member(self, member):
        return self.set_member(member, NO_ROLE, common_pb2.ACTION_REMOVE_MEMBER)

    def head(self, path):
        return self.versions(path)[-1] if path in self.ids else None

    def versions(self, path):
        return self.documents[self.ids[path]]

    def version(self, actor, action, path, text, audience=None, sent=None, document=None, **details):
        """With `document`, that one comes to the path."""
        document = (
            document or self.ids.get(path) or (f"id-{len(self.changes)}" if path in self.used else path)
        )
        self.used.add(path)
        head = self.documents[document][-1] if document in self.documents else None
        if head and self.ids.get(head.path) == document:
            del self.ids[head.path]
        self.ids[path] = document
        before = head.access.live_audience(self.roster) if head else None
        audience = audience or before or WHOLE_SPACE
        owner = self.owners.setdefault(document, actor)
        sequence = self.entry(
            actor,
            action,
            text if sent is None else sent,
            path=path,
            document="" if document == path else document,
            version=len(self.documents.get(document, ())) + 1,
            owner=owner,
            audience=audience.to_proto(),
            audience_changed=before not in (None, audience),
            **details,
        )
        written = Written(text, Access(owner, audience, sequence), actor, details.get("deleted", False), path)
        self.documents.setdefault(document, []).append(written)
        return sequence

    def add(self, actor, text, audience=None, path=None, **details):
        path = path or f"{actor}/day{'.private' if audience and audience.private else ''}.md"
        note = self.head(path).text if self.head(path) else ""
        tail = adds.appended(text, first=not note)
        return self.version(actor, common_pb2.ACTION_ADD, path, note + tail, audience, tail, **details)

    def write(self, actor, path, text, audience=None, **details):
        return self.version(actor, common_pb2.ACTION_WRITE, path, text, audience, **details)

    def delete(self, actor, path):
        return self.version(actor, common_pb2.ACTION_DELETE, path, "", deleted=True)

    def restore(self, actor, path, version, audience=None):
        text = self.versions(path)[version - 1].text
        return self.version(actor, common_pb2.ACTION_RESTORE, path, text, audience, source_version=version)

    def revert(self, actor, path, text, principal, since=1, until=0):
        span = {"reverted_from_sequence": since, "reverted_to_sequence": until}
        return self.version(actor, common_pb2.ACTION_REVERT, path, text, reverted_principal=principal, **span)

    def move(self, actor, path, new_path):
        text, document = self.head(path).text, self.ids[path]
        return self.version(actor, common_pb2.ACTION_MOVE, new_path, text, document=document, moved_from=path)

    def transfer(self, path, member):
        head, self.owners[self.ids[path]] = self.head(path), member
        return self.version("root", common_pb2.ACTION_TRANSFER, path, head.text, deleted=head.deleted)

    def erase(self, text):
        """Rewrites the log as the gateway does, but for rulings. Returns what the graph is to be told."""
        first, touched = {}, set()
        for sequence, change in enumerate(self.changes, 1):
            details = change.details
            first_sequence = first.setdefault(document_of(details), sequence)
            if text in change.text + details.path:
                touched.add(first_sequence)
            change.text = change.text.replace(text, MARK)
            for name in ("path", "document", "moved_from"):
                setattr(details, name, getattr(details, name).replace(text, MARK))
        for written in chain(*self.documents.values()):
            written.text = written.text.replace(text, MARK)
        return self.erasing(common_pb2.ACTION_ERASE, first_sequences=touched)

    def delete_space(self):
        for change in self.changes:
            change.ClearField("details")
            change.ClearField("text")
        return self.erasing(common_pb2.ACTION_DELETE_SPACE, all=True)

    def erasing(self, action, **what):
        sequence = self.entry("root", action, request_id="erase")
        self.erasures.append(graph_pb2.EraseFactsRequest(space=self.space, erasure=sequence, **what))
        return self.erasures[-1]

    @property
    def erasure(self):
        return self.erasures[-1].erasure if self.erasures else 0

    def retract(self, actor, fact_id):
        return self.entry(actor, common_pb2.ACTION_RETRACT, fact_id=fact_id)

    def supersede(self, actor, old_id, new_id):
        return self.entry(actor, common_pb2.ACTION_SUPERSEDE, fact_ids=[old_id, new_id])

    def dismiss(self, actor, one_id, other_id):
        return self.entry(actor, common_pb2.ACTION_DISMISS, fact_ids=[one_id, other_id])

    def revert_ruling(self, actor, sequence):
        fact_ids = self.changes[sequence - 1].details.fact_ids
        return self.entry(actor, common_pb2.ACTION_REVERT, fact_ids=fact_ids, undone_sequence=sequence)


class Client:
    def __init__(self, service, log):
        self.service, self.log = service, log

    async def cursors(self):
        return (await self.service.get_cursors(graph_pb2.GetCursorsRequest(space=self.log.space))).cursors

    def request(self, cursor, size=1000):
        start = cursor.position.sequence
        changes = self.log.changes[start : start + size]
        at_tip = start + len(changes) == len(self.log.changes)
        return graph_pb2.ApplyRequest(
            space=self.log.space, after=cursor, changes=changes, reaches_tip=at_tip, erasure=self.log.erasure
        )

    async def feed(self, sizes=lambda: 1000):
        """Brings the graph to the log's end, and finishes an erasure or a rebuild if there is one."""
        cursors = await self.cursors()
        for request in self.log.erasures:
            if request.erasure > cursors.erasure:
                await self.service.erase_facts(request)
                cursors = await self.cursors()
        while cursors.HasField("building") or cursors.serving.position.sequence < len(self.log.changes):
            cursor = cursors.building if cursors.HasField("building") else cursors.serving
            cursors = (await self.service.apply(self.request(cursor, sizes()))).cursors

    async def erase(self, text):
        await self.service.erase_facts(self.log.erase(text))

    async def start_rebuild(self):
        return (await self.service.start_rebuild(graph_pb2.StartRebuildRequest(space=self.log.space))).cursors

    async def rebuild(self, sizes=lambda: 1000):
        await self.start_rebuild()
        await self.feed(sizes)

    async def query(self, principal, view, min_sequence=0, wait=120, expects_apply=False, **fields):
        request = graph_pb2.QueryRequest(
            space=self.log.space,
            principal=principal,
            min_sequence=min_sequence,
            wait={"seconds": wait},
            expects_apply=expects_apply,
            **{view: fields},
        )
        return getattr(await self.service.query(request), view)

    async def ask(self, principal, view, **fields):
        await self.feed()
        return await self.query(principal, view, len(self.log.changes), **fields)

    async def recall(self, principal, query, **fields):
        return await self.ask(principal, "recall", query=query, **fields)

    async def facts(self, principal, **fields):
        """Oldest first."""
        return (await self.ask(principal, "facts", page_size=1000, **fields)).facts[::-1]

    async def fact(self, principal, text):
        (fact,) = [each for each in await self.facts(principal, include_history=True) if each.text == text]
        return fact

    async def current(self, principal, **fields):
        return texts(await self.facts(principal, **fields))


def texts(facts):
    return [fact.text for fact in facts]
