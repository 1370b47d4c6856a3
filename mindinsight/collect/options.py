"""Checking the arguments that SummaryRecord and SummaryCollector share with MindSpore's."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mindinsight.core.errors import InvalidValueError
from mindinsight.core.output_folders import output_folder, writable_folder

_SWITCHES = (
    "collect_metric",
    "collect_graph",
    "collect_train_lineage",
    "collect_eval_lineage",
    "collect_input_data",
    "collect_dataset_graph",
    "collect_origin",
    "collect_hardware",
)
_DEFAULT_SELECTION: dict[str, Any] = {
    **dict.fromkeys(_SWITCHES, True),
    "collect_hardware": False,
    "histogram_regular": None,
}


@dataclass(frozen=True)
class Destination:
    """Where and how a recorder writes."""

    folder: Path
    prefix: str
    suffix: str
    max_file_size: int | None
    exports_tensors: bool


@dataclass(frozen=True)
class Extras:
    """What a recorder adds to the values that it is given."""

    origin: bool = False
    hardware: bool = False


def destination(
    folder: str | os.PathLike[str],
    max_file_size: int | None,
    export_options: Mapping[str, Any] | None,
    prefix: str = "events",
    suffix: str = "_MS",
    checks_bucket: bool = True,
) -> Destination:
    """With `checks_bucket`, raises `WriteError` for a bucket that does not take our files."""
    if not os.fspath(folder):
        raise InvalidValueError("The folder to record into must not be an empty string.")
    for name, part in (("file_prefix", prefix), ("file_suffix", suffix)):
        if not re.fullmatch(r"[\w.-]*", checked(name, part, str)):
            raise InvalidValueError(f"{name} may hold only letters, digits, '_', '.' and '-'.")
    if suffix.endswith(("_lineage", "_explain")):
        raise InvalidValueError(f"The file_suffix {suffix!r} marks another kind of file.")
    options = known_keys("export_options", export_options, ["tensor_format"])
    if options.get("tensor_format") not in ("npy", None):
        raise InvalidValueError("The tensor_format in export_options must be 'npy' or None.")
    return Destination(
        writable_folder(folder) if checks_bucket else output_folder(folder),
        prefix,
        suffix,
        None if max_file_size is None else positive("max_file_size", max_file_size),
        options.get("tensor_format") == "npy",
    )


def selection(specified: Mapping[str, Any] | None, keep_defaults: bool) -> dict[str, Any]:
    """What a collector is to record, from `collect_specified_data` and `keep_default_action`."""
    keys = [*_DEFAULT_SELECTION, "collect_landscape"]
    chosen = known_keys("collect_specified_data", specified, keys)
    for switch in _SWITCHES:
        checked(switch, chosen.get(switch, True), bool)
    histogram_pattern(chosen.get("histogram_regular"))
    checked("keep_default_action", keep_defaults, bool)
    return {**_DEFAULT_SELECTION, **chosen} if keep_defaults else chosen


def histogram_pattern(pattern: str | None) -> str | None:
    if pattern is not None:
        try:
            re.compile(checked("histogram_regular", pattern, str))
        except re.error as error:
            raise InvalidValueError(
                f"histogram_regular is no regular expression: {error}."
            ) from None
    return pattern


def checked(name: str, value: Any, expected: type) -> Any:
    """The value, if it has the expected type."""
    if not isinstance(value, expected) or (expected is int and isinstance(value, bool)):
        raise TypeError(f"{name} must be {expected.__name__}, not {type(value).__name__}.")
    return value


def positive(name: str, value: int) -> int:
    if checked(name, value, int) <= 0:
        raise InvalidValueError(f"{name} must be greater than 0, not {value}.")
    return value


def known_keys(name: str, given: Mapping[str, Any] | None, keys: list[str]) -> dict[str, Any]:
    values = {} if given is None else dict(checked(name, given, Mapping))
    if unknown := [key for key in values if key not in keys]:
        raise InvalidValueError(f"{name} has no key {unknown[0]!r}. It takes: {', '.join(keys)}.")
    return values
