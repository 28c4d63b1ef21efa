"""A query's vector, which one thread may begin before another needs it."""

import threading

from bezial_server.graph.models.types import Embedder, Vector


class QueryVector:
    def __init__(self, text: str, embedder: Embedder) -> None:
        self._text = text
        self._embedder = embedder
        self._lock = threading.Lock()
        self._made: Vector | None = None

    def get(self) -> Vector:
        with self._lock:
            if self._made is None:
                self._made = self._embedder.embed_query(self._text)
            return self._made
