"""What `torch.save` writes: a zip, or before PyTorch 1.6 a row of pickles and storages."""

from __future__ import annotations

import io
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO

from mindinsight.core.errors import FormatError
from mindinsight.formats.checkpoints.contents import Checkpoint, Saved
from mindinsight.formats.dumps import arrays
from mindinsight.formats.plain_pickle import Unbuilt, read_unbuilt

Storages = dict[str, tuple[int, int]]
"""Where each begins and ends, by its key."""

_OLD_MAGIC = (0x1950A86A20F9469CFC6C).to_bytes(10, "little")
_MOST_PICKLE, _MOST_VALUES, _MOST_DEPTH = 256 << 20, 1_000_000, 100
_PLAIN = (str, int, float, type(None))
_MODULE_PARTS = ("_parameters", "_buffers", "_modules")


def _ordered(pairs: Any = ()) -> Unbuilt:
    """A state dictionary has attributes too, which a plain one could not take."""
    (found := Unbuilt()).update(pairs)
    return found


_STAND_INS = {
    **arrays.TORCH_STAND_INS,
    "collections.OrderedDict": _ordered,
    "torch._utils._rebuild_tensor": arrays.TORCH_STAND_INS["torch._utils._rebuild_tensor_v2"],
    "torch._utils._rebuild_parameter_with_state": lambda *given: given[0],
    "torch._tensor._rebuild_from_type_v2": lambda rebuild, _, given, __: rebuild(*given),
}


def is_torch(head: bytes) -> bool:
    return head.startswith(b"PK\3\4") or _OLD_MAGIC in head


def read(path: Path, file: BinaryIO, into: Checkpoint) -> None:
    try:
        content, storages = (_zipped if file.read(2) == b"PK" else _old)(file)
        for count, (name, value) in enumerate(_leaves(content, "", ())):
            if count > _MOST_VALUES:
                raise FormatError(f"it holds more than {_MOST_VALUES:,} values")
            _add(into, name or "tensor", value, path, storages)
    except (*arrays.TORCH_DAMAGE, ValueError, NotImplementedError, RuntimeError):
        raise FormatError("it is cut short or damaged, or torch.save did not write it") from None


def _add(into: Checkpoint, name: str, value: Any, path: Path, storages: Storages) -> None:
    if isinstance(value, arrays.TorchView) and isinstance(value.storage[1], str):
        start, end = storages[value.storage[2]]
        try:
            into.tensors[name] = Saved.of(arrays.checked(value.layout(path, start), end))
        except FormatError as error:
            into.skip(name, error)
    elif isinstance(value, _PLAIN) or _is_plain_list(value):
        into.settings[name] = list(value) if isinstance(value, tuple) else value
    elif isinstance(value, type) and issubclass(value, Unbuilt):
        into.settings[name] = value.name
    elif isinstance(value, Unbuilt) and _is_plain_list(value.arguments) and value.state is None:
        into.settings[name] = f"{value.name}({', '.join(map(repr, value.arguments))})"
    elif isinstance(value, (Unbuilt, arrays.TorchView)):
        into.skip(name, "only running the pickle would rebuild it")


def _is_plain_list(value: Any) -> bool:
    return type(value) in (list, tuple) and all(isinstance(item, _PLAIN) for item in value)


def _leaves(value: Any, name: str, outer: tuple[int, ...]) -> Iterator[tuple[str, Any]]:
    if id(value) in outer or len(outer) > _MOST_DEPTH:
        yield name, Ellipsis  # It still counts toward the limit.
    elif parts := _parts(value):
        for key, part in parts.items():
            own = key if isinstance(key, _PLAIN) else "?"
            yield from _leaves(part, f"{name}.{own}" if name else str(own), (*outer, id(value)))
    else:
        yield name, value


def _parts(value: Any) -> dict[Any, Any]:
    """A whole module gives the names of its state dictionary."""
    if isinstance(value, Unbuilt) and not value and isinstance(state := value.state, dict):
        if _MODULE_PARTS[0] not in state:
            return state
        named = (pair for part in _MODULE_PARTS for pair in state[part].items())
        return {name: part for name, part in named if part is not None}
    if type(value) in (list, tuple) and not _is_plain_list(value):
        return dict(enumerate(value))
    return value if isinstance(value, dict) else {}


def _zipped(file: BinaryIO) -> tuple[Any, Storages]:
    with zipfile.ZipFile(file) as archive:
        members = arrays.torch_members(archive)
    if members["data.pkl"].file_size > _MOST_PICKLE:
        raise FormatError(f"its pickle is larger than {_MOST_PICKLE >> 20} MiB")
    if "byteorder" in members and _member(file, members["byteorder"], 3) == b"big":
        raise FormatError("a big-endian machine wrote it")
    storages = {
        name.removeprefix("data/"): (start, start + member.file_size)
        for name, member in members.items()
        if name.startswith("data/") and (start := arrays.member_start(file, member))
    }
    pickled = io.BytesIO(_member(file, members["data.pkl"], _MOST_PICKLE))
    return read_unbuilt(pickled, _STAND_INS, lambda identity: identity), storages


def _member(file: BinaryIO, member: zipfile.ZipInfo, most: int) -> bytes:
    file.seek(arrays.member_start(file, member))
    return file.read(min(member.file_size, most))


def _old(file: BinaryIO) -> tuple[Any, Storages]:
    """Three pickles of a header, the content and the storages' keys. Then each, with its length."""
    types, storages, size = {}, {}, file.seek(0, io.SEEK_END)

    def identified(identity: Any) -> Any:
        if identity[0] == "module":
            return identity[1]
        types[identity[2]] = identity[1]
        return identity

    file.seek(0)
    *_, content, keys = (read_unbuilt(file, _STAND_INS, identified) for _ in range(5))
    for key in keys:
        length = int.from_bytes(file.read(8), "little") * arrays.numpy_type(types[key]).itemsize
        if file.tell() + length > size:
            raise FormatError("it is cut short")
        storages[key] = file.tell(), file.seek(length, io.SEEK_CUR)
    return content, storages
