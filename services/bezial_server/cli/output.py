"""Printing for a person at a terminal, for a pipe, or as JSON. Users' text never acts on the terminal."""

import base64
import json
import os
import re
import sys
from collections.abc import Callable, Iterable, Sequence
from dataclasses import fields, is_dataclass
from datetime import datetime
from typing import Any, TypeVar

import click

from bezial_server.cli.global_options import flag

T = TypeVar("T")

# Control characters, and the marks that reorder text, apart from tab and line feed.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_DIFF_COLOURS = {"+": "green", "-": "red", "@": "cyan"}
# Rich lays out a table in memory, about a thousand rows a second.
_LONGEST_TABLE = 2000


def wants_json() -> bool:
    return bool(flag("json"))


def on_terminal() -> bool:
    return sys.stdout.isatty()


def harmless(text: str) -> str:
    """Text with its control characters spelt out."""
    return _UNSAFE.sub(lambda match: ascii(match[0])[1:-1], text.replace("\r\n", "\n"))


def one_line(value: object) -> str:
    if isinstance(value, datetime):
        return f"{value:%Y-%m-%d %H:%M:%S}" if on_terminal() else value.isoformat()
    return harmless("" if value is None else str(value)).replace("\n", "\\n").replace("\t", "\\t")


def styled(value: object, **style: Any) -> str:
    """One harmless line, in a `click.style` if there is a terminal to show it."""
    return _painted(one_line(value), **style)


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def note(message: str) -> None:
    """A remark for the person, kept out of piped output."""
    print(harmless(message), file=sys.stderr)


def say(result: object, sentence: str) -> None:
    print(to_json(result) if wants_json() else one_line(sentence))


def verbatim(text: str) -> None:
    """Byte for byte into a pipe."""
    if on_terminal() and text:
        print(harmless(text).removesuffix("\n"))
    else:
        sys.stdout.write(text)


def show_diff(diff: str) -> None:
    if not on_terminal() or not diff:
        verbatim(diff)
        return
    in_hunk = False
    for line in harmless(diff).removesuffix("\n").split("\n"):
        in_hunk = in_hunk or line.startswith("@@")
        print(_painted(line, fg=_DIFF_COLOURS.get(line[:1])) if in_hunk else _painted(line, bold=True))


def show_list(
    items: Iterable[T], headings: Sequence[str], row: Callable[[T], Sequence[object]], *, empty: str
) -> None:
    """A JSON array, a table on a terminal, or else tab-separated lines with no heading."""
    if wants_json():
        show_json_array(items)
    elif not on_terminal():
        for item in items:
            print("\t".join(map(one_line, row(item))))
    elif rows := [[one_line(cell) for cell in row(item)] for item in items]:
        _show_table(headings, rows)
    else:
        note(empty)


def show_json_array(items: Iterable[object]) -> None:
    separator = "["
    for item in items:
        sys.stdout.write(separator + to_json(item))
        separator = ",\n"
    print("[]" if separator == "[" else "]")


def to_json(value: object) -> str:
    return json.dumps(value, default=_jsonable, ensure_ascii=on_terminal())


def _jsonable(value: object) -> object:
    if isinstance(value, datetime):
        return value.isoformat()
    if isinstance(value, bytes):
        return base64.b64encode(value).decode()
    if is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in fields(value)}
    raise TypeError(f"{type(value).__name__} has no JSON form")


def _painted(text: str, **style: Any) -> str:
    return click.style(text, **style) if text and on_terminal() and not os.environ.get("NO_COLOR") else text


def _show_table(headings: Sequence[str], rows: list[list[str]]) -> None:
    from rich.cells import cell_len
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    used = [index for index in range(len(headings)) if any(row[index] for row in rows)]
    if len(rows) > _LONGEST_TABLE:
        widths = {index: max(cell_len(row[index]) for row in (headings, *rows)) for index in used}
        for row in (headings, *rows):
            print("  ".join(row[i] + " " * (widths[i] - cell_len(row[i])) for i in used).rstrip())
        return
    table = Table(box=None, pad_edge=False, header_style="bold")
    for index in used:
        table.add_column(headings[index], overflow="fold")
    for row in rows:
        table.add_row(*(Text(row[index]) for index in used))
    Console().print(table)
