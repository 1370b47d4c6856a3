"""How the run table's columns are named: `GROUP:NAME`, or a hyper-parameter's own name."""

from __future__ import annotations

PARAMETER = "parameter"
RUN_COLUMNS = ("run:name", "run:label", "run:tags", "run:note", "run:archived", "run:began")
LISTED_FIGURES = ("last", "best", "tail")
"""Each scalar has a column for these."""
FIGURES = (*LISTED_FIGURES, "min", "max", "best_step", "at_best")
GROUPS = ("run", PARAMETER, *FIGURES, "result", "trial", "data", "origin", "pipeline")
_UNUSUAL = ("run:name", "run:archived", "run:began", "data:", "origin:", "pipeline:")


def group_of(column: str) -> str:
    prefix, colon, _ = column.partition(":")
    return prefix if colon and prefix in GROUPS else PARAMETER


def is_usual(column: str) -> bool:
    """Whether a column is shown without being asked for."""
    return not column.startswith(_UNUSUAL)


def tag_of(column: str) -> str | None:
    """The scalar that a column is a figure of."""
    return column.partition(":")[2] if group_of(column) in FIGURES else None


def spellings(name: str) -> list[str]:
    """The columns that a name may stand for, the likeliest first."""
    if group_of(name) != PARAMETER:
        return [name, f"{name}/auto"]
    groups = ("result", "run", "trial", "origin", "data", "pipeline")
    return [name, f"last:{name}", f"last:{name}/auto", *(f"{group}:{name}" for group in groups)]
