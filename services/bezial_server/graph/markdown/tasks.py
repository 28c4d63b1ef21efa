"""List items that start with a box, such as `- [x]`."""

import re

_BOX = re.compile(r"\[([ xX/-])\]\s++(?=\S)")
_STATES = {" ": "to do", "x": "done", "/": "in progress", "-": "cancelled"}


def without_task_box(text: str) -> tuple[str, str]:
    """The rest of an item's first text, and its state, if it is a task."""
    box = _BOX.match(text)
    return (text[box.end() :], _STATES[box[1].lower()]) if box else (text, "")


def task_state(context: str) -> str:
    """Of a statement with that context; empty if it is no task."""
    last = context.rpartition(" > ")[2]
    return last if last in _STATES.values() else ""
