"""What a test does when a program is missing: it fails in CI, and is left out anywhere else."""

import os
from contextlib import contextmanager

import pytest

from tests.support import tools


def in_ci():
    return os.environ.get("CI", "").lower() == "true"


def unavailable(reason):
    """Ends the test. The reason says what is missing and how to get it."""
    if in_ci():
        pytest.fail(reason, pytrace=False)
    pytest.skip(reason)


@contextmanager
def installed_tools():
    try:
        yield
    except tools.MissingTool as missing:
        unavailable(str(missing))


def require(program):
    """The program's path, as a string."""
    with installed_tools():
        return str(tools.find(program))
