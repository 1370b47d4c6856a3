"""One recorder's files, as its writer process keeps them, with a count of whatever is lost."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from mindinsight.collect.event_file import EventFile, create_new
from mindinsight.collect.writer_protocol import Report, Target
from mindinsight.core.errors import reason
from mindinsight.core.uploads import Uploader
from mindinsight.formats.gap_records import gap, marked_header
from mindinsight.formats.records import frame

_UPLOAD_SECONDS = 5
_PAUSE_PER_UPLOAD_SECOND = 4  # Slow uploads take at most a fifth of the time.


class Output:
    """An event file, a lineage file and exported tensors. No method raises `OSError`."""

    def __init__(self, target: Target, report: Report, on_progress: Callable[[], None]) -> None:
        self._staging, self._header = Path(target.staging), target.header
        stem, limit = self._staging / target.stem, target.max_file_size
        header = frame(marked_header(target.header))
        self._summary = EventFile(stem, target.suffix, header, limit, on_progress)
        self._lineage = EventFile(stem, "_lineage", b"", limit, on_progress)
        self._summary.name, self._summary.records = report.summary_name, report.summary_records
        self._lineage.name, self._lineage.records = report.lineage_name, report.lineage_records
        self._lost, self._noted = report.lost, report.noted
        self._failures, self._cause = report.failures, report.cause
        self._marked = report.lost - report.noted
        self._uploader = None
        self._upload_lock, self._is_closed = threading.Lock(), threading.Event()
        if target.staging != target.folder:
            self._uploader = Uploader(self._staging, Path(target.folder))
            threading.Thread(target=self._keep_uploading, daemon=True).start()
        self.add_summaries([])

    @property
    def report(self) -> Report:
        return Report(
            self._summary.name,
            self._summary.records,
            self._lineage.name,
            self._lineage.records,
            self._lost,
            self._noted,
            self._failures,
            self._cause,
        )

    def add_summaries(self, records: list[bytes]) -> None:
        if self._append(self._summary, records):
            self._note_losses()
        elif self._lost - self._noted >= 2 * self._marked:
            # Readers index a file anew when its header changes, so that must be rare.
            self._mark_header()

    def add_lineages(self, records: list[bytes]) -> None:
        self._append(self._lineage, records)

    def export(self, name: str, content: bytes) -> None:
        path = self._staging / name
        try:
            create_new(path.parent, path.stem, path.suffix).write_bytes(content)
        except OSError as error:
            self._fail(reason(error), 1)

    def flush(self) -> None:
        self._mark_header()
        self._upload()

    def finish(self, closing: bytes) -> None:
        """Mark the run as finished. Writing may go on afterwards."""
        self._note_losses()
        self._summary.append([closing])
        self._upload()

    def close(self) -> None:
        """The training has ended, or was killed. What cannot be uploaded stays on the disk."""
        self._mark_header()
        self._is_closed.set()
        if self._uploader:
            with self._upload_lock, suppress(OSError):
                self._uploader.finish()

    def _keep_uploading(self) -> None:
        """On a thread of its own, so that a slow bucket does not hold up the local files."""
        pause: float = _UPLOAD_SECONDS
        while not self._is_closed.wait(pause):
            began = time.monotonic()
            self._upload()
            pause = max(_UPLOAD_SECONDS, _PAUSE_PER_UPLOAD_SECOND * (time.monotonic() - began))

    def _upload(self) -> None:
        if self._uploader:
            with self._upload_lock:
                try:
                    self._uploader.upload()
                except OSError as error:
                    self._fail(reason(error), 0)

    def _append(self, file: EventFile, records: list[bytes]) -> bool:
        try:
            if vanished := file.ensure_exists():
                self._fail("its file was deleted or moved", vanished)
        except OSError as failure:
            self._fail(reason(failure), len(records))
            return False
        count, error = file.append(records)
        file.records += count
        if error:
            self._fail(reason(error), len(records) - count)
        return error is None

    def _note_losses(self) -> None:
        """Tell readers what they miss: at this point if there is room, or else in the header."""
        if missing := self._lost - self._noted:
            if self._summary.append([frame(gap(time.time(), missing, self._cause))])[0]:
                self._noted = self._lost
            self._mark_header()

    def _mark_header(self) -> None:
        if (missing := self._lost - self._noted) != self._marked:
            with suppress(OSError):
                cause = self._cause if missing else ""
                self._summary.replace_header(frame(marked_header(self._header, missing, cause)))
                self._marked = missing

    def _fail(self, cause: str, lost: int) -> None:
        if lost:  # The thread that uploads passes 0, and must not race for the count.
            self._lost += lost
        self._failures += 1
        self._cause = cause
