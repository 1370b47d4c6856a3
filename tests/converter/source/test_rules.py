"""Each rule, run in both frameworks."""

import re

import mindspore as ms
import numpy as np
import pytest
import torch

from mindinsight.converter.source.rewriting import convert_source
from mindinsight.converter.source.rules import CALLS, FILLS, METHODS
from mindinsight.converter.source.weights import load_torch_weights
from tests.converter.source import cases
from tests.converter.source.frameworks import IMPORTS, arrays, assert_same, imported, shuffled

FUNCTIONS = [re.sub(r"^(\w+)\.(\w+)\(", r"torch.\2(\1, ", one) for one in cases.SHARED]
EXPRESSIONS = [*cases.SHARED, *FUNCTIONS, *cases.EXPRESSIONS]
PARTS = [one.split(" < ", 1) for one in cases.LAYERS]
LAYER_TEXTS = [text for layer, arguments in PARTS for text in (layer, f"layer({arguments})")]


@pytest.fixture(scope="module")
def layers(tmp_path_factory):
    return runner(tmp_path_factory.mktemp("layers"), list(dict.fromkeys(LAYER_TEXTS)))


@pytest.fixture(scope="module")
def functions(tmp_path_factory):
    return runner(tmp_path_factory.mktemp("functions"), [*EXPRESSIONS, *cases.DRAWS])


def runner(folder, texts):
    """Gives what an expression comes to in MindSpore, and in PyTorch."""
    values = {**cases.inputs(), "big": np.zeros((50, 200), np.float32)}
    lines = [f"{name} = {value}" for name, value in cases.SETTINGS.items()]
    names = [sorted({*re.findall(r"\w+", text)} & {*values, "layer"}) for text in texts]
    for number, text in enumerate(texts):
        hinted = ", ".join(name + ": torch.Tensor" * (name in values) for name in names[number])
        lines.append(f"def case{number}({hinted}): return {text}")
    (folder / "source.py").write_text(IMPORTS + "\n".join(lines))
    conversion = convert_source(folder / "source.py", folder / "output")
    assert [one for one in conversion.remarks if not one.is_converted] == []
    sides = [
        (imported(conversion.script), ms.Tensor),
        (imported(folder / "source.py"), torch.tensor),
    ]

    def run(text, made=(None, None)):
        number = texts.index(text)
        return [
            getattr(module, f"case{number}")(
                *(tensor(values[one].copy()) if one in values else layer for one in names[number])
            )
            for (module, tensor), layer in zip(sides, made)
        ]

    return run


@pytest.mark.acceptance
@pytest.mark.parametrize("text", EXPRESSIONS)
def test_functions_and_methods(functions, text):
    assert_same(*functions(text))


@pytest.mark.parametrize(("layer", "arguments"), PARTS)
def test_layers(layers, layer, arguments):
    ours, theirs = layers(layer)
    if "Loss" not in layer:
        load_torch_weights(ours, shuffled(theirs).state_dict())
    assert_same(*layers(f"layer({arguments})", (ours, theirs)))


def test_running_statistics_move_at_the_same_pace(layers):
    ours, theirs = layers("nn.BatchNorm2d(4, 0.1, rate)")
    assert_same(*layers("layer(x)", (ours.set_train(), theirs)))
    assert_same(ours.moving_mean, theirs.running_mean)


@pytest.mark.acceptance
@pytest.mark.parametrize("text", cases.DRAWS)
def test_random_values_have_the_same_distribution(functions, text):
    ms.set_seed(1)
    torch.manual_seed(1)
    ours, theirs = arrays(functions(text))
    shares = [0.02, 0.1, 0.3, 0.5, 0.7, 0.9, 0.98]
    assert np.quantile(ours, shares) == pytest.approx(
        np.quantile(theirs, shares), abs=0.15 * theirs.std()
    )


def test_no_rule_is_without_a_case():
    text = (
        " ".join([*EXPRESSIONS, *cases.DRAWS, *LAYER_TEXTS])
        .replace("F.", "nn.functional.")
        .replace("nn.", "torch.nn.")
    )
    elsewhere = {
        "torch.manual_seed",
        "torch.nn.Module.__init__",
        "torch.no_grad",
        "torch.nn.parameter.Parameter",
        ".cuda",
    }
    names = {*CALLS, *(f".{name}" for name in [*METHODS, *FILLS])}
    assert {name for name in names if f"{name}(" not in text} == elsewhere
