"""Comparing the dumps at two paths, or two of a server's."""

from __future__ import annotations

import os
from collections.abc import Callable, Collection, Hashable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from mindinsight.accuracy.comparison.comparing import Record, Selection, Task, compared
from mindinsight.accuracy.comparison.comparison import Comparison
from mindinsight.accuracy.comparison.mapping import DEFAULT_FILE, NameMapping, read_mapping
from mindinsight.core.errors import FormatError, InvalidValueError, NotFoundError
from mindinsight.core.files import expanded, is_file, status
from mindinsight.core.settings import DEFAULT_DEBUGGER_MEMORY_MB
from mindinsight.core.text import suggestion
from mindinsight.debugger import library
from mindinsight.debugger.dump import FileDump
from mindinsight.store.cache import Cache
from mindinsight.store.discovery import FoundDump
from mindinsight.store.shelf import Shelf
from mindinsight.store.store import Store

Report = Callable[[float], None]

RECORD_VERSION = 1
_KEPT = 2


def compare(
    target: str | os.PathLike[str],
    golden: str | os.PathLike[str],
    *,
    noise: str | os.PathLike[str] | None = None,
    mapping: str | os.PathLike[str] | None = None,
    steps: Collection[int] | None = None,
    ranks: Collection[int] | None = None,
    workspace: str | os.PathLike[str] | None = None,
    progress: Report = lambda _: None,
) -> Comparison:
    """Find the first call at which two dumps differ by more than rounding.

    >>> compare("dumps/port", "dumps/reference").first_divergence.name

    Args:
        target: The dump in doubt, or one of msprobe's steps, ranks or `dump.json` files.
        golden: The dump that is trusted.
        noise: A second golden run. Differences like those between the two are no fault.
        mapping: A YAML file of names. By default it is the target's `mapping.yaml`, if it has one.
        steps: Only these of the target's.
        ranks: Only these of the target's.
        workspace: The folder for the cache.
        progress: It is called with the share that is done.
    """
    ours, theirs = (_selected(path, workspace) for path in (target, golden))
    second = None if noise is None else _selected(noise, workspace)
    names = read_mapping(expanded(mapping)) if mapping else _own_mapping(ours.dump.folder)
    record = _worked_out(Task(ours, theirs, second, names, steps, ranks), progress)
    return Comparison(record, tuple(os.fspath(one) for one in (target, golden, noise) if one))


def _selected(path: str | os.PathLike[str], workspace: str | os.PathLike[str] | None) -> Selection:
    within = expanded(path).resolve()
    folder = within.parent if within.is_file() and within.suffix in (".json", ".pkl") else path
    dump = library.find_one(folder, DEFAULT_DEBUGGER_MEMORY_MB, workspace)
    inside = [
        key
        for key, place in dump.places.items()
        if any(own.resolve().is_relative_to(within) for own in place.paths)
    ]
    return Selection(dump, inside or dump.keys)


def _own_mapping(folder: Path) -> NameMapping:
    path = folder / DEFAULT_FILE
    return read_mapping(path) if path.is_file() else NameMapping()


def _worked_out(task: Task, report: Report) -> Record:
    sides = [side for side in (task.target, task.golden, task.noise) if side]
    unread = [one for dump, keys in sides for one in dump.unread() if (one.step, one.rank) in keys]
    share = 0.5 if unread else 0
    library.read_all(unread, task.target.dump.cache, lambda done: report(done * share))
    for side in sides:
        # A target without calls is merely incomplete, unless that is because it is damaged.
        if side is not task.target or any(side.dump.frame(*key).problems for key in side.keys[:1]):
            library.with_calls(side.dump)
    return compared(task, lambda done: report(share + done * (1 - share)))


class Chosen(NamedTuple):
    """Some of a server's dumps."""

    target: FoundDump
    golden: FoundDump
    noise: FoundDump | None = None


def name_of(*dumps: str) -> str:
    return msgspec.json.encode(dumps).decode()


class _Choices(Mapping[str, Chosen]):
    """A choice's name is a JSON list of two or three dumps' names."""

    def __init__(self, dumps: Mapping[str, FoundDump]) -> None:
        self._dumps = dumps

    def __getitem__(self, name: str) -> Chosen:
        try:
            names = msgspec.json.decode(name, type=list[str])
        except msgspec.DecodeError:
            names = []
        if len(names) not in (2, 3):
            raise InvalidValueError('A comparison is named like ["target", "golden"].')
        for own in (own for own in names if own not in self._dumps):
            raise NotFoundError(f"There is no dump {own!r}.{suggestion(own, self._dumps)}")
        return Chosen(*(self._dumps[own] for own in names))

    def get(self, name: str, default: Any = None) -> Chosen:
        return self[name]

    def __iter__(self) -> Iterator[str]:
        return iter(())

    def __len__(self) -> int:
        return 0


class Comparisons(Shelf[Chosen, Comparison]):
    """A server's comparisons."""

    def __init__(self, store: Store, memory_mb: int) -> None:
        super().__init__(store, "comparison", kept=_KEPT, at_once=1)
        self._memory_mb = memory_mb

    @property
    def found(self) -> Mapping[str, Chosen]:
        return _Choices(self._store.dumps)

    def refusal(self, found: Chosen, cause: str) -> FormatError:
        names = f"{found.target.name} and {found.golden.name}"
        return FormatError(f"{names} cannot be compared: {cause.rstrip('.')}.")

    def _state(self, found: Chosen) -> Hashable:
        mapping = Path(found.target.root.path, DEFAULT_FILE)
        return "comparison", RECORD_VERSION, found, is_file(mapping) and status(mapping)

    def _cached(self, found: Chosen, cache: Cache) -> Comparison | None:
        record: Record | None = cache.read_entry(self._state(found), Record)
        return Comparison(record, tuple(one.name for one in found if one)) if record else None

    def _importer(self, found: Chosen, cache: Cache) -> tuple[Callable[..., None], tuple[Any, ...]]:
        return _compare_into, (found, self._state(found), cache, self._memory_mb)


def _compare_into(
    chosen: Chosen, identity: Hashable, cache: Cache, memory_mb: int, report: Report
) -> None:
    def whole(found: FoundDump) -> Selection:
        return Selection(dump := FileDump(found.name, found.root, cache, memory_mb), dump.keys)

    target, noise = whole(chosen.target), whole(chosen.noise) if chosen.noise else None
    task = Task(target, whole(chosen.golden), noise, _own_mapping(target.dump.folder))
    cache.write_entry(identity, msgspec.msgpack.encode(_worked_out(task, report)))
