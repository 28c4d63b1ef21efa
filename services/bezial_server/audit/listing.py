"""Listing entries, heads and logs."""

from collections.abc import Iterable
from typing import NamedTuple

from bezial.v1 import audit_pb2, common_pb2, log_pb2
from bezial_server.audit import proofs, queries
from bezial_server.audit.backend import Backend, columns_at
from bezial_server.audit.state import UNBOUNDED
from bezial_server.audit.validation import check_bound, check_counts, check_name, require
from bezial_server.core import limits
from bezial_server.core.names import SERVICE_LOG

_INSERTED_REPLY_BYTES = 8 * limits.MIB
# Only entries with very many grants come near this. It keeps a reply within what gRPC will carry.
_REPLY_BYTES = limits.INNER_MESSAGE_BYTES // 2
# Longer patches are read once it is known that they fit in the reply.
_INLINE_BYTES = 2 * limits.KIB
# Appended to a prefix, this sorts after every path that starts with the prefix.
_BEYOND_ANY_PATH = "\U0010ffff" * (limits.PATH_BYTES // 4 + 1)

_SQL = queries.statements("shared.sql")
_INDEXED_FILTERS = {"path", "actor", "refused", "membership", "restricting"}


class _Listed(NamedTuple):
    """A row of the statement `entries`."""

    sequence: int
    envelope: bytes
    details: bytes
    content: bytes
    inserted_size: int
    inserted: bytes | None


async def list_entries(
    backend: Backend, request: audit_pb2.ListEntriesRequest
) -> audit_pb2.ListEntriesResponse:
    _check_listing(request)
    limit = _limit(request.limit)
    rows = await _matching(backend, request, limit + 1)
    page = rows[: _fitting(request, rows[:limit])]
    long = [row.sequence for row in page if request.with_inserted and row.inserted is None]
    patches = await columns_at(backend, request.space, long, "inserted")
    response = audit_pb2.ListEntriesResponse(more=len(page) < len(rows))
    for sequence, envelope, details, content, _, inserted in page:
        patch = patches[sequence][0] if sequence in patches else inserted
        response.entries.add(envelope=envelope, details=details, content=content, inserted=patch or b"")
    if request.check_stored:
        sequences = [row.sequence for row in page]
        response.inconsistent.extend(await proofs.inconsistent(backend, request.space, sequences))
    return response


async def list_heads(backend: Backend, request: audit_pb2.ListHeadsRequest) -> audit_pb2.ListHeadsResponse:
    space, limit = check_name("space", request.space), _limit(request.limit)
    prefix, after = check_bound("prefix", request.prefix), check_bound("path", request.after_path)
    # No path has a NUL, so nothing sorts between `after` and this.
    first = max(prefix, after + "\x01")
    parameters = {"space": space, "first": first, "beyond": prefix + _BEYOND_ANY_PATH, "limit": limit + 1}
    sequences = [sequence for _, sequence in sorted(await backend.fetch("heads", parameters))]
    found = await columns_at(backend, space, sequences[:limit], "envelope", "details", "content")
    parts = [found[sequence] for sequence in sequences[:limit]]
    count = _count_within((sum(map(len, each)) for each in parts), _REPLY_BYTES)
    return audit_pb2.ListHeadsResponse(
        heads=[
            log_pb2.StoredEntry(envelope=envelope, details=details, content=content)
            for envelope, details, content in parts[:count]
        ],
        more=count < len(sequences),
    )


async def list_logs(backend: Backend, request: audit_pb2.ListLogsRequest) -> audit_pb2.ListLogsResponse:
    limit = _limit(request.limit)
    parameters = {
        "member": check_bound("member", request.member),
        "after": check_bound("space", request.after_space),
        "hidden": SERVICE_LOG,
        "limit": limit + 1,
    }
    rows = sorted(await backend.fetch("logs_of_member" if request.member else "logs", parameters))
    return audit_pb2.ListLogsResponse(
        logs=[audit_pb2.LogSummary(space=space, role=role) for space, role in rows[:limit]],
        more=len(rows) > limit,
    )


def _limit(requested: int) -> int:
    return limits.bounded("limit", requested, default=1000, most=10_000)


def _check_listing(request: audit_pb2.ListEntriesRequest) -> None:
    check_name("space", request.space)
    check_bound("path", request.path)
    check_bound("actor", request.actor)
    check_counts(request.min_sequence, request.max_sequence, request.min_version)
    require(request.kind in audit_pb2.EntryKind.values(), "The kind of entry is unknown.")
    require(request.outcome in common_pb2.Outcome.values(), "The outcome is unknown.")
    require(
        not request.min_version or (request.path and request.kind == audit_pb2.ENTRY_KIND_VERSION),
        "min_version needs a path and the kind VERSION.",
    )


async def _matching(backend: Backend, request: audit_pb2.ListEntriesRequest, limit: int) -> list[_Listed]:
    first, last = await _sequence_range(backend, request)
    filters = _filters(request)
    parameters = {
        "space": request.space,
        "first": first,
        "last": last,
        "path": request.path,
        "actor": request.actor,
        "outcome": request.outcome,
        "since": request.since_micros,
        "min_version": request.min_version,
        "inline_bytes": _INLINE_BYTES if request.with_inserted else 0,
        "limit": limit,
    }
    rows = await backend.fetch(
        "entries",
        parameters,
        filters=" ".join(_SQL[f"filter_{name}"] for name in filters),
        position="sequence + 0" if _INDEXED_FILTERS.intersection(filters) else "sequence",
        direction="DESC" if request.newest_first else "ASC",
    )
    return [_Listed._make(row) for row in rows]


def _filters(request: audit_pb2.ListEntriesRequest) -> list[str]:
    applies = {
        "path": request.path,
        "actor": request.actor,
        "outcome": request.outcome,
        "since": request.HasField("since_micros"),
        "min_version": request.min_version,
        "refused": request.outcome in (common_pb2.OUTCOME_DENIED, common_pb2.OUTCOME_REJECTED),
        "version": request.kind == audit_pb2.ENTRY_KIND_VERSION,
        "membership": request.kind == audit_pb2.ENTRY_KIND_MEMBERSHIP,
        "restricting": request.kind == audit_pb2.ENTRY_KIND_RESTRICTING,
    }
    return [name for name in applies if applies[name]]


async def _sequence_range(backend: Backend, request: audit_pb2.ListEntriesRequest) -> tuple[int, int]:
    """Times and a path's versions rise with the sequence, so bounds on them are bounds on it."""
    first, last = request.min_sequence, request.max_sequence or UNBOUNDED
    if request.HasField("since_micros"):
        first = max(first, await _first_at(backend, request.space, request.since_micros))
    if request.HasField("until_micros"):
        last = min(last, await _first_at(backend, request.space, request.until_micros) - 1)
    if request.min_version > 1:
        parameters = {"space": request.space, "path": request.path, "version": request.min_version}
        found = await backend.fetch("last_before_version", parameters)
        first = max(first, found[0][0] + 1 if found else 0)
    return first, last


async def _first_at(backend: Backend, space: str, time_micros: int) -> int:
    ((sequence,),) = await backend.fetch("first_at_time", {"space": space, "time": time_micros})
    return int(sequence)


def _fitting(request: audit_pb2.ListEntriesRequest, rows: list[_Listed]) -> int:
    sizes = [len(row.envelope) + len(row.details) + len(row.content) for row in rows]
    if not request.with_inserted:
        return _count_within(sizes, _REPLY_BYTES)
    with_patches = (size + row.inserted_size for size, row in zip(sizes, rows, strict=True))
    return _count_within(with_patches, _INSERTED_REPLY_BYTES)


def _count_within(sizes: Iterable[int], budget: int) -> int:
    """How many items a reply takes if it ends once it holds `budget` bytes."""
    count = 0
    for size in sizes:
        count += 1
        budget -= size
        if budget <= 0:
            break
    return count
