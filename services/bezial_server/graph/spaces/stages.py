"""One turn of embedding or judging: the work, its records, and how it is shown to queries."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from bezial_server.graph.models.types import Embedder, Vector
from bezial_server.graph.spaces.loaded_graph import LoadedGraph
from bezial_server.graph.spaces.reading_back import load_records
from bezial_server.graph.spaces.tools import Tools
from bezial_server.graph.store import records
from bezial_server.graph.store.base import NO_RESULTS, GraphId, Kept, Kind, Records, Results, Store
from bezial_server.graph.store.manifest import Progress, Stage
from bezial_server.graph.store.records import Claim, Judgement
from bezial_server.graph.threads.workers import Workers

TURN_SECONDS = 0.25
_EMBEDDED_A_TURN = 32
_LOOKED_UP_AT_ONCE = 2000


@dataclass(frozen=True, slots=True)
class Turn:
    """What is to be committed of a turn."""

    start: int
    stop: int
    records: Records = field(default_factory=dict)
    results: Results = NO_RESULTS


class Stages:
    """Queries see a turn's results before they are committed: after a crash it would give the same."""

    def __init__(self, space: str, store: Store, tools: Tools, workers: Workers) -> None:
        self._space = space
        self._store = store
        self._tools = tools
        self._workers = workers

    async def restore(self, loaded: LoadedGraph, stage: Stage, progress: Progress) -> None:
        """Gives the graph in memory what the store has of the stage's work."""
        if stage is Stage.JUDGE:
            graph = GraphId(self._space, progress.number)
            numbers = range(loaded.pair_count, progress.records)
            found = await load_records(
                self._store, self._workers, graph, Kind.JUDGEMENT, numbers, records.decode_judgement
            )
            await self._workers.bulk(lambda: loaded.restore_judgements(found, progress.done))
        else:
            while (start := loaded.done(stage)) < progress.done:
                await self._embed(loaded, range(start, min(start + _LOOKED_UP_AT_ONCE, progress.done)))

    async def take_turn(self, loaded: LoadedGraph, stage: Stage) -> Turn:
        start = loaded.done(stage)
        if stage is Stage.JUDGE:
            judgements = await self._workers.bulk(lambda: self._judge(loaded, start))
            encoded = [records.encode_judgement(each, loaded.generation.number) for each in judgements]
            verdicts = Results(answers=loaded.verdicts.take_new())
            return Turn(start, loaded.done(stage), {Kind.JUDGEMENT: encoded}, verdicts)
        # After a rebuild nearly all vectors are found, so a turn looks up many more than it would make.
        count = _LOOKED_UP_AT_ONCE if loaded.finds_vectors else _EMBEDDED_A_TURN
        made = await self._embed(loaded, range(start, min(start + count, loaded.ready_for(stage))))
        return Turn(start, loaded.done(stage), results=Results(vectors=made))

    def _judge(self, loaded: LoadedGraph, start: int) -> list[Judgement]:
        judgements, stop = loaded.judging.take_turn(range(start, loaded.ready_for(Stage.JUDGE)), TURN_SECONDS)
        loaded.publish_judgements(judgements, stop)
        return judgements

    async def _embed(self, loaded: LoadedGraph, claims: range) -> dict[str, Kept[bytes]]:
        """Publishes vectors for the first of the claims, and returns those that it had to make."""
        embedder = self._tools.embedder
        assert embedder
        passages = await self._workers.bulk(
            lambda: _passages(embedder, [loaded.claims[each] for each in claims])
        )
        stored = await self._store.read_vectors(self._space, list({key for key, _ in passages if key}))

        def work() -> dict[str, Kept[bytes]]:
            missing = [(key, text) for key, text in dict(passages).items() if key and key not in stored]
            keys, texts = [key for key, _ in missing], [text for _, text in missing[:_EMBEDDED_A_TURN]]
            vectors = self._tools.priority.spread(
                lambda text: embedder.embed_passages([text])[0].tobytes(), texts
            )
            made = dict(zip(keys, vectors, strict=False))
            known, ready = stored | made, list[Vector | None]()
            for key, _ in passages:
                if key and key not in known:
                    break
                ready.append(np.frombuffer(known[key], np.int8) if key else None)
            loaded.publish_vectors(ready)
            loaded.finds_vectors = len(stored) >= len(missing)
            committed = loaded.committed
            documents = committed.first_sequences.values.take(committed.claim_document.values.take(claims))
            first_in = dict(
                zip((key for key, _ in reversed(passages)), documents[::-1].tolist(), strict=True)
            )
            return {key: Kept(vector, (first_in[key],)) for key, vector in made.items()}

        return await self._workers.bulk(work)


def _passages(embedder: Embedder, claims: Sequence[Claim]) -> list[tuple[str, str]]:
    """The text to embed for each claim, after the key of its vector. Both are empty if it gets none."""
    texts = (claim.content.text_to_embed if claim.content.has_vector else None for claim in claims)
    return [("", "") if text is None else (_key(embedder.name, text), text) for text in texts]


def _key(model: str, text: str) -> str:
    return hashlib.sha256(f"{model}\n{text}".encode(errors="surrogatepass")).hexdigest()[:32]
