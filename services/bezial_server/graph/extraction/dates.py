"""Dates that can be read in only one way, and the span of time for which a statement holds."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date

MONTHS = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
_MONTH_NUMBERS = {name[:3]: number for number, name in enumerate(MONTHS, 1)}
_MONTH = "(?a:" + "|".join([*MONTHS, "sept", *_MONTH_NUMBERS]) + ")"
_ORDINAL = "(?:st|nd|rd|th)?"

_YEAR = re.compile(r"[0-9]{4}")
# Not within a path, a file's name or an id such as "build-2026-03-05".
_DATE = re.compile(
    rf"""(?<![\w/-]) (?:
        (?P<y1>[0-9]{{4}}) (?P<gap>[-/.]) (?P<m1>[0-9]{{1,2}}) (?P=gap) (?P<d1>[0-9]{{1,2}})
      | (?P<d2>[0-9]{{1,2}}) (?:{_ORDINAL}|\.) (?:\s+of\s+|\s+|-) (?P<m2>{_MONTH}) \.?,? (?:\s+|-)
        (?P<y2>[0-9]{{4}})
      | (?P<m3>{_MONTH}) \.? \s+ (?P<d3>[0-9]{{1,2}}) {_ORDINAL} (?:,\s*|\s+) (?P<y3>[0-9]{{4}})
    ) (?: (?=T[0-9]{{2}}:) | (?![\w/]|[-.]\w) )""",
    re.IGNORECASE | re.VERBOSE,
)
_LEAD = re.compile(
    r"\b(?:(?P<start>since|(?:starting\s|effective\s|valid\s)?from|as\sof)"
    r"|(?P<end>until|till)|(?P<to>to|through))"
    r":?\s++(?:the\s)?(?:(?:mon|tues|wednes|thurs|fri|satur|sun)day,?\s)?(?:\[\[)?\Z",
    re.IGNORECASE,
)
_LEAD_REACH = 40
_MOVED = re.compile(r"\b(?:move[ds]?|changed|shifted|slipped|pushed|postponed|rescheduled)\b", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Validity:
    start: date | None
    end: date | None
    rest: str  # the text without the phrases that gave the dates


def normalise_dates(text: str) -> str:
    """Rewrites each unambiguous date as YYYY-MM-DD. "05/03/2026" and "31 February 2026" stay as they are."""
    if not _YEAR.search(text):
        return text
    return _DATE.sub(lambda found: day.isoformat() if (day := _date(found)) else found[0], text)


def validity(text: str) -> Validity:
    """A date after "since", "from" or "as of" starts the span; one after "until" or "from ... to" ends it."""
    start = end = None
    kept, position = [], 0
    for found, day in _dates(text):
        lead = _LEAD.search(text, max(position, found.start() - _LEAD_REACH), found.start())
        if not lead:
            continue
        follows_start = start is not None and not text[position : lead.start()].strip()
        if lead["start"] and not start and not _is_old_value(text, lead, found):
            start = day
        elif not end and (lead["end"] or (lead["to"] and follows_start)):
            end = day
        else:
            continue
        kept.append(text[position : lead.start()].rstrip())
        position = found.end() + (2 if text.startswith("]]", found.end()) else 0)
    if start and end and end < start:
        return Validity(None, None, text)
    return Validity(start, end, "".join([*kept, text[position:]]))


def _is_old_value(text: str, lead: re.Match[str], found: re.Match[str]) -> bool:
    """In "the launch moved from 2026-03-05 to 2026-04-01" both dates are values."""
    return text.startswith(" to ", found.end()) and _MOVED.search(text, 0, lead.start()) is not None


def _dates(text: str) -> Iterator[tuple[re.Match[str], date]]:
    if _YEAR.search(text):
        for found in _DATE.finditer(text):
            if day := _date(found):
                yield found, day


def _date(found: re.Match[str]) -> date | None:
    month = int(found["m1"]) if found["m1"] else _MONTH_NUMBERS[(found["m2"] or found["m3"])[:3].lower()]
    year = int(found["y1"] or found["y2"] or found["y3"])
    try:
        return date(year, month, int(found["d1"] or found["d2"] or found["d3"]))
    except ValueError:
        return None
