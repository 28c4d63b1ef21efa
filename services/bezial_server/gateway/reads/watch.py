"""The stream of changes that one member may see."""

from collections.abc import AsyncGenerator

from bezial.v1 import common_pb2, memory_pb2
from bezial_server.core import errors
from bezial_server.core.clock import to_timestamp
from bezial_server.core.entry import changes_membership, erases, is_ruling
from bezial_server.core.errors import Failure
from bezial_server.gateway.caller import Caller
from bezial_server.gateway.log import Log
from bezial_server.gateway.reads.entry_filter import EntryFilter, FilteredEntry
from bezial_server.gateway.reads.tails import Tails
from bezial_server.gateway.rules.version import Version


class Watcher:
    def __init__(self, log: Log, entry_filter: EntryFilter, tails: Tails) -> None:
        self._log = log
        self._entry_filter = entry_filter
        self._tails = tails

    async def watch(
        self, caller: Caller, request: memory_pb2.WatchRequest
    ) -> AsyncGenerator[memory_pb2.WatchResponse, None]:
        """Reads from the log as the client takes messages, so a slow client holds one page and no more."""
        space, principal = request.space, caller.principal
        state = await self._log.member_state(space, principal)
        joined, tip = state.roster.seats[principal].joined, state.tip.sequence
        after = request.after_sequence if request.HasField("after_sequence") else tip
        if not 0 <= after <= tip:
            raise Failure(errors.INVALID_ARGUMENT, f"The sequence must be from 0 to {tip}, the log's last.")
        yield memory_pb2.WatchResponse(sequence=after)
        with self._tails.watching(space, tip) as tail:
            while True:
                page, last = await tail.after(after)
                await tail.turn()  # a page wakes every watcher at once
                for filtered in await self._entry_filter.apply_to_page(caller, page, after):
                    caller.check_not_expired()
                    if page.roster.seats[principal].joined != joined:
                        raise errors.space_not_found(space)
                    if change := await _change(filtered, principal):
                        await tail.turn()
                        yield change
                after = last


async def _change(filtered: FilteredEntry, principal: str) -> memory_pb2.WatchResponse | None:
    envelope, details = filtered.entry.envelope, filtered.entry.details
    if not filtered.visible:
        if _takes_away(filtered, principal):
            return memory_pb2.WatchResponse(
                sequence=envelope.sequence, kind=memory_pb2.CHANGE_KIND_GONE, path=details.path
            )
        return None
    if changes_membership(envelope):
        kind = memory_pb2.CHANGE_KIND_MEMBERSHIP
    elif erases(envelope):
        kind = memory_pb2.CHANGE_KIND_ERASED
    elif details.moved_from:
        kind = memory_pb2.CHANGE_KIND_MOVED
    elif envelope.action == common_pb2.ACTION_RETRACT:
        kind = memory_pb2.CHANGE_KIND_RETRACTED
    elif is_ruling(envelope, details):
        kind = memory_pb2.CHANGE_KIND_RULED
    else:
        kind = memory_pb2.CHANGE_KIND_DELETED if details.deleted else memory_pb2.CHANGE_KIND_WRITTEN
    return memory_pb2.WatchResponse(
        sequence=envelope.sequence,
        kind=kind,
        path=filtered.path,
        version=details.version,
        principal=envelope.actor,
        action=await filtered.action(),
        time=to_timestamp(envelope.time_micros),
        member=details.member or details.reverted_principal,
        fact_id=details.fact_id,
        fact_ids=filtered.fact_ids,
        moved_from=details.moved_from,
    )


def _takes_away(filtered: FilteredEntry, principal: str) -> bool:
    """Whether this entry took from the member a document that the member could read until then."""
    entry, roster = filtered.entry, filtered.roster
    return bool(
        entry.details.audience_changed
        and roster.member_since_before(principal, entry.sequence)
        and filtered.previous
        and filtered.previous.access.includes(principal, roster)
        and not Version.of(entry).access.includes(principal, roster)
    )
