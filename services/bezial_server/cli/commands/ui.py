"""The web viewer."""

import click

from bezial_server.cli.connection import bearer_token, connect, timeout_seconds, tls_choice
from bezial_server.cli.global_options import global_options


@click.command()
@click.argument("space", required=False)
@click.option(
    "--ui-port",
    type=click.IntRange(0, 65535),
    default=0,
    envvar="BEZIAL_UI_PORT",
    show_envvar=True,
    metavar="N",
    help="Listen on this loopback port.  [default: a free one]",
)
@click.option(
    "--browser/--no-browser",
    default=True,
    envvar="BEZIAL_BROWSER",
    show_envvar=True,
    help="Open the link, as well as printing it.  [default: browser]",
)
@global_options("address", "token", "as", "data-dir", "tls", "tls-ca", "timeout")
def ui(space: str | None, ui_port: int, browser: bool) -> None:
    """See a space in the browser: recall, graphs, history and audit."""
    from bezial_server.viewer.launch import serve

    # A wrong address, token or space is easier to put right here than in the browser.
    with connect() as client:
        if space:
            list(client.members(space))
        else:
            client.whoami()
        address = client.address
    token = bearer_token()
    serve(
        address,
        token if callable(token) else lambda: token,
        tls=tls_choice(),
        timeout=timeout_seconds(),
        port=ui_port,
        space=space,
        open_browser=browser,
    )
