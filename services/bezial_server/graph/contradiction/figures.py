"""Reads numbers, amounts, times and frequencies from a run of tokens."""

import re

from bezial_server.graph.contradiction import lexicon
from bezial_server.graph.contradiction.values import ORDINAL, PERIOD, RANGE, Moment, Quantity

# A value, and how many tokens it took.
Figure = tuple[Quantity | Moment, int]

LONGEST_FIGURE = 5
ORDINAL_ENDINGS = frozenset({"st", "nd", "rd", "th"})
MERIDIEMS = {"am": False, "a.m": False, "pm": True, "p.m": True}

_NUMBER = re.compile(r"-?[0-9]{1,18}(?:,[0-9]{3})*(?:\.[0-9]+)?")
_RELEASE = re.compile(r"v?([0-9]+(?:\.[0-9]+)*)")
_RANGE = re.compile(r"[0-9]+-[0-9]+")
_CLOCK = re.compile(r"([01]?[0-9]|2[0-3])(?:[:.]([0-5][0-9]))?(?::00)?")
_ISO_DATE = re.compile(r"([0-9]{4})-([0-9]{2})-([0-9]{2})")
_YEAR = re.compile(r"(?:19|20)[0-9]{2}")
_CURRENCY_SIGNS = frozenset("$€£¥₹")
_QUARTERS = {f"q{quarter}": quarter for quarter in range(1, 5)}
_NAMED_TIMES = {"noon": True, "midday": True, "midnight": False}
_TIMES_OVER = {"once": 1, "twice": 2}
_EACH = frozenset({"every", "each", "per"})
_BEFORE_A_YEAR = frozenset({"in", "by", "until", "since", "before", "after"})
_WEEKDAYS = lexicon.WEEKDAYS | {f"{day}s": n for day, n in lexicon.WEEKDAYS.items() if day.endswith("day")}
_OPENERS = frozenset().union(
    *(lexicon.NUMBERS, lexicon.ORDINALS, lexicon.MONTHS, lexicon.FREQUENCIES, lexicon.DAY_PARTS, _WEEKDAYS),
    *(_CURRENCY_SIGNS, _QUARTERS, _NAMED_TIMES, _TIMES_OVER, _EACH, ("a", "an")),
)


def may_open_figure(token: str) -> bool:
    return token in _OPENERS or token[0].isdigit() or (token[0] in "v-" and token[1:2].isdigit())


def read_figure(before: str, tokens: list[str], *, follows_amount: bool) -> Figure | None:
    """`tokens` are in lower case, and `before` is the one before them."""
    tokens = tokens + [""] * LONGEST_FIGURE
    return (
        _frequency(tokens, follows_amount)
        or _clock(before, tokens)
        or _day(before, tokens)
        or _ordinal(tokens)
        or _quantity(tokens, rough=before in ("about", "around"))
    )


def _number(token: str) -> float | None:
    if _NUMBER.fullmatch(token):
        return float(token.replace(",", ""))
    return lexicon.NUMBERS.get(token)


def _seconds(token: str) -> float | None:
    dimension, size = lexicon.UNITS.get(token, ("", 0))
    return size if dimension == "duration" else None


def _period(seconds: float, length: int, unit: float) -> Figure:
    return Quantity("", seconds / unit, PERIOD, unit), length


def _frequency(tokens: list[str], follows_amount: bool) -> Figure | None:
    first, second, third, fourth = tokens[:4]
    if seconds := lexicon.FREQUENCIES.get(first):
        return _period(seconds, 1, seconds)
    if first in _TIMES_OVER and (seconds := _seconds(third)):
        return _period(seconds / _TIMES_OVER[first], 3, seconds)
    if second == "times" and (times := _number(first)) and (seconds := _seconds(fourth)):
        return _period(seconds / times, 4, seconds)
    if (first in _EACH or (follows_amount and first in ("a", "an"))) and (seconds := _seconds(second)):
        return _period(seconds, 2, seconds)
    if (
        first in _EACH
        and (seconds := _seconds(third))
        and (count := 2 if second == "other" else _number(second))
    ):
        return _period(seconds * count, 3, seconds)
    return None


