"""The source lines that dumps and graphs quote, each as `file:number: code`."""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache

from mindinsight.core.secrets import masked_line
from mindinsight.model.dump import Line, parse_line


def with_code(quote: str, code_of: Callable[[Line], str]) -> str:
    """The quote with other code, which may be none. Text that names no line stays as it is."""
    line = parse_line(quote)
    if line is None or (code := code_of(line)) == line.text:
        return quote
    return f"{line.file}:{line.number}: {code}" if code else f"{line.file}:{line.number}"


@lru_cache(maxsize=4096)  # Many calls and nodes come from the same lines.
def masked_quotes(quotes: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(with_code(quote, lambda line: masked_line(line.text)) for quote in quotes)
