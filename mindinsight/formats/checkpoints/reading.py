"""Telling a checkpoint by its name, and its format by its first bytes."""

from __future__ import annotations

from pathlib import Path

import msgspec

from mindinsight.core.errors import FormatError, reason
from mindinsight.core.files import opened
from mindinsight.core.text import path_text
from mindinsight.formats.checkpoints import mindspore, safetensors, torch
from mindinsight.formats.checkpoints.contents import Checkpoint, Saved
from mindinsight.formats.problems import Problems
from mindinsight.formats.text_files import document

_INDEX = ".index.json"
ENDINGS = (".ckpt", ".safetensors", ".pt", ".pth", ".pth.tar", ".bin", _INDEX)


class _Index(msgspec.Struct):
    """Hugging Face's list of the shard that holds each tensor."""

    weight_map: dict[str, str]


def read_checkpoint(path: Path) -> Checkpoint:
    """Only where its tensors are, and none of their elements."""
    checkpoint = Checkpoint(Problems(path))
    if not path.name.endswith(_INDEX):
        _read(path, checkpoint)
        return checkpoint
    for name in dict.fromkeys(document(path, _Index).weight_map.values()):
        if name != Path(name).name or "\0" in name or not (path.parent / name).is_file():
            raise FormatError(f"its shard {name[:200]!r} is no file beside it")
        try:
            _read(path.parent / name, checkpoint)
        except FormatError as error:
            raise FormatError(f"of its shard {name}, {error}") from None
    return checkpoint


def _read(path: Path, into: Checkpoint) -> None:
    with opened(path) as file:
        head = file.read(32)
        file.seek(0)
        if torch.is_torch(head):
            torch.read(path, file, into)
        elif safetensors.is_safetensors(head):
            safetensors.read(path, file, into)
        elif head.startswith(b"\n"):
            mindspore.read(path, file, into)
        elif head.startswith(b"version https://git-lfs"):
            raise FormatError("it only points to a file in Git LFS; run git lfs pull")
        else:
            raise FormatError(
                "it is encrypted, or no checkpoint of MindSpore, PyTorch or safetensors"
                if head
                else "it is empty"
            )


def saved_tensors(path: Path) -> dict[str, Saved]:
    """By name. Its error names the file."""
    try:
        return read_checkpoint(path).tensors
    except (FormatError, OSError) as error:
        raise FormatError(f"{path_text(path)} cannot be read: {reason(error)}.") from None
