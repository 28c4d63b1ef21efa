"""Finds the programs that the tests run."""

import os
import shutil
import sysconfig
from pathlib import Path

NEO4J_VERSION = "5.26.30"
CONDA_PACKAGES = {
    "minio": "minio-server=2025.01.20.14.49.07",
    "grpcurl": "grpcurl=1.9.3",
    "buf": "buf=1.66.0",
    "actionlint": "actionlint=1.7.12",
    "docker-compose": "docker-compose=5.5.1",
    "kustomize": "kustomize=5.8.1",
}

FOLDER = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "bezial-tools"
NEO4J_JARS = FOLDER / f"neo4j-{NEO4J_VERSION}"
NEO4J_CLASSES = FOLDER / f"neo4j-{NEO4J_VERSION}.jsa"


class MissingTool(Exception):
    def __init__(self, program):
        super().__init__(f"{program} is not installed: {_how_to_get(program)}")


def find(program):
    """The program's path; for neo4j, the folder of its jars."""
    if program == "neo4j":
        found = NEO4J_JARS if NEO4J_JARS.is_dir() else None
    else:
        # Debian keeps the Postgres server's programs off the PATH.
        postgres = sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)
        ours = [FOLDER / "conda" / "bin", sysconfig.get_path("scripts")]
        folders = [*ours, os.environ.get("PATH", ""), *postgres]
        found = shutil.which(program, path=os.pathsep.join(map(str, folders)))
    if found is None:
        raise MissingTool(program)
    return Path(found)


def _how_to_get(program):
    if program in CONDA_PACKAGES:
        return "run `make tools`, which needs micromamba"
    if program == "neo4j":
        return "run `make tools`, which needs Java 17 or later and Maven"
    if program in ("postgres", "initdb", "pg_dump", "pg_restore"):
        return "install the PostgreSQL server (Debian: apt-get install postgresql)"
    if program == "promtool":
        return "install Prometheus (Debian: apt-get install --no-install-recommends prometheus)"
    return "install it with your system's package manager"
