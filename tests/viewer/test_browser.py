"""Runs clients/viewer/tests/browser in Chromium, on the committed bundle."""

import json
import os
import subprocess
from pathlib import Path

import pytest

from bezial import PermissionDenied
from tests.support.needs import require
from tests.support.process import LOOPBACK, free_port
from tests.support.team import Team

SOURCE = Path(__file__).parents[2] / "clients" / "viewer"
HOSTILE_PATH = "<img src=x onerror=alert(1)>.md"


def fill(team):
    ana, ben, space = team.ana, team.ben, team.space
    ana.add(space, "Standup is at 09:30.")
    ben.add(space, "Standup is at 10:00.")
    ana.add(space, "Ana will miss standup to visit Zanzibar. See [[plan]].", visibility="private")
    ana.write(space, "billing.md", "Billing is monthly.\n")
    ana.write(space, "plan.md", "# Plan\n\nAna owns the [[billing]] service.\n")
    ben.write(space, "plan.md", "Postponed\n")
    image = f"![pixel](http://{LOOPBACK}:{free_port()}/pixel.png)"
    links = "[one](javascript:alert(1)) [[javascript:alert(1)]] <JavaScript:alert(1)>"
    ana.write(space, HOSTILE_PATH, f"Read this.\n\n<script>alert(1)</script>\n\n{links}\n\n{image}\n")
    with pytest.raises(PermissionDenied):
        ben.write(space, "ana/todo.md", "Fix the plan.\n")


@pytest.mark.timeout(900)
def test_two_users_in_a_browser(server, viewer_for):
    chromium, npm = require("chromium"), require("npm")
    if not (SOURCE / "node_modules").is_dir():
        subprocess.run([npm, "ci"], cwd=SOURCE, check=True)
    team = Team.create(server)
    fill(team)
    with viewer_for("ana", team.space) as ana, viewer_for("ben", team.space) as ben:
        given = {"chromium": chromium, "ana": ana.link, "ben": ben.link, "hostilePath": HOSTILE_PATH}
        environment = os.environ | {"VIEWER_TEST": json.dumps(given)}
        run = subprocess.run([npm, "run", "test:browser"], cwd=SOURCE, env=environment)
    assert run.returncode == 0
