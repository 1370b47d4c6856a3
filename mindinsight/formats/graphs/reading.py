"""Telling which format a graph has, and reading it."""

from __future__ import annotations

import io
from collections.abc import Callable
from itertools import islice
from pathlib import Path
from typing import BinaryIO

from mindinsight.core.errors import FormatError
from mindinsight.core.files import opened
from mindinsight.formats.entries import GraphRecord
from mindinsight.formats.graphs import anf, keras, mindir, onnx, strategy, tensorflow
from mindinsight.formats.graphs.slimming import slimmed
from mindinsight.formats.wire_fields import fields
from mindinsight.model.graph import Model

MOST_TEXT_BYTES = 64 << 20

_READERS: dict[str, Callable[[bytes, int], Model]] = {
    "anf.Model": anf.read_model,
    "anf.Graph": anf.read_graph,
    "mindir.Model": mindir.read_model,
    "onnx.Model": onnx.read_model,
    "tf.Graph": tensorflow.read_graph,
    "tf.MetaGraph": tensorflow.read_meta_graph,
    "tf.SavedModel": tensorflow.read_saved_model,
    "tf.RunMetadata": tensorflow.read_run_metadata,
    "keras": keras.read_model,
}
_ENDINGS = {".onnx": "onnx.Model", ".mindir": "mindir.Model", ".meta": "tf.MetaGraph"}
_FIELDS_JUDGED = 50


def read_record(record: GraphRecord, most_nodes: int) -> Model:
    return _READERS[record.message](record.data, most_nodes)


def read_file(path: Path, most_nodes: int) -> Model:
    with opened(path) as file:
        if not (size := file.seek(0, io.SEEK_END)):
            raise FormatError("it is empty")
        file.seek(0)
        if file.read(24) == b"version https://git-lfs.":
            raise FormatError("it is only Git LFS's pointer to the file. Run `git lfs pull`")
        if path.suffix.lower() not in (".pbtxt", ".json"):
            name = _ENDINGS.get(path.suffix.lower()) or _recognised(file, size)
            return _READERS[name](slimmed(file, name), most_nodes)
        if size > MOST_TEXT_BYTES:
            raise FormatError(f"it is text of more than {MOST_TEXT_BYTES >> 20} MiB")
        file.seek(0)
        text = file.read()
    if path.suffix.lower() == ".json":
        return strategy.read_model(text, most_nodes)
    name = "tf.SavedModel" if path.stem == "saved_model" else "tf.Graph"
    return _READERS[name](tensorflow.from_text(name, text), most_nodes)


def _recognised(file: BinaryIO, size: int) -> str:
    """No format has a mark of its own, but their first fields differ."""
    top = list(islice(fields(file, 0, size), _FIELDS_JUDGED))
    messages = {field.number for field in top if field.has_length}
    if not any(field.number == 1 and field.has_length for field in top):
        if 7 in messages:
            return "onnx.Model"
        if messages == {2}:
            return "tf.SavedModel"
        if 4 in messages:
            return "anf.Model"
        raise FormatError("it is none of the graph formats that MindInsight reads")
    # A node of MindSpore's begins with an input, which is a message, or else with its number.
    for node in (field for field in top if field.number == 1):
        for field in islice(fields(file, node.content, node.end), 1):
            file.seek(field.content)
            start = file.read(min(field.end - field.content, 1))
            if (field.number, start) == (1, b"\n") or (field.number == 2 and start.isdigit()):
                return "anf.Graph"
    return "tf.Graph"
