"""An index over a few notes of one statement each, all of them visible."""

from dataclasses import dataclass
from datetime import UTC, datetime

import numpy as np

from bezial_server.graph.ranking.config import DEFAULT
from bezial_server.graph.ranking.index import Row, SearchIndex

FILLER = ["Lunch is at noon.", "Invoices are due monthly.", "The lift is slow.", "Badges are blue."]


@dataclass(frozen=True)
class Note:
    text: str
    author: str = "ana"
    context: str = ""
    entities: tuple = ()
    thread: int = 0
    time: datetime = datetime(2026, 1, 1, tzinfo=UTC)


class Space:
    def __init__(self, notes, embedder=None, config=DEFAULT):
        self.notes = [Note(note) if isinstance(note, str) else note for note in notes]
        self.embedder = embedder
        self.index = SearchIndex(config)
        for note in self.notes:
            vector = embedder and embedder.embed_passages([note.text])[0]
            self.index.append([Row(note.text, note.context, note.author, note.entities, vector)])
        numbers = np.arange(len(self.notes))
        threads = np.array([note.thread for note in self.notes], np.int64)
        times = np.array([note.time.timestamp() * 1e6 for note in self.notes], np.int64)
        self.scope = self.index.scope(numbers, numbers, threads, times)

    def hits(self, query, limit=10, **masks):
        vector = self.embedder and self.embedder.embed_query(query)
        return self.index.search(query, vector, self.scope, limit=limit, **masks)

    def recall(self, query):
        return [self.notes[hit.position].text for hit in self.hits(query)]
