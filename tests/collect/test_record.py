"""What SummaryRecord writes, as MindSpore's classes and our reader see it."""

import argparse
import io
import threading

import mindspore as ms
import numpy as np
import pytest
import torch
from mindspore.train import lineage_pb2
from PIL import Image

import mindinsight as mi
from mindinsight.formats import mindspore_encoding
from tests.support.comparisons import assert_matches_mindspore
from tests.support.decoders import mindspore_events, mindspore_lineage, mindspore_values
from tests.support.processes import eventually


def recorded(folder, plugin, value, **options):
    with mi.SummaryRecord(folder, **options) as record:
        record.add_value(plugin, "x", value)
        assert record.record(3) is True
    return mi.open(folder).runs["."]


def theirs(folder, field):
    [(step, _, value)] = mindspore_values(folder, field)["x"]
    assert step == 3
    return value


@pytest.mark.parametrize(
    "make",
    [
        lambda: 0.5,
        lambda: np.float16(0.5),
        lambda: np.array([[0.5]]),
        lambda: ms.Tensor(0.5),
        lambda: ms.Tensor([0.5], ms.bfloat16),
        lambda: torch.tensor(0.25, requires_grad=True) * 2,
        lambda: torch.tensor([0.5], dtype=torch.bfloat16),
    ],
)
def test_scalars_of_any_origin(tmp_path, make):
    assert_matches_mindspore(recorded(tmp_path, "scalar", make()))
    assert theirs(tmp_path, "scalar_value") == 0.5


def test_a_scalar_beyond_float32_is_infinite(tmp_path):
    assert recorded(tmp_path, "scalar", -1e300).scalars("x").value.tolist() == [-np.inf]


def test_a_histogram(tmp_path):
    values = np.random.default_rng(0).normal(size=300_000)
    assert_matches_mindspore(
        recorded(tmp_path, "histogram", [*values, np.nan, np.inf, np.inf, -np.inf])
    )
    found = theirs(tmp_path, "histogram")
    assert [bucket.count for bucket in found.buckets] == np.histogram(values, 64)[0].tolist()
    assert (found.count, found.nan_count, found.pos_inf_count, found.neg_inf_count) == (
        300_004,
        1,
        2,
        1,
    )
    assert (found.min, found.max, found.sum) == pytest.approx(
        (values.min(), values.max(), values.sum())
    )


@pytest.mark.parametrize(
    "array",
    [
        np.arange(24, dtype=np.float32).reshape(2, 3, 4).T,
        np.array([1 / 3, np.nan]),
        np.array([2**63 - 1, -5]),
        np.array([True, False]),
        np.array([1.5], ">f8"),
        np.float16(2),
        np.empty((0, 3), np.int8),
    ],
    ids=lambda array: f"{array.dtype}{array.shape}",
)
def test_tensors_come_back_exactly(tmp_path, array):
    [entry] = recorded(tmp_path, "tensor", array).tensors("x")
    np.testing.assert_array_equal(entry.value.values, array)
    assert (entry.value.dtype, entry.value.values.shape) == (array.dtype.name, array.shape)
    found = theirs(tmp_path, "tensor")
    np.testing.assert_array_equal(
        np.reshape(found.float_data, found.dims), array.astype(np.float32)
    )


def test_a_bfloat16_tensor_keeps_its_type(tmp_path):
    [entry] = recorded(tmp_path, "tensor", torch.tensor([1, -2], dtype=torch.bfloat16)).tensors("x")
    assert (entry.value.dtype, entry.value.values.tolist()) == ("bfloat16", [1, -2])


PIXELS = np.random.default_rng(0).integers(0, 256, (5, 7, 3), np.uint8)
PIXELS[0, 0] = 0, 255, 9
MAGENTA = [255, 0, 212]


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        (PIXELS, PIXELS),
        (PIXELS.transpose(2, 0, 1) / 255, PIXELS),
        (torch.tensor(PIXELS.transpose(2, 0, 1)[None] / 50 - 2), PIXELS),
        (Image.fromarray(PIXELS), PIXELS),
        (PIXELS[..., 0], PIXELS[..., 0]),
        (PIXELS[..., [0, 1, 2, 0]], PIXELS[..., [0, 1, 2, 0]]),
        (
            np.stack([PIXELS] * 9),
            np.vstack([np.tile(PIXELS, (1, 8, 1)), np.pad(PIXELS, ((0, 0), (0, 49), (0, 0)))]),
        ),
        (np.array([[np.nan, 0.0], [1.0, np.inf]]), [[MAGENTA, [0] * 3], [[255] * 3, MAGENTA]]),
    ],
    ids=["HWC", "CHW from 0 to 1", "NCHW stretched", "PIL", "HW", "RGBA", "grid", "non-finite"],
)
def test_images(tmp_path, given, expected):
    recorded(tmp_path, "image", given)
    found = theirs(tmp_path, "image")
    np.testing.assert_array_equal(Image.open(io.BytesIO(found.encoded_image)), expected)
    assert (found.height, found.width) == np.shape(expected)[:2]


