"""Replaying and perturbing the calls of real dumps."""

import json
import math
import sys

import numpy as np
import pytest
import torch
from torch.nn import functional

import mindinsight as mi
from mindinsight import accuracy
from mindinsight.accuracy.operators import trying
from mindinsight.core.errors import InvalidValueError, TooLargeError
from mindinsight.formats.dumps.figures import figures_of
from tests.support.operators import FaultyDevice, capture_function, capture_mindspore, capture_mixed


def replay(folder, **choices):
    return accuracy.replay(folder, parallel=False, **choices)


def perturb(folder, **choices):
    return accuracy.perturb(folder, parallel=False, **choices)


def flagged(report):
    return {call.name: call.status for call in report.calls if call.status in ("warning", "error")}


def sides(report):
    return {(one.source, one.direction) for call in report.calls for one in call.checks}


def faulty(folder, fault):
    with FaultyDevice(fault):
        return capture_mixed(folder)


@pytest.fixture(scope="module")
def healthy(tmp_path_factory):
    return capture_mixed(tmp_path_factory.mktemp("healthy"))


@pytest.mark.parametrize(
    "choices",
    [{}, {"dtype": torch.bfloat16}, {"dtype": torch.float16}, {"autocast": True}],
    ids=["float32", "bfloat16", "float16", "autocast"],
)
def test_sound_kernels_pass(tmp_path, choices):
    report = replay(capture_mixed(tmp_path, **choices))
    assert (report.counts, report.findings) == ({"pass": 32, "warning": 0, "error": 0}, [])
    assert report.obstacles == {"constant": 2, "random": 1}
    assert len(sides(report)) == 4
    assert flagged(perturb(tmp_path)) == {}


@pytest.mark.parametrize(
    ("fault", "expected"),
    [
        ("approximation", {"gelu": "warning"}),
        ("epsilon", {"norm/layer_norm": "error"}),
        ("small gradient", {"tanh": "error"}),
        ("tail", {"cat": "error"}),
        (
            "coarse product",
            dict.fromkeys(
                ["attention/multi_head_attention_forward", "wide/linear", "head/linear"], "error"
            ),
        ),
    ],
)
def test_only_the_faulty_kernel_of_the_dumps_device_is_flagged(tmp_path, fault, expected):
    report = replay(faulty(tmp_path, fault))
    assert flagged(report) == expected
    assert "the device that made it" in report.findings[0].advice


@pytest.mark.parametrize(("fault", "may_be"), [("coarse product", True), ("epsilon", False)])
def test_only_a_product_may_be_off_through_tf32(healthy, fault, may_be):
    with FaultyDevice(fault):
        report = replay(healthy, only=["linear", "layer_norm"])
    assert ["TF32" in one.advice for one in report.findings] == [may_be]


def test_a_faulty_kernel_is_found_from_statistics_alone(tmp_path):
    capture_mixed(tmp_path, tensors=False)
    sound = replay(tmp_path)
    assert (flagged(sound), sides(sound)) == ({}, {("replay", "forward"), ("replay", "backward")})
    with FaultyDevice("small gradient"):
        report = replay(tmp_path)
    [worst, *_] = report.ranked
    assert (flagged(report), worst.is_real) == ({"tanh": "error"}, False)
    assert worst.error == pytest.approx(0.01 / 1.01, rel=1e-3)
    first = report.against(sound).checks[0]
    assert (first.name, first.direction, first.status) == ("tanh", "backward", "error")
    assert sound.against(report).counts["error"] == 0
    assert sound.against(sound).counts["pass"] == sum(len(call.checks) for call in sound.calls)


