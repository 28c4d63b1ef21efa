"""The options that work before or after a command's name."""

import os
from collections.abc import Callable
from typing import Any, TypeVar

import click

F = TypeVar("F", bound=Callable[..., Any])

# Flag: its value's name in the help, and the help.
_OPTIONS = {
    "address": ("HOST:PORT", "The server. [default: 127.0.0.1:7411]"),
    "token": ("TOKEN", "Call with this bearer token."),
    "as": ("PRINCIPAL", "Call as this principal, with a token made from the local data folder's key."),
    "data-dir": ("DIR", "The local data folder. [default: ~/.bezial]"),
    "tls": (None, "Connect with TLS, and trust the public authorities."),
    "tls-ca": ("FILE", "Connect with TLS, and trust the authorities in this PEM file."),
    "timeout": ("SECONDS", "How long a call may take, retries included. [default: 60]"),
    "json": (None, "Print JSON."),
}


def global_options(*names: str) -> Callable[[F], F]:
    """Adds the named options, or all. Their values are read with `flag` and `setting`, not passed."""

    def decorate(command: F) -> F:
        for name in reversed(names or tuple(_OPTIONS)):
            metavar, help = _OPTIONS[name]
            command = click.option(
                f"--{name}",
                metavar=metavar,
                is_flag=metavar is None,
                type=click.FloatRange(0, min_open=True) if name == "timeout" else None,
                help=help,
                expose_value=False,
                callback=_remember,
            )(command)
        return command

    return decorate


def flag(name: str) -> Any:
    """The value on the command line, or None."""
    return click.get_current_context().meta.get(f"bezial.--{name}")


def setting(name: str) -> Any:
    """The value on the command line, or else of the BEZIAL_* variable, or None."""
    return variable(name) if flag(name) is None else flag(name)


def variable(name: str) -> str | None:
    return os.environ.get(variable_name(name)) or None


def variable_name(name: str) -> str:
    return "BEZIAL_" + name.upper().replace("-", "_")


def _remember(ctx: click.Context, option: click.Parameter, value: object) -> None:
    if ctx.get_parameter_source(option.name or "") is click.core.ParameterSource.COMMANDLINE:
        if value == "":  # most likely an unset shell variable; the default would be another identity or store
            raise click.BadParameter("it is empty.")
        ctx.meta[f"bezial.{option.opts[0]}"] = value
