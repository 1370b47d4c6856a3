"""Capturing on CUDA, and debugging, comparing and replaying that. The CPU is the reference."""

import json
import os
import sys

import pytest
import torch
from torch import nn
from torch.nn import functional

import mindinsight as mi
from mindinsight.accuracy import compare, perturb, replay
from tests.gpu.networks import answer, made, train
from tests.support.processes import checked

pytestmark = pytest.mark.gpu

KINDS = ["convolutional", "decoder", "checkpointed", "reentrant"]
TYPES = [None, torch.float16, torch.bfloat16]


@pytest.fixture(autouse=True)
def _exact_convolutions(allow_tf32):
    allow_tf32(False)
    torch.backends.cudnn.deterministic = True
    yield
    torch.backends.cudnn.deterministic = False


def captured(folder, kind, device, dtype=None, **choices):
    network, batches = made(kind, device)
    with mi.capture(network, folder, **choices) as capture:
        train(network, capture.batches(batches), dtype)
    return folder


@pytest.mark.parametrize("dtype", TYPES, ids=str)
@pytest.mark.parametrize("kind", KINDS)
def test_capturing_changes_no_bit(tmp_path, kind, dtype):
    (plain, batches), (network, _) = made(kind, "cuda"), made(kind, "cuda")
    with mi.capture(network, tmp_path, tensors=True):
        losses = train(network, batches, dtype)
    assert losses == train(plain, batches, dtype)
    assert all(map(torch.equal, network.parameters(), plain.parameters()))
    found = answer("debug", tmp_path)
    assert (found["steps"], found["findings"]) == ([1, 2], [])


@pytest.mark.parametrize("choices", [{"tensors": True}, {}, {"level": "module"}], ids=str)
@pytest.mark.parametrize("dtype", TYPES, ids=str)
@pytest.mark.parametrize("kind", KINDS)
def test_the_devices_agree(tmp_path, kind, dtype, choices):
    target = captured(tmp_path / "target", kind, "cuda", dtype, **choices)
    found = compare(target, captured(tmp_path / "golden", kind, "cpu", **choices))
    assert found.first_divergence is None
    assert dtype or found.verdict == "same"


@pytest.mark.parametrize("level", ["operator", "module"])
@pytest.mark.parametrize("kind", KINDS[2:])
def test_checkpoints_have_the_same_calls_on_both_devices(tmp_path, kind, level):
    target = captured(tmp_path / "target", kind, "cuda", level=level)
    calls = compare(target, captured(tmp_path / "golden", kind, "cpu", level=level)).calls(1)
    assert {one.name for one in calls if one.type != "to"} == {
        one.golden_name for one in calls if one.type != "to"
    }


def test_a_fault_on_the_device_is_named(tmp_path):
    network, batches = made("decoder", "cuda")
    network.blocks[1].mix[1].approximate = "tanh"
    with mi.capture(network, tmp_path / "target", tensors=True):
        train(network, batches)
    golden = captured(tmp_path / "golden", "decoder", "cpu", tensors=True)
    first = answer("compare", tmp_path / "target", golden)["first_divergence"]
    assert (first["name"], first["cause"]) == ("blocks.1.mix.1/gelu", "computation")


def test_tf32_is_named(tmp_path, allow_tf32):
    allow_tf32(True)
    target = captured(tmp_path / "target", "decoder", "cuda", tensors=True)
    first = compare(target, captured(tmp_path / "golden", "decoder", "cpu", tensors=True))
    assert first.first_divergence.name == "blocks.0.joined/linear"
    assert "TF32" in first.first_divergence.message + first.first_divergence.advice
    [finding] = replay(target, only=["linear"], parallel=False).findings
    assert "TF32" in finding.advice


class Root(torch.autograd.Function):
    @staticmethod
    def forward(context, x):
        context.save_for_backward(root := x.sqrt())
        return root

    @staticmethod
    def backward(context, gradient):
        return gradient / (2 * context.saved_tensors[0])


