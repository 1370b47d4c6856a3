"""Users' regular expressions, which may not run for ever."""

from __future__ import annotations

import time
from collections.abc import Iterable

import regex

from mindinsight.core.errors import InvalidValueError

MOST_SECONDS = 2
# Compiling unrolls counted repeats, and no time limit covers that.
_COUNT = regex.compile(r"\{\s*(\d*)\s*,?\s*(\d*)\s*\}")
_MOST_REPEATS = 10_000


def search_all(pattern: str, texts: Iterable[str]) -> list[regex.Match[str] | None]:
    """Search each text for a pattern."""
    compiled = _compiled(pattern)
    deadline = time.monotonic() + MOST_SECONDS
    try:
        return [
            compiled.search(text, timeout=max(deadline - time.monotonic(), 0.001)) for text in texts
        ]
    except TimeoutError:
        raise InvalidValueError(f"{pattern!r} takes more than {MOST_SECONDS} s to match.") from None


def _compiled(pattern: str) -> regex.Pattern[str]:
    repeats = 1
    for counts in _COUNT.findall(pattern):
        repeats *= max(int(count[:9] or 1) for count in counts) or 1
    if repeats > _MOST_REPEATS:
        raise InvalidValueError(f"{pattern!r} repeats more than {_MOST_REPEATS:,} times.")
    try:
        return regex.compile(pattern)
    except (regex.error, RecursionError, OverflowError, ValueError, KeyError) as error:
        hint = " Write .* for any text." if "nothing to repeat" in str(error) else ""
        raise InvalidValueError(f"{pattern!r} is no regular expression: {error}.{hint}") from None
