"""Numbers as spreadsheets write them: with a decimal point or a comma, and with grouped digits."""

from __future__ import annotations

import re
from collections.abc import Iterable


def _form(decimal: str, grouping: str) -> re.Pattern[str]:
    whole = rf"\d+|[1-9]\d{{0,2}}(?:[{grouping}\s'’]\d{{3}})+"
    return re.compile(rf"[+-]?(?:{whole})(?:[{decimal}]\d+)?(?:E[+-]?\d+)?", re.I)


_FORMS = {".": _form(".", ","), ",": _form(",", ".")}
_GROUPING = re.compile(r"[.,\s'’]")
_PLAIN = re.compile(r"[\d.]*")


def _marks_of(text: str) -> list[str]:
    return [mark for mark, form in _FORMS.items() if form.fullmatch(text)]


def decimal_mark(cells: Iterable[str]) -> str | None:
    """The one that some of the cells must have. None if none tells, or if they disagree."""
    told = {marks[0] for marks in map(_marks_of, cells) if len(marks) == 1}
    return told.pop() if len(told) == 1 else None


def plain_number(text: str, mark: str | None) -> str:
    """As Python writes it. What is no number stays as it is.

    `1.234` and `1,234` go by the file's decimal `mark`, and raise ValueError without one.
    """
    if (mark == "." and _PLAIN.fullmatch(text)) or not (marks := _marks_of(text)):
        return text
    if len(marks) == 1:
        mark = marks[0]
    elif mark is None and ("." in text or "," in text):
        raise ValueError(
            f"{text} may have a decimal mark or grouped digits, and no other number tells which; "
            "save the file with commas between its columns, and decimal points"
        )
    return ".".join(_GROUPING.sub("", part) for part in text.split(mark or "."))
