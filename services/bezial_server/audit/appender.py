"""The one writer of a process: calls that arrive during a commit share the next one."""

import asyncio
from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

from bezial.v1 import audit_pb2
from bezial_server.audit import rules
from bezial_server.audit.backend import Backend
from bezial_server.audit.contention import Contention
from bezial_server.audit.rows import Row
from bezial_server.audit.state import State
from bezial_server.audit.validation import Proposal
from bezial_server.core import errors, limits
from bezial_server.core.clock import now_micros
from bezial_server.core.errors import Failure

# Calls are merged up to these sizes. A larger call commits alone.
_MERGED_ITEMS = 2000
_MERGED_BYTES = 16 * limits.MIB


class _Call(NamedTuple):
    proposals: Sequence[Proposal]
    reply: asyncio.Future[audit_pb2.AppendResponse]


class Appender:
    def __init__(self, backend: Backend) -> None:
        self._backend = backend
        self._contention = Contention()
        self._waiting: deque[_Call] = deque()
        self._writer: asyncio.Task[None] | None = None

    async def append(self, proposals: Sequence[Proposal]) -> audit_pb2.AppendResponse:
        """The commit runs in a task of its own, so a caller that is cancelled cannot interrupt it."""
        if not proposals:
            return audit_pb2.AppendResponse()
        call = _Call(proposals, asyncio.get_running_loop().create_future())
        self._waiting.append(call)
        if self._writer is None or self._writer.done():
            self._writer = asyncio.create_task(self._write_all())
        return await call.reply

    async def drain(self) -> None:
        if self._writer:
            await self._writer

    async def _write_all(self) -> None:
        while calls := self._take():
            await self._answer(calls)

    def _take(self) -> list[_Call]:
        calls: list[_Call] = []
        items = size = 0
        while self._waiting:
            call = self._waiting[0]
            if not call.reply.cancelled():
                items += len(call.proposals)
                size += sum(proposal.size for proposal in call.proposals)
                if calls and (items > _MERGED_ITEMS or size > _MERGED_BYTES):
                    break
                calls.append(call)
            self._waiting.popleft()
        return calls

    async def _answer(self, calls: Sequence[_Call]) -> None:
        try:
            verdicts = iter(await self._commit([each for call in calls for each in call.proposals]))
        except Exception as error:
            await self._fail(calls, error)
            return
        for call in calls:
            response = audit_pb2.AppendResponse()
            for proposal in call.proposals:
                self._report(proposal, next(verdicts), response.results.add())
            if not call.reply.done():
                call.reply.set_result(response)

    async def _fail(self, calls: Sequence[_Call], error: Exception) -> None:
        # The rules refuse before anything is written, and perhaps because of only one of the calls.
        by_rules = isinstance(error, Failure) and error.reason in (errors.INVALID_ARGUMENT, errors.DATA_LOSS)
        for call in calls:
            if by_rules and len(calls) > 1:
                await self._answer([call])
            elif not call.reply.done():
                call.reply.set_exception(error)

    async def _commit(self, proposals: Sequence[Proposal]) -> list[rules.Verdict]:
        verdicts: list[rules.Verdict] = []

        def decide(state: State) -> list[Row]:
            verdicts[:] = rules.judge(proposals, state, now_micros())
            return [verdict for verdict in verdicts if isinstance(verdict, Row)]

        await self._backend.extend(rules.wanted_by(proposals), decide)
        return verdicts

    def _report(self, proposal: Proposal, verdict: rules.Verdict, result: audit_pb2.AppendResult) -> None:
        if isinstance(verdict, Row):
            result.committed = verdict.envelope
            result.contention = self._contention.won(proposal.space, proposal.path)
        elif verdict is None:
            result.stale = True
            self._contention.lost(proposal.space, proposal.path, proposal.item.losses)
        else:
            result.duplicate.CopyFrom(verdict)
