"""Scripts that were written for msprobe, with only the import changed."""

import json
import re
import sys
from pathlib import Path

import mindspore as ms
import numpy as np
import pytest
import torch

import mindinsight as mi
from mindinsight.accuracy import PrecisionDebugger, open_gradients
from mindinsight.debugger import DumpAnalyzer
from mindinsight.debugger.library import open_dump
from tests.support.environments import msprobe
from tests.support.faults import TRAININGS, batches, torch_training
from tests.support.processes import script

SCRIPT = """
import sys, torch
from {} import PrecisionDebugger, seed_all

seed_all()
model = torch.nn.Sequential(torch.nn.Linear(4, 3), torch.nn.Tanh())
optimizer = torch.optim.SGD(model.parameters(), 0.1)
for _ in range(4):
    debugger = PrecisionDebugger(config_path=sys.argv[1], dump_path=sys.argv[2])
    x = torch.randn(2, 4)
    debugger.start(model=model)
    model(x).sum().backward()
    debugger.stop()
    optimizer.step()
    debugger.step()
"""


@pytest.fixture(autouse=True)
def _alone(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    yield
    PrecisionDebugger.close()


def configured(**keys):
    with open("config.json", "w", encoding="utf-8-sig") as file:
        json.dump(keys, file)
    return PrecisionDebugger("config.json")


def trained(framework="torch", steps=3, fault=None, has_model=True):
    network, train = TRAININGS[framework](fault)
    losses = []
    for batch in batches(steps):
        PrecisionDebugger.start(network if has_model else None)
        losses.append(train(batch))
        PrecisionDebugger.stop()
        PrecisionDebugger.step()
    return losses


def calls(phase="forward", step=0):
    return [one for one in open_dump("dump_path", 64).frame(step, 0).calls if one.phase == phase]


@pytest.mark.parametrize("framework", TRAININGS)
def test_chosen_steps_count_from_0(framework, caplog):
    expected = list(map(TRAININGS[framework]()[1], batches(6)))
    configured(task="tensor", step=[0, "2-3"], rank=[], tensor={"list": [], "data_mode": ["all"]})
    assert trained(framework, 6) == expected
    analyzer = DumpAnalyzer("dump_path")
    assert list(analyzer.get_iterations()) == [0, 2, 3]
    [loss] = analyzer.select_tensors(f"^{re.escape(calls()[-1].name)}$", True, iterations=[2])
    assert (float(loss.value()), caplog.messages) == (expected[2], [])
    assert calls("backward")
    assert calls("gradient")


def test_a_second_run_keeps_the_earlier_dump():
    losses = {}
    for folder, steps in (("previous-1", 3), ("previous-2", 2), (".", 1)):
        configured(task="tensor")
        losses[folder] = trained(steps=steps)
        PrecisionDebugger.close()
    for folder, expected in losses.items():
        analyzer = DumpAnalyzer(f"dump_path/{folder}")
        tensors = analyzer.select_tensors(f"^{re.escape(calls()[-1].name)}$", True)
        assert [float(tensor.value()) for tensor in tensors] == expected
        assert list(Path("dump_path", folder, "sources").iterdir())


def test_each_rank_moves_its_earlier_steps_to_the_same_folder(monkeypatch):
    for steps in (2, 1):
        for rank in "01":
            monkeypatch.setenv("RANK", rank)
            configured()
            trained(steps=steps)
            PrecisionDebugger.close()
    assert list(open_dump("dump_path", 64).places) == [(0, 0), (0, 1)]
    assert list(open_dump("dump_path/previous-1", 64).places) == [(0, 0), (0, 1), (1, 0), (1, 1)]


@pytest.mark.parametrize("framework", TRAININGS)
def test_without_a_model(framework):
    PrecisionDebugger()
    trained(framework, 1, has_model=False)
    assert {"relu", "softmax"} <= {one.type.lower() for one in calls()}
    assert calls("backward")
    assert not calls("weight")


@pytest.mark.parametrize(
    ("layer", "ones"), [(torch.nn.Linear, torch.ones), (ms.nn.Dense, ms.ops.ones)], ids=TRAININGS
)
def test_several_models_and_several_stretches_of_one_step(layer, ones):
    first, second, x = layer(2, 3), layer(3, 1), ones((1, 2))
    debugger = PrecisionDebugger(task="tensor", level="L0")
    debugger.start([first, second])
    hidden = first(x)
    debugger.stop()
    assert [one.name for one in calls()] == ["0"]
    first(x)
    assert (sys.getprofile(), torch.overrides._get_current_function_mode()) == (None, None)
    debugger.start([first, second])
    result = second(hidden)
    debugger.stop()
    assert ([one.name for one in calls()], len(calls("weight"))) == (["0", "1"], 4)
    outputs = DumpAnalyzer("dump_path").select_tensors(r"^\d$", use_regex=True)
    assert [one.value().tolist() for one in outputs] == [hidden.tolist(), result.tolist()]


def test_a_resumed_training_and_other_ranks():
    PrecisionDebugger(None, None, None, None, ["100-101"]).set_init_step(99)
    trained(steps=4)
    assert open_dump("dump_path", 64).keys == [(100, 0), (101, 0)]
    configured(dump_path="other", rank=[1])
    trained()
    with pytest.raises(mi.MindInsightError):
        open_dump("other", 64)


@pytest.mark.parametrize(
    ("level", "keys", "scopes"),
    [
        ("L0", {"list": ["Linear"]}, {"first", "last"}),
        ("mix", {"list": ["Module.act.ReLU.forward.0"]}, {"act"}),
        (
            "L1",
            {"scope": ["Module.last.Linear.forward.0", "Module.last.Linear.backward.0"]},
            {"last"},
        ),
        ("L1", {"list": ["Module.act.", "last"]}, None),
        ("L1", {"scope": ["Tensor.add.0.forward", "Torch.mean.0.forward"]}, None),
    ],
)
def test_list_and_scope(level, keys, scopes, caplog):
    configured(level=level, statistics=keys)
    trained(steps=1)
    assert {one.scope for one in calls()} == (
        scopes or {"", "first", "act", "norm", "drop", "last"}
    )
    assert ("So every call is captured" in caplog.text) == (scopes is None)


def test_overflow_check_writes_only_the_step_that_overflows():
    PrecisionDebugger(task="overflow_check")
    network = torch.nn.ReLU()
    for x in (1.0, 2.0, 100.0, 100.0):
        PrecisionDebugger.start(network)
        network(torch.tensor(x)).exp()
        PrecisionDebugger.step()
    assert open_dump("dump_path", 64).keys == [(2, 0)]
    assert DumpAnalyzer("dump_path").first_non_finite().type == "exp"


def test_grad_probe_in_pytorch():
    network, train = torch_training()
    keys = {"step": [0, 2], "grad_probe": {"param_list": ["last.bias"]}}
    configured(task="grad_probe", **keys).monitor(network)
    norms = [train(batch) * 0 + float(network.last.bias.grad.norm()) for batch in batches(3)]
    PrecisionDebugger.close()
    assert gradient_norms() == {"last.bias": pytest.approx(norms[::2])}


def test_grad_probe_in_mindspore():
    optimizer = ms.nn.SGD([ms.Parameter(ms.ops.ones(2), "w")], 0.1)
    configured(task="grad_probe").monitor(optimizer)
    optimizer((ms.Tensor(np.float32([3, 4])),))
    PrecisionDebugger.close()
    assert gradient_norms() == {"w": [5]}


def gradient_norms():
    found = open_gradients("dump_path")
    assert found.steps[0] == 1
    return {name: found.curve("grad_norm", name).value.tolist() for name in found.parameters}


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"task": "acc_check"}, "run: mindinsight replay dump_path"),
        ({"task": "free_benchmark", "dump_path": "a b"}, "run: mindinsight perturb 'a b'"),
        ({"task": "run_ut", "run_ut": {"white_list": ["add"]}}, "white_list has no effect"),
        ({"statistics": {"data_mode": ["input"]}}, "data_mode has no effect"),
        ({"async_dump": True}, "async_dump has no effect"),
        ({"extra_info": False, "steps": [1]}, "Did you mean 'step'"),
        ({"dump_enable": True}, "read only once"),
    ],
)
def test_what_has_no_effect_is_said(keys, message, caplog):
    configured(**keys)
    assert message in caplog.text


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"level": "L2"}, "dump_config"),
        ({"level": "debug"}, "SummaryRecord"),
        ({"enable_dataloader": True}, r"Call start\(\)"),
        ({"task": "tensors"}, "task is one of"),
        ({"task": ["tensor"]}, "task is one of"),
        ({"statistics": []}, "statistics must be an object"),
        ({"step": 3}, "step must be a list"),
        ({"step": ["5-3"]}, "numbers and ranges"),
        ({"rank": [-1]}, "numbers and ranges"),
        ({"step": ["0-99999999999"]}, "Leave it empty"),
        ({"dump_path": 1}, "must be a path"),
    ],
)
def test_what_is_refused(keys, message):
    with pytest.raises(mi.MindInsightError, match=f"config.json: .*{message}"):
        configured(**keys)


