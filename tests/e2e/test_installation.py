"""Bezial installed outside the checkout runs the demo."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.deployment import clean_environment
from tests.support.needs import require

CHECKOUT = Path(__file__).parents[2]

pytestmark = pytest.mark.timeout(900)


def run(*command, cwd):
    env = {
        name: value
        for name, value in clean_environment().items()
        if name not in ("PYTHONPATH", "VIRTUAL_ENV")
    }
    result = subprocess.run(list(map(str, command)), cwd=cwd, env=env, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def built_wheel(folder):
    # With no --wheel, uv builds the wheel from the source distribution, which checks both.
    run(require("uv"), "build", "--out-dir", folder / "dist", CHECKOUT, cwd=folder)
    [wheel] = (folder / "dist").glob("*.whl")
    return wheel


def git_url(folder):
    """A repository of the files as they are now, so that the test also sees what is not yet committed."""
    git, repository = require("git"), folder / "repository"
    for part in ("services", "clients/python"):
        shutil.copytree(CHECKOUT / part, repository / part)
    for file in filter(Path.is_file, CHECKOUT.iterdir()):
        if file.name != ".git":
            shutil.copy(file, repository)
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"]
    for command in (["init"], ["add", "."], [*identity, "commit", "-m", "Snapshot"]):
        run(git, *command, cwd=repository)
    return f"git+{repository.as_uri()}"


@pytest.mark.parametrize("source", [built_wheel, git_url])
def test_an_installed_copy_runs_the_demo(source, tmp_path):
    uv, venv = require("uv"), tmp_path / "venv"
    run(uv, "venv", "--python", sys.executable, venv, cwd=tmp_path)
    run(uv, "pip", "install", "--python", venv, source(tmp_path), cwd=tmp_path)

    where = run(
        venv / "bin" / "python", "-c", "import bezial_server; print(bezial_server.__file__)", cwd=tmp_path
    )
    shown = run(venv / "bin" / "bezial", "demo", cwd=tmp_path).lower()

    assert Path(where.strip()).is_relative_to(venv)
    assert "ana" in shown
    assert "private" in shown
