"""A profile's results as text."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import click

from mindinsight.cli.results_text import print_findings, print_rows
from mindinsight.core.text import counted, duration_text, size_text, terminal_text
from mindinsight.profiler.results import InputPipeline, Memory, Module, Overview, ProfileDifference
from mindinsight.profiler.tables import rows_of

_BAR = 30
_COLUMNS = {
    "steps": "step duration_ns compute_ns communication_ns overlap_ns copy_ns input_ns host_ns "
    "interval_ns forward_backward_ns tail_ns",
    "operators": "name shapes source unit count device_self_ns device_total_ns host_self_ns "
    "host_total_ns flops",
    "kernels": "name operators unit count total_ns mean_ns suspect_ns uses_matrix_unit occupancy",
    "units": "name kernels total_ns matrix_ns unused_ns",
    "idle": "name count total_ns",
    "critical_path": "name kind start_ns duration_ns",
}


def print_rank(rank: dict[str, Any], show: Sequence[str], top: int | None) -> None:
    """Without a table to show, the overview, the findings and the largest items."""
    facts = dict.fromkeys([rank["format"], rank["platform"], f"rank {rank['rank']}"])
    click.secho(terminal_text(f"{rank['name']}  ({', '.join(facts)})"), bold=True)
    top = (40 if show else 10) if top is None else top
    if "difference" in rank:
        _print_difference(rank["baseline"], rank["difference"], top)
    elif not show:
        _print_overview(rank["overview"], rank["matrix_unit"])
        if rank["findings"] or rank["overview"].step_count:
            print_findings(rank["findings"])
        show = [name for name in ("operators", "kernels") if rank[name]]
    for name in (one.replace("-", "_") for one in show):
        if name in _PRINTERS:
            _PRINTERS[name](rank[name], top)
        else:
            rows = [row if isinstance(row, dict) else vars(row) for row in rank[name]]
            rows.sort(key=lambda row: -row["duration_ns"] if name == "critical_path" else 0)
            print_rows(_TITLES.get(name, name), rows, top, _COLUMNS.get(name, ""))


def _print_overview(overview: Overview, unit: str | None) -> None:
    if overview.step_ns is None:
        click.echo("It has no steps.")
        return
    click.echo(
        f"{counted(overview.step_count, 'step')} of {duration_text(overview.step_ns)} in the mean"
    )
    parts = asdict(overview.split) if overview.split else {}
    whole = max(sum(parts.values()), 1)
    if parts and overview.split_count < overview.step_count:
        click.echo(
            f"The work of only {overview.split_count} was recorded. Of {duration_text(whole)}:"
        )
    for name, time in parts.items():
        bar = "█" * round(_BAR * time / whole)
        line = f"  {name:<14}{duration_text(time):>9}{time / whole:>7.1%}  {bar}".rstrip()
        click.echo(line + "\n" if time else "", nl=False)
    if overview.forward_backward_ns is not None:
        times = (overview.interval_ns, overview.forward_backward_ns, overview.tail_ns)
        texts = (duration_text(time or 0) for time in times)
        click.echo("Interval {}, forward and backward {}, tail {}".format(*texts))
    shares = {
        "Device utilisation": overview.utilisation,
        "SM efficiency": overview.sm_efficiency,
        "Occupancy": overview.occupancy,
        f"Kernel time on {unit}": overview.matrix_share,
    }
    sentences = [f"{name} {share:.1%}" for name, share in shares.items() if share is not None]
    if overview.overlap_share is not None:
        sentences.append(f"Overlap of communication {overview.overlap_share:.1%}")
    elif overview.utilisation is not None:
        sentences.append("Overlap of communication not applicable")
    click.echo(". ".join(sentences), nl=bool(sentences))


def _print_difference(baseline: str, found: ProfileDifference, top: int) -> None:
    click.echo(terminal_text(f"A mean step, against {baseline}"))
    columns = "name old_ns new_ns change_ns old_count new_count"
    parts = [found.step, *found.split] if found.step else []
    for title in ("part", "modules", "operators", "kernels"):
        changes = parts if title == "part" else getattr(found, title)
        if rows := [row for row in rows_of(changes) if row["old_ns"] or row["new_ns"]]:
            print_rows(title, rows, 0 if title == "part" else top, columns)


def _print_modules(modules: Sequence[Module], top: int) -> None:
    """The largest, in their places in the tree."""
    depths: list[int] = []
    for module in modules:
        depths.append(0 if module.parent is None else depths[module.parent] + 1)
    rows = [
        {**vars(module), "name": "  " * depth + module.name}
        for module, depth in zip(modules, depths)
        if not module.is_operator
    ]
    largest = sorted(range(len(rows)), key=lambda n: (-rows[n]["device_ns"], -rows[n]["host_ns"]))
    places = sorted(largest[: top or None]) + largest[top or len(rows) :]
    print_rows("modules", [rows[n] for n in places], top, "name device_ns host_ns backward_ns")


def _print_memory(devices: Sequence[Memory], top: int) -> None:
    for one in devices:
        reserved = one.peak_reserved_bytes and f", {size_text(one.peak_reserved_bytes)} reserved"
        when = f"place {one.peak_ns}" if one.is_ordered else duration_text(one.peak_ns)
        click.echo(
            f"\n{one.device}: {size_text(one.peak_bytes)} at the peak ({when}){reserved or ''}"
        )
        if one.components:
            print_rows("components", rows_of(one.components), top)
        if one.operators:
            rows = [{**row, "name": row["name"] or "(unknown)"} for row in rows_of(one.operators)]
            print_rows("allocated by", rows, top)
    if not devices:
        click.echo("\nNo memory was recorded.")


def _print_input(pipeline: InputPipeline, top: int) -> None:
    if pipeline.wait_ns is not None:
        click.echo(f"\nA step waits {duration_text(pipeline.wait_ns)} for its input.")
    stages = [{**vars(one), "name": "  " * one.depth + one.name} for one in pipeline.stages]
    if stages or not pipeline.waits:
        print_rows(
            "dataset stages", stages, 0, "name workers fill empty_share cpu_percent is_bottleneck"
        )
    for title, tallies in (("waits", pipeline.waits), ("host stages", pipeline.host_stages)):
        if tallies:
            print_rows(title, rows_of(tallies), top, "name count total_ns")


_PRINTERS: dict[str, Any] = {
    "modules": _print_modules,
    "memory": _print_memory,
    "input": _print_input,
}
_TITLES = {
    "units": "products of matrices",
    "idle": "reasons for idling",
    "critical_path": "longest parts of the critical path",
}
