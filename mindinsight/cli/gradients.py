"""`mindinsight gradients`"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

import click
import numpy as np

from mindinsight.accuracy.gradients.library import Gradients, names_in, opened
from mindinsight.accuracy.gradients.similarity import Similarity
from mindinsight.cli import options
from mindinsight.cli.gating import fail_on_gaps
from mindinsight.cli.loading import load
from mindinsight.cli.output import print_json, warn_of_all
from mindinsight.cli.results_text import print_findings, print_rows
from mindinsight.core.diagnostics import Diagnostic
from mindinsight.core.errors import FormatError, InvalidValueError, TooLargeError
from mindinsight.core.findings import Finding
from mindinsight.core.text import counted, listed, path_text, terminal_text
from mindinsight.store.store import unloaded_store

_COLUMNS = "name shape median_norm greatest_norm step last_norm median_update_ratio"


@click.command("gradients")
@click.argument("folder", type=options.PATH, metavar="DIR")
@click.option(
    "--against",
    type=options.PATH,
    metavar="DIR",
    help="Compare the directions with those of this run.",
)
@options.top(16)
@options.workspace
@options.as_json
def command(folder: str, against: str | None, top: int, workspace: str, as_json: bool) -> None:
    """Find spikes, vanishing gradients and frozen weights in what a monitor recorded.

    Example: mindinsight gradients runs/port --against runs/original
    """
    unread: list[Diagnostic] = []
    runs = _opened(folder, workspace, unread)
    others = _opened(against, workspace, unread) if against else []
    pairs = [(run, run.against(_partner(run, others)) if others else None) for run in runs]
    findings = [finding for pair in pairs for finding in _findings(*pair)]
    diagnostics = unread + [one for run in runs + others for one in run.diagnostics]
    if as_json:
        described = [_described(*pair) for pair in pairs]
        print_json({"findings": findings, "runs": described, "diagnostics": diagnostics})
    else:
        for number, pair in enumerate(pairs):
            click.echo("\n" * bool(number), nl=False)
            _print(*pair, top)
        warn_of_all(diagnostics)
    if any(finding.severity != "info" for finding in findings):
        raise click.exceptions.Exit(1)
    gaps = [str(diagnostic) for diagnostic in diagnostics]
    if len(others) > len(runs):
        gaps.append(f"Only {len(runs):,} of the {len(others):,} runs in --against were compared.")
    for run, similarity in pairs:
        if similarity:
            gaps += _uncompared(run, _partner(run, others), similarity)
    fail_on_gaps(gaps)


def _uncompared(run: Gradients, partner: Gradients, similarity: Similarity) -> Iterator[str]:
    if unmatched := [name for names in similarity.unmatched for name in names]:
        yield f"{run.name}: these parameters have no partner: {listed(unmatched)}."
    if len(run.steps) != len(partner.steps):
        steps = counted(len(run.steps), "step")
        yield f"{run.name} has {steps}, and the other run has {len(partner.steps):,}."


def _opened(folder: str, workspace: str, unread: list[Diagnostic]) -> list[Gradients]:
    store, runs = unloaded_store(folder, workspace), []
    load(store)
    for name in names_in(store):
        try:
            runs.append(opened(store, name))
        except (FormatError, TooLargeError) as error:
            unread.append(Diagnostic(path_text(store.base_dir / name), None, str(error)))
    if not runs:
        raise FormatError(unread[-1].message)
    return runs


def _partner(run: Gradients, others: list[Gradients]) -> Gradients:
    """The only one, or else the one of the same name, as a rank has."""
    found = [other for other in others if other.name == run.name or len(others) == 1]
    if not found:
        names = listed([other.name for other in others])
        raise InvalidValueError(f"--against holds {names}, but no {run.name!r}. Give one of them.")
    return found[0]


def _findings(run: Gradients, similarity: Similarity | None) -> list[Finding]:
    return run.findings + (similarity.findings if similarity else [])


def _described(run: Gradients, similarity: Similarity | None) -> dict[str, Any]:
    return {
        "name": run.name,
        "format": run.format,
        "first_step": int(run.steps[0]),
        "last_step": int(run.steps[-1]),
        "step_count": len(run.steps),
        "figures": run.figures,
        "findings": _findings(run, similarity),
        "parameters": run.table,
        "similarity": similarity
        and {
            "against": similarity.against,
            "steps": similarity.overall.step.tolist(),
            "shares": similarity.overall.value.tolist(),
            "parameters": _agreements(similarity),
            "unmatched": similarity.unmatched[0],
            "unmatched_against": similarity.unmatched[1],
        },
    }


def _agreements(similarity: Similarity) -> list[dict[str, Any]]:
    """The least alike first."""
    curves = {name: similarity.curve(name) for name in similarity.parameters}
    rows: list[dict[str, Any]] = [
        {
            "name": name,
            "first": float(shares[0]),
            "mean": float(np.mean(shares)),
            "last": float(shares[-1]),
            "least": float(shares.min()),
            "step": int(steps[shares.argmin()]),
        }
        for name, (steps, shares) in curves.items()
        if len(steps)
    ]
    return sorted(rows, key=lambda row: row["mean"])


def _print(run: Gradients, similarity: Similarity | None, top: int) -> None:
    name = path_text(run.folder.name) if run.name == "." else run.name
    title = (
        f"{name}: {run.format}, {counted(len(run.parameters), 'parameter')}, "
        f"{counted(len(run.steps), 'step')} from {run.steps[0]:,} to {run.steps[-1]:,}"
    )
    click.secho(terminal_text(title), bold=True)
    print_findings(_findings(run, similarity))
    rows = [
        {**asdict(row), "shape": "×".join(map(str, row.shape or ())), "step": row.greatest_at}
        for row in sorted(run.table, key=lambda row: -(row.greatest_norm or 0))
    ]
    print_rows("parameter", rows, top, _COLUMNS)
    if similarity:
        steps, shares = similarity.overall
        ends = dict(zip(steps.tolist()[:1] + steps.tolist()[-1:], [*shares[:1], *shares[-1:]]))
        told = ", ".join(f"{share:.1%} at step {step:,}" for step, share in ends.items())
        click.secho(f"\nEqual signs: {told or 'none were compared'}", bold=True)
        if unmatched := [name for names in similarity.unmatched for name in names]:
            click.echo(terminal_text(f"Without a partner: {listed(unmatched)}"))
        print_rows("parameter", _agreements(similarity), top, "name first mean last least step")
