"""What a graph is made of. Records are only ever appended; docs/graph.md describes the stored form."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from bezial_server.graph.extraction.types import Triple
from bezial_server.graph.models.types import Vector
from bezial_server.graph.text.types import Link, Statement, StatementKind

Properties = dict[str, Any]

_POSITION_BITS = 24


def place(sequence: int, position: int) -> int:
    """One number that orders statements by their write, then by where they stand in it."""
    return sequence << _POSITION_BITS | position


def sequence_of(place: int) -> int:
    return place >> _POSITION_BITS


@dataclass(frozen=True, slots=True)
class Membership:
    sequence: int
    member: str
    role: int


@dataclass(frozen=True, slots=True)
class Retraction:
    sequence: int
    time: int
    actor: str
    fact: str


@dataclass(frozen=True, slots=True)
class Version:
    sequence: int
    time: int
    occurred_at: int
    actor: str
    path: str
    version: int
    owner: str
    private: bool
    grants: tuple[str, ...]
    era: int  # counts the changes of its document's audience
    added: bool
    deleted: bool
    rolls_back: bool  # an admin's restore or delete
    reverted: str  # for a revert, whose writes it undid, and from which sequence
    reverted_from: int
    lines: int  # line ends in the whole document
    closes: tuple[int, ...] = ()  # the holdings that end here


Event = Membership | Retraction | Version


@dataclass(frozen=True, slots=True)
class Content:
    """What one author said, and how it was read. Equal contents are one claim."""

    author: str
    text: str
    context: str
    kind: StatementKind
    links: tuple[Link, ...]
    entities: tuple[str, ...]
    triple: Triple | None
    valid_from: int | None
    valid_until: int | None
    failed: bool  # extraction raised
    coarse: bool
    embedded: bool  # whether it is given a vector, if there is a model
    judged_context: str | None  # the context that its author gave it; None if it is never judged

    @property
    def passage(self) -> str:
        return f"{self.context}: {self.text}" if self.context else self.text

    @property
    def is_worth_judging(self) -> bool:
        return not self.failed and self.kind not in (StatementKind.CODE, StatementKind.HEADING)

    def states(self, statement: Statement) -> bool:
        return (
            self.text == statement.text
            and self.context == statement.context
            and self.kind == statement.kind
            and self.links == statement.links
            and self.coarse == statement.coarse
        )


@dataclass(frozen=True, slots=True, eq=False)
class Claim:
    """Only its candidates can contradict it: the claims filed under a key that it looks in."""

    number: int
    content: Content
    entity_keys: tuple[str, ...]  # one for each of the content's entities
    vector: Vector | None
    filed_under: tuple[str, ...]
    looks_in: tuple[str, ...]
    gist: int  # claims of one gist say the same, and have the same keys
    judged_from: int  # it has been judged against its earlier candidates from this number on
    rivals: tuple[int, ...]  # those of them that it contradicts


@dataclass(frozen=True, slots=True)
class Holding:
    """A stretch of versions in which a document holds one fact, as one claim, under one audience."""

    number: int
    fact: str
    claim: int
    place: int  # where it opens
    version: int
    section: str
    note: int  # counts the sections of that write
    line: int
    first_place: int  # the place of the holding that it descends from, or its own
    revives: int  # the version that it is brought back from, or 0


@dataclass(slots=True)
class Batch:
    events: list[Event] = field(default_factory=list)
    claims: list[Claim] = field(default_factory=list)
    holdings: list[Holding] = field(default_factory=list)

    def events_with_holdings(self) -> list[tuple[Event, list[Holding]]]:
        opened: dict[int, list[Holding]] = {}
        for holding in self.holdings:
            opened.setdefault(sequence_of(holding.place), []).append(holding)
        return [(event, opened.get(event.sequence, [])) for event in self.events]


_EVENT_TYPES: Mapping[str, type[Event]] = {kind.__name__: kind for kind in (Membership, Retraction, Version)}


def encode_event(number: int, event: Event) -> Properties:
    return {"number": number, "type": type(event).__name__, **_fields(event)}


def decode_event(stored: Properties) -> Event:
    return _build(_EVENT_TYPES[stored["type"]], stored)  # type: ignore[no-any-return]


def encode_holding(holding: Holding) -> Properties:
    return _fields(holding)


def decode_holding(stored: Properties) -> Holding:
    return _build(Holding, stored)  # type: ignore[no-any-return]


def encode_claim(claim: Claim) -> Properties:
    content, triple = claim.content, claim.content.triple
    stored = _fields(claim) | _fields(content)
    del stored["content"]
    return stored | {
        "kind": content.kind.value,
        "links": [json.dumps([link.target, link.anchor, link.label, link.wiki]) for link in content.links],
        "triple": [triple.subject, triple.predicate, triple.object] if triple else [],
        "vector": None if claim.vector is None else claim.vector.tobytes(),
    }


def decode_claim(stored: Properties) -> Claim:
    vector = stored.get("vector")
    parts = {
        "kind": StatementKind(stored["kind"]),
        "links": tuple(Link(*json.loads(link)) for link in stored["links"]),
        "triple": Triple(*stored["triple"]) if stored["triple"] else None,
        "vector": np.frombuffer(vector, np.int8) if vector else None,
    }
    parts["content"] = _build(Content, stored | parts)
    return _build(Claim, stored | parts)  # type: ignore[no-any-return]


def _fields(record: Any) -> Properties:
    values = ((name, getattr(record, name)) for name in record.__slots__)
    return {name: list(value) if isinstance(value, tuple) else value for name, value in values}


def _build(kind: Any, stored: Properties) -> Any:
    # Neo4j does not store a null, so an absent property is None.
    values = map(stored.get, kind.__slots__)
    return kind(*[tuple(value) if isinstance(value, list) else value for value in values])
