"""Withdrawing a fact."""

from bezial.v1 import common_pb2, log_pb2
from bezial.v1.facts_pb2 import Fact
from bezial_server.core import errors
from bezial_server.gateway.rules import permissions
from bezial_server.gateway.writes.draft import Draft, Effect, Mutation


class Retract(Mutation):
    action = common_pb2.ACTION_RETRACT

    def __init__(self, fact: Fact | None) -> None:
        """`fact` is None if the actor sees no fact with the id given."""
        self._fact = fact
        self.path = fact.path if fact else ""

    async def plan(self, actor: str, draft: Draft) -> Effect:
        permissions.check_writer(actor, draft.space, draft.roster)
        if self._fact is None:
            raise errors.fact_not_found()
        permissions.check_self_or_admin(actor, self._fact.author, draft.roster, "retract this fact")
        return Effect(log_pb2.Details(path=self.path, fact_id=self._fact.id))
