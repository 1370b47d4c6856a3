"""What the layer says over its socket. `layer/layer.h` has the other side."""

from __future__ import annotations

import struct
from collections.abc import Iterator, Sequence
from enum import IntEnum
from typing import BinaryIO, NamedTuple

import numpy as np

from mindinsight.core.text import decoded
from mindinsight.model.series import Array


class Message(IntEnum):
    DEVICE = 1
    PIPELINE = 2
    SUBMITTED = 3
    COUNTERS = 4
    MAPS = 5
    NOTE = 6


NOTES = {
    1: "the device has no memory for the counters. Try a smaller --buffer-size",
    2: "its layout has no descriptor set or storage buffers to spare, or uses descriptor buffers",
    3: "it is a pipeline library, or is linked from some",
    4: "a shader of it is given by an identifier or a binary, and not as SPIR-V",
    5: "the driver refused its instrumented shaders",
    6: "the buffer was full, so calls were not counted. Raise --buffer-size",
    7: "the buffer had no room for some calls' heat maps and ray paths. Raise --buffer-size",
    8: "the application enables shader objects, which are not counted",
}


class DeviceFacts(NamedTuple):
    """`ballot_stages` are Vulkan's bits. A call's counters may have `most_words`."""

    number: int
    is_software: int
    subgroup_size: int
    widest_subgroup: int
    ballot_stages: int
    has_old_ballot: int
    vertices_may_write: int
    fragments_may_write: int
    descriptor_set: int
    most_words: int


class StageRequest(NamedTuple):
    bit: int
    entry: str
    specialised: dict[int, int]
    code: bytes


def messages(stream: BinaryIO) -> Iterator[tuple[Message, Array]]:
    """Each with its words, until the application ends."""
    while len(header := stream.read(8)) == 8:
        kind, size = struct.unpack("<2I", header)
        if len(content := stream.read(size)) < size:
            return
        yield Message(kind), np.frombuffer(content, "<u4")


def text_of(words: Array) -> str:
    return decoded(words.tobytes().rstrip(b"\0"))


def device_of(words: Array) -> tuple[DeviceFacts, str]:
    count = len(DeviceFacts._fields)
    return DeviceFacts(*words[:count].tolist()), text_of(words[count:])


def stages_of(words: Array) -> Iterator[StageRequest]:
    while len(words):
        bit, name_bytes, constants, code_bytes = words[:4].tolist()
        ends = np.cumsum([4, -(-name_bytes // 4), 2 * constants, -(-code_bytes // 4)])
        _, name, pairs, code, words = np.split(words, ends)
        yield StageRequest(bit, text_of(name), dict(pairs.reshape(-1, 2).tolist()), code.tobytes())


def answer(plan: Sequence[int], codes: Sequence[bytes]) -> bytes:
    """Without a plan, the pipeline stays as it is. So does a stage without code."""
    content = struct.pack(f"<{len(plan)}I", *plan) + b"".join(
        struct.pack("<I", len(one)) + one for one in codes
    )
    return struct.pack("<I", len(content)) + content
