"""The Neo4j store. It needs Neo4j 5.26 or later; the Community edition will do."""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from functools import partial
from itertools import groupby
from operator import itemgetter
from typing import Any, TypeVar

import neo4j
from neo4j import ManagedTransaction
from neo4j.exceptions import AuthError, DriverError, Neo4jError

from bezial_server.core import errors
from bezial_server.core.errors import Failure, StartupError
from bezial_server.graph.extraction.types import Source
from bezial_server.graph.store import cypher
from bezial_server.graph.store.base import NO_RESULTS, GraphId, Kept, Kind, Records, Results
from bezial_server.graph.store.holding_documents import holdings_with_documents
from bezial_server.graph.store.manifest import Erasures
from bezial_server.graph.store.records import Properties
from bezial_server.runtime.settings import Settings

T = TypeVar("T")

_OLDEST_SERVER = (5, 26)
_CONNECTIONS = 8  # for reads, and as many for writes
_ROWS_A_QUERY = 2000
_CONNECT_SECONDS = 10
_IDLE_SECONDS = 30  # then a connection is checked before use, since a firewall may have dropped it
_RETRY_SECONDS = 0.5  # one more try, which a deadlock or a connection to a restarted server needs

_log = logging.getLogger(__name__)


def space_label(space: str) -> str:
    return f"Space_{space}"


@asynccontextmanager
async def open_neo4j(settings: Settings) -> AsyncIterator["Neo4jStore"]:
    try:
        driver = neo4j.GraphDatabase.driver(
            settings.neo4j_url or "",
            auth=(settings.neo4j_user, settings.neo4j_password) if settings.neo4j_password else None,
            connection_timeout=_CONNECT_SECONDS,
            connection_acquisition_timeout=2 * _CONNECT_SECONDS,
            liveness_check_timeout=_IDLE_SECONDS,
            max_transaction_retry_time=_RETRY_SECONDS,
            notifications_min_severity="OFF",
            telemetry_disabled=True,
        )
    except (DriverError, ValueError) as error:
        raise StartupError("--neo4j-url is not valid. Give one like bolt://host:7687.") from error
    store = Neo4jStore(driver, settings.neo4j_database)
    try:
        await asyncio.to_thread(store.prepare)
        yield store
    finally:
        await asyncio.to_thread(store.close)


