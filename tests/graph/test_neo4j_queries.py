"""The queries in docs/internals/neo4j.md, run from the page; and the plans of the store's own."""

import re
from pathlib import Path

import neo4j
import pytest

from bezial_server.graph.service import open_service
from bezial_server.graph.store import cypher
from bezial_server.graph.store.neo4j import open_neo4j, space_label
from tests.graph.team import PRIVATE, Client, Log

PAGE = Path(__file__).parents[2] / "docs/internals/neo4j.md"


@pytest.fixture
def driver(neo4j_settings):
    password = neo4j_settings.neo4j_password
    with neo4j.GraphDatabase.driver(neo4j_settings.neo4j_url, auth=password and ("neo4j", password)) as each:
        yield each


def team_log():
    log = Log()
    log.write("ana", "Tern.md", "[[Oxbow]] owns [[Tern]].")
    log.move("ana", "Tern.md", "Oxbow.md")
    log.move("ana", "Oxbow.md", "firms/Oxbow.md")
    log.write(
        "ana", "plan.md", "Mira works at [[Oxbow]].\n\nMira owns [[Dock]].\n\nAsk [[Gone]] at [[Oxbow]]."
    )
    log.write("ana", "plan.md", "Mira works at [[Oxbow]].")
    log.add(
        "ben", "[[Tern]] needs [[Dock]]. See [the firm](/firms/oxbow.md), [up](../) or <https://a.example>."
    )
    log.add("cy", "Mira lives in Oslo.", PRIVATE)
    log.add("ben", "Ana manages Mira.")
    return log


async def test_the_operators_queries_give_the_answers_of_their_space(neo4j_settings, driver):
    log, other = team_log(), team_log()
    other.add("ben", "Mira owns [[Dock]].")
    async with open_service(neo4j_settings) as service:
        for each in (log, other):
            await Client(service, each).feed()
    answers = [
        [
            tuple(row)
            for row in driver.execute_query(query.replace("Space_team", space_label(log.space))).records
        ]
        for query in re.findall(r"```cypher\n(.*?)```", PAGE.read_text(encoding="utf-8"), re.S)
    ]
    assert answers == [
        [("works at", "Oxbow", "ana", "plan.md"), ("lives in", "Oslo", "cy", "cy/day.private.md")],
        [("ben", 3, 1), ("ana", 2, 2), ("cy", 1, 1)],
        [
            ("ben/day.md", "[[Tern]] needs [[Dock]]."),
            ("ben/day.md", "See [the firm](/firms/oxbow.md), [up](../) or <https://a.example>."),
            ("firms/Oxbow.md", "[[Oxbow]] owns [[Tern]]."),
            ("plan.md", "Mira works at [[Oxbow]]."),
        ],
        [("dock", 1)],
        [(["Mira works at [[Oxbow]].", "[[Oxbow]] owns [[Tern]].", "[[Tern]] needs [[Dock]]."],)],
    ]


async def test_writes_and_traversals_scan_nothing(neo4j_settings, driver):
    def operators(plan):
        yield plan["operatorType"]
        for child in plan.get("children", ()):
            yield from operators(child)

    async with open_neo4j(neo4j_settings):  # which makes the constraints
        for query in (
            cypher.COMMIT,
            cypher.WALK,
            cypher.FIND_LINKS,
            *cypher.PURGES,
            *cypher.ERASES,
        ):
            plan = driver.execute_query(f"EXPLAIN {query}").summary.plan
            assert not [each for each in operators(plan) if "Scan" in each], query
