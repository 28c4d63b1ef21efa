"""Fixtures over real servers, and a summary of the tests that a missing program left out."""

from collections import Counter

import pytest

from tests.support import backends, needs


@pytest.fixture(scope="session")
def postgres_server():
    with needs.installed_tools(), backends.postgres() as server:
        yield server


@pytest.fixture(scope="session")
def s3_server():
    with needs.installed_tools(), backends.s3() as server:
        yield server


@pytest.fixture(scope="session")
def neo4j_server():
    with needs.installed_tools(), backends.neo4j() as server:
        yield server


def pytest_terminal_summary(terminalreporter):
    skipped = terminalreporter.stats.get("skipped", [])
    reasons = Counter(report.longrepr[2].removeprefix("Skipped: ") for report in skipped)
    if reasons:
        terminalreporter.section("left out of this run", yellow=True)
    for reason, count in reasons.most_common():
        terminalreporter.line(f"{count} not run: {reason}")


def pytest_sessionfinish(session):
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if needs.in_ci() and reporter and reporter.stats.get("skipped"):
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
