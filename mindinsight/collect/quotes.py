"""Keeping the code of private source files out of the dumps and graphs that we record."""

from __future__ import annotations

from contextlib import suppress
from functools import cache
from pathlib import Path

from msgspec.structs import replace

from mindinsight.core.copies import may_quote
from mindinsight.core.errors import FormatError
from mindinsight.core.secrets import masked_line
from mindinsight.formats.graphs.anf import with_quotes
from mindinsight.formats.quoted_lines import with_code
from mindinsight.model.dump import Call, Line


class QuoteFilter:
    """What the files of one folder may quote: masked code, or only a line's file and number."""

    def __init__(self, folder: Path) -> None:
        self._may_quote = cache(lambda file: may_quote(Path(file), folder))
        self._filtered = cache(lambda quote: with_code(quote, self._allowed_code))

    def calls(self, calls: list[Call]) -> list[Call]:
        """The given calls stay as they are, since the live debugger may hold them too."""
        return [replace(call, lines=tuple(map(self._filtered, call.lines))) for call in calls]

    def graph(self, model: bytes) -> bytes:
        with suppress(FormatError):  # Readers report a message that is no graph.
            return with_quotes(model, self._filtered)
        return model

    def _allowed_code(self, line: Line) -> str:
        return masked_line(line.text) if self._may_quote(line.file) else ""
