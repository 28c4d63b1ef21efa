"""The pieces that a document is cut into."""

from dataclasses import dataclass
from enum import StrEnum


@dataclass(frozen=True, slots=True)
class Section:
    """One heading's text, or one `add`. Sections with equal `key` parse alike, wherever they stand."""

    key: str
    heading: str
    text: str
    line: int  # of its first line in the text that was split, from 1
    references: tuple[tuple[str, str], ...] = ()  # the label and destination of each link definition it uses
    coarse: bool = False  # past a bound: cut into plain text, not parsed


class StatementKind(StrEnum):
    PROSE = "prose"
    HEADING = "heading"
    ITEM = "item"
    ROW = "row"
    PROPERTY = "property"  # from front matter
    CODE = "code"


@dataclass(frozen=True, slots=True)
class Link:
    """A link as written. It is resolved per caller, among the documents that the caller sees."""

    target: str  # without alias or anchor; percent-escapes decoded
    anchor: str
    label: str
    wiki: bool


@dataclass(frozen=True, slots=True)
class Statement:
    text: str
    kind: StatementKind
    context: str  # the heading, parent item or table header that it needs to be understood
    line_offset: int  # lines after its section's first
    links: tuple[Link, ...] = ()
    coarse: bool = False  # a stretch of text past a bound, not worth reading closely
