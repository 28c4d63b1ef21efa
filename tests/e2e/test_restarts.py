"""What was acknowledged is still there after the processes die."""

import shutil

import pytest

from bezial import Client, Write
from tests.support.checks import recalled, refused, statuses, versions
from tests.support.deployment import KINDS, Embedded, Production
from tests.support.team import Team


@pytest.fixture(scope="module", params=KINDS)
def deployment(request):
    """One that these tests may kill without disturbing the others."""
    if request.param == "embedded":
        own = Embedded(models=False)
    else:
        servers = map(request.getfixturevalue, ("postgres_server", "s3_server", "neo4j_server"))
        own = Production(*servers, models=False)
    with own:
        yield own


def test_everything_acknowledged_survives_a_kill_of_every_process(team):
    space, nickname, colour = team.space, "Barge Tulip's nickname is quibble.", "Barge Tulip is green."
    team.ana.write(space, "a.md", nickname)
    team.ana.write(space, "b.md", colour)
    team.ben.write(space, "secret.md", "Barge Tulip leaks.", visibility="private")
    assert nickname in recalled(team.cy, space, "Tulip")
    saved = team.ana.checkpoint(space).checkpoint
    team.ana.delete(space, "a.md")
    # Storage and the graph are still behind the log when the kill comes.
    last = team.ben.write_many(space, [Write("c.md", f"Draft {n}.", request_id=f"r{n}") for n in range(50)])[
        -1
    ]

    team.deployment.kill()
    team.deployment.start()

    assert versions(team.cy, space, "c.md") == list(range(1, 51))
    assert [team.cy.read(space, "c.md", n + 1).content for n in range(50)] == [
        f"Draft {n}." for n in range(50)
    ]
    assert team.ben.write(space, "c.md", "Draft 49.", request_id="r49") == last
    assert set(recalled(team.cy, space, "Tulip quibble leaks draft")) == {colour, "Draft 49."}
    assert "quibble" not in repr([*team.cy.entities(space), team.cy.fact_graph(space)])
    assert team.ben.verify(space, saved).problem is None


def test_a_client_carries_on_through_a_kill_of_each_process(team):
    notes = [f"The {name} process came back." for name in team.deployment.processes]
    for process, note in zip(team.deployment.processes.values(), notes, strict=True):
        process.restart()
        receipt = team.ben.add(team.space, note)

        assert note in team.cy.read(team.space, receipt.path).content
        assert note in recalled(team.cy, team.space, "process")
    assert sorted(statuses(team.cy, team.space)) == sorted(notes)


def test_a_clean_stop_leaves_storage_complete(team):
    deployment = team.deployment
    team.ben.write_many(team.space, [Write(f"{n}.md", "") for n in range(100)])

    assert set(deployment.stop().values()) == {0}
    deployment.start()
    with Client(deployment.address, token=deployment.credential) as operator:
        assert operator.repair(team.space).versions == 0
        assert operator.verify(team.space).versions == 100


def test_the_graph_and_storage_are_made_again_from_the_log_alone():
    with Embedded(models=False) as deployment:
        team = Team.create(deployment)
        team.ana.write(team.space, "a.md", "The gate code is 1234.")
        team.ana.write(team.space, "a.md", "The gate code is 5678.")
        before = list(team.ben.facts(team.space, include_history=True))
        deployment.stop()
        for store in ("graph", "storage"):
            shutil.rmtree(deployment.data_dir / store)
        deployment.start()

        assert list(team.ben.facts(team.space, include_history=True)) == before
        assert team.ben.read(team.space, "a.md", version=1).content == "The gate code is 1234."


def test_a_log_restored_from_an_old_backup_is_data_loss_and_not_a_guess(tmp_path):
    with Embedded(models=False) as deployment:
        team, untouched, log = Team.create(deployment), Team.create(deployment), deployment.data_dir / "audit"
        team.ana.write(team.space, "a.md", "The gate code is 1234.")
        deployment.stop()
        shutil.copytree(log, tmp_path / "backup")
        deployment.start()
        team.ana.write(team.space, "a.md", "The gate code is 5678.")
        team.ana.recall(team.space, "gate")
        deployment.stop()
        shutil.rmtree(log)
        shutil.copytree(tmp_path / "backup", log)
        deployment.start()

        with refused("DATA_LOSS"):
            team.ben.recall(team.space, "gate")
        with refused("DATA_LOSS"):
            team.ben.read(team.space, "a.md")
        assert untouched.ana.add(untouched.space, "Other spaces carry on.").version == 1
