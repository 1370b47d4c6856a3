"""Files, names, layout and remarks. No framework runs here."""

import ast
import subprocess
import sys

import pytest

from mindinsight.converter.source.rewriting import convert_source, rewrite
from mindinsight.converter.source.statements import MARK
from mindinsight.core.errors import (
    FormatError,
    InvalidValueError,
    NotFoundError,
    TooLargeError,
    WriteError,
)
from tests.converter.source.frameworks import IMPORTS

SMALL = "from torch import nn\n\nif True:\n\t# größer\n\tlayer = nn.Linear(1, 2)\n"
SMALL_SCRIPT = SMALL.replace("torch", "mindspore").replace("Linear", "Dense")


def script(text):
    code, _, _ = rewrite(text)
    ast.parse(code)
    return code


def refusals(text):
    return [one for one in rewrite(text)[2] if not one.is_converted]


@pytest.mark.parametrize(
    "text",
    [
        "import torch\ntorch.nn.Linear(1, 2)",
        "import torch.nn\ntorch.nn.Linear(1, 2)",
        "import torch.nn as layers\nlayers.Linear(1, out_features=2)",
        "from torch.nn import Linear as L\nL(out_features=2, in_features=1)",
        "from torch.nn import *\nLinear(1, 2)",
        "from torch import *\nnn.Linear(1, 2)",
        "try:\n    import torch\nexcept ImportError:\n    torch = None\ntorch.nn.Linear(1, 2)",
    ],
)
def test_any_style_of_import(text):
    assert script(text).startswith("from mindspore import nn\n")
    assert script(text).endswith("\nnn.Dense(1, 2)")


@pytest.mark.parametrize(
    "text",
    [
        "def f(F): return F.gelu(1)",
        "def f(config): return config.bias",
        "import numpy as np\nnp.ones(3).transpose(0, 1).std()",
        "def f(line, names): names.sort(); return line.split(','), line.split()",
        "class Stack:\n    def size(self): pass\n    def forward(self): self.size()",
        "class Trainer:\n    def train(self): pass\nTrainer().train()",
        "from .torch import nn as own\nown.Linear(1, 2)",
    ],
)
def test_what_is_not_pytorchs_stays(text):
    assert rewrite(f"import torch.nn.functional as F\n{text}") == (text, 0, [])


def test_a_name_that_the_source_uses_is_not_taken():
    code = script("import torch\ndef f(ops, squeezed): return torch.squeeze(torch.exp(ops), 0)")
    assert "import ops as ops_" in code
    assert code.endswith("return squeezed_(ops_.exp(ops), 0)")


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("nn.BatchNorm2d(4, momentum=0.01)", "nn.BatchNorm2d(4, momentum=0.99)"),
        ("nn.BatchNorm2d(4, momentum=a - b)", "nn.BatchNorm2d(4, momentum=1 - (a - b))"),
        ("torch.transpose(a + b, 0, 1)", "(a + b).swapaxes(0, 1)"),
        ("torch.t(a\n  .b)", "(a\n  .b.t())"),
        ("torch.zeros(2, n)", "ops.zeros((2, n))"),
        ("(a  # one\n  .view(-1))", "(a  # one\n  .reshape(-1))"),
        ("nn.Linear(\n  a,  # in\n  b,  # out\n)", "nn.Dense(\n  a,  # in\n  b,  # out\n)"),
        ("f'{a.size(0)}'", "f'{a.shape[0]}'"),
        ("type(a) == nn.Linear", "type(a) == nn.Dense"),
    ],
)
def test_expressions_keep_their_meaning_and_layout(source, expected):
    assert script(f"{IMPORTS}y = {source}").endswith(f"y = {expected}")


@pytest.mark.parametrize(
    ("source", "name", "advice"),
    [
        ("nn.Conv2d(1, 1, 3, padding_mode='reflect')", "torch.nn.Conv2d", "'reflect' has no"),
        ("nn.LSTM(1, 1, proj_size=2)", "torch.nn.LSTM", "proj_size has no"),
        ("nn.LayerNorm(1, elementwise_affine=flag)", "torch.nn.LayerNorm", "flag may have no"),
        ("F.interpolate(a, 2, mode='bicubic')", "torch.nn.functional.interpolate", "other numbers"),
        ("nn.ConvTranspose2d(1, 1, 3, 2, 0, 1)", "torch.nn.ConvTranspose2d", "numbers differ"),
        ("F.softmax(a)", "torch.nn.functional.softmax", "lacks the argument dim"),
        ("F.relu(a, inplace=True)", "torch.nn.functional.relu", "in place"),
        ("torch.optim.Adam(a)", "torch.optim.Adam", "value_and_grad"),
        ("torch.backends.cudnn.benchmark = True", "torch.backends.cudnn.benchmark", "Remove"),
        ("class Own(nn.Conv2d): pass", "torch.nn.Conv2d", "hold the layer"),
        ("loss.backward()", "backward", "value_and_grad"),
        ("torch.ones(2).median()", "Tensor.median", "no rule"),
        ("a.unsqueeze_(0)", "Tensor.unsqueeze_", "in place"),
        ("a.act = nn.ReLU(True); a.act(x)", "act", "Assign it"),
        ("F = None if a else a; F.gelu(a)", "F", "only on some paths"),
    ],
)
def test_what_cannot_be_made_equal_is_reported_and_marked(source, name, advice):
    [remark] = refusals(f"{IMPORTS}\n{source}\n")
    assert (remark.line, remark.name) == (5, name)
    assert advice in remark.advice
    assert f"{MARK} {name}: {remark.advice}\n" in script(f"{IMPORTS}\n{source}\n")


