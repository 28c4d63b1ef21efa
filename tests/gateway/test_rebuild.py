import asyncio

from bezial.v1 import memory_pb2 as pb
from tests.gateway.in_process import ANA, Wrapper, gateway_over


class LateReplies(Wrapper):
    """A graph whose reply to Apply is held up until a rebuild has started."""

    def __init__(self):
        self.applied, self._rebuilding = asyncio.Event(), asyncio.Event()

    async def apply(self, request):
        reply = await self.real.apply(request)
        self.applied.set()
        await self._rebuilding.wait()
        return reply

    async def start_rebuild(self, request):
        reply = await self.real.start_rebuild(request)
        self._rebuilding.set()
        return reply


async def test_a_rebuild_that_starts_while_the_graph_is_being_fed_ends(tmp_path):
    async with gateway_over(tmp_path, graph_wrapper=(late := LateReplies())) as memory:
        await memory.create_space(ANA, pb.CreateSpaceRequest(space="team"))
        await late.applied.wait()
        reports = 0
        async for _ in memory.rebuild(ANA, pb.RebuildRequest(space="team")):
            reports += 1
            assert reports < 100
