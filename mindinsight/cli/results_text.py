"""Tables of results, and findings, as text. A column's name tells its unit."""

from __future__ import annotations

import shutil
import textwrap
from collections.abc import Sequence
from typing import Any

import click

from mindinsight.cli.output import print_table
from mindinsight.core.findings import Finding
from mindinsight.core.text import duration_text, size_text, terminal_text
from mindinsight.profiler.tables import Row

_LONGEST_CELL = 70
_COLOURS = {"error": "red", "warning": "yellow"}
_NUMBERED = ("last_rank", "target", "awaited", "step")
_SHARES = ("occupancy", "fill", "empty_share", "collective_share", "bubble_share", "float16_share")


def _cell(column: str, value: Any) -> str:
    if value is None or isinstance(value, bool):
        return "–" if value is None else "yes" * value
    if isinstance(value, (str, list)):
        text = (value if isinstance(value, str) else ", ".join(value)).partition("\n")[0]
        return text if len(text) <= _LONGEST_CELL else f"{text[:40]}…{text[41 - _LONGEST_CELL :]}"
    if column == "bandwidth":
        return f"{size_text(value)}/s"
    if column.endswith(("_ns", "bytes", "size")):
        text = (duration_text if column.endswith("_ns") else size_text)(value)
        return f"+{text}" if column == "change_ns" and value > 0 else text
    if column in _SHARES:
        return f"{value:.0%}" if value < 10 else f"{value:.3g}×"
    return f"{value:,}" if isinstance(value, int) else f"{value:.4g}"


def _says_something(column: str, row: Row) -> bool:
    """A rank or a step says something even if it is 0."""
    return bool(row.get(column)) or (column in _NUMBERED and row.get(column) is not None)


def _heading(column: str, is_ours: bool) -> str:
    return (
        column.removesuffix("_ns").replace("memory_bytes", "memory").replace("_", " ")
        if is_ours
        else column
    )


def print_rows(title: str, rows: Sequence[Row], top: int, columns: str = "") -> None:
    """Columns that no row has a value for are left out."""
    names = columns.split() or list(dict.fromkeys(name for row in rows for name in row))
    names = names[:1] + [
        name for name in names[1:] if any(_says_something(name, row) for row in rows)
    ]
    shown = rows[: top or None]
    click.echo()
    if not rows:
        click.echo(f"No {title} were recorded.")
        return
    texts = sum(isinstance(rows[0].get(name), (str, list)) for name in names)
    header = [title, *(_heading(name, is_ours=title != "counters") for name in names[1:])]
    print_table(header, [[_cell(name, row.get(name)) for name in names] for row in shown], texts)
    if len(rows) > len(shown):
        click.echo(f"and {len(rows) - len(shown):,} more (--top 0 prints all)")


def print_wrapped(text: str, indent: int, dim: bool = False) -> None:
    width = max(min(shutil.get_terminal_size().columns, 100) - indent, 20)
    for line in textwrap.wrap(
        terminal_text(text), width, break_long_words=False, break_on_hyphens=False
    ):
        click.secho(" " * indent + line, dim=dim or None)


def title_of(finding: Finding) -> str:
    gain = f": up to {duration_text(finding.gain_ns)} a step" if finding.gain_ns else ""
    title = terminal_text(f"{finding.severity} {finding.rule}{gain}")
    return click.style(title, bold=True, fg=_COLOURS.get(finding.severity))


def print_findings(findings: Sequence[Finding]) -> None:
    for finding in findings:
        click.echo(f"\n{title_of(finding)}")
        for text in (finding.message, finding.advice):
            print_wrapped(text, 2)
    if not findings:
        click.echo("\nNo rule found a fault.")
