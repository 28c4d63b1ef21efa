"""The server's secrets: each is a setting, or else is generated once in the data folder."""

import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path

from bezial_server.core.errors import StartupError
from bezial_server.runtime.settings import Settings

_SHORTEST_SECRET = 32


def service_credential(settings: Settings) -> str:
    return _secret(settings.service_credential, settings.data_dir / "service.key")


def token_key(settings: Settings) -> str:
    return _secret(settings.token_key, settings.data_dir / "token.key")


def accepted_token_keys(settings: Settings) -> list[str]:
    old = filter(None, map(str.strip, (settings.old_token_keys or "").split(",")))
    return [token_key(settings), *(_secret(key, settings.data_dir / "token.key") for key in old)]


def checkpoint_key(settings: Settings) -> str:
    return _secret(settings.checkpoint_key, settings.data_dir / "checkpoint.key")


def _secret(given: str | None, file: Path) -> str:
    try:
        secret = given or _generated(file)
    except OSError as error:
        raise StartupError(f"Cannot use {file}: {error.strerror}. Choose another --data-dir.") from error
    if len(secret) < _SHORTEST_SECRET:
        raise StartupError(
            f"The {file.stem} secret needs at least {_SHORTEST_SECRET} characters. "
            "Make one with: openssl rand -hex 32"
        )
    return secret


def _generated(file: Path) -> str:
    if not file.exists():
        file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile("w", dir=file.parent) as draft:
            draft.write(secrets.token_hex(32))
            draft.flush()
            os.fsync(draft.fileno())
            # Linking fails if the name exists, so processes that start together agree on one secret.
            with suppress(FileExistsError):
                os.link(draft.name, file)
    return file.read_text().strip()
