"""The store's answers, for an extractor or a judge on a worker thread."""

import asyncio

from bezial_server.core import errors
from bezial_server.core.errors import Failure
from bezial_server.graph.extraction.types import Source
from bezial_server.graph.store.base import Store


class StoredAnswers:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._loop = asyncio.get_running_loop()

    def recall_answer(self, source: Source, key: str) -> str | None:
        reading = self._store.read_answer(source.space, key)
        kept = asyncio.run_coroutine_threadsafe(reading, self._loop).result()
        if kept is None:
            return None
        # Format 1 did not say whose an answer is, and any erasure deletes those.
        return kept.value if kept.documents else self.keep_answer(source, key, kept.value)

    def keep_answer(self, source: Source, key: str, answer: str) -> str:
        keeping = self._store.keep_answer(source, key, answer)
        kept = asyncio.run_coroutine_threadsafe(keeping, self._loop).result()
        if kept is None:
            raise Failure(errors.CURSOR_MOVED, "An erasure has replaced the graph.")
        return kept
