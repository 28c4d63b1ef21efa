"""Precision and recall of supersession and conflicts through a running server.

    python -m tests.benchmarks.conflicts PAIRS.jsonl... [--deployment embedded|production]

Each line has the notes "a" and "b", "author_a", "author_b", and a "label" of conflict or compatible. A pair
gets a space of its own, and is flagged if a fact there ends up superseded or in a conflict.
"""

import argparse
import json
from pathlib import Path

from tests.support.deployment import KINDS, deployed
from tests.support.team import create_space_for


def is_flagged(deployment, pair):
    space = create_space_for(deployment, [pair["author_a"], pair["author_b"]])
    deployment.client(pair["author_a"]).add(space, pair["a"])
    deployment.client(pair["author_b"]).add(space, pair["b"])
    facts = deployment.client(pair["author_a"]).facts(space, include_history=True)
    return any(fact.status == "superseded" or fact.conflicts_with for fact in facts)


def check_models(deployment):
    space = create_space_for(deployment, ["probe"])
    if warnings := deployment.client("probe").recall(space, "anything").warnings:
        raise SystemExit(f"The server is not at its default quality: {warnings[0]}")


def ratio(part, whole):
    return f"{part / whole:.3f} ({part}/{whole})" if whole else "undefined"


def report(file, deployment, *, list_errors):
    pairs = [json.loads(line) for line in file.read_text(encoding="utf-8-sig").splitlines() if line.strip()]
    flagged = [pair for pair in pairs if is_flagged(deployment, pair)]
    conflicts = [pair for pair in pairs if pair["label"] == "conflict"]
    right = sum(pair["label"] == "conflict" for pair in flagged)
    precision, recall = ratio(right, len(flagged)), ratio(right, len(conflicts))
    print(f"{file.name}: {len(pairs)} pairs, precision {precision}, recall {recall}", flush=True)
    for pair in pairs if list_errors else ():
        if (pair in flagged) != (pair in conflicts):
            print(f"  {'wrongly flagged' if pair in flagged else 'missed'}: {pair['a']!r} / {pair['b']!r}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--deployment", choices=KINDS, default="embedded")
    parser.add_argument("--errors", action="store_true", help="list the pairs that were judged wrongly")
    arguments = parser.parse_args()
    if missing := [file for file in arguments.files if not file.is_file()]:
        parser.error(f"{missing[0]} is not a file")

    with deployed(arguments.deployment) as deployment:
        check_models(deployment)
        for file in arguments.files:
            report(file, deployment, list_errors=arguments.errors)


if __name__ == "__main__":
    main()
