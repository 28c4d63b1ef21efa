"""One space's graph: its manifest, the generations that are in memory, and the order of work on them."""

import asyncio
import logging
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from bezial._merkle import leaf_hash
from bezial.v1 import graph_pb2, log_pb2
from bezial_server.core import errors
from bezial_server.core.errors import Failure
from bezial_server.graph.spaces.changes import check_changes, cursor_moved, erasure_differs, is_another_log
from bezial_server.graph.spaces.erased_traces import ErasedTraces
from bezial_server.graph.spaces.index_files import IndexFiles
from bezial_server.graph.spaces.loaded_graph import LoadedGraph
from bezial_server.graph.spaces.loading import load_graph
from bezial_server.graph.spaces.reading_back import MissingRecordsError
from bezial_server.graph.spaces.saving import Saver
from bezial_server.graph.spaces.stages import Stages, Turn
from bezial_server.graph.spaces.tools import Tools
from bezial_server.graph.store import records
from bezial_server.graph.store.base import NO_RESULTS, GraphId, Kind, Records, Results, Store
from bezial_server.graph.store.manifest import ERASED, Generation, Manifest, Stage
from bezial_server.graph.store.records import Batch
from bezial_server.graph.threads.priority import stepping
from bezial_server.graph.threads.workers import Workers

TURN_SECONDS = 0.5
_PURGED_AT_ONCE = 2000
_QUERIES_AT_ONCE = 4
_FIXED_BYTES = 4000

_log = logging.getLogger(__name__)


