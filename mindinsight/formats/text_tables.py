"""Tables in text files, read row by row. A bad row costs only itself."""

from __future__ import annotations

import csv
import math
import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from functools import lru_cache
from itertools import chain, islice
from pathlib import Path

from mindinsight.core.errors import FormatError
from mindinsight.formats import text_files
from mindinsight.formats.numerals import decimal_mark, plain_number
from mindinsight.formats.parse_errors import unless_quoting
from mindinsight.formats.problems import Problems
from mindinsight.formats.times import FARTHEST, nanoseconds

_SEPARATORS = ",;\t|"
_TITLE_LINES, _JUDGED_LINES = 20, 200
_LONGEST_NAME, _MOST_COLUMNS = 1000, 100_000
_BLANK = ("", "N/A", "None")
_ROUNDED = re.compile(r"\d\.\d{0,9}E\+1\d", re.I)
_TOTALS = ("total", "grand total")
_BAD_ROW = (ValueError, IndexError, OverflowError, RecursionError)


class Row:
    """A cell is asked for by the names that its column has had. Case and spacing do not count."""

    def __init__(self, names: list[str], mark: str | None) -> None:
        self.columns = [name.strip() for name in names if name.strip()]
        self.cells: list[str] = []
        self._places = {_key(name): place for place, name in reversed(list(enumerate(names)))}
        self._mark = mark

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
        return plain_number(self.text(*names), self._mark)


@lru_cache(1024)
def _key(name: str) -> str:
    return re.sub(r"[\s_]", "", unicodedata.normalize("NFKC", name[:_LONGEST_NAME])).lower()


def each_row(
    path: Path,
    problems: Problems,
    columns: Sequence[str],
    take: Callable[[Row], None],
    may_be_short: bool = False,
) -> None:
    """The header is the first line that has one of these columns, whatever separates them."""
    csv.field_size_limit(max(csv.field_size_limit(), text_files.LONGEST_LINE))
    bad_rows = _BadRows(problems, may_quote=True)
    with problems.reading(path), closing(text_files.lines(path)) as file, closing(bad_rows):
        skipped, separator, names = _header(file, columns)
        head = list(islice(file, _JUDGED_LINES))
        row = Row(names, _decimal_mark(names, head, separator))
        width = max(place for place, name in enumerate(names) if name.strip()) + 1
        rows = csv.reader(chain(head, file), delimiter=separator)
        for cells in rows:
            if any(cell.strip() for cell in cells) and cells != names:
                with bad_rows.guard(skipped + rows.line_num):
                    if len(cells) < width and not may_be_short:
                        raise ValueError(f"it has {len(cells)} of {width} columns")
                    if cells[0].strip().lower() in _TOTALS:
                        raise ValueError("it adds up the others")
                    row.cells = cells + [""] * (width - len(cells))
                    take(row)


def _header(lines: Iterator[str], columns: Sequence[str]) -> tuple[int, str, list[str]]:
    wanted, number = set(map(_key, columns)), 0
    for number, line in enumerate(islice(lines, _TITLE_LINES), 1):
        for separator in _SEPARATORS:
            if line.count(separator) >= _MOST_COLUMNS:
                raise FormatError(f"line {number} has more than {_MOST_COLUMNS:,} columns")
            names = next(csv.reader([line], delimiter=separator), [])
            if len(names) > 1 and wanted & set(map(_key, names)):
                return number, separator, names
    raise FormatError(f"it has no column {columns[0]!r}" if number else "it is empty")


def _decimal_mark(names: list[str], lines: list[str], separator: str) -> str | None:
    """A shape such as `8,4` is no number. Between commas a point is the rule."""
    rows = csv.reader(lines, delimiter=separator)
    cells = (cell for row in rows for name, cell in zip(names, row) if "shape" not in _key(name))
    return decimal_mark(map(str.strip, cells)) or ("." if separator == "," else None)


def each_line(path: Path, problems: Problems, take: Callable[[str], None]) -> None:
    """No header shows that such a file is what its name claims, so it is never quoted."""
    bad_rows = _BadRows(problems, may_quote=False)
    with problems.reading(path), closing(text_files.lines(path)) as file, closing(bad_rows):
        for number, line in enumerate(file, 1):
            if line.strip():
                with bad_rows.guard(number):
                    take(line.strip())


class _BadRows:
    """Counts a file's bad rows. A cell is quoted only if some other row has parsed."""

    def __init__(self, problems: Problems, may_quote: bool) -> None:
        self._problems, self._may_quote = problems, may_quote
        self._has_good_row = False
        self._count, self._first_line, self._first_cause = 0, 0, ""

    @contextmanager
    def guard(self, line: int) -> Iterator[None]:
        try:
            yield
        except _BAD_ROW as error:
            if not self._count:
                is_short = isinstance(error, IndexError)
                self._first_line = line
                self._first_cause = "it has too few values" if is_short else str(error)
            self._count += 1
        else:
            self._has_good_row = True

    def close(self) -> None:
        cause = self._first_cause
        if not (self._may_quote and self._has_good_row):
            cause = unless_quoting(cause, "one of its values is not valid")
        first = f"line {self._first_line}: {cause}"
        self._problems.count("row", "skipped", self._count, first=first)
