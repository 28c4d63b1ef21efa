"""Recall@10 on LoCoMo conversations through a running server, with BM25 alone beside it.

    python -m tests.benchmarks.locomo FOLDER [--deployment embedded|production]

Each conversation is a space and each turn an add. A question scores the share of its evidence among the first
ten distinct turns that recall's 50 facts come from. FOLDER holds one JSON file per conversation, with "notes"
(id, author, occurred_at, text) and "questions" (question, evidence, category).
"""

import argparse
import json
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from statistics import mean

import numpy as np

from bezial import Client
from bezial_server.graph.ranking.config import BM25_ALONE
from bezial_server.graph.ranking.index import Row, SearchIndex
from tests.support.deployment import KINDS, deployed
from tests.support.team import create_space_for

TURNS = 10
FACTS = 50
CATEGORIES = {1: "multi-hop", 2: "temporal", 3: "open-domain", 4: "single-hop"}


@dataclass(frozen=True)
class Score:
    category: int
    bezial: float
    bm25: float


def share_found(turn_ids, evidence):
    first = list(dict.fromkeys(turn_ids))[:TURNS]
    return len(set(evidence).intersection(first)) / len(set(evidence))


def bm25_ranker(notes):
    """A function from a question to turn ids, best first."""
    index = SearchIndex(BM25_ALONE)
    index.append([Row(note["text"], "", note["author"], (), None) for note in notes])
    rows, zeros = np.arange(len(notes)), np.zeros(len(notes), np.int64)
    scope = index.scope(rows, notes=rows, threads=zeros, times=zeros)
    return lambda question: [
        notes[hit.position]["id"] for hit in index.search(question, None, scope, limit=TURNS)
    ]


def load(deployment, space, notes):
    """Returns each turn's id by the sequence of its add."""
    turn_at = {}
    for note in notes:
        occurred_at = datetime.fromisoformat(note["occurred_at"])
        receipt = deployment.client(note["author"]).add(space, note["text"], occurred_at=occurred_at)
        turn_at[receipt.sequence] = note["id"]
    return turn_at


def run_conversation(deployment, conversation):
    """Returns the scores, and every fact of the space."""
    notes = conversation["notes"]
    space = create_space_for(deployment, [note["author"] for note in notes])
    turn_at, bm25 = load(deployment, space, notes), bm25_ranker(notes)
    scores = []
    # The first call waits until the whole conversation is extracted.
    with Client(deployment.address, token=deployment.token(notes[0]["author"]), timeout=1800) as reader:
        for question in conversation["questions"]:
            answer = reader.recall(space, question["question"], limit=FACTS)
            if answer.warnings:
                raise SystemExit(f"Recall is not at its default quality: {answer.warnings[0]}")
            rankings = [turn_at[fact.sequence] for fact in answer.facts], bm25(question["question"])
            scores.append(
                Score(question["category"], *(share_found(r, question["evidence"]) for r in rankings))
            )
        return scores, list(reader.facts(space, include_history=True))


def print_row(name, scores):
    bezial, bm25 = mean(score.bezial for score in scores), mean(score.bm25 for score in scores)
    print(f"{name:16}{len(scores):10}{bezial:8.3f}{bm25:12.3f}", flush=True)


def print_flagged(facts, *, in_full):
    text_of = {fact.id: fact.text for fact in facts}
    flagged = [fact for fact in facts if fact.status == "superseded" or fact.conflicts_with]
    print(
        f"\nSuperseded or in conflict: {len(flagged)} of {len(facts)} facts ({len(flagged) / len(facts):.2%})"
    )
    for fact in flagged if in_full else ():
        others = [text_of[other] for other in (fact.superseded_by, *fact.conflicts_with) if other]
        print(f"  {fact.status}: {fact.text!r}\n    against {others}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--deployment", choices=KINDS, default="embedded")
    parser.add_argument("--flagged", action="store_true", help="list the superseded and conflicting facts")
    arguments = parser.parse_args()
    files = sorted(arguments.folder.glob("*.json"))
    if not files:
        parser.error(f"{arguments.folder} holds no .json file")

    scores, facts = [], []
    with deployed(arguments.deployment) as deployment:
        print(f"{'Recall@10':16}{'questions':>10}{'Bezial':>8}{'BM25 alone':>12}")
        for file in files:
            its_scores, its_facts = run_conversation(deployment, json.loads(file.read_bytes()))
            print_row(file.stem, its_scores)
            scores += its_scores
            facts += its_facts
    print()
    for category in sorted({score.category for score in scores}):
        name = f"{category} {CATEGORIES.get(category, '')}"
        print_row(name, [score for score in scores if score.category == category])
    print_row("all", scores)
    print_flagged(facts, in_full=arguments.flagged)


if __name__ == "__main__":
    main()
