"""Bringing a folder of Markdown into a space, and out again."""

import click


@click.command("import")
def import_folder() -> None:
    """Store a folder of Markdown notes in a space."""
    raise click.ClickException("This command is not available yet.")


@click.command("export")
def export_folder() -> None:
    """Save the documents that you may read as files."""
    raise click.ClickException("This command is not available yet.")
