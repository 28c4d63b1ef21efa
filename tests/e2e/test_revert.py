"""Undoing one principal's writes."""

from concurrent.futures import ThreadPoolExecutor

from bezial import Write
from bezial.v1.log_pb2 import Details
from tests.support.checks import paths, recalled, refused, statuses, versions


def contents(client, space):
    return {path: client.read(space, path).content for path in paths(client, space)}


def test_one_revert_undoes_an_agents_damage_to_fifty_documents_and_keeps_the_teammates_lines(team):
    space, agent = team.space, team.join("agent")
    bays = {f"bay/{n:02}.md": f"# Bay {n}\n\n- Rope {n} is coiled.\n- Lamp {n} is lit.\n" for n in range(50)}
    team.ana.write_many(space, [Write(path, text) for path, text in bays.items()])

    def damage(n, path):
        if n % 3 == 0:
            agent.edit(space, path, old_text=f"- Rope {n} is coiled.\n", new_text="")
        elif n % 3 == 1:
            agent.edit(space, path, old_text=f"Lamp {n} is lit.", new_text="Gremlins ate everything.")
        agent.edit(space, path, after_line=2, new_text=f"- Gremlins own bay {n}.")

    def keep_editing(client, line):
        for n, path in enumerate(bays):
            client.edit(space, path, old_text=f"# Bay {n}\n", new_text=f"{line.format(n)}\n\n# Bay {n}\n")

    with ThreadPoolExecutor(3) as pool:
        meanwhile = pool.submit(keep_editing, team.ben, "Ben swept floor {}.")
        list(pool.map(damage, range(50), bays))
        meanwhile.result()
        assert len(recalled(team.ben, space, "gremlins", limit=100, author="agent")) == 67
        meanwhile = pool.submit(keep_editing, team.deployment.client("cy", gateway=1), "Cy oiled hinge {}.")
        report = team.ana.revert(space, "agent")
        meanwhile.result()

    assert [(each.path, each.skipped) for each in report.documents] == [(path, "") for path in bays]
    assert contents(team.ben, space) == {
        path: f"Ben swept floor {n}.\n\nCy oiled hinge {n}.\n\n{text}"
        for n, (path, text) in enumerate(bays.items())
    }
    assert "gremlins" not in " ".join(recalled(team.ben, space, "gremlins", limit=1000)).lower()
    assert list(team.ben.facts(space, author="agent")) == []
    known = team.ben.facts(space, include_history=True)
    facts = {(fact.text, fact.author, fact.removed_by) for fact in known if fact.status != "withdrawn"}
    for n in range(50):
        assert {
            (f"Rope {n} is coiled.", "ana", ""),
            (f"Lamp {n} is lit.", "ana", ""),
            (f"Ben swept floor {n}.", "ben", ""),
        } <= facts
    logged = [entry for entry in team.ben.audit(space, principal="ana") if entry.action == "revert"]
    assert sorted((entry.path, entry.member) for entry in logged) == [(path, "agent") for path in bays]


def test_a_dry_run_shows_the_diffs_that_the_revert_then_makes(team):
    team.ana.write(team.space, "plan.md", "Order rope.\n")
    team.ben.write(team.space, "plan.md", "Sell the boat.\n")
    team.ben.write(team.space, "new.md", "Nonsense.\n")
    before = team.ana.checkpoint(team.space)

    planned = team.ana.revert(team.space, "ben", dry_run=True).documents

    assert team.ana.checkpoint(team.space) == before
    assert [(each.path, each.version) for each in planned] == [("new.md", 0), ("plan.md", 0)]
    assert planned[1].diff.endswith("-Sell the boat.\n+Order rope.\n")
    done = team.ana.revert(team.space, "ben").documents
    assert [(each.diff, each.version) for each in done] == [(planned[0].diff, 2), (planned[1].diff, 3)]
    assert contents(team.cy, team.space) == {"plan.md": "Order rope.\n"}


def test_a_dry_run_reports_every_outcome_and_logs_none(team):
    team.ben.write(team.space, "empty.md", "")
    team.ben.write(team.space, "granted.md", "The safe is open.\n", grants=["ana"])
    before = team.ana.checkpoint(team.space)

    planned = team.ana.revert(team.space, "ben", dry_run=True, request_id="undo").documents

    assert team.ana.checkpoint(team.space) == before
    assert [(each.path, bool(each.skipped)) for each in planned] == [
        ("empty.md", False),
        ("granted.md", True),
    ]
    done = team.ana.revert(team.space, "ben", request_id="undo").documents
    assert [(each.version, each.skipped) for each in done] == [(2, ""), (0, planned[1].skipped)]
    assert [entry.path for entry in team.ana.audit(team.space, outcome="denied")] == ["granted.md"]


