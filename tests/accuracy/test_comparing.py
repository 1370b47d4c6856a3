"""Small dumps whose answers follow from arithmetic."""

import csv
import json
import math
import zipfile

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

import mindinsight as mi
from mindinsight.accuracy import PrecisionDebugger, compare
from mindinsight.accuracy.comparison.sequences import paired
from mindinsight.core.errors import FormatError, InvalidValueError, NotFoundError
from tests.support.dumps import step_folder, write_dump
from tests.support.processes import run

X = torch.linspace(-1, 2, 24).reshape(4, 6)


class Program(torch.nn.Module):
    def __init__(self, function):
        super().__init__()
        self.forward = function


@pytest.fixture
def dump(tmp_path):
    """Captures a function, or a module, once for each input."""

    def make(function, *inputs, tensors=True):
        folder = tmp_path / f"dump{len(list(tmp_path.iterdir()))}"
        network = function if isinstance(function, torch.nn.Module) else Program(function)
        with mi.capture(network, folder, tensors=tensors):
            for x in inputs or [X]:
                network(x)
        return folder

    return make


@pytest.fixture
def arrays(tmp_path):
    """Compares two steps of named arrays, in MindSpore's layout."""

    def make(target, golden, **choices):
        for side, step in (("target", target), ("golden", golden)):
            step_folder(tmp_path / side)
            write_dump(tmp_path / side, {f"Add.{name}": one for name, one in step.items()})
        return compare(tmp_path / "target", tmp_path / "golden", **choices)

    return make


def verdicts(comparison, step=1):
    return [one.verdict for one in comparison.calls(step)]


@pytest.mark.parametrize("count", [0, 2])
def test_d2_a_target_with_fewer_tensors_is_incomplete(arrays, count):
    golden = {name: np.float32([n, 1]) for n, name in enumerate("abc")}
    comparison = arrays(dict(list(golden.items())[:count]), golden)
    assert (comparison.verdict, comparison.coverage) == ("incomplete", pytest.approx(count / 3))
    assert f"Only {count} of 3 golden calls" in comparison.findings[0].message


def test_d2_a_capture_that_saw_nothing_is_incomplete(dump):
    comparison = compare(dump(lambda x: x), dump(torch.sin))
    assert (comparison.verdict, comparison.coverage) == ("incomplete", 0)


def test_d2_a_missing_step_is_incomplete(dump):
    comparison = compare(dump(torch.sin, X), dump(torch.sin, X, X))
    assert (comparison.verdict, comparison.coverage) == ("incomplete", 0.5)


@pytest.mark.parametrize("tensors", [True, False])
def test_d3_an_insertion_shifts_nothing(dump, tensors):
    target = dump(lambda x: (x + 5, (x + 1) * 2 + 3), tensors=tensors)
    comparison = compare(target, dump(lambda x: (x + 1) * 2 + 3, tensors=tensors))
    assert comparison.verdict == "same"
    assert [(one.name, one.golden_name, one.verdict) for one in comparison.calls(1)] == [
        ("add", None, "extra"),
        ("add (2)", "add", "equal"),
        ("mul", "mul", "equal"),
        ("add (3)", "add (2)", "equal"),
    ]


@pytest.mark.parametrize(
    ("target", "golden", "verdict"),
    [([0, 0], [0, 0], "same"), ([1e-9, 0], [0, 1e-9], "same"), ([2, -4], [1, -2], "differs")],
)
def test_d4_the_cosine_does_not_decide(arrays, target, golden, verdict):
    comparison = arrays({"a": np.float32(target)}, {"a": np.float32(golden)})
    assert comparison.verdict == verdict
    if verdict == "differs":
        assert next(comparison.rows())["cosine"] == pytest.approx(1)
        assert "2 times the golden one" in comparison.first_divergence.message


def test_d5_odd_tensors(arrays):
    odd = {"flags": np.array([True, False]), "empty": np.zeros((0, 3)), "one": np.float32(3)}
    assert arrays(odd, odd).verdict == "same"


