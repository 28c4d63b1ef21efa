"""Sending each space's log to the graph, from the graph's cursor."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import contextmanager, suppress
from contextvars import Context
from dataclasses import dataclass, field
from hashlib import sha256

from cachetools import LRUCache

from bezial.v1 import audit_pb2, common_pb2, graph_pb2, log_pb2
from bezial_server.core import errors
from bezial_server.core.contracts import Graph
from bezial_server.core.entry import Entry, document_of, erases
from bezial_server.core.errors import Failure
from bezial_server.core.limits import MIB
from bezial_server.gateway.documents import Documents
from bezial_server.gateway.follow.backlog import Backlog
from bezial_server.gateway.follow.diverged_spaces import Diverged, DivergedSpaces
from bezial_server.gateway.follow.erasures import Erasures
from bezial_server.gateway.follow.lanes import Lanes, turn_size
from bezial_server.gateway.log import Log, Membership, overtaken
from bezial_server.gateway.rules.body import Patch
from bezial_server.gateway.rules.version import Version
from bezial_server.runtime import metrics, tracing

log = logging.getLogger(__name__)

_TURN_ENTRIES = 256
_TURN_BYTES = 8 * MIB
_RETRY_SECONDS = (0.1, 0.5, 1, 2, 5)
# While writes keep coming, each turn's calls and syncs would slow them, so more are gathered for the next.
_GATHERING_SECONDS = 0.25
_REMEMBERED_SPACES = 20_000
_WEIGHT_OF_EARLIER_TURNS = 0.8
_REASONS_TO_REREAD = (errors.CURSOR_MOVED, errors.ERASURE_DIFFERS)


@dataclass(slots=True)
class _Pace:
    """The time and the entries of recent turns."""

    seconds: float = 0
    entries: float = 0

    def record(self, seconds: float, entries: int) -> None:
        self.seconds = self.seconds * _WEIGHT_OF_EARLIER_TURNS + seconds
        self.entries = self.entries * _WEIGHT_OF_EARLIER_TURNS + entries


@dataclass(frozen=True, slots=True)
class Known:
    """What a space's turns have found out."""

    cursors: graph_pb2.Cursors | None = None
    failure: Failure | None = None  # of the last turn


@dataclass
class _Following:
    """Exists only while a space's graph may be behind."""

    task: "asyncio.Task[None]" = field(init=False)
    woken: bool = True
    reread: bool = False  # whether the next turn must ask the graph for its cursors
    waits_for_storage: bool = False
    origin: tracing.Origin = None  # of the call that woke it last
    behind_since: float = field(default_factory=time.time)
    wanted: asyncio.Event = field(default_factory=asyncio.Event)
    turn_ended: asyncio.Event = field(default_factory=asyncio.Event)
    outcome: graph_pb2.Cursors | Failure = field(default_factory=graph_pb2.Cursors)
    pace: _Pace = field(default_factory=_Pace)

    def end_turn(self, outcome: graph_pb2.Cursors | Failure) -> None:
        self.outcome = outcome
        self.turn_ended.set()
        self.turn_ended = asyncio.Event()

    async def pause_unless_wanted(self, seconds: float) -> None:
        with suppress(TimeoutError):
            await asyncio.wait_for(self.wanted.wait(), seconds)


