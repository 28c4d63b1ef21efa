"""What the rest of the graph service needs of a model. Calls block and are safe from any thread."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

# Whole numbers make a dot product exact in any order, so a score never depends on other rows.
Vector = NDArray[np.int8]


class ModelUnavailableError(Exception):
    """A model could not be downloaded or read. The message says what to do."""


class Embedder(Protocol):
    @property
    def name(self) -> str: ...

    def embed_passages(self, texts: Sequence[str]) -> list[Vector]:
        """A text's vector does not depend on the batch that it was in."""

    def embed_query(self, text: str) -> Vector: ...


class Entailment(Protocol):
    @property
    def name(self) -> str: ...

    def contradiction(self, premise: str, hypothesis: str) -> float:
        """The probability that the premise contradicts the hypothesis."""

    def entailment(self, premise: str, hypothesis: str) -> float:
        """The probability that the hypothesis follows from the premise."""
