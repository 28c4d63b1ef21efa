"""Contradiction and entailment probabilities from a natural language inference model."""

from pathlib import Path

from bezial_server.graph.models.catalogue import ENTAILMENT
from bezial_server.graph.models.encoder import Encoder, load_encoder
from bezial_server.graph.models.types import Entailment

_CONTRADICTION_LABEL = 0
_ENTAILMENT_LABEL = 1


def load_entailment(folder: Path | None = None) -> Entailment:
    """Loads from `folder` alone if there is one, else from Hugging Face or its local cache."""
    return _CrossEncoder(load_encoder(ENTAILMENT, folder))


class _CrossEncoder:
    name = ENTAILMENT.name

    def __init__(self, encoder: Encoder) -> None:
        self._encoder = encoder

    def contradiction(self, premise: str, hypothesis: str) -> float:
        return float(self._encoder.run(premise, hypothesis)[_CONTRADICTION_LABEL])

    def entailment(self, premise: str, hypothesis: str) -> float:
        return float(self._encoder.run(premise, hypothesis)[_ENTAILMENT_LABEL])