@pytest.mark.parametrize(("dtype", "verdict"), [("float16", "same"), ("float32", "differs")])
def test_d5_the_tolerance_follows_the_original_type(tmp_path, dtype, verdict):
    for side, values in (("target", X.half().float()), ("golden", X)):
        (folder := tmp_path / side / "dump_tensor_data").mkdir(parents=True)
        np.save(folder / "a.npy", values.numpy())
        tensor = {"type": "torch.Tensor", "shape": [4, 6], "Max": None, "Min": None}
        flags = {**tensor, "dtype": "torch.bool"}
        output = {**tensor, "dtype": f"torch.{dtype}", "data_name": "a.npy"}
        data = {"Torch.where.0.forward": {"input_args": [flags], "output": [output]}}
        (tmp_path / side / "dump.json").write_text(json.dumps({"data": data}))
    assert compare(tmp_path / "target", tmp_path / "golden").verdict == verdict


def test_the_metrics_by_arithmetic(arrays):
    golden = np.float32([1, 2, 4, -8])
    target = golden + np.float32([3 * 2**-23, 0, 2**-7, 0])
    row = next(arrays({"a": target}, {"a": golden}).rows())
    assert row["error"] == pytest.approx(2**-7 / math.sqrt(85))
    assert (row["max_absolute"], row["max_relative"]) == (2**-7, 2**-9)
    assert (row["thousandth"], row["five_thousandths"]) == (0.75, 1)
    assert (row["max_ulps"], row["mean_ulps"]) == (2**14, (2**14 + 3) / 4)


@pytest.mark.parametrize("tensors", [True, False])
def test_making_an_error_is_told_from_passing_it_on(dump, tensors):
    target = dump(lambda x: (x.sin() * 1.001).exp().sum(1), tensors=tensors)
    comparison = compare(target, dump(lambda x: (x.sin() * 1).exp().sum(1), tensors=tensors))
    assert verdicts(comparison) == ["equal", "makes", "passes", "passes"]
    first = comparison.first_divergence
    assert (first.name, first.cause) == ("mul", "computation")
    assert "1.001" in first.line.text
    assert "mul(1.001), and in the golden run as mul(1)" in first.message


def test_other_inputs_and_weights_are_no_fault_of_the_computation(dump):
    assert compare(dump(torch.sin, X + 1), dump(torch.sin)).first_divergence.cause == "input"
    layer = torch.nn.Linear(6, 6)
    golden = dump(layer)
    layer.weight.data = layer.weight.data.T.contiguous()
    first = compare(dump(layer), golden).first_divergence
    assert (first.name, first.cause) == ("weight", "weight")
    assert "axes in the order [1, 0]" in first.message


def test_a_call_that_only_one_side_has_is_blamed(dump):
    plain, scaled = dump(lambda x: x.sin().exp()), dump(lambda x: (x.sin() * 3).exp())
    firsts = (compare(*pair).first_divergence for pair in ((plain, scaled), (scaled, plain)))
    assert [(one.name, one.cause) for one in firsts] == [("mul", "missing"), ("mul", "extra")]


def test_all_that_stands_in_the_place_of_another_call_is_named(dump):
    target = dump(lambda x: torch.where(X > 0, 0, x.sin()))
    golden = dump(lambda x: (x.sin() / 3).masked_fill(X > 0, 0))
    assert (
        "the golden run has div and masked_fill" in compare(target, golden).first_divergence.message
    )


def test_a_dropout_that_is_still_on_is_blamed(dump):
    dropout = torch.nn.functional.dropout
    target, golden = (dump(lambda x, on=on: dropout(x, 0.5, on).exp()) for on in (True, False))
    assert compare(target, golden).first_divergence.name == "dropout"


def test_a_fused_call_covers_its_parts(dump):
    fused = dump(lambda x: torch.nn.functional.silu(x + 1).sum())
    parts = dump(lambda x: ((y := x + 1) * y.sigmoid()).sum())
    assert compare(fused, parts).verdict == compare(parts, fused).verdict == "same"


def test_calls_may_run_in_another_order(dump):
    one, other = dump(lambda x: (x.cos(), x.sin())), dump(lambda x: (x.sin(), x.cos()))
    assert verdicts(compare(one, other)) == ["equal", "equal"]


def test_modules_may_run_in_another_order(dump):
    layers = torch.nn.ModuleDict({name: torch.nn.Linear(6, 6) for name in "qkv"})

    def in_order(names):
        layers.forward = lambda x: [layers[name](x) for name in names]
        return dump(layers)

    calls = compare(in_order("vkq"), in_order("qkv")).calls(1)
    assert all(one.name == one.golden_name for one in calls)


