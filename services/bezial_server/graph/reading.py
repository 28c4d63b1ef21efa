"""From a section's statements to what their claims hold."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from datetime import date, timedelta

from bezial_server.core.errors import Failure
from bezial_server.graph.extraction.names import distinct_names
from bezial_server.graph.extraction.types import AUTHOR, Extractor, Passage, Reading, Triple
from bezial_server.graph.records import Content, Version
from bezial_server.graph.text import bounds
from bezial_server.graph.text.types import Statement

_EPOCH = date(1970, 1, 1)
_DAY = 86_400_000_000

_log = logging.getLogger(__name__)


def day_of(micros: int) -> date:
    return _EPOCH + timedelta(days=micros // _DAY)


def read(
    extractor: Extractor, space: str, version: Version, statements: Sequence[Statement]
) -> Sequence[Reading | None]:
    """One reading for each statement, or None for each if extraction fails."""
    passage = Passage(space, version.actor, day_of(version.occurred_at), tuple(statements))
    try:
        return [reading for _, reading in zip(statements, extractor.extract(passage), strict=True)]
    except Failure:
        raise  # the store of answers is down, so the whole turn is tried again
    except Exception as error:
        _log.warning("Extraction failed in space %s at sequence %d: %r", space, version.sequence, error)
        return [None] * len(statements)


def content_of(author: str, statement: Statement, reading: Reading | None) -> Content:
    found = reading or Reading()
    triple = found.triple and Triple(
        found.triple.subject.replace(AUTHOR, author),
        found.triple.predicate,
        found.triple.object.replace(AUTHOR, author),
    )
    content = Content(
        author=author,
        text=statement.text,
        context=statement.context,
        kind=statement.kind,
        links=statement.links,
        entities=distinct_names(name.replace(AUTHOR, author) for name in found.entities),
        triple=triple,
        valid_from=None if found.valid_from is None else _start_of(found.valid_from),
        valid_until=None if found.valid_until is None else _start_of(found.valid_until) + _DAY - 1,
        failed=reading is None,
        coarse=statement.coarse,
        embedded=not statement.coarse,
        judged_context=None if statement.coarse else statement.context,
    )
    return content if content.is_worth_judging else replace(content, judged_context=None)


class Allowance:
    """Bounds the models' work on one write. A claim that exists already counts too: it may be hidden."""

    def __init__(self) -> None:
        self._granted: dict[Content, Content] = {}
        self._characters = bounds.MAX_EMBEDDED_CHARS

    def limited(self, content: Content) -> Content:
        if content.coarse:
            return content
        granted = self._granted.get(content)
        if granted is None:
            self._characters -= max(len(content.passage), bounds.LEAST_EMBEDDED_CHARS)
            granted = content if self._characters >= 0 else replace(content, embedded=False)
            if len(self._granted) >= bounds.MAX_JUDGED:
                granted = replace(granted, judged_context=None)
            self._granted[content] = granted
        return granted


def moved_by_another(moved: Content, original: Content) -> Content:
    """Renaming a heading above another's fact must not retire that fact, or any other of its author's."""
    return replace(
        moved,
        judged_context=original.judged_context,
        valid_from=original.valid_from,
        valid_until=original.valid_until,
    )


def _start_of(day: date) -> int:
    return (day - _EPOCH).days * _DAY
