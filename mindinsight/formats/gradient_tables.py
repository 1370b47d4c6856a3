"""msprobe's tables of gradients: those of its grad tool, and of both versions of its monitor."""

from __future__ import annotations

import math
import re
import sys
from pathlib import Path
from typing import NamedTuple

import numpy as np

from mindinsight.core.diagnostics import Diagnostic
from mindinsight.core.errors import FormatError
from mindinsight.core.files import is_file
from mindinsight.formats.dumps.arrays import layout_of
from mindinsight.formats.problems import Problems
from mindinsight.formats.text_tables import Row, each_row
from mindinsight.model.dump import Stored, Value
from mindinsight.model.gradients import Buckets, Shape
from mindinsight.model.series import Array, Floats, Integers

SCOPES = ("reduced", "unreduced", "param_origin", "param_updated", "exp_avg", "exp_avg_sq")
COLUMNS = ("norm", "max", "min", "mean", "zeros")

_FILE = re.compile(
    r"grad_summary_(?P<step>\d{1,15})\.csv"
    r"|(?:grad_(?=\w*reduced))?(?P<scope>(?:un)?reduced|param_(?:origin|updated)|exp_avg(?:_sq)?)"
    r"_\d+-\d+\.csv"
    r"|(?:weight_grad|param|optimizer)_step\d+-\d+\.csv"
)
_NAME_COLUMNS = ("param_name", "name", "module_name")
_NON_FINITE = re.compile(r"[+-]?(?:nan|inf|infinity)", re.I)
_INTERVAL = re.compile(r"\((\S+), *(\S+)[\])]")
_SIZE = re.compile(r"(?<![\w.])\d{1,15}")


class Sheet(NamedTuple):
    """One file's rows. `values` has one column for each of `COLUMNS`."""

    names: list[str]
    scopes: Integers
    steps: Integers
    values: Floats
    is_known: Array
    shapes: dict[str, Shape]
    diagnostics: list[Diagnostic]


def is_table(file_name: str) -> bool:
    return bool(_FILE.fullmatch(file_name))


def summary_step(file_name: str) -> int | None:
    """The step of one of the grad tool's files. The monitor's have theirs in each row."""
    found = _FILE.fullmatch(file_name)
    return int(found["step"]) if found and found["step"] else None


def read_sheet(path: Path) -> Sheet:
    named, problems = _FILE.fullmatch(path.name), Problems(path)
    assert named
    own_step = summary_step(path.name)
    rows: list[tuple[str, int, int, list[float | None]]] = []
    shapes: dict[str, Shape] = {}

    def take(row: Row) -> None:
        name, step = _name(row), row.integer("step") if own_step is None else own_step
        scope = row.text("scope").lower() or named["scope"] or "reduced"
        if step is None:
            raise ValueError("it has no step")
        if scope not in SCOPES:
            raise ValueError(f"its scope {scope[:40]!r} is not known")
        values = [_number(row, column) for column in COLUMNS[:-1]] + [_number(row, "zeros", "=0")]
        if _number(row, "nans"):
            values[0] = math.nan
        rows.append((name, SCOPES.index(scope), step, values))
        if shape := row.text("shape"):
            shapes[name] = _shape(shape)

    each_row(path, problems, _NAME_COLUMNS, take)
    cells = np.array([row[3] for row in rows], object).reshape(-1, len(COLUMNS))
    return Sheet(
        names=[row[0] for row in rows],
        scopes=np.array([row[1] for row in rows], np.int64),
        steps=np.array([row[2] for row in rows], np.int64),
        values=cells.astype(np.float64),
        is_known=np.not_equal(cells, np.array(None)),
        shapes=shapes,
        diagnostics=problems.diagnostics,
    )


def _name(row: Row) -> str:
    """The stages of a virtual pipeline number their layers alike."""
    if not (name := row.text(*_NAME_COLUMNS)):
        raise ValueError("it has no name")
    stage = row.integer("vpp_stage") or 0
    return sys.intern(f"{stage}:{name}" if stage > 0 else name)


def _number(row: Row, *columns: str) -> float | None:
    text = row.text(*columns)
    return float(text) if _NON_FINITE.fullmatch(text) else row.number(*columns)


def _shape(text: str) -> Shape:
    return tuple(map(int, _SIZE.findall(text)))


def read_buckets(folder: Path, step: int, name: str) -> Buckets | None:
    """The grad tool has them at level L2, as shares. Its open ends are closed at the extremes."""
    found: list[Buckets] = []

    def take(row: Row) -> None:
        intervals = list(filter(None, map(_INTERVAL.fullmatch, row.columns)))
        if intervals and _name(row) == name:
            low, high = row.number("min"), row.number("max")
            if low is not None and high is not None:
                bounds = [min(max(float(one[2]), low), high) for one in intervals]
                size = math.prod(_shape(row.text("shape")))
                counts = [float(round((row.number(one[0]) or 0) * size)) for one in intervals]
                found.append(Buckets(step, [low, *bounds], counts))

    path = folder / f"grad_summary_{step}.csv"
    each_row(path, Problems(path), _NAME_COLUMNS, take)
    return found[-1] if found else None


def direction_folder(folder: Path, step: int) -> Path | None:
    paths = (folder / f"step{step}", folder / f"step_{step}")
    return next((path for path in paths if path.is_dir()), None)


def direction_file(folder: Path, name: str) -> Path | None:
    """The grad tool's first releases saved PyTorch's format."""
    paths = (folder / f"{name}{suffix}" for suffix in (".npy", ".pt"))
    return None if re.search(r"[/\\\0]", name) else next(filter(is_file, paths), None)


def read_direction(path: Path, shape: Shape | None) -> Array:
    """Whether each element of a gradient is positive. Raises OSError or FormatError."""
    array = layout_of(path.parent, Value(0, "", (), stored=Stored(path.name))).mapped()
    if array.dtype != bool:
        raise FormatError(f"its elements are {array.dtype.name}, and not true or false")
    if shape is not None and array.shape != shape:
        raise FormatError(f"its shape is {list(array.shape)}, but the table says {list(shape)}")
    return array
