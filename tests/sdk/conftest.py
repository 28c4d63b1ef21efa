import pytest

from tests.sdk.relay import Relay
from tests.support.team import Team


@pytest.fixture
def team(embedded):
    """The client is the same on every deployment, so one is enough."""
    return Team.create(embedded)


@pytest.fixture
def relay(embedded):
    with Relay(embedded.address) as running:
        yield running
