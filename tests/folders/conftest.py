import json

import pytest
from click.testing import CliRunner

from bezial_server.cli.root import root
from tests.support.team import Team


@pytest.fixture
def team(embedded):
    """Import and export are clients of the gateway, so one deployment is enough."""
    return Team.create(embedded)


@pytest.fixture
def other(embedded):
    """A second space with the same members."""
    return Team.create(embedded)


@pytest.fixture
def run(embedded, team):
    """Runs `bezial import` or `export`. Returns the JSON report, with `left_out` as reasons by path."""

    def invoke(command, folder, *options, by="ben", space=team.space, status=0):
        words = ["--address", embedded.address, "--token", embedded.token(by), "--json", command, space]
        result = CliRunner().invoke(root, [*words, str(folder), *options], catch_exceptions=False)
        assert result.exit_code == status, result.output
        report = json.loads(result.stdout or result.stderr)
        return report | {"left_out": {each["path"]: each["reason"] for each in report.get("left_out", ())}}

    return invoke
