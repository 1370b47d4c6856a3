"""The last hour of a machine's hardware."""

from __future__ import annotations

import logging
import threading
import time
from collections import deque
from dataclasses import replace
from typing import TYPE_CHECKING

from mindinsight.model.hardware import Hardware

if TYPE_CHECKING:
    from mindinsight.monitor.sampler import Sampler

_log = logging.getLogger(__name__)

KEPT_SECONDS = 3600
WATCHED_INTERVAL, IDLE_INTERVAL = 2, 10


class Monitor:
    """Takes a look whenever it is asked and the last one is old. `follow` fills the pauses."""

    def __init__(self, folder: str) -> None:
        self._folder = folder
        self._sampler: Sampler | None = None
        self._looks: deque[Hardware] = deque()
        self._lock = threading.Lock()

    def follow(self) -> None:
        threading.Thread(target=self._follow, name="monitor", daemon=True).start()

    def current(self, most_age: float = WATCHED_INTERVAL) -> Hardware:
        with self._lock:
            if not self._looks or not 0 <= time.time() - self._looks[-1].time < 0.9 * most_age:
                self._look()
            return self._looks[-1]

    def since(self, moment: float) -> list[Hardware]:
        """The looks after a time, up to the present. Only the last has `cpu_times`."""
        self.current()
        with self._lock:
            return [look for look in self._looks if look.time > moment]

    def _look(self) -> None:
        from mindinsight.monitor.sampler import Sampler  # NVML is not needed to start serving.

        self._sampler = self._sampler or Sampler(self._folder)
        look = self._sampler.look()
        if self._looks:
            self._looks[-1] = replace(self._looks[-1], cpu_times=())  # Most of a look's size.
        self._looks.append(look)
        while self._looks[0].time < look.time - KEPT_SECONDS:
            self._looks.popleft()

    def _follow(self) -> None:
        while True:
            time.sleep(IDLE_INTERVAL)
            try:
                self.current(IDLE_INTERVAL)
            except Exception:  # noqa: BLE001 - one bad look must not end the history
                _log.exception("Looking at the hardware failed.")
