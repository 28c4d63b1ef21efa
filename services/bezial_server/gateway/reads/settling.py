"""Asking the graph, once it has caught up with what the caller may see."""

import asyncio
import math
import time
from collections.abc import AsyncIterator, Iterable, Sequence
from typing import NamedTuple

from google.protobuf.duration_pb2 import Duration

from bezial.v1 import audit_pb2, graph_pb2, memory_pb2
from bezial.v1.facts_pb2 import Fact
from bezial_server.core import errors
from bezial_server.core.entry import Entry, is_ruling, restricts
from bezial_server.core.errors import Failure
from bezial_server.gateway.caller import Caller
from bezial_server.gateway.follow.feed import Feed, reached
from bezial_server.gateway.log import Log, SpaceState
from bezial_server.gateway.reads.asking_ahead import AskingAhead
from bezial_server.gateway.rules.version import Version

_LONGEST_DURATION_SECONDS = 315_576_000_000  # as google.protobuf.Duration defines it
# What a wait for the models leaves over, for the graph to work out its answer.
_LEAST_SECONDS_TO_ANSWER = 1
_SHARE_TO_ANSWER = 0.1


class Seen(NamedTuple):
    """Facts that a caller sees, by id."""

    facts: dict[str, Fact]
    erasure: int | None  # the newest known before any was looked up


class Views:
    def __init__(self, log: Log, feed: Feed) -> None:
        self._log = log
        self._feed = feed
        self._ahead = AskingAhead(log, feed)

    async def ask(self, caller: Caller, space: str, query: graph_pb2.QueryRequest) -> graph_pb2.QueryResponse:
        query.space, query.principal = space, caller.principal
        wait = _wanted_wait(query)
        patience = caller.patience()
        give_up = time.monotonic() + patience
        state = None
        try:
            async with asyncio.timeout(patience):
                _set_wait(query, wait, give_up)
                with self._ahead.asking(query) as ahead:
                    state = await self._log.member_state(space, query.principal)
                    query.min_sequence = state.tip.sequence
                    self._ahead.note_tip(space, query.min_sequence)
                    early = await ahead.reply_at(query.min_sequence) if ahead else None
                reply = early or await self._settled(state, query, wait, give_up)
        except TimeoutError:
            if state is None:  # and so the caller may be no member
                message = "The audit service has not answered: it or its database is slow or down."
                raise Failure(errors.UNAVAILABLE, message) from None
            raise _behind(self._feed, space, query.min_sequence) from None
        if reply.position != state.tip:
            await self._feed.check_position(space, reply.position)
        return reply

    async def fact(self, caller: Caller, space: str, fact_id: str) -> Fact | None:
        """None if the caller sees no such fact."""
        request = memory_pb2.GetFactRequest(space=space, fact_id=fact_id, wait=Duration())
        query = graph_pb2.QueryRequest(fact=request)
        try:
            return (await self.ask(caller, space, query)).fact.fact
        except Failure as failure:
            if failure.reason in (errors.NOT_FOUND, errors.SPACE_NOT_FOUND, errors.INVALID_ARGUMENT):
                return None
            raise

    async def facts(self, caller: Caller, space: str, fact_ids: Iterable[str]) -> dict[str, Fact]:
        """By id, those that the caller sees."""
        return {
            each: fact for each in dict.fromkeys(fact_ids) if (fact := await self.fact(caller, space, each))
        }

    async def seen(self, caller: Caller, space: str, fact_ids: Sequence[str]) -> Seen:
        erasure = self._log.known_erasure(space)
        facts = await self.facts(caller, space, fact_ids)
        return Seen(facts, erasure if facts else None)

    async def rebuild(self, space: str, target: int) -> AsyncIterator[memory_pb2.RebuildResponse]:
        lost = await self._feed.lost_erasure(space, await self._feed.fresh_cursors(space))
        started = await self._feed.graph(space).start_rebuild(
            graph_pb2.StartRebuildRequest(space=space, lost_erasure=lost)
        )
        generation = started.cursors.building.generation
        async for cursors in self._feed.progress(space):
            if (known := self._log.cached_membership(space)) and known.deleted:
                raise errors.space_not_found(space)
            done = cursors.serving.generation >= generation
            sequence = (cursors.serving if done else cursors.building).position.sequence
            yield memory_pb2.RebuildResponse(sequence=sequence, target_sequence=max(target, sequence))
            if done:
                return

    async def _settled(
        self, state: SpaceState, query: graph_pb2.QueryRequest, wait: float, give_up: float
    ) -> graph_pb2.QueryResponse:
        graph = self._feed.graph(query.space)
        # Just after a write, the graph starts on the query while the write is on its way.
        if (cursor := self._feed.cursor_in_motion(query.space)) and cursor < query.min_sequence:
            query.min_sequence = await self._last_that_matters(state, query, cursor)
            if query.min_sequence > cursor:
                query.expects_apply = True
                self._feed.hurry(query.space)
        while True:
            _set_wait(query, wait, give_up)
            try:
                return await graph.query(query)
            except Failure as failure:
                if failure.reason != errors.GRAPH_BEHIND:
                    raise
                cursor = int(failure.metadata.get("sequence", 0))
            query.expects_apply = False
            needed = await self._last_that_matters(state, query, cursor)
            self._feed.wake(query.space)
            if needed <= cursor and needed < query.min_sequence:
                query.min_sequence = needed
                continue
            query.min_sequence = needed
            async for cursors in self._feed.progress(query.space):
                if (known := self._log.cached_membership(query.space)) and known.deleted:
                    raise errors.space_not_found(query.space)
                if cursors.HasField("serving") and cursors.serving.position.sequence >= needed:
                    break

    async def _last_that_matters(self, state: SpaceState, query: graph_pb2.QueryRequest, cursor: int) -> int:
        """The last entry after the cursor that the caller must wait for, or else the cursor."""
        passed = min(cursor, query.min_sequence)
        if query.recall.allow_stale:
            return await last_restricting(self._log, query.space, cursor, query.min_sequence) or passed
        request = audit_pb2.ListEntriesRequest(
            space=query.space,
            min_sequence=cursor + 1,
            max_sequence=query.min_sequence,
            newest_first=True,
            limit=1,
        )

        def matters(entry: Entry) -> bool:
            return (
                restricts(entry.envelope, entry.details)
                or is_ruling(entry.envelope, entry.details)
                or bool(
                    entry.details.version and Version.of(entry).access.includes(query.principal, state.roster)
                )
            )

        entries = (entry.sequence async for entry in self._log.entries(request) if matters(entry))
        return await anext(entries, passed)


