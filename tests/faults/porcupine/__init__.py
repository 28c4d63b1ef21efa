"""Asking the Go program in this folder whether a history is linearizable, file by file."""

import atexit
import shutil
import subprocess
import tempfile
from collections import Counter
from dataclasses import replace
from functools import cache
from pathlib import Path

from tests.faults.calls import OK, UNKNOWN
from tests.support import tools


def objections(calls, logs):
    """A sentence for each file whose history is illegal, or could not be decided."""
    history = "\n".join(call.to_json() for call in _on_files(calls, logs))
    done = subprocess.run([program()], input=history, stdout=subprocess.PIPE, text=True, check=True)
    return done.stdout.splitlines()


def _on_files(calls, logs):
    """The log says which of the writes without an answer were applied, and which version each write met.

    That only narrows the search, which is otherwise exponential. The order that Porcupine finds must still
    explain every answer in real time, so a wrong log can fail a good history but cannot pass a bad one.
    """
    logged, heads = {}, Counter()
    for space, log in logs.items():
        for entry in log:
            logged[entry.request_id] = entry, heads[space, entry.path]
            heads[space, entry.path] += bool(entry.version)
    for call in calls:
        if call.kind == "recall" or call.trespass:
            continue
        entry, met = logged.get(call.id, (None, None)) if call.mutates else (None, None)
        if call.kind == "read" and call.outcome == OK and not call.source_version:
            met = call.version
        if call.outcome != UNKNOWN or (entry and entry.version):
            yield replace(call, path=call.path or entry.path, met=met)


@cache
def program():
    go = tools.find("go")
    folder = tempfile.mkdtemp(prefix="bezial-porcupine-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    built = Path(folder, "porcupine")
    subprocess.run([go, "build", "-buildvcs=false", "-o", built, "."], cwd=Path(__file__).parent, check=True)
    return built
