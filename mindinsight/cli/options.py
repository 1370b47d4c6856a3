"""Options that several commands share. Each setting also has a variable in the environment."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar

import click
from click.core import ParameterSource

from mindinsight.cli.output import Failure
from mindinsight.core.settings import (
    DEBUGGER_MEMORY_MB,
    DEFAULT_CACHE_SIZE_MB,
    DEFAULT_DEBUGGER_MEMORY_MB,
    MOST_GRAPH_NODES,
)

Command = TypeVar("Command", bound=Callable[..., Any])

PORT = click.IntRange(1, 65535)
PATH = click.Path(readable=False)
"""Lets a shell complete it, and checks nothing: it may be a URL, and readers say what is wrong."""


class _Setting(click.Option):
    def process_value(self, ctx: click.Context, value: Any) -> Any:
        """A bad flag is bad usage (status 2), but a bad variable is a bad setting (status 1)."""
        try:
            return super().process_value(ctx, value)
        except click.BadParameter as error:
            if ctx.get_parameter_source(str(self.name)) is ParameterSource.ENVIRONMENT:
                raise Failure(f"Invalid value in {self.envvar}: {error.message}", 1) from None
            raise


def setting(flag: str, *aliases: str, **attributes: Any) -> Callable[[Command], Command]:
    """An option `--some-name` with its twin `MINDINSIGHT_SOME_NAME`."""
    variable = "MINDINSIGHT_" + flag.removeprefix("--").replace("-", "_").upper()
    attributes.setdefault("show_default", True)
    return click.option(flag, *aliases, cls=_Setting, envvar=variable, **attributes)


workspace = setting(
    "--workspace",
    type=PATH,
    metavar="DIR",
    help="Folder for the cache and the logs.  [default: ~/mindinsight]",
)
cache_size = setting(
    "--cache-size",
    type=click.IntRange(0),
    default=DEFAULT_CACHE_SIZE_MB,
    metavar="MB",
    help="Size past which the cache drops what was used least recently.",
)
scheduler = setting(
    "--scheduler", metavar="ADDRESS", help="Let this Dask scheduler's workers read the files."
)
debugger_memory = setting(
    "--offline-debugger-mem-limit",
    type=click.IntRange(*DEBUGGER_MEMORY_MB),
    default=DEFAULT_DEBUGGER_MEMORY_MB,
    metavar="MB",
    help="Memory that the debugger may use for one dump.",
)
as_json = click.option("--json", "as_json", is_flag=True, help="Print one JSON document.")
port = setting("--port", type=PORT, default=8080, metavar="PORT", help="The server's port.")


def graph_limit(default: int) -> Callable[[Command], Command]:
    return setting(
        "--max-graph-node-size",
        type=click.IntRange(1, MOST_GRAPH_NODES),
        default=default,
        metavar="N",
        help="Refuse a graph with more nodes.",
    )


def top(default: int) -> Callable[[Command], Command]:
    text = "Rows of each table. 0 is all."
    return click.option(
        "--top", type=click.IntRange(0), default=default, show_default=True, metavar="N", help=text
    )


def together(*options: Callable[[Any], Any]) -> Callable[[Command], Command]:
    """Several options as one decorator."""

    def decorate(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate
