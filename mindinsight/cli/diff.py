"""`mindinsight diff`"""

from __future__ import annotations

from collections import Counter
from typing import Any

import click

from mindinsight.accuracy.diff.comparing import difference
from mindinsight.accuracy.diff.curves import TOLERANCE
from mindinsight.accuracy.diff.results import (
    GATES,
    SLOWER,
    CurveDifference,
    Difference,
    Gap,
    GraphChange,
    Outcome,
    Spread,
    TensorPair,
    TimeChange,
    ValueChanges,
)
from mindinsight.cli import options
from mindinsight.cli.choosing import repeatable
from mindinsight.cli.output import figure, print_json, print_table, warn_of_all
from mindinsight.cli.results_text import print_findings, print_rows, print_wrapped
from mindinsight.core.progress import progress_bar
from mindinsight.core.text import counted, duration_text, listed, terminal_text
from mindinsight.lineage.cells import cell_text
from mindinsight.model.direction import Direction
from mindinsight.model.goal import Goal

_AROUND, _OPERATORS = 3, 10
_LONGEST_VALUE = 60
_TENSOR_COLUMNS = "name status golden type note unequal max_absolute relative_error cosine"
_COUNTED = {
    "differs": "different",
    "shape": "of another shape",
    "missing": "missing",
    "extra": "extra",
    "rounding": "within rounding",
    "same": "the same",
}
_OUTCOMES: dict[Outcome, tuple[str, str]] = {
    "passed": ("Passes", "green"),
    "incomplete": ("Cannot pass, since not everything was compared", "yellow"),
    "failed": ("Fails on", "red"),
}


@click.command("diff")
@click.argument("target", type=options.PATH)
@click.argument("golden", type=options.PATH)
@click.option(
    "--tag",
    metavar="NAME",
    help="A run's scalar, or the word before the number in a log.  [default: the training loss]",
)
@click.option("--golden-tag", metavar="NAME", help="The same for GOLDEN, if it differs.")
@click.option("--pattern", metavar="REGEX", help="Finds the number in a log's line, in brackets.")
@click.option("--golden-pattern", metavar="REGEX", help="The same for GOLDEN, if it differs.")
@click.option(
    "--tolerance",
    type=float,
    default=TOLERANCE,
    show_default=True,
    metavar="SHARE",
    help="How far a point of the curve may be from GOLDEN's.",
)
@click.option("--shift", type=int, metavar="N", help="Add this to GOLDEN's steps.")
@repeatable("--seed", "PATH", "Another seed of GOLDEN. By default those beside it.")
@repeatable("--fail-on", "GATES", f"Exit with 1 unless each of these passes: {', '.join(GATES)}.")
@click.option(
    "--goal",
    type=click.Choice([goal.value for goal in Goal]),
    help="Which way the curve is better.  [default: by its name, or else by GOLDEN's trend]",
)
@click.option(
    "--min-coverage",
    type=float,
    default=1,
    show_default=True,
    metavar="FRACTION",
    help="The fraction of the steps that both must have, for a gate on the curves to pass.",
)
@click.option(
    "--slower",
    type=click.FloatRange(0),
    default=SLOWER,
    show_default=True,
    metavar="SHARE",
    help="How much longer a step may take, for --fail-on slower.",
)
@click.option("--points", is_flag=True, help="Print every step of the curves.")
@options.top(30)
@options.workspace
@options.as_json
def command(points: bool, top: int, as_json: bool, **given: Any) -> None:
    """Tell what changed between two runs, where their curves part, and where the time went.

    TARGET is in doubt, and GOLDEN is trusted. Each is a run's folder, a text log, a configuration,
    a list of packages, or a checkpoint.

    Example: mindinsight diff runs/ported runs/original
    """
    gates = [name.strip() for text in given.pop("fail_on") for name in text.split(",")]
    slower, seeds = given.pop("slower"), given.pop("seed") or None
    with progress_bar("Comparing", None) as report:
        found = difference(**given, seeds=seeds, progress=report)
    if not as_json:
        _print_difference(found, points, top)
    outcomes = found.outcomes(gates, slower)
    failed = found.failures(gates, slower)
    if as_json:
        print_json({**_document(found, points), "gates": outcomes, "failed": failed})
    elif gates:
        _print_outcomes(outcomes, found)
    click.get_current_context().exit(int(bool(failed)))


def _print_outcomes(outcomes: dict[str, Outcome], found: Difference) -> None:
    click.echo()
    for outcome, (text, colour) in _OUTCOMES.items():
        if names := [name for name in outcomes if outcomes[name] == outcome]:
            click.secho(f"{text}: {', '.join(names)}", bold=True, fg=colour)
    if found.uncompared_tags and outcomes.keys() & {"curves", "worse"}:
        click.echo(terminal_text(f"Of the curves, only {found.curves[0].tag} was checked."))


