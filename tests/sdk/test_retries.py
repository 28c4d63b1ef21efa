import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from grpc import StatusCode

import bezial
from tests.sdk.relay import lose_reply, refuse
from tests.support.deployment import Embedded
from tests.support.process import free_port


@pytest.fixture
def ana(relay, embedded):
    with bezial.Client(relay.address, embedded.token("ana")) as client:
        yield client


def test_a_write_whose_replies_are_lost_applies_once(team, relay, ana):
    relay.faults["Add"].extend([lose_reply] * 3)
    receipt = ana.add(team.space, "Once.")
    assert len(relay.requests["Add"]) == 4
    assert ana.read(team.space, receipt.path).version == receipt.version == 1


async def test_so_does_an_async_one(team, relay, embedded):
    relay.faults["Add"].extend([lose_reply] * 2)
    async with bezial.AsyncClient(relay.address, embedded.token("ana")) as ana:
        assert (await ana.add(team.space, "Once.")).version == 1


def test_a_callers_request_id_makes_a_repeat_harmless(team):
    first, second = (team.ana.add(team.space, "Once.", request_id="job-7") for _ in range(2))
    assert first == second


def test_a_rate_limit_is_waited_out(relay, ana):
    relay.faults["WhoAmI"].append(refuse(StatusCode.RESOURCE_EXHAUSTED, "RATE_LIMITED", retry_after_ms="300"))
    started = time.monotonic()
    assert ana.whoami() == "ana"
    assert time.monotonic() - started >= 0.3


def test_a_wait_past_the_deadline_is_not_begun(relay, ana):
    relay.faults["WhoAmI"].append(
        refuse(StatusCode.RESOURCE_EXHAUSTED, "RATE_LIMITED", retry_after_ms="900000")
    )
    with pytest.raises(bezial.RateLimited):
        ana.whoami()


@pytest.mark.parametrize(
    ("code", "kind"), [(StatusCode.NOT_FOUND, bezial.NotFound), (StatusCode.INTERNAL, bezial.BezialError)]
)
def test_a_new_reason_is_classed_by_its_status_and_not_retried(relay, ana, code, kind):
    relay.faults["WhoAmI"].append(refuse(code, "FROM_THE_FUTURE", key="value"))
    with pytest.raises(kind) as failed:
        ana.whoami()
    error = failed.value
    assert (type(error), error.reason, error.metadata) == (kind, "FROM_THE_FUTURE", {"key": "value"})


@pytest.mark.parametrize(
    ("method", "call"), [("WhoAmI", lambda c: c.whoami()), ("Watch", lambda c: c.watch("s"))]
)
def test_a_server_that_never_answers(relay, method, call):
    released = threading.Event()
    relay.faults[method].append(lambda *_: released.wait())
    try:
        with (
            bezial.Client(relay.address, "token", timeout=0.2) as client,
            pytest.raises(bezial.DeadlineExceeded),
        ):
            call(client)
    finally:
        released.set()


def test_a_server_that_was_never_there_is_not_waited_for():
    address = f"127.0.0.1:{free_port()}"
    with (
        bezial.Client(address, "token", timeout=86_400) as client,
        pytest.raises(bezial.Unavailable) as failed,
    ):
        client.whoami()
    assert address in str(failed.value)
    assert "bezial serve" in str(failed.value)


def test_a_backends_failure_to_connect_is_not_taken_for_the_clients(relay, ana):
    down = refuse(
        StatusCode.UNAVAILABLE, "UNAVAILABLE", "The log failed to connect.", retry_after_ms="900000"
    )
    relay.faults["WhoAmI"].append(down)
    with pytest.raises(bezial.Unavailable, match="The log failed"):
        ana.whoami()


def test_a_restart_fails_no_call_and_no_watch(space):
    with Embedded(models=False) as server, ThreadPoolExecutor(1) as pool:
        ana = server.client("ana")
        ana.create_space(space)
        with ana.watch(space) as changes:
            writing = pool.submit(lambda: [ana.add(space, f"Note {n}.").version for n in range(60)])
            seen = [next(changes).version for _ in range(5)]
            server.processes["server"].restart()
            assert writing.result() == list(range(1, 61))
            ana.add(space, "After the restart.")
            seen += [next(changes).version for _ in range(56)]
    assert seen == list(range(1, 62))
