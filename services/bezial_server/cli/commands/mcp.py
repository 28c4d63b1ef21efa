"""Serving a space to agents over the Model Context Protocol."""

import click


@click.command()
def mcp() -> None:
    """Serve memory to an agent over the Model Context Protocol."""
    raise click.ClickException("This command is not available yet.")
