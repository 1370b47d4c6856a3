"""The same calls go to PyTorch's writer and to ours. TensorBoard's own reader decodes theirs."""

import inspect
import io
import logging

import numpy as np
import pytest
import torch
from PIL import Image
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator
from torch.utils.tensorboard import SummaryWriter as TorchWriter

import mindinsight as mi
from tests.support.graphs import chain, saved
from tests.support.processes import script

pytestmark = pytest.mark.usefixtures("workspace")


def decoded(folder):
    events = EventAccumulator(str(folder), dict.fromkeys(["scalars", "histograms", "images"], 0))
    return events.Reload()


def pixels(data):
    return np.asarray(Image.open(io.BytesIO(data)).convert("RGB"), int)


def picture(run, tag):
    [entry] = run.images(tag)
    return pixels(entry.value[0].data)


def train(writer):
    torch.manual_seed(0)
    network = torch.nn.Sequential(torch.nn.Linear(4, 8), torch.nn.ReLU(), torch.nn.Linear(8, 1))
    optimizer, inputs = torch.optim.SGD(network.parameters(), 0.1), torch.randn(16, 4)
    writer.add_graph(network, [inputs])
    for step in range(20):
        loss = (network(inputs)[:, 0] - inputs.sum(1)).square().mean()
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        writer.add_scalar("train/loss", loss, step, walltime=1000 + step)
        writer.add_scalars("net/norm", {"first": network[0].weight.norm(), "last": 1}, step)
        writer.add_histogram("weights", network[0].weight, step)
    writer.add_text("note", "done", 20)
    writer.add_tensor("bias", network[0].bias.detach(), 20)
    writer.add_hparams({"rate": 0.1, "kind": "SGD"}, {"final": 0.5})
    return network


def test_a_training_is_recorded_as_pytorch_records_it(tmp_path):
    with TorchWriter(tmp_path / "theirs") as writer:
        train(writer)
    with mi.SummaryWriter(tmp_path / "ours") as writer:
        network = train(writer)
    experiment = mi.open(tmp_path / "ours")
    run, theirs = experiment.runs["."], decoded(tmp_path / "theirs")
    assert (writer.lost, experiment.diagnostics) == (0, [])

    loss = run.scalars("train/loss")
    assert len(loss) == 20
    assert list(zip(loss.wall_time, loss.step, loss.value)) == [
        (one.wall_time, one.step, one.value) for one in theirs.Scalars("train/loss")
    ]
    for name in ("net_norm_first", "net_norm_last"):
        wanted = [one.value for one in decoded(tmp_path / "theirs" / name).Scalars("net/norm")]
        assert experiment.runs[name].scalars("net/norm").value.tolist() == wanted
    figures = [entry.value.statistics for entry in run.histograms("weights")]
    histograms = [one.histogram_value for one in theirs.Histograms("weights")]
    np.testing.assert_allclose(
        [(one.count, one.min, one.max, one.mean) for one in figures],
        [(one.num, one.min, one.max, one.sum / one.num) for one in histograms],
    )
    assert [(entry.step, entry.value) for entry in run.texts("note")] == [(20, "done")]
    assert next(run.tensors("bias")).value.values.tolist() == network[0].bias.tolist()
    assert run.hyperparameters == {"rate": 0.1, "kind": "SGD"}
    assert run.scalars("final").value.tolist() == [0.5]
    assert run.graph().parameters == sum(one.numel() for one in network.parameters())


@pytest.mark.parametrize(
    ("method", "axes", "shape"),
    [
        ("add_image", "CHW", (3, 5, 4)),
        ("add_image", "HWC", (3, 4, 3)),
        ("add_image", "WH", (4, 6)),
        ("add_images", "NCHW", (10, 1, 3, 3)),
        ("add_images", "NHWC", (2, 3, 4, 3)),
    ],
)
@pytest.mark.parametrize("dtype", ["uint8", "float32"])
def test_pictures_have_pytorchs_pixels(tmp_path, method, axes, shape, dtype):
    values = np.random.default_rng(0).random(shape) * (255 if dtype == "uint8" else 1)
    for kind, name in ((TorchWriter, "theirs"), (mi.SummaryWriter, "ours")):
        with kind(tmp_path / name) as writer:
            getattr(writer, method)("picture", values.astype(dtype), 1, dataformats=axes)
    wanted = pixels(decoded(tmp_path / "theirs").Images("picture")[0].encoded_image_string)
    got = picture(mi.open(tmp_path).runs["ours"], "picture")
    np.testing.assert_allclose(got, wanted, atol=dtype != "uint8")  # We round, and it truncates.


