"""A dump's statistics and its graph, as files for a spreadsheet."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mindinsight.core.text import csv_lines
from mindinsight.model.dump import Call, Figures, Frame, Side, Value

_COLUMNS = ("name", "type", "phase", "inputs", "outputs", "graph", "stack")


@dataclass(frozen=True)
class TensorStatistic:
    """None is what the dump does not tell. A count of -1 is some."""

    rank: int
    iteration: int
    op_type: str
    op_name: str
    io: Side
    slot: int
    data_type: str
    shape: tuple[int, ...]
    count: int
    min_value: float | None
    max_value: float | None
    avg_value: float | None
    nan_count: int
    positive_inf_count: int
    negative_inf_count: int
    zero_count: int | None


def statistic_of(frame: Frame, call: Call, side: Side, value: Value) -> TensorStatistic:
    own = value.figures or Figures()
    place = frame.rank, frame.step, call.type, call.name, side, value.slot
    counts = own.nan, own.positive_infinity, own.negative_infinity, own.zeros
    return TensorStatistic(
        *place, value.dtype, value.shape, value.size, own.min, own.max, own.mean, *counts
    )


def write_summary(statistics: Iterable[TensorStatistic], limit: float, path: Path) -> None:
    """For each tensor, the steps in which it had a NaN, an infinity, or a value past a limit."""
    rows: dict[object, dict[str, Any]] = {}
    for one in statistics:
        place = {name: getattr(one, name) for name in ("op_type", "op_name", "io", "slot", "rank")}
        row = rows.setdefault(tuple(place.values()), place)
        facts = {
            "total": True,
            "nan": one.nan_count,
            "inf": one.positive_inf_count or one.negative_inf_count,
            "out_of_range": max(one.max_value or 0, -(one.min_value or 0)) > limit,
        }
        for name, holds in facts.items():
            row[f"{name}_iterations"] = row.get(f"{name}_iterations", 0) + bool(holds)
    path.write_text("".join(csv_lines(list(rows.values()))), "utf-8")


def write_graphs(ranks: dict[int, list[Call]], path: Path) -> None:
    """A sheet for each rank. Every cell is text, so that none can be a formula."""
    import xlsxwriter  # Slow to import.

    with open(path, "wb") as file, xlsxwriter.Workbook(file, {"constant_memory": True}) as book:
        for rank, calls in ranks.items():
            sheet = book.add_worksheet(f"rank_{rank}")
            sheet.freeze_panes(1, 1)
            sheet.set_column(0, len(_COLUMNS) - 1, 36)
            for row, cells in enumerate([_COLUMNS, *map(_cells, calls)]):
                for column, text in enumerate(cells):
                    sheet.write_string(row, column, text)


def _cells(call: Call) -> tuple[str, ...]:
    sources = (f"{value.source[0]}:{value.source[1]}" for value in call.inputs if value.source)
    outputs = (f"{value.dtype}{list(value.shape)}" for value in call.outputs)
    inputs, results, stack = map("\n".join, (sources, outputs, call.lines))
    return call.name, call.type, call.phase, inputs, results, str(call.graph), stack
