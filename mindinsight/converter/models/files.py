"""Telling a model file's kind by its content."""

from __future__ import annotations

import zipfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import onnx
from google.protobuf.message import DecodeError

from mindinsight.converter.models import pytorch, tensorflow
from mindinsight.converter.models.source import Feeds, Source
from mindinsight.core.errors import FormatError, InvalidValueError
from mindinsight.core.text import path_text

LEAST_OPSET = 9
_MOST_BYTES = 2**31 - 1


def open_model(
    path: Path,
    shapes: Sequence[Sequence[int]],
    inputs: Sequence[str],
    outputs: Sequence[str],
    examples: Feeds | None,
    scratch: Path,
) -> Source:
    if path.is_dir():
        raise FormatError("it is a folder. Freeze a SavedModel first, or export it to ONNX")
    if zipfile.is_zipfile(path):
        _check_script(path)
        if inputs or outputs:
            raise InvalidValueError("TorchScript has no named nodes to choose.")
        return pytorch.of_script(path, shapes, examples, scratch)
    if (size := path.stat().st_size) > _MOST_BYTES or not size:
        raise FormatError(
            "it is larger than the 2 GB that protobuf allows" if size else "it is empty"
        )
    content = path.read_bytes()
    if content.startswith(b"version https://git-lfs"):
        raise FormatError("it only points to a file in Git LFS; run git lfs pull")
    with suppress(DecodeError, UnicodeDecodeError):
        if (model := onnx.ModelProto.FromString(content)).opset_import and model.graph.output:
            return _of_onnx(path, model, inputs, outputs)
    return tensorflow.of_frozen_graph(path, content, inputs, outputs)


def _check_script(path: Path) -> None:
    try:
        with zipfile.ZipFile(path) as archive:
            names = archive.namelist()
    except (zipfile.BadZipFile, NotImplementedError, UnicodeError):
        raise FormatError("it is a damaged archive") from None
    if not any(name.endswith("/constants.pkl") for name in names):
        raise FormatError(
            "it is no TorchScript, but perhaps weights. Export the model to ONNX, or "
            "pass it to pytorch2mindspore"
        )


def _of_onnx(
    path: Path, model: onnx.ModelProto, inputs: Sequence[str], outputs: Sequence[str]
) -> Source:
    newest = onnx.defs.onnx_opset_version()
    for one in model.opset_import:
        if one.domain in ("", "ai.onnx") and not LEAST_OPSET <= one.version <= newest:
            advice = "upgrade the package onnx" if one.version > LEAST_OPSET else "export it again"
            raise FormatError(
                f"its opset is {one.version}, and not from {LEAST_OPSET} to {newest}; {advice}"
            )
    graph = model.graph
    weights = {one.name for one in graph.initializer}
    inputs = inputs or [one.name for one in graph.input if one.name not in weights]
    outputs = outputs or [one.name for one in graph.output]
    return Source(path_text(path.name), model, path.parent, list(inputs), list(outputs))
