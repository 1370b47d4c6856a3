"""A comparison as rows, and as a file with msprobe's columns."""

from __future__ import annotations

import math
import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import fields
from pathlib import Path
from typing import IO, Any

from mindinsight.accuracy.comparison import msprobe_rules
from mindinsight.accuracy.comparison.results import CallPair, Metrics, StepOutcome, TensorVerdict
from mindinsight.core.csv_files import write_csv
from mindinsight.core.errors import InvalidValueError
from mindinsight.core.files import expanded
from mindinsight.core.text import csv_field

Row = dict[str, Any]
Rows = Callable[[], Iterable[Row]]

_FIGURES = {"max": "Max", "min": "Min", "mean": "Mean", "norm": "L2norm"}
_OF_EACH = ("slot", "dtype", "shape", *_FIGURES, "checksum")
_METRICS = tuple(one.name for one in fields(Metrics))
_BLANK = dict.fromkeys(
    ("side", "basis", "error", "allowed", *_METRICS, "msprobe_result", "msprobe_accuracy_reached")
) | dict.fromkeys(f"{prefix}{name}" for prefix in ("", "golden_") for name in _OF_EACH)
_BY_ELEMENTS = {
    "Cosine": "cosine",
    "EucDist": "distance",
    "MaxAbsErr": "max_absolute",
    "MaxRelativeErr": "max_relative",
    "One Thousandth Err Ratio": "thousandth",
    "Five Thousandths Err Ratio": "five_thousandths",
    "Accuracy Reached or Not": "msprobe_accuracy_reached",
}
_OURS = {
    "Result": "msprobe_result",
    "Verdict": "verdict",
    "Relative L2 Err": "error",
    "Allowed Err": "allowed",
    "Mean ULPs": "mean_ulps",
    "Max ULPs": "max_ulps",
    "Basis": "basis",
    "Step": "step",
    "Rank": "rank",
}
_SHEET_ROWS = 1_000_000


def rows(outcome: StepOutcome, pairs: Iterable[CallPair]) -> Iterator[Row]:
    for pair in pairs:
        own = {"step": outcome.step, "rank": outcome.rank, "name": pair.name}
        own |= {"golden_name": pair.golden_name, "phase": pair.phase, "verdict": pair.verdict}
        if not pair.tensors:
            yield own | _BLANK
        for tensor, result in zip(pair.tensors, msprobe_rules.results(pair.tensors)):
            yield own | _BLANK | _tensor_row(tensor) | {"msprobe_result": result}


def _tensor_row(pair: TensorVerdict) -> Row:
    sides = ("", pair.target), ("golden_", pair.golden)
    return {
        **{name: getattr(pair, name) for name in ("side", "verdict", "basis", "error", "allowed")},
        **{prefix + name: getattr(side, name) for prefix, side in sides for name in _OF_EACH},
        **(vars(pair.metrics) if pair.metrics else {}),
        "msprobe_accuracy_reached": msprobe_rules.accuracy_reached(pair),
    }


def _lines(source: Rows) -> Iterator[list[Any]]:
    """A header, and then the cells. The columns are those of msprobe's mode for the best basis."""
    bases = {row["basis"] for row in source()}

    def cells(row: Row) -> Row:
        own = {}
        for title, key in (("Name", "name"), ("Dtype", "dtype"), ("Tensor Shape", "shape")):
            for side, prefix in (("NPU", ""), ("Bench", "golden_")):
                text = row[prefix + key]
                if key == "name" and row["side"]:
                    text = f"{text}.{row['side']}.{row[f'{prefix}slot']}"
                own[f"{side} {title}"] = None if text is None else str(text)
        if "elements" in bases:
            own |= {title: row[key] for title, key in _BY_ELEMENTS.items()}
        else:
            own |= _by_checksums(row) if "checksum" in bases else _by_statistics(row)
        for side, prefix in (("NPU", ""), ("Bench", "golden_")):
            own |= {f"{side} {title.lower()}": row[prefix + key] for key, title in _FIGURES.items()}
        return own | {title: row[key] for title, key in _OURS.items()}

    yield list(cells(dict.fromkeys(("name", "golden_name", *_OURS.values())) | _BLANK))
    yield from (list(cells(row).values()) for row in source())


def _by_checksums(row: Row) -> Row:
    sums = {"NPU MD5": row["checksum"], "BENCH MD5": row["golden_checksum"]}
    return {title: None if own is None else f"{own:08x}" for title, own in sums.items()}


def _by_statistics(row: Row) -> Row:
    differences, shares = Row(), Row()
    for key, title in _FIGURES.items():
        ours, theirs = row[key], row[f"golden_{key}"]
        gap = differences[f"{title} diff"] = None if None in (ours, theirs) else ours - theirs
        share = f"{abs(gap / theirs) * 100}%" if gap and theirs else 0 if gap == 0 else None
        shares[f"{key.title()}RelativeErr"] = share
    return differences | shares


def csv_lines(source: Rows) -> Iterator[bytes]:
    for cells in _lines(source):
        texts = (
            "N/A" if one is None else csv_field(one) if type(one) is str else str(one)
            for one in cells
        )
        yield f"{','.join(texts)}\n".encode(errors="backslashreplace")


def write_workbook(file: IO[bytes], source: Rows) -> None:
    """Text is written as text, so that no cell can be a formula."""
    import xlsxwriter  # Slow to import.

    lines = _lines(source)
    header = next(lines)
    with xlsxwriter.Workbook(file, {"constant_memory": True}) as book:
        bold, red = book.add_format({"bold": True}), book.add_format({"bg_color": "#FFC7CE"})

        def new_sheet() -> Any:
            sheet = book.add_worksheet()
            sheet.freeze_panes(1, 1)
            sheet.set_column(0, 1, 48)
            sheet.set_column(2, len(header) - 1, 16)
            sheet.write_row(0, 0, header, bold)
            return sheet

        sheet, verdict = new_sheet(), header.index("Verdict")
        for count, cells in enumerate(lines):
            sheet = new_sheet() if count and not count % _SHEET_ROWS else sheet
            row, look = count % _SHEET_ROWS + 1, red if cells[verdict] == "makes" else None
            for column, cell in enumerate(cells):
                if isinstance(cell, (int, float)) and math.isfinite(cell):
                    sheet.write_number(row, column, cell, look)
                else:
                    sheet.write_string(row, column, "N/A" if cell is None else str(cell), look)


def save(path: str | os.PathLike[str], source: Rows) -> None:
    if (ending := Path(path).suffix.lower()) not in (".csv", ".xlsx"):
        raise InvalidValueError(f"The file must end in .csv or .xlsx, and not in {ending!r}.")
    with open(expanded(path), "wb") as file:
        if ending == ".xlsx":
            write_workbook(file, source)
        else:
            write_csv(file, lambda: csv_lines(source))
