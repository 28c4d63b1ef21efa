"""Finds the claims that may contradict a claim, and has them judged."""

import hashlib
import logging
from array import array
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bezial_server.graph.contradiction.analysis import claims_of
from bezial_server.graph.contradiction.judge import Assertion, Judge, blocking_keys
from bezial_server.graph.ranking.arrays import Integers
from bezial_server.graph.records import Claim, Content

_log = logging.getLogger(__name__)


class Filing(NamedTuple):
    filed_under: tuple[str, ...] = ()
    looks_in: tuple[str, ...] = ()
    gist: int = 0


class Docket:
    """It only grows, so queries may read it while a turn files more."""

    def __init__(self, judge: Judge) -> None:
        self._judge = judge
        self._filed: dict[str, array[int]] = {}

    def file(self, claim: Claim) -> None:
        for key in claim.filed_under:
            self._filed.setdefault(key, array("q")).append(claim.number)

    def under(self, key: str, start: int = 0) -> Sequence[int]:
        """The claims filed under the key, oldest first, without the first `start` of them."""
        return self._filed[key][start:] if key in self._filed else ()

    def latest(self, keys: Sequence[str], most: int) -> list[int]:
        """Newest first."""
        return sorted({number for key in keys for number in self.under(key, -most)}, reverse=True)[:most]

    def all(self, keys: Sequence[str]) -> Integers:
        found = [np.array(some, np.int64) for key in keys if (some := self.under(key))]
        return found[0] if len(found) == 1 else np.unique(np.concatenate([np.empty(0, np.int64), *found]))

    def contradict(self, one: Content, other: Content) -> bool:
        try:
            return self._judge.contradicts(_assertion(one), _assertion(other))
        except Exception:
            _log.exception("A pair of facts could not be judged, and counts as no contradiction.")
            return False


def filing_of(content: Content) -> Filing:
    if content.judged_context is None:
        return Filing()
    try:
        filed_under, looks_in = blocking_keys(_assertion(content))
        said = ascii(claims_of(content.author, content.text, content.judged_context))
    except Exception:
        _log.exception("A fact could not be read for contradictions, and is compared with no other.")
        return Filing()
    gist = int.from_bytes(hashlib.blake2b(said.encode(), digest_size=8).digest(), signed=True)
    return Filing(filed_under, looks_in, gist)


def _assertion(content: Content) -> Assertion:
    return Assertion(content.author, content.text, content.judged_context or "")
