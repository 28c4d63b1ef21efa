"""What a member may not read does not exist for that member."""

import dataclasses
from itertools import islice

from bezial import BezialError
from tests.support.checks import fact_saying, recalled, statuses
from tests.support.team import Team

# These differ between any two spaces, or may show gaps.
INCIDENTAL = {"sequence", "time", "recorded_at", "valid_from", "id", "conflicts_with", "superseded_by"}


def comparable(value):
    if dataclasses.is_dataclass(value):
        names = [field.name for field in dataclasses.fields(value) if field.name not in INCIDENTAL]
        return {name: comparable(getattr(value, name)) for name in names}
    if isinstance(value, str | int | float | None):
        return value
    return [comparable(item) for item in value]


def changes(client, space):
    with client.watch(space, after_sequence=0) as watch:
        for change in watch:
            yield change
            if change.path == "last.md":
                return


def everything_read(client, space):
    reads = {
        "recall": lambda: client.recall(
            space, "Where does Operation Heron move? Wharf 3", include_history=True
        ),
        "recall about": lambda: client.recall(space, "moves", about="Operation Heron"),
        "facts": lambda: client.facts(space, include_history=True),
        "list": lambda: client.list(space),
        "read": lambda: client.read(space, "ana/plans.md"),
        "history": lambda: client.history(space, "ana/plans.md"),
        "diff": lambda: client.diff(space, "ana/plans.md"),
        "blame": lambda: client.blame(space, "ana/plans.md"),
        "audit": lambda: client.audit(space),
        "audit of the path": lambda: client.audit(space, path="ana/plans.md"),
        "file map": lambda: client.file_map(space),
        "backlinks": lambda: client.file_map(space, "open.md"),
        "links of the path": lambda: client.file_map(space, "ana/plans.md"),
        "fact graph": lambda: client.fact_graph(space),
        "around": lambda: client.fact_graph(space, "Wharf 3"),
        "entities": lambda: client.entities(space),
        "conflicts": lambda: client.conflicts(space),
        "watch": lambda: changes(client, space),
        "verify": lambda: dataclasses.replace(client.verify(space), checkpoint=""),
        "revert": lambda: client.revert(space, "ana", dry_run=True),
    }
    results = {}
    for name, read in reads.items():
        try:
            results[name] = comparable(read())
        except BezialError as error:
            results[name] = (error.reason, str(error).replace(space, ""))
    return results


def test_every_read_answers_as_if_the_private_note_had_never_been_written(deployment):
    with_secret, without = Team.create(deployment), Team.create(deployment)
    secret = "Operation Heron moves to [[Wharf 3]]. See [[open]].\n\nThe audit is at 16:00.\n\nOslo is cold."
    for team in (with_secret, without):
        team.ana.write(team.space, "open.md", "The audit is at 10:00. See [[plans]].")
        if team is with_secret:
            team.ana.write(team.space, "ana/plans.md", secret, visibility="private")
        team.cy.write(team.space, "last.md", "The office moves to Oslo. The audit is at 11:00.")
        team.join("boss", "admin")

    assert "Wharf 3" in repr(everything_read(with_secret.ana, with_secret.space)["entities"])
    for viewer in map(deployment.client, ("ben", "boss")):
        seen = everything_read(viewer, with_secret.space)
        assert seen == everything_read(viewer, without.space)
        assert len(seen["recall"]["facts"]) > 0
        assert "Heron" not in repr(seen)


def test_a_private_correction_supersedes_only_for_those_who_see_it(team):
    public, private = "The budget is 500 euros.", "The budget is 900 euros."
    team.ben.add(team.space, public)
    team.ben.add(team.space, private, visibility="private", grants=["cy"])

    assert statuses(team.cy, team.space) == {public: "superseded", private: "current"}
    assert statuses(team.ana, team.space) == {public: "current"}
    assert team.ana.fact(team.space, fact_saying(team.ana, team.space, public).id).replaced_by == ()


def test_provenance_comes_from_versions_that_the_caller_may_read(team):
    text = "The cellar is damp."
    team.ben.write(team.space, "a.md", f"{text}\n\nThe attic is haunted.", visibility="private")
    published = team.ben.write(team.space, "a.md", text, visibility="space")

    [fact] = team.cy.facts(team.space, include_history=True)
    assert (fact.text, fact.version, fact.sequence) == (text, 2, published.sequence)
    assert fact.recorded_at == fact.valid_from == team.cy.read(team.space, "a.md").time
    assert fact_saying(team.ben, team.space, text).version == 1
    assert [part.version for part in team.cy.blame(team.space, "a.md").ranges] == [2]


def test_narrowing_hides_the_past_too_but_an_author_keeps_its_own_facts(team):
    his, hers = "The cellar is damp.", "The attic is dry."
    team.ben.write(team.space, "a.md", his)
    team.cy.write(team.space, "a.md", f"{his}\n\n{hers}")
    while_open = team.cy.read(team.space, "a.md").time
    team.ben.write(team.space, "a.md", f"{his}\n\n{hers}", visibility="private")

    assert recalled(team.ana, team.space, "cellar attic", known_at=while_open, include_history=True) == []
    assert team.ana.file_map(team.space, known_at=while_open).documents == ()
    assert list(statuses(team.cy, team.space)) == [hers]


def test_a_watcher_learns_only_that_a_document_is_gone(team):
    with team.cy.watch(team.space) as watch:
        team.ben.write(team.space, "a.md", "Open.")
        written = next(watch)
        team.ben.write(team.space, "a.md", "Closed.", visibility="private")
        team.ben.write(team.space, "a.md", "Still closed.")
        team.ben.write(team.space, "b.md", "Open.")
        gone, following = islice(watch, 2)

    assert (written.kind, written.path, written.principal) == ("written", "a.md", "ben")
    assert (gone.kind, gone.path, gone.principal, gone.version) == ("gone", "a.md", "", 0)
    assert (following.kind, following.path) == ("written", "b.md")