def test_cancellation_is_unstable_but_not_the_operators_fault(tmp_path):
    x = torch.from_numpy(np.random.default_rng(0).normal(size=999)).float()
    terms = torch.cat([x, -x.double().sum().float()[None]])
    capture_function(tmp_path, lambda: (x.exp(), terms.sum(), (x + 1e-3) - x)[0])
    report = replay(tmp_path)
    assert (flagged(report), report.calls[1].name) == ({}, "sum")
    assert report.calls[1].checks[0].figures.relative_error > 1e-3
    report = perturb(tmp_path)
    assert [call.name for call in report.ranked[:2]] == ["sum", "sub"]
    assert flagged(report) == {"sum": "error", "sub": "warning"}
    assert "nearly equal" in report.findings[0].advice


def test_amplification_is_the_condition_number(tmp_path):
    """A step from 1 is the whole of float32's epsilon, and x ** n multiplies that by n."""
    capture_function(tmp_path, lambda x: x**40, torch.ones(4))
    [call] = perturb(tmp_path, modes=["bit_noise", "no_change"]).calls
    assert [one.amplification for one in call.shifts] == pytest.approx([40, 0], rel=1e-3)


def test_a_wider_type_shows_a_kernel_that_loses_digits(healthy):
    with FaultyDevice("coarse product"):
        report = perturb(healthy, modes=["improve_precision"], only=["linear", "gelu"])
    assert flagged(report) == {"wide/linear": "warning", "head/linear": "warning"}


@pytest.mark.parametrize(
    ("function", "x", "expected"),
    [
        (lambda x: x.softmax(0), torch.tensor([100.0, 1]), ("operator", "forward")),
        (torch.exp, torch.tensor([12.0, 1]).half(), ("range", "forward")),
        (lambda x: x.exp() * 0, torch.tensor([12.0]).half().requires_grad_(), ("range", "forward")),
        (torch.Tensor.half, torch.tensor([1e5, 1]), ("range", "forward")),
        (torch.log, torch.tensor([-1.0, 1]), ("exact", "forward")),
        (torch.sqrt, torch.tensor([0.0, 1], requires_grad=True), ("exact", "backward")),
        (torch.exp, torch.tensor([math.nan, 1]), ("inputs", "forward")),
        (torch.special.i0, torch.tensor([1e3, 1]), ("unclear", "forward")),
        (torch.exp, torch.tensor([12.0, 1]), (None, None)),
    ],
)
def test_where_an_overflow_comes_from(tmp_path, function, x, expected):
    with FaultyDevice("plain softmax"):
        capture_function(tmp_path, function, x)
    call = (report := replay(tmp_path)).calls[0]
    assert (call.overflow, call.overflow_direction) == expected
    assert (call.status == "error") == (call.overflow == "operator")
    rules = [one.rule for one in report.findings[:1]]
    assert rules == ["replay-overflow"] * (call.overflow not in (None, "inputs"))


def test_a_comparison_is_with_the_number_as_its_type_holds_it(tmp_path):
    capture_function(tmp_path, lambda x: x > 0.1, torch.tensor([0.1]))
    assert replay(tmp_path).counts["pass"] == 1


def test_dropout_inside_a_known_operator(tmp_path):
    def attend(x):
        return functional.scaled_dot_product_attention(x, x, x, dropout_p=0.5)

    capture_function(tmp_path, attend, torch.ones(1, 4, 4))
    state = torch.get_rng_state()
    assert replay(tmp_path).calls[0].obstacle == "random"
    assert torch.equal(state, torch.get_rng_state())


def test_a_call_that_draws_from_its_devices_own_generator(tmp_path, monkeypatch):
    """`torch.cpu` stands in for `torch.cuda`, with a generator that has moved at each look."""
    capture_function(tmp_path, torch.exp, torch.ones(4))
    states, restored = iter(torch.arange(9)), []
    monkeypatch.setattr(torch.cpu, "get_rng_state", lambda _: next(states), raising=False)
    monkeypatch.setattr(torch.cpu, "set_rng_state", lambda *to: restored.append(to), raising=False)
    assert (perturb(tmp_path).calls[0].obstacle, restored) == ("random", [(0, "cpu")])


