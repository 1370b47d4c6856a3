"""The CSV files of msprobe's run_ut, or acc_check, and of its api_precision_compare."""

from __future__ import annotations

import re
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any, Union

from mindinsight.core.text import csv_lines
from mindinsight.formats.problems import Problems
from mindinsight.formats.text_tables import Row, each_row
from mindinsight.model.dump import dtype_name
from mindinsight.model.replay import (
    STATUSES,
    DeviceCheck,
    Direction,
    ErrorFigures,
    Standard,
    Status,
    TensorCheck,
    TriedCall,
    worst,
)

_Named = Union[TriedCall, DeviceCheck]

_FIGURES = {
    "cosine": "余弦相似度",
    "max_error": "最大绝对误差",
    "within_hundredth": "双百指标",
    "within_thousandth": "双千指标",
    "within_ten_thousandth": "双万指标",
    "mismatch": "二进制一致错误率",
    "balance": "误差均衡性",
    "rmse": "均方根误差",
    "small_wrong": "小值域错误占比",
    "max_relative": "相对误差最大值",
    "mean_relative": "相对误差平均值",
    "non_finite_wrong": "inf/nan错误率",
    "relative_wrong": "相对误差错误率",
    "absolute_wrong": "绝对误差错误率",
    "max_ulp": "ULP误差最大值",
    "mean_ulp": "ULP误差平均值",
    "ulp_wrong": "ULP误差大于阈值占比",
}
# The columns of a criterion's value and, unless the next one has it, of its verdict.
_CRITERIA = {
    "small_wrong_ratio": ("小值域错误比值", "小值域判定结果"),
    "rmse_ratio": ("均方根误差比值", "均方根误差判定结果"),
    "max_relative_ratio": ("相对误差最大值比值", "相对误差最大值判定结果"),
    "mean_relative_ratio": ("相对误差平均值比值", "相对误差平均值判定结果"),
    "balance_ratio": ("误差均衡性比值", "误差均衡性判定结果"),
    "non_finite_wrong": (_FIGURES["non_finite_wrong"], "inf/nan判定结果"),
    "relative_wrong": (_FIGURES["relative_wrong"], "相对误差判定结果"),
    "absolute_wrong": (_FIGURES["absolute_wrong"], "绝对误差判定结果"),
    "mismatch": (_FIGURES["mismatch"], "二进制一致错误率判定结果"),
    "mean_ulp": (_FIGURES["mean_ulp"],),
    "ulp_wrong": (_FIGURES["ulp_wrong"],),
    "ulp_wrong_ratio": ("ULP误差大于阈值占比比值", "ULP误差判定结果"),
    "within_thousandth": (_FIGURES["within_thousandth"], "双千指标判定结果"),
}
_STANDARDS = {
    "binary": "二进制一致法",
    "absolute": "绝对阈值法",
    "ulp": "ULP误差比对法",
    "thousandth": "双千指标法",
    "benchmark": "标杆比对法",
}
_BLANK = " "
_VERDICTS = {"pass": "pass", "warning": "Warning", "error": "error"}
_TENSOR = re.compile(r"(?:step(\d{1,15})\.rank(\d{1,9})\.)?(.+)\.(forward|backward)\.output\.(\d+)")
_OPERATOR = re.compile(r"(\w+\.\w+)\.\d+")


def write_checks(
    folder: Path, calls: Sequence[TriedCall], standard_of: Callable[[str], Standard]
) -> list[Path]:
    """Each call's replay, or else what the dump recorded. The verdicts are msprobe's own."""
    names, results, details = _names(calls), [], []
    for call in calls:
        checks = [one for one in call.checks if one.source == call.checks[0].source]
        name, verdicts = names[call.key], [(one.direction, one.msprobe) for one in checks]
        results.append(_result("API name", name, verdicts, call.note))
        details += [_detail(name, call, one, standard_of(call.operator)) for one in checks]
    return _written(folder, "accuracy_checking", results, details)


def write_comparison(folder: Path, checks: Sequence[DeviceCheck]) -> list[Path]:
    names, details = _names(checks), []
    verdicts: dict[str, list[tuple[Direction, Status]]] = defaultdict(list)
    for check in checks:
        name = names[check.step, check.rank, check.name]
        verdicts[name].append((check.direction, check.status))
        row: dict[str, Any] = {"API Name": _tensor_name(name, check)}
        row.update(dict.fromkeys(column for own in _CRITERIA.values() for column in own))
        for one in check.criteria:
            row.update(zip(_CRITERIA[one.name], (one.value, _VERDICTS[one.status])))
        ending = {"比对结果": _VERDICTS[check.status], "比对算法": _STANDARDS[check.standard]}
        details.append({**row, **ending, "Message": ""})
    results = [_result("API Name", name, own, "") for name, own in verdicts.items()]
    return _written(folder, "api_precision_compare", results, details)


