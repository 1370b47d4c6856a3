"""What findings about gradients share."""

from __future__ import annotations

from collections.abc import Sequence
from urllib.parse import quote, urlencode

_NAMED = 3


def link(run: str, **settings: object) -> str:
    """The page's address of a map."""
    query = {"view": "gradients", "run": run, **settings}
    named = {f"accuracy.{key}": value for key, value in query.items() if value is not None}
    return f"/accuracy?{urlencode(named, quote_via=quote)}"


def listed(names: Sequence[str]) -> str:
    """`a`, `a and b`, `a, b, c and 4 more`."""
    shown = [*names[:_NAMED], *([f"{len(names) - _NAMED:,} more"] if names[_NAMED:] else [])]
    return " and ".join(filter(None, [", ".join(shown[:-1]), shown[-1]]))
