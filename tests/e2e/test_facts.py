"""Who a fact belongs to, and what retires it."""

from tests.support.checks import fact_saying, recalled, refused, statuses

EARLY, LATE = "The briefing is at 08:00.", "The briefing is at 08:45."


def test_facts_that_can_all_hold_stay_current(team):
    notes = [
        "Odile works at Larkfield.",
        "Odile maintains Larkfield's website.",
        "Odile speaks Basque.",
        "Odile speaks Hindi.",
        "Odile likes plums.",
        "Odile likes figs.",
        "Locker 7 is empty.",
        "Locker 8 is full.",
        "Odile visited Ghent.",
        "Odile visited Turin.",
    ]
    for note in notes:
        team.ana.add(team.space, note)

    assert statuses(team.ben, team.space) == dict.fromkeys(notes, "current")
    assert list(team.ben.conflicts(team.space)) == []


def test_corrections_supersede_and_another_author_disputes(team):
    ana, cy, space = team.ana, team.cy, team.space
    notes = [f"Rehearsal is at {time}." for time in ("18:00", "18:30", "19:15", "20:00")]
    receipts = [ana.add(space, note) for note in notes[:3]]
    team.ben.add(space, notes[3])

    facts = {fact.author: fact for fact in cy.recall(space, "rehearsal", limit=1).facts}
    hers, his = facts["ana"], facts["ben"]
    assert (hers.text, hers.status, hers.conflicts_with, hers.latest) == (
        notes[2],
        "current",
        (his.id,),
        False,
    )
    assert (his.text, his.status, his.conflicts_with, his.latest) == (notes[3], "current", (hers.id,), True)
    assert sorted(recalled(cy, space, "rehearsal")) == notes[2:]
    assert sorted(recalled(cy, space, "rehearsal", include_history=True)) == notes
    [conflict] = cy.conflicts(space)
    assert [fact.id for fact in conflict.facts] == [hers.id, his.id]

    story = cy.fact(space, hers.id)
    assert [fact.text for fact in story.replaced] == notes[:2]
    assert [fact.id for fact in story.disputed_by] == [his.id]
    then = next(entry.time for entry in cy.audit(space) if entry.sequence == receipts[1].sequence)
    assert recalled(cy, space, "rehearsal", known_at=then) == [notes[1]]


def test_a_negation_supersedes(team):
    team.ana.add(team.space, "The footbridge is safe.")
    team.ana.add(team.space, "The footbridge is not safe.")

    assert recalled(team.ben, team.space, "footbridge") == ["The footbridge is not safe."]


def test_removing_a_correction_brings_the_earlier_fact_back(team):
    team.ben.write(team.space, "a.md", EARLY)
    team.ben.write(team.space, "b.md", LATE)
    assert fact_saying(team.cy, team.space, EARLY).superseded_by == fact_saying(team.cy, team.space, LATE).id

    team.ben.delete(team.space, "b.md")
    assert statuses(team.cy, team.space) == {EARLY: "current", LATE: "withdrawn"}


def test_a_stale_rewrite_is_stopped_or_else_says_what_it_replaced(team):
    start, hers, his = "# Trip\n\n", "Pack the stove.", "Hire the canoe."
    team.ana.write(team.space, "trip.md", start)
    team.ana.write(team.space, "trip.md", start + hers)

    with refused("VERSION_CONFLICT") as conflict:
        team.ben.write(team.space, "trip.md", start + his, expected_version=1)
    assert conflict.value.current_version == 2
    assert team.ben.read(team.space, "trip.md").content == start + hers

    receipt = team.ben.write(team.space, "trip.md", start + his)
    entry = list(team.cy.audit(team.space, path="trip.md"))[-1]
    assert (receipt.previous_version, receipt.previous_author) == (2, "ana")
    assert (entry.from_version, entry.previous_author) == (2, "ana")
    assert statuses(team.cy, team.space)[hers] == "current"


def test_statements_keep_their_authors_through_anothers_rewrite(team):
    team.ben.write(team.space, "a.md", "# Yard\n\nThe crane is yellow.\n")
    team.cy.write(team.space, "a.md", "# Shed\n\nThe saw is blunt.\n\n# Yard\n\nThe crane is yellow.\n")

    crane = fact_saying(team.ana, team.space, "The crane is yellow.")
    saw = fact_saying(team.ana, team.space, "The saw is blunt.")
    assert (crane.author, crane.version, crane.section) == ("ben", 1, "Yard")
    assert (saw.author, saw.version, saw.section, saw.line) == ("cy", 2, "Shed", 3)


