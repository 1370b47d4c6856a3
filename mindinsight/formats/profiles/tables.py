"""Profilers' text tables and databases, read row by row. A bad row costs only itself."""

from __future__ import annotations

import csv
import math
import re
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from itertools import chain, islice
from pathlib import Path
from typing import Any, TextIO

from mindinsight.core.errors import FormatError
from mindinsight.core.text import decoded
from mindinsight.formats.profiles.problems import Problems
from mindinsight.formats.profiles.recording import FARTHEST
from mindinsight.formats.profiles.times import nanoseconds

_SEPARATORS = ",;\t|"
_TITLE_LINES = 20
_LONGEST_FIELD = 64 << 20
_BLANK = ("", "N/A", "None")
_ROUNDED = re.compile(r"\d\.\d{0,9}E\+1\d", re.I)
_DECIMAL_COMMA = re.compile(r"-?(?:\d+|\d{1,3}(?:[.\s]\d{3})+),\d+(?:E[+-]?\d+)?", re.I)
_GROUPED = re.compile(r"-?\d{1,3}(?:[,\s]\d{3})+(?:\.\d+)?")
_TOTALS = ("total", "grand total")
_BAD_ROW = (ValueError, IndexError, OverflowError)


class Row:
    """A cell is asked for by the names that its column has had. Case and spaces do not count."""

    def __init__(self, names: list[str], has_decimal_comma: bool) -> None:
        self.columns = [name.strip() for name in names if name.strip()]
        self.cells: list[str] = []
        self._places = {_key(name): place for place, name in reversed(list(enumerate(names)))}
        self._has_decimal_comma = has_decimal_comma

    def text(self, *names: str) -> str:
        """Empty if there is no such column, or if the cell says that it has no value."""
        for name in names:
            if (place := self._places.get(_key(name))) is not None:
                text = self.cells[place].strip()
                return "" if text in _BLANK else text
        return ""

    def number(self, *names: str) -> float | None:
        if not (text := self._digits(names)):
            return None
        try:
            if math.isfinite(value := float(text)):
                return value
        except ValueError:
            pass
        raise ValueError(f"{text[:40]!r} is no number")

    def integer(self, *names: str, scale: float = 1) -> int | None:
        value = self.number(*names)
        if value is not None and abs(value * scale) >= FARTHEST:
            raise ValueError(f"{value:g} is too large")
        return None if value is None else round(value * scale)

    def time(self, unit: int, *names: str) -> int:
        if _ROUNDED.fullmatch(text := self._digits(names)):
            raise ValueError(f"a spreadsheet has rounded the time to {text}")
        if not text:
            raise ValueError(f"it has no {names[0]}")
        return nanoseconds(text, unit)

    def optional_time(self, unit: int, *names: str) -> int | None:
        return self.time(unit, *names) if self.text(*names) else None

    def _digits(self, names: Sequence[str]) -> str:
        text = self.text(*names)
        if self._has_decimal_comma and _DECIMAL_COMMA.fullmatch(text):
            return re.sub(r"[.\s]", "", text).replace(",", ".")
        return re.sub(r"[,\s]", "", text) if _GROUPED.fullmatch(text) else text


def _key(name: str) -> str:
    return name.strip().lower()


def _opened(path: Path) -> TextIO:
    with open(path, "rb") as file:
        encoding = "utf-16" if file.read(2) in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig"
    return open(path, encoding=encoding, errors="backslashreplace", newline="")


def each_row(
    path: Path,
    problems: Problems,
    columns: Sequence[str],
    take: Callable[[Row], None],
    may_be_short: bool = False,
) -> None:
    """The header is the first line that has one of these columns, whatever separates them."""
    csv.field_size_limit(max(csv.field_size_limit(), _LONGEST_FIELD))
    with problems.reading(path), _opened(path) as file:
        head = list(islice(file, _TITLE_LINES))
        skipped, separator, names = _header(head, columns)
        row = Row(names, has_decimal_comma=separator != ",")
        width = max(place for place, name in enumerate(names) if name.strip()) + 1
        rows = csv.reader(chain(head[skipped:], file), delimiter=separator)
        for cells in rows:
            if any(cell.strip() for cell in cells) and cells != names:
                with _row(problems, skipped + rows.line_num):
                    if len(cells) < width and not may_be_short:
                        raise ValueError(f"it has {len(cells)} of {width} columns")
                    if cells[0].strip().lower() in _TOTALS:
                        raise ValueError("it adds up the others")
                    row.cells = cells + [""] * (width - len(cells))
                    take(row)


def _header(lines: list[str], columns: Sequence[str]) -> tuple[int, str, list[str]]:
    wanted = set(map(_key, columns))
    for number, line in enumerate(lines, 1):
        for separator in _SEPARATORS:
            names = next(csv.reader([line], delimiter=separator), [])
            if len(names) > 1 and wanted & set(map(_key, names)):
                return number, separator, names
    raise FormatError(f"it has no column {columns[0]!r}" if lines else "it is empty")


def each_line(path: Path, problems: Problems, take: Callable[[str], None]) -> None:
    with problems.reading(path), _opened(path) as file:
        for number, line in enumerate(file, 1):
            if line.strip():
                with _row(problems, number):
                    take(line.strip())


@contextmanager
def _row(problems: Problems, line: int) -> Iterator[None]:
    try:
        yield
    except _BAD_ROW as error:
        cause = error if isinstance(error, ValueError) else "it has too few values"
        problems.count("row", "skipped", first=f"line {line}: {cause}")


class Database:
    """Any table, and any column, may be missing."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection
        listed = connection.execute("SELECT name FROM sqlite_master WHERE type = 'table'")
        self.tables = {name for (name,) in listed}

    def rows(self, table: str, **columns: type) -> Iterator[Any]:
        """Each column as `int`, `float` or `str`, or else None. Our own names go into the SQL."""
        if table not in self.tables:
            return iter(())
        present = {row[1] for row in self._connection.execute(f"PRAGMA table_info({table})")}
        sorts = {int: "INTEGER", float: "REAL", str: "TEXT"}
        chosen = (
            f'CAST("{name}" AS {sorts[sort]})' if name in present else "NULL"
            for name, sort in columns.items()
        )
        return self._connection.execute(f"SELECT {', '.join(chosen)} FROM {table}")

    def strings(self, table: str, column: str = "value") -> Callable[[int | None], str]:
        """Looks up the texts that other tables refer to by number."""
        known = dict(self.rows(table, id=int, **{column: str}))
        return lambda number: "" if known.get(number) in (None, "N/A") else known[number]


@contextmanager
def database(path: Path) -> Iterator[Database]:
    """Opened so that nothing is written beside it, not even a lock."""
    with closing(sqlite3.connect(f"{path.absolute().as_uri()}?immutable=1", uri=True)) as opened:
        opened.text_factory = decoded
        opened.execute("PRAGMA trusted_schema = OFF")
        yield Database(opened)