def test_mistakes_in_the_calls(tmp_path):
    with pytest.raises(mi.MindInsightError, match="Create a PrecisionDebugger"):
        PrecisionDebugger.start()
    with pytest.raises(mi.FormatError, match=r"none\.json cannot be read"):
        PrecisionDebugger("none.json")
    with pytest.raises(TypeError, match="not str"):
        PrecisionDebugger().start("model")
    (tmp_path / "old/step0/rank").mkdir(parents=True)
    (tmp_path / "old/step0/rank/dump.json").touch()
    with pytest.raises(mi.MindInsightError, match="holds a dump of msprobe"):
        PrecisionDebugger(dump_path="old")


@pytest.mark.acceptance
def test_one_script_with_either_import(tmp_path):
    (tmp_path / "config.json").write_text('{"task": "tensor", "step": ["1-2"], "level": "L1"}')
    script(SCRIPT.format("msprobe.pytorch"), "config.json", "theirs", python=msprobe())
    script(SCRIPT.format("mindinsight.accuracy"), "config.json", "ours")
    theirs, ours = (
        [
            (one.iteration, one.value().tolist())
            for one in DumpAnalyzer(name).select_tensors("tanh", case_sensitive=False)
        ]
        for name in ("theirs", "ours")
    )
    assert [step for step, _ in ours] == [1, 1, 2, 2]
    assert sorted(ours) == sorted(theirs)
