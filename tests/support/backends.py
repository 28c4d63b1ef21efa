"""Context managers that give a running Postgres, S3 or Neo4j server: in Docker if it answers, else native."""

import os
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from tests.support import servers, tools

POSTGRES_IMAGE = "postgres:15.14-alpine"
MINIO_IMAGE = "minio/minio:RELEASE.2025-01-20T14-49-07Z"
NEO4J_IMAGE = f"neo4j:{tools.NEO4J_VERSION}-community"


@dataclass
class PostgresAt(servers.Databases):
    url: str


@dataclass
class S3At(servers.Buckets):
    endpoint: str


@dataclass
class Neo4jAt:
    url: str
    password: str | None


@cache
def docker_answers():
    if os.environ.get("BEZIAL_TEST_NATIVE"):
        return False
    if not os.environ.get("DOCKER_HOST") and not Path("/var/run/docker.sock").exists():
        return False
    import docker

    try:
        with closing(docker.from_env(timeout=5)) as client:
            return client.ping()
    except (docker.errors.DockerException, OSError):
        return False


@contextmanager
def postgres():
    if docker_answers():
        from testcontainers.community.postgres import PostgresContainer

        with PostgresContainer(POSTGRES_IMAGE, driver=None).with_command("postgres -N 300") as container:
            yield PostgresAt(container.get_connection_url())
    else:
        with servers.Postgres() as server:
            yield server


@contextmanager
def s3():
    if docker_answers():
        from testcontainers.community.minio import MinioContainer

        with MinioContainer(MINIO_IMAGE, access_key=S3At.access_key, secret_key=S3At.secret_key) as container:
            yield S3At(f"http://{container.get_config()['endpoint']}")
    else:
        with servers.Minio() as server:
            yield server


@contextmanager
def neo4j():
    if url := os.environ.get("BEZIAL_TEST_NEO4J_URL"):
        yield Neo4jAt(url, os.environ.get("BEZIAL_TEST_NEO4J_PASSWORD"))
    elif docker_answers():
        from testcontainers.community.neo4j import Neo4jContainer

        with Neo4jContainer(NEO4J_IMAGE) as container:
            yield Neo4jAt(container.get_connection_url(), container.password)
    else:
        with servers.Neo4j() as server:
            yield server
