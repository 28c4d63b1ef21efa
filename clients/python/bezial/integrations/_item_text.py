"""A LangGraph item's value as a Markdown list, which reads as facts and parses back to the same value.

    # users / ana / profile

    - city: Lisbon
    - age: 31
    - likes:
      * Tea.
    - notes:
      > A string of
      > several lines.

`-` marks a mapping's entry and `*` a list's. Text stands bare unless it could be read as something else;
then it is JSON, as are numbers, booleans, null and empty containers.
"""

import json
import re
from collections import deque
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from bezial import InvalidArgument

_MOST_NESTING = 100
_INDENT = "  "
_ENTRY = re.compile(r'- ("(?:[^"\\]|\\.)*+"|[^:]++):(?: (.*))?')


class NotAnItem(ValueError):
    """A document that something else has written or changed."""


class _Line(NamedTuple):
    number: int
    indent: int
    text: str


def render(title: str, value: Mapping[str, Any]) -> str:
    if not isinstance(value, Mapping):
        raise InvalidArgument(f"An item's value must be a dict, not {type(value).__name__}.")
    return "\n".join([f"# {title}", "", *_entries(value, 0), ""])


def title_of(document: str) -> str:
    return document.lstrip("\ufeff").partition("\n")[0].rstrip("\r").removeprefix("# ")


def parse(document: str) -> dict[str, Any]:
    title, *body = document.lstrip("\ufeff").replace("\r\n", "\n").split("\n")
    if not title.startswith("# "):
        raise NotAnItem("line 1 is not a title")
    lines = deque(
        _Line(number, len(line) - len(line.lstrip(" ")), line.lstrip(" "))
        for number, line in enumerate(body, 2)
        if line.strip()
    )
    value = _read_mapping(lines, 0, 0)
    if lines:
        raise NotAnItem(f"line {lines[0].number} is not an entry like `- name: value`")
    return value


def _entries(container: Any, depth: int) -> Iterator[str]:
    if depth > _MOST_NESTING:
        raise InvalidArgument(f"An item's value may nest {_MOST_NESTING} deep, and cannot hold itself.")
    if isinstance(container, Mapping):
        entries = [(f"- {_key(key)}:", value) for key, value in container.items()]
    else:
        entries = [("*", value) for value in container]
    indent = _INDENT * depth
    for start, value in entries:
        if isinstance(value, Mapping | list | tuple) and value:
            yield indent + start
            yield from _entries(value, depth + 1)
        elif isinstance(value, str) and "\n" in value and "\r" not in value:
            yield indent + start
            yield from (indent + _INDENT + (f"> {line}" if line else ">") for line in value.split("\n"))
        else:
            yield f"{indent}{start} {_scalar(value)}"


def _key(key: object) -> str:
    if not isinstance(key, str):
        raise InvalidArgument(f"The keys in an item's value must be strings, not {type(key).__name__}.")
    return key if _may_stand_bare(key) and ":" not in key else json.dumps(key, ensure_ascii=False)


def _scalar(value: object) -> str:
    if isinstance(value, str) and _may_stand_bare(value) and _read_scalar(value) is value:
        return value
    if value is not None and not isinstance(value, str | int | float | Mapping | list | tuple):
        raise InvalidArgument(f"An item's value must be JSON data, and cannot hold a {type(value).__name__}.")
    return json.dumps({} if isinstance(value, Mapping) else value, ensure_ascii=False)


def _may_stand_bare(text: str) -> bool:
    return text.isprintable() and text == text.strip() and text[:1] not in ("", '"', "[", "{")


def _read_scalar(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return text


def _read_mapping(lines: deque[_Line], indent: int, depth: int) -> dict[str, Any]:
    mapping = {}
    while lines and lines[0].indent == indent and (entry := _ENTRY.fullmatch(lines[0].text)):
        lines.popleft()
        key = _read_scalar(entry[1]) if entry[1].startswith('"') else entry[1]
        mapping[key] = _read_value(entry[2] or "", lines, indent, depth)
    return mapping


def _read_value(inline: str, lines: deque[_Line], outer_indent: int, depth: int) -> Any:
    if inline.strip() or not lines or lines[0].indent <= outer_indent:
        return _read_scalar(inline.strip())
    if depth > _MOST_NESTING:
        raise NotAnItem(f"line {lines[0].number} is nested too deeply")
    indent, mark = lines[0].indent, lines[0].text[0]
    if mark == ">":
        return "\n".join(_marked(lines, indent, mark))
    if mark == "*":
        return [_read_value(text, lines, indent, depth + 1) for text in _marked(lines, indent, mark)]
    return _read_mapping(lines, indent, depth + 1)


def _marked(lines: deque[_Line], indent: int, mark: str) -> Iterator[str]:
    while lines and lines[0].indent == indent and lines[0].text.startswith(mark):
        yield lines.popleft().text[1:].removeprefix(" ")
