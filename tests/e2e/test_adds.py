"""Where an add goes, and what a request id guarantees."""

import re
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import pytest

from tests.support.checks import paths, recalled, refused, statuses, versions
from tests.support.process import wait_until

MIB = 1024 * 1024


@pytest.fixture
def today():
    """The UTC date, once it is sure not to change during the test."""
    wait_until(lambda: time.time() % 86_400 < 86_400 - 60, "midnight to pass")
    return datetime.now(UTC).date().isoformat()


def test_adds_gather_in_the_authors_note_of_the_servers_day(team, today):
    first = team.ben.add(team.space, "One.")
    second = team.ben.add(team.space, "Two.", occurred_at=datetime(2020, 2, 2, tzinfo=UTC))

    assert (first.path, first.version) == (f"ben/{today}.md", 1)
    assert (second.path, second.version, second.sequence) == (first.path, 2, first.sequence + 1)
    assert re.findall(r"One\.|Two\.", team.cy.read(team.space, first.path).content) == ["One.", "Two."]


def test_each_audience_has_a_sibling_of_its_own(team, today):
    audiences = [{"visibility": "private"}, {"visibility": "private", "grants": ["cy"]}, {}] * 2
    receipts = [team.ben.add(team.space, "A note.", **audience) for audience in audiences]

    names = [f"ben/{today}.private.md", f"ben/{today}.private.2.md", f"ben/{today}.md"]
    assert [receipt.path for receipt in receipts] == names * 2
    assert paths(team.ana, team.space) == [names[2]]
    assert set(paths(team.cy, team.space)) == {names[1], names[2]}


def test_an_add_avoids_a_note_that_was_made_private(team, today):
    team.ben.write(team.space, f"ben/{today}.md", "Hidden.", visibility="private")

    assert team.ben.add(team.space, "For all.").path == f"ben/{today}.2.md"
    assert paths(team.cy, team.space) == [f"ben/{today}.2.md"]


def test_an_add_avoids_a_note_that_another_owns(team, today):
    team.ben.write(team.space, f"dee/{today}.private.md", "A trap.", visibility="private")

    assert team.join("dee").add(team.space, "Mine.", visibility="private").path == f"dee/{today}.private.2.md"


def test_an_add_moves_on_when_the_note_is_full(team, today):
    team.ben.write(team.space, f"ben/{today}.md", "\n" * (MIB - 1))

    assert team.ben.add(team.space, "Fits.").path == f"ben/{today}.md"
    assert team.ben.add(team.space, "Spills.").path == f"ben/{today}.2.md"


def test_an_add_does_not_inherit_a_lapsed_grant(team):
    team.ben.add(team.space, "Old secret.", visibility="private", grants=["cy"])
    team.ana.remove_member(team.space, "cy")
    team.join("cy")
    receipt = team.ben.add(team.space, "New secret.", visibility="private", grants=["cy"])

    assert team.cy.read(team.space, receipt.path).content == "New secret.\n"
    assert list(statuses(team.cy, team.space)) == ["New secret."]


@pytest.mark.parametrize("opener", ["```\nunclosed", "<!-- unclosed", "---\ntitle: unclosed", "# Heading"])
def test_one_add_cannot_change_how_the_next_is_read(team, opener):
    team.ben.add(team.space, opener)
    receipt = team.ben.add(team.space, "The bellows hang in the [[Forge]].")

    fact = team.cy.recall(team.space, "bellows").facts[0]
    assert (fact.version, fact.section, fact.context) == (receipt.version, "", "")
    assert [link.target for link in team.cy.file_map(team.space).links] == ["Forge"]


def test_adds_at_once_through_every_gateway_all_arrive_once(team):
    lines = [f"Barrel {number:02} is full." for number in range(16)]

    def add(number):
        return team.deployment.client("ana", gateway=number).add(team.space, lines[number])

    with ThreadPoolExecutor(len(lines)) as pool:
        receipts = list(pool.map(add, range(len(lines))))

    notes = "".join(team.ben.read(team.space, path).content for path in paths(team.ben, team.space))
    assert sorted(re.findall(r"Barrel .*", notes)) == lines
    assert len({(receipt.path, receipt.version) for receipt in receipts}) == len(lines)
    assert sum(entry.action == "add" for entry in team.ana.audit(team.space)) == len(lines)
    assert sorted(recalled(team.ben, team.space, "barrel", limit=50)) == lines


def test_one_request_sent_many_times_at_once_applies_once(team):
    def add(number):
        client = team.deployment.client("ana", gateway=number)
        return client.add(team.space, "The oven burns peat.", request_id="once")

    with ThreadPoolExecutor(8) as pool:
        receipts = list(pool.map(add, range(8)))

    assert receipts == [receipts[0]] * 8
    assert team.ana.read(team.space, receipts[0].path).content == "The oven burns peat.\n"
    assert versions(team.ana, team.space, receipts[0].path) == [1]
    assert recalled(team.ana, team.space, "oven", include_history=True) == ["The oven burns peat."]


def test_a_late_retry_returns_the_first_receipt_and_overwrites_nothing(team):
    first = team.ben.write(team.space, "a.md", "old", expected_version=0, request_id="r")
    team.cy.write(team.space, "a.md", "new")

    elsewhere = team.deployment.client("ben", gateway=1)
    assert elsewhere.write(team.space, "a.md", "old", expected_version=0, request_id="r") == first
    assert team.ben.read(team.space, "a.md").content == "new"


def test_a_retry_returns_the_first_refusal_even_once_it_would_succeed(team):
    rae = team.join("rae", "reader")
    for _ in range(2):
        with refused("PERMISSION_DENIED"):
            rae.add(team.space, "A note.", request_id="r")
        team.join("rae", "writer")

    assert len(list(rae.audit(team.space, principal="rae"))) == 1


def test_a_request_id_belongs_to_one_request_of_one_principal_in_one_space(team, space):
    team.ana.write(team.space, "a.md", "one", request_id="r")
    with refused("REQUEST_ID_REUSED"):
        team.ana.write(team.space, "a.md", "two", request_id="r")
    with refused("REQUEST_ID_REUSED"):
        team.ana.add(team.space, "one", request_id="r")

    assert team.ben.write(team.space, "a.md", "two", request_id="r").version == 2
    team.ana.create_space(space)
    assert team.ana.write(space, "a.md", "three", request_id="r").version == 1
