import ast
import io
import json
import shutil
import sys

import numpy as np
import onnx
import pytest
import torch
from onnx import helper, numpy_helper

from mindinsight.accuracy import compare
from mindinsight.converter import convert_model, fix_checkpoint
from mindinsight.converter.checking.examples import read_arrays
from mindinsight.core.errors import FormatError, InvalidValueError, MindInsightError
from mindinsight.formats.checkpoints.reading import read_checkpoint
from tests.server.test_routes import ask
from tests.support.processes import ROOT, checked, run
from tests.support.zoo import example, export

pytestmark = pytest.mark.filterwarnings("ignore")
COMMAND = (sys.executable, "-m", "mindinsight.cli.mindconverter")
IN_ITS_DATA, IN_ITS_DIRECTORY = 55, -73


def damaged_archive(path, start):
    """A compressed archive, with eight bytes overwritten."""
    np.savez_compressed(packed := io.BytesIO(), x=np.arange(1000))
    packed.getbuffer()[start : start + 8] = b"\xff" * 8
    path.write_bytes(packed.getvalue())


def saved(path, nodes, weights=(), opset=17, output="y"):
    """A model from `x`, of any number of rows of 4."""
    ends = ([helper.make_tensor_value_info(name, 1, ["n", 4])] for name in ("x", output))
    graph = helper.make_graph(nodes, "test", *ends, weights)
    imports = [helper.make_opsetid("", opset), helper.make_opsetid("mine", 1)]
    path.write_bytes(helper.make_model(graph, opset_imports=imports).SerializeToString())
    return path


@pytest.fixture(scope="module")
def verified(tmp_path_factory):
    folder = tmp_path_factory.mktemp("verified")
    export(*example("MobileNet"), folder / "net.onnx", do_constant_folding=False)
    told = checked(
        "--model_file", "net.onnx", "--shape", "1,3,16,16", "--json", command=COMMAND, cwd=folder
    )
    return folder, json.loads(told.stdout)


@pytest.fixture
def folder(verified, tmp_path):
    return shutil.copytree(verified[0], tmp_path / "copy")


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def test_a_conversion_is_verified_in_both_modes(verified):
    folder, told = verified
    names = {
        "net.py",
        "net.ckpt",
        "report_of_net.txt",
        "weight_map_of_net.json",
        "sample_of_net.npz",
    }
    assert {one.name for one in (folder / "output").iterdir()} == names
    trials = [(one["mode"], one["shapes"][0][0]) for one in told["verification"]["trials"]]
    assert trials == [("PyNative", 1), ("PyNative", 2), ("graph", 1)]
    assert (told["verification"]["verdict"], told["is_complete"]) == ("same", True)
    assert "Verified: The largest error is" in (folder / "output/report_of_net.txt").read_text()


def test_a_planted_fault_is_placed(folder, client_for):
    edit(folder / "output/net.py", "nn.HSigmoid()", "nn.Sigmoid()")
    result = run(
        "--model_file", "net.onnx", "--check", "output/net.py", command=COMMAND, cwd=folder
    )
    assert result.returncode == 1
    assert "First layer that differs: blocks.0.excite.2." in result.stdout
    assert "#/accuracy?accuracy.target=converted&accuracy.golden=source" in result.stdout
    pair = (folder / "output/dumps_of_net" / name for name in ("converted", "source"))
    assert "self.excite(" in compare(*pair).first_divergence.line.text
    dumps = ask(client_for(folder / "output/dumps_of_net"), "/api/dumps")["dumps"]
    assert [one["name"] for one in dumps] == ["converted", "source"]
    with pytest.raises(InvalidValueError, match="overwrite it with --overwrite"):
        convert_model(folder / "net.onnx", folder / "output")
    assert "nn.Sigmoid()" in (folder / "output/net.py").read_text()


def test_a_failing_script_is_placed_at_its_line_and_leaves_no_files(folder):
    script = folder / "output/net.py"
    lines = script.read_text().splitlines()
    start = max(number for number, line in enumerate(lines) if "def construct" in line) + 1
    lines[start:start] = ["        x = x + x[..., :3]", "        x = x * 2"]
    script.write_text("\n".join(lines))
    before = {*ROOT.iterdir()}
    message = convert_model(folder / "net.onnx", check=script).verification.message
    assert f"ValueError at its line {start + 1}:" in message
    assert {*ROOT.iterdir()} == before


def test_a_checkpoint_follows_renamed_layers(folder):
    script, checkpoint = folder / "output/net.py", folder / "output/net.ckpt"
    edit(script, "self.classifier", "self.head")
    edit(script, "self.depthwise", "self.spatial")
    renamed = fix_checkpoint(script)
    assert (renamed["classifier.bias"], renamed["blocks.2.depthwise.1.gamma"]) == (
        "head.bias",
        "blocks.2.spatial.1.gamma",
    )
    assert set(renamed.values()) <= read_checkpoint(checkpoint).tensors.keys()
    assert '"head.bias"' in (folder / "output/weight_map_of_net.json").read_text()
    content = checkpoint.read_bytes()
    edit(script, "self.head", "self.tail")
    edit(script, "nn.HSwish()", "nn.ReLU()")
    with pytest.raises(InvalidValueError, match="No naming of the weights"):
        fix_checkpoint(script)
    assert checkpoint.read_bytes() == content


def test_a_damaged_weight_map_leaves_the_checkpoint_alone(folder):
    script, checkpoint = folder / "output/net.py", folder / "output/net.ckpt"
    edit(script, "self.classifier", "self.head")
    edit(folder / "output/weight_map_of_net.json", "converted_weight", "weight")
    content = checkpoint.read_bytes()
    with pytest.raises(FormatError, match=r"weight_map_of_net\.json cannot be rewritten"):
        fix_checkpoint(script)
    assert checkpoint.read_bytes() == content


