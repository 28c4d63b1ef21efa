"""Kinds of argument that several commands share."""

import re
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from typing import Any, BinaryIO, TypeVar

import click

from bezial_server.cli.output import note

F = TypeVar("F", bound=Callable[..., Any])

_DURATION = re.compile(r"([0-9]{1,12})([smhdw]?)")
_UNIT_SECONDS = {"": 1, "s": 1, "m": 60, "h": 3600, "d": 86_400, "w": 7 * 86_400}


class _Duration(click.ParamType):
    name = "duration"

    def convert(self, value: str, param: click.Parameter | None, ctx: click.Context | None) -> int:
        if match := _DURATION.fullmatch(value):
            return int(match[1]) * _UNIT_SECONDS[match[2]]
        self.fail(f"{value!r} is not a duration. Write it like 90s, 15m, 12h or 30d.", param, ctx)


class _Time(click.ParamType):
    name = "time"

    def convert(self, value: str, param: click.Parameter | None, ctx: click.Context | None) -> datetime:
        try:
            if (match := _DURATION.fullmatch(value)) and match[2]:
                return datetime.now(UTC) - timedelta(seconds=SECONDS.convert(value, param, ctx))
            time = datetime.fromisoformat(value)
        except (ValueError, OverflowError):
            examples = "2026-03-05, 2026-03-05T14:30+01:00, or 2h for two hours ago"
            self.fail(f"{value!r} is not a time. Write it like {examples}.", param, ctx)
        return time if time.tzinfo else time.replace(tzinfo=UTC)


SECONDS = _Duration()
TIME = _Time()
COUNT = click.IntRange(1, 2**31 - 1)


def options(*decorators: Callable[[Any], Any]) -> Callable[[F], F]:
    """Several options as one decorator."""

    def decorate(command: F) -> F:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


space_and_path = options(click.argument("space"), click.argument("path"))
known_at = click.option("--known-at", type=TIME, help="Use only what the space knew then.")
valid_at = click.option("--valid-at", type=TIME, help="Show what held then.")
limit = click.option("--limit", type=COUNT, metavar="N", help="Show at most this many.")
path_prefix = click.option("--path-prefix", metavar="PREFIX", help="Only documents whose path starts so.")
newest_first = click.option("--newest-first", is_flag=True, help="Start with the newest.")
request_id = click.option(
    "--request-id", metavar="ID", help="Makes the command safe to repeat: with one id, it applies once."
)


def read_content(file: BinaryIO) -> bytes:
    """The bytes as they are. It stops reading at the largest document, so a huge file is refused quickly."""
    from bezial import InvalidArgument
    from bezial_server.core.limits import DOCUMENT_BYTES

    if file.isatty():
        note("Reading from the keyboard. End with Ctrl-D.")
    content = file.read(DOCUMENT_BYTES + 1)
    if len(content) > DOCUMENT_BYTES:
        raise InvalidArgument(
            f"The input is over the limit of {DOCUMENT_BYTES:,} bytes. Split it.", "TOO_LARGE"
        )
    return content
