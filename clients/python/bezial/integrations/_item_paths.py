"""Where a LangGraph item is kept: a folder for each label of its namespace, and a file named by its key.

Paths are limited and labels and keys are not. A name that does not fit is cut and its file is marked with
`~` and a hash; only the document's title then gives it in full. Stored paths depend on every constant here.
"""

import hashlib
import re
import unicodedata
from typing import NamedTuple
from urllib.parse import unquote

Namespace = tuple[str, ...]

_NAME_BYTES = 80
_FOLDER_BYTES = 240
_EMPTY = "%"
# What a path cannot hold, what a disk would refuse or hide after an export, and this module's own marks.
_UNSAFE = re.compile(r'[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff%~/\\:*?"<>|]|\A[. ]|[. ]\Z')
_NOT_ASCII = re.compile(r"[^\x00-\x7f]")


class ItemName(NamedTuple):
    namespace: Namespace
    key: str

    @classmethod
    def from_title(cls, title: str) -> "ItemName":
        return _name_of(title.split(" / "))

    @classmethod
    def from_path(cls, path: str) -> "ItemName":
        """Right only if the path is not cut."""
        return _name_of(path.removesuffix(".md").split("/"))

    def title(self) -> str:
        return " / ".join(map(_escaped, (*self.namespace, self.key)))

    def path(self) -> str:
        path = folder_of(self.namespace) + _cut(_escaped(self.key))
        if path != self.title().replace(" / ", "/"):
            path += "~" + hashlib.sha256(self.title().encode()).hexdigest()[:32]
        return path + ".md"


def is_cut(path: str) -> bool:
    return "~" in path


def folder_of(namespace: Namespace) -> str:
    """The path of every item in or below the namespace starts with this."""
    folder = ""
    for label in namespace:
        deeper = folder + _cut(_escaped(label)) + "/"
        if len(deeper.encode()) > _FOLDER_BYTES:
            break
        folder = deeper
    return folder


def _name_of(parts: list[str]) -> ItemName:
    *labels, key = map(_unescaped, parts)
    return ItemName(tuple(labels), key)


def _escaped(name: str) -> str:
    escaped = _UNSAFE.sub(_percent, name)
    # The server normalises paths, which would make one item of two spellings.
    if not unicodedata.is_normalized("NFC", escaped):
        escaped = _NOT_ASCII.sub(_percent, escaped)
    return escaped or _EMPTY


def _percent(found: re.Match[str]) -> str:
    return "".join(f"%{byte:02X}" for byte in found[0].encode(errors="surrogatepass"))


def _unescaped(part: str) -> str:
    try:
        return "" if part == _EMPTY else unquote(part, errors="surrogatepass")
    except UnicodeDecodeError:  # someone else's file, which is no item's path
        return part


def _cut(part: str) -> str:
    return part.encode()[:_NAME_BYTES].decode(errors="ignore")