class Feed:
    def __init__(
        self,
        log: Log,
        documents: Documents,
        backlog: Backlog,
        diverged: DivergedSpaces,
        erasures: Erasures,
        graphs: Sequence[Graph],
    ) -> None:
        self.graphs = graphs
        self._log = log
        self._documents = documents
        self._backlog = backlog
        self._diverged = diverged
        self._erasures = erasures
        self._following: dict[str, _Following] = {}
        self._known: LRUCache[str, Known] = LRUCache(_REMEMBERED_SPACES)
        self._pace = _Pace()
        self._lanes = [Lanes() for _ in graphs]
        metrics.SPACES_BEHIND.set_function(lambda: len(self._following))
        metrics.GRAPH_LAG.set_function(self._lag_seconds)

    def graph(self, space: str) -> Graph:
        return self.graphs[shard(space, len(self.graphs))]

    def wake(self, space: str) -> _Following:
        following = self._following.get(space)
        if following is None:
            following = self._following[space] = _Following()
            following.task = asyncio.create_task(self._follow(space, following), context=Context())
        following.woken, following.origin = True, tracing.origin()
        return following

    def known(self, space: str) -> Known:
        return self._known.get(space, Known())

    def cursor_in_motion(self, space: str) -> int:
        """The cursor of the graph in use, if this feed is advancing it and all is well; otherwise 0."""
        known = self.known(space)
        is_moving = space in self._following and not known.failure
        return known.cursors.serving.position.sequence if is_moving and known.cursors else 0

    def hurry(self, space: str) -> None:
        """Another turn follows, without gathering more entries."""
        self.wake(space).wanted.set()

    def waits_for_storage(self, space: str) -> bool:
        return space in self._following and self._following[space].waits_for_storage

    def estimate(self, space: str, entries: int) -> float | None:
        """The seconds that so many entries would take, at the space's own pace if it has one."""
        following = self._following.get(space)
        pace = following.pace if following and following.pace.entries else self._pace
        return entries * pace.seconds / pace.entries if pace.entries else None

    async def progress(self, space: str) -> AsyncIterator[graph_pb2.Cursors]:
        """The cursors after each turn, for as long as the caller listens. Raises if a turn fails."""
        # Dropping the remembered cursors would not do: a turn in flight puts them back.
        self.wake(space).reread = True
        while True:
            following = self.wake(space)
            following.wanted.set()
            await following.turn_ended.wait()
            if isinstance(following.outcome, Failure):
                raise Failure.from_proto(following.outcome.to_proto())
            yield following.outcome

    async def check_position(self, space: str, position: log_pb2.Position) -> None:
        if not await self._log.holds(space, position):
            raise self._ahead_of_log(space)

    async def check_cursor(self, space: str) -> None:
        cursors = await self.fresh_cursors(space)
        if await self.lost_erasure(space, cursors):
            raise self._ahead_of_log(space)
        await self.check_position(space, cursors.serving.position)

    async def lost_erasure(self, space: str, cursors: graph_pb2.Cursors) -> int:
        """The erasure that the graph has followed, if the log, read after it, does not have that."""
        if not cursors.erasure:
            return 0
        membership = (await self._log.state(space)).membership
        return 0 if membership.deleted or cursors.erasure in membership.erasures else cursors.erasure

    async def fresh_cursors(self, space: str) -> graph_pb2.Cursors:
        return (await self.graph(space).get_cursors(graph_pb2.GetCursorsRequest(space=space))).cursors

    async def sweep(self) -> None:
        """Takes up, one space at a time, whatever a stopped gateway left undone."""
        after = ""
        while True:
            try:
                async for summary in self._log.spaces(after_space=after):
                    await self._sweep_one(summary.space)
                    after = summary.space
                return
            except Failure:
                await asyncio.sleep(_RETRY_SECONDS[-1])

    async def close(self) -> None:
        tasks = [following.task for following in self._following.values()]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    def _ahead_of_log(self, space: str) -> Failure:
        message = (
            f"The graph of {space!r} has followed entries that its log does not have. Was the log "
            "restored from a backup? An operator can run `bezial verify`, then `bezial rebuild`."
        )
        return self._diverged.found(space, message, lambda: self.check_cursor(space))

    def _lane(self, space: str, size: int) -> asyncio.Semaphore:
        return self._lanes[shard(space, len(self.graphs))].for_size(size)

    def _lag_seconds(self) -> float:
        now = time.time()
        return now - min(
            (following.behind_since for following in self._following.copy().values()), default=now
        )

    async def _sweep_one(self, space: str) -> None:
        following = self.wake(space)
        await following.turn_ended.wait()
        if isinstance(following.outcome, Failure) and following.outcome.reason == errors.UNAVAILABLE:
            raise following.outcome

    async def _follow(self, space: str, following: _Following) -> None:
        failures = 0
        try:
            while following.woken:
                following.wanted.clear()
                reread = following.reread
                following.woken = following.reread = False
                try:
                    with tracing.batch("feed graph", [following.origin]):
                        cursors, more = await self._turn(space, reread=reread)
                except Exception as error:
                    failure = _as_failure(space, error, first=not failures)
                    if failure.reason in _REASONS_TO_REREAD:
                        following.woken = following.reread = True
                        continue
                    self._known[space] = Known(self.known(space).cursors, failure)
                    following.end_turn(failure)
                    if failure.reason == errors.DATA_LOSS:
                        return
                    following.woken = True
                    pause = _RETRY_SECONDS[min(failures, len(_RETRY_SECONDS) - 1)]
                    failures += 1
                    await following.pause_unless_wanted(pause)
                else:
                    failures = 0
                    following.woken |= more
                    following.end_turn(cursors)
                    if following.woken and not more:
                        await following.pause_unless_wanted(_GATHERING_SECONDS)
        finally:
            del self._following[space]

    async def _turn(self, space: str, *, reread: bool) -> tuple[graph_pb2.Cursors, bool]:
        """Sends one batch to each generation. Returns the cursors, and whether there is more to send."""
        known = self.known(space)
        cursors = known.cursors
        if cursors is None or reread or known.failure:
            async with self._lane(space, 0):
                cursors = await self.fresh_cursors(space)
            self._known[space] = Known(cursors, known.failure)
        cursors, membership = await self._past_erasures(space, cursors)
        if membership.deleted:
            self._known.pop(space, None)
            return cursors, False
        more = False
        if cursors.HasField("serving"):
            try:
                cursors, more = await self._advance(space, cursors, cursors.serving)
            except Failure as failure:
                # A rebuild is the way out of a graph that differs from the log, so it must go on.
                if failure.reason != errors.DATA_LOSS or not cursors.HasField("building"):
                    raise
        if cursors.HasField("building"):
            cursors, _ = await self._advance(space, cursors, cursors.building)
            more = True
        self._known[space] = Known(cursors)
        return cursors, more

    async def _past_erasures(
        self, space: str, cursors: graph_pb2.Cursors
    ) -> tuple[graph_pb2.Cursors, Membership]:
        """Cursors whose erasure is the newest known, and so no newer than what the turn goes on to read."""
        membership = self._log.cached_membership(space) or (await self._log.state(space)).membership
        if cursors.erasure != membership.erasure:
            cursors = await self.fresh_cursors(space)
            if await self.lost_erasure(space, cursors):
                raise self._ahead_of_log(space)
            membership = (await self._log.state(space)).membership
        if cursors.erasure != membership.erasure:
            await self._erasures.finish(space, self.graph(space))
            raise overtaken()
        return cursors, membership

    async def _advance(
        self, space: str, cursors: graph_pb2.Cursors, cursor: graph_pb2.Cursor
    ) -> tuple[graph_pb2.Cursors, bool]:
        request = audit_pb2.ListEntriesRequest(
            space=space, min_sequence=cursor.position.sequence + 1, with_inserted=True, limit=_TURN_ENTRIES
        )
        size = 0
        while True:
            lane = self._lane(space, size)
            async with lane:
                listed = await self._log.audit.list_entries(request)
                entries = [Entry.parse(stored) for stored in listed.entries]
                size = max(size, turn_size(entries))
                if self._lane(space, size) is lane:
                    return await self._send(space, cursors, cursor, entries, more=listed.more)
            del listed, entries  # read again in their own lane, so that a queued turn holds no text

    async def _send(
        self,
        space: str,
        cursors: graph_pb2.Cursors,
        cursor: graph_pb2.Cursor,
        entries: list[Entry],
        *,
        more: bool,
    ) -> tuple[graph_pb2.Cursors, bool]:
        started = time.monotonic()
        await self.check_position(space, cursor.position)
        if not entries and cursor == cursors.serving:
            return cursors, False
        if entries and cursor == cursors.serving:
            self._following[space].behind_since = entries[0].envelope.time_micros / 1e6
        if any(erases(entry.envelope) and entry.sequence > cursors.erasure for entry in entries):
            await self._log.check_no_erasure_since(space, cursors.erasure)
        versions = {document_of(e.details): e.details.version for e in entries if e.details.version}
        with self._using_storage(space):
            await self._backlog.ensure_stored(space, cursors.erasure, versions)
            changes = await self._changes(space, entries)
        reaches_tip = not more and len(changes) == len(entries)
        reply = await self.graph(space).apply(
            graph_pb2.ApplyRequest(
                space=space, after=cursor, changes=changes, reaches_tip=reaches_tip, erasure=cursors.erasure
            )
        )
        fed = reply.cursors.serving
        if reply.cursors.building.generation == cursor.generation:
            fed = reply.cursors.building
        applied = fed.position.sequence - cursor.position.sequence
        if applied > 0:
            for pace in (self._pace, self._following[space].pace):
                pace.record(time.monotonic() - started, applied)
        return reply.cursors, not reaches_tip or applied < len(changes) or reply.cursors.HasField("building")

    @contextmanager
    def _using_storage(self, space: str) -> Iterator[None]:
        following = self._following[space]
        following.waits_for_storage = True
        try:
            yield
        except Failure as failure:
            if failure.reason != errors.DATA_LOSS or isinstance(failure, Diverged):
                raise
            # Every member is told why the feed failed, and may not know of the document.
            log.error("A document of %r cannot be read: %s", space, failure.message)
            message = f"A document of {space!r} is damaged. An operator can run `bezial verify` to find it."
            raise Failure(errors.DATA_LOSS, message) from failure
        finally:
            following.waits_for_storage = False

    async def _changes(self, space: str, entries: list[Entry]) -> list[graph_pb2.Change]:
        changes = []
        size = 0
        for entry in entries:
            change = graph_pb2.Change(envelope=entry.stored.envelope)
            if entry.allowed:
                text = entry.stored.inserted if entry.details.version else b""
                if entry.envelope.action != common_pb2.ACTION_ADD and not Patch.of(entry).replaces_all:
                    text = (await self._documents.body(space, Version.of(entry))).data
                change.details.CopyFrom(entry.details)
                change.text = text.decode()
                size += len(text)
            changes.append(change)
            if size >= _TURN_BYTES:
                break
        return changes


def reached(cursors: graph_pb2.Cursors) -> int:
    """The last entry read by the generation in use or, without one, by the one being built."""
    return (cursors.serving if cursors.HasField("serving") else cursors.building).position.sequence


def shard(space: str, count: int) -> int:
    """Rendezvous hashing: one more graph process takes over only its own share of the spaces."""
    if count == 1:
        return 0
    return max(range(count), key=lambda index: sha256(f"{index}/{space}".encode()).digest())


def _as_failure(space: str, error: Exception, *, first: bool) -> Failure:
    if not isinstance(error, Failure):
        log.error("Feeding the graph of %r failed", space, exc_info=error)
        return Failure(errors.INTERNAL, "The graph could not follow the log. The server's log has the cause.")
    if first and error.reason not in _REASONS_TO_REREAD:
        log.warning("The graph of %r is not following its log: %s", space, error.message)
    return error