@pytest.mark.parametrize("tensors", [False, True])
@pytest.mark.parametrize(
    ("fault", "name"),
    [
        (lambda y: y * 1e6, "mul"),
        (lambda y: (y * 0).sqrt(), "Gradients/sqrt"),
        (lambda y: Root.apply(y * 0), "Gradients/Root/div"),
    ],
)
def test_the_first_non_finite_value(tmp_path, fault, name, tensors):
    """CUDA's backward pass runs on a thread of its own."""
    network = nn.Linear(8, 8).to("cuda")
    with mi.capture(network, tmp_path, tensors=tensors):
        for change in (torch.tanh, fault):
            with torch.autocast("cuda", torch.float16):
                loss = change(network(torch.ones(4, 8, device="cuda"))).sum()
            loss.backward()
    first = answer("debug", tmp_path)["findings"][0]
    assert (first["rule"], first["step"], first["name"]) == ("non-finite", 2, name)


@pytest.mark.parametrize("tensors", [False, True])
@pytest.mark.parametrize("dtype", TYPES, ids=str)
@pytest.mark.parametrize("kind", KINDS[:2])
def test_sound_kernels_pass(tmp_path, kind, dtype, tensors):
    dump = captured(tmp_path, kind, "cuda", dtype, tensors=tensors, steps=[1])
    report = replay(dump, device="cuda", parallel=False)
    assert [one.message for one in report.findings] == []
    assert report.counts["pass"] > 8
    assert "failed" not in report.obstacles
    modes = ["add_noise", "improve_precision", "no_change", "to_cpu"]
    report = perturb(dump, device="cuda", modes=modes, parallel=False)
    assert [one.message for one in report.findings] == []


def test_the_commands_use_the_device(tmp_path):
    dump = captured(tmp_path / "dump", "decoder", "cpu", tensors=True, steps=[1])
    golden, only = tmp_path / "golden.jsonl", ("--only", "blocks.0.*")
    answer("replay", dump, *only, "-o", golden)
    options = "--device", "cuda", "--against", golden, "--scripts", tmp_path / "scripts"
    found = answer("replay", dump, *only, *options)
    assert (found["findings"], found["devices"]["counts"]["error"]) == ([], 0)
    checked(found["scripts"][0], "cuda", command=[sys.executable])


def test_a_call_that_draws_on_the_device_is_left_out(tmp_path):
    network, x = nn.Identity(), torch.randn(2, 2, 16, 16, device="cuda")
    with mi.capture(network, tmp_path, tensors=True):
        functional.scaled_dot_product_attention(network(x), x, x, dropout_p=0.5)
    before = torch.cuda.get_rng_state()
    assert perturb(tmp_path, device="cuda", parallel=False).obstacles == {"random": 1}
    assert torch.equal(torch.cuda.get_rng_state(), before)


def test_convolutions_under_pytorchs_defaults(tmp_path, allow_tf32):
    """They run in TF32."""
    allow_tf32(False, True)
    dump = captured(tmp_path / "tensors", "convolutional", "cuda", tensors=True, steps=[1])
    [finding] = replay(dump, device="cuda", parallel=False).findings
    assert "TF32" in finding.advice
    exact = {**os.environ, "NVIDIA_TF32_OVERRIDE": "0"}
    captured(tmp_path / "statistics", "convolutional", "cuda", steps=[1])
    options = "--device", "cuda", "--serial", "--json"
    found = checked("replay", tmp_path / "statistics", *options, env=exact)
    assert json.loads(found.stdout)["findings"] == []


def test_a_cuda_graph_can_be_recorded_while_capturing(tmp_path):
    network, x = nn.Linear(8, 8).to("cuda"), torch.ones(4, 8, device="cuda")
    expected, graph = network(x).detach(), torch.cuda.CUDAGraph()
    with mi.capture(network, tmp_path), torch.no_grad():
        network(x)
        with torch.cuda.graph(graph):
            result = network(x)
        graph.replay()
    assert torch.equal(result, expected)
