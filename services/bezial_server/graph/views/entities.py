"""Entities, named and counted among the caller's current facts."""

import numpy as np

from bezial.v1 import facts_pb2, memory_pb2
from bezial_server.core import errors, limits
from bezial_server.core.errors import Failure
from bezial_server.core.paging import Listing
from bezial_server.graph.extraction.names import entity_key
from bezial_server.graph.standing import Standing
from bezial_server.graph.views.filters import Look, checked_text, look_at

MOST_ALIASES = 10
_MOST_FACTS = 10**12


def spellings(standing: Standing, key: str) -> dict[str, int]:
    """How many current facts use each spelling. The first is the entity's name."""
    if key not in standing.spellings:
        current = standing.current_holdings
        counts = {}
        for name, holdings in standing.snapshot.catalogue.mentions.get(key, {}).items():
            numbers = np.array(holdings)
            if count := np.count_nonzero(current.take(numbers[: numbers.searchsorted(len(current))])):
                counts[name] = int(count)
        standing.spellings[key] = {name: counts[name] for name in sorted(counts, key=_plainest_first)}
    return standing.spellings[key]


def _plainest_first(name: str) -> tuple[int, bool, str]:
    """Puts "Ana" before "ana", "ANA", "@ana" and "Ana's"."""
    return len(name), not name.istitle(), name


def name_of(standing: Standing, key: str, otherwise: str) -> str:
    return next(iter(spellings(standing, key)), otherwise)


def describe_entity(standing: Standing, key: str) -> facts_pb2.Entity:
    counts = spellings(standing, key)
    return facts_pb2.Entity(
        name=name_of(standing, key, key),
        aliases=list(counts)[1 : 1 + MOST_ALIASES],
        fact_count=sum(counts.values()),
        member=standing.snapshot.roster.is_member(key),
    )


def most_mentioned(standing: Standing) -> list[tuple[int, str]]:
    """Each entity's key after its negated count, in order. Members are entities, mentioned or not."""
    if standing.entity_ranking is None:
        snapshot = standing.snapshot
        counts = dict.fromkeys(snapshot.roster.members(), 0)
        for claim in snapshot.claims[standing.current].tolist():
            for key in snapshot.catalogue.claims[claim].entity_keys:
                counts[key] = counts.get(key, 0) + 1
        standing.entity_ranking = sorted((-count, key) for key, count in counts.items())
    return standing.entity_ranking


def list_entities(
    look: Look, space: str, request: memory_pb2.ListEntitiesRequest
) -> memory_pb2.ListEntitiesResponse:
    listing, size = Listing("entities", space), limits.page_size(request.page_size)
    after = _parse(listing.last(request.page_token, f"{_MOST_FACTS}:"))
    part = checked_text("text to look for", request.contains)
    wanted = {part.casefold(), entity_key(part) or part.casefold()}
    standing = look_at(look, request)
    response, used = memory_pb2.ListEntitiesResponse(), 0
    for count, key in most_mentioned(standing):
        if (count, key) <= after or not any(each in key for each in wanted):
            continue
        if len(response.entities) == size or used >= limits.PAGE_BYTES:
            response.next_page_token = listing.token(f"{-after[0]}:{after[1].encode().hex()}")
            break
        response.entities.append(describe_entity(standing, key))
        used += response.entities[-1].ByteSize()
        after = count, key
    return response


def _parse(last: str) -> tuple[int, str]:
    count, _, key = last.partition(":")
    try:
        return -int(count), bytes.fromhex(key).decode()
    except ValueError:
        raise Failure(
            errors.INVALID_PAGE_TOKEN, "The page token is not from this listing. Start again without one."
        ) from None
