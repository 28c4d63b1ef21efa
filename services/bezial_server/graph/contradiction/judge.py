"""Decides whether two assertions cannot both hold, from those two alone."""

import re
from dataclasses import dataclass

from bezial_server.graph.models.types import Entailment

_MEASUREMENT = re.compile(r"(.{1,80}?) is (?:at |on )?(\d[\d:.,]*?)\.?")


@dataclass(frozen=True, slots=True)
class Assertion:
    """One sentence, list item or table row. `context` is its heading or table header, often empty."""

    author: str
    text: str
    context: str


def blocking_keys(assertion: Assertion) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The keys to file an assertion under, and the keys under which its rivals are filed."""
    match = _MEASUREMENT.fullmatch(assertion.text)
    keys = (f"{assertion.context}|{match[1]}".casefold(),) if match else ()
    return keys, keys


class Judge:
    def __init__(self, entailment: Entailment | None) -> None:
        self._entailment = entailment
        self.name = "rules-0"

    def contradicts(self, earlier: Assertion, later: Assertion) -> bool:
        keys = blocking_keys(earlier)
        return any(keys) and keys == blocking_keys(later) and earlier.text != later.text
