"""The model passes good histories and fails bad ones, whatever the log says."""

import pytest

from tests.faults import porcupine
from tests.faults.calls import OK, UNKNOWN, Call, sha256
from tests.faults.evidence import Logged
from tests.support import needs


def write(text, start, end, version, outcome=OK, **fields):
    fields |= {"text": text, "start": start, "end": end, "outcome": outcome, "version": version}
    return Call("write", "team", "ana", text, "a.md", **fields)


def read(text, start, end, version):
    fields = {"start": start, "end": end, "outcome": OK, "version": version, "sha256": sha256(text)}
    return Call("read", "team", "ben", path="a.md", **fields)


def objections(calls, logged_texts):
    needs.require("go")
    log = [Logged(n, "ana", text, OK, "a.md", n, sha256(text)) for n, text in enumerate(logged_texts, 1)]
    return porcupine.objections(calls, {"team": log})


GOOD = {
    "overlapping writes": ([write("x", 1, 5, 2), write("y", 2, 4, 1), read("x", 6, 7, 2)], "yx"),
    "a read during a write": ([write("x", 1, 2, 1), write("y", 3, 6, 2), read("x", 4, 5, 1)], "xy"),
    "a failed write applied late": (
        [write("x", 1, 2, 0, UNKNOWN), write("y", 3, 4, 1), read("x", 5, 6, 2)],
        "yx",
    ),
    "a failed write never applied": ([write("x", 1, 2, 0, UNKNOWN), write("y", 3, 4, 1)], "y"),
}
BAD = {
    "a stale read": ([write("x", 1, 2, 1), write("y", 3, 4, 2), read("x", 5, 6, 1)], "xy"),
    "a lost write": ([write("x", 1, 2, 1), write("y", 3, 4, 1)], "y"),
    "writes out of order": ([write("x", 1, 2, 2), write("y", 3, 4, 1)], "yx"),
    "a doubled write": ([write("x", 1, 2, 1), read("x", 3, 4, 2)], "xx"),
    "a read from the future": ([read("x", 1, 2, 1), write("x", 3, 4, 0, UNKNOWN)], "x"),
    "other bytes": ([write("x", 1, 2, 1), read("y", 3, 4, 1)], "x"),
    "an ignored condition": ([write("x", 1, 2, 1), write("y", 3, 4, 2, expected_version=0)], "xy"),
}


@pytest.mark.parametrize("name", GOOD)
def test_a_good_history_passes(name):
    assert objections(*GOOD[name]) == []


@pytest.mark.parametrize("name", BAD)
def test_a_bad_history_fails(name):
    calls, logged_texts = BAD[name]
    assert objections(calls, logged_texts) == [f"The {len(calls)} calls on team/a.md are not linearizable."]
