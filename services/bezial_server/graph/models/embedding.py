"""Sentence vectors from e5-small-v2."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from bezial_server.graph.models.catalogue import EMBEDDING
from bezial_server.graph.models.encoder import Encoder, load_encoder
from bezial_server.graph.models.types import Embedder, Vector

# The length of every vector. No part of this model's unit vectors comes near 127 / 400.
_LENGTH = 400
# One core is left for queries.
_BULK_THREADS = min(max((os.cpu_count() or 1) - 1, 1), 8)

_COMMON_SHARE = 0.6
_UNRELATED_QUERIES = (
    "What happened?",
    "Who said so?",
    "Where did she put it?",
    "When was that decided?",
    "How does it work?",
    "project status",
    "river",
    "price of a ticket",
)


def load_embedder(folder: Path | None = None) -> Embedder:
    """Loads from `folder` alone if there is one, else from Hugging Face or its local cache."""
    return _E5(load_encoder(EMBEDDING, folder))


class _E5:
    name = EMBEDDING.name

    def __init__(self, encoder: Encoder) -> None:
        self._encoder = encoder

    def embed_passages(self, texts: Sequence[str]) -> list[Vector]:
        if min(len(texts), _BULK_THREADS) <= 1:
            return [self._embed_passage(text) for text in texts]
        with ThreadPoolExecutor(_BULK_THREADS, "embed") as pool:
            return list(pool.map(self._embed_passage, texts))

    def embed_query(self, text: str) -> Vector:
        """Most of what all queries share is taken out, or vague notes ("TODO") would be near every one."""
        return _quantised(self._query(text) - _COMMON_SHARE * self._common_to_queries)

    def _embed_passage(self, text: str) -> Vector:
        return _quantised(self._encoder.run(f"passage: {text}"))

    def _query(self, text: str) -> NDArray[np.float32]:
        return _unit(self._encoder.run(f"query: {text}"))

    @cached_property
    def _common_to_queries(self) -> NDArray[np.float32]:
        return _unit(np.sum([self._query(text) for text in _UNRELATED_QUERIES], axis=0))


def _unit(vector: NDArray[np.float32]) -> NDArray[np.float32]:
    return np.asarray(vector / np.sqrt(np.square(vector).sum()), dtype=np.float32)


def _quantised(vector: NDArray[np.float32]) -> Vector:
    return np.asarray(np.rint(_unit(vector) * _LENGTH).clip(-127, 127), dtype=np.int8)
