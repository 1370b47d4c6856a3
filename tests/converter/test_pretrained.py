"""Real models through `transformers`, each verified by the converter and again here."""

import subprocess
import sys
import time
from contextlib import suppress

import numpy as np
import onnx
import pytest
import torch
from onnx import helper

from mindinsight.converter import convert_model, pytorch2mindspore
from tests.support.zoo import disturbed, export

pytestmark = [pytest.mark.acceptance, pytest.mark.filterwarnings("ignore")]

SMALL = {
    "hidden_size": 64,
    "num_hidden_layers": 3,
    "num_attention_heads": 4,
    "intermediate_size": 128,
}
PRETRAINED = {
    "microsoft/resnet-50": "AutoModelForImageClassification",
    "google/vit-base-patch16-224": "AutoModelForImageClassification",
    "distilbert/distilbert-base-uncased": "AutoModel",
    "distilbert/distilgpt2": "AutoModelForCausalLM",
}
RANDOM = {
    "Albert": SMALL,
    "LayoutLM": SMALL,
    "BigBird": {**SMALL, "attention_type": "original_full"},
    "MobileNetV2": {"initializer_range": 0.15},
}


class First(torch.nn.Module):
    def __init__(self, model, names):
        super().__init__()
        self.model, self.names = model, names

    def forward(self, first, second=None, third=None):
        return self.model(**dict(zip(self.names, (first, second, third))))[0]


def loaded(name):
    import transformers

    torch.manual_seed(0)
    if name in PRETRAINED:
        model = getattr(transformers, PRETRAINED[name]).from_pretrained(name)
    else:
        config = getattr(transformers, f"{name}Config")(**RANDOM[name])
        model = disturbed(getattr(transformers, f"{name}Model")(config))
    model.config.use_cache = False
    if model.main_input_name == "pixel_values":
        return model, {"pixel_values": torch.randn(2, 3, 224, 224)}
    inputs = {
        "input_ids": torch.randint(1000, (2, 12)),
        "attention_mask": (torch.arange(12) < torch.tensor([[12], [9]])).long(),
    }
    return model, {
        **inputs,
        "bbox": torch.randint(900, (2, 12, 4)).sort().values,
    } if name == "LayoutLM" else inputs


@pytest.mark.parametrize("way", ["live", "newer"])
@pytest.mark.parametrize("name", [*PRETRAINED, *RANDOM])
def test_a_model_of_transformers(tmp_path, converted, name, way):
    model, named = loaded(name)
    first, inputs = First(model, list(named)).eval(), tuple(named.values())
    if way == "live":
        conversion = pytorch2mindspore(model, named, tmp_path)
    else:
        free = (0, 1) if "attention_mask" in named else (0,)
        conversion = convert_model(
            export(first, inputs, tmp_path / "model.onnx", way, free, list(named)), tmp_path
        )
    print(name, way, *conversion.verdict())
    assert conversion.verification.verdict == "same", [*conversion.verdict()]
    script = converted(conversion)
    assert len(script.text.splitlines()) < (200 if "resnet" in name else 400)
    with torch.no_grad():
        script.check(inputs, model(**named).to_tuple() if way == "live" else first(*inputs))


def test_a_model_above_2_gb(tmp_path):
    """Its processes together stay below twice its size."""
    import psutil

    side, count, weights = 4096, 34, []
    with open(tmp_path / "weights", "wb") as file:
        for number in range(count):
            weight = onnx.TensorProto(
                name=f"layers.{number}.weight", dims=[side, side], data_type=1, data_location=1
            )
            for key, value in {
                "location": "weights",
                "offset": file.tell(),
                "length": 4 * side**2,
            }.items():
                weight.external_data.add(key=key, value=str(value))
            weights.append(weight)
            (np.random.default_rng(number).standard_normal((side, side), np.float32) / 64).tofile(
                file
            )
    nodes = [
        helper.make_node("MatMul", [f"x{n}", w.name], [f"x{n + 1}"], f"/layers.{n}/MatMul")
        for n, w in enumerate(weights)
    ]
    ends = ([helper.make_tensor_value_info(f"x{n}", 1, ["batch", side])] for n in (0, count))
    graph = helper.make_graph(nodes, "large", *ends, weights)
    (tmp_path / "large.onnx").write_bytes(
        helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)]).SerializeToString()
    )
    command = [sys.executable, "-m", "mindinsight.cli.mindconverter", "--model_file", "large.onnx"]
    process, peak = psutil.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, text=True), 0
    while process.poll() is None:
        with suppress(psutil.Error):
            peak = max(
                peak, sum(one.memory_info().rss for one in (process, *process.children(True)))
            )
        time.sleep(0.02)
    size = (tmp_path / "weights").stat().st_size
    print(f"{size:,} bytes in {peak:,}")
    assert "Verified" in process.stdout.read()
    assert size > 2**31
    assert peak < 2 * size