def test_msprobes_dumps(shared_data):
    report = replay(shared_data / "msprobe/planted-nan/bad")
    assert report.counts == {"pass": 20, "warning": 0, "error": 0}
    assert [(one.rule, one.name) for one in report.findings] == [
        ("replay-overflow", "Torch.sqrt.0.forward")
    ]
    # Its epsilon is an argument, so each operator did as it was told.
    report = replay(shared_data / "msprobe/planted-epsilon-tensors/bad")
    assert (flagged(report), ("dump", "forward") in sides(report)) == ({}, True)
    report = replay(shared_data / "msprobe/gpu-dump-2step/step1", max_elements=200_000)
    assert {call.step for call in report.calls} == {1}
    assert [call.operator for call in report.calls if call.checks][-1] == "Functional.cross_entropy"
    assert (flagged(report), set(report.obstacles)) == ({}, {"size"})


def test_mindspore(tmp_path, shared_data):
    report = replay(capture_mindspore(tmp_path))
    assert (flagged(report), report.obstacles, len(sides(report))) == ({}, {}, 4)
    references = {call.operator: call.reference for call in report.calls}
    assert (references["Primitive.LayerNorm"], references["Primitive.Conv2D"]) == (
        "float64",
        "float32",
    )
    assert flagged(perturb(tmp_path)) == {}
    with pytest.raises(InvalidValueError, match="only on the CPU"):
        replay(tmp_path, device="npu")
    theirs = shared_data / "msprobe/mindspore-vs-pytorch/mindspore_data"
    assert replay(theirs, only=["Tensor.__add__"], max_elements=10**6).counts["pass"] == 2


def test_a_wrong_output_of_mindspore(tmp_path):
    capture_mindspore(tmp_path)
    frame = json.loads((path := tmp_path / "step1.rank0.calls").read_text())
    [(_, _, shape, figures, (name, offset), *_)] = [
        call[6][0] for call in frame["calls"] if call[0] == "act/gelu"
    ]
    output = np.memmap(tmp_path / name, np.float32, "r+", offset, tuple(shape))
    output[0, 0, 0] += 1
    figures[9] = figures_of([np.array(output)]).checksum
    path.write_text(json.dumps(frame))
    assert flagged(replay(tmp_path))["act/gelu"] == "error"


def write_msprobe(folder, name, *args, **kwargs):
    tensor = {"type": "torch.Tensor", "dtype": "torch.float32", "shape": [2], "Max": 1, "Min": 0}
    entry = {"input_args": [tensor, *args], "input_kwargs": kwargs, "output": [tensor]}
    (folder / "dump.json").write_text(json.dumps({"data": {f"{name}.0.forward": entry}}))
    return folder


@pytest.mark.parametrize(
    "name", ["Torch.save", "Torch.serialization.save", "Tensor.type", "Os.add"]
)
def test_only_known_operators_are_called(tmp_path, name):
    write_msprobe(tmp_path, name, {"type": "str", "value": str(tmp_path / "written")})
    assert replay(tmp_path).obstacles == {"unknown": 1}
    assert not (tmp_path / "written").exists()


@pytest.mark.parametrize(
    ("argument", "obstacle", "note"),
    [
        ({"type": "torch.dtype", "value": "torch.load"}, "arguments", "'load' is not known"),
        ({"type": "torch.device", "value": "npu"}, "arguments", "a torch.device"),
        ({"type": "int", "value": 7}, "failed", "out of range"),
        ({"type": "torch.Tensor", "dtype": "torch.float32", "shape": [2]}, "inputs", "its range"),
    ],
)
def test_a_call_that_cannot_be_made_says_why(tmp_path, argument, obstacle, note):
    [call] = replay(write_msprobe(tmp_path, "Torch.sum", argument)).calls
    assert (call.status, call.obstacle, note in call.note) == (None, obstacle, True)


def test_a_verdict_without_evidence_is_a_damaged_line(healthy, tmp_path):
    whole = replay(healthy, output=(file := tmp_path / "a.jsonl"))
    file.write_text(file.read_text().replace('"status":"pass"', '"status":"error"', 1))
    read = accuracy.open_operator_report(file)
    assert (len(read.calls), read.findings) == (len(whole.calls) - 1, [])
    assert "damaged" in read.diagnostics[0].message


