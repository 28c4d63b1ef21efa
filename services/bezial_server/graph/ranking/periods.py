"""The day, month or year that a query names."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from bezial_server.graph.extraction.dates import MONTHS
from bezial_server.graph.ranking.arrays import Integers
from bezial_server.graph.ranking.terms import Word

_LEADS = frozenset(["in", "during", "of", "early", "mid", "late"])
_YEARS = range(1900, 2200)
_DAYS = range(1, 32)


@dataclass(frozen=True, slots=True)
class Period:
    """Without a year, it comes round every year."""

    year: int | None
    month: int | None
    day: int | None

    def days_after(self, dates: NDArray[np.datetime64]) -> Integers:
        """Zero for a date within the period, and negative for one before it."""
        years = dates.astype("datetime64[Y]") if self.year is None else np.datetime64(str(self.year), "Y")
        month = np.asarray(years).astype("datetime64[M]") + np.timedelta64((self.month or 1) - 1, "M")
        first = month.astype("datetime64[D]") + np.timedelta64((self.day or 1) - 1, "D")
        next_month = month + np.timedelta64(1 if self.month else 12, "M")
        last = first if self.day else next_month.astype("datetime64[D]") - np.timedelta64(1, "D")
        return np.asarray(dates - np.minimum(np.maximum(dates, first), last), dtype=np.int64)

    @property
    def spelling(self) -> str:
        """As the tokeniser writes the dates in a note."""
        parts = (self.month and MONTHS[self.month - 1], self.day, self.year)
        return " ".join(str(part) for part in parts if part)


def named_period(words: list[Word]) -> Period | None:
    """The first of "March 5 2026", "5 March", "March 2026", "in March" or "in 2026" that occurs."""
    spellings = ["", *(word.spelling for word in words), "", ""]
    for before, word, after, later in zip(*(spellings[skip:] for skip in range(4)), strict=False):
        if word in MONTHS:
            day = _number(after, _DAYS) or _number(before, _DAYS)
            year = _number(after, _YEARS) or (_number(later, _YEARS) if day else None)
            if day or year or before in _LEADS:
                return Period(year, MONTHS.index(word) + 1, day)
        elif before in _LEADS and (year := _number(word, _YEARS)):
            return Period(year, None, None)
    return None


def _number(spelling: str, allowed: range) -> int | None:
    digits = spelling[:-2] if spelling.endswith(("st", "nd", "rd", "th")) else spelling
    return int(digits) if len(digits) <= 4 and digits.isdecimal() and int(digits) in allowed else None
