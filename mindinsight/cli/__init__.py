"""The command line. Each command is a module, imported only when it runs."""

from __future__ import annotations

from importlib import import_module
from typing import Any

import click

from mindinsight.cli.output import failures
from mindinsight.core.version import VERSION

COMMANDS = (
    "start",
    "stop",
    "demo",
    "doctor",
    "report",
    "runs",
    "groups",
    "importance",
    "annotate",
    "hardware",
    "graph",
    "profile",
    "cluster",
    "debug",
    "compare",
    "replay",
    "perturb",
    "gradients",
    "diff",
    "explain",
    "landscape",
    "vulkan",
    "export",
    "parse_summary",
    "completion",
)
PROGRAMS = ("mindinsight", "mindconverter", "mindwizard", "mindoptimizer")
SETTINGS = {"help_option_names": ["-h", "--help"], "max_content_width": 100}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return super().get_command(ctx, cmd_name)
        command: click.Command = import_module(f"mindinsight.cli.{cmd_name}").command
        return command

    def invoke(self, ctx: click.Context) -> Any:
        with failures():
            return super().invoke(ctx)


@click.group(
    "mindinsight",
    cls=_Commands,
    invoke_without_command=True,
    context_settings=SETTINGS,
)
@click.version_option(VERSION, message="mindinsight (%(version)s)")
@click.pass_context
def main(context: click.Context) -> None:
    """See how a training is going, why it is slow, and why it is wrong.

    Example: mindinsight start runs
    """
    if context.invoked_subcommand is None:
        click.echo(context.get_help())


@main.command("help")
@click.argument("name", required=False, type=click.Choice(COMMANDS))
@click.pass_context
def _help(context: click.Context, name: str | None) -> None:
    """Show the usage.

    Example: mindinsight help doctor
    """
    main([name, "--help"] if name else ["--help"], context.find_root().info_name)
