"""Git doing Bezial's job: one durable commit for each write."""

import itertools
import os
import subprocess
import tempfile
import time
from pathlib import Path

import pygit2

from tests.benchmarks.speed import texts
from tests.benchmarks.speed.measure import memory_mib, timed

_SETTINGS = ("core.fsync=all", "gc.auto=0", "user.name=writer", "user.email=writer@example.invalid")


def git(folder, *arguments, stdin=None):
    settings = [word for setting in _SETTINGS for word in ("-c", setting)]
    environment = os.environ | {"GIT_CONFIG_GLOBAL": os.devnull}
    command = ["git", "-C", folder, *settings, *arguments]
    return subprocess.run(command, input=stdin, env=environment, check=True, capture_output=True).stdout


def import_commits(folder, commits):
    """Makes a repository from commits, each a mapping of path to text."""
    stream = []
    for second, files in enumerate(commits):
        stream.append(f"commit refs/heads/main\ncommitter writer <writer> {second} +0000\ndata 1\nw\n")
        stream += (f"M 644 inline {path}\ndata {len(text)}\n{text}\n" for path, text in files.items())
    git(folder, "init", "--initial-branch=main")
    git(folder, "fast-import", stdin="".join(stream).encode())
    git(folder, "reset", "--hard")


def pygit2_writes(seconds, files):
    """A branch takes one commit at a time, so more writers would only queue: one writer is its best case."""
    pygit2.option(pygit2.enums.Option.ENABLE_FSYNC_GITDIR, True)
    with tempfile.TemporaryDirectory() as folder:
        repository = pygit2.init_repository(folder, bare=True)
        tree, parents = repository.TreeBuilder(), []
        writer = pygit2.Signature("writer", "writer@example.invalid")

        def commit(number, note):
            tree.insert(f"{number % files}.md", repository.create_blob(note), pygit2.enums.FileMode.BLOB)
            parents[:] = [repository.create_commit("HEAD", writer, writer, "w", tree.write(), parents)]

        return _sustain(commit, seconds)


def command_line_writes(seconds, writers, files):
    with tempfile.TemporaryDirectory() as folder:
        import_commits(folder, [{f"{number}.md": note for number, note in enumerate(texts.notes(files, 1))}])

        def commit(number, note):
            path = f"{number % writers}.md"
            Path(folder, path).write_text(note)
            git(folder, "commit", "--message=w", "--", path)

        rate, latencies, _ = _sustain(commit, seconds)
        return rate, latencies


def _sustain(commit, seconds):
    notes, latencies = itertools.cycle(texts.notes(9973)), []
    started = time.perf_counter()
    while time.perf_counter() - started < seconds:
        latencies.append(timed(commit, len(latencies), next(notes)))
    return len(latencies) / (time.perf_counter() - started), latencies, memory_mib()
