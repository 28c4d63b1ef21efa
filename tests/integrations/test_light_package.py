"""`bezial-client`, installed by itself."""

import json
import sys
from pathlib import Path

import pytest

from tests.support.needs import require

GRPC_AND_PROTOBUF = {"grpcio", "protobuf", "googleapis-common-protos"}
NEEDED_BY_GRPCIO = {"typing-extensions"}


@pytest.fixture(scope="module")
def python(run, tmp_path_factory):
    uv, folder = require("uv"), tmp_path_factory.mktemp("light")
    run(uv, "build", "--out-dir", folder, Path(__file__).parents[2] / "clients/python", cwd=folder)
    run(uv, "venv", "--python", sys.executable, folder / "venv", cwd=folder)
    run(uv, "pip", "install", "--python", folder / "venv", *folder.glob("*.whl"), cwd=folder)
    return folder / "venv/bin/python"


def test_it_installs_only_grpc_and_protobuf_and_works(run, python, team, as_ana):
    packages = json.loads(run(require("uv"), "pip", "list", "--python", python, "--format", "json"))
    assert {each["name"] for each in packages} - NEEDED_BY_GRPCIO == {"bezial-client", *GRPC_AND_PROTOBUF}
    run(python, "-Ic", f"import bezial; bezial.Client().write({team.space!r}, 'a.md', 'Light.')", **as_ana)
    assert team.ben.read(team.space, "a.md").content == "Light."


@pytest.mark.parametrize("extra", ["anthropic", "langgraph"])
def test_an_adapter_names_the_extra_that_it_needs(run, python, extra):
    script = f"""
from importlib.metadata import metadata
assert {extra!r} in metadata("bezial-client").get_all("Provides-Extra")
try:
    import bezial.integrations.{extra}
except ImportError as error:
    print(error)
"""
    assert f'"bezial-client[{extra}]"' in run(python, "-Ic", script)