def test_resuming_after_an_interruption(healthy, tmp_path):
    def interrupt(share):
        if share > 0.5:
            raise KeyboardInterrupt

    whole, file, shares = replay(healthy), tmp_path / "a.jsonl", []
    with pytest.raises(KeyboardInterrupt):
        replay(healthy, output=file, progress=interrupt)
    file.write_bytes(file.read_bytes()[:-9])
    cut = accuracy.open_operator_report(file)
    assert (len(cut.calls), "cut short" in cut.diagnostics[0].message) == (17, True)
    assert replay(healthy, output=file, resume=True, progress=shares.append).calls == whole.calls
    assert (len(shares), accuracy.open_operator_report(file).calls) == (35 - 17, whole.calls)
    with pytest.raises(InvalidValueError, match="cannot be resumed"):
        perturb(healthy, output=file, resume=True)
    with pytest.raises(InvalidValueError, match="cannot use the device 'cuda:99'"):
        replay(healthy, output=file, device="cuda:99")
    assert accuracy.open_operator_report(file).calls == whole.calls


def test_choices_that_cannot_work(healthy, tmp_path, monkeypatch):
    with pytest.raises(mi.NotFoundError, match=r"mean 'Functional\.gelu'"):
        replay(healthy, only=["Functional.gleu"])
    with pytest.raises(mi.NotFoundError, match="none of these steps"):
        replay(healthy, steps=[2])
    with pytest.raises(InvalidValueError, match="level 'operator'"):
        replay(capture_mixed(tmp_path, level="module"))
    with pytest.raises(InvalidValueError, match="another device"):
        perturb(healthy, modes=["to_cpu"])
    monkeypatch.setattr(trying, "MOST_CALLS", 10)
    with pytest.raises(TooLargeError, match="fewer steps"):
        replay(healthy)
    assert len(replay(healthy, only=["stem.*"], skip=["relu", "Tensor.*"]).calls) == 3


def run_here(script, capsys, monkeypatch):
    monkeypatch.setattr(sys, "argv", [str(script)])
    with pytest.raises(SystemExit) as ended:
        exec(script.read_text(), {"__file__": str(script)})
    return ended.value.code, capsys.readouterr().out


def test_a_script_fails_where_the_kernel_does(tmp_path, capsys, monkeypatch):
    [script] = replay(faulty(tmp_path / "dump", "epsilon"), scripts=tmp_path).scripts
    assert "mindinsight" not in script.read_text()
    assert run_here(script, capsys, monkeypatch)[0] == 0
    with FaultyDevice("epsilon"):
        status, text = run_here(script, capsys, monkeypatch)
    assert (status, "backward 1: relative error 0.008" in text) == (1, True)


@pytest.mark.parametrize("capture", [capture_mixed, capture_mindspore])
def test_the_script_of_each_kind_of_call_runs(tmp_path, capsys, monkeypatch, capture):
    monkeypatch.setattr(trying, "MOST_SCRIPTS", 99)
    report = replay(capture(tmp_path / "dump"), scripts=tmp_path, only=["*"])
    assert len(report.scripts) == report.counts["pass"]
    assert [one for one in report.scripts if run_here(one, capsys, monkeypatch)[0]] == []


def test_a_dumps_text_stays_text_in_a_script(tmp_path, capsys, monkeypatch):
    network, name = torch.nn.Sequential(), '\'"""\nraise KeyError # 层'
    network.add_module(name, torch.nn.Tanh())
    with mi.capture(network, tmp_path / "dump"):
        network(torch.ones(2))
    [script] = replay(tmp_path / "dump", scripts=tmp_path, only=["tanh"]).scripts
    assert run_here(script, capsys, monkeypatch)[1].startswith(f"{name}/tanh on cpu")
