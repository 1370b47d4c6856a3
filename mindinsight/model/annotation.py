"""What users say about their runs."""

from __future__ import annotations

import re
from dataclasses import dataclass

from mindinsight.core.errors import InvalidValueError

MOST_NAME = 200
MOST_NOTE = 10_000
MOST_TAGS = 50


@dataclass(frozen=True)
class Annotation:
    """`label` is shown in place of the run's name. `color` is written `#rrggbb`, or empty."""

    label: str = ""
    color: str = ""
    note: str = ""
    tags: tuple[str, ...] = ()
    archived: bool = False

    def __post_init__(self) -> None:
        check_text("A label", self.label, MOST_NAME)
        check_text("A note", self.note, MOST_NOTE)
        if not isinstance(self.color, str) or not re.fullmatch(r"(#[0-9a-fA-F]{6})?", self.color):
            raise InvalidValueError(f"A colour is written like #0072b2, not {self.color!r}.")
        if len(self.tags) > MOST_TAGS:
            raise InvalidValueError(f"A run may have at most {MOST_TAGS} tags.")
        for tag in self.tags:
            check_text("A tag", tag, MOST_NAME)
            if not tag or "," in tag:
                raise InvalidValueError(f"A tag may neither be empty nor hold a comma: {tag!r}.")


def check_text(what: str, text: str, most: int) -> None:
    """Refuse what is no text, too long, or not valid Unicode."""
    if not isinstance(text, str):
        raise InvalidValueError(f"{what} must be text, not {type(text).__name__}.")
    if len(text) > most:
        raise InvalidValueError(f"{what} may have at most {most:,} characters.")
    if re.search(r"[\ud800-\udfff]", text):
        raise InvalidValueError(f"{what} must be valid Unicode.")
