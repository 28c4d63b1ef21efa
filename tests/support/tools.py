"""Finds the programs that the tests run. As `make tools`, installs those that need no root."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

NEO4J_VERSION = "5.26.30"
CONDA_PACKAGES = {
    "minio": "minio-server=2025.01.20.14.49.07",
    "grpcurl": "grpcurl=1.9.3",
    "buf": "buf=1.66.0",
}

FOLDER = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "bezial-tools"
NEO4J_JARS = FOLDER / f"neo4j-{NEO4J_VERSION}"

_POM = f"""<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>bezial</groupId><artifactId>test-neo4j</artifactId><version>0</version>
  <dependencies>
    <dependency><groupId>org.neo4j</groupId><artifactId>neo4j</artifactId><version>{NEO4J_VERSION}</version></dependency>
  </dependencies>
</project>
"""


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
        folders = [FOLDER / "conda" / "bin", os.environ.get("PATH", ""), *postgres]
        found = shutil.which(program, path=os.pathsep.join(map(str, folders)))
    if found is None:
        raise MissingTool(program)
    return Path(found)


def _how_to_get(program):
    if program in CONDA_PACKAGES:
        return "run `make tools`, which needs micromamba"
    if program == "neo4j":
        return "run `make tools`, which needs Java 17 or later and Maven"
    if program in ("postgres", "initdb"):
        return "install the PostgreSQL server (Debian: apt-get install postgresql)"
    return "install it with your system's package manager"


def install_conda_packages():
    prefix = FOLDER / "conda"
    if not all((prefix / "bin" / program).exists() for program in CONDA_PACKAGES):
        create = [find("micromamba"), "create", "--yes", "--quiet", "--prefix", prefix]
        channel = ["--override-channels", "--channel", "conda-forge"]
        subprocess.run([*create, *channel, *CONDA_PACKAGES.values()], check=True)


def install_neo4j():
    if NEO4J_JARS.is_dir():
        return
    with tempfile.TemporaryDirectory(dir=FOLDER) as draft:
        Path(draft, "pom.xml").write_text(_POM)
        copy = [
            find("mvn"),
            "--batch-mode",
            "--quiet",
            "dependency:copy-dependencies",
            "-DoutputDirectory=lib",
        ]
        subprocess.run(copy, cwd=draft, check=True)
        Path(draft, "lib").rename(NEO4J_JARS)


def main():
    FOLDER.mkdir(parents=True, exist_ok=True)
    problems = []
    for install in (install_conda_packages, install_neo4j):
        try:
            install()
        except (MissingTool, subprocess.CalledProcessError) as error:
            problems.append(str(error))
    if problems:
        sys.exit("\n".join(problems))
    print(f"MinIO, Neo4j, grpcurl and buf are in {FOLDER}")


if __name__ == "__main__":
    main()
