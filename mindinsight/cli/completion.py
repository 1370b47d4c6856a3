"""`mindinsight completion`"""

from __future__ import annotations

import click
from click.shell_completion import get_completion_class

from mindinsight.cli import PROGRAMS


@click.command("completion")
@click.argument("shell", type=click.Choice(("bash", "zsh", "fish")))
def command(shell: str) -> None:
    """Print a script that completes the commands, flags and paths of all four programs.

    Save it, and source it in the shell's start-up file.

    Example: mindinsight completion bash > ~/.mindinsight-completion
    """
    script = get_completion_class(shell)
    assert script
    for name in PROGRAMS:
        # The script only names its program, which it asks at each press of Tab.
        click.echo(script(click.Command(name), {}, name, f"_{name.upper()}_COMPLETE").source())
