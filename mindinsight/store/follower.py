"""Keeping a store up to date in the background."""

from __future__ import annotations

import logging
import math
import threading
import time
from collections.abc import Callable

from mindinsight.store.store import Store

_log = logging.getLogger(__name__)

# Searching a tree in which nothing has changed may take this fraction of one core. A tree that is
# too large for that is searched less often, or as soon as a likely place for a new run changes.
# The runs that are being written are still checked at every interval.
_SEARCH_FRACTION = 0.015
_MAX_PROFILE_PAUSE_SECONDS = 30
# How long a round waits for the last runs that are being indexed. They go on in the background.
_PATIENCE_SECONDS = 1


class Follower:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._next_search = self._next_profile_search = 0.0
        self._has_searched = False

    def catch_up(self) -> None:
        self.catch_up_with_runs()
        self.catch_up_with_profiles()

    def catch_up_with_runs(self, patience: float = math.inf) -> None:
        store = self._store
        if store.is_remote or time.monotonic() >= self._next_search or store.has_new_entries():
            began = time.thread_time()
            store.search()
            routine = time.thread_time() - began - store.listing_seconds
            self._next_search = time.monotonic() + routine / _SEARCH_FRACTION
            self._has_searched = True
        else:
            store.check_recent()
        store.load(patience=patience)

    def catch_up_with_profiles(self) -> None:
        """This opens every new JSON file, which takes long beside a data set."""
        if self._has_searched and (began := time.monotonic()) >= self._next_profile_search:
            self._has_searched = False
            self._store.find_profiles()
            pause = (time.monotonic() - began) / _SEARCH_FRACTION
            self._next_profile_search = began + min(pause, _MAX_PROFILE_PAUSE_SECONDS)


def follow(store: Store, interval: float) -> None:
    """Load a store, then follow it every `interval` seconds for good. 0 loads once."""
    follower, has_caught_up = Follower(store), threading.Event()

    def follow_runs() -> None:
        while True:
            _attempt(store, lambda: follower.catch_up_with_runs(_PATIENCE_SECONDS))
            has_caught_up.set()
            if not interval:
                return
            store.is_watched.clear()
            time.sleep(interval)
            if store.is_remote:  # Each listing costs money.
                store.is_watched.wait()

    def follow_profiles() -> None:
        while has_caught_up.wait():
            has_caught_up.clear()
            _attempt(store, follower.catch_up_with_profiles)
            if not interval:
                return

    for work in (follow_runs, follow_profiles):
        threading.Thread(target=work, name=work.__name__, daemon=True).start()


def _attempt(store: Store, work: Callable[[], None]) -> None:
    try:
        work()
    except Exception:  # noqa: BLE001 - one bad round must not end all following
        _log.exception("Following %s failed.", store.base_dir)