def test_a_fact_that_another_removes_stays_marked_and_ranks_lower_until_retracted(team):
    removed, kept = "The north pump needs a washer.", "The south pump needs a washer."
    team.ben.write(team.space, "a.md", f"{removed}\n\n{kept}\n")
    team.cy.write(team.space, "a.md", f"{kept}\n")

    first, second = team.ana.recall(team.space, "pump washer").facts
    assert (first.text, first.removed_by) == (kept, "")
    assert (second.text, second.status, second.removed_by) == (removed, "current", "cy")

    with refused("PERMISSION_DENIED"):
        team.cy.retract(team.space, second.id)
    team.ben.retract(team.space, second.id)
    assert statuses(team.ana, team.space) == {removed: "withdrawn", kept: "current"}


def test_an_admin_retracts_a_fact_without_changing_its_document(team):
    team.ben.write(team.space, "a.md", EARLY)
    team.cy.add(team.space, LATE)
    team.ana.retract(team.space, fact_saying(team.ana, team.space, EARLY).id)

    assert recalled(team.cy, team.space, "briefing", allow_stale=True) == [LATE]
    assert list(team.cy.conflicts(team.space)) == []
    assert (team.cy.read(team.space, "a.md").version, team.cy.read(team.space, "a.md").content) == (1, EARLY)


def test_a_hidden_fact_cannot_be_retracted_or_told_from_a_missing_one(team):
    team.ben.add(team.space, EARLY, visibility="private")
    [fact] = team.ben.facts(team.space)

    for call in (team.ana.retract, team.ana.fact):
        for fact_id in (fact.id, fact.id[:-1] + ("1" if fact.id[-1] == "0" else "0")):
            with refused("NOT_FOUND"):
                call(team.space, fact_id)
    assert statuses(team.ben, team.space) == {EARLY: "current"}


def test_only_an_admins_restore_or_delete_withdraws_the_facts_of_others(team):
    for client, path in ((team.cy, "by-writer.md"), (team.ana, "by-admin.md")):
        client.write(team.space, path, "")
        team.ben.write(team.space, path, "The hedge is trimmed.")
        client.restore(team.space, path, 1)
        team.ben.write(team.space, f"gone-{path}", "The lawn is mown.")
        client.delete(team.space, f"gone-{path}")

    assert {fact.path: fact.status for fact in team.ben.facts(team.space, include_history=True)} == {
        "by-writer.md": "current",
        "gone-by-writer.md": "current",
        "by-admin.md": "withdrawn",
        "gone-by-admin.md": "withdrawn",
    }


def test_a_restore_revives_facts_with_their_own_authors_and_times(team):
    team.ben.write(team.space, "a.md", EARLY)
    [before] = team.cy.facts(team.space)
    team.ben.write(team.space, "a.md", "")
    assert list(team.cy.facts(team.space)) == []

    team.cy.restore(team.space, "a.md", 1)
    assert list(team.cy.facts(team.space)) == [before]


def test_a_member_is_an_author_and_an_entity(team):
    notes = {"ana": "I keep bees.", "ben": "Ana repairs clocks.", "cy": "Ask [[Ana]] about the tractor."}
    for author, note in notes.items():
        team.deployment.client(author).add(team.space, note)
    team.ana.add(team.space, "The tractor is red.")

    assert {fact.text for fact in team.cy.facts(team.space, about="Ana")} == set(notes.values())
    assert {fact.text for fact in team.cy.facts(team.space, author="ana")} == {
        notes["ana"],
        "The tractor is red.",
    }
    assert recalled(team.cy, team.space, "tractor", about="ana", limit=1) == [notes["cy"]]
    assert recalled(team.cy, team.space, "tractor", author="ana", limit=1) == ["The tractor is red."]
    [entity] = team.cy.entities(team.space, "ana")
    assert (entity.member, entity.fact_count) == (True, 3)


def test_two_authors_who_each_say_i_do_not_disagree(team):
    team.ana.add(team.space, "I live in Tartu.")
    team.ben.add(team.space, "I live in Cork.")

    assert list(team.cy.conflicts(team.space)) == []