def test_a_last_operator_within_one_network_is_blamed(dump):
    plain, soft = dump(torch.sin), dump(lambda x: x.sin().softmax(-1))
    firsts = (compare(*pair).first_divergence for pair in ((soft, plain), (plain, soft)))
    assert [(one.name, one.cause) for one in firsts] == [
        ("softmax", "extra"),
        ("softmax", "missing"),
    ]


def test_what_a_script_does_with_the_result_is_no_fault(dump, tmp_path):
    with mi.capture(network := Program(torch.sin), tmp_path / "printed"):
        network(X).softmax(-1)
    assert compare(tmp_path / "printed", dump(torch.sin)).verdict == "same"


def test_another_momentum_shows_in_the_running_statistics(dump):
    dumps = (dump(torch.nn.BatchNorm1d(6, momentum=one), X, X) for one in (0.9, 0.1))
    first = compare(*dumps).first_divergence
    assert (first.name, first.step, first.cause) == ("batch_norm", 2, "state")


@pytest.mark.parametrize(("factor", "name"), [(1, None), (2, "Gradients/0.weight")])
def test_a_wrong_gradient_shows_in_half_precision(tmp_path, factor, name):
    for side, is_half in (("target", True), ("golden", False)):
        torch.manual_seed(0)
        network = torch.nn.Sequential(torch.nn.Embedding(24, 6), torch.nn.Linear(6, 6))
        network[0].weight.register_hook(lambda one, by=factor if is_half else 1: one * by)
        with mi.capture(network, tmp_path / side, tensors=True):
            with torch.autocast("cpu", enabled=is_half):
                result = network(torch.arange(24))
            result.float().square().sum().backward()
    first = compare(tmp_path / "target", tmp_path / "golden").first_divergence
    assert (first and first.name) == name


def test_another_layout_is_found(arrays):
    golden = np.random.default_rng(0).normal(size=(2, 3, 4, 4)).astype(np.float32)
    comparison = arrays({"a": golden.transpose(0, 2, 3, 1).copy()}, {"a": golden})
    assert comparison.verdict == "same"
    assert comparison.calls(0)[0].tensors[0].axes == [0, 3, 1, 2]


def test_a_second_golden_run_sets_the_noise_floor(dump):
    def noisy(size, seed):
        noise = np.random.default_rng(seed).normal(1, size, X.shape).astype(np.float32)
        return dump(torch.sin, X * torch.from_numpy(noise))

    target, golden, second = (noisy(1e-3, seed) for seed in range(3))
    assert compare(target, golden).verdict == "differs"
    assert compare(target, golden, noise=second).verdict == "same"
    assert compare(noisy(0.1, 0), golden, noise=second).verdict == "differs"


def test_steps_can_be_chosen(dump):
    target, golden = dump(torch.sin, X, X + 1), dump(torch.sin, X, X)
    assert compare(target, golden).first_divergence.step == 2
    assert compare(target, golden, steps=[1]).verdict == "same"
    with pytest.raises(NotFoundError, match="no step 7"):
        compare(target, golden, steps=[1, 7])


def test_steps_that_count_from_0_are_paired_in_order(dump, tmp_path):
    network, folder = Program(torch.sin), tmp_path / "moved"
    debugger = PrecisionDebugger(task="tensor", dump_path=str(folder))
    for x in (X, X + 1):
        debugger.start(network)
        network(x)
        debugger.step()
    debugger.close()
    steps = compare(folder, dump(torch.sin, X, X + 1)).steps
    assert [(one.step, one.golden_step, one.verdict) for one in steps] == [
        (0, 1, "same"),
        (1, 2, "same"),
    ]


def test_a_mapping_pairs_and_ignores_calls(dump):
    target = dump(lambda x: (x.cos(), x.square()))
    golden = dump(lambda x: (x.mul(x), x.cos(), x * 3))
    assert compare(target, golden).verdict == "differs"
    (target / "mapping.yaml").write_text("calls: {square: mul}\nignore: ['*(2)']\n")
    comparison = compare(target, golden)
    assert (comparison.verdict, verdicts(comparison)) == ("same", ["equal", "equal"])


@pytest.mark.parametrize(
    ("text", "cause"),
    [("call: {}", "'call' is none of"), ("calls: [a]", "calls takes lines"), ("a: [", "not valid")],
)
def test_a_bad_mapping_is_refused(dump, tmp_path, text, cause):
    folder = dump(torch.sin)
    (tmp_path / "names.yaml").write_text(text)
    with pytest.raises(FormatError, match=f"names.yaml cannot be used: .*{cause}"):
        compare(folder, folder, mapping=tmp_path / "names.yaml")