def test_what_is_refused_cannot_be_mistaken_for_mindspores():
    code = script(f"{IMPORTS}if a:\n    nn.ReLU()\nelif nn.Bilinear(1, 1, 1):\n    pass\n")
    assert "elif torch.nn.Bilinear(1, 1, 1):" in code


def test_a_base_class_from_another_file():
    text = "from base import Base\nclass A(Base):\n    def forward(self): super().forward()"
    assert script(text) == text.replace("forward", "construct")


def test_a_guess_is_noted():
    [remark] = rewrite("def f(a):\n    return a.transpose(0, 1)")[2]
    assert (remark.line, remark.is_converted) == (2, True)


class TestFiles:
    def test_the_report(self, tmp_path):
        (tmp_path / "net.py").write_text(f"{SMALL}raise SystemExit(nn.Bilinear())\n", "utf-8")
        done = convert_source(tmp_path / "net.py", tmp_path / "a", tmp_path / "b")
        assert (done.script, done.report) == (
            tmp_path / "a/net.py",
            tmp_path / "b/report_of_net.txt",
        )
        assert (done.converted, done.is_complete) == (1, False)
        assert "line 6: torch.nn.Bilinear: There is no rule" in done.report.read_text()

    @pytest.mark.parametrize("end", ["\n", "\r\n"])
    @pytest.mark.parametrize(
        ("cookie", "encoding", "written"),
        [
            ("", "utf-8-sig", "utf-8-sig"),
            ("# coding: latin-1\n", "latin-1", "latin-1"),
            ("", "utf-16", "utf-8"),
        ],
    )
    def test_encodings_and_line_ends(self, tmp_path, end, cookie, encoding, written):
        (tmp_path / "net.py").write_bytes((cookie + SMALL).replace("\n", end).encode(encoding))
        done = convert_source(tmp_path / "net.py", tmp_path / "output")
        assert done.script.read_bytes() == (cookie + SMALL_SCRIPT).replace("\n", end).encode(
            written
        )
        assert done.is_complete

    @pytest.mark.parametrize(
        ("name", "content", "error", "message"),
        [
            ("net.py", b"a = 1\nb = = 2\n", FormatError, "syntax error in line 2"),
            ("net.py", b"PK\x03\x04\0\0", FormatError, "not Python"),
            ("net.py", b"\n\n\xff\xfa", FormatError, "not Python"),
            ("net.onnx", b"", InvalidValueError, "not a Python file"),
            ("net.py", b"#" * 1_000_001, TooLargeError, "too large"),
            ("net.py", b"a" + b" + a" * 2000, TooLargeError, "nested too deeply"),
            ("net.py", None, NotFoundError, "no file"),
        ],
        ids=["syntax", "binary", "bytes", "suffix", "size", "depth", "missing"],
    )
    def test_bad_input_is_named(self, tmp_path, name, content, error, message):
        if content is not None:
            (tmp_path / name).write_bytes(content)
        with pytest.raises(error, match=message) as caught:
            convert_source(tmp_path / name, tmp_path / "output")
        assert name in str(caught.value)
        assert not (tmp_path / "output").exists()

    def test_the_input_is_never_overwritten(self, tmp_path):
        (source := tmp_path / "net.py").write_text(SMALL, "utf-8")
        with pytest.raises(InvalidValueError, match="would overwrite"):
            convert_source(source, tmp_path)
        with pytest.raises(WriteError, match="Cannot write"):
            convert_source(source, source)
        assert source.read_text("utf-8") == SMALL


def test_no_framework_is_imported():
    code = (
        "import sys, mindinsight.converter.source.rewriting, mindinsight.converter.source.weights"
    )
    subprocess.run(
        [sys.executable, "-c", f"{code}\nassert not {{'torch', 'mindspore'}} & {{*sys.modules}}"],
        check=True,
    )
