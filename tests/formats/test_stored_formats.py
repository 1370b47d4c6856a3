"""Files that a release wrote open whole. They are never made anew: a new version adds a folder."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

import mindinsight as mi
from mindinsight.accuracy import open_gradients, open_operator_report
from mindinsight.converter import fix_checkpoint
from mindinsight.debugger import DumpAnalyzer
from mindinsight.debugger.conditions import Watchpoint
from mindinsight.debugger.library import open_dump
from mindinsight.debugger.saved import saved_watchpoints
from mindinsight.doctor.choices import Choices, saved_choices
from mindinsight.doctor.doctor import Doctor
from mindinsight.formats.dumps.figures import figures_of
from mindinsight.store.store import unloaded_store
from mindinsight.vulkan import Capture
from tests.store.test_training_identity import export_model, train
from tests.support.events import EPOCH, pairs, write_run
from tests.support.gradients import write_grad_tool
from tests.support.trainings_in_a_folder import set_trainings

STORED = Path(__file__).with_name("stored")


def test_version_1():
    run = mi.open(STORED).runs["version-1"]
    assert run.diagnostics == []
    assert run.hyperparameters == {"seed": 7, "net.depth": 4}
    assert pairs(run.scalars("loss")) == [(3, 0.5)]
    assert next(run.texts("note")).value == "损失"
    assert next(run.tensors("exact")).value.values.tolist() == [2**62 + 1, -1]
    spread = next(run.histograms("spread")).value
    assert (spread.count[0], spread.count[-1], spread.statistics.nan) == (1, 2, 1)
    [picture] = next(run.images("picture")).value
    assert (picture.media_type, picture.width, picture.height) == ("image/png", 5, 2)


def test_version_2():
    run = mi.open(STORED).runs["version-2"]
    assert run.diagnostics == []
    assert pairs(run.scalars("loss")) == [(3, 0.5)]
    assert run.origin["command"] == "python train.py --rate 0.1"
    assert run.origin["git"] == {"commit": "0" * 40, "branch": "main", "dirty": False}
    graph = run.graph("net")
    assert (graph.format, graph.parameters) == ("Traced call", 10)
    names = ["x", "fc.weight", "fc.bias", "fc/linear", "chunk", "relu", "output"]
    assert [node.name for node in graph.nodes] == names
    assert (graph.node("chunk").attributes["dim"], graph.node("relu").shapes) == (1, ((3, 1),))


def test_version_3():
    run = mi.open(STORED).runs["version-3"]
    assert run.diagnostics == []
    assert pairs(run.scalars("loss")) == [(1, 0.5)]
    assert pairs(run.scalars("loss", superseded=True)) == [(1, 0.5), (2, 0.25)]


def test_trial_version_1():
    [study] = mi.open(STORED).studies
    assert (study.name, study.best, study.ended) == ("study", "trial-version-1", 1)
    trial = study.trials[study.best]
    assert (trial.parameters, trial.value) == ({"rate": 0.1, "kind": "wide", "depth": 3}, 0.25)


def test_step_marks_version_1():
    """The operators beside them are on the second of its clocks."""
    profile = mi.open_profile(STORED / "steps-version-1")
    found = [
        (one.step, one.duration_ns, one.compute_ns, one.split.input) for one in profile.steps()
    ]
    assert (found, profile.diagnostics) == ([(3, 9000, 2000, 4000), (4, 8000, 2000, 1000)], [])
    assert profile.findings()[-1].rule == "garbage-collection"


def test_dump_version_1():
    analyzer = DumpAnalyzer(STORED / "dump-version-1")
    first = analyzer.first_non_finite()
    assert (first.step, first.name, first.line.text) == (2, "log", "return self.fc(x).log()")
    [weight] = analyzer.select_tensors("^fc.weight", True, iterations=2)
    assert weight.value().tolist() == [[0.5, 1.5]]
    figures = open_dump(STORED / "dump-version-1", 64).frame(2, 0).calls[0].outputs[0].figures
    assert figures == figures_of([np.float32([0.5, 1.5])])


def test_gradients_version_1(tmp_path):
    """Its signs are those of the same elements that are kept today."""
    stored = open_gradients(STORED / "gradients-version-1")
    gradient = np.sin(np.arange(3000)).reshape(3, 1000)
    assert stored.table[0].shape == [3, 1000]
    assert stored.table[0].last_norm == pytest.approx(np.linalg.norm(gradient))
    same = open_gradients(write_grad_tool(tmp_path, [{"a.weight": gradient}]))
    assert stored.against(same).shares.tolist() == [[1]]


def restore_notebook(workspace, name):
    with closing(sqlite3.connect(workspace / "notebook.sqlite")) as database:
        database.executescript((STORED / name).read_text())


def test_doctor_version_1(tmp_path, workspace):
    restore_notebook(workspace, "doctor-version-1.sql")
    write_run(tmp_path / "run", objective=[3, 2, 1, np.nan], lr=[0, 0, 0, 0])
    [account] = mi.diagnose(tmp_path).accounts
    assert [(one.rule, one.severity) for one in account.dismissed] == [("non-finite", "error")]
    (store := unloaded_store(tmp_path)).load()
    expected = Choices(["plateau"], {"loss-spike.excess": 10}, {"loss": "objective"})
    assert saved_choices(store) == expected


def test_notebook_version_3(tmp_path, workspace):
    """Two trainings shared a folder, and another folder had only a model."""
    restore_notebook(workspace, "notebook-version-3.sql")
    first, second = (train(tmp_path / "run", created, [3, np.nan]) for created in (0, 100))
    export_model(tmp_path / "export", EPOCH)
    files = {"run@1": [first], "run": [second], "export": [tmp_path / "export/model.onnx"]}
    store = set_trainings(unloaded_store(tmp_path), files)
    assert store.notebook.annotations(store.runs.values()) == {
        "run@1": mi.Annotation("基线", "#0072b2", "Two\nlines", ("good", "v1"), True),
        "run": mi.Annotation(note="second"),
        "export": mi.Annotation(note="exported"),
    }
    diagnosis = Doctor(store).diagnose(Choices(), ["run@1", "run"])
    assert [finding.run for finding in diagnosis.findings] == ["run@1"]
    assert store.notebook.views(tmp_path, store.runs.values()) == {"Mine": "/scalars?smooth=0.6"}
    assert saved_watchpoints(store) == [Watchpoint("tensor_too_large", {"max_gt": 5}, ("fc",))]


def test_notebook_version_2(tmp_path, workspace):
    restore_notebook(workspace, "notebook-version-2.sql")
    shutil.copytree(STORED / "version-1", tmp_path / "run")
    store = unloaded_store(tmp_path)
    store.load()
    assert saved_watchpoints(store) == [Watchpoint("tensor_too_large", {"max_gt": 5}, ("fc",))]


def test_notebook_version_1(tmp_path, workspace):
    """Its run and its view were in a folder that is gone, so this also finds them again."""
    restore_notebook(workspace, "notebook-version-1.sql")
    shutil.copytree(STORED / "version-1", tmp_path / "run")
    said = mi.open(tmp_path).runs["run"].annotation
    assert said == mi.Annotation("基线", "#0072b2", "Two\nlines", ("good", "v1"), True)
    store = unloaded_store(tmp_path)
    store.load()
    assert store.notebook.views(tmp_path, store.runs.values()) == {"Mine": "/scalars?smooth=0.6"}


def test_operators_version_1():
    report = open_operator_report(STORED / "operators-version-1/replay-cpu.operators.jsonl")
    assert (report.counts, report.diagnostics) == ({"pass": 0, "warning": 0, "error": 1}, [])
    [call] = report.calls
    assert (call.operator, call.overflow) == ("Tensor.softmax", "operator")
    assert [(one.source, one.status) for one in call.checks] == [
        ("replay", "pass"),
        ("dump", "error"),
    ]


def test_shaders_version_1():
    """A quarter of 64 invocations took a branch."""
    capture = Capture(STORED / "shaders-version-1")
    shader = capture.shader("branch.comp")
    assert (shader.summary.simt_efficiency, shader.source[6].count) == (0.75, 16)
    assert capture.heat_map(shader.maps[0].name, "executions").tolist() == [[1] * 64]
    assert capture.summary.diagnostics == []


def test_conversion_version_1(tmp_path):
    script = shutil.copytree(STORED / "conversion-version-1", tmp_path / "output") / "net.py"
    script.write_text(script.read_text().replace("self.fc", "self.head"))
    assert fix_checkpoint(script) == {"fc.weight": "head.weight", "fc.bias": "head.bias"}
    pair = json.loads(script.with_name("weight_map_of_net.json").read_text())["net"][0]
    assert [side["name"] for side in pair.values()] == ["head.weight", "fc.weight"]
