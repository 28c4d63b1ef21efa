"""File names for documents: distinct and valid on Linux, macOS and Windows alike."""

import hashlib
import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from itertools import count
from pathlib import PurePosixPath
from typing import NamedTuple

from bezial_server.folders.manifest import MANIFEST_NAME

_NAME_BYTES = 255
_SUFFIX_BYTES = 16
_UNPORTABLE = re.compile(
    r"""
    [<>:"|?*\\\x00-\x1f] | [. ]\Z
    # A member could otherwise plant .git/config or .bashrc in the folder of whoever exports.
    | \A\.
    # The first letter of a Windows device's name.
    | \A (?= (?: con | prn | aux | nul | conin\$ | conout\$ | (?:com|lpt)[0-9¹²³] ) [ ]* (?:\.|\Z) ) .
    """,
    re.IGNORECASE | re.VERBOSE,
)


class _Node(NamedTuple):
    path: str
    is_file: bool


def folded(name: str) -> str:
    """Equal for names that some file system takes for one."""
    return unicodedata.normalize("NFD", unicodedata.normalize("NFD", name).upper().casefold())


def assign_files(paths: Iterable[str], earlier: Mapping[str, str]) -> dict[str, str]:
    """A file for each path. `earlier` maps paths to the files that they have in this folder already."""
    paths = list(paths)
    files: dict[_Node, str] = {}
    for path, file in earlier.items():
        if path.count("/") == file.count("/") and all(map(_is_portable, file.split("/"))):
            files.update(zip(_nodes(path), (node.path for node in _nodes(file)), strict=True))
    taken = {folded(file) for file in (*files.values(), *earlier.values())}
    for node in sorted({node for path in paths for node in _nodes(path)} - files.keys(), key=_turn):
        parent, _, name = node.path.rpartition("/")
        folder = files[_Node(parent, False)] + "/" if parent else ""
        choices = (folder + choice for choice in _choices(name, node))
        files[node] = next(file for file in choices if folded(file) not in taken)
        taken.add(folded(files[node]))
    return {path: files[_Node(path, True)] for path in paths}


def _nodes(path: str) -> list[_Node]:
    folders = [_Node(path[: slash.start()], False) for slash in re.finditer("/", path)]
    return [*folders, _Node(path, True)]


def _turn(node: _Node) -> tuple[int, bool, bool, str]:
    """Parents choose first; then names that need no change; then folders before files."""
    return node.path.count("/"), not _is_portable(node.path.rpartition("/")[2]), node.is_file, node.path


def _is_portable(name: str) -> bool:
    fits = 0 < len(name.encode()) <= _NAME_BYTES
    return fits and not _UNPORTABLE.search(name) and folded(name) != MANIFEST_NAME


def _choices(name: str, node: _Node) -> Iterator[str]:
    escaped = _UNPORTABLE.sub(lambda match: f"%{ord(match[0]):02X}", name)
    if _is_portable(escaped):
        yield escaped
    suffix = PurePosixPath(escaped).suffix if node.is_file else ""
    suffix = suffix if len(suffix.encode()) <= _SUFFIX_BYTES else ""
    stem = escaped.removesuffix(suffix).encode()
    for attempt in count():
        ending = "~" + hashlib.sha256(f"{attempt}/{node.path}".encode()).hexdigest()[:8] + suffix
        yield stem[: _NAME_BYTES - len(ending.encode())].decode(errors="ignore") + ending
