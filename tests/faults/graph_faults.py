"""Faults that are aimed at the graph: a kill inside each stage, and index files that must not be believed."""

import asyncio
import time
from contextlib import suppress
from functools import partial
from itertools import islice

from bezial import BezialError
from bezial_server.graph.threads.priority import FEW_ITEMS
from tests.faults.nemesis import Fault, supervise
from tests.faults.script import PRINCIPALS

_STAGES = {"reading": "read", "embedding": "embed", "judging": "judge"}
_BURST = 100
_BURST_OF_RIVALS = 50  # each gives the judge pairs to compare
_LEAST_PENDING = 10  # fewer could be done between the status and the kill
_FACTS_FOR_AN_INDEX = 200
_POLL_SECONDS = 0.005
_WATCH_SECONDS = 60


class GraphFaults:
    """`add_many(space, count, rivals)` makes recorded calls, so that the checkers account for them."""

    def __init__(self, deployment, spaces, add_many):
        self._deployment = deployment
        self._process = deployment.graph_process
        self._spaces = spaces
        self._add_many = add_many

    def catalogue(self):
        kills = {f"graph while {doing}": partial(self._kill_in, stage) for doing, stage in _STAGES.items()}
        return [
            *(Fault("kill", target, inject, alone=True) for target, inject in kills.items()),
            Fault("damage", "index", self._damage_index, alone=True),
            Fault("stale", "index", self._swap_in_old_index, alone=True),
        ]

    async def _kill_in(self, stage, random):
        """It hits only if the status just before the kill showed the stage at work."""
        space = random.choice(self._spaces)
        rivals = stage == "judge"
        burst = asyncio.ensure_future(self._add_many(space, _BURST_OF_RIVALS if rivals else _BURST, rivals))
        if hit := await asyncio.to_thread(self._kill_when_busy, space, stage, burst.done):
            await asyncio.to_thread(supervise, self._process)
        await burst
        return hit

    def _kill_when_busy(self, space, stage, is_written):
        client = self._deployment.client(PRINCIPALS[0])
        least = FEW_ITEMS + 1 if stage == "embed" else _LEAST_PENDING  # or it may be gathering writes
        deadline = time.monotonic() + _WATCH_SECONDS
        while time.monotonic() < deadline:
            was_written = is_written()
            try:
                status = client.status(space)
            except BezialError:
                return False
            work = getattr(status, stage)
            if work and work.pending >= least and not work.paused:
                self._process.kill()
                return True
            if was_written and (status.read.paused or status.read.pending < _LEAST_PENDING):
                return False
            time.sleep(_POLL_SECONDS)
        return False

    async def _damage_index(self, random):
        files = await self._stop_with_index(random.choice(self._spaces))
        for file, content in files.items():
            file.write_bytes(_damaged(content, random))
        await asyncio.to_thread(supervise, self._process)
        return bool(files)

    async def _swap_in_old_index(self, random):
        space = random.choice(self._spaces)
        files = await self._stop_with_index(space)
        await asyncio.to_thread(supervise, self._process)
        await self._add_many(space, _LEAST_PENDING, rivals=True)
        await asyncio.to_thread(self._count_facts, space)  # the store is now ahead of the copies
        await asyncio.to_thread(self._process.kill)
        for file, content in files.items():
            file.write_bytes(content)
        await asyncio.to_thread(supervise, self._process)
        return bool(files)

    async def _stop_with_index(self, space):
        """A clean shutdown saves the index of each space that is large enough. Returns the files' bytes."""
        lacking = _FACTS_FOR_AN_INDEX - await asyncio.to_thread(self._count_facts, space)
        await self._add_many(space, max(lacking, 1), rivals=False)
        await asyncio.to_thread(self._count_facts, space)
        await asyncio.to_thread(self._process.stop)
        return _contents(self._deployment.data_dir / "graph-index")

    def _count_facts(self, space):
        """Up to as many as an index needs. It returns once every acknowledged write has been read."""
        with suppress(BezialError):
            facts = self._deployment.client(PRINCIPALS[0]).facts(space, include_history=True, wait=0)
            return len(list(islice(facts, _FACTS_FOR_AN_INDEX)))
        return 0


def _contents(folder):
    return {
        file: file.read_bytes()
        for file in sorted(folder.rglob("*"))
        if file.is_file() and file.stat().st_size
    }


def _damaged(content, random):
    """The start often stays whole, so a check of the header alone would not notice."""
    at = random.randrange(len(content))
    head, tail = content[:at], content[at:]
    return random.choice((head, head + bytes(len(tail)), head + bytes(byte ^ 1 for byte in tail)))
