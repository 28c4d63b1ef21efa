"""Sentence vectors from e5-small-v2."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from bezial_server.graph.models.catalogue import EMBEDDING
from bezial_server.graph.models.encoder import Encoder, load_encoder
from bezial_server.graph.models.types import Embedder, Vector

# The length of every vector. No part of this model's unit vectors comes near 127 / 400.
_LENGTH = 400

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
        return [_quantised(self._encoder.run(f"passage: {text}")) for text in texts]

    def embed_query(self, text: str) -> Vector:
        """Most of what all queries share is taken out, or vague notes ("TODO") would be near every one."""
        return _quantised(self._query(text) - _COMMON_SHARE * self._common_to_queries)

    def _query(self, text: str) -> NDArray[np.float32]:
        return _unit(self._encoder.run(f"query: {text}"))

    @cached_property
    def _common_to_queries(self) -> NDArray[np.float32]:
        return _unit(np.sum([self._query(text) for text in _UNRELATED_QUERIES], axis=0))


def _unit(vector: NDArray[np.float32]) -> NDArray[np.float32]:
    return np.asarray(vector / np.sqrt(np.square(vector).sum()), dtype=np.float32)


def _quantised(vector: NDArray[np.float32]) -> Vector:
    return np.asarray(np.rint(_unit(vector) * _LENGTH).clip(-127, 127), dtype=np.int8)
