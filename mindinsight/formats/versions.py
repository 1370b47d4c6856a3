"""Our own JSON documents, each of which states the version of its format."""

from __future__ import annotations

from typing import Protocol, TypeVar

import msgspec

from mindinsight.core.errors import FormatError


class _HasVersion(Protocol):
    @property
    def version(self) -> int: ...


Document = TypeVar("Document", bound=_HasVersion)


class Versioned(msgspec.Struct):
    version: int


def check_version(version: int, newest: int) -> None:
    if version > newest:
        raise FormatError("a newer MindInsight wrote it; upgrade MindInsight")


def versioned(text: bytes | bytearray | str, shape: type[Document], newest: int) -> Document:
    """A newer one is refused as that, whatever its shape. A damaged one raises as msgspec does."""
    try:
        document = msgspec.json.decode(text, type=shape, strict=False)
    except msgspec.ValidationError:
        check_version(msgspec.json.decode(text, type=Versioned).version, newest)
        raise
    check_version(document.version, newest)
    return document