def test_text_and_configuration_are_ours_alone(tmp_path):
    with mi.SummaryRecord(tmp_path) as record:
        record.add_value("text", "note", "<b>损失</b>\n")
        record.add_value(
            "config", "args", argparse.Namespace(lr=np.float32(0.5), net={"depth": 3}, out=tmp_path)
        )
        record.add_value("custom_lineage_data", "c", {"seed": 2**60, "width": 2, "name": "None"})
        record.record(0)
    run = mi.open(tmp_path).runs["."]
    assert [entry.value for entry in run.texts("note")] == ["<b>损失</b>\n"]
    assert run.hyperparameters == {
        "lr": 0.5,
        "net.depth": 3,
        "out": str(tmp_path),
        "seed": str(2**60),
        "width": 2,
        "name": "None",
    }
    values = [value for event in mindspore_events(tmp_path) for value in event.summary.value]
    assert [value.WhichOneof("value") for value in values] == [None, None]
    assert mindspore_events(tmp_path)[0].version == "MindSpore.Event:1"


def test_mindspores_lineage_messages_pass_through(tmp_path):
    lineage = lineage_pb2.TrainLineage(hyper_parameters={"epoch": 4})
    assert recorded(tmp_path, "train_lineage", lineage).hyperparameters == {"epoch": 4}
    assert mindspore_lineage(tmp_path, "train_lineage") == [lineage]


def test_values_are_copied_when_added(tmp_path):
    weights = torch.zeros(2)
    with mi.SummaryRecord(tmp_path) as record:
        record.add_value("tensor", "x", weights)
        weights += 1
        record.record(np.int64(3))
    assert list(theirs(tmp_path, "tensor").float_data) == [0, 0]


def test_arrays_are_encoded_on_another_thread_without_a_flush(tmp_path, monkeypatch):
    threads, encode = [], mindspore_encoding.summary
    monkeypatch.setattr(
        mindspore_encoding,
        "summary",
        lambda *a: threads.append(threading.current_thread()) or encode(*a),
    )
    with mi.SummaryRecord(tmp_path) as record:
        record.add_value("histogram", "x", [1, 2])
        record.record(3)
        eventually(lambda: mindspore_values(tmp_path, "histogram"))
    assert threading.current_thread() not in threads


def test_modes_and_filters(tmp_path):
    with mi.SummaryRecord(tmp_path) as record:
        for step, mode in enumerate(["train", "eval", "train"]):
            record.set_mode(mode)
            ms.ops.ScalarSummary()("emitted", ms.Tensor(1.0))
            record.add_value("text", "filtered", "x")
            record.record(step, plugin_filter=lambda plugin: plugin == "scalar")
    run = mi.open(tmp_path).runs["."]
    assert (run.scalars("emitted").step.tolist(), run.tags("text")) == ([0, 2], [])


def test_tensors_are_exported(tmp_path):
    with mi.SummaryRecord(tmp_path, export_options={"tensor_format": "npy"}) as record:
        record.add_value("tensor", "../a", np.arange(3))
        record.record(7)
    [path] = tmp_path.glob("export_*/tensor/*")
    assert (path.name, np.load(path).tolist()) == ("..%2Fa_7.npy", [0, 1, 2])


def test_two_records_in_one_folder_have_a_file_each(tmp_path):
    with (
        mi.SummaryRecord(tmp_path) as one,
        mi.SummaryRecord(tmp_path, "my", "_end") as two,
        mi.SummaryRecord(tmp_path) as three,
    ):
        assert sorted(map(str, tmp_path.iterdir())) == sorted(r.log_dir for r in (one, two, three))


def test_values_that_never_got_a_step_are_reported(tmp_path, caplog):
    record = mi.SummaryRecord(tmp_path)
    record.add_value("scalar", "forgotten", 1)
    record.close()
    record.close()
    assert record.record(1) is False
    assert ["'forgotten'" in caplog.messages[0], "is closed" in caplog.messages[1]] == [True, True]


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        (("scalars", "x", 1), ValueError, "'scalars' is no plugin"),
        (("scalar", "", 1), ValueError, "non-empty string"),
        (
            ("scalar", "x", [1, 2]),
            ValueError,
            r"the scalar 'x': expected one number, but got the shape \(2,\)",
        ),
        (("scalar", "x", "0.5"), TypeError, "expected real numbers"),
        (("histogram", "x", None), TypeError, "expected real numbers"),
        (("image", "x", np.zeros((2, 5, 6, 7))), ValueError, "1, 3 or 4 channels"),
        (("text", "x", 5), TypeError, "expected a string"),
        (("config", "x", [1]), TypeError, "expected a mapping"),
    ],
)
def test_a_wrong_value_is_refused_at_once(tmp_path, arguments, error, message):
    with mi.SummaryRecord(tmp_path) as record, pytest.raises(error, match=message):
        record.add_value(*arguments)


@pytest.mark.parametrize(
    "options",
    [
        {"file_prefix": "../x"},
        {"file_suffix": "_lineage"},
        {"max_file_size": 0},
        {"export_options": {"tensor_format": "csv"}},
    ],
)
def test_a_wrong_option_is_refused(tmp_path, options):
    with pytest.raises(ValueError, match=next(iter(options))):
        mi.SummaryRecord(tmp_path, **options)


def test_adding_twice_keeps_the_last_and_warns_once(tmp_path, caplog):
    with mi.SummaryRecord(tmp_path) as record:
        for value in (1, 2, 3):
            record.add_value("scalar", "x", value)
        record.record(3)
    assert (theirs(tmp_path, "scalar_value"), len(caplog.messages)) == (3, 1)
