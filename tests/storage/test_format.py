"""What format 1 stored must open for ever. Never regenerate the files in format1/; add new ones."""

import json
from pathlib import Path

from bezial_server.storage.service import open_service
from tests.storage.calls import Note, assert_holds, listed, store

SPACE = "con.example"


def stored_notes(adds):
    """The histories in the samples. The folder's has enough adds to seal a page."""
    log, plan = Note("Alice/Журнал.md", SPACE), Note("plan.md", SPACE)
    log.grow(adds, size=4)
    for content in (b"small", b"large" * 820, b""):
        plan.replace(content)
    return [log, plan]


async def test_format_1_is_read_and_extended(backend):
    name, adds = ("bucket", 7) if backend.settings.s3_bucket else ("folder", 67)
    sample = json.loads((Path(__file__).parent / "format1" / f"{name}.json").read_bytes())
    for file, text in sample.items():
        backend.overwrite(file, text.encode())
    notes = stored_notes(adds)
    async with open_service(backend.settings) as storage:
        assert await listed(storage, SPACE) == [(note.path, len(note.items)) for note in notes]
        for note in notes:
            await store(storage, *note.grow(2))
            await assert_holds(storage, note)
