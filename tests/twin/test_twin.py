"""A few seeded histories. `make twin` runs a thousand."""

from contextlib import closing

import pytest

from tests.twin.check import check
from tests.twin.leaks import leaky_server
from tests.twin.probes import Probes
from tests.twin.world import RPCS, Server


@pytest.mark.parametrize("rpc", RPCS.keys())
def test_every_rpc_has_a_probe(rpc):
    assert hasattr(Probes, rpc), f"Add a method {rpc} to Probes, with the calls that could show a leak."


@pytest.mark.parametrize("seed", range(4))
def test_the_observer_cannot_tell_a_space_from_its_twin(deployment, seed):
    with closing(Server(deployment)) as server:
        result = check(server, seed)
    assert len(result.pruning.kept) < len(result.history.model.versions())
    assert not result.differences, result.report()


@pytest.mark.parametrize(("leak", "rpc"), [("word_statistics", "Recall"), ("denied_paths", "Audit")])
def test_a_removed_filter_is_noticed(leak, rpc):
    with leaky_server(leak, models=False) as deployment, closing(Server(deployment)) as server:
        differences = (difference for seed in range(40) for difference in check(server, seed).differences)
        assert any(difference.startswith(rpc) for difference in differences)
