"""Values, graphs and gradients from CUDA, against PyTorch's own figures."""

import numpy as np
import pytest
import torch
from torch.nn import functional

import mindinsight as mi
from mindinsight.accuracy import GradientMonitor, open_gradients
from tests.gpu.networks import made, train

pytestmark = pytest.mark.gpu


@pytest.mark.parametrize("name", ["float32", "float16", "bfloat16", "float8_e4m3fn", "int64"])
def test_values_come_back(tmp_path, name):
    plain = torch.arange(-6.0, 6).reshape(3, 4)
    tensor = plain.to("cuda").requires_grad_().to(getattr(torch, name)).T
    with mi.SummaryRecord(tmp_path) as record:
        record.add_value("scalar", "one", tensor[1, 2])
        for plugin in ("tensor", "histogram", "image"):
            record.add_value(plugin, plugin, tensor)
        tensor.detach().zero_()
        record.record(1)
    run = mi.open(tmp_path).runs["."]
    [stored], [histogram] = run.tensors("tensor"), run.histograms("histogram")
    [image] = next(run.images("image")).value
    assert run.scalars("one").value.tolist() == [3]
    assert stored.value.values.tolist() == plain.T.tolist()
    assert stored.value.dtype == ("float32" if "float8" in name else name)
    assert (histogram.value.statistics.min, histogram.value.statistics.max) == (-6, 5)
    assert (image.height, image.width) == (4, 3)


@pytest.mark.parametrize("kind", ["convolutional", "decoder"])
def test_a_training_has_the_same_graph_on_both_devices(tmp_path, kind):
    for name, device in (("host", "cpu"), ("device", "cuda")):
        network, batches = made(kind, device)
        with mi.SummaryRecord(tmp_path / name, network=network):
            train(network, batches, torch.bfloat16)
    ours, golden = (mi.open_graph(tmp_path / name) for name in ("device", "host"))
    assert [(one.name, one.shapes) for one in ours.nodes] == [
        (one.name, one.shapes) for one in golden.nodes
    ]
    assert ours.parameters == sum(one.numel() for one in network.parameters())


class Noisy(torch.nn.Linear):
    def forward(self, x):
        return super().forward(x + torch.randn_like(x))


def test_add_graph_draws_none_of_the_trainings_random_numbers(tmp_path):
    network, before = Noisy(4, 2).to("cuda"), torch.cuda.get_rng_state()
    with mi.SummaryRecord(tmp_path) as record:
        record.add_graph(network, torch.ones(1, 4, device="cuda"))
    assert torch.equal(torch.cuda.get_rng_state(), before)


@pytest.mark.parametrize("is_fused", [False, True])
def test_gradients_under_a_loss_scaler(tmp_path, is_fused):
    """The scale begins so high that the first steps overflow, and are skipped."""
    network, [(inputs, labels), _] = made("decoder", "cuda")
    optimizer = torch.optim.AdamW(network.parameters(), fused=is_fused)
    scaler, weight, expected = torch.amp.GradScaler("cuda", 2.0**22), network.head.weight, []
    with GradientMonitor(network, optimizer, tmp_path, every=1):
        for _ in range(12):
            optimizer.zero_grad()
            with torch.autocast("cuda", torch.float16):
                loss = functional.cross_entropy(network(inputs.to("cuda")), labels.to("cuda"))
            scaler.scale(loss).backward()
            scale, before = scaler.get_scale(), weight.detach().clone()
            norm = weight.grad.norm().item() / scale
            scaler.step(optimizer)
            scaler.update()
            if scaler.get_scale() == scale:
                ratio = (weight - before).norm() / before.norm()
                moment = optimizer.state[weight]["exp_avg"].norm()
                expected.append((norm, ratio.item(), moment.item()))
    gradients = open_gradients(tmp_path)
    assert 0 < len(expected) < 12
    assert list(gradients.steps) == list(range(1, len(expected) + 1))
    figures = "grad_norm", "update_ratio", "moment1_norm"
    found = [gradients.curve(figure, "head.weight")[1] for figure in figures]
    np.testing.assert_allclose(np.transpose(found), expected, rtol=1e-4)
    assert gradients.findings == []


def test_gradients_point_the_same_way_on_both_devices(tmp_path):
    for name, device in (("host", "cpu"), ("device", "cuda")):
        network, batches = made("decoder", device)
        optimizer = torch.optim.SGD(network.parameters(), 0.1)
        with GradientMonitor(network, optimizer, tmp_path / name, every=1, match="weight"):
            for inputs, labels in batches:
                optimizer.zero_grad()
                functional.cross_entropy(network(inputs.to(device)), labels.to(device)).backward()
                optimizer.step()
    similarity = open_gradients(tmp_path / "device").against(open_gradients(tmp_path / "host"))
    assert similarity.overall.value.min() > 0.999
