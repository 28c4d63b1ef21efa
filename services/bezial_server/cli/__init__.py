"""The `bezial` command.

Every module here loads for `--help`, so each imports gRPC, rich and the services only inside functions.
To add a command, write it under `commands/` and list it in `registry.SECTIONS`.
"""

import io
import os
import sys

from bezial_server.cli.root import root


def main() -> None:
    # gRPC reads this when it loads. What it logs, Bezial reports in its own words.
    os.environ.setdefault("GRPC_VERBOSITY", "NONE")
    if isinstance(sys.stdout, io.TextIOWrapper):
        if sys.stdout.isatty():
            sys.stdout.reconfigure(errors="backslashreplace")
        else:
            sys.stdout.reconfigure(encoding="utf-8", newline="")
    root(prog_name="bezial")
