"""Sentence vectors from e5-small-v2."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from bezial_server.graph.models.catalogue import EMBEDDING
from bezial_server.graph.models.encoder import Encoder, load_encoder
from bezial_server.graph.models.types import Embedder, Vector

# The length of every vector. No part of this model's unit vectors comes near 127 / 400.
_LENGTH = 400
# One core is left for queries.
_BULK_THREADS = min(max((os.cpu_count() or 1) - 1, 1), 8)


def load_embedder(folder: Path | None = None) -> Embedder:
    """Loads from `folder` alone if there is one, else from Hugging Face or its local cache."""
    return _E5(load_encoder(EMBEDDING, folder))


class _E5:
    name = EMBEDDING.name

    def __init__(self, encoder: Encoder) -> None:
        self._encoder = encoder

    def embed_passages(self, texts: Sequence[str]) -> list[Vector]:
        passages = [f"passage: {text}" for text in texts]
        if min(len(passages), _BULK_THREADS) <= 1:
            return [self._embed(passage) for passage in passages]
        with ThreadPoolExecutor(_BULK_THREADS, "embed") as pool:
            return list(pool.map(self._embed, passages))

    def embed_query(self, text: str) -> Vector:
        return self._embed(f"query: {text}")

    def _embed(self, text: str) -> Vector:
        mean = self._encoder.run(text)
        scaled = np.rint(mean * (_LENGTH / np.linalg.norm(mean)))
        return np.asarray(scaled.clip(-127, 127), dtype=np.int8)