def _clock(before: str, tokens: list[str]) -> Figure | None:
    first, second = tokens[:2]
    if first in _NAMED_TIMES:
        return Moment.at(0, 0, _NAMED_TIMES[first]), 1
    if first in lexicon.DAY_PARTS and (before in _WEEKDAYS or (before == "the" and not second)):
        return Moment(afternoon=lexicon.DAY_PARTS[first]), 1
    found = _CLOCK.fullmatch(str(lexicon.NUMBERS.get(first, first)))
    if not found:
        return None
    hour, minute = int(found[1]), int(found[2] or 0)
    if second in MERIDIEMS or second == "noon":
        return Moment.at(hour, minute, MERIDIEMS.get(second, True)), 2
    is_bare_hour = before == "at" and "." not in first and (not second or second in lexicon.GLUE | {"now"})
    if ":" in first or is_bare_hour:
        return Moment.at(hour, minute, hour > 12 if hour > 12 or first[0] == "0" else None), 1
    return None


def _day_of_month(tokens: list[str]) -> tuple[int, int] | None:
    first, second = tokens[:2]
    if first.isdecimal() and len(first) <= 2 and 1 <= int(first) <= 31 and second not in MERIDIEMS:
        return int(first), 2 if second in ORDINAL_ENDINGS else 1
    return None


def _day(before: str, tokens: list[str]) -> Figure | None:
    first = tokens[0]
    if found := _ISO_DATE.fullmatch(first):
        return Moment(year=int(found[1]), month=int(found[2]), day=int(found[3])), 1
    if first in _WEEKDAYS:
        return Moment(weekday=_WEEKDAYS[first]), 1
    if first in _QUARTERS:
        return Moment(quarter=_QUARTERS[first]), 1
    if first in lexicon.MONTHS:
        day, length = _day_of_month(tokens[1:]) or (None, 0)
        return Moment(month=lexicon.MONTHS[first], day=day), 1 + length
    if _YEAR.fullmatch(first) and (
        before in _BEFORE_A_YEAR or before in lexicon.MONTHS or before in _QUARTERS
    ):
        return Moment(year=int(first)), 1
    if numbered := _day_of_month(tokens):
        day, length = numbered
        gap = tokens[length] == "of"
        if month := lexicon.MONTHS.get(tokens[length + gap]):
            return Moment(month=month, day=day), length + gap + 1
        if length == 2 and (not tokens[2] or tokens[2] in lexicon.GLUE | lexicon.REVISERS):
            return Moment(day=day), 2
    return None


def _ordinal(tokens: list[str]) -> Figure | None:
    first, second = tokens[:2]
    if first in lexicon.ORDINALS and second in lexicon.NUMBERED:
        return Quantity(str(lexicon.ORDINALS[first]), lexicon.ORDINALS[first], ORDINAL), 1
    if second in ORDINAL_ENDINGS and (place := _number(first)):
        return Quantity(first, place, ORDINAL), 2
    return None


def _quantity(tokens: list[str], *, rough: bool) -> Figure | None:
    if tokens[0] in ("a", "an"):
        return (Quantity("1", 1, "duration", unit, rough), 2) if (unit := _seconds(tokens[1])) else None
    sign = tokens[0] if tokens[0] in _CURRENCY_SIGNS else ""
    length = 2 if sign else 1
    digits = tokens[length - 1]
    amount = _number(digits)
    if _RANGE.fullmatch(digits):
        return Quantity(digits, None, RANGE), length
    if amount is None:
        release = _RELEASE.fullmatch(digits)
        return (Quantity(release[1], None), length) if release else None
    multiplier = 1e6 if sign and tokens[length] == "m" else lexicon.MULTIPLIERS.get(tokens[length])
    if multiplier:
        amount, length = amount * multiplier, length + 1
    if multiplier or not digits.replace(".", "").isdecimal():
        digits = f"{amount:.18g}"
    if sign:
        return Quantity(digits, amount, *lexicon.UNITS[sign], rough), length
    if tokens[length] in lexicon.UNITS:
        return Quantity(digits, amount, *lexicon.UNITS[tokens[length]], rough), length + 1
    return Quantity(digits, amount, rough=rough), length