def _print_uncompared(tags: list[str], top: int) -> None:
    if not tags:
        return
    click.secho(f"\nNot compared: {counted(len(tags), 'curve')} that both have", bold=True)
    shown = tags[: top or None]
    more = f" and {len(tags) - len(shown):,} more" if len(shown) < len(tags) else ""
    print_wrapped(f"{', '.join(shown)}{more}. --tag chooses the curve to compare.", 2)


def _print_gaps(gaps: list[Gap]) -> None:
    click.secho("\nNot covered", bold=True, fg="yellow")
    for gap in gaps:
        print_wrapped(f"{', '.join(gap.gates)}: {gap.message}", 2)
    if any(gap.reason in ("target_short", "golden_short", "unpaired") for gap in gaps):
        print_wrapped("If the steps are meant to differ, lower --min-coverage.", 2)


def _print_difference(found: Difference, points: bool, top: int) -> None:
    click.secho(terminal_text(f"{found.target} against {found.golden}"), bold=True)
    is_covered = not any("curves" in gap.gates for gap in found.gaps)
    for curve in found.curves:
        _print_curve(curve, points, is_covered)
    if found.spread:
        _print_spread(found.spread, is_covered)
    _print_uncompared(found.uncompared_tags, top)
    for name, section in found.sections.items():
        _print_changes(name, section, top)
    if found.graph:
        _print_graph(found.graph, top)
    if found.time:
        _print_time(found.time, top)
    if found.tensors is not None:
        _print_tensors(found.tensors, top)
    if found.dumps:
        click.secho(f"\ndumps: {found.dumps.verdict}", bold=True)
        if found.dumps.findings:
            print_findings(found.dumps.findings)
    if found.gaps:
        _print_gaps(found.gaps)
    warn_of_all(found.diagnostics)


def _document(found: Difference, has_points: bool) -> dict[str, Any]:
    curves = [curve.figures for curve in found.curves]
    for own, curve in zip(curves, found.curves if has_points else ()):
        own["points"] = {name: column.tolist() for name, column in curve.columns.items()}
    return {**vars(found), "curves": curves, "differs": found.differs}


def _percent(share: float | None) -> str:
    return "–" if share is None else f"{100 * share:.3g}%"


def _print_curve(curve: CurveDifference, has_points: bool, is_covered: bool) -> None:
    name = " against ".join(dict.fromkeys((curve.tag, curve.golden_tag)))
    has_parted, limit = curve.parting_step is not None, _percent(curve.tolerance)
    verdict = f"part at step {curve.parting_step}" if has_parted else f"keep within {limit}"
    if not has_parted and (curve.max_relative or 0) > curve.tolerance:
        verdict = f"do not part: no departure of over {limit} lasts"
    verdict = "are equal" if curve.first_unequal_step is None else verdict
    if not has_parted and (curve.target_only or curve.golden_only):
        total = curve.count + curve.target_only + curve.golden_only
        verdict += f", in the {curve.count:,} of {total:,} steps that both have"
    elif not has_parted and not is_covered:
        verdict += ", as far as they could be compared"
    colour = _colour(has_parted, is_covered)
    click.secho(f"\n{terminal_text(name)}: the curves {verdict}", bold=True, fg=colour)
    print_wrapped(_account(curve), 2)
    if has_points or has_parted:
        at = int(curve.step.searchsorted(curve.parting_step or 0))
        shown = slice(None) if has_points else slice(max(at - _AROUND, 0), at + _AROUND + 1)
        rows = [
            [str(step), *(figure(value, ".6g") for value in values), _percent(relative)]
            for step, *values, relative in zip(*(own[shown] for own in curve.columns.values()))
        ]
        click.echo()
        print_table(list(curve.columns), rows, 0)


def _colour(has_failed: bool, is_covered: bool) -> str:
    if has_failed:
        return "red"
    return "green" if is_covered else "yellow"


def _account(curve: CurveDifference) -> str:
    left_out = curve.target_only + curve.golden_only
    sentences = [
        f"Compared {counted(curve.count, 'step')}, from {curve.first_step} to {curve.last_step}"
        + (f", and left out {left_out:,} that only one has." if left_out else ".")
    ]
    if curve.first_unequal_step is not None:
        sentences.append(f"The first that is not equal is {curve.first_unequal_step}.")
        sentences.append(
            f"Where both are finite, the difference is {figure(curve.mean_absolute)} "
            f"({_percent(curve.mean_relative)}) on average, "
            f"and at most {figure(curve.max_absolute)} ({_percent(curve.max_relative)})."
        )
        direction = Direction(Goal(curve.goal) if curve.goal else None, curve.goal_source)
        ending = {True: "ends worse", False: "does not end worse", None: "ends differently"}
        sentences.append(f"The target {ending[curve.ends_worse]} ({direction}; --goal sets that).")
    if curve.non_finite_step is not None:
        sentences.append(f"At step {curve.non_finite_step} one of them is not finite.")
    if curve.rejoining_step is not None:
        sentences.append(f"From step {curve.rejoining_step} on they are together again.")
    if curve.parting_step is not None:
        sentences.append(
            "To find the call, capture both trainings up to where they part, and run "
            "mindinsight compare."
        )
    return " ".join(sentences)


