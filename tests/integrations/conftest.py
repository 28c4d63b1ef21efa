import subprocess

import pytest

from tests.support.deployment import clean_environment
from tests.support.team import Team


@pytest.fixture
def team(embedded):
    """An adapter is the same on every deployment, so one is enough."""
    return Team.create(embedded)


@pytest.fixture(scope="session")
def run():
    """Runs a program that must succeed, with extra variables, and returns its output."""

    def run(*command, cwd=None, **variables):
        env = clean_environment() | {name: str(value) for name, value in variables.items()}
        result = subprocess.run(list(map(str, command)), cwd=cwd, env=env, capture_output=True, text=True)
        assert result.returncode == 0, result.stdout + result.stderr
        return result.stdout

    return run


@pytest.fixture
def as_ana(embedded):
    return {"BEZIAL_ADDRESS": embedded.address, "BEZIAL_TOKEN": embedded.token("ana")}
