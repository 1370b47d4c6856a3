"""What findings about gradients share."""

from __future__ import annotations

from urllib.parse import quote, urlencode


def link(run: str, **settings: object) -> str:
    """The page's address of a map."""
    query = {"view": "gradients", "run": run, **settings}
    named = {f"accuracy.{key}": value for key, value in query.items() if value is not None}
    return f"/accuracy?{urlencode(named, quote_via=quote)}"
