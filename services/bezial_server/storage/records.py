"""The line that both stored formats are made of: `["<CRC-32 of the object>",{...}]`."""

import json
from typing import Any
from zlib import crc32

from bezial_server.storage.store import Version, damaged

Record = dict[str, Any]

_OBJECT = slice(len('["00000000",'), -len("]"))
_to_json = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


def encode(record: Record) -> bytes:
    """The record's line, without a line end."""
    return _framed(_to_json(record).encode())


def decode(line: bytes, where: str) -> Record:
    if not line[_OBJECT] or _framed(line[_OBJECT]) != line:
        raise damaged(f"a record in {where} fails its checksum")
    record: Record = json.loads(line[_OBJECT])
    return record


def from_version(version: Version) -> Record:
    return {"version": version.number, "sha256": version.sha256.hex(), "bases": version.bases}


def to_version(record: Record, number: int, where: str) -> Version:
    if record.get("version") != number:
        raise damaged(f"{where} has another record in the place of version {number}")
    return Version(number, bytes.fromhex(record["sha256"]), tuple(record["bases"]))


def checked_data(record: Record, data: bytes, where: str) -> bytes:
    """Checking each segment keeps a merge from copying damage into a new one."""
    if len(data) != record["size"] or crc32(data) != record["crc32"]:
        raise damaged(f"{where} fails its checksum")
    return data


def describe_data(data: bytes) -> Record:
    return {"size": len(data), "crc32": crc32(data)}


def _framed(text: bytes) -> bytes:
    return b'["%08x",%b]' % (crc32(text), text)
