"""`mindinsight perturb`"""

from __future__ import annotations

from typing import Any

import click

from mindinsight.accuracy.operators.trying import DEFAULT_MODES, MODES, perturb
from mindinsight.cli import options
from mindinsight.cli.operator_checks import finish, report_of, shared_options


@click.command("perturb")
@click.argument("path", type=options.PATH, metavar="DUMP")
@click.option(
    "--mode",
    "modes",
    type=click.Choice(MODES),
    multiple=True,
    default=DEFAULT_MODES,
    show_default=True,
    help="What to change about each call.",
)
@shared_options
def command(path: str, modes: tuple[str, ...], **given: Any) -> None:
    """Rank a dump's calls by how numerically unstable they are. It needs no second run.

    Example: mindinsight perturb dumps/a --steps 100
    """
    finish(report_of(perturb, path, given, modes=modes), given["as_json"], given["top"])
