"""Backing up a data folder while its server runs, and restoring it.

The log holds every version's bytes, so a backup is the log, the graph and the keys. Storage is left out:
a restored server replays it from the log.
"""

import gzip
import io
import os
import shutil
import sqlite3
import tarfile
import tempfile
import zlib
from contextlib import closing, suppress
from pathlib import Path

from bezial_server.core.errors import StartupError

_FORMAT = 1
_FORMAT_FILE = "bezial-backup-format"
_LOG = "audit/audit.db"
# The graph is copied before the log, so that it is never ahead of it.
_DATABASES = ("graph/graph.sqlite3", _LOG)
_KEYS = ("service.key", "token.key", "checkpoint.key")


def back_up(data_dir: Path, archive: Path) -> None:
    if not (data_dir / _LOG).exists():
        raise StartupError(f"{data_dir} holds no embedded log. Name the server's folder with --data-dir.")
    if archive.exists():
        raise StartupError(f"{archive} exists. Choose another name; a backup overwrites nothing.")
    try:
        with tempfile.TemporaryDirectory(dir=archive.parent, prefix=".bezial-backup-") as scratch:
            _write_archive(data_dir, Path(scratch)).rename(archive)
        _sync(archive.parent)
    except (OSError, sqlite3.Error) as error:
        raise StartupError(f"Cannot back up to {archive}: {error}") from error


def restore(archive: Path, data_dir: Path) -> None:
    existed = data_dir.exists()
    if existed and (not data_dir.is_dir() or {each.name for each in data_dir.iterdir()} - {"lost+found"}):
        raise StartupError(f"{data_dir} is not empty. Move it aside, or choose another --data-dir.")
    try:
        data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
        # The folder may be a mounted volume, which cannot be replaced, so its contents move in one by one.
        with tempfile.TemporaryDirectory(dir=data_dir, prefix=".bezial-restore-") as scratch:
            for part in sorted(_unpack(archive, Path(scratch) / "data").iterdir()):
                part.rename(data_dir / part.name)
        _sync(data_dir)
        _sync(data_dir.parent)
    except (tarfile.TarError, gzip.BadGzipFile, zlib.error, EOFError, ValueError) as error:
        raise StartupError(f"{archive} is not a whole Bezial backup: {error}") from error
    except OSError as error:
        raise StartupError(f"Cannot restore {archive}: {error}") from error
    finally:
        if not existed:
            with suppress(OSError):
                data_dir.rmdir()  # only if nothing was restored


def _write_archive(data_dir: Path, scratch: Path) -> Path:
    files = {_FORMAT_FILE: scratch / _FORMAT_FILE}
    files[_FORMAT_FILE].write_text(f"{_FORMAT}\n")
    files |= {name: data_dir / name for name in _KEYS if (data_dir / name).exists()}
    for name in _DATABASES:
        if (data_dir / name).exists():
            files[name] = scratch / Path(name).name
            with (
                closing(sqlite3.connect(data_dir / name)) as live,
                closing(sqlite3.connect(files[name])) as copy,
            ):
                live.backup(copy)
    draft = scratch / "archive"
    draft.touch(mode=0o600)
    with tarfile.open(draft, "w:gz", compresslevel=1) as tar:
        for name, file in files.items():
            tar.add(file.resolve(), name)
    _sync(draft)
    return draft


def _unpack(archive: Path, folder: Path) -> Path:
    folder.mkdir(mode=0o700)
    found: dict[str, Path] = {}
    with gzip.open(archive) as stream, tarfile.open(fileobj=stream, mode="r|") as tar:
        for member in tar:
            # Only known names are written, so nothing can land outside the folder.
            if member.isfile() and member.name in (_FORMAT_FILE, *_KEYS, *_DATABASES):
                file = found[member.name] = folder / member.name
                file.parent.mkdir(mode=0o700, exist_ok=True)
                file.touch(mode=0o600)
                with file.open("wb") as target:
                    shutil.copyfileobj(tar.extractfile(member) or io.BytesIO(), target)
                _sync(file)
        stream.read()  # gzip checks its checksum only at the end
    if not {_FORMAT_FILE, _LOG} <= found.keys():
        raise ValueError("it holds no log")
    if int(found[_FORMAT_FILE].read_text()) > _FORMAT:
        raise StartupError(f"{archive} is from a newer Bezial. Upgrade Bezial.")
    found[_FORMAT_FILE].unlink()
    for parent in {file.parent for file in found.values()}:
        _sync(parent)
    return folder


def _sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