def read_checks(path: Path, problems: Problems) -> list[TriedCall]:
    """From a file of details. It has only the figures that each operator's standard needs."""
    calls: dict[tuple[int, int, str], TriedCall] = {}

    def take(row: Row) -> None:
        if (status := row.text("Status").lower()) in ("skip", ""):
            problems.count("row", "not checked by msprobe", first=repr(row.text("API Name")[:80]))
            return
        if status not in STATUSES:
            raise ValueError(f"{status[:40]!r} is no status")
        if not (found := _TENSOR.fullmatch(row.text("API Name"))):
            raise ValueError("it names no output")
        figures = ErrorFigures(**{name: _figure(row, own) for name, own in _FIGURES.items()})
        shape = [int(size) for size in re.findall(r"\d{1,15}", row.text("Shape"))]
        dtype = dtype_name(row.text("DEVICE Dtype", "NPU Dtype"))
        told: Any = found[4], int(found[5]), dtype, shape, status, status, row.text("Message")
        key, operator = (int(found[1] or 0), int(found[2] or 0), found[3]), found[3]
        operator = named[1] if (named := _OPERATOR.fullmatch(operator)) else operator
        call = calls.setdefault(key, TriedCall(*key, operator))
        call.checks.append(TensorCheck("replay", *told, figures))  # type: ignore[call-arg]
        call.status = worst([one.status for one in call.checks])
        call.dtype = call.dtype or dtype

    each_row(path, problems, [_FIGURES["cosine"]], take, may_be_short=True)
    return list(calls.values())


def _figure(row: Row, column: str) -> float | None:
    return None if row.text(column).lower() in ("nan", "inf", "-inf") else row.number(column)


def _names(calls: Iterable[_Named]) -> dict[tuple[int, int, str], str]:
    """msprobe checks one step of one rank. Where there are several, the names say which."""
    keys = [(one.step, one.rank, one.name) for one in calls]
    prefix = "step{}.rank{}." * (len({key[:2] for key in keys}) > 1)
    return {key: prefix.format(*key) + key[2].removesuffix(".forward") for key in keys}


def _tensor_name(name: str, check: TensorCheck | DeviceCheck) -> str:
    return f"{name}.{check.direction}.output.{check.slot}"


def _result(
    title: str, name: str, verdicts: Sequence[tuple[Direction, Status]], message: str
) -> dict[str, str]:
    def verdict(direction: Direction, otherwise: str) -> str:
        own = [status for way, status in verdicts if way == direction]
        return _VERDICTS[worst(own)] if own else otherwise

    return {
        title: name,
        "Forward Test Success": verdict("forward", "SKIP"),
        "Backward Test Success": verdict("backward", "" if verdicts else "SKIP"),
        "Message": message,
    }


def _detail(name: str, call: TriedCall, check: TensorCheck, standard: Standard) -> dict[str, Any]:
    prefix, figures = "torch." * call.framework.startswith("PyTorch"), asdict(check.figures)
    if standard != "absolute":  # msprobe would take these for a sign of float8.
        figures.update(relative_wrong=None, absolute_wrong=None)
    return {
        "API Name": _tensor_name(name, check),
        "Bench Dtype": prefix + (call.reference if "float" in check.dtype else check.dtype),
        "DEVICE Dtype": prefix + check.dtype,
        "Shape": str(tuple(check.shape)),
        **{
            column: _BLANK if figures[own] is None else figures[own]
            for own, column in _FIGURES.items()
        },
        "Status": _VERDICTS[check.msprobe],
        "Message": check.message or _BLANK,
    }


def _written(folder: Path, stem: str, *tables: Sequence[dict[str, Any]]) -> list[Path]:
    """With a byte order mark, without which Excel misreads the Chinese headings."""
    folder.mkdir(parents=True, exist_ok=True)
    now = time.strftime("%Y%m%d%H%M%S")
    paths = [folder / f"{stem}_{part}_{now}.csv" for part in ("result", "details")]
    for path, rows in zip(paths, tables):
        path.write_text("".join(csv_lines(rows)), "utf-8-sig", "backslashreplace")
    return paths
