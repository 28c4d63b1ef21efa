"""One generation of a graph, in memory."""

import math
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import Any

import numpy as np
from cachetools import LRUCache
from numpy.typing import NDArray

from bezial_server.core import clock, errors
from bezial_server.graph.conflicts.judging import Judging
from bezial_server.graph.derive.committed import Committed
from bezial_server.graph.derive.follower import LogFollower
from bezial_server.graph.extraction.types import Source
from bezial_server.graph.index.catalogue import Catalogue
from bezial_server.graph.index.documents import Lens, Listed
from bezial_server.graph.index.fact_state import FOREVER
from bezial_server.graph.index.statuses import Statuses
from bezial_server.graph.index.visible_facts import BYTES_A_FACT, VisibleFacts
from bezial_server.graph.models.types import Vector
from bezial_server.graph.packing.containers import PackedList
from bezial_server.graph.ranking.vectors import Products
from bezial_server.graph.spaces.index_files import IndexFile, IndexHeader
from bezial_server.graph.spaces.stored_verdicts import Verdicts
from bezial_server.graph.spaces.tools import Tools
from bezial_server.graph.store.manifest import Generation, Stage
from bezial_server.graph.store.records import Batch, Claim, Judgement
from bezial_server.graph.threads.cancelling import check_wanted
from bezial_server.graph.threads.priority import FEW_ITEMS
from bezial_server.graph.views.filters import Look

_CACHED_FACTS = 1_000_000  # over all callers of one graph
_LEAST_COST = 100
_CACHED_PRINCIPALS = 64
_MEASURED_EVERY_SECONDS = 0.5
_FIXED_BYTES = 40_000
_INDEX = "catalogue"

_Lenses = frozenset[tuple[Listed, Lens]]
_View = tuple[_Lenses, int, int]  # with `known_at` and the viewer


