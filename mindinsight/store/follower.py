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
    def __init__(self, store: Store) -> None:
        self._store, self._next_search = store, 0.0

    def catch_up(self) -> None:
        store = self._store
        if time.monotonic() < self._next_search and not store.is_remote:
            store.check_recent()
            store.load()
        else:
            began = time.thread_time()
            store.search()
            store.load()
            store.find_profiles()
            self._next_search = time.monotonic() + (time.thread_time() - began) / _SEARCH_SHARE


def follow(store: Store, interval: float) -> None:
    """Load a store, then follow it every `interval` seconds for good. 0 loads once."""
    threading.Thread(target=_follow, args=(store, interval), name="follower", daemon=True).start()


def _follow(store: Store, interval: float) -> None:
    follower = Follower(store)
    while True:
        try:
            follower.catch_up()
        except Exception:  # noqa: BLE001 - one bad round must not end all following
            _log.exception("Following %s failed.", store.base_dir)
        if not interval:
            return
        store.is_watched.clear()
        time.sleep(interval)
        if store.is_remote:  # Each listing costs money.
            store.is_watched.wait()
