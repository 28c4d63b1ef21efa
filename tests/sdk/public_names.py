"""Lists every public name, one a line. To pin new ones:

uv run python -m tests.sdk.public_names
"""

import dataclasses
import enum
import inspect
import re
from pathlib import Path

import click

import bezial
from bezial.integrations import anthropic, langgraph
from bezial_server.cli.root import root
from bezial_server.runtime.settings import Settings

PINNED = Path(__file__).with_suffix(".txt")
TYPESCRIPT = Path(__file__).parents[2] / "clients/typescript/src"


def pinned_names():
    return set(PINNED.read_text().splitlines())


def public_names():
    settings = (f"setting {field.name}" for field in dataclasses.fields(Settings))
    return {*_python_names(), *_command_names("bezial", root), *settings, *_typescript_names()}


def _python_names():
    for module in (bezial, anthropic, langgraph):
        for name in module.__all__:
            yield f"python {module.__name__}.{name}"
            yield from (f"python {name}.{member}" for member in _members(getattr(module, name)))


def _members(kind):
    if issubclass(kind, enum.Enum):
        yield from kind.__members__
        return
    if dataclasses.is_dataclass(kind):
        yield from (field.name for field in dataclasses.fields(kind))
        # Results are made by the client; only these two are made by callers.
        if kind not in (bezial.Add, bezial.Write):
            return
    if kind is bezial.AsyncClient:  # test_surface.py holds it to Client's methods
        return
    ours = [base for base in kind.__mro__ if base.__module__.startswith("bezial.")]
    for name in {name for base in ours for name in vars(base) if name == "__init__" or name[0] != "_"}:
        yield name
        if inspect.isfunction(method := getattr(kind, name, None)):
            for position, each in enumerate(inspect.signature(method).parameters.values()):
                if each.name != "self":
                    yield f"{name} {each.name}"
                    if each.kind is each.POSITIONAL_OR_KEYWORD:
                        yield f"{name} {each.name} at {position}"


def _command_names(line, command):
    yield line
    for option in command.params:
        if isinstance(option, click.Option):
            yield from (f"{line} {flag}" for flag in (*option.opts, *option.secondary_opts))
    for name, subcommand in getattr(command, "commands", {}).items():
        yield from _command_names(f"{line} {name}", subcommand)


def _typescript_names():
    index = (TYPESCRIPT / "index.ts").read_text()
    names = re.findall(r"\w+", " ".join(re.findall(r"export \{(.*?)\}", index, re.S)))
    for module in re.findall(r'export type \* from "\./(\w+)\.js"', index):
        names += re.findall(r"^export \w+ (\w+)", (TYPESCRIPT / f"{module}.ts").read_text(), re.M)
    methods = re.findall(r"^  (?:async )?(\w+)\(", (TYPESCRIPT / "client.ts").read_text(), re.M)
    return [f"typescript {name}" for name in (*names, *(f"Client.{method}" for method in methods))]


if __name__ == "__main__":
    PINNED.write_text("".join(f"{name}\n" for name in sorted(pinned_names() | public_names())))
