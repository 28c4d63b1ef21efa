"""What an import or an export did, and what it left out."""

from collections.abc import Callable
from dataclasses import dataclass, field
from enum import StrEnum, auto

# Called with the number of files dealt with, and the number in all.
Progress = Callable[[int, int], None]


class Reason(StrEnum):
    ATTACHMENT = auto()
    HIDDEN = auto()
    LINK = auto()
    NOT_UTF8 = auto()
    TOO_LARGE = auto()
    BAD_NAME = auto()
    SAME_NAME = auto()
    FILE_ERROR = auto()
    DENIED = auto()
    CONFLICT = auto()
    REFUSED = auto()


# An ordinary vault has these, and they are not notes.
_EXPECTED = {Reason.ATTACHMENT, Reason.HIDDEN, Reason.LINK}


class Omitted(Exception):
    """One file is left out; the others go on."""

    def __init__(self, reason: Reason, message: str) -> None:
        super().__init__(message)
        self.reason = reason


@dataclass(frozen=True, slots=True)
class Omission:
    path: str
    reason: Reason
    message: str


@dataclass(frozen=True, slots=True)
class Remark:
    path: str
    message: str


@dataclass
class Report:
    created: int = 0
    updated: int = 0
    unchanged: int = 0
    left_out: list[Omission] = field(default_factory=list)
    remarks: list[Remark] = field(default_factory=list)

    @property
    def complete(self) -> bool:
        return all(omission.reason in _EXPECTED for omission in self.left_out)

    def leave_out(self, path: str, reason: Reason, message: str) -> None:
        # A file's name may hold bytes that are not text.
        self.left_out.append(Omission(path.encode(errors="backslashreplace").decode(), reason, message))

    def remark(self, path: str, message: str) -> None:
        self.remarks.append(Remark(path, message))
