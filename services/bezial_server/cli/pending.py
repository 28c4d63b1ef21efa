"""Saying what the graph has yet to do."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING, Any

from bezial_server.cli.output import count, note, to_json, wants_json

if TYPE_CHECKING:
    from bezial import Listing, StageStatus, Status

IN_RECALL = "new facts may be found by their words only, and their corrections may not be applied yet"
IN_VIEWS = "the corrections and conflicts of new facts do not show yet"


def note_pending(space: str, pending: int, meaning: str = IN_VIEWS) -> None:
    if pending:
        _note_last(f"{count(pending, 'fact')} pending: {meaning}. Raise --wait, or see {_command(space)}.")


def note_pending_in(space: str, listing: Listing[Any]) -> None:
    """Call it after the items have been read."""
    if listing.pending and wants_json():
        _note_last(to_json({"pending": listing.pending}))  # the array has no place for it
    else:
        note_pending(space, listing.pending or 0)


def note_backlog(space: str, status: Status | None) -> None:
    stages = _stages(status) if status else {}
    if left := [
        f"{_amount(name, stage)} to {name}" for name, stage in stages.items() if stage and stage.pending
    ]:
        _note_last(f"Pending: {', '.join(left)}. Follow it with {_command(space)}.")
    elif stages and all(stages.values()):
        _note_last("Nothing is pending.")
    else:
        _note_last(f"The graph did not say what is pending. See {_command(space)}.")


def stage_states(status: Status) -> list[tuple[str, str]]:
    """Each stage's name, and how it stands."""
    idle = "nothing pending so far" if status.read.pending else "nothing pending"
    return [(name, _state(name, stage, idle)) for name, stage in _stages(status).items()]


def _stages(status: Status) -> dict[str, StageStatus | None]:
    return {"read": status.read, "embed": status.embed, "judge": status.judge}


def _state(name: str, stage: StageStatus | None, idle: str) -> str:
    if stage is None:
        return "not counted yet"
    paused = stage.paused and f"paused: {stage.paused}"
    if not stage.pending:
        return paused or idle
    return f"{_amount(name, stage)} pending, {paused or _estimate(stage.estimate)}"


def _amount(name: str, stage: StageStatus) -> str:
    return (
        count(stage.pending, "log entry", "log entries") if name == "read" else count(stage.pending, "fact")
    )


def _estimate(seconds: float | None) -> str:
    if seconds is None:
        return "no estimate yet"
    if seconds < 90:
        return f"about {max(round(seconds), 1)} s"
    return f"about {seconds / 60:.0f} min" if seconds < 90 * 60 else f"about {seconds / 3600:,.1f} h"


def _command(space: str) -> str:
    return f"`bezial status {space}`"


def _note_last(message: str) -> None:
    sys.stdout.flush()  # so that it follows the answer when both streams go to one place
    note(message)
