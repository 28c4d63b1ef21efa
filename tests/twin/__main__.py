"""The long run: `python -m tests.twin --histories 1000`."""

import argparse
import re
import sys
import time
from collections import Counter
from contextlib import closing

from tests.support.deployment import KINDS, deployed
from tests.twin.check import check
from tests.twin.leaks import LEAKS, leaky_server
from tests.twin.world import Server


def arguments():
    parser = argparse.ArgumentParser(
        prog="python -m tests.twin", description="Compares histories with twins."
    )
    parser.add_argument("--histories", type=int, default=1000)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--deployment", choices=KINDS, default="embedded")
    parser.add_argument("--models", action=argparse.BooleanOptionalAction, default=True)
    parser.add_argument("--leak", choices=LEAKS, help="remove this filter from an embedded server")
    parser.add_argument("--verbose", action="store_true", help="print each history that differs")
    return parser.parse_args()


def run(server, seeds, verbose):
    totals, places = Counter(), Counter()
    for seed in seeds:
        result = check(server, seed)
        totals["histories"] += 1
        totals["with an admin observing"] += result.history.observer_role == "admin"
        totals["steps"] += len(result.history.steps)
        totals["versions"] += len(result.history.model.versions())
        totals["left out of twins"] += len(result.history.model.versions()) - len(result.pruning.kept)
        totals["blanks"] += len(result.pruning.blanks)
        totals["replies compared"] += result.replies
        totals["histories that differ"] += bool(result.differences)
        places.update({re.sub(r"\[\d+\]", "", each.partition("\n")[0]) for each in result.differences})
        if result.differences:
            print(f"Seed {seed}: {result.report() if verbose else result.differences[0]}", flush=True)
        if totals["histories"] % 100 == 0:
            print(f"{totals['histories']} histories done", flush=True)
    return totals, places


def main():
    given = arguments()
    if given.leak:
        starting = leaky_server(given.leak, models=given.models)
    else:
        starting = deployed(given.deployment, models=given.models)
    with starting as deployment, closing(Server(deployment)) as server:
        started = time.monotonic()
        totals, places = run(
            server, range(given.first_seed, given.first_seed + given.histories), given.verbose
        )
        print(f"{time.monotonic() - started:>9,.0f}  seconds")
    for what, count in (*totals.items(), *((f"differ at {place}", n) for place, n in places.most_common())):
        print(f"{count:>9,}  {what}")
    sys.exit(bool(places))


main()
