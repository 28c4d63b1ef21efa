"""Reading a space's log through the audit service."""

from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import TypeVar

from cachetools import LRUCache
from google.protobuf.message import DecodeError

from bezial.v1 import audit_pb2, common_pb2, log_pb2
from bezial.v1.audit_pb2 import ListEntriesRequest, VersionQuery
from bezial_server.core import errors
from bezial_server.core.contracts import Audit
from bezial_server.core.entry import Entry, changes_membership, erases
from bezial_server.core.errors import Failure
from bezial_server.core.names import check_id
from bezial_server.core.roster import Roster
from bezial_server.gateway.caller import Caller
from bezial_server.gateway.rules.version import Version

Result = TypeVar("Result")

_REREADS = 5
_CACHED_SEATS = 500_000
_FIRST_PAGE = 128
_LARGEST_PAGE = 1000


@dataclass(frozen=True, slots=True)
class Membership:
    """A roster, and the newest of the entries that it was folded from."""

    roster: Roster
    details_digest: bytes = b""
    sequence: int = 0
    erasures: tuple[int, ...] = ()  # their sequences
    deleted: bool = False

    @property
    def erasure(self) -> int:
        return self.erasures[-1] if self.erasures else 0


NO_SPACE = Membership(Roster())


@dataclass(frozen=True, slots=True)
class SpaceState:
    """A space's tip, members and some versions, as of one moment."""

    tip: log_pb2.Position
    membership: Membership
    versions: list[Version | None]

    @property
    def roster(self) -> Roster:
        return self.membership.roster

    @property
    def erasure(self) -> int:
        return self.membership.erasure


_Parse = Callable[[ListEntriesRequest, Sequence[log_pb2.StoredEntry]], list[Entry]]


def _parse_all(_: ListEntriesRequest, page: Sequence[log_pb2.StoredEntry]) -> list[Entry]:
    return [Entry.parse(stored) for stored in page]


def _version(stored: log_pb2.StoredEntry, *, tolerant: bool) -> Version | None:
    try:
        return Version.of(Entry.parse(stored)) if stored.envelope else None
    except DecodeError:
        if tolerant:
            return None
        raise


