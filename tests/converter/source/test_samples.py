"""Five files in five styles give the same output once converted."""

import re
from pathlib import Path

import mindspore as ms
import numpy as np
import pytest
import torch

from mindinsight.converter.source.rewriting import convert_source
from mindinsight.converter.source.weights import load_torch_weights
from mindinsight.core.errors import FormatError, InvalidValueError
from tests.converter.source.frameworks import assert_same, imported, shuffled

IMAGES = np.random.default_rng(0).normal(size=(2, 3, 16, 16)).astype(np.float32)
WORDS = np.random.default_rng(0).integers(0, 7, (2, 5))
INPUTS = {
    "resnet": IMAGES,
    "functional": IMAGES,
    "transformer": WORDS,
    "recurrent": WORDS,
    "odd": IMAGES,
}


def converted(name, folder):
    source = folder / f"{name}.py"
    source.write_bytes((Path(__file__).parent / "samples" / f"{name}.txt").read_bytes())
    return source, convert_source(source, folder / "output")


def networks(name, folder):
    source, conversion = converted(name, folder)
    return imported(conversion.script).Net(), imported(source).Net()


@pytest.mark.parametrize("name", INPUTS)
def test_all_is_converted_and_every_comment_stays(name, tmp_path):
    source, conversion = converted(name, tmp_path)
    script = conversion.script.read_text()
    assert [one for one in conversion.remarks if not one.is_converted] == []
    assert [one for one in re.findall("#.*", source.read_text()) if one not in script] == []
    assert not re.search("(import|from) .*torch", script)


@pytest.mark.parametrize(
    "mode", ["PYNATIVE_MODE", pytest.param("GRAPH_MODE", marks=pytest.mark.acceptance)]
)
@pytest.mark.parametrize("name", INPUTS)
def test_the_same_weights_give_the_same_output(name, mode, tmp_path):
    ours, theirs = networks(name, tmp_path)
    torch.save({"model": shuffled(theirs).state_dict(), "epoch": 3}, tmp_path / "weights.pt")
    assert load_torch_weights(ours, tmp_path / "weights.pt") == []
    ms.set_context(mode=getattr(ms, mode))
    try:
        assert_same(ours(ms.Tensor(INPUTS[name])), theirs(torch.tensor(INPUTS[name])))
    finally:
        ms.set_context(mode=ms.PYNATIVE_MODE)


def test_training_gives_the_same_gradients(tmp_path):
    ours, theirs = networks("resnet", tmp_path)
    load_torch_weights(ours, shuffled(theirs).state_dict())
    theirs.train()(torch.tensor(IMAGES)).square().mean().backward()
    ours.set_train()
    gradients = ms.grad(lambda x: ours(x).square().mean(), None, ours.trainable_params())
    assert_same(gradients(ms.Tensor(IMAGES)), [one.grad for one in theirs.parameters()])


def test_first_values_reach_weights_that_have_other_names(tmp_path):
    ours, theirs = networks("resnet", tmp_path)
    for our, their in zip(ours.blocks, theirs.blocks):
        assert_same([our.bn1.gamma, our.bn2.gamma], [their.bn1.weight, their.bn2.weight])


class TestLoading:
    @pytest.fixture
    def pair(self, tmp_path):
        ours, theirs = networks("functional", tmp_path)
        return ours, theirs.state_dict()

    def test_what_is_left_over_is_named(self, pair):
        network, weights = pair
        wrapped = {f"module.{name}": one for name, one in weights.items()}
        assert load_torch_weights(network, {**wrapped, "extra": np.ones(2)}) == ["extra"]
        assert_same(network.head, weights["head"])

    def test_a_missing_weight(self, pair):
        network, weights = pair
        del weights["mix.bias"]
        with pytest.raises(InvalidValueError, match=r"lack mix\.bias"):
            load_torch_weights(network, weights)

    def test_a_wrong_shape_changes_nothing(self, pair):
        network, weights = pair
        before = network.kernel.asnumpy().copy()
        with pytest.raises(InvalidValueError, match=r"head has the shape \(8, 5\)"):
            load_torch_weights(network, {**weights, "head": weights["head"].T})
        assert_same(network.kernel, before)

    def test_a_file_that_is_no_checkpoint(self, pair, tmp_path):
        with pytest.raises(FormatError, match=r"functional\.py cannot be read: .*no checkpoint"):
            load_torch_weights(pair[0], tmp_path / "functional.py")


def test_writing_to_data_changes_the_weight_and_a_tensor_takes_a_format(tmp_path):
    (tmp_path / "source.py").write_text("""
import torch
from torch import nn
net = nn.Linear(2, 1)
other = nn.Linear(2, 1)
for p in net.parameters():
    p.data.fill_(4)
    p.data.clamp_(-2, 2)
    p.data[0] = 1.5
for own, q in zip(other.parameters(), net.parameters()):
    nn.init.constant_(own.data, 1)
    own.data.mul_(0.5)
    own.data.add_(q.data)
told = f"{other(torch.ones(1, 2)).sum():.3f}"
""")
    script = convert_source(tmp_path / "source.py", tmp_path / "output").script
    assert imported(script).told == imported(tmp_path / "source.py").told == "6.000"


def test_the_methods_of_modules(tmp_path):
    (tmp_path / "walk.py").write_text("""
import torch
from torch import nn

@torch.no_grad()
def walk():
    torch.manual_seed(0)
    net = nn.Sequential(nn.Linear(2, 3), nn.Sequential(nn.BatchNorm1d(3))).to("cpu").cpu()
    net[0].register_parameter("extra", nn.parameter.Parameter(torch.ones(5)))
    with torch.no_grad():
        net[0].bias.data = torch.ones(3)
        net[0].bias.data *= 2
    groups = [net.named_parameters(), net.children(), net.named_children(), net.modules()]
    modes = [net.eval()[0].training, net.train()[0].training]
    sizes = [one.numel() for one in net.parameters()]
    names = "".join(name for name, _ in net.named_modules())
    counts = [len(list(one)) for one in groups]
    return counts, modes, sizes, len(names), net[0].bias, net[0].in_features
""")
    conversion = convert_source(tmp_path / "walk.py", tmp_path / "output")
    assert conversion.is_complete
    assert_same(imported(conversion.script).walk(), imported(tmp_path / "walk.py").walk())
