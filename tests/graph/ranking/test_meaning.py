"""Ranking with the real embedding model."""

import pytest

from bezial_server.graph.models.embedding import load_embedder
from tests.graph.ranking.space import FILLER, Note, Space


@pytest.fixture(scope="module")
def embedder():
    return load_embedder()


@pytest.fixture(scope="module", params=["words", "words and meaning"])
def warehouse(request, embedder):
    crates = [f"Crate {number:02} holds {17 - number} valves." for number in range(1, 17)]
    bays = [f"Bay {number} has {number % 12 + 1} pallets." for number in range(1, 13)]
    others = ["The hoist needs a cable.", "Plan A is to wait.", "Plan B is to hire a van.", *FILLER]
    return Space([*crates, *others, *bays], embedder if request.param != "words" else None)


@pytest.mark.parametrize("form", ["{}", "What is in {}?", "Who last checked {} for pallets and valves?"])
def test_an_identifier_puts_its_own_fact_first(warehouse, form):
    for name in [f"Crate {number:02}" for number in range(1, 17)] + [f"Bay {n}" for n in range(1, 13)]:
        assert warehouse.recall(form.format(name))[0].startswith(f"{name} ")


@pytest.mark.parametrize(
    ("query", "start"),
    [
        ("hoist", "The hoist"),
        ("Where is the hoist kept?", "The hoist"),
        ("What did Ana say about the hoist?", "The hoist"),
        ("crate 7", "Crate 07"),
        ("plan a", "Plan A"),
        ("plan b", "Plan B"),
    ],
)
def test_a_rare_word_puts_its_own_fact_first(warehouse, query, start):
    assert warehouse.recall(query)[0].startswith(start)


@pytest.mark.parametrize(
    ("text", "query"),
    [
        ("The car needs petrol.", "fuel"),
        ("My laptop is broken.", "computer trouble"),
        ("Our flight to Tokyo leaves on Friday.", "trip to Japan"),
    ],
)
def test_a_paraphrase_beats_vague_notes(embedder, text, query):
    assert Space(["TODO", "Ok.", "会议室在三楼", *FILLER, text], embedder).recall(query)[0] == text


def test_an_answer_is_found_by_its_question(embedder):
    notes = [*FILLER, "What is the wifi password?", Note("It's tangerine.", "ben"), "The roof leaks."]
    assert "It's tangerine." in Space(notes, embedder).recall("wifi password")[:2]


def test_plainly_unrelated_facts_and_wordless_queries_find_nothing(embedder):
    space = Space(FILLER, embedder)
    assert len(space.recall("Who won the World Cup?")) < len(FILLER)
    assert space.recall("?!") == []
