"""Taking values out of a YAML file, with errors that name the key and its line."""

from __future__ import annotations

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

from mindinsight.core.errors import InvalidValueError
from mindinsight.core.text import suggestion
from mindinsight.formats.yaml_document import KeyPath, YamlDocument
from mindinsight.lineage.cells import cell, cell_text, is_number

_REQUIRED: Any = object()


@dataclass(frozen=True)
class Section:
    """The mapping at a path of keys."""

    file: str
    document: YamlDocument
    path: KeyPath
    values: dict[str, Any]

    def mistake(self, message: str, *keys: str) -> InvalidValueError:
        path = (*self.path, *keys)
        lines = (self.document.lines.get(path[:length]) for length in range(len(path), 0, -1))
        line = next(filter(None, lines), None)
        place = f"{self.file}, line {line}" if line else self.file
        return InvalidValueError(f"{place}: {'.'.join(path)} {message}")

    def only(self, *known: str) -> Section:
        for key in self.values:
            if key not in known:
                hint = suggestion(key, known) or f" The keys here are: {', '.join(known)}."
                raise self.mistake(f"is no known key.{hint}", key)
        return self

    def get(self, key: str, what: str, is_right: Any, default: Any = _REQUIRED) -> Any:
        """A key's value, which `is_right` must accept. An empty one counts as left out."""
        value = self.values.get(key)
        if value is None and default is _REQUIRED:
            raise self.mistake(f"is missing. It must be {what}.", key)
        if value is not None and not is_right(value):
            shown = repr(value) if isinstance(value, str) else cell_text(cell(value))
            raise self.mistake(f"must be {what}, not {shown[:80]}.", key)
        return default if value is None else value

    def section(self, key: str, default: Any = _REQUIRED) -> Section:
        values = self.get(key, "a mapping of keys", lambda value: isinstance(value, dict), default)
        return Section(self.file, self.document, (*self.path, key), values)

    def text(self, key: str, default: Any = _REQUIRED) -> Any:
        return self.get(key, "text", lambda v: isinstance(v, str) and v and "\0" not in v, default)

    def one_of(self, key: str, choices: Sequence[str], default: Any = _REQUIRED) -> Any:
        what = f"{', '.join(choices[:-1])} or {choices[-1]}" if len(choices) > 1 else choices[0]
        value = self.get(key, what, lambda v: isinstance(v, str) and v.lower() in choices, default)
        return value and value.lower()

    def count(self, key: str, least: int, default: int | None) -> Any:
        what = f"a whole number from {least}"
        return self.get(key, what, lambda value: type(value) is int and value >= least, default)


def are_finite(values: Collection[Any]) -> bool:
    return all(is_number(value) and abs(value) < 1e300 and math.isfinite(value) for value in values)
