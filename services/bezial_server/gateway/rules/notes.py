"""Which note an `add` goes to."""

from collections.abc import Callable
from datetime import date
from itertools import count

from bezial_server.core import limits
from bezial_server.core.audience import Audience
from bezial_server.core.roster import Roster
from bezial_server.gateway.rules.version import Version


def note_path(actor: str, day: date, *, private: bool = False, number: int = 1) -> str:
    return f"{actor}/{day}{'.private' if private else ''}{f'.{number}' if number > 1 else ''}.md"


def choose_note(
    actor: str, day: date, audience: Audience, roster: Roster, head_of: Callable[[str], Version | None]
) -> str:
    """The first of the day's notes that is absent, or is the actor's with this audience and has room."""

    def fits(head: Version | None) -> bool:
        return head is None or (
            head.access.owner == actor
            and head.access.live_audience(roster) == audience
            and head.size < limits.NOTE_BYTES
        )

    siblings = (note_path(actor, day, private=audience.private, number=number) for number in count(1))
    return next(path for path in siblings if fits(head_of(path)))
