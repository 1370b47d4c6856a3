"""What users say about their runs."""

from __future__ import annotations

import re
from collections.abc import Sequence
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
        check_text("A note", self.note)
        if not isinstance(self.color, str) or not re.fullmatch(r"(#[0-9a-fA-F]{6})?", self.color):
            raise InvalidValueError(f"A colour is written like #0072b2, not {self.color!r}.")
        for tag in self.tags:
            check_text("A tag", tag, MOST_NAME)
            if not tag or "," in tag:
                raise InvalidValueError(f"A tag may neither be empty nor hold a comma: {tag!r}.")


def merged(annotations: Sequence[Annotation]) -> Annotation:
    """One annotation for runs that have turned out to be one training. No text is lost.

    The first label and colour count. Another label becomes the first line of its note.
    """
    if len(annotations) == 1:
        return annotations[0]
    label = next((annotation.label for annotation in annotations if annotation.label), "")
    color = next((annotation.color for annotation in annotations if annotation.color), "")
    notes = [
        annotation.note if annotation.label == label else f"{annotation.label}\n{annotation.note}"
        for annotation in annotations
    ]
    note = "\n\n".join(dict.fromkeys(note.strip() for note in notes if note.strip()))
    tags = tuple(dict.fromkeys(tag for annotation in annotations for tag in annotation.tags))
    archived = bool(annotations) and all(annotation.archived for annotation in annotations)
    return Annotation(label, color, note, tags, archived)


def check_growth(old: Annotation, new: Annotation) -> None:
    """Refuse a change that grows past the limits. A merged annotation may already be past them."""
    if len(new.note) > len(old.note):
        check_text("A note", new.note, MOST_NOTE)
    if len(new.tags) > max(len(old.tags), MOST_TAGS):
        raise InvalidValueError(f"A run may have at most {MOST_TAGS} tags.")


def check_text(what: str, text: str, most: int | None = None) -> None:
    """Refuse what is no text, too long, or not valid Unicode."""
    if not isinstance(text, str):
        raise InvalidValueError(f"{what} must be text, not {type(text).__name__}.")
    if most is not None and len(text) > most:
        raise InvalidValueError(f"{what} may have at most {most:,} characters.")
    if re.search(r"[\ud800-\udfff]", text):
        raise InvalidValueError(f"{what} must be valid Unicode.")
