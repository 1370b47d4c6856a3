"""Saying beside a ranking which way its metric is better."""

from __future__ import annotations

import shlex

from mindinsight.core.text import terminal_text
from mindinsight.lineage.columns import group_of, tag_of
from mindinsight.model.direction import Direction


def direction_text(column: str, direction: Direction) -> str:
    """One line, with the option that sets or reverses the direction."""
    name = shlex.quote(column if group_of(column) == "best_step" else tag_of(column) or column)
    if direction.goal is None:
        switch = f"Add --maximize {name} or --minimize {name}."
    elif direction.source == "user":
        switch = ""
    else:
        switch = f"--{direction.goal.opposite.value} {name} reverses that."
    return terminal_text(f"{column}: {direction}. {switch}".rstrip())
