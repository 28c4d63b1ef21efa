from contextlib import asynccontextmanager, closing

import pytest

import bezial
from bezial_server import launch
from bezial_server.runtime.settings import Settings
from tests.operations.neighbours import AUDIENCE, Collector, Issuer
from tests.operations.stack import Stack, with_secrets


@pytest.fixture(scope="package")
def issuer():
    with Issuer() as running:
        yield running


@pytest.fixture(scope="package")
def collector():
    with Collector() as running:
        yield running


@pytest.fixture(scope="package")
def stack(tmp_path_factory, postgres_server, s3_server, neo4j_server, issuer, collector):
    settings = {
        "BEZIAL_OIDC_ISSUER": issuer.url,
        "BEZIAL_OIDC_AUDIENCE": AUDIENCE,
        "BEZIAL_OTLP_ENDPOINT": collector.url,
    }
    folder = tmp_path_factory.mktemp("stack")
    with closing(Stack(folder, postgres_server, s3_server, neo4j_server, **settings)) as running:
        running.start()
        yield running


@pytest.fixture(scope="package")
def deploy(tmp_path_factory):
    """A copy of deploy/ with secrets of its own, which the stack does not trust."""
    return with_secrets(tmp_path_factory.mktemp("deploy"))


@pytest.fixture
def serving(tmp_path):
    """Runs the embedded server in this process. Yields a function from a token to a client."""

    @asynccontextmanager
    async def serve(**settings):
        clients = []
        async with launch.running(Settings(data_dir=tmp_path, port=0, models=False, **settings)) as address:

            def connect(token):
                port = address.rpartition(":")[2]
                clients.append(bezial.AsyncClient(f"127.0.0.1:{port}", token, tls=False))
                return clients[-1]

            try:
                yield connect
            finally:
                for client in clients:
                    await client.close()

    return serve
