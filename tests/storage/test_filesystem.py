import errno
import itertools
import os
import stat
from pathlib import Path

import pytest

from bezial_server.core import errors, limits
from bezial_server.core.errors import StartupError
from bezial_server.storage.filesystem import disk
from bezial_server.storage.service import open_service
from tests.storage.calls import STORED, Note, assert_holds, get, latest, put, store, whole


class FaultyOs:
    """Stands in for `os` in the disk module, and fails the call whose turn has come.

    A write that fails stores half of its bytes first. In a crash, every later call fails too.
    """

    CALLS = ("open", "pread", "pwrite", "ftruncate", "fsync", "replace", "mkdir", "unlink", "listdir")

    def __init__(self, turn, crash):
        self.remaining, self.crash = turn, crash

    def __getattr__(self, name):
        real = getattr(os, name)
        if name not in self.CALLS:
            return real

        def call(*arguments):
            self.remaining -= 1
            if self.remaining == -1 and name == "pwrite":
                descriptor, data, offset = arguments
                real(descriptor, data[: len(data) // 2], offset)
            if self.remaining == -1 or (self.crash and self.remaining < 0):
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
            return None if name == "fsync" else real(*arguments)

        return call


@pytest.fixture
def no_flushing(monkeypatch):
    """For tests that write a great deal and never lose power."""
    monkeypatch.setattr(disk, "_syncfs", None)
    monkeypatch.setattr(disk, "os", FaultyOs(float("inf"), crash=False))


def workload():
    """Two batches. The second seals a page, extends a ref, packs blobs, and starts a space."""
    sealing, growing, other = Note("sealing"), Note("growing"), Note("other", space="new")
    first = [*sealing.grow(62, size=100), growing.replace(b"small")]
    second = [*sealing.grow(4), growing.replace(b"large" * 1000), growing.append(b"end"), other.replace(b"x")]
    return [sealing, growing, other], first, second


@pytest.mark.parametrize("crash", [False, True], ids=["disk full", "crash"])
async def test_each_file_operation_can_fail(folder, monkeypatch, no_flushing, crash):
    notes, first, second = workload()
    async with open_service(folder.settings) as storage:
        for turn in itertools.count():
            folder.restore({})
            await store(storage, *first)
            with monkeypatch.context() as patch:
                patch.setattr(disk, "os", faulty := FaultyOs(turn, crash))
                reasons = await put(storage, *second)
            if faulty.remaining >= 0:
                break
            assert errors.UNAVAILABLE in reasons and set(reasons) <= {STORED, errors.UNAVAILABLE}
            acknowledged = first + [item for item, why in zip(second, reasons, strict=True) if why == STORED]
            for note in notes:
                newest = await latest(storage, note.path, note.space)
                assert all(item.version <= newest for item in acknowledged if item.path == note.path)
                await assert_holds(storage, note, range(1, newest + 1)[-5:])
            await store(storage, *second)
            for note in notes:
                await assert_holds(storage, note, range(1, len(note.items) + 1)[-5:])
    assert turn > 40


class WatchedOs:
    """Stands in for `os`, and tracks which files and folders a power cut could still undo."""

    def __init__(self):
        self.unsynced, self.paths, self.refs_changed = set(), {}, 0

    def __getattr__(self, name):
        return getattr(os, name)

    def open(self, path, flags, *mode):
        if flags & os.O_CREAT and not Path(path).exists():
            self.unsynced.add(Path(path).parent)
        descriptor = os.open(path, flags, *mode)
        self.paths[descriptor] = Path(path)
        return descriptor

    def mkdir(self, path, mode):
        self.unsynced.add(Path(path).parent)
        os.mkdir(path, mode)  # noqa: PTH102

    def pwrite(self, descriptor, data, offset):
        self.changing(self.paths[descriptor])
        self.unsynced.add(self.paths[descriptor])
        return os.pwrite(descriptor, data, offset)

    def replace(self, draft, file):
        assert Path(draft) not in self.unsynced
        self.changing(Path(file))
        self.unsynced.add(Path(file).parent)
        Path(draft).replace(file)

    def fsync(self, descriptor):
        self.unsynced.discard(self.paths[descriptor])

    def syncfs(self, _descriptor):
        self.unsynced.clear()
        return 0

    def changing(self, file):
        if file.parent.name == "refs":
            self.refs_changed += 1
            assert all("refs" in path.parts[-2:] for path in self.unsynced)


@pytest.mark.parametrize("has_syncfs", [False, True])
async def test_data_is_durable_before_its_ref_and_the_ref_before_the_reply(folder, monkeypatch, has_syncfs):
    _, first, second = workload()
    async with open_service(folder.settings) as storage:
        monkeypatch.setattr(disk, "os", watched := WatchedOs())
        monkeypatch.setattr(disk, "_syncfs", watched.syncfs if has_syncfs else None)
        for batch in (first, second):
            await store(storage, *batch)
            assert not watched.unsynced
        assert watched.refs_changed == 5  # one for each object in each batch

        watched.unsynced.update(folder.root.resolve().glob("spaces/*/refs/*"))
        await store(storage, *second)
        assert not watched.unsynced


@pytest.mark.parametrize(
    "tail", [b'["0123', b"\0" * 5000, b'["01' + b"\0" * 99 + b'"}]\n'], ids=["cut", "zeros", "hole"]
)
async def test_a_torn_append_is_ignored_then_overwritten(folder, tail):
    note = Note()
    async with open_service(folder.settings) as storage:
        await store(storage, *note.grow(2))
        (ref,) = folder.root.glob("spaces/team/refs/*")
        ref.write_bytes(ref.read_bytes() + tail)
        assert await latest(storage, note.path) == 2
        await store(storage, *note.grow(1))
        await assert_holds(storage, note)
        assert ref.read_bytes().count(b"\n") == 4 and b"\0" not in ref.read_bytes()


async def test_equal_content_shares_a_blob_unless_that_is_torn(folder):
    data = b"large" * 1000
    async with open_service(folder.settings) as storage:
        await store(storage, whole("a", 1, data))
        (blob,) = folder.root.glob("spaces/team/blobs/*")
        blob.write_bytes(bytes(len(data)))
        await store(storage, whole("b", 1, data))
        assert [(await get(storage, path, 1)).data for path in "ab"] == [data, data]
        assert list(blob.parent.iterdir()) == [blob]
        assert stat.S_IMODE(blob.stat().st_mode) == 0o600


async def test_a_damaged_object_does_not_hold_up_the_others(folder):
    async with open_service(folder.settings) as storage:
        await store(storage, whole("a", 1, b"one"))
        (ref,) = folder.root.glob("spaces/team/refs/*")
        ref.write_bytes(b"nonsense\n")
        assert await put(storage, whole("a", 2, b"two"), whole("b", 1, b"one")) == [errors.DATA_LOSS, STORED]


async def test_a_second_server_is_refused(folder):
    async with open_service(folder.settings):
        with pytest.raises(StartupError, match="Another Bezial server"):
            async with open_service(folder.settings):
                pass


async def test_ten_thousand_single_adds_take_at_most_15_times_their_text(folder, no_flushing):
    per_note = limits.NOTE_BYTES // 200
    notes = {Note("first.md"): per_note, Note("second.md"): 10_000 - per_note}
    async with open_service(folder.settings) as storage:
        for note, adds in notes.items():
            for item in note.grow(adds, size=200):
                await store(storage, item)
            await assert_holds(storage, note, [1, 64, 65, 4095, 4096, adds])
    blocks = sum(-(-path.stat().st_size // 4096) for path in folder.root.rglob("*"))
    assert blocks * 4096 <= 15 * 10_000 * 200
