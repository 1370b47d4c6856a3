"""Messages for people. They go to standard error, so that standard output holds only results."""

from __future__ import annotations

import click

from mindinsight.core.text import terminal_text


class Failure(click.ClickException):
    """Ends the command with one line and an exit status."""

    def __init__(self, message: str, status: int) -> None:
        super().__init__(terminal_text(message))
        self.exit_code = status  # type: ignore[misc]


def warn(message: object) -> None:
    click.echo(f"Warning: {terminal_text(str(message))}", err=True)
