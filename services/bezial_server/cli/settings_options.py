"""Flags and BEZIAL_* variables, made from the fields of `Settings`."""

from collections.abc import Callable
from dataclasses import Field, fields
from functools import wraps
from pathlib import Path
from typing import Any, get_args, get_type_hints

import click

from bezial_server.cli.global_options import flag, variable_name
from bezial_server.runtime.settings import Settings

Command = Callable[..., None]


class _Path(click.Path):
    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        if value == "":  # most likely an unset shell variable; as a path it would mean the working folder
            self.fail("it is empty.", param, ctx)
        return super().convert(value, param, ctx)


_TYPES: dict[object, tuple[Any, str]] = {
    int: (click.IntRange(min=0), "N"),
    float: (click.FloatRange(min=0), "N"),
    Path: (_Path(path_type=Path), "PATH"),
    str: (click.STRING, "TEXT"),
}


def settings_options(*names: str) -> Callable[[Command], Command]:
    """Gives a command the named settings, or all. It receives them as one argument, `settings`."""
    chosen = [field for field in fields(Settings) if not names or field.name in names]
    hints = get_type_hints(Settings)

    def decorate(command: Command) -> Command:
        @wraps(command)
        def with_settings(*args: Any, **arguments: Any) -> None:
            values = {field.name: arguments.pop(field.name) for field in chosen}
            source = click.get_current_context().get_parameter_source("data_dir")
            if flag("data-dir") and source is not click.core.ParameterSource.COMMANDLINE:
                values["data_dir"] = Path(flag("data-dir"))  # given before the command's name
            command(*args, settings=Settings(**values), **arguments)

        decorated: Command = with_settings
        for field in reversed(chosen):
            decorated = _option(field, hints[field.name])(decorated)
        return decorated

    return decorate


def _option(field: Field[Any], hint: Any) -> Callable[[Command], Command]:
    name = field.name.replace("_", "-")
    shared: dict[str, Any] = {
        "default": field.default,
        "show_default": field.default is not None,
        "envvar": variable_name(name),
        "show_envvar": True,
        "help": field.metadata["help"],
    }
    if hint is bool:
        return click.option(f"--{name}/--no-{name}", **shared)
    kind, metavar = _TYPES[(get_args(hint) or (hint,))[0]]
    if name.endswith("port"):
        kind = click.IntRange(0, 65535)
    return click.option(f"--{name}", type=kind, metavar=metavar, **shared)
