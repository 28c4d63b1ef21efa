"""Authorship, removal, time and visibility."""

from datetime import UTC, datetime

import pytest

from bezial.v1 import facts_pb2
from bezial_server.core import clock, errors
from bezial_server.core.audience import WHOLE_SPACE
from bezial_server.core.errors import Failure
from tests.graph.team import CURRENT, PRIVATE, START, SUPERSEDED, WITHDRAWN, after, granted, texts, time_of

NINE, TEN = "Standup is at 09:00.", "Standup is at 10:00."
ROPE, VAN = "Order rope.", "Book the van."


@pytest.fixture
def graph(sqlite_graph):
    return sqlite_graph


def lines(*some):
    return "\n\n".join(some)


async def standing(graph, member, text):
    fact = await graph.fact(member, text)
    return fact.author, fact.status, fact.removed_by


async def test_matched_statements_keep_their_author_and_provenance(graph, log):
    first = log.write("ana", "plan.md", lines("# Trip", ROPE))
    log.write("ben", "plan.md", lines(VAN, "# Voyage", ROPE))
    rope = await graph.fact("cy", ROPE)
    assert (rope.author, rope.version, rope.sequence, rope.line) == ("ana", 1, first, 3)
    assert (rope.section, rope.context) == ("Trip", "Voyage")
    assert (await graph.fact("cy", VAN)).author == "ben"


async def test_each_add_is_a_new_fact_on_its_own_line(graph, log):
    for text in ("Noted.", "One.\r\nTwo.", "Noted."):
        log.add("ana", text)
    facts, note = await graph.facts("ben"), log.head("ana/day.md").text.splitlines()
    assert len({fact.id for fact in facts}) == 4
    assert [note[fact.line - 1] for fact in facts] == texts(facts)


async def test_taking_out_one_of_two_equal_adds_withdraws_that_one(graph, log):
    for text in (NINE, TEN, NINE):
        log.add("ana", text)
    log.write("ana", "ana/day.md", log.head("ana/day.md").text.split("<!-- add -->\n", 1)[1])
    history = await graph.facts("ben", include_history=True)
    assert [fact.status for fact in history] == [WITHDRAWN, SUPERSEDED, CURRENT]


async def test_an_earlier_fact_is_current_again_when_its_successor_goes(graph, log):
    log.add("ana", NINE)
    log.write("ana", "plan.md", TEN)
    assert await graph.current("ben") == [TEN]
    log.delete("ana", "plan.md")
    assert await graph.current("ben") == [NINE]


@pytest.mark.without_models
async def test_a_fact_that_another_removed_stays_lower_until_it_is_retracted(graph, log):
    log.write("ana", "a.md", "The hoist is serviced.")
    log.write("cy", "b.md", "The hoist is serviced.")
    log.write("ben", "a.md", VAN)
    kept, removed = (await graph.recall("cy", "hoist")).facts
    assert (kept.author, removed.author, removed.status, removed.removed_by) == ("cy", "ana", CURRENT, "ben")
    before = log.retract("ana", removed.id) - 1
    log.retract("root", "an id that this graph lacks")
    assert [fact.id for fact in (await graph.recall("cy", "hoist")).facts] == [kept.id]
    then = (await graph.recall("cy", "hoist", known_at=after(before))).facts
    assert [fact.id for fact in then] == [kept.id, removed.id]


async def test_a_retraction_outlasts_a_restore_but_not_saying_it_again(graph, log):
    log.write("ana", "plan.md", ROPE)
    log.retract("root", (await graph.fact("ana", ROPE)).id)
    log.write("ana", "plan.md", VAN)
    log.restore("ana", "plan.md", 1)
    assert await standing(graph, "ben", ROPE) == ("ana", WITHDRAWN, "root")
    log.write("ana", "plan.md", VAN)
    log.write("ana", "plan.md", ROPE)
    assert await standing(graph, "ben", ROPE) == ("ana", CURRENT, "")


async def test_a_restore_revives_facts_with_their_own_authors_and_times(graph, log):
    said = log.write("ana", "plan.md", ROPE)
    log.write("ana", "plan.md", VAN)
    log.restore("ben", "plan.md", 1)
    rope = await graph.fact("cy", ROPE)
    assert (rope.author, rope.status, rope.sequence) == ("ana", CURRENT, said)
    assert clock.to_micros(rope.valid_from) == time_of(said)
    assert await standing(graph, "cy", VAN) == ("ana", CURRENT, "ben")


async def test_an_admins_roll_back_withdraws_all_that_is_absent_but_a_write_does_not(graph, log):
    log.write("ana", "plan.md", ROPE)
    log.write("ben", "plan.md", lines(ROPE, VAN))
    log.write("root", "plan.md", ROPE)
    assert await graph.current("cy") == [ROPE, VAN]
    log.restore("root", "plan.md", 1)
    assert await graph.current("cy") == [ROPE]
    log.delete("root", "plan.md")
    assert await graph.current("cy") == []


