"""Sound kernels raise no alarm, in whole networks and in each type."""

import pytest
import torch

import mindinsight as mi
from mindinsight import accuracy
from tests.support.operators import capture_mindspore
from tests.support.torch_models import ResNet, Transformer

pytestmark = pytest.mark.acceptance


def check(folder):
    report = accuracy.replay(folder, parallel=False)
    theirs = [call.row.msprobe for call in report.calls]
    print(report.counts, "run_ut's rules:", {one: theirs.count(one) for one in report.counts})
    assert [one.message for one in report.findings] == []
    assert set(report.obstacles) <= {"constant", "random", "exact"}


@pytest.mark.parametrize("tensors", [True, False])
@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16], ids=str)
@pytest.mark.parametrize("model", ["ResNet-50", "transformer"])
def test_pytorch(tmp_path, model, dtype, tensors):
    torch.manual_seed(1)
    if model == "ResNet-50":
        network, inputs = ResNet(), [torch.randn(2, 3, 64, 64, dtype=dtype)]
    else:
        mask = torch.full((16, 16), -torch.inf, dtype=dtype).triu(1)
        network, inputs = Transformer(6, 64), [torch.randint(100, (8, 16)), mask]
    with mi.capture(network.to(dtype), tmp_path, tensors=tensors):
        network(*inputs).square().mean().backward()
    check(tmp_path)


@pytest.mark.parametrize("dtype", ["float32", "float16"])
def test_mindspore(tmp_path, dtype):
    check(capture_mindspore(tmp_path, dtype, seed=1))
