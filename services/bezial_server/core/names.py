"""What ids and paths may look like."""

import re
import unicodedata

from bezial_server.core import errors, limits
from bezial_server.core.errors import Failure

# Holds attempts on spaces that do not exist. No valid id starts with an underscore.
SERVICE_LOG = "_service"

_ID = re.compile(r"[a-z0-9][a-z0-9._@-]{0,63}")
_REQUEST_ID = re.compile(rf"[ -~]{{1,{limits.REQUEST_ID_LENGTH}}}")
_CONTROL_OR_BACKSLASH = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\\]")


def quoted(text: str) -> str:
    """A caller's text, short and harmless enough for an error message."""
    return repr(text if len(text) <= 80 else text[:80] + "...")


def is_id(text: str) -> bool:
    return _ID.fullmatch(text) is not None


def check_id(what: str, text: str) -> str:
    if not is_id(text):
        raise Failure(
            errors.INVALID_ARGUMENT,
            f"{quoted(text)} is not a valid {what} id. "
            "Use 1 to 64 of a-z 0-9 . _ - @, starting with a letter or digit.",
        )
    return text


def check_request_id(text: str) -> str:
    if not _REQUEST_ID.fullmatch(text):
        raise Failure(
            errors.INVALID_ARGUMENT,
            f"A request id is at most {limits.REQUEST_ID_LENGTH} printable ASCII characters.",
        )
    return text


def normal_prefix(text: str) -> str:
    """The start of a path, in the form that paths are stored in."""
    # Normalising shortens text at most threefold, so anything longer is refused before that work.
    prefix = unicodedata.normalize("NFC", text) if len(text) <= 3 * limits.PATH_BYTES else text
    limits.check_size("path", len(prefix.encode()), limits.PATH_BYTES)
    if _CONTROL_OR_BACKSLASH.search(prefix):
        raise Failure(
            errors.INVALID_ARGUMENT,
            f"The path {quoted(text)} has a control character or a backslash. Put / between folders.",
        )
    return prefix


def normal_path(text: str) -> str:
    path = normal_prefix(text)
    if any(part in ("", ".", "..") for part in path.split("/")):
        raise Failure(
            errors.INVALID_ARGUMENT,
            f"The path {quoted(text)} has an empty, '.' or '..' part. Give one like notes/plan.md.",
        )
    return path
