"""`mindinsight stop`"""

from __future__ import annotations

import click

from mindinsight.cli import options
from mindinsight.cli.output import Failure
from mindinsight.server import process


@click.command("stop")
@options.port
@options.setting("--workspace", hidden=True, expose_value=False)
def command(port: int) -> None:
    """Stop a server that you started.

    Example: mindinsight stop --port 8080
    """
    server = process.find(port)
    if server is None:
        raise Failure(f"You have no MindInsight server on port {port}.", 1)
    process.stop(server)
    click.echo(f"Stopped the server on port {port}.")