async def test_a_revert_withdraws_the_principals_facts_and_revives_what_it_removed(graph, log):
    said = log.write("ana", "plan.md", lines(ROPE, VAN))
    since = log.write("cy", "plan.md", lines("Junk one.", "Junk two."))
    log.write("cy", "plan.md", lines("Junk one.", "Junk two.", VAN))
    log.write("ben", "plan.md", lines("Junk one.", VAN, NINE))
    log.revert("root", "plan.md", lines(ROPE, VAN, NINE), "cy", since)
    facts = [(fact.text, fact.author, fact.removed_by) for fact in await graph.facts("ben")]
    assert facts == [(ROPE, "ana", ""), (VAN, "ana", ""), (NINE, "ben", "")]
    assert (await graph.fact("ben", ROPE)).sequence == said


async def test_moving_anothers_facts_under_one_heading_retires_neither(graph, log):
    five, seven = "The price is 5 euros.", "The price is 7 euros."
    log.write("ana", "shop.md", lines("# Apples", five, "# Pears", seven))
    log.write("ben", "shop.md", lines("# Apples", five, seven))
    assert {five, seven} <= set(await graph.current("cy"))


async def test_valid_time_orders_facts(graph, log):
    log.add("ana", TEN)
    log.add("ana", NINE, occurred_at_micros=START - 10**12)
    assert await graph.current("ben") == [TEN]
    assert await graph.current("ben", valid_at=clock.to_timestamp(START)) == [NINE]


async def test_stated_dates_begin_and_end_facts_so_that_they_do_not_meet(graph, log):
    old, new = "The budget is 5 euros until 2025-07-01.", "The budget is 7 euros from 2025-07-02."
    log.add("ana", old)
    log.add("ben", new)
    assert await graph.current("cy", valid_at=datetime(2025, 7, 1, 23, tzinfo=UTC)) == [old]
    assert await graph.current("cy", valid_at=datetime(2025, 7, 2, tzinfo=UTC)) == [new]
    assert [(fact.text, fact.status, fact.period) for fact in await graph.facts("cy")] == [
        (old, CURRENT, facts_pb2.FACT_PERIOD_ENDED),
        (new, CURRENT, facts_pb2.FACT_PERIOD_UNSPECIFIED),
    ]
    assert not (await graph.ask("cy", "conflicts")).conflicts


async def test_a_write_counts_though_the_logs_clock_is_ahead(graph, log, monkeypatch):
    monkeypatch.setattr(clock, "now_micros", lambda: START)
    log.add("ana", ROPE)
    assert await graph.current("ben") == [ROPE]


async def test_a_private_correction_supersedes_only_for_those_who_see_it(graph, log):
    log.add("ana", NINE)
    log.add("ana", TEN, granted("ben"))
    assert [await graph.current(member) for member in ("ben", "cy", "root")] == [[TEN], [NINE], [NINE]]
    log.remove_member("ben")
    with pytest.raises(Failure) as raised:
        await graph.facts("ben")
    assert raised.value.reason == errors.SPACE_NOT_FOUND
    log.set_member("ben")
    assert await graph.current("ben") == [NINE]


async def test_a_shared_document_shows_nothing_of_its_private_past(graph, log):
    written = log.write("ana", "plan.md", lines("# Project Tern", VAN, ROPE), PRIVATE)
    shared = log.write("ana", "plan.md", ROPE, WHOLE_SPACE)
    (rope,) = await graph.facts("ben", include_history=True)
    assert (rope.version, rope.sequence, rope.line, rope.section) == (2, shared, 1, "")
    assert (await graph.fact("ana", ROPE)).sequence == written
    assert await graph.current("ben", known_at=after(written)) == []


async def test_a_passage_marks_a_neighbouring_task_that_is_in_another_state(sqlite_graph, log):
    log.write("ana", "party.md", "# Party\n- [x] Buy cups\n- [x] Order balloons\n- [-] Hire a clown\n")
    fact = await sqlite_graph.fact("ben", "Order balloons")
    assert fact.passage == "Buy cups Order balloons (cancelled) Hire a clown"
    fact = await sqlite_graph.fact("ben", "Hire a clown")
    assert fact.passage == "(done) Order balloons (cancelled) Hire a clown"


async def test_an_author_keeps_a_fact_in_a_document_made_private_and_learns_nothing(graph, log):
    log.write("ana", "plan.md", ROPE)
    shared = log.write("ben", "plan.md", lines(ROPE, VAN))
    before = await graph.fact("ben", VAN)
    log.write("ana", "plan.md", ROPE, PRIVATE)
    (alone,) = await graph.facts("ben", include_history=True)
    assert (before.passage, alone.passage) == (f"{ROPE} {VAN}", VAN)
    alone.passage = before.passage
    assert alone == before
    assert await graph.current("cy", known_at=after(shared)) == []
    assert not (await graph.ask("ben", "file_map")).documents
    log.write("ana", "plan.md", lines(ROPE, VAN), WHOLE_SPACE)
    assert await graph.fact("cy", VAN) == before
    assert await standing(graph, "ana", VAN) == ("ben", CURRENT, "")
