"""Pickles of plain data, read without importing or calling anything."""

from __future__ import annotations

import pickle
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, BinaryIO, ClassVar

from mindinsight.core.errors import FormatError
from mindinsight.core.files import opened

_MOST_CLASSES = _MOST_TUPLES = 10_000
_MAKE_TUPLES = pickle.TUPLE + pickle.TUPLE1 + pickle.TUPLE2 + pickle.TUPLE3
_MAKE_TUPLES += pickle.REDUCE + pickle.OBJ + pickle.INST
# The first fills any stated length with zeros. The others use a registry of the whole process.
_REFUSED = pickle.BYTEARRAY8 + pickle.EXT1 + pickle.EXT2 + pickle.EXT4


class Unbuilt(dict[Any, Any]):
    """In place of an object: what its class or function, `name`, would have been given."""

    name = ""
    arguments: tuple[Any, ...] = ()
    state: Any = None
    __hash__ = object.__hash__  # type: ignore[assignment]  # It may be a key, as an enum is.

    def __init__(self, *arguments: Any) -> None:
        self.arguments = arguments

    def __setstate__(self, state: Any) -> None:
        self.state = state

    def extend(self, items: Iterable[Any]) -> None:
        self.update(enumerate(items, len(self)))


def _measuring(load: Callable[[Any], None]) -> Callable[[_Plain], None]:
    def measured(reader: _Plain) -> None:
        load(reader)
        reader.measure(reader.stack[-1])

    return measured


def _refuse(_: _Plain) -> None:
    raise FormatError("it holds a byte array or an extension's code, and is not plain data")


class _Plain(pickle._Unpickler):
    """The reader in Python. That in C takes gigabytes if five bytes name a far slot of its memo."""

    stand_ins: Mapping[str, Any]
    stack: list[Any]
    proto: int
    dispatch: ClassVar[dict[int, Callable[[Any], None]]] = {
        **pickle._Unpickler.dispatch,
        **{code: _measuring(pickle._Unpickler.dispatch[code]) for code in _MAKE_TUPLES},
        **dict.fromkeys(_REFUSED, _refuse),
    }

    def __init__(self, file: BinaryIO) -> None:
        super().__init__(file)
        self.file = file
        self._sizes: dict[int, int] = {}

    def measure(self, made: Any) -> None:
        """Hashing tuples that hold each other twice never ends. Deep ones overflow C's stack."""
        if isinstance(made, tuple):
            inner = (self._sizes.get(id(one), 0) for one in made if isinstance(one, tuple))
            size = self._sizes[id(made)] = 1 + sum(inner)
            if size > _MOST_TUPLES:
                raise FormatError(f"one of its tuples holds more than {_MOST_TUPLES:,} others")

    def find_class(self, module: str, name: str) -> Any:
        """Every opcode that could run code first gets its callable here."""
        if (found := self.stand_ins.get(f"{module}.{name}")) is None:
            # Any text that begins with `c` gets here. A real pickle states its protocol first.
            code = f"{module[:60]}.{name[:60]}" if self.proto else "code"
            raise FormatError(f"it would run {code}, and is not plain data")
        # A function of its own each time, since a pickle can set attributes on it.
        return (lambda *given: found(*given)) if callable(found) else found

    def persistent_load(self, identity: Any) -> Any:
        return identity


class _Inert(_Plain):
    classes: dict[str, type]
    identified: Callable[[Any], Any]

    def find_class(self, module: str, name: str) -> Any:
        if (full := f"{module}.{name}") in self.stand_ins:
            return super().find_class(module, name)
        if len(self.classes) > _MOST_CLASSES:
            raise FormatError(f"it names more than {_MOST_CLASSES:,} classes")
        if full not in self.classes:
            self.classes[full] = type("Unbuilt", (Unbuilt,), {"name": full})
        return self.classes[full]

    def persistent_load(self, identity: Any) -> Any:
        return self.identified(identity)


def read_plain(path: Path) -> Any:
    """Only numbers, texts, bytes, lists, tuples, sets and dictionaries are allowed."""
    with opened(path) as file:
        return read_with_stand_ins(file, {})


def read_with_stand_ins(file: BinaryIO, stand_ins: Mapping[str, Any]) -> Any:
    """Some names are allowed too. Each gives its stand-in, which must only build plain data."""
    (reader := _Plain(file)).stand_ins = stand_ins
    return _loaded(reader)


def read_unbuilt(
    file: BinaryIO, stand_ins: Mapping[str, Any], identified: Callable[[Any], Any]
) -> Any:
    """Any other name gives an `Unbuilt`. `identified` gives what a persistent id stands for."""
    reader = _Inert(file)
    reader.stand_ins, reader.classes, reader.identified = stand_ins, {}, identified
    return _loaded(reader)


def _loaded(reader: _Plain) -> Any:
    try:
        return reader.load()
    except (FormatError, OSError):
        raise
    except Exception:  # noqa: BLE001 - a damaged pickle can raise nearly anything, and be quoted
        raise FormatError(f"it is a damaged pickle (before byte {reader.file.tell():,})") from None
