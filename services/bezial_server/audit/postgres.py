"""The log in Postgres, for any number of processes."""

import asyncio
import json
import re
from collections.abc import AsyncIterator, Iterable, Mapping, Sequence
from contextlib import asynccontextmanager
from functools import cache
from itertools import accumulate
from typing import Any
from zlib import crc32

import psycopg

from bezial_server.audit import queries
from bezial_server.audit.backend import Decide
from bezial_server.audit.connections import Connection, Connections
from bezial_server.audit.migrate import check_database
from bezial_server.audit.rows import Row
from bezial_server.audit.state import State, Wanted

_SQL = queries.statements("shared.sql", "postgres.sql")
_READERS = 4
_LOST_RACE = (psycopg.errors.UniqueViolation, psycopg.errors.DeadlockDetected)
# Spaces share this many advisory locks, so that a batch over many cannot fill Postgres's lock table.
_LOCKS = 64
_FIRST_LOCK = int.from_bytes(b"bezial") << 8


class PostgresBackend:
    def __init__(self, url: str) -> None:
        self._readers = Connections(url, _SQL["session"], _READERS)
        self._writer = Connections(url, _SQL["session"], 1)

    async def fetch(self, name: str, parameters: Mapping[str, object], **fragments: str) -> list[Any]:
        async with self._readers.lease() as connection:
            return await _fetch(connection, _statement(name, **fragments), parameters)

    async def extend(self, wanted: Wanted, decide: Decide) -> None:
        # One connection for reading and inserting: a restart or a failover in between cannot go unseen.
        async with self._writer.lease() as connection:
            try:
                await _extend(connection, wanted, decide)
            except _LOST_RACE:
                # Another process got there first. Racing again, a large batch might never win.
                async with connection.transaction():
                    await connection.execute(_statement("take_turn"), {"locks": _locks(wanted.spaces)})
                    await _extend(connection, wanted, decide)

    async def extend_after(self, lasts: Mapping[str, bytes], rows: Sequence[Row]) -> bool:
        async with self._writer.lease() as connection:
            try:
                return await _insert(connection, rows, lasts)
            except _LOST_RACE:
                return False

    async def close(self) -> None:
        await self._readers.close()
        await self._writer.close()


@asynccontextmanager
async def open_postgres(url: str) -> AsyncIterator[PostgresBackend]:
    await asyncio.to_thread(check_database, url)
    backend = PostgresBackend(url)
    try:
        yield backend
    finally:
        await backend.close()


@cache
def _statement(name: str, /, **fragments: str) -> str:
    """A packaged statement, with each :parameter as psycopg's binary placeholder."""
    return re.sub(r"(?<![:\w]):(\w+)", r"%(\1)b", _SQL[name].format(**fragments))


async def _fetch(connection: Connection, statement: str, parameters: Mapping[str, object]) -> list[Any]:
    return await (await connection.execute(statement, parameters, binary=True)).fetchall()


async def _extend(connection: Connection, wanted: Wanted, decide: Decide) -> None:
    rows = decide(State(wanted, await _fetch(connection, _statement("state"), wanted.parameters())))
    if rows:
        await _insert(connection, rows, {})


async def _insert(connection: Connection, rows: Sequence[Row], lasts: Mapping[str, bytes]) -> bool:
    # In one order everywhere, so that two inserts cannot each wait for a key that the other has.
    parameters = _packed(sorted(rows)) | {
        "locks": _locks({row.space for row in rows}),
        "lasts": json.dumps({space: envelope.hex() for space, envelope in lasts.items()}),
    }
    return (await connection.execute(_statement("insert"), parameters)).rowcount > 0


def _packed(rows: Iterable[Row]) -> dict[str, object]:
    """Rows as one JSON text and one byte string. psycopg builds arrays in Python, which costs far more."""
    records = []
    parts: list[bytes] = []
    start = 1
    for row in rows:
        binary = (row.tree, row.envelope, row.details, row.content, row.inserted)
        edges = list(accumulate(map(len, binary), initial=start))
        records.append({"f": row[: -len(binary)], "cut": edges})
        parts += binary
        start = edges[-1]
    return {"rows": json.dumps(records, ensure_ascii=False, check_circular=False), "bytes": b"".join(parts)}


def _locks(spaces: Iterable[str]) -> str:
    return json.dumps(sorted({_FIRST_LOCK + crc32(space.encode()) % _LOCKS for space in spaces}))