async def last_restricting(log: Log, space: str, after: int, tip: int) -> int:
    """The last entry in this stretch that may take something from a reader, or 0."""
    if after >= tip:
        return 0
    request = audit_pb2.ListEntriesRequest(
        space=space,
        kind=audit_pb2.ENTRY_KIND_RESTRICTING,
        min_sequence=after + 1,
        max_sequence=tip,
        newest_first=True,
        limit=1,
    )
    return await anext((entry.sequence async for entry in log.entries(request)), 0)


def _wanted_wait(query: graph_pb2.QueryRequest) -> float:
    """The seconds for which the caller would wait for the models, if its deadline allowed."""
    request = getattr(query, query.WhichOneof("query") or "")
    if not hasattr(request, "wait"):
        return 0
    if not request.HasField("wait"):
        return 0 if query.recall.allow_stale else math.inf
    wait: Duration = request.wait
    if not (0 <= wait.seconds <= _LONGEST_DURATION_SECONDS and 0 <= wait.nanos < 10**9):
        raise Failure(errors.INVALID_ARGUMENT, "The wait must be a valid duration, and cannot be negative.")
    return wait.seconds + wait.nanos / 1e9


def _set_wait(query: graph_pb2.QueryRequest, wanted: float, give_up: float) -> None:
    left = give_up - time.monotonic()
    longest = max(left - max(left * _SHARE_TO_ANSWER, _LEAST_SECONDS_TO_ANSWER), 0)
    query.wait.FromNanoseconds(round(1e9 * min(wanted, longest)))


def _behind(feed: Feed, space: str, target: int) -> Failure:
    """Why the time ran out."""
    known = feed.known(space)
    cursors = known.cursors
    sequence = reached(cursors) if cursors else 0
    progress = f"has reached entry {sequence:,} of {target:,}"
    if known.failure:
        message = f"The graph's last try to follow the log failed. {known.failure.message}"
        return Failure(known.failure.reason, message, **known.failure.metadata)
    if feed.waits_for_storage(space):
        message = f"The graph {progress}, and is waiting for storage, whose bucket or disk is slow or down."
    elif cursors is None or (cursors.HasField("serving") and sequence >= target):
        message = (
            "The graph service has not answered: it is starting or busy, or its database is slow or down. "
            "Try again, or allow more time."
        )
    elif cursors.HasField("serving"):
        message = (
            f"The graph {progress}: it has much to read, or its database is slow or down. "
            "Try again, allow more time, or pass allow_stale."
        )
    else:
        message = (
            f"The graph is being rebuilt for an erasure, another extractor or a new release, and {progress}. "
            "Try again, or follow it with `bezial rebuild`."
        )
    return Failure(errors.GRAPH_BEHIND, message, sequence=sequence, target_sequence=target)
