"""What is particular to the SQLite store."""

import sqlite3

import pytest

from bezial_server.audit.rows import Row
from bezial_server.audit.service import open_service
from bezial_server.core.errors import StartupError
from tests.audit.items import Author, commit, entries

COLUMNS = ", ".join(Row._fields)


@pytest.mark.parametrize(
    "statement",
    [
        "UPDATE entries SET actor = 'bob'",
        "DELETE FROM entries",
        "REPLACE INTO entries SELECT * FROM entries",
        f"REPLACE INTO entries (rowid, {COLUMNS}) SELECT rowid, {COLUMNS.replace('space', '1')} FROM entries",
    ],
)
async def test_entries_cannot_be_changed(sqlite, statement):
    async with open_service(sqlite.settings) as audit:
        await commit(audit, Author().create())
        before = await entries(audit)
        with sqlite.connect() as connection, pytest.raises(sqlite3.IntegrityError, match="append-only"):
            connection.execute(statement)
        assert await entries(audit) == before


async def test_a_second_server_and_a_newer_format_are_refused(sqlite):
    async with open_service(sqlite.settings):
        with pytest.raises(StartupError, match="Another Bezial server"):
            await open_service(sqlite.settings).__aenter__()
    sqlite.tamper("PRAGMA user_version = 99")
    with pytest.raises(StartupError, match="newer Bezial"):
        await open_service(sqlite.settings).__aenter__()
