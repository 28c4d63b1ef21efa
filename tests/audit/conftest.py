import pytest

from bezial_server.audit.service import open_service
from bezial_server.runtime.settings import Settings
from tests.audit.stores import PostgresStore, SqliteStore


@pytest.fixture
def postgres(postgres_server):
    """A new database, migrated."""
    return PostgresStore(postgres_server.create_database())


@pytest.fixture
def sqlite(tmp_path):
    return SqliteStore(Settings(data_dir=tmp_path))


@pytest.fixture(scope="session")
def shared_postgres(postgres_server):
    return PostgresStore(postgres_server.create_database())


@pytest.fixture(params=["sqlite", "postgres"])
def store(request):
    """An empty log. Emptying a Postgres database is much quicker than creating one."""
    if request.param == "sqlite":
        return request.getfixturevalue("sqlite")
    shared = request.getfixturevalue("shared_postgres")
    shared.tamper("DELETE FROM entries")
    return shared


@pytest.fixture
async def audit(store):
    async with open_service(store.settings) as service:
        yield service
