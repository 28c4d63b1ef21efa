import asyncio

from bezial.v1 import memory_pb2 as pb
from bezial_server.audit import service as audit
from bezial_server.gateway import service as gateway
from bezial_server.gateway.caller import Caller
from bezial_server.graph import service as graph
from bezial_server.runtime.settings import Settings
from bezial_server.runtime.tokens import Identity
from bezial_server.storage import service as storage


class LateReplies:
    """A graph whose reply to Apply is held up until a rebuild has started."""

    def __init__(self, real):
        self._real = real
        self.applied, self._rebuilding = asyncio.Event(), asyncio.Event()

    def __getattr__(self, name):
        return getattr(self._real, name)

    async def apply(self, request):
        reply = await self._real.apply(request)
        self.applied.set()
        await self._rebuilding.wait()
        return reply

    async def start_rebuild(self, request):
        reply = await self._real.start_rebuild(request)
        self._rebuilding.set()
        return reply


async def test_a_rebuild_that_starts_while_the_graph_is_being_fed_ends(tmp_path):
    settings, ana = Settings(data_dir=tmp_path, models=False), Caller(Identity("ana", 2**40))
    async with (
        storage.open_service(settings) as store,
        audit.open_service(settings) as log,
        graph.open_service(settings) as real,
        gateway.open_service(settings, store, log, [late := LateReplies(real)]) as memory,
    ):
        await memory.create_space(ana, pb.CreateSpaceRequest(space="team"))
        await late.applied.wait()
        reports = 0
        async for _ in memory.rebuild(ana, pb.RebuildRequest(space="team")):
            reports += 1
            assert reports < 100
