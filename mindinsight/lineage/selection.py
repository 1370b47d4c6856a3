"""Choosing and ordering the rows of the run table."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from mindinsight.core.errors import FilterError, InvalidValueError
from mindinsight.core.patterns import search_all
from mindinsight.lineage.cells import MISSING, cell_text, identity, is_number, is_sortable, order
from mindinsight.lineage.filter_syntax import Comparison, Logic, Node, Token, parse
from mindinsight.lineage.table import Rows, RunTable

_ORDERINGS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_SORTS = {int: "numbers", float: "numbers", str: "text", tuple: "text", bool: "true or false"}


def matching(table: RunTable, filters: Iterable[str], archived: bool = False) -> list[int]:
    """The rows that pass every filter. Archived runs count only if they are asked for."""
    rows = [row for row, said in enumerate(table.annotations) if archived or not said.archived]
    for text in filter(str.strip, filters):
        passes = _Filter(table, text).judge(parse(text))
        rows = [row for row in rows if passes[row]]
    return rows


def ordered(table: RunTable, rows: Rows, keys: Sequence[str]) -> list[int]:
    """Rows sorted by some columns. A `-` before a name, or ` desc` after it, turns it round."""
    result = list(rows)
    for key in reversed(keys):
        name, is_falling = sort_key(table, key)
        values = table.values(name)
        rest = [row for row in result if not is_sortable(values[row])]
        result = [row for row in result if is_sortable(values[row])]
        result.sort(key=lambda row: order(values[row]), reverse=is_falling)
        result += sorted(rest, key=lambda row: values[row] is MISSING)
    return result


def sort_key(table: RunTable, key: str) -> tuple[str, bool]:
    """The column of a key, and whether its values are to fall."""
    if table.has(key):
        return table.resolve(key), False
    name, _, word = key.rpartition(" ")
    if word.lower() in ("asc", "desc"):
        return table.resolve(name.strip()), word.lower() == "desc"
    return table.resolve(key.removeprefix("-")), key.startswith("-")


class _Filter:
    def __init__(self, table: RunTable, text: str) -> None:
        self._table, self._text = table, text

    def judge(self, node: Node) -> list[bool]:
        """Whether each row passes."""
        if not isinstance(node, Logic):
            return self._compare(node)
        verdicts = [self.judge(part) for part in node.parts]
        if node.word == "not":
            return [not passes for passes in verdicts[0]]
        return list(map(all if node.word == "and" else any, zip(*verdicts)))

    def _compare(self, comparison: Comparison) -> list[bool]:
        left, relation, rights = comparison
        lefts = self._cells(left)
        if all(token.kind == "literal" for token in (left, *rights)):
            raise self._error("This compares no column. Column names take no quotes.", left)
        if relation == "is true":
            if not any(type(value) is bool for value in lefts):
                raise self._error(f"Compare {left.value!r} with something.", left)
            return [value is True for value in lefts]
        if relation == "matches":
            return self._search(lefts, rights[0])
        others = [self._cells(right, is_value=True) for right in rights]
        if relation == "contains":
            return list(map(_contains, lefts, others[0]))
        for right, cells in zip(rights, others):
            self._check_sorts(left, lefts, right, cells)
        if relation == "in":
            return list(map(any, zip(*(map(_equal, lefts, cells) for cells in others))))
        return list(map(_test(relation), lefts, others[0]))

    def _cells(self, token: Token, is_value: bool = False) -> list[Any]:
        if token.kind == "literal":
            return [token.value] * len(self._table.runs)
        try:
            return self._table.values(self._table.resolve(token.value))
        except InvalidValueError as error:
            quoted = f'There is no column {token.value!r}. Text needs quotes: "{token.value}".'
            raise self._error(quoted if is_value else str(error), token) from None

    def _search(self, values: list[Any], pattern: Token) -> list[bool]:
        try:
            found = search_all(cell_text(pattern.value), map(cell_text, values))
        except InvalidValueError as error:
            raise self._error(str(error), pattern) from None
        return [bool(match) and value is not MISSING for match, value in zip(found, values)]

    def _check_sorts(self, a: Token, a_cells: list[Any], b: Token, b_cells: list[Any]) -> None:
        """Comparing text with a number is a mistake, where it could never hold for any run."""
        for column, cells, literal in ((a, a_cells, b), (b, b_cells, a)):
            if column.kind != "column" or literal.kind != "literal":
                continue
            wanted = _SORTS.get(type(literal.value))
            sorts = {_SORTS[sort] for sort in set(map(type, cells)) if sort in _SORTS}
            if wanted and sorts and wanted not in sorts:
                holds = " and ".join(sorted(sorts))
                raise self._error(f"{column.value!r} holds {holds}, not {wanted}.", literal)

    def _error(self, message: str, token: Token) -> FilterError:
        return FilterError(message, self._text, token.start, token.end)


def _test(relation: str) -> Callable[[Any, Any], bool]:
    if relation in ("==", "!="):
        return _equal if relation == "==" else lambda a, b: not _equal(a, b)
    holds = _ORDERINGS[relation]

    def test(a: Any, b: Any) -> bool:
        if is_number(a) and is_number(b):
            return bool(holds(0, 0) if a == a and _is_rounding(a, b) else holds(a, b))
        return type(a) is type(b) is str and bool(holds(order(a), order(b)))

    return test


def _equal(a: Any, b: Any) -> bool:
    if isinstance(a, tuple):  # A run's tags.
        return b in a
    if is_number(a) and is_number(b):
        return a == b or (a != a and b != b) or _is_rounding(a, b)
    return identity(a) == identity(b)


def _is_rounding(a: float, b: float) -> bool:
    """Scalars are stored as float32, and the 0.01 that a user types must equal the one stored."""
    if type(a) is not float or type(b) is not float or not abs(a - b) <= 1e-6 * abs(a) < 1e30:
        return False
    return a == float(np.float32(b)) or b == float(np.float32(a))


def _contains(whole: Any, part: Any) -> bool:
    if whole is MISSING or part is MISSING:
        return False
    return cell_text(part) in (whole if isinstance(whole, tuple) else cell_text(whole))
