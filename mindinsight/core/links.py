"""The page's addresses, as they stand after its #."""

from __future__ import annotations

from collections.abc import Mapping
from urllib.parse import quote, urlencode


def address(tab: str, query: Mapping[str, object]) -> str:
    """A list repeats its key, and None is left out."""
    given = {key: value for key, value in query.items() if value is not None}
    return f"/{tab}?{urlencode(given, doseq=True, quote_via=quote)}"


def tab_link(tab: str, /, **settings: object) -> str:
    """With a tab's own settings, whose keys begin with its name."""
    return address(tab, {f"{tab}.{key}": value for key, value in settings.items()})
