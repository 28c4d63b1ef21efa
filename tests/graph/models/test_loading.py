import os
import socket
import subprocess
import sys

import numpy as np
import pytest
from huggingface_hub import constants

from bezial_server.graph.models import cache, conversion
from bezial_server.graph.models.catalogue import EMBEDDING, FILES, TOKENIZER, WEIGHTS
from bezial_server.graph.models.download import download_models
from bezial_server.graph.models.embedding import load_embedder
from bezial_server.graph.models.entailment import load_entailment
from bezial_server.graph.models.types import ModelUnavailableError

EMBED = """
import sys, pathlib
from bezial_server.graph.models.embedding import load_embedder
folder = pathlib.Path(sys.argv[1]) if sys.argv[1:] else None
print(load_embedder(folder).embed_passages(["pump"])[0].tolist())
"""


@pytest.fixture(scope="module")
def expected():
    return load_embedder().embed_passages(["pump"])[0]


@pytest.fixture
def source(tmp_path):
    """The embedding model as published, in a models folder."""
    source = tmp_path / "models" / EMBEDDING.folder_name
    source.mkdir(parents=True)
    for name in FILES:
        (source / name).symlink_to(cache.fetch(EMBEDDING) / name)
    return source


@pytest.fixture
def start_offline():
    """Starts a process that embeds a word, and whose hub refuses every connection."""
    with socket.socket() as refusing:
        refusing.bind(("127.0.0.1", 0))
        hub = f"http://127.0.0.1:{refusing.getsockname()[1]}"

        def start(*arguments, **variables):
            return subprocess.Popen(
                [sys.executable, "-c", EMBED, *arguments],
                env={**os.environ, "HF_ENDPOINT": hub, **variables},
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                text=True,
            )

        yield start


def test_a_cached_model_needs_no_network(expected, start_offline):
    assert start_offline().communicate() == (f"{expected.tolist()}\n", "")


def test_a_first_start_offline_fails_without_retrying(start_offline, tmp_path):
    homes = dict.fromkeys(["HF_HOME", "HF_HUB_CACHE", "HF_ASSETS_CACHE"], str(tmp_path))
    output, errors = start_offline(**homes).communicate()
    assert output == ""
    assert "ModelUnavailableError" in errors
    assert "Check the connection" in errors
    assert "Retrying" not in errors


def test_processes_that_start_together_share_one_conversion(expected, source, start_offline):
    processes = [start_offline(source.parent) for _ in range(3)]
    assert [process.communicate() for process in processes] == [(f"{expected.tolist()}\n", "")] * 3
    assert [path.name for path in source.iterdir() if path.is_dir()] == [EMBEDDING.build_name]


def test_a_downloaded_folder_loads_with_no_hub_and_no_conversion(expected, tmp_path, monkeypatch):
    download_models(tmp_path)
    monkeypatch.delattr(cache, "fetch")
    monkeypatch.delattr(conversion, "convert")
    np.testing.assert_array_equal(load_embedder(tmp_path).embed_passages(["pump"])[0], expected)
    assert load_entailment(tmp_path).contradiction("It is on.", "It is off.") > 0.9


def test_a_model_loads_where_nothing_can_be_kept(expected, source, tmp_path, monkeypatch):
    # Permission bits would not stop root.
    monkeypatch.setattr(cache, "_is_writable", lambda home: False)
    monkeypatch.setattr(constants, "HF_ASSETS_CACHE", str(tmp_path / "assets"))
    np.testing.assert_array_equal(load_embedder(source.parent).embed_passages(["pump"])[0], expected)
    assert sorted(path.name for path in source.iterdir()) == sorted(FILES)


def test_an_interrupted_conversion_is_done_again_and_a_damaged_one_is_named(source, monkeypatch):
    def fill_the_disk(source, head, target):
        target.write_bytes(b"half")
        raise OSError("No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(conversion, "convert", fill_the_disk)
        with pytest.raises(ModelUnavailableError, match="No space left"):
            load_embedder(source.parent)
    assert load_embedder(source.parent).name == EMBEDDING.name

    (source / EMBEDDING.build_name / cache.GRAPH).write_bytes(b"half")
    with pytest.raises(ModelUnavailableError, match=f"{EMBEDDING.build_name} is damaged; delete it"):
        load_embedder(source.parent)


def test_a_missing_file_is_named_even_though_the_model_is_cached(expected, source):
    (source / TOKENIZER).unlink()
    with pytest.raises(ModelUnavailableError, match=r"tokenizer\.json is missing.*download-models"):
        load_embedder(source.parent)


def test_other_weights_are_refused(source):
    (source / WEIGHTS).unlink()
    (source / WEIGHTS).write_text("a Git LFS pointer")
    with pytest.raises(ModelUnavailableError, match="damaged or is another model's"):
        load_embedder(source.parent)


def test_a_download_into_a_file_says_what_is_wrong(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(ModelUnavailableError, match="can be written"):
        download_models(tmp_path / "file")
