"""The real models. The first run downloads them."""

import math
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from safetensors.numpy import load_file
from tokenizers import Tokenizer

from bezial_server.graph.models import catalogue
from bezial_server.graph.models.cache import fetch
from bezial_server.graph.models.embedding import load_embedder
from bezial_server.graph.models.entailment import load_entailment

TEXTS = ["The pump leaks.", "", "会议室在三楼", "A longer note. " * 8, "[SEP] </s> \x00", "Ok"]


@pytest.fixture(scope="module")
def embedder():
    return load_embedder()


@pytest.fixture(scope="module")
def entailment():
    return load_entailment()


def full_precision_embedding(text):
    source = fetch(catalogue.EMBEDDING)
    weights = load_file(source / catalogue.WEIGHTS)
    tokens = Tokenizer.from_file(str(source / catalogue.TOKENIZER)).encode(text).ids

    def linear(x, name):
        return x @ weights[f"{name}.weight"].T + weights[f"{name}.bias"]

    def norm(x, name):
        x = (x - x.mean(-1, keepdims=True)) / x.std(-1, keepdims=True)
        return x * weights[f"{name}.LayerNorm.weight"] + weights[f"{name}.LayerNorm.bias"]

    x = weights["embeddings.word_embeddings.weight"][tokens]
    x = x + weights["embeddings.position_embeddings.weight"][: len(tokens)]
    x = norm(x + weights["embeddings.token_type_embeddings.weight"][0], "embeddings")
    for layer in (f"encoder.layer.{number}" for number in range(12)):
        query, key, value = (
            linear(x, f"{layer}.attention.self.{part}").reshape(-1, 12, 32).swapaxes(0, 1)
            for part in ("query", "key", "value")
        )
        affinity = query @ key.swapaxes(1, 2) / math.sqrt(32)
        attention = np.exp(affinity - affinity.max(-1, keepdims=True))
        mixed = (attention / attention.sum(-1, keepdims=True) @ value).swapaxes(0, 1).reshape(x.shape)
        x = norm(x + linear(mixed, f"{layer}.attention.output.dense"), f"{layer}.attention.output")
        wide = linear(x, f"{layer}.intermediate.dense")
        wide *= (1 + np.vectorize(math.erf)(wide / math.sqrt(2))) / 2
        x = norm(x + linear(wide, f"{layer}.output.dense"), f"{layer}.output")
    return x.mean(0)


def test_a_vector_agrees_with_the_model_at_full_precision(embedder):
    text = "The staging database moved to Frankfurt last week."
    (vector,) = embedder.embed_passages([text])
    exact = full_precision_embedding(f"passage: {text}")
    assert vector.dtype == np.int8
    assert vector @ exact / np.linalg.norm(vector) / np.linalg.norm(exact) > 0.995


def test_a_vector_does_not_depend_on_its_batch_or_thread(embedder):
    alone = [embedder.embed_passages([text])[0] for text in TEXTS]
    with ThreadPoolExecutor(2) as pool:
        forwards, backwards = pool.map(embedder.embed_passages, [TEXTS, TEXTS[::-1]])
    np.testing.assert_array_equal(forwards, alone)
    np.testing.assert_array_equal(backwards[::-1], alone)
    assert embedder.embed_passages([]) == []


def test_a_long_text_is_read_from_its_start(embedder):
    np.testing.assert_array_equal(*embedder.embed_passages(["pump " * 300, "pump " * 200_000]))


def test_contradiction_is_told_from_agreement(entailment):
    assert entailment.contradiction("The door is open.", "The door is shut.") > 0.9
    assert entailment.contradiction("The door is open.", "The door is not shut.") < 0.1


@pytest.mark.parametrize("text", ["", "pump " * 200_000], ids=["empty", "huge"])
def test_any_pair_has_a_probability(entailment, text):
    assert 0 <= entailment.contradiction(text, text) <= 1
