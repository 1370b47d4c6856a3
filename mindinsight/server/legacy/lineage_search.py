"""MindInsight 2.3's search conditions, such as `{"learning_rate": {"lt": 0.1}, "limit": 10}`."""

from __future__ import annotations

import json
import operator
from collections.abc import Callable
from typing import Any, NamedTuple

from flask import request

from mindinsight.lineage.cells import cell, is_sortable, order
from mindinsight.server.errors import Code, CodedError
from mindinsight.server.legacy.lineage_records import FIELDS, OPEN_FIELDS, Record, records
from mindinsight.store.store import Store

_TESTS: dict[str, Callable[[Any, Any], Any]] = {
    **{name: getattr(operator, name) for name in ("eq", "lt", "gt", "le", "ge")},
    "in": lambda value, listed: value in listed,
    "not_in": lambda value, listed: value not in listed,
}
_TYPES = ("model", "dataset")


class Found(NamedTuple):
    page: list[Record]
    total: int
    types: list[str]


def request_object() -> dict[str, Any]:
    """The body, whatever media type it claims. Old clients may send none."""
    try:
        body = json.loads(request.get_data() or "{}")
    except (ValueError, RecursionError):
        raise CodedError(Code.VALUE, "The request is not valid JSON.") from None
    _require(isinstance(body, dict), "The request must be a JSON object.")
    return dict(body)


def found(store: Store, conditions: dict[str, Any]) -> Found:
    is_paged = "limit" in conditions or "offset" in conditions
    limit, offset = conditions.pop("limit", 10), conditions.pop("offset", 0)
    _require(type(limit) is int and 0 < limit <= 100, "limit must be from 1 to 100.")
    _require(type(offset) is int and 0 <= offset <= 100_000, "offset must be from 0 to 100000.")
    has_direction = "sorted_type" in conditions
    key, direction = conditions.pop("sorted_name", None), conditions.pop("sorted_type", None)
    is_known = key == "tag" or _is_field(key) or (key is None and not has_direction)
    _require(is_known, "sorted_name must name a field.")
    _require(direction in (None, "ascending", "descending"), "sorted_type is not known.")
    types = _types(conditions.pop("lineage_type", None))
    for field, tests in conditions.items():
        _require(_is_field(field), f"{field!r} is no field to search by.")
        _check_tests(field, tests)

    passing = [record for record in records(store) if _passes(record, conditions)]
    if key:
        passing.sort(key=lambda record: _place(record.get(key)), reverse=direction == "descending")
    page = passing[offset * limit : (offset + 1) * limit] if is_paged else passing
    return Found(page, len(passing), types)


def _require(holds: bool, message: str) -> None:
    if not holds:
        raise CodedError(Code.LINEAGE_SEARCH, message)


def _is_field(field: Any) -> bool:
    group, _, name = field.partition("/") if isinstance(field, str) else ("", "", "")
    return field in FIELDS or (group in OPEN_FIELDS and bool(name))


def _check_tests(field: str, tests: Any) -> None:
    is_known = isinstance(tests, dict) and tests.keys() <= _TESTS.keys()
    _require(is_known, f"The tests for {field!r} are: {', '.join(_TESTS)}.")
    for name, value in tests.items():
        _require(isinstance(value, list) == name.endswith("in"), "Only in and not_in take a list.")


def _types(tests: Any) -> list[str]:
    if not tests:
        return list(_TYPES)
    _check_tests("lineage_type", tests)
    types: list[str] = tests.get("in", [tests.get("eq")])
    _require(all(one in _TYPES for one in types), "lineage_type must be model or dataset.")
    return types


def _passes(record: Record, conditions: dict[str, dict[str, Any]]) -> bool:
    try:
        return all(
            _TESTS[name](record.get(field), value)
            for field, tests in conditions.items()
            for name, value in tests.items()
        )
    except TypeError:  # Values of different sorts have no order.
        return False


def _place(value: Any) -> tuple[Any, ...]:
    """What is missing comes first."""
    return (order(cell(value)),) if is_sortable(value) else ()
