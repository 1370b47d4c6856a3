"""Profiles of trainings on CUDA, against PyTorch's own sums and counters."""

import json
import shutil
import sys
import time
from collections import Counter

import pytest
import torch
from torch import nn
from torch.autograd import DeviceType
from torch.nn import functional

import mindinsight as mi
from tests.gpu.networks import Decoder, answer, convolutional
from tests.support.processes import ROOT, checked, script

pytestmark = pytest.mark.gpu


def dense(width=4096):
    return nn.Sequential(nn.Linear(width, width), nn.ReLU(), nn.Linear(width, width)).to("cuda")


def profiled(folder, network, batches, dtype=None, after=lambda: None):
    """Steps 3 to 7. Gives PyTorch's own profile of them."""
    optimizer = torch.optim.SGD(network.parameters(), 1e-3)
    with mi.ProfileRecord(folder, network=network) as record:
        theirs = record._profiler._profile
        for batch in record.batches(batches):
            optimizer.zero_grad()
            with torch.autocast("cuda", dtype, enabled=dtype is not None):
                loss = network(batch.to("cuda")).float().square().mean()
            loss.backward()
            optimizer.step()
            after()
    return theirs


def warnings_of(folder):
    findings = answer("profile", folder)["findings"]
    return {one["rule"]: one for one in findings if one["severity"] == "warning"}


@pytest.mark.parametrize("kind", ["convolutional", "decoder"])
def test_sums_are_those_of_key_averages(tmp_path, kind):
    network = convolutional(128) if kind == "convolutional" else Decoder(256)
    batch = torch.randn(64, 3, 64, 64) if kind == "convolutional" else torch.randint(48, (32, 512))
    theirs = profiled(tmp_path, network.to("cuda"), [batch] * 8, torch.bfloat16).key_averages()
    found = answer("profile", tmp_path)
    [rank] = found["ranks"]
    assert (rank["platform"], found["diagnostics"]) == ("CUDA", [])
    assert [step["step"] for step in rank["steps"]] == [3, 4, 5, 6, 7]
    on_device = [one for one in theirs if one.device_type == DeviceType.CUDA]
    assert {one["name"]: (one["count"], one["total_ns"]) for one in rank["kernels"]} == {
        one.key: (one.count, pytest.approx(1000 * one.device_time_total, abs=one.count))
        for one in on_device
        if not one.is_user_annotation and not one.key.startswith(("Memcpy", "Memset"))
    }
    ours = {one["name"]: one["device_self_ns"] for one in rank["operators"]}
    operators = {one.key: one for one in theirs if one.key.startswith("aten::")}
    assert {name: ours[name] for name in operators} == {
        name: pytest.approx(1000 * one.self_device_time_total, rel=1e-3)
        for name, one in operators.items()
    }


def test_steps_take_as_long_as_cuda_events_say(tmp_path):
    """The host is many steps ahead of the device."""
    events = []

    def mark():
        events.append(torch.cuda.Event(enable_timing=True))
        events[-1].record()

    profiled(tmp_path, dense(), [torch.randn(8192, 4096, device="cuda")] * 8, after=mark)
    torch.cuda.synchronize()
    profile = mi.open_profile(tmp_path).between(4, 7)
    expected = [1e6 * events[n - 2].elapsed_time(events[n - 1]) for n in range(4, 8)]
    assert [step.duration_ns for step in profile.steps()] == pytest.approx(expected, rel=0.02)
    assert profile.overview().utilisation > 0.95


def test_memory_is_the_allocators(tmp_path):
    network, batch = dense(), torch.randn(4096, 4096, device="cuda")
    torch.cuda.reset_peak_memory_stats()
    profiled(tmp_path, network, [batch] * 8)
    memory = mi.open_profile(tmp_path).memory()
    assert (memory.device, memory.peak_bytes, memory.peak_reserved_bytes) == (
        "GPU 0",
        torch.cuda.max_memory_allocated(),
        torch.cuda.max_memory_reserved(),
    )
    assert memory.capacity_bytes == torch.cuda.get_device_properties(0).total_memory