def test_unsupported_operators_are_listed_and_marked(tmp_path):
    nodes = [
        helper.make_node("Odd", [a], [b], f"/part/{b}", domain="mine") for a, b in ("xa", "ab")
    ]
    path = saved(tmp_path / "odd.onnx", [*nodes, helper.make_node("Relu", ["b"], ["y"])])
    result = run("--model_file", path, "--output", tmp_path, command=COMMAND)
    assert result.returncode == 1
    assert "mine::Odd × 2, since there is no rule for it. At /part/a and /part/b." in result.stdout
    assert (tmp_path / "odd.py").read_text().count('unsupported("mine::Odd", x)') == 2


def test_names_never_become_code(tmp_path, converted):
    names = ['"""\nimport os; os.system("x") #', "class", "training", "self", "ops", "_0_", "损失"]
    weights = [
        numpy_helper.from_array(np.eye(4, dtype=np.float32) * (n + 2), f"w{name}")
        for n, name in enumerate(names)
    ]
    links = ["x", *names]
    nodes = [
        helper.make_node("MatMul", [a, f"w{b}"], [b], f"/{b}/MatMul") for a, b in zip(links, names)
    ]
    path = saved(tmp_path / 'a"b\n.onnx', nodes, weights, output=names[-1])
    script = converted(convert_model(path, tmp_path, verify=False))
    script.check([np.ones((2, 4), np.float32)], np.full((2, 4), 40320))
    tree = ast.parse(script.text)
    assert [type(one) for one in tree.body] == [ast.Expr, ast.ImportFrom, ast.ClassDef]
    calls = {ast.unparse(one.func) for one in ast.walk(tree) if isinstance(one, ast.Call)}
    assert {one for one in calls if not one.startswith("self.")} == {
        "super",
        "super().__init__",
        "nn.Dense",
    }


def test_a_part_of_a_model(tmp_path, converted):
    nodes = [
        helper.make_node(kind, [a], [b]) for kind, a, b in zip(("Neg", "Exp", "Sqrt"), "xab", "aby")
    ]
    path, x = saved(tmp_path / "chain.onnx", nodes), np.ones((3, 4), np.float32)
    checked(
        "--model_file",
        path,
        "--input_nodes",
        "a",
        "--output_nodes",
        "b",
        "y",
        "--no_verify",
        command=COMMAND,
        cwd=tmp_path,
    )
    options = {"input_nodes": ["a"], "output_nodes": ["b", "y"], "verify": False}
    converted(convert_model(path, tmp_path / "output", **options)).check(
        [x], [np.exp(x), np.exp(x / 2)]
    )


@pytest.mark.parametrize(
    ("location", "message"),
    [
        ("../secret", "outside its folder"),
        ("/etc/hostname", "outside its folder"),
        ("gone", "not beside it"),
        ("m.onnx", "ends before"),
    ],
)
def test_external_weights_stay_within_the_folder(tmp_path, location, message):
    weight = onnx.TensorProto(name="w", dims=[4000, 4], data_type=1, data_location=1)
    weight.external_data.add(key="location", value=location)
    with pytest.raises(FormatError, match=message):
        convert_model(
            saved(tmp_path / "m.onnx", [helper.make_node("Add", "xw", "y")], [weight]), tmp_path
        )


@pytest.mark.parametrize(
    ("make", "options", "message"),
    [
        (lambda path: path.write_bytes(b""), {}, "it is empty"),
        (lambda path: path.write_text("hello"), {}, "is neither ONNX"),
        (lambda path: damaged_archive(path, IN_ITS_DIRECTORY), {}, "damaged archive"),
        (
            lambda path: path.write_bytes(
                saved(path, [helper.make_node("Neg", "x", "y")]).read_bytes()[:-9]
            ),
            {},
            "damaged",
        ),
        (
            lambda path: torch.save({"w": torch.ones(1)}, path),
            {},
            "no TorchScript, but perhaps weights",
        ),
        (
            lambda path: saved(path, [helper.make_node("Neg", "x", "y")], opset=7),
            {},
            "its opset is 7",
        ),
        (
            lambda path: saved(path, [helper.make_node("Neg", "z", "y")]),
            {},
            "reads 'z', which nothing",
        ),
        (
            lambda path: saved(path, [helper.make_node("Neg", "x", "y")]),
            {"shapes": [(1, 5)]},
            r"\(any, 4\), not \(1, 5\)",
        ),
        (
            lambda path: saved(path, [helper.make_node("Neg", "x", "y")]),
            {"shapes": [(1, 4)] * 2},
            "1 input .x., but got 2",
        ),
        (
            lambda path: saved(path, [helper.make_node("Neg", "x", "y")]),
            {"output_nodes": ["yy"]},
            "Did you mean 'y'",
        ),
    ],
)
def test_bad_input(tmp_path, make, options, message):
    make(tmp_path / "model")
    with pytest.raises(MindInsightError, match=message):
        convert_model(tmp_path / "model", tmp_path / "output", **options)
    assert not (tmp_path / "output").exists()


def test_damaged_examples(tmp_path):
    damaged_archive(tmp_path / "a.npz", IN_ITS_DATA)
    with pytest.raises(FormatError, match=r"a.npz is no .npz file.*decompressing"):
        read_arrays(tmp_path / "a.npz")


def test_source_takes_precedence(tmp_path):
    (tmp_path / "net.py").write_text("import torch\n\nx = torch.no_such_function()\n")
    result = run("--model_file", "gone.onnx", "--in_file", "net.py", command=COMMAND, cwd=tmp_path)
    assert (result.returncode, "Line 3: not converted" in result.stdout) == (1, True)
