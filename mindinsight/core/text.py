"""Turning values into text that stays what it is: in JSON, spreadsheets, terminals and names."""

from __future__ import annotations

import difflib
import hashlib
import math
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any
from urllib.parse import quote

from mindinsight.core.errors import InvalidValueError

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
# Quotes also tell a spreadsheet that a name like 1e+3 or 50% is no number.
_NEEDS_QUOTES = re.compile(r'[",;\t\r\n]|^[0-9]')
_SCHEME = re.compile(r"^(s3:|obs:)/+")
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")
# Leaves room for a step and an extension within the 255 bytes that most file systems allow.
_LONGEST_STEM = 200
_NAMED = 3


def json_number(value: float) -> float | str:
    """Spell a non-finite number as a string, since JSON has no word for it."""
    if math.isfinite(value):
        return value
    if math.isnan(value):
        return "NaN"
    return "Infinity" if value > 0 else "-Infinity"


def json_safe(value: Any) -> Any:
    """Apply `json_number` throughout nested lists and dictionaries."""
    if isinstance(value, float):
        return json_number(value)
    if isinstance(value, dict):
        return {key: json_safe(item) for key, item in value.items()}
    if isinstance(value, (list, tuple)):
        return [json_safe(item) for item in value]
    return value


def csv_field(text: str) -> str:
    """Text as one CSV field. What a spreadsheet would run as a formula gets an apostrophe."""
    field = "'" + text if text.startswith(_FORMULA_STARTS) else text
    return '"' + field.replace('"', '""') + '"' if _NEEDS_QUOTES.search(field) else field


def terminal_text(text: str) -> str:
    """Escape the control characters with which a name could drive the terminal."""
    return _CONTROL.sub(lambda match: f"\\x{ord(match.group()):02x}", text)


def decoded(data: bytes) -> str:
    """Read UTF-8, showing any other byte as `\\xNN` so that different names stay different."""
    return data.decode("utf-8", "backslashreplace")


def path_text(path: str | os.PathLike[str]) -> str:
    """A path as valid Unicode, even if its bytes are not UTF-8. An object's is its URL."""
    return _SCHEME.sub(r"\1//", decoded(os.fsencode(path)))


def name_of_path(relative: str) -> str:
    """A path below the base folder as a name, which has slashes on Windows too."""
    return path_text(relative).replace(os.sep, "/")


def file_stem(tag: str) -> str:
    """A tag as one safe component of a file name."""
    stem = quote(tag, safe="")
    if len(stem) <= _LONGEST_STEM:
        return stem
    return f"{stem[: _LONGEST_STEM - 17]}-{hashlib.sha256(tag.encode()).hexdigest()[:16]}"


def natural_order(name: str) -> tuple[list[str | float], str]:
    """A sort key that puts `run2` before `run10`, and `lr0.05` before `lr0.1`."""
    parts = re.split(r"([0-9]{1,15}(?:\.[0-9]{1,15})?)", name)
    return [float(part) if index % 2 else part for index, part in enumerate(parts)], name


def counted(count: int, noun: str) -> str:
    """`1 point`, `2,000 points`."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(names: Sequence[str]) -> str:
    """`a`, `a and b`, `a, b, c and 4 more`."""
    shown = [*names[:_NAMED], *([f"{len(names) - _NAMED:,} more"] if names[_NAMED:] else [])]
    return " and ".join(filter(None, [", ".join(shown[:-1]), shown[-1]]))


def suggestion(wrong: str, known: Iterable[str]) -> str:
    """` Did you mean 'loss'?`, to end a message with. Empty if nothing is similar."""
    similar = difflib.get_close_matches(wrong[:100], list(known), 1, 0.5)
    return f" Did you mean {similar[0]!r}?" if similar else ""


def duration_text(nanoseconds: float) -> str:
    """Three digits and a unit: `12.3 ms`."""
    return _scaled(nanoseconds, ("ns", "µs", "ms", "s"))


def size_text(size: float) -> str:
    """Three digits and a unit: `1.25 GB`."""
    return _scaled(size, ("B", "kB", "MB", "GB", "TB"))


def _scaled(value: float, units: tuple[str, ...]) -> str:
    value = float(f"{value:.3g}")
    power = sum(abs(value) >= 1000**one for one in range(1, len(units)))
    return f"{value / 1000**power:g} {units[power]}"


def csv_lines(rows: Sequence[Mapping[str, Any]]) -> Iterator[str]:
    """A header, and a line for each row. A list is one field, and None an empty one."""

    def field(value: Any) -> str:
        text = "; ".join(value) if isinstance(value, list) else value
        return csv_field(text) if isinstance(text, str) else "" if text is None else str(text)

    columns = list(dict.fromkeys(column for row in rows for column in row))
    for values in ([columns] if rows else []) + [list(map(row.get, columns)) for row in rows]:
        yield ",".join(map(field, values)) + "\n"


def step_range(text: str, what: str) -> tuple[int | None, int | None]:
    """`5:10`, `5:`, `:10` or `5`."""
    if not (found := re.fullmatch(r"(\d{0,15})(?:([:-])(\d{0,15}))?", text.strip())) or not text:
        raise InvalidValueError(f"{what} must be a first and a last step, like 5:10, not {text!r}.")
    first, last = (int(one) if one else None for one in (found[1], found[3]))
    return first, last if found[2] else first
