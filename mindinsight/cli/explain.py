"""`mindinsight explain`"""

from __future__ import annotations

from typing import Any

import click

from mindinsight.cli import options
from mindinsight.cli.output import figure, print_json, print_table, warn_of_all
from mindinsight.cli.results_text import print_findings, print_rows
from mindinsight.core.errors import FormatError, NotFoundError
from mindinsight.core.text import counted, path_text, terminal_text
from mindinsight.explainer.logs.explanations import Explanations
from mindinsight.explainer.logs.library import Logs
from mindinsight.explainer.logs.results import ORDERS, OUTCOMES
from mindinsight.model.explanation import Prediction, Sample
from mindinsight.store.store import unloaded_store


def _weights(_: click.Context, __: click.Parameter, given: tuple[str, ...]) -> dict[str, float]:
    try:
        return {name: float(number) for name, _, number in (one.rpartition("=") for one in given)}
    except ValueError:
        raise click.BadParameter("Write a benchmark and a number, like Robustness=2.") from None


@click.command("explain")
@click.argument("folder", type=options.PATH, metavar="DIR")
@click.option("--label", metavar="NAME", help="List the samples of this label.")
@click.option(
    "--outcome",
    "outcomes",
    type=click.Choice(OUTCOMES, case_sensitive=False),
    multiple=True,
    help="List the true or false positives or negatives.",
)
@click.option("--sort", "order", type=click.Choice(ORDERS), default="id", help="Highest first.")
@click.option(
    "--weight",
    "weights",
    multiple=True,
    callback=_weights,
    metavar="BENCHMARK=N",
    help="Its weight in the overall score, in place of 1.",
)
@options.top(16)
@options.workspace
@options.as_json
def command(
    folder: str, weights: dict[str, float], top: int, workspace: str, as_json: bool, **choice: Any
) -> None:
    """Show how each method of explaining scores, and which samples the network gets wrong.

    Example: mindinsight explain runs/why --outcome FP --sort confidence
    """
    store = unloaded_store(folder, workspace)
    logs = [Logs().open(run) for run in store.sorted_runs() if run.explanation_logs]
    if not logs:
        raise NotFoundError(
            f"No file in {path_text(store.base_dir)} ends in _explain. "
            "An ImageClassificationRunner writes them."
        )
    diagnostics = [one for log in logs for one in log.overview.diagnostics]
    if diagnostics and not any(log.overview.labels for log in logs):
        raise FormatError(str(diagnostics[0]))
    described = []
    for number, log in enumerate(logs):
        ids = log.select(**choice, descending=choice["order"] != "id")
        ranking, samples = log.ranking(weights), log.samples(ids[: top or None])
        own = {"ranking": ranking, "selected_count": len(ids), "samples": samples}
        described.append({"name": log.run, "log": path_text(log.path), **vars(log.overview), **own})
        if not as_json:
            click.echo("\n" * bool(number), nl=False)
            _print_overview(log, ranking, top)
            _print_samples(log, samples, len(ids))
    if as_json:
        findings = [one for log in logs for one in log.overview.findings]
        print_json({"runs": described, "findings": findings, "diagnostics": diagnostics})
    else:
        warn_of_all(diagnostics)


def _print_overview(log: Explanations, ranking: dict[str, float], top: int) -> None:
    overview, name = log.overview, path_text(log.path.parent.name) if log.run == "." else log.run
    sizes = counted(overview.sample_count, "sample"), counted(len(overview.methods), "method")
    state = ", not finished" * (overview.is_finished is False)
    click.secho(terminal_text(f"{name}: {', '.join(sizes)}{state}"), bold=True)
    print_findings(overview.findings)
    if ranking:
        totals = {(one.method, one.benchmark): one.total for one in overview.scores}
        rows = [
            [
                method,
                *(
                    figure(one, ".3f")
                    for one in (mean, *(totals.get((method, b)) for b in overview.benchmarks))
                ),
            ]
            for method, mean in ranking.items()
        ]
        click.echo()
        print_table(
            ["method", "overall", *(b.rpartition("/")[2] for b in overview.benchmarks)], rows
        )
    worst = sorted(overview.labels, key=lambda one: -one.false_negatives - one.false_positives)
    print_rows("label", list(map(vars, worst)), top)


def _print_samples(log: Explanations, samples: list[Sample], count: int) -> None:
    def named(chosen: list[Prediction]) -> str:
        labels = log.overview.labels
        spreads = ("" if one.deviation is None else f" ± {one.deviation:.2f}" for one in chosen)
        texts = (f"{labels[one.label].name} {figure(one.probability, '.2f')}" for one in chosen)
        return ", ".join(map(str.__add__, texts, spreads)) or "–"

    rows = [
        [
            str(sample.id),
            named([one for one in sample.predictions if one.is_true]),
            named([one for one in sample.predictions if one.is_predicted]),
            sample.image or "–",
        ]
        for sample in samples
    ]
    click.echo()
    print_table(["sample", "true", "predicted", "picture"], rows, left=4)
    has_spread = any(one.deviation is not None for own in samples for one in own.predictions)
    note = ". ± is the probability's standard deviation." * has_spread
    click.echo(f"{len(samples):,} of {counted(count, 'sample')}{note}")
