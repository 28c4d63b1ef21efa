"""Changing one part of a document's text."""

from bezial_server.core import errors
from bezial_server.core.errors import Failure

_BYTE_ORDER_MARK = "\ufeff"


def replace_once(document: str, old: str, new: str) -> str:
    if not old:
        raise Failure(errors.INVALID_ARGUMENT, "Give the text to replace, or a line to insert after.")
    if _line_ending(document) == "\r\n":
        # Callers quote lines with \n, whichever way the file was saved.
        old, new = _with_crlf(old) if _with_crlf(old) in document else old, _with_crlf(new)
    start = document.find(old)
    if start < 0:
        raise Failure(
            errors.EDIT_MISMATCH, "The text to replace is not in the document. Read it again.", matches=0
        )
    if document.find(old, start + 1) >= 0:
        matches = max(2, document.count(old))  # count() misses matches that overlap
        raise Failure(
            errors.EDIT_MISMATCH,
            f"The text to replace occurs {matches} times. Include more of what surrounds it.",
            matches=matches,
        )
    return document[:start] + new + document[start + len(old) :]


def insert_lines(document: str, after_line: int, text: str) -> str:
    mark = _BYTE_ORDER_MARK if document.startswith(_BYTE_ORDER_MARK) else ""
    rest = document.removeprefix(mark)
    line_count = rest.count("\n") + (rest[-1:] not in ("", "\n"))
    if not 0 <= after_line <= line_count:
        raise Failure(
            errors.EDIT_MISMATCH, f"The line must be from 0 to {line_count}, the document's last.", matches=0
        )
    ending = _line_ending(rest)
    text = text if text.endswith("\n") else text + "\n"
    text = _with_crlf(text) if ending == "\r\n" else text
    parts = rest.split("\n", after_line)
    if len(parts) <= after_line:
        return document + ending + text
    return mark + rest[: len(rest) - len(parts[-1])] + text + parts[-1]


def _line_ending(document: str) -> str:
    return "\r\n" if document[: document.find("\n") + 1].endswith("\r\n") else "\n"


def _with_crlf(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\n", "\r\n")
