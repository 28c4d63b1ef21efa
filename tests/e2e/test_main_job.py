"""Several authors write into a space, look back, roll back and recall."""

from bezial import AsyncClient
from tests.support.checks import paths, recalled, refused, versions
from tests.support.team import Team


def test_a_team_writes_audits_rolls_back_and_recalls(team):
    ana, ben, cy, space = team.ana, team.ben, team.cy, team.space
    good, bad = "# Orchard\n\nThe cider press is in the barn.\n", "# Orchard\n\nThe goats ate the ladder.\n"
    ana.write(space, "orchard.md", good)
    note = ben.add(space, "The pear harvest needs forty crates.")
    cy.add(space, "My locker code is 4471.", visibility="private")
    ben.write(space, "orchard.md", bad)

    assert cy.read(space, "orchard.md").content == bad
    first, second = cy.audit(space, path="orchard.md")
    assert (first.principal, second.principal) == ("ana", "ben")
    assert "-The cider press is in the barn.\n+The goats ate the ladder." in second.diff

    assert ana.restore(space, "orchard.md", 1).version == 3
    assert cy.read(space, "orchard.md").content == good
    assert cy.read(space, "orchard.md", version=2).content == bad

    press = cy.recall(space, "Where is the cider press?").facts[0]
    assert (press.text, press.author, press.path) == ("The cider press is in the barn.", "ana", "orchard.md")
    crates = ana.recall(space, "How many crates for the pears?").facts[0]
    assert (crates.author, crates.path, crates.version) == ("ben", note.path, note.version)
    assert "The goats ate the ladder." not in recalled(cy, space, "goats")
    assert recalled(cy, space, "locker code")[0] == "My locker code is 4471."
    assert "My locker code is 4471." not in recalled(ana, space, "locker code")


async def test_the_async_client_does_the_same_job(team):
    async with AsyncClient(team.deployment.address, token=team.deployment.token("ben")) as ben:
        receipt = await ben.add(team.space, "The mill wheel turns slowly.")
        assert (await ben.read(team.space, receipt.path)).content == "The mill wheel turns slowly.\n"
        assert [entry.principal async for entry in ben.audit(team.space, path=receipt.path)] == ["ben"]
        assert (await ben.recall(team.space, "mill wheel")).facts[0].author == "ben"


def test_documents_come_back_byte_for_byte(team):
    contents = [
        "",
        "\n\n",
        "no newline",
        "\ufeffa\r\nb\rc\n",
        "nul \x00 tab\t",
        "e\u0301 é 蔵 🜂 \u2028 \u202e",
    ]
    for content in contents:
        team.ana.write(team.space, "odd.md", content)

    assert [
        team.ben.read(team.space, "odd.md", version=n + 1).content for n in range(len(contents))
    ] == contents


def test_paths_that_a_disk_or_a_bucket_would_confuse_stay_apart(team):
    names = ["a", "a/b", "A", "a.json", "a%2Fb", "a b", "con", "it's; DROP TABLE--", "x" * 512, "蔵/帳.md"]
    for name in names:
        team.ana.write(team.space, name, f"Stored at {name}")

    assert paths(team.ben, team.space) == sorted(names)
    assert [team.ben.read(team.space, name).content for name in names] == [
        f"Stored at {name}" for name in names
    ]


def test_two_spellings_of_a_path_name_one_document(team):
    team.ana.write(team.space, "cafe\u0301.md", "one")
    receipt = team.ben.write(team.space, "caf\u00e9.md", "two")

    assert (receipt.path, receipt.version) == ("caf\u00e9.md", 2)
    assert team.cy.read(team.space, "cafe\u0301.md").content == "two"


def test_history_only_grows(team):
    ana, space = team.ana, team.space
    ana.write(space, "a.md", "same")
    ana.write(space, "a.md", "same")
    ana.delete(space, "a.md")

    assert paths(ana, space) == []
    with refused("DOCUMENT_NOT_FOUND"):
        ana.read(space, "a.md")
    assert ana.read(space, "a.md", version=2).content == "same"
    ana.restore(space, "a.md", 1)
    assert versions(ana, space, "a.md") == [1, 2, 3, 4]
    assert [entry.action for entry in ana.audit(space, path="a.md")] == [
        "write",
        "write",
        "delete",
        "restore",
    ]


def test_spaces_share_nothing(team):
    other = Team.create(team.deployment)
    team.ana.write(team.space, "a.md", "The loom is in the attic.")
    assert other.ana.write(other.space, "a.md", "The loom is in the cellar.").version == 1

    assert team.ana.read(team.space, "a.md").content == "The loom is in the attic."
    assert recalled(team.ana, team.space, "loom", include_history=True) == ["The loom is in the attic."]
    assert recalled(other.ana, other.space, "loom", include_history=True) == ["The loom is in the cellar."]


def test_each_gateway_sees_what_the_other_just_acknowledged(production):
    team = Team.create(production)
    for turn in range(1, 11):
        writer, reader = production.client("ana", turn), production.client("ben", turn + 1)
        text = f"Ticket {turn} is about gasket G{turn}."
        writer.write(team.space, "desk.md", text, expected_version=turn - 1)

        assert reader.read(team.space, "desk.md").content == text
        assert recalled(reader, team.space, f"gasket G{turn}")[0] == text


def test_each_gateway_obeys_what_the_other_just_restricted(production):
    team = Team.create(production)
    ben = production.client("ben", gateway=1)
    team.ana.write(team.space, "a.md", "The safe is behind the map.")
    assert recalled(ben, team.space, "safe") == [ben.read(team.space, "a.md").content]

    team.ana.write(team.space, "a.md", "The safe is behind the map.", visibility="private")
    assert recalled(ben, team.space, "safe", allow_stale=True) == []
    with refused("DOCUMENT_NOT_FOUND"):
        ben.read(team.space, "a.md", version=1)

    team.ana.remove_member(team.space, "ben")
    with refused("SPACE_NOT_FOUND"):
        ben.add(team.space, "Still here?")
    team.join("ben")
    assert ben.add(team.space, "Back again.").version == 1