class Neo4jStore:
    """Uses the blocking driver on threads, since packing rows in Python would stall the event loop."""

    def __init__(self, driver: neo4j.Driver, database: str | None) -> None:
        self._driver = driver
        self._database = database
        # In a cluster, these make a read wait for this process's earlier writes.
        self._bookmarks = neo4j.GraphDatabase.bookmark_manager()
        self._readers = ThreadPoolExecutor(_CONNECTIONS, "neo4j-read")
        self._writers = ThreadPoolExecutor(_CONNECTIONS, "neo4j-write")

    def prepare(self) -> None:
        try:
            self._driver.verify_connectivity()
            _check_version(self._driver.get_server_info().agent)
            for constraint in cypher.CONSTRAINTS:
                self._driver.execute_query(constraint, database_=self._database)
        except AuthError as error:
            raise StartupError("Neo4j refused the login. Check --neo4j-user and --neo4j-password.") from error
        except (Neo4jError, DriverError, OSError, ValueError) as error:
            raise StartupError(
                f"Cannot use Neo4j: {error}. Check --neo4j-url and --neo4j-database."
            ) from error

    def close(self) -> None:
        self._writers.shutdown()
        self._readers.shutdown()
        self._driver.close()

    async def check(self) -> None:
        await self.read_manifest("")

    async def read_manifest(self, space: str) -> str:
        return await self._read(lambda tx: _value(tx, cypher.READ_HEAD, {"space": space}) or "")

    async def commit(
        self,
        graph: GraphId,
        old_manifest: str,
        new_manifest: str,
        records: Records,
        results: Results = NO_RESULTS,
    ) -> bool:
        return await self._write(
            lambda tx: _commit(tx, _where(graph), old_manifest, new_manifest, records, results)
        )

    async def read_vectors(self, space: str, keys: Sequence[str]) -> dict[str, bytes]:
        return dict(await self._read(lambda tx: tx.run(cypher.READ_VECTORS, space=space, keys=keys).values()))

    async def load(self, graph: GraphId, kind: Kind, start: int, stop: int) -> list[Properties]:
        return await self._read(
            lambda tx: tx.run(cypher.LOAD[kind], _where(graph), start=start, stop=stop).value()
        )

    async def walk(
        self, graph: GraphId, entities: Sequence[str], depth: int, passable: bytes
    ) -> dict[int, int]:
        parameters = _where(graph) | {"entities": entities, "depth": depth, "passable": passable}

        def work(tx: ManagedTransaction) -> dict[int, int]:
            distances: dict[int, int] = {}
            for hops, claims in enumerate(_value(tx, cypher.WALK, parameters) or (), 1):
                distances = dict.fromkeys(claims, hops) | distances
            return distances

        return await self._read(work)

    async def find_links(
        self, graph: GraphId, documents: Sequence[str], names: Sequence[str], passable: bytes
    ) -> set[int]:
        parameters = _where(graph) | {"documents": documents, "names": names, "passable": passable}
        return await self._read(lambda tx: set(tx.run(cypher.FIND_LINKS, parameters).value()))

    async def purge(self, graph: GraphId, most: int) -> bool:
        parameters = _where(graph) | {"most": most}
        return await self._write(lambda tx: not any(_value(tx, each, parameters) for each in cypher.PURGES))

    async def read_answer(self, space: str, key: str) -> Kept[str] | None:
        row = await self._read(lambda tx: _value(tx, cypher.READ_ANSWER, {"space": space, "key": key}))
        return Kept(row[0], tuple(row[1])) if row else None

    async def keep_answer(self, source: Source, key: str, answer: str) -> str | None:
        where = _where(GraphId(source.space, 0)) | {"key": key}

        def work(tx: ManagedTransaction) -> str | None:
            head = _value(tx, cypher.LOCK_HEAD, where)
            if Erasures.of(head).begun != source.erasure:
                return None
            _commit(tx, where, head, head, {}, Results(answers={key: Kept(answer, source.documents)}))
            return str(_value(tx, cypher.READ_ANSWER, where)[0])

        return await self._write(work)

    async def erase(self, space: str, documents: Sequence[int] | None) -> None:
        which = {"space": space, "all": documents is None, "documents": list(documents or ())}
        for query in cypher.ERASES:
            after: str | None = ""
            while after is not None:
                page = which | {"after": after, "most": _ROWS_A_QUERY}
                after = await self._write(partial(_value, query=query, parameters=page))

    async def _read(self, work: Callable[[ManagedTransaction], T]) -> T:
        return await asyncio.wrap_future(self._readers.submit(self._transact, work, writes=False))

    async def _write(self, work: Callable[[ManagedTransaction], T]) -> T:
        return await asyncio.wrap_future(self._writers.submit(self._transact, work, writes=True))

    def _transact(self, work: Callable[[ManagedTransaction], T], *, writes: bool) -> T:
        try:
            with self._driver.session(
                database=self._database, bookmark_manager=self._bookmarks, fetch_size=-1
            ) as session:
                return session.execute_write(work) if writes else session.execute_read(work)
        except (Neo4jError, DriverError, OSError) as error:
            _log.warning("Neo4j failed: %s", error)
            raise Failure(errors.UNAVAILABLE, "The graph's database, Neo4j, did not answer.") from error


def _check_version(agent: str) -> None:
    major, minor, *_ = [*agent.partition("/")[2].replace("-", ".").split("."), "", ""]
    if major.isdecimal() and minor.isdecimal() and (int(major), int(minor)) < _OLDEST_SERVER:
        raise StartupError(f"The server is {agent}. Bezial needs Neo4j 5.26 or later.")


def _where(graph: GraphId) -> Properties:
    return {"space": graph.space, "generation": graph.generation, "label": space_label(graph.space)}


def _value(tx: ManagedTransaction, query: str, parameters: Properties) -> Any:
    record = tx.run(query, parameters).single()
    return record[0] if record else None


def _commit(
    tx: ManagedTransaction, where: Properties, old: str, new: str, records: Records, results: Results
) -> bool:
    for rows in _statements(records, results):
        if not _value(tx, cypher.COMMIT, where | {"old_head": old, "new_head": new, "rows": rows}):
            return False
        old = new
    return True


def _statements(records: Records, results: Results) -> Iterator[Properties]:
    """The rows of each statement of a commit, by kind. A small commit is one statement."""
    parts = ((kind.value, some) for kind in Kind for some in _rows(records, kind))
    kept = {
        name: [[key, each.value, list(each.documents)] for key, each in by_key.items()]
        for name, by_key in ((cypher.VECTORS, results.vectors), (cypher.ANSWERS, results.answers))
    }
    if sum(map(len, records.values())) <= _ROWS_A_QUERY:
        yield {**dict(parts), **kept}
    else:
        yield from ({name: some} for name, some in parts)
        yield {**kept}


def _rows(records: Records, kind: Kind) -> Iterator[Sequence[Properties]]:
    """The records of that kind as its query takes them, a query's worth at a time."""
    if kind is not Kind.HOLDING:
        yield from _chunks(records.get(kind, ()))
        return
    for some in _chunks(holdings_with_documents(records)):
        runs = groupby(some, itemgetter(0))
        yield [{"document": key, "holdings": [holding for _, holding in run]} for key, run in runs]


def _chunks(items: Sequence[T]) -> Iterator[Sequence[T]]:
    return (items[start : start + _ROWS_A_QUERY] for start in range(0, len(items), _ROWS_A_QUERY))
