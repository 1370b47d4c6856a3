"""Message classes for the formats described in proto/.

They live in a private descriptor pool. Generated modules would tie us to one protobuf release
and could clash with MindSpore's or TensorBoard's own. `make generate` rebuilds the descriptors.
"""

from __future__ import annotations

import threading
from functools import cache
from pathlib import Path
from typing import Any

from google.protobuf.message import DecodeError

from mindinsight.core.errors import FormatError

# In pure Python, protobuf shows other threads a class before those of its fields are there.
_MAKING = threading.Lock()


@cache
def _pool() -> Any:
    # A server that starts from its cache may never need these.
    from google.protobuf import descriptor_pb2, descriptor_pool

    compiled = (Path(__file__).parent / "proto" / "descriptors.bin").read_bytes()
    pool = descriptor_pool.DescriptorPool()
    for file in descriptor_pb2.FileDescriptorSet.FromString(compiled).file:
        pool.AddSerializedFile(file.SerializeToString())
    return pool


@cache
def _class_maker() -> Any:
    from google.protobuf import message_factory

    if hasattr(message_factory, "GetMessageClass"):
        return message_factory.GetMessageClass
    factory: Any = message_factory.MessageFactory(_pool())
    return factory.GetPrototype  # protobuf 3.20, which MindSpore 2.0 needs


@cache
def message(name: str) -> Any:
    """The class of a message, by its full name: `ms.Event`."""
    with _MAKING:
        return _class_maker()(_pool().FindMessageTypeByName(name))


def parse(name: str, data: bytes) -> Any:
    """Decode bytes as the named message."""
    try:
        return message(name).FromString(data)
    except (DecodeError, UnicodeDecodeError, RecursionError):  # The last two: in pure Python.
        raise FormatError(f"its bytes are no valid {name.rpartition('.')[2]} message") from None