class Log:
    def __init__(self, audit: Audit, on_erasure: Callable[[str], None]) -> None:
        """`on_erasure` gets a space whose log has an erasure that was not known."""
        self.audit = audit
        self._on_erasure = on_erasure
        self._memberships: LRUCache[str, Membership] = LRUCache(
            _CACHED_SEATS, lambda membership: min(len(membership.roster.seats) + 4, _CACHED_SEATS)
        )

    def cached_membership(self, space: str) -> Membership | None:
        """Possibly stale: good only for a decision that a compare-and-append or a lookup will check."""
        return self._memberships.get(space)

    def known_erasure(self, space: str) -> int:
        """Whatever is read from the log after this call is no older than that erasure."""
        return self._memberships.get(space, NO_SPACE).erasure

    async def check_no_erasure_since(self, space: str, erasure: int) -> None:
        if (await self.state(space)).erasure != erasure:
            raise overtaken()

    async def state(
        self, space: str, queries: Sequence[VersionQuery] = (), *, tolerant: bool = False
    ) -> SpaceState:
        """If `tolerant`, a version that cannot be parsed is None, as if there were none."""
        reply = await self.audit.lookup(
            audit_pb2.LookupRequest(space=check_id("space", space), versions=queries)
        )
        versions = [_version(stored, tolerant=tolerant) for stored in reply.versions]
        return SpaceState(reply.tip, await self._membership(space, reply), versions)

    async def member_state(
        self, space: str, principal: str, queries: Sequence[VersionQuery] = (), *, tolerant: bool = False
    ) -> SpaceState:
        state = await self.state(space, queries, tolerant=tolerant)
        if not state.roster.is_member(principal):
            raise errors.space_not_found(space)
        return state

    async def state_for(self, caller: Caller, space: str, queries: Sequence[VersionQuery] = ()) -> SpaceState:
        """For the calls that the service credential may make as well as a member."""
        if not caller.is_service:
            return await self.member_state(space, caller.principal, queries)
        state = await self.state(space, queries)
        if not state.tip.sequence:
            raise errors.space_not_found(space)
        return state

    async def entries(self, request: ListEntriesRequest) -> AsyncIterator[Entry]:
        async for page in self.pages(request):
            for entry in page:
                yield entry

    async def pages(
        self, request: ListEntriesRequest, parse: _Parse = _parse_all
    ) -> AsyncIterator[list[Entry]]:
        """All that match. Pages start small, since most callers stop early. Changes the request."""
        request.limit = request.limit or _FIRST_PAGE
        while True:
            reply = await self.audit.list_entries(request)
            page = parse(request, reply.entries)
            if page:
                yield page
            if not reply.more:
                return
            if request.newest_first:
                request.max_sequence = page[-1].sequence - 1
            else:
                request.min_sequence = page[-1].sequence + 1
            request.limit = min(4 * request.limit, _LARGEST_PAGE)

    async def entry(self, space: str, sequence: int, *, with_inserted: bool = False) -> Entry | None:
        request = ListEntriesRequest(
            space=space, min_sequence=sequence, max_sequence=sequence, limit=1, with_inserted=with_inserted
        )
        return await anext(self.entries(request), None)

    async def membership_entries(self, space: str) -> list[log_pb2.StoredEntry]:
        """Erasures are among them. They are not parsed here, since they may be damaged."""
        request = audit_pb2.ListEntriesRequest(
            space=space, kind=audit_pb2.ENTRY_KIND_MEMBERSHIP, with_inserted=True
        )
        entries: list[log_pb2.StoredEntry] = []
        with suppress(DecodeError):
            while True:
                page = await self.audit.list_entries(request)
                entries += page.entries
                after = log_pb2.Envelope.FromString(entries[-1].envelope).sequence if page.more else 0
                if after < max(request.min_sequence, 1):
                    break
                request.min_sequence = after + 1
        return entries

    async def is_deleted(self, space: str) -> bool:
        """A damaged log is not, so that an operator who checks every space comes to it."""
        request = ListEntriesRequest(
            space=space, kind=audit_pb2.ENTRY_KIND_MEMBERSHIP, newest_first=True, limit=1
        )
        with suppress(DecodeError):
            if newest := await anext(self.entries(request), None):
                return newest.envelope.action == common_pb2.ACTION_DELETE_SPACE
        return False

    async def requested(self, space: str, actor: str, request_ids: Sequence[str]) -> list[Entry | None]:
        """The entries with these request ids. Append finds them before it checks a condition."""
        items = [never_appended(space, actor, log_pb2.Details(request_id=each)) for each in request_ids]
        results = (await self.audit.append(audit_pb2.AppendRequest(items=items))).results
        return [None if result.stale else Entry.parse(result.duplicate) for result in results]

    async def holds(self, space: str, position: log_pb2.Position) -> bool:
        if not position.sequence:
            return True
        entry = await self.entry(space, position.sequence)
        return entry is not None and entry.position == position

    async def heads(self, space: str, prefix: str = "", after_path: str = "") -> AsyncIterator[Version]:
        request = audit_pb2.ListHeadsRequest(
            space=space, prefix=prefix, after_path=after_path, limit=_FIRST_PAGE
        )
        while True:
            reply = await self.audit.list_heads(request)
            for stored in reply.heads:
                head = Version.of(Entry.parse(stored))
                request.after_path = head.path
                yield head
            if not reply.more:
                return
            request.limit = _LARGEST_PAGE

    async def spaces(self, member: str = "", after_space: str = "") -> AsyncIterator[audit_pb2.LogSummary]:
        request = audit_pb2.ListLogsRequest(member=member, after_space=after_space)
        while True:
            reply = await self.audit.list_logs(request)
            for summary in reply.logs:
                request.after_space = summary.space
                yield summary
            if not reply.more:
                return

    async def _membership(self, space: str, lookup: audit_pb2.LookupResponse) -> Membership:
        if not lookup.membership_digest:
            self._memberships.pop(space, None)
            return NO_SPACE
        cached = self._memberships.get(space, NO_SPACE)
        if cached.details_digest == lookup.membership_digest:
            return cached
        membership = await self._fold(space, cached, lookup.tip.sequence)
        if membership.details_digest != lookup.membership_digest:
            if (await self._fold(space, NO_SPACE, 0)).deleted:
                raise errors.space_not_found(space)
            raise Failure(errors.UNAVAILABLE, "The log changed while it was being read. Try again.")
        is_news = membership.erasure != self.known_erasure(space)
        self._memberships[space] = membership
        if is_news:
            self._on_erasure(space)
        return membership

    async def _fold(self, space: str, known: Membership, tip: int) -> Membership:
        request = ListEntriesRequest(
            space=space, kind=audit_pb2.ENTRY_KIND_MEMBERSHIP, min_sequence=known.sequence, max_sequence=tip
        )
        entries = [entry async for entry in self.entries(request)]
        if known.sequence and (not entries or entries[0].envelope.details_digest != known.details_digest):
            # What is cached is newer than this tip, or is from a log that has since been restored.
            return await self._fold(space, NO_SPACE, tip)
        if not entries:
            return NO_SPACE
        last = entries[-1]
        if last.envelope.action == common_pb2.ACTION_DELETE_SPACE:
            return Membership(Roster(), last.envelope.details_digest, last.sequence, (last.sequence,), True)
        new = [entry for entry in entries if entry.sequence > known.sequence]
        changes = (
            (e.sequence, e.details.member, e.details.role) for e in new if changes_membership(e.envelope)
        )
        erasures = known.erasures + tuple(entry.sequence for entry in new if erases(entry.envelope))
        return Membership(known.roster.after(changes), last.envelope.details_digest, last.sequence, erasures)


def versions_of(space: str, document: str, *, newest_first: bool = False) -> ListEntriesRequest:
    return ListEntriesRequest(
        space=space, document=document, kind=audit_pb2.ENTRY_KIND_VERSION, newest_first=newest_first
    )


def never_appended(space: str, actor: str, details: log_pb2.Details) -> audit_pb2.AppendItem:
    """An item whose condition cannot hold, for what Append says about it."""
    return audit_pb2.AppendItem(
        space=space,
        actor=actor,
        action=common_pb2.ACTION_WRITE,
        outcome=common_pb2.OUTCOME_REJECTED,
        details=details.SerializeToString(),
        membership_digest=b"none",
    )


def overtaken() -> Failure:
    """Ends work that began before an erasure, for it to begin again."""
    return Failure(errors.ERASURE_DIFFERS, "An erasure changed the space during this call. Try again.")


async def despite_erasures(work: Callable[[], Awaitable[Result]]) -> Result:
    for _ in range(_REREADS):
        try:
            return await work()
        except Failure as failure:
            if failure.reason != errors.ERASURE_DIFFERS:
                raise
    raise Failure(errors.UNAVAILABLE, overtaken().message)
