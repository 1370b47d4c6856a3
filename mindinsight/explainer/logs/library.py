"""Opening a run's logs. A server keeps the last few, and reads only what they have gained."""

from __future__ import annotations

import threading
from collections import OrderedDict
from pathlib import Path

from mindinsight.core.errors import NotFoundError
from mindinsight.core.text import path_text
from mindinsight.explainer.logs.explanations import Explanations
from mindinsight.explainer.logs.index import LogIndex
from mindinsight.store.discovery import EventFile
from mindinsight.store.run import Run

_KEPT = 4


class Logs:
    def __init__(self) -> None:
        self._kept: OrderedDict[Path, tuple[EventFile, LogIndex, Explanations]] = OrderedDict()
        self._lock = threading.Lock()

    def open(self, run: Run, log: str | None = None) -> Explanations:
        """By default the newest."""
        logs = run.explanation_logs
        name = next((name for name in logs if not log or path_text(name) == log), None)
        if name is None:
            sought = f"log {log!r}" if log else "file that ends in _explain"
            raise NotFoundError(f"The run {run.name!r} has no {sought}.")
        with self._lock:
            known = self._kept.pop(path := run.path / name, None)
            if known is None or known[0] != logs[name]:
                index = (known[1] if known else LogIndex(path)).extended()
                known = logs[name], index, Explanations(run.name, index)
            self._kept[path] = known
            while len(self._kept) > _KEPT:
                self._kept.popitem(last=False)
        return known[2]
