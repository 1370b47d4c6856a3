"""The folder of a capture: a manifest, the shaders, each call's counters, and heat maps."""

from __future__ import annotations

import io
import re
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np

from mindinsight.core.errors import FormatError, reason
from mindinsight.core.files import is_inside, opened, write_whole
from mindinsight.core.secrets import masked
from mindinsight.formats.event_names import SHADERS_FILE
from mindinsight.formats.parse_errors import parse_failure
from mindinsight.formats.spirv.module import MOST_BYTES
from mindinsight.formats.text_files import whole_text
from mindinsight.formats.versions import versioned
from mindinsight.model.series import Array
from mindinsight.model.shaders import PLANES, Manifest

VERSION = 1
CALLS_FILE, SHADERS, MAPS = "calls.bin", "shaders", "maps"
_HEADER = struct.Struct("<5I")
_MOST_WORDS = 1 << 28


class CallRecord(NamedTuple):
    """`number` counts a frame's calls of one kind. Over 1 of `runs` could not be told apart."""

    pipeline: int
    frame: int
    number: int
    runs: int
    words: Array

    def packed(self) -> bytes:
        return _HEADER.pack(*self[:4], len(self.words)) + self.words.tobytes()


def write_manifest(folder: Path, manifest: Manifest) -> None:
    write_whole(folder / SHADERS_FILE, msgspec.json.encode(_masked(manifest)))


def read_manifest(folder: Path) -> Manifest:
    try:
        return _masked(versioned(whole_text(folder / SHADERS_FILE), Manifest, VERSION))
    except (msgspec.DecodeError, OSError, UnicodeError, RecursionError) as error:
        raise FormatError(parse_failure(error)) from None


def _masked(manifest: Manifest) -> Manifest:
    return msgspec.structs.replace(manifest, command=masked(manifest.command))


def read_calls(folder: Path) -> Iterator[CallRecord]:
    """It raises FormatError where the file is cut short, after the calls before that."""
    with opened(folder / CALLS_FILE) as file:
        while header := file.read(_HEADER.size):
            *facts, count = _HEADER.unpack(header.ljust(_HEADER.size, b"\xff"))
            if count > _MOST_WORDS or len(data := file.read(4 * count)) < 4 * count:
                raise FormatError("it is cut short, or damaged")
            yield CallRecord(facts[0], facts[1], facts[2], facts[3], np.frombuffer(data, "<u4"))


def _content(folder: Path, part: str, name: str) -> bytes:
    path = folder / part / name
    if not re.fullmatch(r"[\w-]+\.\w+", name, re.ASCII) or not is_inside(path, folder):
        raise FormatError(f"{name!r} is no name of one of its files")
    try:
        with opened(path) as file:
            return file.read(MOST_BYTES + 1)
    except OSError as error:
        raise FormatError(reason(error)) from None


def read_shader(folder: Path, digest: str) -> bytes:
    return _content(folder, SHADERS, f"{digest}.spv")


def read_maps(folder: Path, name: str) -> Array:
    """As (planes, rows, columns)."""
    file = io.BytesIO(_content(folder, MAPS, name))
    try:
        np.lib.format.read_magic(file)  # type: ignore[no-untyped-call]
        shape, _, dtype = np.lib.format.read_array_header_1_0(file)  # type: ignore[no-untyped-call]
        if dtype != "<u8" or len(shape) != 3 or shape[0] != len(PLANES) or min(shape) < 1:
            raise FormatError("it holds no heat maps")
        return np.frombuffer(file.read(), dtype).reshape(shape)
    except (FormatError, ValueError, SyntaxError) as error:
        cause = parse_failure(error, "it is no .npy file, or a damaged one")
        raise FormatError(f"{name} cannot be read: {cause}") from None