class LoadedGraph:
    """The follower belongs to whichever Apply has its turn. The catalogue is used under a lock."""

    def __init__(self, space: str, generation: Generation, tools: Tools, saved: IndexFile | None) -> None:
        """It starts as the index file has it, or else empty."""
        self._catalogue = Catalogue()
        if saved:
            self._catalogue.unpack(_INDEX, saved.arrays)
        source = Source(space, generation.erasure)
        self.follower = LogFollower(source, self.committed, tools.extractor, tools.priority)
        self.verdicts = Verdicts(source, generation.read_before, self.committed, tools)
        self.finds_vectors = True  # whether the last turn of embedding found most of them stored
        self.generation = saved.header.generation if saved else Generation(generation.number, "")
        self.signatures: dict[str, str] = {}  # of the stages whose work it holds
        self.retired = False
        self.in_doubt = False  # it may differ from the store
        self._space = space
        self._priority = tools.priority
        self._lock = threading.Lock()
        self._statuses: LRUCache[_View, Statuses] = LRUCache(_CACHED_FACTS, _cost)
        self._outdated: set[_View] = set()  # those of them that are from before a write
        self._lenses: LRUCache[str, _Lenses] = LRUCache(_CACHED_PRINCIPALS)
        self._catalogue_bytes, self._measured_at = 0, -math.inf
        self._saved_at = self._progress()

    @property
    def nbytes(self) -> int:
        if time.monotonic() >= self._measured_at + _MEASURED_EVERY_SECONDS:
            self._catalogue_bytes, self._measured_at = self._catalogue.nbytes, time.monotonic()
        caches = self.follower.cached_bytes + int(self._statuses.currsize) * BYTES_A_FACT
        return _FIXED_BYTES + self._catalogue_bytes + caches

    @property
    def committed(self) -> Committed:
        return self._catalogue.committed

    def pack(self) -> tuple[IndexHeader, dict[str, NDArray[Any]]]:
        """Needs the generation's turn."""
        with self._lock:
            self._saved_at = self._progress()
            return IndexHeader(self.generation, self.signatures), self._catalogue.pack(_INDEX)

    @property
    def is_saved(self) -> bool:
        return self._saved_at == self._progress()

    def _progress(self) -> tuple[int, ...]:
        return self.generation.events, *map(self.done, Stage)

    def keep_only(self, stage: Stage, done: int) -> None:
        """Forgets what an index file had of a stage beyond that."""
        if stage is Stage.EMBED:
            self._catalogue.index.vectors.truncate(done)
        else:
            self._catalogue.pairs.truncate(done)

    def publish(self, generation: Generation, batch: Batch) -> None:
        """Shows committed records to queries, all at once."""
        with self._priority.reading(self._space):
            self._catalogue.index_ahead(batch, self._priority.step)
        with self._lock, self._priority.reading(self._space):
            if batch.events:
                self._outdated = set(self._statuses)
                before = self._catalogue.access_changes
                self._catalogue.absorb(batch, self._priority.give_way)
                if self._catalogue.access_changes != before:
                    self._lenses.clear()
            self.generation = generation
        if len(batch.holdings) > FEW_ITEMS:
            self._measured_at = -math.inf

    @property
    def claims(self) -> PackedList[Claim]:
        return self._catalogue.claims

    def done(self, stage: Stage) -> int:
        """How many claims queries see as embedded, or how many holdings as judged."""
        return len(self._catalogue.index.vectors) if stage is Stage.EMBED else self._catalogue.pairs.judged

    def ready_for(self, stage: Stage) -> int:
        """How far the stage can go now. The judge cannot pass a holding whose claim is not embedded."""
        generation, embedded = self.generation, self.done(Stage.EMBED)
        if stage is Stage.EMBED or embedded >= generation.claims:
            return stage.size(generation)
        start = self.done(stage)
        claims = self._catalogue.columns.claim.values[start : generation.holdings]
        return start + int(np.append(claims >= embedded, True).argmax())

    @cached_property
    def judging(self) -> Judging:
        return Judging(self._catalogue, self.verdicts.judge_of, self._priority.step)

    @property
    def pair_count(self) -> int:
        return len(self._catalogue.pairs)

    def publish_vectors(self, vectors: Sequence[Vector | None]) -> None:
        with self._lock:
            self._catalogue.index.vectors.append(vectors)

    def publish_judgements(self, judgements: Sequence[Judgement], judged: int) -> None:
        with self._lock:
            self._catalogue.pairs.add(judgements, judged)

    def restore_judgements(self, judgements: Sequence[Judgement], judged: int) -> None:
        self.publish_judgements(judgements, judged)
        self.restart_judging()

    def restart_judging(self) -> None:
        """For when what it remembers is not just the published pairs."""
        vars(self).pop("judging", None)

    def check_member(self, principal: str) -> None:
        if not self._catalogue.roster.is_member(principal):
            raise errors.space_not_found(self._space)

    @contextmanager
    def read_as(self, principal: str) -> Iterator[Look]:
        """Holds the catalogue still."""
        with self._lock, self._priority.answering():
            check_wanted()
            self.check_member(principal)
            yield lambda known_at=None, valid_at=None: self._statuses_for(principal, known_at, valid_at)

    def products_with(self, query: Vector) -> Products | None:
        """It needs no lock."""
        return self._catalogue.index.vectors.products_with(query)

    @contextmanager
    def still(self) -> Iterator[None]:
        with self._lock:
            yield

    def _statuses_for(self, principal: str, known_at: int | None, valid_at: int | None) -> Statuses:
        known_at = FOREVER if known_at is None else known_at
        only_then = valid_at is not None
        if valid_at is None:
            # The log's clock may be ahead of this machine's, and an acknowledged write must count.
            valid_at = max(clock.now_micros(), self.generation.time)
        if principal not in self._lenses:
            self._lenses[principal] = frozenset(self._catalogue.lenses(principal).items())
        key = self._lenses[principal], known_at, self._catalogue.viewer(principal)
        statuses = self._statuses.get(key)
        visible = statuses.visible if statuses else None
        if key in self._outdated:
            self._outdated.remove(key)
            self._statuses.pop(key, None)
            statuses, visible = None, None if visible is None else visible.brought_up_to_date()
        if statuses is None or not statuses.serves(valid_at, only_then=only_then):
            visible = VisibleFacts(self._catalogue, dict(key[0]), known_at) if visible is None else visible
            statuses = self._statuses[key] = Statuses(visible, valid_at, only_then=only_then, viewer=key[2])
        return statuses


def _cost(statuses: Statuses) -> int:
    return min(max(statuses.visible.holding_count, _LEAST_COST), _CACHED_FACTS)
