"""Facts as compact text for a language model: one line each, which no note's text can break out of."""

import re
from collections.abc import Mapping

from google.protobuf.timestamp_pb2 import Timestamp

from bezial.v1 import facts_pb2

_BYTES_A_TOKEN = 4
_BREAKS_AND_CONTROLS = re.compile(r"[\s\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]+")


def line(fact: facts_pb2.Fact, numbers: Mapping[str, int]) -> str:
    """`numbers` gives the line of each fact in the prompt, by id."""
    notes = [f"{fact.author}, {_day(fact.valid_from)}"]
    if fact.HasField("valid_until"):
        notes[0] += f" to {_day(fact.valid_until)}"
    if fact.status != facts_pb2.FACT_STATUS_CURRENT:
        notes.append("withdrawn" if fact.status == facts_pb2.FACT_STATUS_WITHDRAWN else "superseded")
    elif fact.removed_by:
        notes.append(f"removed by {fact.removed_by}")
    if fact.conflicts_with:
        shown = sorted(numbers[other] for other in fact.conflicts_with if other in numbers)
        notes.append(f"conflicts with {', '.join(map(str, shown)) or 'others'}")
    if fact.latest:
        notes.append("latest")
    text = f"{fact.context}: {fact.text}" if fact.context else fact.text
    return f"{numbers[fact.id]}. [{'; '.join(notes)}] {_BREAKS_AND_CONTROLS.sub(' ', text).strip()}"


def tokens(text: str) -> int:
    """An estimate for a line and its end."""
    return len(text.encode()) // _BYTES_A_TOKEN + 1


def _day(timestamp: Timestamp) -> str:
    return timestamp.ToDatetime().date().isoformat()
