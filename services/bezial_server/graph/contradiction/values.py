"""The values that a statement can give, and when two of them rule each other out."""

import math
from dataclasses import dataclass
from enum import Enum, auto

from bezial_server.graph.contradiction import lexicon

PERIOD = "period"
ORDINAL = "ordinal"
RANGE = "range"
PLACE = "place"
_NATIONALITY = "nationality"
_HALF_DAY = 12 * 60
_CONVERSION_SLACK = 0.1  # four weeks is a month, and 1024 MB is a GB
_ROUGH_SLACK = 0.25
_SHORTEST_ABBREVIATION = 3


class Verdict(Enum):
    COMPATIBLE = auto()
    CONTRADICTORY = auto()
    # These two are for the model to settle.
    IF_OPPOSED = auto()
    IF_PARAPHRASED = auto()


@dataclass(frozen=True, slots=True)
class Quantity:
    digits: str
    amount: float | None  # None for "2.8.1"
    dimension: str = ""  # empty for a bare number
    unit: float = 1
    rough: bool = False
    per: float | None = None  # seconds

    def __str__(self) -> str:
        return (
            f"{self.amount * self.unit:.12g}{self.dimension}"
            if self.dimension and self.amount
            else self.digits
        )

    def differs_from(self, other: "Quantity") -> bool:
        if self.per and other.per and self.per != other.per:
            return False
        if not self.dimension and _is_same_release(self.digits, other.digits):
            return False
        if self.amount is None or other.amount is None:
            return self.digits != other.digits
        slack = _ROUGH_SLACK if self.rough or other.rough else 1e-12
        if self.unit != other.unit:
            slack = max(slack, _CONVERSION_SLACK)
        return not math.isclose(self.amount * self.unit, other.amount * other.unit, rel_tol=slack)


def _is_same_release(one: str, other: str) -> bool:
    return f"{one}.".startswith(f"{other}.") or f"{other}.".startswith(f"{one}.")


@dataclass(frozen=True, slots=True)
class Moment:
    """As much of a date and time as was written."""

    year: int | None = None
    quarter: int | None = None
    month: int | None = None
    day: int | None = None
    weekday: int | None = None
    minute: int | None = None  # within its half of the day
    afternoon: bool | None = None

    @staticmethod
    def at(hour: int, minute: int, afternoon: bool | None) -> "Moment":
        return Moment(minute=(hour * 60 + minute) % _HALF_DAY, afternoon=afternoon)

    def _parts(self) -> tuple[int | None, ...]:
        return self.year, self.quarter, self.month, self.day, self.weekday, self.minute, self.afternoon

    def __str__(self) -> str:
        return "/".join("" if part is None else str(part) for part in self._parts())

    def joined(self, other: "Moment") -> "Moment | None":
        """The one moment that both are parts of, unless both give the same part."""
        pairs = list(zip(self._parts(), other._parts(), strict=True))
        if any(None not in pair for pair in pairs[:-1]):
            return None
        year, quarter, month, day, weekday, minute, half = (b if a is None else a for a, b in pairs)
        return Moment(year, quarter, month, day, weekday, minute, None if half is None else bool(half))

    def differs_from(self, other: "Moment") -> bool:
        return any(None not in (a, b) and a != b for a, b in zip(self._parts(), other._parts(), strict=True))


class Style(Enum):
    PROPER = auto()  # "Redis"
    BARE = auto()  # "gas", "marketing"
    DESCRIPTION = auto()  # "the top drawer", which may be "the kitchen drawer" too


@dataclass(frozen=True, slots=True)
class Name:
    roots: tuple[str, ...]
    style: Style = Style.PROPER
    kind: str = ""  # such as "datastore" or "place", if the word lists know the name

    @staticmethod
    def of(roots: tuple[str, ...], style: Style) -> "Name":
        whole = " ".join(roots)
        if whole in lexicon.ENCLOSING_PLACE or whole in lexicon.REGIONS:
            kind = PLACE
        elif roots[-1] in lexicon.NATIONALITIES:
            kind = _NATIONALITY
        else:
            kind = lexicon.KINDS.get(whole) or lexicon.KINDS.get(roots[0], "")
        return Name(roots, Style.PROPER if kind else style, kind)

    def __str__(self) -> str:
        return " ".join(self.roots)

    def against(self, other: "Name") -> Verdict:
        if self.style is not other.style or _are_unlike(self, other):
            return Verdict.COMPATIBLE
        if any(_may_stand_for(*pair) or _may_enclose(*pair) for pair in ((self, other), (other, self))):
            return Verdict.COMPATIBLE
        return Verdict.IF_OPPOSED if self.style is Style.DESCRIPTION else Verdict.CONTRADICTORY


def _may_stand_for(short: Name, full: Name) -> bool:
    """Whether one is a part of the other, or an abbreviation of it."""
    if all(any(_abbreviates(part, word) for word in full.roots) for part in short.roots):
        return True
    letters = "".join(short.roots).replace(".", "").replace("-", "")
    initials = "".join(root[0] for root in full.roots)
    is_acronym = len(initials) > 1 and letters.startswith(initials) and len(letters) <= len(initials) + 1
    return is_acronym or letters == "".join(full.roots).replace("-", "")


def _abbreviates(part: str, word: str) -> bool:
    if word in (part, lexicon.NICKNAMES.get(part)):
        return True
    if part[:1].isdigit() and word.startswith(f"{part}."):  # Python 3 and Python 3.13
        return True
    if len(part) < _SHORTEST_ABBREVIATION or not word.startswith(part):
        return False
    if part in lexicon.KINDS and word in lexicon.KINDS:  # Java and JavaScript
        return False
    return word.isalpha() or word[len(part)] in "-./"


def _are_unlike(one: Name, other: Name) -> bool:
    kinds = {one.kind, other.kind}
    if len(kinds) == 1:
        return False
    return "" not in kinds or _NATIONALITY in kinds or ("cloud" in kinds and _has_digit(one, other))


def _has_digit(*names: Name) -> bool:
    """A cloud's regions and machines have names such as "eu-west-2"."""
    return any(character.isdigit() for name in names for character in str(name))


def _may_enclose(outer: Name, inner: Name) -> bool:
    region, place = str(outer), str(inner)
    if region not in lexicon.REGIONS:
        return False
    if inner.kind != PLACE:
        return region not in lexicon.CITIES
    while place and place != region:
        place = lexicon.ENCLOSING_PLACE.get(place, "")
    return bool(place)


Value = Quantity | Moment | Name


def compare(one: Value, other: Value) -> Verdict:
    match one, other:
        case Name(), Name():
            return one.against(other)
        case Quantity(), Quantity() if one.differs_from(other):
            return Verdict.CONTRADICTORY
        case Moment(), Moment() if one.differs_from(other):
            return Verdict.CONTRADICTORY
    return Verdict.COMPATIBLE