def test_boxes_and_figures(tmp_path):
    from matplotlib.figure import Figure

    with mi.SummaryWriter(tmp_path) as writer:
        writer.add_image_with_boxes("boxes", torch.zeros(1, 8, 8), [[1, 2, 5, 6]], rescale=2)
        writer.add_image_with_boxes("named", torch.zeros(3, 40, 40), [1, 1, 38, 38], labels="cat")
        writer.add_figure("figure", Figure((2, 1), dpi=10, facecolor="blue"))
    run = mi.open(tmp_path).runs["."]
    wanted = np.zeros((16, 16, 3))
    wanted[4:13, 2:11, 0] = 255
    wanted[5:12, 3:10] = 0
    assert (picture(run, "boxes") == wanted).all()
    assert picture(run, "named")[2:37, 2:37].any()
    assert picture(run, "figure").tolist() == [[[0, 0, 255]] * 20] * 10


def test_it_takes_every_call_that_pytorchs_takes():
    def parameters(method):
        return [(one.name, one.default) for one in inspect.signature(method).parameters.values()]

    anything = parameters(mi.SummaryWriter.add_audio)
    for name in ["__init__", *(name for name in vars(TorchWriter) if name[0] != "_")]:
        wanted = parameters(getattr(TorchWriter, name))
        assert parameters(getattr(mi.SummaryWriter, name)) in (wanted, anything), name


def test_what_cannot_be_recorded_is_said_and_ends_nothing(tmp_path, caplog):
    with caplog.at_level(logging.WARNING), mi.SummaryWriter(tmp_path) as writer:
        for step in range(3):
            writer.add_audio("speech", torch.zeros(100), step)
            writer.add_scalar("loss", 1, step)
        writer.add_embedding(torch.zeros(4, 2))
        writer.add_scalar("many", torch.zeros(2))
        writer.add_scalar("late", 1, 2**63)
        writer.add_image("flat", torch.zeros(3))
        writer.add_graph("no network")
        writer.add_onnx_graph(tmp_path / "missing.onnx")
    causes = ["audio", "embedding", "shape (2,)", "64 bits", "'CHW'", "not str", "missing.onnx"]
    assert len(caplog.messages) == len(causes)
    run = mi.open(tmp_path).runs["."]
    noted = [one.message for one in run.diagnostics]
    for cause, warning in zip(causes, caplog.messages):
        assert cause in warning
        assert any(cause in message for message in noted)
    assert any("2 records" in message and "audio" in message for message in noted)
    assert writer.lost == 9
    assert run.scalars("loss").step.tolist() == [0, 1, 2]


def test_values_without_a_step_and_further_settings_are_all_kept(tmp_path):
    with mi.SummaryWriter(tmp_path / "a") as writer:
        writer.add_scalar("loss", 3, 7)
        writer.add_scalar("loss", 2)
        for rate, name in ((1, None), (2, None), (3, "../best")):
            writer.add_hparams({"rate": rate}, {}, run_name=name)
        writer.add_onnx_graph(saved(tmp_path / "net.pb", chain(["Relu"])))
    runs = mi.open(tmp_path / "a").runs
    assert runs["."].scalars("loss").step.tolist() == [7, 8]
    rates = {name: run.hyperparameters["rate"] for name, run in runs.items()}
    assert rates == {".": 1, "hparams-2": 2, "_best": 3}
    assert runs["."].graph("net.onnx").op_types == {"Relu": 1}


@pytest.mark.parametrize("writer_class", [TorchWriter, mi.SummaryWriter])
def test_purge_step_supersedes_a_tag_that_is_not_written_again(tmp_path, writer_class):
    with writer_class(tmp_path) as writer:
        for step in range(6):
            writer.add_scalar("accuracy", step, step)
    with writer_class(tmp_path, purge_step=3) as writer:
        writer.add_scalar("loss", 1, 3)
    run = mi.open(tmp_path).runs["."]
    assert run.scalars("accuracy").step.tolist() == [0, 1, 2]
    assert len(run.scalars("accuracy", superseded=True)) == 6


def test_a_step_that_follows_the_greatest_is_left_out(tmp_path):
    with mi.SummaryWriter(tmp_path) as writer:
        writer.add_scalar("loss", 1, 2**63 - 1)
        writer.add_scalar("loss", 2)
    assert "does not fit into 64 bits" in mi.open(tmp_path).runs["."].diagnostics[0].message


def test_it_needs_no_framework_and_no_close(tmp_path):
    source = """
import sys, mindinsight as mi
mi.SummaryWriter(comment="-mine").add_scalar("loss", 0.5, 1)
print({"torch", "tensorboard", "mindspore", "PIL", "pyarrow"} & set(sys.modules))
"""
    assert script(source, cwd=tmp_path).stdout == "set()\n"
    [run] = mi.open(tmp_path / "runs").runs.values()
    assert run.name.endswith("-mine")
    assert run.scalars("loss").value.tolist() == [0.5]