def test_a_snapshot_of_the_allocator(tmp_path):
    network, batch = dense(), torch.randn(4096, 4096, device="cuda")
    torch.cuda.reset_peak_memory_stats()
    torch.cuda.memory._record_memory_history(stacks="python")
    try:
        network(batch).sum().backward()
        torch.cuda.memory._dump_snapshot(tmp_path / "memory.pickle")
    finally:
        torch.cuda.memory._record_memory_history(None)
    memory = mi.open_profile(tmp_path).memory()
    assert memory.peak_bytes == pytest.approx(torch.cuda.max_memory_allocated(), rel=1e-3)
    assert memory.peak_reserved_bytes == torch.cuda.max_memory_reserved()


@pytest.mark.parametrize("precision", ["float32", "tf32", "float16", "bfloat16"])
@pytest.mark.parametrize("kind", ["dense", "convolutional", "decoder"])
def test_tensor_cores_are_told_by_the_kernels_names(tmp_path, allow_tf32, kind, precision):
    allow_tf32(precision == "tf32")
    network, batch = {
        "dense": lambda: (dense(), torch.randn(4096, 4096)),
        "convolutional": lambda: (convolutional(256), torch.randn(64, 3, 64, 64)),
        "decoder": lambda: (Decoder(256), torch.randint(48, (64, 512))),
    }[kind]()
    dtype = getattr(torch, precision) if precision.endswith("16") else None
    profiled(tmp_path, network.to("cuda"), [batch.to("cuda")] * 8, dtype)
    profile, times = mi.open_profile(tmp_path), Counter()
    for kernel in profile.kernels("operator"):
        if kernel.is_matrix_eligible and "attention" not in kernel.operators[0]:
            times[kernel.uses_matrix_unit] += kernel.total_ns
    is_unused = "tensor-cores-unused" in {one.rule for one in profile.findings()}
    assert (times[True] == 0, is_unused) == (precision == "float32",) * 2


def test_a_healthy_training_has_no_warning(tmp_path):
    batch = torch.randn(32768, 4096, device="cuda")
    profiled(tmp_path, dense(), [batch] * 8, torch.bfloat16)
    assert warnings_of(tmp_path) == {}


class Slow(torch.utils.data.Dataset):
    def __len__(self):
        return 8

    def __getitem__(self, index):
        time.sleep(0.05)
        return torch.ones(64, 4096)


def test_a_slow_loader(tmp_path):
    profiled(tmp_path, dense(), torch.utils.data.DataLoader(Slow(), None), torch.bfloat16)
    found = warnings_of(tmp_path)
    assert list(found) == ["input-bound"]
    assert found["input-bound"]["gain_ns"] == pytest.approx(50e6, rel=0.1)


class Curious(nn.Linear):
    def forward(self, x):
        for _ in range(40):
            x = functional.linear(x, self.weight)
            x = x / x.abs().max().item()
        return x


def test_a_training_that_keeps_synchronising(tmp_path):
    batch = torch.randn(2048, 2048, device="cuda")
    profiled(tmp_path, Curious(2048, 2048).to("cuda"), [batch] * 8, torch.bfloat16)
    found = warnings_of(tmp_path)
    assert "waits for the device 40 times in a step" in found["host-sync"]["message"]


ANNOTATED = """
import torch, mindinsight as mi
from tests.gpu.networks import made, train
network, batches = made("decoder", "cuda")
plain = train(*made("decoder", "cuda"))
assert mi.annotate_nvtx(network)
assert train(network, batches * 2)[:2] == plain
"""


def test_nvtx_annotations_leave_the_training_as_it_is():
    assert "Error" not in script(ANNOTATED, cwd=ROOT).stderr


@pytest.mark.skipif(not shutil.which("nsys"), reason="Nsight Systems is not on the PATH.")
def test_nsight_systems_records_the_annotations(tmp_path):
    options = "--json", "--show", "modules", "--output_path", tmp_path
    result = checked("profile", "run", *options, "--", sys.executable, "-c", ANNOTATED, cwd=ROOT)
    [rank] = json.loads(result.stdout)["ranks"]
    assert len(rank["steps"]) == 4
