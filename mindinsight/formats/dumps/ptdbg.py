"""The dumps of ptdbg_ascend, which came before msprobe: a `.pkl` file that has JSON lines."""

from __future__ import annotations

import json
import re
from pathlib import Path
from typing import Any

from mindinsight.core.files import opened
from mindinsight.formats.problems import Problems
from mindinsight.formats.text_files import text_of, whole_text

_NAME = re.compile(r"([A-Za-z]+)_(.+)_(\d+)_(forward|backward)_(input|output|stack_info)[.\d]*")
_START = re.compile(r'\s*\["[A-Za-z]+_\w+_(?:forward|backward)_')


def is_dump(path: Path) -> bool:
    try:
        with opened(path) as file:
            return bool(_START.match(text_of(file.read(256), "ignore")))
    except OSError:
        return False


def entries_of(path: Path, problems: Problems) -> dict[str, Any]:
    """As msprobe's `dump.json` would have them. Only statistics are read."""
    entries: dict[str, Any] = {}
    for number, line in enumerate(whole_text(path).splitlines(), 1):
        try:
            if line.strip():
                _add(entries, *json.loads(line))
        except (ValueError, TypeError, RecursionError):
            problems.count("line", "skipped for being no tensor", first=f"line {number}")
    return entries


def _add(entries: dict[str, Any], name: str, *told: Any) -> None:
    if not (found := _NAME.fullmatch(name)):
        raise ValueError(name)
    if found[5] == "stack_info":
        return
    _, _, dtype, shape, figures = told
    own = dict(zip(("Max", "Min", "Mean"), figures))
    if str(dtype).startswith("torch."):
        leaf = {"type": "torch.Tensor", "dtype": dtype, "shape": shape, **own}
    else:
        leaf = {"type": "number", "value": own.get("Max")}
    entry = entries.setdefault(".".join(found.group(1, 2, 3, 4)), {})
    entry.setdefault(found[5], []).append(leaf)
