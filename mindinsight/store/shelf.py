"""What a server has imported. Each thing is imported by a job when it is first asked for."""

from __future__ import annotations

import os
import tempfile
import threading
from abc import ABC, abstractmethod
from collections import OrderedDict
from collections.abc import Callable, Hashable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, Generic, TypeVar

from mindinsight.core.errors import FormatError, NotFoundError
from mindinsight.core.files import make_private_folder
from mindinsight.core.jobs import Job
from mindinsight.core.text import suggestion
from mindinsight.store.cache import Cache
from mindinsight.store.store import Store

Found = TypeVar("Found")
Ready = TypeVar("Ready")

_ATTEMPTS = 3


def is_writable(folder: Path) -> bool:
    with suppress(OSError):
        make_private_folder(folder)
    return os.access(folder, os.W_OK | os.X_OK) and folder.is_dir()


class Shelf(ABC, Generic[Found, Ready]):
    """It keeps the last few open. `noun` names what it holds."""

    def __init__(self, store: Store, noun: str, kept: int, at_once: int) -> None:
        self._store, self._noun, self._most_kept = store, noun, kept
        self._kept: OrderedDict[Hashable, Ready] = OrderedDict()
        self._jobs: dict[str, tuple[Hashable, Job]] = {}
        self._slots = threading.Semaphore(at_once)
        self._lock = threading.Lock()
        self._spare: tempfile.TemporaryDirectory[str] | None = None

    @property
    @abstractmethod
    def found(self) -> Mapping[str, Found]: ...

    @abstractmethod
    def refusal(self, found: Found, cause: str) -> FormatError: ...

    @abstractmethod
    def _state(self, found: Found) -> Hashable:
        """It changes whenever one of its files does."""

    @abstractmethod
    def _cached(self, found: Found, cache: Cache) -> Ready | None: ...

    @abstractmethod
    def _importer(self, found: Found, cache: Cache) -> tuple[Callable[..., None], tuple[Any, ...]]:
        """What a job calls, and with which arguments, to fill the cache."""

    def _is_sound(self, ready: Ready) -> bool:
        return True

    def prepare(self, name: str, again: bool = False) -> Ready | Job:
        """It, if it is ready. `again` restarts an import that was cancelled or failed."""
        if (found := self.found.get(name)) is None:
            hint = suggestion(name, self.found)
            raise NotFoundError(f"There is no {self._noun} {name!r}.{hint}")
        with self._lock:
            state = self._state(found)
            if (ready := self._kept.get(state)) is not None and self._is_sound(ready):
                self._kept.move_to_end(state)
                return ready
            known, job = self._jobs.get(name, (None, None))
            if job and known == state and job.state != "done":
                if not (again and job.finished.is_set()):
                    return job
            elif job:
                job.cancel()  # Its files have changed since, unless it is done.
            if (ready := self._cached(found, cache := self._cache())) is not None:
                return self._keep(name, state, ready)
            function, arguments = self._importer(found, cache)
            self._jobs[name] = state, (job := Job(self._slots, function, *arguments))
            return job

    def open(self, name: str) -> Ready:
        """Waits for the import. Files that change cancel it, and the next takes its place."""
        attempts = 0
        while isinstance(ready := self.prepare(name), Job):
            if (attempts := attempts + 1) > _ATTEMPTS:
                raise self.failure(name, ready)
            ready.finished.wait()
        return ready

    def failure(self, name: str, job: Job) -> FormatError:
        cause = "its import was cancelled" if job.state == "cancelled" else "it keeps changing"
        return self.refusal(self.found[name], job.error or cause)

    def cancel(self, name: str) -> None:
        if known := self._jobs.get(name):
            known[1].cancel()

    def _cache(self) -> Cache:
        if is_writable(self._store.cache.profile_folder):
            return self._store.cache
        self._spare = self._spare or tempfile.TemporaryDirectory()
        return Cache(Path(self._spare.name), 0)

    def _keep(self, name: str, state: Hashable, ready: Ready) -> Ready:
        self._kept[state] = ready
        while len(self._kept) > self._most_kept:
            self._kept.popitem(last=False)
        if self._jobs.pop(name, None):
            self._store.trim_cache()
        return ready
