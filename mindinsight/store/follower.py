"""Keeping a store up to date in the background."""

from __future__ import annotations

import logging
import threading
import time

from mindinsight.store.store import Store

_log = logging.getLogger(__name__)

# A full search may take this share of one core. Where the tree is too large for that, it is
# searched less often, and the runs that are being written are still checked at every interval.
_SEARCH_SHARE = 0.015


class Follower:
    """Loads a store, then follows it every `interval` seconds. An interval of 0 loads once."""

    def __init__(self, store: Store, interval: float) -> None:
        self._store = store
        self._interval = interval
        self._next_search = 0.0
        self._stopped = threading.Event()
        self._thread = threading.Thread(target=self._follow, name="mindinsight-follow", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        """Return once the runs in hand are indexed."""
        self._stopped.set()
        self._store.cancel()
        self._thread.join()

    def _follow(self) -> None:
        while True:
            try:
                self._catch_up()
            except Exception:  # noqa: BLE001 - one bad round must not end all following
                _log.exception("Following %s failed.", self._store.base_dir)
            if not self._interval or self._stopped.wait(self._interval):
                return

    def _catch_up(self) -> None:
        if time.monotonic() < self._next_search:
            self._store.check_recent()
        else:
            began = time.thread_time()
            self._store.search()
            self._next_search = time.monotonic() + (time.thread_time() - began) / _SEARCH_SHARE
        self._store.load()
