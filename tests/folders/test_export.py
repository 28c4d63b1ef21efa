import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bezial_server.folders import exporting
from bezial_server.folders.manifest import MANIFEST_NAME
from bezial_server.folders.names import assign_files, folded
from tests.folders.files import contents, make, paths
from tests.support.deployment import clean_environment


def test_awkward_paths_stay_apart_and_come_back(run, team, other, tmp_path):
    awkward = [
        "Plan.md",
        "plan.md",
        "A/x.md",
        "a/x.md",
        "a",
        "why?.md",
        "con.md",
        ".git/config",
        MANIFEST_NAME,
    ]
    awkward.append("é" * 200 + ".md")
    for path in awkward:
        team.ben.write(team.space, path, f"I am {path}")

    run("export", tmp_path)
    run("import", tmp_path, space=other.space)

    files = contents(tmp_path)
    assert len({name.casefold() for name in files}) == len(awkward)
    assert {"Plan.md", "why%3F.md", "%63on.md", "%2Egit/config"} < files.keys()
    assert paths(other.ben, other.space) == sorted(awkward)
    assert all(other.ben.read(other.space, path).content == f"I am {path}" for path in awkward)


def test_a_later_export_keeps_each_document_in_its_file(run, team, tmp_path):
    team.ben.write(team.space, "plan.md", "lower")
    run("export", tmp_path)
    team.ben.write(team.space, "Plan.md", "upper")

    report = run("export", tmp_path)

    assert (report["unchanged"], report["created"]) == (1, 1)
    assert contents(tmp_path)["plan.md"] == b"lower"


def test_nothing_is_overwritten_unasked(run, team, tmp_path):
    team.ben.write(team.space, "plan.md", "From the space")
    make(tmp_path, {"plan.md": "Mine", "other.md": "Mine"})

    assert run("export", tmp_path, status=1)["left_out"] == {"plan.md": "conflict"}
    assert contents(tmp_path) == {"plan.md": b"Mine", "other.md": b"Mine"}
    assert run("export", tmp_path, "--overwrite")["updated"] == 1
    assert contents(tmp_path) == {"plan.md": b"From the space", "other.md": b"Mine"}


def test_no_link_leads_out_of_the_folder(run, team, tmp_path):
    for path in ("plan.md", "plans/plan.md"):
        team.ben.write(team.space, path, "From the space")
    outside, folder = make(tmp_path / "outside", {"plan.md": "Mine"}), tmp_path / "out"
    folder.mkdir()
    (folder / "plan.md").symlink_to(outside / "plan.md")
    (folder / "plans").symlink_to(outside)

    report = run("export", folder, "--overwrite", status=1)

    assert report["left_out"] == {"plan.md": "file_error", "plans/plan.md": "file_error"}
    assert contents(outside) == {"plan.md": b"Mine"}


def test_a_name_that_the_locale_cannot_spell_is_listed_and_the_rest_come_out(embedded, team, tmp_path):
    for path in ("Zoë.md", "plan.md"):
        team.ben.write(team.space, path, "Tea.")
    identity = {"BEZIAL_ADDRESS": embedded.address, "BEZIAL_TOKEN": embedded.token("ben")}
    environment = clean_environment() | identity | {"LC_ALL": "C", "PYTHONUTF8": "0"}
    command = [sys.executable, "-m", "bezial_server", "export", team.space, tmp_path]

    done = subprocess.run(command, env=environment, capture_output=True, encoding="utf-8")

    assert done.returncode == 1
    assert "Left out Zoë.md: This locale cannot spell its name." in done.stdout
    assert contents(tmp_path) == {"plan.md": b"Tea."}


def test_a_manifest_cannot_name_a_file_outside():
    assert assign_files(["a/plan.md"], {"a/plan.md": "../plan.md"}) == {"a/plan.md": "a/plan.md"}


def test_the_manifest_records_a_private_file_before_it_is_written(team, tmp_path):
    team.ben.write(team.space, "gift.md", "A kite.", visibility="private")

    def interrupt(done, total):
        raise KeyboardInterrupt((tmp_path / MANIFEST_NAME).read_text())

    with pytest.raises(KeyboardInterrupt, match='"visibility": "private"'):
        exporting.export_space(team.ben, team.space, tmp_path, overwrite=False, progress=interrupt)


names = st.text("aAsSß?%3F. ", min_size=1, max_size=3)


@settings(max_examples=200, derandomize=True, database=None, deadline=None)
@given(st.sets(st.lists(names, min_size=1, max_size=3).map("/".join), max_size=8))
def test_files_never_collide_and_keep_their_names(documents):
    files = assign_files(documents, {})

    keys = {folded(file) for file in files.values()}
    assert len(keys) == len(documents)
    assert not any(other.startswith(key + "/") for key in keys for other in keys)
    assert not any(part.startswith(".") for key in keys for part in key.split("/"))
    assert assign_files(documents, files) == files
