"""Reading what TensorBoard's HParams plug-in records."""

from __future__ import annotations

from functools import partial
from typing import Any

from mindinsight.core.text import decoded
from mindinsight.formats.entries import Entry
from mindinsight.formats.wire import parse
from mindinsight.model.series import Kind

TAG = "hparams"


def hparams_entry(content: bytes) -> Entry | None:
    """A session's values. The plug-in's other records only declare names, or mark its end."""
    record = parse("tb.HParams", content)
    if not record.HasField("session_start"):
        return None
    return Entry(Kind.LINEAGE, TAG, partial(_settings, record.session_start))


def _settings(source: Any) -> dict[str, Any]:
    # The order of a protobuf map is arbitrary.
    values = {decoded(item.name): _value(item.setting) for item in source.items}
    return {name: values[name] for name in sorted(values)}


def _value(setting: Any) -> Any:
    kind = setting.WhichOneof("kind")
    if kind == "number":  # The format has no integers.
        number: float = setting.number
        return int(number) if number.is_integer() and abs(number) <= 2**53 else number
    if kind == "text":
        return decoded(setting.text)
    if kind == "settings":
        return _settings(setting.settings)
    if kind == "list":
        return [_value(item) for item in setting.list.items]
    return setting.flag if kind == "flag" else None
