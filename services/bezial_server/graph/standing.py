"""Which of a caller's facts are current at one time, which are superseded and which conflict."""

from collections import deque
from functools import cached_property

import numpy as np

from bezial_server.graph.ranking.arrays import Integers, Mask
from bezial_server.graph.snapshot import Snapshot

MOST_PARTNERS = 20  # named by one fact


class Standing:
    """Only facts that hold at that time compete, so facts whose validity does not overlap never meet."""

    def __init__(self, snapshot: Snapshot, valid_at: int) -> None:
        self.snapshot = snapshot
        self.begun: Mask = snapshot.valid_from <= valid_at
        self.ended: Mask = snapshot.valid_until < valid_at
        self.holds: Mask = self.begun & ~self.ended & ~snapshot.withdrawn
        contested = snapshot.contested
        # The contested facts by valid time, sequence and position.
        self._ranked = contested.take(
            np.lexsort((snapshot.origins[contested], snapshot.valid_from[contested]))
        )
        self.current: Mask = self.holds.copy()
        self.current[self._superseded()] = False
        # What the views have worked out of entities.
        self.spellings: dict[str, dict[str, int]] = {}
        self.entity_ranking: list[tuple[int, str]] | None = None
        self._opponents: dict[int, list[int]] = {}

    def serves(self, valid_at: int) -> bool:
        """Whether no fact begins or ends between that time and this standing's."""
        return np.array_equal(self.begun, self.snapshot.valid_from <= valid_at) and np.array_equal(
            self.ended, self.snapshot.valid_until < valid_at
        )

    @cached_property
    def current_holdings(self) -> Mask:
        holdings = np.zeros(self.snapshot.holding_count, np.bool_)
        holdings[self.snapshot.rows[self.current]] = True
        return holdings

    def order(self, position: int) -> tuple[int, int]:
        return int(self.snapshot.valid_from[position]), int(self.snapshot.origins[position])

    def own_rivals(self, position: int) -> list[int]:
        """Its author's facts that contradict it, earliest first."""
        return self._rivals(position, same_author=True)

    def successor(self, position: int) -> int | None:
        order = self.order(position)
        later = (each for each in self.own_rivals(position) if self.order(each) > order)
        return next((each for each in later if self.holds[each]), None)

    def opponents(self, position: int) -> list[int]:
        """Other authors' current facts that contradict it, earliest first."""
        claim = int(self.snapshot.claims[position])
        if claim not in self._opponents:
            rivals = self._rivals(position, same_author=False)
            self._opponents[claim] = [each for each in rivals if self.current[each]]
        return self._opponents[claim]

    def partners(self, position: int) -> list[int]:
        """The facts that it is in conflict with; of very many, the latest."""
        return self.opponents(position)[-MOST_PARTNERS:] if self.current[position] else []

    def dispute(self, position: int, most: int) -> list[int]:
        """The fact, then its partners, then theirs."""
        found, waiting = {position: None}, deque([position])
        while waiting and len(found) < most:
            for partner in self.partners(waiting.popleft()):
                if partner not in found:
                    found[partner] = None
                    waiting.append(partner)
        return list(found)[:most]

    def disputes(self) -> list[list[int]]:
        """Every set of current facts that conflicts join, each earliest first."""
        disputes, placed = [], set()
        for first in self._ranked[self.current[self._ranked]].tolist():
            if first in placed or not self.opponents(first):
                continue
            dispute, expanded = [first], set()
            placed.add(first)
            for position in dispute:  # which grows
                if (claim := int(self.snapshot.claims[position])) not in expanded:
                    expanded.add(claim)
                    dispute += [each for each in self.opponents(position) if each not in placed]
                    placed.update(self.opponents(position))
            disputes.append(sorted(dispute, key=self.order))
        return disputes

    def _superseded(self) -> Integers:
        snapshot = self.snapshot
        holding = self._ranked[self.holds[self._ranked]]
        if not len(holding):
            return holding
        claims, ranks = snapshot.claims.take(holding), np.arange(len(holding))
        latest = np.full(snapshot.claim_count, -1)
        np.maximum.at(latest, claims, ranks)
        beaten_by = np.full(snapshot.claim_count, -1)
        one, other = snapshot.self_contradictions.T
        np.maximum.at(beaten_by, one, latest.take(other))
        np.maximum.at(beaten_by, other, latest.take(one))
        return holding[ranks < beaten_by.take(claims)]

    @cached_property
    def _ranks_by_claim(self) -> dict[int, list[int]]:
        ranks: dict[int, list[int]] = {}
        for rank, claim in enumerate(self.snapshot.claims.take(self._ranked).tolist()):
            ranks.setdefault(claim, []).append(rank)
        return ranks

    def _rivals(self, position: int, *, same_author: bool) -> list[int]:
        catalogue = self.snapshot.catalogue
        claim = int(self.snapshot.claims[position])
        author = catalogue.claims[claim].content.author
        ranks = [
            rank
            for rival in catalogue.rivals.get(claim, ())
            if (catalogue.claims[rival].content.author == author) == same_author
            for rank in self._ranks_by_claim.get(rival, ())
        ]
        return self._ranked.take(sorted(ranks)).tolist() if ranks else []
