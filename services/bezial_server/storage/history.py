"""The rules of order and of segments, for every backend."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from hashlib import sha256
from typing import Protocol

from bezial_server.core import errors
from bezial_server.core.errors import Failure
from bezial_server.storage.store import Key, Segment, Version, Write, behind, damaged

# Segments merge like the digits of a counter in this base. Readers follow what is stored, so it can change.
_FAN_OUT = 4


class History(Protocol):
    """One object's versions, as a backend shows them to one call."""

    key: Key

    def expects(self, number: int) -> bool:
        """Whether that version is probably stored. It must cost nothing to ask."""

    def find(self, number: int) -> Version | None: ...

    def load(self, numbers: Sequence[int]) -> Mapping[int, Segment]:
        """Raises STORAGE_BEHIND if one of them is absent."""

    def add(self, segment: Segment) -> Version:
        """Stores a version unless its number is taken. Returns the version that has the number."""


def apply(history: History, writes: Iterable[Write]) -> None:
    """Adds versions in order, and notes on each write why it failed, if it did."""
    outage = None
    for write in writes:
        if outage:
            write.failure = outage
            continue
        try:
            _put(history, write)
        except Failure as failure:
            write.failure = failure
            if failure.reason == errors.UNAVAILABLE:
                outage = failure


def read(history: History, number: int) -> bytes:
    chain = list(_chain(history, (number,), above=0))
    data = b"".join(segment.data for segment in reversed(chain))
    if sha256(data).digest() != chain[0].version.sha256:
        raise damaged(f"version {number} of {history.key.path!r} does not match its hash")
    return data


def _put(history: History, write: Write) -> None:
    if not write.append and sha256(write.data).digest() != write.sha256:
        raise Failure(errors.INVALID_ARGUMENT, "The data does not match its sha256.")
    stored = history.find(write.version) if history.expects(write.version) else None
    if stored is None:
        stored = history.add(_segment(history, write))
    if stored.sha256 != write.sha256:
        raise Failure(
            errors.DATA_LOSS,
            f"Storage holds other content as version {write.version} of {history.key.path!r}.",
        )


def _segment(history: History, write: Write) -> Segment:
    if write.version > 1:
        previous = history.find(write.version - 1)
        if previous is None:
            raise behind(history.key, write.version - 1)
        if write.append:
            return _appended(history, previous, write)
    return Segment(Version(write.version, write.sha256, ()), write.data)


def _appended(history: History, previous: Version, write: Write) -> Segment:
    """Every 4th version takes in the three before it, every 16th the fifteen before it, and so on."""
    bases = (*previous.bases, previous.number)
    pieces = [write.data]
    # The whole version at the start of the chain may be large, and is never copied.
    kept = max(write.version - _span(write.version), bases[0])
    for merged in _chain(history, bases, above=kept):
        pieces.append(merged.data)
        bases = merged.version.bases
    return Segment(Version(write.version, write.sha256, bases), b"".join(reversed(pieces)))


def _span(number: int) -> int:
    span = 1
    while number % (span * _FAN_OUT) == 0:
        span *= _FAN_OUT
    return span


def _chain(history: History, bases: tuple[int, ...], *, above: int) -> Iterator[Segment]:
    """The segments of version `bases[-1]` that are newer than `above`, newest first.

    Each link is taken from the segment just read: a replay may have stored a base in another shape.
    """
    loaded: Mapping[int, Segment] = {}
    while bases and bases[-1] > above:
        if bases[-1] not in loaded:
            loaded = history.load([number for number in bases if number > above])
        segment = loaded[bases[-1]]
        yield segment
        bases = segment.version.bases