@pytest.mark.parametrize(("size", "cause"), [(0, "cut short"), (4096, "match its checksum")])
def test_lost_tensors_are_reported_and_judged_by_their_statistics(dump, size, cause):
    target, golden = dump(lambda x: x * 2), dump(lambda x: x * 3)
    next(target.glob("*.tensors")).write_bytes(bytes(size))
    comparison = compare(target, golden)
    assert comparison.first_divergence.name == "mul"
    assert cause in comparison.diagnostics[0].message


def test_names_stay_text_in_both_kinds_of_file(tmp_path):
    tensor = {"type": "torch.Tensor", "dtype": "torch.float32", "shape": [1], "Max": 1, "Min": 1}
    (tmp_path / "dump.json").write_text(json.dumps({"data": {"=1+1": {"output": [tensor]}}}))
    comparison = compare(tmp_path, tmp_path)
    for ending in ("csv", "xlsx"):
        comparison.save(tmp_path / f"rows.{ending}")
    assert next(csv.DictReader((tmp_path / "rows.csv").open()))["NPU Name"] == "'=1+1.output.0"
    sheet = zipfile.ZipFile(tmp_path / "rows.xlsx").read("xl/worksheets/sheet1.xml").decode()
    assert "<t>=1+1.output.0</t>" in sheet
    with pytest.raises(InvalidValueError, match=r"\.csv or \.xlsx"):
        comparison.save(tmp_path / "rows.txt")


def test_the_command(dump, tmp_path):
    golden = dump(lambda x: (x + 1).log())
    same = run("compare", golden, golden)
    assert (same.returncode, same.stdout) == (0, "same: 2 of 2 golden calls compared\n")
    done = run("compare", dump(lambda x: (x + 0).log()), golden, "--json")
    document = json.loads(done.stdout)
    assert (done.returncode, document["verdict"]) == (1, "differs")
    assert document["first_divergence"]["name"] == "add"
    assert document["rows"][-1]["error"] == "Infinity"
    for arguments, cause in (([golden], "TARGET and GOLDEN"), ([tmp_path, golden], "holds the")):
        refused = run("compare", *arguments)
        assert (refused.returncode, cause in refused.stderr) == (2, True)


@given(st.text("abc", max_size=9), st.text("abc", max_size=9))
def test_pairing_finds_a_longest_common_subsequence(one, other):
    def longest(a, b):
        if not (a and b):
            return 0
        skipped = longest(a[1:], b)
        return max(skipped, 1 + longest(a[1:], b[b.index(a[0]) + 1 :])) if a[0] in b else skipped

    letters = np.array(list(other))
    pairs = paired(len(one), len(other), lambda row, part: (letters[part] == one[row]) * 1.0)
    assert len(pairs) == longest(one, other)
    assert all(one[row] == other[column] for row, column in pairs)


def test_long_sequences_are_paired_across_a_gap():
    golden = np.arange(9000)
    target = np.delete(golden, slice(3000, 3700))
    pairs = paired(len(target), len(golden), lambda row, part: (golden[part] == target[row]) * 1.0)
    assert [column for _, column in pairs] == target.tolist()


def test_the_doctor_compares_with_the_dump_that_is_named_golden(tmp_path, dump, workspace):
    trusted, faulty = dump(lambda x: x * 2), dump(lambda x: x * 3)
    assert mi.diagnose(tmp_path).findings == []
    [finding] = mi.diagnose(tmp_path, golden=trusted.name).findings
    assert (finding.rule, finding.run) == ("divergence", faulty.name)
    [note] = mi.diagnose(tmp_path, golden="dump7").diagnostics
    assert "There is no dump 'dump7'" in note.message


def test_a_tilde_is_the_home_folder_or_else_part_of_a_name(tmp_path, dump, monkeypatch):
    comparison = compare(dump(torch.exp), dump(torch.exp))
    monkeypatch.setenv("HOME", str(tmp_path / "dump0"))
    monkeypatch.chdir(tmp_path)
    comparison.save("~/pairs.csv")
    comparison.save("~pairs.csv")
    assert (tmp_path / "dump0/pairs.csv").read_text() == (tmp_path / "~pairs.csv").read_text() != ""
