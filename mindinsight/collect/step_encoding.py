"""Turning a step's prepared values into messages for the writer process."""

from __future__ import annotations

import io
from typing import Any

import numpy as np

from mindinsight.collect.values import LINEAGE_FIELDS
from mindinsight.collect.writer_protocol import Command
from mindinsight.core.text import file_stem
from mindinsight.formats import gap_records, lineage_encoding, mindspore_encoding
from mindinsight.formats.records import frame

Values = dict[tuple[str, str], Any]
"""Prepared values by plugin and name."""

_OWN_RECORD = frozenset({"origin", "gap", "restart", "graph", *LINEAGE_FIELDS})


def messages_of(
    step: int, wall_time: float, values: Values, export_folder: str | None
) -> list[tuple[Command, bytes]]:
    """With an `export_folder`, tensors are also saved there as `.npy` files."""
    messages, summary_values = [], []
    for (plugin, name), content in values.items():
        if plugin in _OWN_RECORD:
            command = Command.LINEAGE if plugin in LINEAGE_FIELDS else Command.SUMMARY
            messages.append((command, frame(_record(step, wall_time, plugin, name, content))))
            continue
        summary_values.append((plugin, name, content))
        if plugin == "tensor" and export_folder:
            path = f"{export_folder}/{file_stem(name)}_{step}.npy"
            messages.append((Command.EXPORT, path.encode() + b"\0" + _npy(content.values)))
    if summary_values:
        record = mindspore_encoding.summary(wall_time, step, summary_values)
        messages.append((Command.SUMMARY, frame(record)))
    return messages


def _record(step: int, wall_time: float, plugin: str, name: str, content: Any) -> bytes:
    if plugin == "origin":
        return mindspore_encoding.origin(wall_time, step, content)
    if plugin == "gap":
        return gap_records.gap(wall_time, content, name)
    if plugin == "restart":
        return mindspore_encoding.restart(wall_time, step)
    if plugin == "graph":
        return mindspore_encoding.graph(wall_time, step, name, content)
    return lineage_encoding.record(wall_time, LINEAGE_FIELDS[plugin], content)


def _npy(array: Any) -> bytes:
    file = io.BytesIO()
    np.save(file, array)
    return file.getvalue()
