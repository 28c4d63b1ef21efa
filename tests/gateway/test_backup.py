import stat
import threading
from itertools import count
from pathlib import Path

import pytest

import bezial
from bezial_server import backup
from bezial_server.core.errors import StartupError
from tests.support.checks import statuses
from tests.support.deployment import Embedded
from tests.support.process import wait_until


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    """A backup taken during writes, ana's token, and the last version acknowledged before it began."""
    archive = tmp_path_factory.mktemp("backup") / "memory.tar.gz"
    with Embedded(models=False) as server:
        ana = server.client("ana")
        ana.create_space("team")
        ana.add("team", "The safe's code is in the blue binder.", visibility="private")
        receipts, done = [], threading.Event()

        def keep_writing():
            for number in count(1):
                if done.is_set():
                    return
                receipts.append(ana.write("team", "tally.md", f"The tally is kept on sheet {number}.\n"))

        writer = threading.Thread(target=keep_writing)
        writer.start()
        wait_until(lambda: len(receipts) >= 20, "some writes")
        acknowledged = receipts[-1].version
        backup.back_up(server.data_dir, archive)
        done.set()
        writer.join()
        return archive, server.token("ana"), acknowledged


def test_a_backup_taken_while_serving_restores_whole(saved, tmp_path):
    archive, token, acknowledged = saved
    backup.restore(archive, tmp_path / "data")
    assert (tmp_path / "data/graph/graph.sqlite3").exists()
    with Embedded(folder=tmp_path, models=False) as server, bezial.Client(server.address, token) as ana:
        head = ana.read("team", "tally.md")
        assert head.version >= acknowledged
        assert head.content == f"The tally is kept on sheet {head.version}.\n"
        assert ana.read("team", "tally.md", 7).content == "The tally is kept on sheet 7.\n"
        assert ana.recall("team", "binder").facts[0].visibility == "private"
        assert ana.write("team", "tally.md", "Done.\n").version == head.version + 1
        assert ana.verify("team").problem is None


def test_a_backup_in_the_first_format_still_restores(tmp_path):
    """The files in format1/ stand for users' backups. Never make them again to pass this."""
    kept = Path(__file__).with_name("format1")
    backup.restore(kept / "backup.tar.gz", tmp_path / "data")
    with Embedded(folder=tmp_path, models=False, checkpoint_key="c" * 32) as server:
        ana, ben = server.client("ana"), server.client("ben")
        report = ben.verify("team", (kept / "team.checkpoint").read_text(encoding="utf-8"))
        assert (report.problem, report.versions) == (None, 7)
        assert [each.action for each in ana.history("team", "plan.md")] == [
            "write",
            "edit",
            "write",
            "revert",
        ]
        assert statuses(ana, "team") == {
            "Standup is at 09:00.": "withdrawn",
            "Standup is at 09:30.": "current",
            "Junk.": "withdrawn",
            "The kiln runs on gas.": "current",
            "The kiln is in Oslo.": "current",
        }
        retry = ben.write(
            "team", "ben/safe.md", "The key is in the shed.\n", grants=["cy"], request_id="first"
        )
        assert (retry.version, retry.sequence) == (1, 6)
        assert server.client("cy").read("team", "ben/safe.md").content == "The key is in the shed.\n"


def test_only_its_owner_may_read_a_backup(saved):
    assert stat.S_IMODE(saved[0].stat().st_mode) == 0o600


def test_an_empty_volume_is_filled_and_not_replaced(saved, tmp_path):
    (tmp_path / "lost+found").mkdir()
    inode = tmp_path.stat().st_ino
    backup.restore(saved[0], tmp_path)
    assert tmp_path.stat().st_ino == inode
    assert (tmp_path / "audit/audit.db").exists()


def test_nothing_is_overwritten(saved, tmp_path):
    backup.restore(saved[0], tmp_path / "data")
    with pytest.raises(StartupError, match="not empty"):
        backup.restore(saved[0], tmp_path / "data")
    with pytest.raises(StartupError, match="overwrites nothing"):
        backup.back_up(tmp_path / "data", saved[0])


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: data[: len(data) // 2],
        lambda data: data[:-6] + bytes([data[-6] ^ 1]) + data[-5:],
        lambda data: b"not an archive",
    ],
    ids=["cut short", "wrong checksum", "another file"],
)
def test_a_damaged_backup_restores_nothing(saved, tmp_path, damage):
    archive = tmp_path / "damaged.tar.gz"
    archive.write_bytes(damage(saved[0].read_bytes()))
    with pytest.raises(StartupError, match="not a whole Bezial backup"):
        backup.restore(archive, tmp_path / "data")
    assert list(tmp_path.iterdir()) == [archive]


def test_a_folder_without_a_log_is_not_backed_up(tmp_path):
    with pytest.raises(StartupError, match="no embedded log"):
        backup.back_up(tmp_path, tmp_path / "memory.tar.gz")
