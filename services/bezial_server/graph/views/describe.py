"""A fact as the API gives it."""

from collections.abc import Iterable

from bezial.v1 import common_pb2, facts_pb2
from bezial_server.core import clock
from bezial_server.graph.standing import Standing
from bezial_server.graph.views.entities import name_of


def describe(standing: Standing, position: int) -> facts_pb2.Fact:
    snapshot, catalogue = standing.snapshot, standing.snapshot.catalogue
    origin = catalogue.holdings[snapshot.origins[position]]
    claim = catalogue.claims[snapshot.claims[position]]
    content = claim.content
    said_in = catalogue.by_fact[origin.fact].history.opener(origin)
    fact = facts_pb2.Fact(
        id=origin.fact,
        text=content.text,
        author=content.author,
        path=said_in.path,
        version=said_in.version,
        sequence=said_in.sequence,
        section=origin.section,
        line=origin.line,
        context=content.context,
        removed_by=catalogue.principals.names[snapshot.removers[position]],
        recorded_at=clock.to_timestamp(said_in.time),
        valid_from=clock.to_timestamp(int(snapshot.valid_from[position])),
        valid_until=None if content.valid_until is None else clock.to_timestamp(content.valid_until),
        entities=[
            name_of(standing, key, name)
            for key, name in zip(claim.entity_keys, content.entities, strict=True)
        ],
        visibility=_visibility(standing, origin.fact),
    )
    if triple := content.triple:
        fact.subject, fact.predicate, fact.object = triple.subject, triple.predicate, triple.object
    _set_status(fact, standing, position)
    return fact


def describe_within(standing: Standing, positions: Iterable[int], size: int) -> list[facts_pb2.Fact]:
    """The first facts, until they fill that many bytes."""
    facts = []
    for position in positions:
        facts.append(describe(standing, position))
        size -= facts[-1].ByteSize()
        if size <= 0:
            break
    return facts


def _set_status(fact: facts_pb2.Fact, standing: Standing, position: int) -> None:
    if standing.snapshot.withdrawn[position]:
        fact.status = facts_pb2.FACT_STATUS_WITHDRAWN
    elif standing.current[position] or not standing.begun[position]:
        fact.status = facts_pb2.FACT_STATUS_CURRENT
        if partners := standing.partners(position):
            fact.conflicts_with.extend(_id(standing, partner) for partner in partners)
            fact.latest = standing.order(position) > standing.order(partners[-1])
    else:
        fact.status = facts_pb2.FACT_STATUS_SUPERSEDED
        if (successor := standing.successor(position)) is not None:
            fact.superseded_by = _id(standing, successor)


def _id(standing: Standing, position: int) -> str:
    return standing.snapshot.catalogue.holdings[int(standing.snapshot.origins[position])].fact


def _visibility(standing: Standing, fact: str) -> common_pb2.Visibility.ValueType:
    """Private if its document is now, or if no shared version has held it."""
    document = standing.snapshot.catalogue.by_fact[fact]
    history, eras = document.history, standing.snapshot.eras_of(document)
    private = bool(eras and history.eras[eras[-1]].first.private) or all(
        history.opener(holding).private for holding in history.facts[fact]
    )
    return common_pb2.VISIBILITY_PRIVATE if private else common_pb2.VISIBILITY_SPACE
