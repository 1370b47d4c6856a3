"""The small files beside a run's event files. They are read whole, and not cached."""

from __future__ import annotations

from pathlib import Path
from typing import Any, NamedTuple

from mindinsight.core.diagnostics import Diagnostic
from mindinsight.core.errors import FormatError, reason
from mindinsight.core.files import opened
from mindinsight.core.text import path_text
from mindinsight.formats.event_names import Dialect
from mindinsight.formats.trial_record import read_trial

MOST_BYTES = 4 << 20


class Document(NamedTuple):
    """What a file holds, or else why that is not known."""

    content: Any
    problem: Diagnostic | None = None


def read_document(path: Path, dialect: Dialect) -> Document:
    try:
        data = small_file(path)
        return Document(read_trial(data) if dialect is Dialect.TRIAL else _hyperparameters(data))
    except (OSError, FormatError) as error:
        message = f"The file cannot be read: {reason(error)}."
        return Document(None, Diagnostic(path_text(path), None, message))


def small_file(path: Path) -> bytes:
    """A file's bytes, if there are no more than `MOST_BYTES`."""
    with opened(path) as file:
        data = file.read(MOST_BYTES + 1)
    if len(data) > MOST_BYTES:
        raise FormatError(f"it is larger than the limit of {MOST_BYTES >> 20} MiB")
    return data


def _hyperparameters(data: bytes) -> dict[str, Any]:
    from mindinsight.formats.yaml_document import read_yaml  # Most folders hold no YAML.

    settings = read_yaml(data).value
    if settings is not None and not isinstance(settings, dict):
        raise FormatError("it holds no `name: value` pairs")
    return settings or {}