def _print_spread(spread: Spread, is_covered: bool) -> None:
    step = spread.parting_step
    verdict = "keeps within their spread" if step is None else f"leaves their spread at step {step}"
    if spread.ends_worse:
        verdict += ", and ends worse"
    if spread.coverage < 1:
        verdict += f", in the {_percent(spread.coverage)} of the steps that they have"
    colour = _colour(step is not None or bool(spread.ends_worse), is_covered)
    click.secho(f"\nAgainst {len(spread.seeds)} seeds, the target {verdict}", bold=True, fg=colour)
    ends = (figure(column[-1]) for column in (spread.target, spread.low, spread.high))
    text = "It ends at {}, where another seed would end from {} to {}.".format(*ends)
    print_wrapped(f"{text} The seeds are {listed(spread.seeds)}.", 2)


def _print_graph(graph: GraphChange, top: int) -> None:
    counts = graph.changed, graph.removed, graph.added, graph.unchanged
    _print_counts("graph", dict(zip(("differs", "missing", "extra", "same"), counts)))
    if graph.nodes:
        print_rows("node", list(map(vars, graph.nodes)), top)


def _print_time(time: TimeChange, top: int) -> None:
    text = f"a step takes {time.factor:.3g} times as long" if time.factor else "no steps to compare"
    if time.step_ns and time.golden_step_ns:
        text += f", {duration_text(time.step_ns)} against {duration_text(time.golden_step_ns)}"
    click.secho(f"\ntime: {text}", bold=True)
    lists = {"part": time.profile.split, "operator": time.profile.operators} if time.profile else {}
    for title, changes in lists.items():
        if rows := [vars(one) for one in changes if one.change_ns]:
            print_rows(title, rows, min(top, _OPERATORS), "name old_ns new_ns change_ns")


def _print_counts(name: str, counts: dict[str, int]) -> None:
    parts = [
        f"{counts[status]:,} {text}" for status, text in _COUNTED.items() if counts.get(status)
    ]
    click.secho(f"\n{name}: {', '.join(parts) or 'none in common'}", bold=True)


def _print_changes(name: str, section: ValueChanges, top: int) -> None:
    _print_counts(name, {**Counter(one.status for one in section.changes), "same": section.same})
    rows = []
    for change in section.changes:
        ours, theirs = _where_apart(cell_text(change.target), cell_text(change.golden))
        if change.status == "differs" and ours == theirs:  # Such as 1 and "1".
            ours, theirs = repr(change.target), repr(change.golden)
        ours = "–" if change.status == "missing" else ours
        theirs = "–" if change.status == "extra" else theirs
        rows.append({"name": change.name, "target": ours or '""', "golden": theirs or '""'})
    if rows:
        print_rows("name", rows, top)


def _where_apart(*texts: str) -> list[str]:
    """Long texts, such as commands, from a little before their first difference."""
    alike = next((n for n, pair in enumerate(zip(*texts)) if len(set(pair)) > 1), None)
    start = (min(map(len, texts)) if alike is None else alike) - _LONGEST_VALUE // 3
    is_cut = start > 0 and max(map(len, texts)) > _LONGEST_VALUE
    return [terminal_text(f"…{text[start:]}" if is_cut else text) for text in texts]


def _print_tensors(pairs: list[TensorPair], top: int) -> None:
    _print_counts("tensors", Counter(pair.status for pair in pairs))
    rows = [
        {
            **vars(pair),
            "golden": "" if pair.golden_name in (None, pair.name) else pair.golden_name,
            "type": _types(pair),
            "note": "not finite" if pair.non_finite else "transposed" * pair.is_transposed,
            "unequal": pair.unequal_share and _percent(pair.unequal_share),
        }
        for pair in pairs
        if pair.status != "same" or pair.is_transposed
    ]
    if rows:
        print_rows("tensor", rows, top, _TENSOR_COLUMNS)


def _types(pair: TensorPair) -> str:
    both = (pair.dtype, pair.shape), (pair.golden_dtype, pair.golden_shape)
    return " against ".join(dict.fromkeys(f"{dtype}{shape}" for dtype, shape in both if dtype))