def test_only_the_same_request_of_the_same_principal_is_a_retry(team):
    team.ana.write(team.space, "plan.md", "Order rope.\n")
    team.ben.edit(team.space, "plan.md", after_line=1, new_text="Sell the boat.")
    team.cy.edit(team.space, "plan.md", after_line=0, new_text="Paint the gate.")
    team.ana.revert(team.space, "ben", request_id="undo")

    with refused("REQUEST_ID_REUSED"):
        team.ana.revert(team.space, "cy", request_id="undo")
    [own] = team.cy.revert(team.space, "cy", request_id="undo").documents

    assert own.version == 5
    assert contents(team.ben, team.space) == {"plan.md": "Order rope.\n"}


def test_running_it_again_changes_nothing_until_the_principal_writes_again(team):
    team.ana.write(team.space, "plan.md", "Order rope.\n")
    team.ben.write(team.space, "plan.md", "Sell the boat.\n")
    first = team.ana.revert(team.space, "ben", request_id="undo")

    assert team.ana.revert(team.space, "ben", request_id="undo") == first
    team.cy.edit(team.space, "plan.md", after_line=1, new_text="Sell the boat.")
    assert team.ana.revert(team.space, "ben").documents == ()
    assert team.ben.revert(team.space, "ben").documents == ()
    assert versions(team.ana, team.space, "plan.md") == [1, 2, 3, 4]
    team.ben.delete(team.space, "plan.md")
    team.ben.revert(team.space, "ben")
    assert contents(team.cy, team.space) == {"plan.md": "Order rope.\nSell the boat.\n"}


def test_it_starts_at_a_sequence_or_a_time(team):
    receipts = [team.ben.add(team.space, f"Crate {name} is sealed.") for name in ("Ash", "Birch", "Cedar")]
    times = [version.time for version in team.ben.history(team.space, receipts[1].path)]

    team.ben.revert(team.space, "ben", since_sequence=receipts[2].sequence)
    assert list(statuses(team.cy, team.space).values()) == ["withdrawn", "current", "current"]
    team.ben.revert(team.space, "ben", since=times[1])
    assert list(statuses(team.cy, team.space).values()) == ["withdrawn", "withdrawn", "current"]
    assert team.cy.read(team.space, receipts[0].path).content == "Crate Ash is sealed.\n"


def test_a_document_whose_edits_cannot_be_separated_is_reported_and_left_alone(team):
    for path in ("clear.md", "tangled.md"):
        team.ana.write(team.space, path, "Order rope.\n")
        team.ben.edit(team.space, path, after_line=1, new_text="The van leaves at noon.")
    team.cy.edit(team.space, "tangled.md", old_text="noon", new_text="ten")

    clear, tangled = team.ana.revert(team.space, "ben").documents

    assert (clear.version, clear.skipped) == (3, "")
    assert (tangled.version, tangled.diff) == (0, "")
    assert "Someone else has edited" in tangled.skipped
    assert contents(team.ana, team.space) == {
        "clear.md": "Order rope.\n",
        "tangled.md": "Order rope.\nThe van leaves at ten.\n",
    }


def test_it_neither_publishes_private_text_nor_tells_an_admin_of_private_documents(team):
    team.ben.write(team.space, "secret.md", "The safe is open.\n", visibility="private")
    team.ben.write(team.space, "plan.md", "The code is 1234.\n", visibility="private")
    published = team.ben.write(team.space, "plan.md", "Ask Ben.\n", visibility="space")

    [own] = team.ben.revert(team.space, "ben", since_sequence=published.sequence).documents
    assert "fewer people" in own.skipped
    [by_admin] = team.ana.revert(team.space, "ben").documents
    assert (by_admin.path, "1234" in by_admin.diff) == ("plan.md", False)
    *_, entry = team.ana.audit(team.space, "plan.md")
    details = Details.FromString(team.ana.checkpoint(team.space, sequence=entry.sequence).details)
    assert details.reverted_from_sequence == published.sequence
    assert contents(team.ben, team.space) == {"secret.md": "The safe is open.\n"}
    with refused("PERMISSION_DENIED"):
        team.cy.revert(team.space, "ben", dry_run=True)
