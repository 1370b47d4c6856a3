"""Whole models, converted without verification, and checked here against PyTorch."""

import json
import re

import mindspore as ms
import numpy as np
import pytest
import torch

from mindinsight.converter import convert_model, pytorch2mindspore
from tests.support.torch_models import ResNet
from tests.support.zoo import FAMILIES, example, export

pytestmark = pytest.mark.filterwarnings("ignore")
SLOW = pytest.mark.acceptance


def tripled(inputs):
    return [torch.cat([one, one.flip(-1)[:1]]) for one in inputs]


@pytest.mark.parametrize("name", FAMILIES)
@pytest.mark.parametrize(
    "way", ["live", pytest.param("older", marks=SLOW), pytest.param("newer", marks=SLOW)]
)
def test_a_family_at_another_batch_size(tmp_path, converted, name, way):
    model, inputs = example(name)
    if way == "live":
        conversion = pytorch2mindspore(model, inputs, tmp_path, verify=False)
    else:
        conversion = convert_model(export(model, inputs, tmp_path / "m.onnx", way), tmp_path)
        assert conversion.verification.verdict == "same", conversion.verification.message
    converted(conversion).check(tripled(inputs), model(*tripled(inputs)))


class Positions(torch.nn.Module):
    def forward(self, x):
        return torch.arange(x.shape[0] * x.shape[1] // 2) + x.sum()


class Sums(torch.nn.Module):
    def forward(self, x, y):
        equations = ("btnh,bsnh->bnts", "...h,...h->...", "abcd,efgd->ga", "abcd,efcg->fa")
        others = torch.einsum("abcd->db", x), torch.einsum("abcd,efcd->ae", x, y[..., :1])
        return [*(torch.einsum(one, x, y) for one in equations), *others]


def test_einsum_in_both_modes(tmp_path, converted):
    inputs = (torch.rand(2, 3, 4, 5), torch.rand(2, 3, 4, 5))
    conversion = pytorch2mindspore(Sums(), inputs, tmp_path)
    assert conversion.verification.verdict == "same", [*conversion.verdict()]
    converted(conversion).check(inputs, Sums()(*inputs))


def test_a_size_that_is_a_formula_of_others(tmp_path, converted):
    path = export(Positions(), (torch.ones(2, 4),), tmp_path / "m.onnx", "older", (0, 1))
    script = converted(convert_model(path, tmp_path, verify=False))
    script.check([torch.ones(3, 5)], torch.arange(7) + 15.0)


@pytest.mark.parametrize(
    ("exporter", "opset"), [("older", 9), ("older", 13), pytest.param("newer", None, marks=SLOW)]
)
def test_patterns_are_put_back_together(tmp_path, converted, exporter, opset):
    model, inputs = example("LanguageModel")
    path = export(
        model,
        inputs,
        tmp_path / "m.onnx",
        exporter,
        (0, 1) if opset != 9 else (),
        opset_version=opset,
    )
    script = converted(convert_model(path, tmp_path, verify=False))
    inputs = inputs if opset == 9 else [one[:, :4] for one in tripled(inputs)]
    script.check(inputs, model(*inputs))
    model_text = script.text[script.text.index("class ") :]
    for part in (
        "self.norm = nn.LayerNorm(",
        "nn.GELU(",
        "attention(",
        "self.qkv = nn.Dense(16, 48)",
    ):
        assert model_text.count(part) == 1, script.text
    assert "for layer in self.layers:" in model_text
    assert not re.search(r"erf|softmax|ms\.Tensor", model_text), script.text


def test_a_script_trains_as_its_source_does(tmp_path, converted):
    """The tied weight stays tied, so its gradient is the sum of both uses."""
    model, inputs = example("LanguageModel")
    network = converted(pytorch2mindspore(model, inputs, tmp_path, verify=False)).network
    model(*inputs).square().mean().backward()
    weights = network.trainable_params()
    given = [ms.Tensor(one.numpy()) for one in inputs]
    gradients = ms.grad(lambda: network(*given).square().mean(), None, weights)()
    pairs = json.loads((tmp_path / "weight_map_of_LanguageModel.json").read_text())["LanguageModel"]
    sources = {one["converted_weight"]["name"]: one["source_weight"]["name"] for one in pairs}
    expected = dict(model.named_parameters(remove_duplicate=False))
    assert len(weights) == len(list(model.parameters()))
    for weight, gradient in zip(weights, gradients):
        wanted = expected[sources[weight.name]].grad.numpy()
        np.testing.assert_allclose(gradient.asnumpy(), wanted, atol=1e-4 * abs(wanted).max() + 1e-6)


def test_a_live_module_keeps_its_names_its_norms_and_its_dropout(tmp_path, converted):
    model, inputs = example("MobileNet")
    text = converted(pytorch2mindspore(model.train(), inputs, tmp_path, verify=False)).text
    assert re.findall(r"^class (\w+)", text, re.M) == ["InvertedResidual", "MobileNet"]
    for part in ("nn.BatchNorm2d(8)", "self.dropout = nn.Dropout(p=0.2)", "self.depthwise = "):
        assert part in text
    assert all(one.training for one in model.modules())


class Frames(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.norm = torch.nn.GroupNorm(2, 6, eps=0.1)
        for weight in self.parameters():
            torch.nn.init.normal_(weight)

    def forward(self, x, mask):
        rows, _, length = x.shape
        return self.norm(x).reshape(rows, 2, 3, length).sum(1) * mask.unsqueeze(1)


@pytest.mark.parametrize("exporter", ["older", pytest.param("newer", marks=SLOW)])
def test_an_exported_group_norm_is_a_layer_that_trains(tmp_path, converted, exporter):
    model, inputs = Frames(), (torch.randn(2, 6, 5), torch.rand(2, 5))
    path = export(model, inputs, tmp_path / "m.onnx", exporter)
    script = converted(convert_model(path, tmp_path, verify=False))
    script.check(inputs, model(*inputs))
    assert "nn.GroupNorm(2, 6, eps=0.1)" in script.text
    assert len(script.network.trainable_params()) == 2


def test_a_live_module_with_an_open_length_and_then_an_edit(tmp_path, converted):
    model, inputs = Frames(), (torch.randn(2, 6, 5), torch.rand(2, 5))
    axes = {"x": {-1: "length"}, "mask": {1: "length"}}
    conversion = pytorch2mindspore(model, inputs, tmp_path, dynamic_axes=axes)
    assert conversion.verification.verdict == "same"
    assert [(2, 6, 6), (2, 6)] in [one.shapes for one in conversion.verification.trials]
    longer = torch.randn(3, 6, 9), torch.rand(3, 9)
    (script := converted(conversion)).check(longer, model(*longer))

    conversion.script.write_text(script.text.replace("eps=0.1", "eps=0.5"))
    edited = pytorch2mindspore(model, inputs, dynamic_axes=axes, check=conversion.script)
    assert (edited.verification.verdict, edited.verification.first_layer) == ("differs", "norm")


@pytest.mark.parametrize(
    ("axes", "message"), [({"y": [1]}, "the inputs are x and mask"), ({"x": [3]}, "no axis 3")]
)
def test_axes_that_cannot_be_opened(tmp_path, axes, message):
    with pytest.raises(ValueError, match=message):
        pytorch2mindspore(Frames(), (torch.ones(2, 6, 5), torch.ones(2, 5)), dynamic_axes=axes)


def test_resnet_50_is_short(tmp_path):
    conversion = pytorch2mindspore(ResNet(), torch.randn(1, 3, 32, 32), tmp_path, verify=False)
    assert (conversion.operators["Conv"], conversion.unconverted) == (53, [])
    assert len(conversion.script.read_text().splitlines()) < 200


def test_blocks_are_found_without_names(tmp_path, shared_data):
    conversion = convert_model(
        shared_data / "onnx/light-models/light_resnet50.onnx", tmp_path, verify=False
    )
    text = conversion.script.read_text()
    assert (text.count("class "), len(text.splitlines()) < 200, conversion.unconverted) == (
        3,
        True,
        [],
    )


def test_torchscript(tmp_path, converted):
    model, inputs = example("UNet")
    torch.jit.trace(model, inputs).save(tmp_path / "unet.pt")
    conversion = convert_model(
        tmp_path / "unet.pt", tmp_path, shapes=[(2, 1, 16, 16)], verify=False
    )
    converted(conversion).check(inputs, model(*inputs))
