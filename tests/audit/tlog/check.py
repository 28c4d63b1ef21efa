"""Asking the Go program in this folder whether checkpoints and proofs hold."""

import atexit
import json
import shutil
import subprocess
import tempfile
from base64 import b64encode
from functools import cache
from pathlib import Path

from tests.support.needs import require


def claim(
    verifier_key, checkpoint, *, envelope=b"", sequence=0, inclusion=(), old_checkpoint="", consistency=()
):
    """A signed checkpoint and, if given, an entry that is in it and a checkpoint that it extends."""
    return {
        "verifier_key": verifier_key,
        "checkpoint": checkpoint,
        "envelope": b64encode(envelope).decode(),
        "sequence": sequence,
        "inclusion": [b64encode(node).decode() for node in inclusion],
        "old_checkpoint": old_checkpoint,
        "consistency": [b64encode(node).decode() for node in consistency],
    }


def objection(*claims):
    """Why Go refuses the first claim that it refuses, or None if it accepts them all."""
    lines = "\n".join(map(json.dumps, claims))
    done = subprocess.run([_program()], input=lines, capture_output=True, text=True, timeout=60)
    return f"exit {done.returncode}: {done.stderr.strip()}" if done.returncode else None


@cache
def _program():
    go = require("go")
    folder = tempfile.mkdtemp(prefix="bezial-tlog-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    program = Path(folder, "tlog")
    subprocess.run(
        [go, "build", "-buildvcs=false", "-o", program, "."], cwd=Path(__file__).parent, check=True
    )
    return program
