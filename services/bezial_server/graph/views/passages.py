"""A fact among the statements beside it. It is put together for each caller, so it holds nothing removed."""

import numpy as np

from bezial_server.graph.index.statuses import Statuses
from bezial_server.graph.markdown.filler import is_tags
from bezial_server.graph.markdown.markup import as_read
from bezial_server.graph.markdown.tasks import task_state
from bezial_server.graph.markdown.types import Use
from bezial_server.graph.packing.arrays import Integers

_MOST_CHARS = 160  # of each neighbour
_MOST_STEPS = 4
_GAP = "…"


def passage(statuses: Statuses, position: int) -> str:
    """The statements on either side of it, and in an add the opening one."""
    visible = statuses.visible
    text, facts = visible.content(position).text, visible.in_order(int(visible.documents[position]))
    found = np.flatnonzero(facts == position)
    if not len(found):
        return text
    at = int(found[0])
    shown = [index for step in (-1, 1) for index in _neighbour(statuses, facts, at, step)]
    if visible.content(position).subject.opener:
        has_opener = visible.catalogue.columns.has_opener.values.take(visible.rows.take(facts[:at]))
        shown += np.flatnonzero(~has_opener)[-1:].tolist()
    parts: list[str] = []
    last, state_so_far = None, task_state(visible.content(position).context)
    for index in sorted({at, *(index for index in shown if statuses.current[facts[index]])}):
        parts += [_GAP] if last not in (None, index - 1) else []
        content = visible.content(int(facts[index]))
        if (state := task_state(content.context)) not in ("", state_so_far):
            parts.append(f"({state})")
            state_so_far = state
        parts.append(text if index == at else _short(content.plain, end=at - _MOST_STEPS < index < at))
        last = index
    return " ".join(parts)


def _neighbour(statuses: Statuses, facts: Integers, at: int, step: int) -> list[int]:
    """The index of the next fact that way, if it belongs in the passage. Bare markup is passed over."""
    for index in range(at + step, at + step * _MOST_STEPS, step):
        if not 0 <= index < len(facts):
            break
        content = statuses.visible.content(int(facts[index]))
        if content.use is not Use.FILLER or is_tags(content.use, content.plain):
            return [index] if _stand_together(statuses, int(facts[at]), int(facts[index])) else []
    return []


def _stand_together(statuses: Statuses, one: int, other: int) -> bool:
    visible = statuses.visible
    ours, theirs = visible.content(one), visible.content(other)
    if theirs.use not in (Use.ASSERTION, Use.ILLUSTRATION, Use.FILLER, ours.use) or theirs.use is Use.LABEL:
        return False
    if ours.subject.page or (ours.subject.opener and ours.subject == theirs.subject):
        return ours.subject == theirs.subject and ours.speaker == theirs.speaker
    notes = visible.catalogue.columns.note.values
    return bool(notes[visible.origins[one]] == notes[visible.origins[other]])


def _short(text: str, *, end: bool) -> str:
    """With `end`, its last words are the ones kept."""
    text = " ".join(as_read(text).split())
    if len(text) <= _MOST_CHARS:
        return text
    return (
        _GAP + text[-_MOST_CHARS:].split(" ", 1)[-1] if end else text[:_MOST_CHARS].rsplit(" ", 1)[0] + _GAP
    )