class Space:
    """Queries see only what is committed. After any doubt about a commit, memory is dropped and read again.

    None of its coroutines may be cancelled, unless it says so.
    """

    def __init__(
        self, name: str, store: Store, files: IndexFiles, traces: ErasedTraces, tools: Tools, workers: Workers
    ) -> None:
        self.name = name
        self.query_slots = asyncio.Semaphore(_QUERIES_AT_ONCE)
        self.saver = Saver(name, store, files, workers, tools.priority.give_way)
        self._store = store
        self._files = files
        self._traces = traces
        self._tools = tools
        self._signature = tools.signature
        self._workers = workers
        self._manifest: Manifest | None = None
        self._stored_manifest = ""
        self._loaded: dict[int, LoadedGraph] = {}
        self._manifest_lock = asyncio.Lock()
        self._erasing = asyncio.Lock()
        self._turns: dict[int, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._stages = Stages(name, store, tools, workers)
        self._progressed = asyncio.Event()
        self._purging: asyncio.Task[None] | None = None

    @property
    def nbytes(self) -> int:
        return _FIXED_BYTES + sum(loaded.nbytes for loaded in self._loaded.values())

    @property
    def is_purging(self) -> bool:
        return self._purging is not None and not self._purging.done()

    async def cursors(self) -> graph_pb2.Cursors:
        manifest = await self._read_manifest()
        if manifest.suited_to(self._signature) != manifest:
            manifest = await self._commit(lambda old: old.suited_to(self._signature))
        self._purge_later(manifest)
        return manifest.cursors(self._signature)

    async def start_rebuild(self, lost_erasure: int) -> graph_pb2.Cursors:
        signature = self._signature
        await self._commit(
            lambda old: old.without_erasure(lost_erasure).suited_to(signature).rebuilding(signature)
        )
        return await self.cursors()

    async def erase(self, erasure: int, documents: Sequence[int] | None) -> None:
        """Every step can be repeated, and Apply is refused from the first until after the last."""
        async with self._erasing:
            while True:
                try:
                    return await self._erase(erasure, documents)
                except Failure as failure:
                    if failure.reason != errors.CURSOR_MOVED:  # or else another process has committed
                        raise

    async def _erase(self, erasure: int, documents: Sequence[int] | None) -> None:
        await self._reread_manifest()
        erasures = (await self._commit(lambda old: old.erasing(erasure))).erasures
        takes_all = documents is None or erasures.next_takes_all
        if erasures.finished < erasure:
            if self._purging and self.is_purging:
                await self._purging
            await self._purge()
            await self._store.erase(self.name, None if takes_all else documents)
        await self._traces.remove(self.name, erasures.begun, self._tools)
        if erasures.finished < erasure:
            await self._commit(lambda old: old.erased(erasure, took_all=takes_all))

    async def apply(self, request: graph_pb2.ApplyRequest) -> graph_pb2.Cursors:
        manifest = await self._after_erasure(request.erasure)
        self._starting_point(manifest, request.after)
        check_changes(request, manifest.erasures)
        async with self._turns[request.after.generation]:
            generation = self._starting_point(await self._read_manifest(), request.after)
            loaded = await self._loaded_graph(generation)
            try:
                await self._take_turn(loaded, request)
            except BaseException:
                self._forget(loaded)  # its follower is ahead of the store
                raise
        return await self.cursors()

    def work_left(self) -> dict[Stage, int]:
        """What each stage that can run could do now, as of the manifest that was last read."""
        manifest = self._manifest
        if manifest is None or manifest.serving.signature != self._signature:
            return {}
        loaded, left = self._loaded.get(manifest.serving.number), {}
        for stage, signature in self._tools.stages.items():
            done = manifest.progress(stage, signature).done
            # Memory is behind the store if it was loaded during a commit. A turn catches it up.
            ready = loaded.ready_for(stage) if loaded else stage.size(manifest.serving)
            left[stage] = max(ready - (min(done, loaded.done(stage)) if loaded else done), 0)
        return left

    async def take_stage_turn(self, stage: Stage) -> tuple[int, int]:
        """Returns how much it did, and how much is left. Only one turn of a stage may run at once."""
        await self._read_manifest()
        if not self.work_left().get(stage):
            return 0, 0
        start = time.monotonic()
        loaded = self.ready(0) or await self.serving(0)
        # Under a tight memory cap each turn has to load its space, so it works for at least as long.
        until, first = 2 * time.monotonic() - start, loaded.done(stage)
        while loaded.done(stage) < loaded.ready_for(stage) and self.ready(0) is loaded:
            await self._take_stage_step(loaded, stage)
            if time.monotonic() >= until:
                break
        # What is committed but not yet published wakes the stage again when it is.
        return loaded.done(stage) - first, max(loaded.ready_for(stage) - loaded.done(stage), 0)

    async def progressed(self) -> None:
        """Returns when any stage has done more, or a graph has left memory. It may be cancelled."""
        await self._progressed.wait()

    def ready(self, min_sequence: int) -> LoadedGraph | None:
        """The graph in use, if it is in memory and has come that far."""
        loaded = self._loaded.get(self._manifest.serving.number) if self._manifest else None
        return loaded if loaded and loaded.generation.sequence >= min_sequence else None

    async def serving(self, min_sequence: int) -> LoadedGraph:
        """Loads the graph in use, or waits until what is committed has been published."""
        while True:
            generation = self._caught_up(await self._read_manifest(), min_sequence)
            async with self._turns[generation.number]:
                now = self._caught_up(await self._read_manifest(), min_sequence)
                if now.number == generation.number:
                    return await self._loaded_graph(now)

    async def _after_erasure(self, erasure: int) -> Manifest:
        """The manifest, if that is its newest erasure and is finished. Another process may have done it."""
        for read in (self._read_manifest, self._reread_manifest):
            manifest = await read()
            if manifest.erasures.begun == manifest.erasures.finished == erasure:
                return manifest
        raise erasure_differs(manifest.erasures)

    def _caught_up(self, manifest: Manifest, min_sequence: int) -> Generation:
        if manifest.serving.signature != self._signature:
            reached = manifest.building.sequence if manifest.building else 0
            why = (
                "after an erasure"
                if manifest.serving.signature == ERASED
                else "for another extractor or release"
            )
            raise _behind(f"is being rebuilt {why}", reached, min_sequence)
        if manifest.serving.sequence < min_sequence:
            raise _behind("has not caught up with the log", manifest.serving.sequence, min_sequence)
        return manifest.serving

    def _starting_point(self, manifest: Manifest, after: graph_pb2.Cursor) -> Generation:
        generation = manifest.fed(self._signature).get(after.generation)
        if generation is None or generation.position != after.position:
            raise cursor_moved()
        return generation

    async def _take_turn(self, loaded: LoadedGraph, request: graph_pb2.ApplyRequest) -> None:
        def follow() -> tuple[int, Batch, Records]:
            with self._tools.priority.reading(self.name):
                taken, batch = loaded.follower.follow(request.changes, TURN_SECONDS)
                return taken, batch, _encode(batch, loaded.generation.events, self._tools.priority.step)

        taken, batch, encoded = await self._workers.bulk(follow)
        reached = _after(loaded.generation, request.changes[:taken], batch)

        def advance(manifest: Manifest) -> Manifest:
            self._starting_point(manifest, request.after)  # a rebuild may have replaced it meanwhile
            at_tip = request.reaches_tip and taken == len(request.changes)
            if is_another_log(manifest.serving, reached, request.changes[:taken], at_tip=at_tip):
                manifest = manifest.on_another_log()
            return manifest.advanced(reached, at_tip=at_tip)

        await self._commit(advance, lambda _: reached.number, encoded)
        await self._workers.bulk(lambda: loaded.publish(reached, batch))
        self._announce_progress()
        self._save_later(loaded)

    async def _take_stage_step(self, loaded: LoadedGraph, stage: Stage) -> None:
        done = loaded.done(stage)
        progress = (await self._read_manifest()).progress(stage, self._tools.stages[stage])
        try:
            if progress.generation == loaded.generation.number and done < progress.done:
                await self._stages.restore(loaded, stage, progress)
                self._announce_progress()
            else:
                turn = await self._stages.take_turn(loaded, stage)
                self._announce_progress()
                await self._commit_stage(loaded, stage, turn)
        except BaseException:
            if loaded.done(stage) > done:  # it is ahead of the store
                self._forget(loaded)
            elif stage is Stage.JUDGE:
                loaded.restart_judging()
            raise
        self._save_later(loaded)

    async def _commit_stage(self, loaded: LoadedGraph, stage: Stage, turn: Turn) -> None:
        signature = self._tools.stages[stage]

        def advance(manifest: Manifest) -> Manifest:
            progress = manifest.progress(stage, signature)
            if progress.generation != loaded.generation.number:
                return manifest  # a rebuild has replaced it meanwhile
            if progress.done != turn.start:
                raise cursor_moved()
            return manifest.progressed(stage, signature, turn.stop, len(turn.records.get(Kind.JUDGEMENT, ())))

        self._purge_later(
            await self._commit(advance, lambda manifest: manifest.judge.number, turn.records, turn.results)
        )

    def _save_later(self, loaded: LoadedGraph) -> None:
        if loaded is self.ready(0):
            self.saver.changed(loaded, self._turns[loaded.generation.number])

    def _forget(self, loaded: LoadedGraph) -> None:
        loaded.in_doubt = True
        if self._loaded.get(loaded.generation.number) is loaded:
            del self._loaded[loaded.generation.number]
        self._announce_progress()

    def _announce_progress(self) -> None:
        self._progressed.set()
        self._progressed = asyncio.Event()

    async def _read_manifest(self) -> Manifest:
        if self._manifest is not None:
            return self._manifest
        async with self._manifest_lock:
            return await self._locked_manifest()

    async def _reread_manifest(self) -> Manifest:
        async with self._manifest_lock:
            self._manifest = None
            return await self._locked_manifest()

    async def _locked_manifest(self) -> Manifest:
        if self._manifest is None:
            self._stored_manifest = await self._store.read_manifest(self.name)
            self._manifest = Manifest.decode(self._stored_manifest, self._signature)
            self._drop_retired(self._manifest)
            self._traces.notice(self.name, self._manifest.erasures.begun, self._tools)
        return self._manifest

    def _drop_retired(self, manifest: Manifest) -> None:
        in_use = manifest.serving.number, manifest.building and manifest.building.number
        for number in [each for each in self._loaded if each not in in_use]:
            self._loaded.pop(number).retired = True
            self._announce_progress()
        self.saver.give_up_unless(manifest.serving.number)

    async def _commit(
        self,
        change: Callable[[Manifest], Manifest],
        number_in: Callable[[Manifest], int] = lambda _: 0,
        new: Records | None = None,
        results: Results = NO_RESULTS,
    ) -> Manifest:
        """`number_in` gives, from the new manifest, the number that the records are kept under."""
        async with self._manifest_lock:
            old = await self._locked_manifest()
            manifest = change(old)
            if manifest == old:
                return manifest
            try:
                stored = manifest.encode()
                graph = GraphId(self.name, number_in(manifest))
                if not await self._store.commit(graph, self._stored_manifest, stored, new or {}, results):
                    raise cursor_moved()
            except BaseException:
                self._manifest = None
                self._loaded.clear()
                self._announce_progress()
                raise
            self._manifest, self._stored_manifest = manifest, stored
            self._drop_retired(manifest)
            return manifest

    async def _loaded_graph(self, generation: Generation) -> LoadedGraph:
        """Needs the generation's turn."""
        loaded = self._loaded.get(generation.number)
        if loaded is None or loaded.generation != generation:
            try:
                loaded = await self._load(generation)
            except MissingRecordsError:
                raise await self._missing_records(generation) from None
            if self._manifest and generation in (self._manifest.serving, self._manifest.building):
                self._loaded[generation.number] = loaded
                self._save_later(loaded)
        return loaded

    async def _load(self, generation: Generation) -> LoadedGraph:
        manifest, store, tools = await self._read_manifest(), self._store, self._tools
        return await load_graph(self.name, manifest, generation, store, self._files, tools, self._workers)

    async def _missing_records(self, generation: Generation) -> Failure:
        if generation.number not in (await self._reread_manifest()).fed(self._signature):
            return Failure(errors.UNAVAILABLE, "A rebuild has just replaced the graph. Try again.")
        return Failure(
            errors.DATA_LOSS, f"Part of the stored graph is missing. Run `bezial rebuild {self.name}`."
        )

    def _purge_later(self, manifest: Manifest) -> None:
        if manifest.retired and not self.is_purging and not self._erasing.locked():
            self._purging = self._workers.start(self._try_to_purge())

    async def _try_to_purge(self) -> None:
        try:
            await self._purge()
        except Failure as failure:
            _log.info("An old graph of space %s is left for later: %s", self.name, failure.message)

    async def _purge(self) -> None:
        """The manifest lists what is left to delete, so a later call takes up what a crash cut short."""
        while retired := (await self._read_manifest()).retired:
            while not await self._store.purge(GraphId(self.name, retired[0]), _PURGED_AT_ONCE):
                self._tools.priority.check_running()
            await self._commit(partial(Manifest.without, number=retired[0]))


def _after(generation: Generation, changes: Sequence[graph_pb2.Change], batch: Batch) -> Generation:
    if not changes:
        return generation
    last = log_pb2.Envelope.FromString(changes[-1].envelope)
    return replace(
        generation,
        sequence=last.sequence,
        leaf_hash=leaf_hash(changes[-1].envelope).hex(),
        time=last.time_micros,
        events=generation.events + len(batch.events),
        claims=generation.claims + len(batch.claims),
        holdings=generation.holdings + len(batch.holdings),
    )


def _encode(batch: Batch, first_event: int, step: Callable[[], None]) -> Records:
    return {
        Kind.CLAIM: [records.encode_claim(claim) for claim in stepping(batch.claims, step)],
        Kind.HOLDING: [records.encode_holding(holding) for holding in stepping(batch.holdings, step)],
        Kind.EVENT: [records.encode_event(*numbered) for numbered in enumerate(batch.events, first_event)],
    }


def _behind(why: str, sequence: int, target: int) -> Failure:
    message = f"The graph {why}: it is at entry {sequence:,} of {target:,}."
    return Failure(errors.GRAPH_BEHIND, message, sequence=sequence, target_sequence=target)
