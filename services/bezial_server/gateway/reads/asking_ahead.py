"""Asking the graph while the log's end is looked up. The answer counts only if that end was guessed right."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from cachetools import LRUCache

from bezial.v1 import graph_pb2
from bezial_server.core import errors
from bezial_server.core.errors import Failure
from bezial_server.gateway.follow.feed import Feed
from bezial_server.gateway.log import Log

_REMEMBERED_SPACES = 20_000


class _LastTip(NamedTuple):
    sequence: int = 0
    was_expected: bool = False  # or else other gateways are writing, and a guess would waste a query


class Ahead(NamedTuple):
    sequence: int
    reply: "asyncio.Future[graph_pb2.QueryResponse]"

    async def reply_at(self, tip: int) -> graph_pb2.QueryResponse | None:
        """None if the query must be asked again."""
        if tip != self.sequence:
            self.reply.cancel()
            return None
        try:
            return await self.reply
        except Failure as failure:
            if failure.reason != errors.GRAPH_BEHIND:
                raise
            return None


class AskingAhead:
    def __init__(self, log: Log, feed: Feed) -> None:
        self._log = log
        self._feed = feed
        self._tips: LRUCache[str, _LastTip] = LRUCache(_REMEMBERED_SPACES)

    def note_tip(self, space: str, sequence: int) -> None:
        self._tips[space] = _LastTip(sequence, sequence == self._expected_tip(space))

    @contextmanager
    def asking(self, query: graph_pb2.QueryRequest) -> Iterator[Ahead | None]:
        space, known = query.space, self._log.cached_membership(query.space)
        is_still = self._tips.get(space, _LastTip()).was_expected and not self._feed.cursor_in_motion(space)
        if not (is_still and known and known.roster.is_member(query.principal)):
            yield None
            return
        guess = graph_pb2.QueryRequest()
        guess.CopyFrom(query)
        guess.min_sequence = self._expected_tip(space)
        reply = asyncio.ensure_future(self._feed.graph(space).query(guess))
        reply.add_done_callback(lambda done: done.cancelled() or done.exception())  # nobody may await it
        try:
            yield Ahead(guess.min_sequence, reply)
        finally:
            reply.cancel()

    def _expected_tip(self, space: str) -> int:
        fed = self._feed.known(space).cursors
        return max(self._tips.get(space, _LastTip()).sequence, fed.serving.position.sequence if fed else 0)
