"""Waiting for the models, and saying what they have yet to do."""

import json

import grpc
import pytest

from bezial.v1 import memory_pb2 as pb
from tests.sdk.relay import Relay, answer, refuse

COMMANDS = {
    "Recall": "recall SPACE launch",
    "GetFact": "fact SPACE f1",
    "GetFactGraph": "graph SPACE",
    "ListFacts": "facts SPACE",
    "ListEntities": "entities SPACE",
    "ListConflicts": "conflicts SPACE",
}
IDLE = pb.GetStatusResponse(read={}, embed={}, judge={})
BUSY = pb.GetStatusResponse(
    read={"pending": 1},
    embed={"pending": 1200, "estimate": {"seconds": 300}},
    judge={"paused": "No\x1b[2J model."},
)


@pytest.fixture
def relay(embedded):
    with Relay(embedded.address) as running:
        yield running


@pytest.fixture
def run(bezial, relay):
    return lambda line, **env: bezial(
        f"--as ana --address {relay.address} {line}", **{"BEZIAL_WAIT": ""} | env
    )


@pytest.mark.parametrize(("rpc", "line"), COMMANDS.items())
def test_a_command_waits_two_seconds_and_says_what_is_pending(run, relay, team, rpc, line):
    reply = getattr(pb, f"{rpc}Response")
    relay.faults[rpc].extend(answer(reply(pending=pending)) for pending in (1200, 1200, 0))

    plain, as_json, settled = run(line), run(f"{line} --json"), run(line)

    assert getattr(pb, f"{rpc}Request").FromString(relay.requests[rpc][0]).wait.seconds == 2
    assert "1,200 facts pending: " in plain.stderr
    assert f"`bezial status {team.space}`" in plain.stderr
    assert "pending" not in plain.stdout + settled.output
    if rpc.startswith("List"):
        assert (json.loads(as_json.stdout), json.loads(as_json.stderr)) == ([], {"pending": 1200})
    else:
        assert json.loads(as_json.stdout)["pending"] == 1200


@pytest.mark.parametrize(
    ("flags", "variable", "milliseconds"),
    [
        ("", "0.5", 500),
        ("--wait 0", "9", 0),
        ("--allow-stale", "", None),
        ("--allow-stale", "9", None),
        ("--allow-stale --wait 1", "", 1000),
    ],
)
def test_a_flag_beats_the_variable(run, relay, flags, variable, milliseconds):
    relay.faults["Recall"].append(answer(pb.RecallResponse()))
    run(f"recall SPACE launch {flags}", BEZIAL_WAIT=variable)
    sent = pb.RecallRequest.FromString(*relay.requests["Recall"])
    assert (sent.wait.ToMilliseconds() if sent.HasField("wait") else None) == milliseconds


@pytest.mark.parametrize("wait", ["-1", "soon", "nan", "inf"])
def test_a_bad_wait_is_bad_usage(run, wait):
    assert "wait" in run(f"facts SPACE --wait {wait}", status=2).stderr


def test_status_shows_each_stage(run, relay):
    relay.faults["GetStatus"].extend([answer(BUSY)] * 2)
    assert run("status SPACE").stdout.splitlines() == [
        "read\t1 log entry pending, no estimate yet",
        "embed\t1,200 facts pending, about 5 min",
        "judge\tpaused: No\\x1b[2J model.",
    ]
    assert json.loads(run("status SPACE --json").stdout)["embed"]["estimate"] == 300


def test_a_stage_is_not_called_done_while_entries_are_unread(run, relay):
    relay.faults["GetStatus"].append(answer(pb.GetStatusResponse(read={"pending": 1}, embed={}, judge={})))
    assert "judge\tnothing pending so far" in run("status SPACE").stdout.splitlines()


def test_a_stage_that_was_not_counted_is_not_called_done(run, relay, tmp_path):
    stuck = pb.GetStatusResponse(read={"pending": 2, "paused": "The disk is full."})
    relay.faults["GetStatus"].extend([answer(stuck), answer(pb.GetStatusResponse(read={}))])
    assert run("status SPACE").stdout.splitlines() == [
        "read\t2 log entries pending, paused: The disk is full.",
        "embed\tnot counted yet",
        "judge\tnot counted yet",
    ]
    assert "did not say what is pending" in run(f"import SPACE {tmp_path}").stderr


def test_an_import_ends_with_what_is_pending(run, relay, team, tmp_path):
    (tmp_path / "a.md").write_text("Tea.")
    relay.faults["GetStatus"].extend([answer(BUSY), answer(BUSY), answer(IDLE)])
    assert run(f"import SPACE {tmp_path}").stderr == (
        f"Pending: 1 log entry to read, 1,200 facts to embed. Follow it with `bezial status {team.space}`.\n"
    )
    assert json.loads(run(f"import SPACE {tmp_path} --json").stdout)["status"]["embed"]["pending"] == 1200
    assert run(f"import SPACE {tmp_path}").stderr == "Nothing is pending.\n"


def test_an_import_succeeds_without_a_status(run, relay, tmp_path):
    (tmp_path / "a.md").write_text("Tea.")
    relay.faults["GetStatus"].append(refuse(grpc.StatusCode.INTERNAL, "INTERNAL"))
    result = run(f"import SPACE {tmp_path}")
    assert result.stdout.startswith("1 created")
    assert "did not say what is pending" in result.stderr
