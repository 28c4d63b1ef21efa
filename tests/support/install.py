"""`make tools`: installs, once, the programs that the tests run and that need no root."""

import subprocess
import sys
import tempfile
from pathlib import Path

from neo4j import GraphDatabase

from tests.support.servers import Neo4j
from tests.support.tools import (
    CONDA_PACKAGES,
    FOLDER,
    NEO4J_CLASSES,
    NEO4J_JARS,
    NEO4J_VERSION,
    MissingTool,
    find,
)

_POM = f"""<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>bezial</groupId><artifactId>test-neo4j</artifactId><version>0</version>
  <dependencies>
    <dependency><groupId>org.neo4j</groupId><artifactId>neo4j</artifactId><version>{NEO4J_VERSION}</version></dependency>
  </dependencies>
</project>
"""


def install_conda_packages():
    prefix = FOLDER / "conda"
    if not all((prefix / "bin" / program).exists() for program in CONDA_PACKAGES):
        verb = "install" if (prefix / "conda-meta").is_dir() else "create"
        install = [find("micromamba"), verb, "--yes", "--quiet", "--prefix", prefix]
        channel = ["--override-channels", "--channel", "conda-forge"]
        subprocess.run([*install, *channel, *CONDA_PACKAGES.values()], check=True)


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


def archive_neo4j_classes():
    """Runs Neo4j once, so that the JVM can map its classes at later starts and not parse them again."""
    if NEO4J_CLASSES.exists() or not NEO4J_JARS.is_dir():
        return
    with tempfile.TemporaryDirectory(dir=FOLDER) as folder:
        draft = Path(folder, "classes")
        with (
            Neo4j(jvm=[f"-XX:ArchiveClassesAtExit={draft}"]) as server,
            GraphDatabase.driver(server.url) as driver,
        ):
            driver.execute_query("MERGE (a:Node {id: 1})-[:TO]->(b) RETURN a, b")
        if draft.exists():
            draft.rename(NEO4J_CLASSES)


def main():
    FOLDER.mkdir(parents=True, exist_ok=True)
    problems = []
    for install in (install_conda_packages, install_neo4j, archive_neo4j_classes):
        try:
            install()
        except (MissingTool, subprocess.CalledProcessError) as error:
            problems.append(str(error))
    if problems:
        sys.exit("\n".join(problems))
    print(f"The tests' programs are in {FOLDER}")


if __name__ == "__main__":
    main()
