"""`mindinsight debug`"""

from __future__ import annotations

from dataclasses import asdict
from typing import Any

import click

from mindinsight.cli import options
from mindinsight.cli.output import print_json, warn_of_all
from mindinsight.cli.results_text import print_findings, print_rows
from mindinsight.cluster.job import runs_text
from mindinsight.core.diagnostics import Diagnostic
from mindinsight.core.errors import FormatError, InvalidValueError, NotFoundError
from mindinsight.core.progress import progress_bar
from mindinsight.core.text import counted, path_text, suggestion, terminal_text
from mindinsight.debugger import library
from mindinsight.debugger.conditions import OBSTACLES, Watchpoint
from mindinsight.debugger.review import Review, Verdict

_TENSOR_COLUMNS = "tensor type from min max zeros nan +inf -inf"
_EXTENT_COLUMNS = "name dtype made overflows underflows peak float16_share step"


@click.command("debug")
@click.argument("path", type=options.PATH, metavar="DUMP")
@click.option(
    "--watch",
    metavar="CONDITION[:NAME=VALUE,…]",
    multiple=True,
    help="Print the hits of this watchpoint.",
)
@click.option("--node", metavar="NAME", multiple=True, help="Watch only this call or scope.")
@click.option("--ranges", is_flag=True, help="Print each call's overflows and largest value.")
@options.top(16)
@options.debugger_memory
@options.workspace
@options.as_json
def command(path: str, **given: Any) -> None:
    """Name the call and the line at which a training first went wrong, from its dump.

    Example: mindinsight debug dumps/a --watch tensor_too_large:max_gt=1e4
    """
    watchpoints = [_watchpoint(text, given["node"]) for text in given["watch"]]
    if given["node"] and not watchpoints:
        raise click.UsageError("--node needs --watch.")
    reviews, diagnostics = _loaded(path, given)
    _check_nodes(reviews, given["node"])
    if given["as_json"]:
        keys = [key for review in reviews for key in review.dump.keys]
        print_json(
            {
                "steps": sorted({step for step, _ in keys}),
                "ranks": sorted({rank for _, rank in keys}),
                "findings": [finding for review in reviews for finding in review.findings],
                "dumps": [_described(one, watchpoints, given["ranges"]) for one in reviews],
                "diagnostics": diagnostics,
            }
        )
        return
    for number, review in enumerate(reviews):
        click.echo("\n" * bool(number), nl=False)
        _print(review, watchpoints, given["ranges"], given["top"])
    warn_of_all(diagnostics)


def _watchpoint(text: str, nodes: tuple[str, ...]) -> Watchpoint:
    condition, _, rest = text.partition(":")
    pairs = (part.partition("=") for part in rest.split(",") if part.strip())
    try:
        parameters = {name.strip(): float(value) for name, _, value in pairs}
    except ValueError:
        raise InvalidValueError(f"--watch takes numbers, as in max_gt=1e4, not {rest!r}.") from None
    return Watchpoint(condition.strip(), parameters, nodes)


def _loaded(path: str, given: dict[str, Any]) -> tuple[list[Review], list[Diagnostic]]:
    reviews, diagnostics = [], []
    for dump in library.find(path, given["offline_debugger_mem_limit"], given["workspace"]):
        try:
            with progress_bar("Reading", None) as report:
                reviews.append(Review(library.loaded(dump, report)))
            diagnostics += dump.diagnostics
        except FormatError as error:
            diagnostics.append(Diagnostic(path_text(dump.folder), None, str(error)))
    if not reviews:
        raise FormatError(diagnostics[0].message)
    return reviews, diagnostics


def _check_nodes(reviews: list[Review], nodes: tuple[str, ...]) -> None:
    """A misspelt one would have no hits, and look healthy."""
    frames = (frame for review in reviews for frame in review.dump.frames()) if nodes else ()
    known = {text for frame in frames for call in frame.calls for text in (call.name, call.scope)}
    for node in nodes:
        if not any(f"{text}/".startswith(f"{node}/") for text in known):
            raise NotFoundError(f"There is no call or scope {node!r}.{suggestion(node, known)}")


def _described(review: Review, watchpoints: list[Watchpoint], has_ranges: bool) -> dict[str, Any]:
    dump, verdicts = review.dump, review.verdicts(watchpoints, most=None)
    return {
        "name": dump.name,
        "format": dump.format,
        "steps": dump.steps,
        "ranks": dump.ranks,
        "first_non_finite": review.first,
        "watchpoints": [
            {"condition": one.condition, "hits": verdict.hits, "unjudged": _unjudged(verdict)}
            for one, verdict in zip(watchpoints, verdicts)
        ],
        **({"ranges": review.extents} if has_ranges else {}),
    }


def _unjudged(verdict: Verdict) -> dict[str, int]:
    return {
        " ".join(text for bit, text in OBSTACLES.items() if bit & obstacle): count
        for obstacle, count in verdict.obstacles.items()
    }


def _print(review: Review, watchpoints: list[Watchpoint], has_ranges: bool, top: int) -> None:
    dump = review.dump
    parts = (
        f"{dump.format} dump",
        f"steps {runs_text(dump.steps)}",
        counted(len(dump.ranks), "rank"),
    )
    click.secho(terminal_text(f"{dump.name}: {', '.join(parts)}"), bold=True)
    if not (watchpoints or has_ranges):
        print_findings(review.findings)
        if (first := review.first) and first.is_harmful:
            place = f" at {first.line.file}:{first.line.number}" if first.line else ""
            click.secho(f"\n{terminal_text(first.name + place)}", bold=True, nl=False)
            rows = [
                {
                    **asdict(one),
                    "tensor": f"{one.side} {one.slot}",
                    "type": f"{one.dtype}{one.shape}",
                    "from": one.source or "",
                    "nan": _count(one.nan),
                    "+inf": _count(one.positive_infinity),
                    "-inf": _count(one.negative_infinity),
                }
                for one in first.tensors
            ]
            print_rows("tensors", rows, top, _TENSOR_COLUMNS)
    for watchpoint, verdict in zip(watchpoints, review.verdicts(watchpoints, most=None)):
        _print_hits(watchpoint, verdict, top)
    if has_ranges:
        print_rows("calls", list(map(asdict, review.extents)), top, _EXTENT_COLUMNS)


def _count(count: int | None) -> str | int | None:
    return "some" if count and count < 0 else count


def _print_hits(watchpoint: Watchpoint, verdict: Verdict, top: int) -> None:
    click.secho(f"\n{watchpoint.condition}: {counted(verdict.count, 'hit')}", bold=True)
    for cause, count in _unjudged(verdict).items():
        click.echo(f"  {counted(count, 'tensor')} not judged. {cause}")
    if verdict.hits:
        click.echo(f"  {watchpoint.kind.advice}")
        rows = [{**vars(hit), **vars(hit.met[0])} for hit in verdict.hits]
        print_rows("call", rows, top, "name parameter step rank slot threshold actual")
