"""Keeping two servers from sharing an embedded store."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from bezial_server.core.errors import StartupError


@contextmanager
def claim_store(data_dir: Path, name: str) -> Iterator[Path]:
    """Yields the store's own folder, which no other process can claim until this one lets go or dies."""
    folder = data_dir / name
    lock = FileLock(data_dir / f"{name}.lock", blocking=False)
    try:
        data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
        lock.acquire()
        folder.mkdir(exist_ok=True)
    except Timeout:
        raise StartupError(
            f"Another Bezial server is using {data_dir}. Stop it, or choose another --data-dir."
        ) from None
    except OSError as error:
        raise StartupError(f"Cannot use {folder}: {error.strerror}. Choose another --data-dir.") from error
    try:
        yield folder
    finally:
        lock.release()
