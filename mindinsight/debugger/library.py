"""Finding dumps, and reading each of their steps once."""

from __future__ import annotations

import os
from collections.abc import Callable, Hashable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from mindinsight.core.diagnostics import possible_causes
from mindinsight.core.errors import FormatError, InvalidValueError, NotFoundError
from mindinsight.core.files import is_remote
from mindinsight.core.text import path_text
from mindinsight.debugger.dump import FileDump, cached_frame
from mindinsight.debugger.review import Review
from mindinsight.formats.dumps.own import is_previous
from mindinsight.formats.dumps.places import Place
from mindinsight.store.cache import Cache
from mindinsight.store.discovery import FoundDump
from mindinsight.store.shelf import Shelf
from mindinsight.store.store import Store, unloaded_store

_THREADS = 4


def read_all(places: Sequence[Place], cache: Cache, report: Callable[[float], None]) -> None:
    """Reading and summing release the interpreter lock, so threads use the cores."""
    with ThreadPoolExecutor(min(os.cpu_count() or 1, _THREADS)) as pool:
        for done, _ in enumerate(pool.map(lambda one: bool(cached_frame(one, cache)), places), 1):
            report(done / len(places))


def find(
    path: str | os.PathLike[str], memory_mb: int, workspace: str | os.PathLike[str] | None = None
) -> list[FileDump]:
    """The dumps in or below a folder, not yet read. There is at least one.

    An earlier dump that is kept within a later one is found only by its own path.
    """
    if is_remote(path):
        raise InvalidValueError("A dump cannot be read from object storage. Download it first.")
    store = unloaded_store(path, workspace)
    if not store.dumps:
        raise NotFoundError(
            f"There is no dump in {path_text(store.base_dir)}. It looked for the folders of "
            "mindinsight.capture, MindSpore's rank_*/NET/GRAPH/STEP, and msprobe's dump.json."
            + possible_causes(store.diagnostics)
        )
    dumps = [FileDump(one.name, one.root, store.cache, memory_mb) for one in store.dumps.values()]
    folders = {dump.folder for dump in dumps}
    return [
        dump for dump in dumps if not (is_previous(dump.folder) and dump.folder.parent in folders)
    ]


def loaded(dump: FileDump, report: Callable[[float], None] = lambda _: None) -> FileDump:
    """It has some call."""
    read_all(dump.unread(), dump.cache, report)
    return with_calls(dump)


def find_one(
    path: str | os.PathLike[str], memory_mb: int, workspace: str | os.PathLike[str] | None = None
) -> FileDump:
    """The one dump in or below a folder, not yet read."""
    if len(found := find(path, memory_mb, workspace)) > 1:
        names = ", ".join(repr(dump.name) for dump in found[:10])
        raise InvalidValueError(
            f"{path_text(path)} holds the dumps {names}. Give the folder of one."
        )
    return found[0]


def open_dump(
    path: str | os.PathLike[str], memory_mb: int, workspace: str | os.PathLike[str] | None = None
) -> FileDump:
    return loaded(find_one(path, memory_mb, workspace))


def with_calls(dump: FileDump) -> FileDump:
    if not any(frame.calls for frame in dump.frames()):
        causes = [str(one) for one in dump.diagnostics[:1]] or ["It has no call."]
        raise FormatError(f"The dump {dump.name} cannot be shown. {causes[0]}")
    return dump


class Dumps(Shelf[FoundDump, Review]):
    """A server's dumps. Each of the `sessions` that stay open may use `memory_mb`."""

    def __init__(self, store: Store, sessions: int, memory_mb: int) -> None:
        super().__init__(store, "dump", kept=sessions, at_once=1)
        self._memory_mb = memory_mb

    @property
    def found(self) -> Mapping[str, FoundDump]:
        return self._store.dumps

    def refusal(self, found: FoundDump, cause: str) -> FormatError:
        return FormatError(f"The dump {found.name} cannot be shown: {cause.rstrip('.')}.")

    def _state(self, found: FoundDump) -> Hashable:
        return found

    def _cached(self, found: FoundDump, cache: Cache) -> Review | None:
        """A training that is still dumping must not keep its dump shut, so a few steps may lack."""
        dump = FileDump(found.name, found.root, cache, self._memory_mb)
        steps = dump.steps
        is_ready = all(place.step == steps[-1] > steps[0] for place in dump.unread())
        return Review(with_calls(dump)) if is_ready else None

    def _importer(
        self, found: FoundDump, cache: Cache
    ) -> tuple[Callable[..., None], tuple[Any, ...]]:
        return read_all, (FileDump(found.name, found.root, cache, 0).unread(), cache)
