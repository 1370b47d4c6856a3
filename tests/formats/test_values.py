"""Unusual but valid values, and values that cannot be what they claim."""

import struct

import numpy as np
import pytest
from tensorboard.util.tensor_util import make_tensor_proto

import mindinsight as mi
from mindinsight.formats.wire import message
from tests.support.events import MINDSPORE, TENSORBOARD, frame, pairs, tensorboard_record


def read(folder, *records, fmt=TENSORBOARD):
    fmt.path(folder).write_bytes(b"".join(records))
    return mi.open(folder).runs["."]


def plugin(name):
    return {"plugin_data": {"plugin_name": name}}


def shape(*sizes):
    return {"dim": [{"size": size} for size in sizes]}


@pytest.mark.parametrize(
    ("fields", "dtype", "expected"),
    [
        ({"dtype": "DT_BFLOAT16", "half_val": [0x3F80, 0xC000]}, "bfloat16", [1, -2]),
        ({"dtype": "DT_BFLOAT16", "tensor_content": b"\x80\x3f\x00\xc0"}, "bfloat16", [1, -2]),
        ({"dtype": "DT_HALF", "half_val": [0x3C00]}, "float16", [1]),
        ({"dtype": "DT_FLOAT8_E5M2", "float8_val": b"\x3c\xc0"}, "float8_e5m2", [1, -2]),
        ({"dtype": "DT_INT64", "int64_val": [2**62 + 1, -1]}, "int64", [2**62 + 1, -1]),
        ({"dtype": "DT_BOOL", "bool_val": [True, False]}, "bool", [True, False]),
        ({"dtype": "DT_FLOAT", "float_val": [1, 7]}, "float32", [1, 7, 7, 7]),
    ],
)
def test_tensor_types(tmp_path, fields, dtype, expected):
    tensor = {**fields, "tensor_shape": shape(len(expected))}
    [entry] = read(tmp_path, tensorboard_record(tag="t", tensor=tensor)).tensors("t")
    assert (entry.value.dtype, entry.value.values.tolist()) == (dtype, expected)


def test_a_half_precision_scalar(tmp_path):
    tensor = {"dtype": "DT_BFLOAT16", "half_val": [0xC000]}
    run = read(tmp_path, tensorboard_record(tag="s", tensor=tensor, metadata=plugin("scalars")))
    assert pairs(run.scalars("s")) == [(0, -2.0)]


def test_a_plugin_named_only_once_holds_for_later_records_and_readings(tmp_path):
    buckets = make_tensor_proto(np.array([[0.0, 1.0, 5.0]]))
    read(tmp_path, tensorboard_record(1, tag="h", tensor=buckets, metadata=plugin("histograms")))
    with open(TENSORBOARD.path(tmp_path), "ab") as file:
        file.write(tensorboard_record(2, tag="h", tensor=buckets))
    run = mi.open(tmp_path).runs["."]
    assert [(entry.step, entry.value.count.tolist()) for entry in run.histograms("h")] == [
        (1, [5]),
        (2, [5]),
    ]


def test_tensorflow_2_images_and_text_tables(tmp_path):
    pictures = make_tensor_proto([b"4", b"3", b"first", b"second"])
    table = make_tensor_proto(np.array([[b"a", b"b"], [b"c", b"d"]], object))
    run = read(
        tmp_path,
        tensorboard_record(tag="i", tensor=pictures, metadata=plugin("images")),
        tensorboard_record(tag="t", tensor=table, metadata=plugin("text")),
    )
    assert next(run.images("i")).value == [mi.Image(b"first", 4, 3), mi.Image(b"second", 4, 3)]
    assert next(run.texts("t")).value == "a\tb\nc\td"


@pytest.mark.parametrize(
    ("tensor", "cause"),
    [
        (
            {"dtype": "DT_FLOAT", "tensor_shape": shape(2**20, 2**20), "float_val": [1]},
            "above the limit",
        ),
        (
            {"dtype": "DT_FLOAT", "tensor_shape": shape(3), "tensor_content": bytes(8)},
            "has 2 elements",
        ),
        (
            {"dtype": "DT_FLOAT", "tensor_shape": shape(1), "tensor_content": bytes(5)},
            "no whole number",
        ),
        ({"dtype": "DT_FLOAT", "tensor_shape": shape(-1)}, "negative"),
        ({"dtype": "DT_COMPLEX64", "tensor_shape": shape(1)}, "not supported"),
    ],
)
def test_an_impossible_tensor_is_named_and_the_rest_loads(tmp_path, tensor, cause):
    run = read(tmp_path, tensorboard_record(7, tag="t", tensor=tensor), TENSORBOARD.record(8, 1.0))
    [diagnostic] = run.diagnostics
    assert "the tensor 't' at step 7" in diagnostic.message
    assert cause in diagnostic.message
    assert (run.tags("tensor"), run.tags()) == ([], ["loss"])


def test_steps_of_any_size_and_sign(tmp_path, fmt):
    steps = [-(2**63), -5, *range(0, 300_000, 1000), 2**32 + 1, 2**63 - 1]
    fmt.write(tmp_path, [(step, 1.0) for step in steps])
    assert mi.open(tmp_path).runs["."].scalars("loss").step.tolist() == steps


def test_a_tag_that_is_not_utf_8_stays_distinct(tmp_path):
    def record(tag):
        value = b"\x0a" + bytes([len(tag)]) + tag + b"\x15" + struct.pack("<f", 1)
        return frame(b"\x2a" + bytes([len(value) + 2, 0x0A, len(value)]) + value)

    assert read(tmp_path, record(b"a\xff"), record(b"a\xfe")).tags() == ["a\\xfe", "a\\xff"]


@pytest.mark.parametrize(
    ("fields", "versions", "warning"),
    [
        ({"writer": {"mindspore_version": b"2.10.1"}}, ["2.10.1"], None),
        ({"writer": {"mindspore_version": b"2.9.0"}}, ["2.9.0"], None),
        (
            {"writer": {"mindspore_version": b"2.11.0rc1"}},
            ["2.11.0rc1"],
            "newest release tested is 2.10",
        ),
        ({"writer": {"format_version": 4}}, [], "newer format"),
        ({"version": b"MindSpore.Event:2"}, [], "'MindSpore.Event:2'"),
    ],
)
def test_the_version_that_a_file_names(tmp_path, fields, versions, warning):
    header = frame(message("ms.Event")(wall_time=1, **fields).SerializeToString())
    run = read(tmp_path, header, MINDSPORE.record(1, 1.0), fmt=MINDSPORE)
    assert run.mindspore_versions == versions
    assert [warning in d.message for d in run.diagnostics] == ([True] if warning else [])
    assert run.tags() == ["loss"]
