"""`mindinsight compare`"""

from __future__ import annotations

import time
from pathlib import Path
from typing import Any

import click

from mindinsight.accuracy.comparison.comparison import Comparison
from mindinsight.accuracy.comparison.library import compare
from mindinsight.accuracy.comparison.results import Divergence, StepOutcome
from mindinsight.cli import options
from mindinsight.cli.output import print_json, warn_of_all
from mindinsight.cli.results_text import print_findings, print_rows
from mindinsight.core.progress import progress_bar
from mindinsight.core.text import counted, path_text, terminal_text
from mindinsight.formats.dumps.msprobe import compared_paths

_COLORS = {"same": "green", "differs": "red", "incomplete": "yellow"}


@click.command("compare")
@click.argument("target", type=options.PATH, required=False)
@click.argument("golden", type=options.PATH, required=False)
@click.option(
    "-tp", "--target_path", type=options.PATH, metavar="DUMP", help="TARGET, as msprobe takes it."
)
@click.option(
    "-gp", "--golden_path", type=options.PATH, metavar="DUMP", help="GOLDEN, as msprobe takes it."
)
@click.option(
    "-i",
    "--input_path",
    type=options.PATH,
    metavar="FILE",
    help="msprobe's JSON file that names both.",
)
@click.option(
    "--noise",
    type=options.PATH,
    metavar="DUMP",
    help="A second golden run, which sets the noise floor.",
)
@click.option(
    "--mapping",
    type=options.PATH,
    metavar="FILE",
    help="A YAML file of names that do not match otherwise.",
)
@click.option("--step", type=int, multiple=True, metavar="N", help="Only this step of the target.")
@click.option("--rank", type=int, multiple=True, metavar="N", help="Only this rank of the target.")
@click.option(
    "-o",
    "--output_path",
    type=options.PATH,
    metavar="PATH",
    help="Write every tensor's row to this .csv or .xlsx file, or to a new file in this folder.",
)
@click.option(
    "--xlsx", is_flag=True, help="The new file in a folder is a workbook, as it is with -i."
)
@options.top(10)
@options.workspace
@options.as_json
def command(**given: Any) -> None:
    """Name the first call at which two dumps differ by more than rounding.

    The exit status is 0 only if they are the same.

    Example: mindinsight compare dumps/port dumps/reference -o rows.xlsx
    """
    with progress_bar("Comparing", None) as report:
        comparison = compare(
            *_paths(given),
            noise=given["noise"],
            mapping=given["mapping"],
            steps=given["step"] or None,
            ranks=given["rank"] or None,
            workspace=given["workspace"],
            progress=report,
        )
    if given["output_path"]:
        path = _output(Path(given["output_path"]), given["xlsx"] or bool(given["input_path"]))
        comparison.save(path)
        click.echo(terminal_text(f"Wrote {path_text(path)}."), err=True)
    if given["as_json"]:
        names = "verdict", "coverage", "first_divergence", "steps", "findings", "diagnostics"
        own = {name: getattr(comparison, name) for name in names}
        print_json({**own, "rows": list(comparison.rows())})
    else:
        _print(comparison, given["top"])
        warn_of_all(comparison.diagnostics)
    raise click.exceptions.Exit(int(comparison.verdict != "same"))


def _paths(given: dict[str, Any]) -> tuple[str, str]:
    names = ("target", "golden"), ("target_path", "golden_path"), ("input_path",)
    ways = [paths for own in names if any(paths := [given[name] for name in own])]
    if len(ways) != 1 or not all(ways[0]):
        raise click.UsageError("Give TARGET and GOLDEN, or -tp and -gp, or -i.")
    return compared_paths(Path(ways[0][0])) if given["input_path"] else (ways[0][0], ways[0][1])


def _output(path: Path, is_workbook: bool) -> Path:
    if path.suffix[1:].isalpha() and not path.is_dir():
        return path
    path.mkdir(parents=True, exist_ok=True)
    return path / time.strftime(f"compare_result_%Y%m%d%H%M%S.{'xlsx' if is_workbook else 'csv'}")


def _print(comparison: Comparison, top: int) -> None:
    steps, first = comparison.steps, comparison.first_divergence
    covered, calls = (sum(getattr(one, name) for one in steps) for name in ("covered", "calls"))
    click.secho(comparison.verdict, bold=True, fg=_COLORS[comparison.verdict], nl=False)
    click.echo(f": {covered:,} of {counted(calls, 'golden call')} compared")
    if comparison.findings:
        print_findings(comparison.findings)
    if first:
        _print_place(first)
    paired = [one for one in steps if None not in (one.step, one.golden_step)]
    gravest = (one for one in paired if first and one.first_divergence == first)
    if shown := next(gravest, None) or min(paired, key=lambda one: one.verdict, default=None):
        _print_calls(comparison, shown, top)
    if len(steps) > 1:
        print_rows("verdict", list(map(_step_row, steps)), top)


def _print_place(first: Divergence) -> None:
    click.echo(f"\n  Step {first.step}, rank {first.rank}")
    for side, line in (("Target", first.line), ("Golden", first.golden_line)):
        if line:
            click.echo(terminal_text(f"  {side}: {line.file}:{line.number}  {line.text}".rstrip()))


def _print_calls(comparison: Comparison, outcome: StepOutcome, top: int) -> None:
    assert outcome.step is not None
    pairs = comparison.calls(outcome.step, outcome.rank)
    for title, verdict, columns in (
        ("makes an error", "makes", "name error allowed"),
        ("only in the target", "extra", "name type"),
        ("only in the golden run", "missing", "golden_name type"),
        ("not judged", "unjudged", "name type"),
    ):
        if rows := [vars(pair) for pair in pairs if pair.verdict == verdict]:
            print_rows(title, rows, top, columns)
    if passed := sum(pair.verdict == "passes" for pair in pairs):
        click.echo(f"\nThe error is only passed on by {counted(passed, 'call')}.")


def _step_row(outcome: StepOutcome) -> dict[str, Any]:
    first = outcome.first_divergence
    lacking = (
        "only golden" if outcome.step is None else "only target" * (outcome.golden_step is None)
    )
    return {
        "verdict": lacking or outcome.verdict,
        "first_divergence": first.name if first else "",
        "step": outcome.golden_step if outcome.step is None else outcome.step,
        **{name: getattr(outcome, name) for name in ("rank", "calls", "covered", "extra")},
    }
