"""Encoding steps and writing them to a folder, keeping count of whatever is lost."""

from __future__ import annotations

import logging
import time
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from mindinsight.collect.event_file import EventFile
from mindinsight.collect.options import Destination
from mindinsight.collect.values import LINEAGE_FIELDS
from mindinsight.core.errors import WriteError, reason
from mindinsight.core.text import counted, file_stem
from mindinsight.formats import lineage_encoding, mindspore_encoding
from mindinsight.frameworks.mindspore import loaded_version

_log = logging.getLogger("mindinsight")


class Step(NamedTuple):
    """What one call of `record` hands over: prepared values by plugin and name."""

    step: int
    wall_time: float
    values: dict[tuple[str, str], Any]


class Output:
    """A summary file, a lineage file and exported tensors. No method raises."""

    def __init__(self, destination: Destination, warns: bool) -> None:
        header = mindspore_encoding.header(time.time(), loaded_version())
        self.summary = EventFile(destination, destination.suffix, header)
        self.lost = 0
        self.error: WriteError | None = None
        """The latest failure, until someone takes it."""
        self._lineage = EventFile(destination, "_lineage", None)
        self._destination = destination
        self._export_folder = destination.folder / f"export_{int(time.time())}" / "tensor"
        self._warns = warns
        self._written = {self.summary: 0, self._lineage: 0}
        self._cause = ""
        self._lost_in_file = self._lost_in_log = 0
        self._is_open = True
        self._append(self.summary, [])

    def write(self, steps: Iterable[Step]) -> None:
        summaries: list[bytes] = []
        lineages: list[bytes] = []
        for step in steps:
            try:
                self._encode(step, summaries, lineages)
            except Exception as error:  # noqa: BLE001 - recording must never end a training
                self._lose(1, f"step {step.step} could not be encoded: {reason(error)}")
        for file, payloads in ((self.summary, summaries), (self._lineage, lineages)):
            if payloads:
                self._is_open = True
                self._append(file, payloads)

    def finish(self) -> None:
        """Mark the file as finished, and report losses. Writing may go on afterwards."""
        if self._is_open and self.summary.path.exists():
            self._note_losses()
            self.summary.append([mindspore_encoding.closing(time.time())])
        self._is_open = False
        if self._warns and self.lost > self._lost_in_log:
            self._lost_in_log = self.lost
            lost = counted(self.lost, "record")
            _log.warning("MindInsight lost %s for %s in all.", lost, self._destination.folder)

    def _encode(self, step: Step, summaries: list[bytes], lineages: list[bytes]) -> None:
        values = []
        for (plugin, name), content in step.values.items():
            if plugin in LINEAGE_FIELDS:
                field = LINEAGE_FIELDS[plugin]
                lineages.append(lineage_encoding.record(step.wall_time, field, content))
            elif plugin == "origin":
                summaries.append(mindspore_encoding.origin(step.wall_time, step.step, content))
            elif plugin == "gap":
                summaries.append(mindspore_encoding.gap(step.wall_time, content, name))
            elif plugin == "restart":
                summaries.append(mindspore_encoding.restart(step.wall_time, step.step))
            elif plugin == "graph":
                summaries.append(mindspore_encoding.graph(step.wall_time, step.step, name, content))
            else:
                values.append((plugin, name, content))
            if plugin == "tensor" and self._destination.exports_tensors:
                self._export(f"{file_stem(name)}_{step.step}.npy", content.values)
        if values:
            summaries.append(mindspore_encoding.summary(step.wall_time, step.step, values))

    def _export(self, name: str, array: Any) -> None:
        try:
            self._export_folder.mkdir(parents=True, exist_ok=True)
            np.save(self._export_folder / name, array)
        except OSError as error:
            self._lose(1, reason(error))

    def _append(self, file: EventFile, payloads: list[bytes]) -> None:
        try:
            if file.ensure_exists():
                self._lose(self._written[file], "its file was deleted or moved")
                self._written[file] = 0
        except OSError as failure:
            self._lose(len(payloads), reason(failure))
            return
        count, error = file.append(payloads)
        self._written[file] += count
        if error:
            self._lose(len(payloads) - count, reason(error))
        elif file is self.summary:
            self._note_losses()

    def _note_losses(self) -> None:
        """Tell readers of the file what they are missing."""
        if missing := self.lost - self._lost_in_file:
            note = mindspore_encoding.gap(time.time(), missing, self._cause)
            if self.summary.append([note])[0]:
                self._lost_in_file = self.lost

    def _lose(self, count: int, cause: str) -> None:
        self.lost += count
        self.error = WriteError(
            f"MindInsight cannot record into {self._destination.folder}: {cause}."
        )
        if self._warns and not self._cause:
            _log.warning("%s The training goes on, and recording resumes when it can.", self.error)
        self._cause = cause
