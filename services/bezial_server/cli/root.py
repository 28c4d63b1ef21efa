"""The top-level group: help in sections, and failures as messages."""

from typing import Any

import click

from bezial_server.cli.failures import reported
from bezial_server.cli.global_options import global_options
from bezial_server.cli.registry import SECTIONS


class _Root(click.Group):
    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, self.commands))
        for title, commands in SECTIONS.items():
            with formatter.section(title):
                formatter.write_dl([(f"{c.name:{width}}", c.get_short_help_str(80)) for c in commands])

    def invoke(self, ctx: click.Context) -> Any:
        with reported():
            return super().invoke(ctx)


@click.group(
    cls=_Root,
    commands=[command for commands in SECTIONS.values() for command in commands],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@global_options()
@click.version_option(package_name="bezial", message="bezial %(version)s")
def root() -> None:
    """Shared, versioned and audited memory for teams of people and AI agents.

    \b
      bezial serve &
      bezial --as ana create-space team
      bezial --as ana add team "The launch is on 5 March."
      bezial --as ana recall team "when do we launch?"
    """
