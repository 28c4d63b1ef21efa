import os
import subprocess
import sys
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bezial_server.graph.contradiction.judge import Assertion, Judge, blocking_keys


def keys(text):
    return blocking_keys(Assertion("ana", text, ""))


@pytest.mark.parametrize(
    "text",
    [
        "",
        "Is the slipway open?",
        "The slipway is open!",
        "I sailed to Oban.",
        "The slipway might be open.",
        "If it thaws, the slipway is open.",
        "She lives in Cork.",
        "The fee is " + "very " * 100 + "high.",
    ],
)
def test_what_can_contradict_nothing_has_no_keys(text):
    assert keys(text) == ((), ())


@pytest.mark.parametrize(
    "template",
    [
        "Crate {number:04} is sealed.",
        "Bay {number} holds pallet P{number}.",
        "Note {number} from agent 3: the build is green.",
        "I like {word}.",
        "I don't like {word}.",
        "The widget is {word}.",
        "The warehouse has 4 {word}.",
        "Agent 3 is working on task {number}.",
        "The robot now carries crate {number}.",
        "worker {number} line 7",
        "Day {number}",
        "Note number {number}.",
        "Log entry {number} ms",
        "The build is green.",
        "The {word}x timeout is {number} seconds.",
        "The {word}x queue is not paused.",
        "The {word}x site is hosted on Node{number}.",
    ],
)
def test_templated_facts_are_never_compared(template):
    filed = Counter()
    candidates = 0
    for number in range(200):
        word = "".join(chr(ord("a") + int(digit)) for digit in f"{number:04}")
        filed_under, looks_in = keys(template.format(number=number, word=word))
        candidates += sum(filed[key] for key in looks_in)
        filed.update(filed_under)
    assert candidates == 0


def test_claims_are_the_same_in_every_process():
    script = (
        "from bezial_server.graph.contradiction.analysis import claims_of;"
        "print(ascii(claims_of('ana', 'The harbour radio relay port rotates every 5 days.', '')))"
    )
    printed = {
        subprocess.check_output([sys.executable, "-c", script], env=os.environ | {"PYTHONHASHSEED": seed})
        for seed in "12"
    }
    assert len(printed) == 1
    assert b"Wording" in printed.pop()


PIECES = """I my we Ana the a is was not no never now has been from to at on in by for and , : = | - 's
[[Dock 9]] port moved switched replaced owns stopped using lives open every week times 0 9 9:30 3.1.4 9-5
$ % pm March 5th 2026 Friday instead of since until owner ² ١٢ \ud800"""
SENTENCES = st.lists(st.sampled_from(PIECES.split()), max_size=9).map(" ".join) | st.text(max_size=30)


@settings(max_examples=400, derandomize=True, deadline=None, database=None)
@given(SENTENCES, SENTENCES, SENTENCES)
def test_any_text_is_judged_alike_in_either_order_and_never_against_itself(subject, first, second):
    one, other = (Assertion("ana", f"{subject} {rest}", "") for rest in (first, second))
    judge = Judge(None)
    assert not judge.contradicts(one, one)
    assert judge.contradicts(one, other) == judge.contradicts(other, one)
    if judge.contradicts(one, other):
        assert set(blocking_keys(one)[0]) & set(blocking_keys(other)[1])
