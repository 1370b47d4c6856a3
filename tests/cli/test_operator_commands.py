"""`mindinsight replay` and `perturb`, and the routes that show their results."""

import csv
import json
import shlex
import sys
from pathlib import Path

import pytest
import torch
from click.testing import CliRunner

from mindinsight import accuracy
from mindinsight.cli import main
from tests.server.test_routes import ask
from tests.support.operators import FaultyDevice, capture_function, capture_mixed
from tests.support.processes import checked, run, script


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dumps")
    with FaultyDevice("epsilon"):
        capture_mixed(folder / "my port")
    capture_mixed(folder / "sound")
    for name in ("my port", "sound"):
        accuracy.replay(folder / name, output=folder / name, parallel=False)
    return folder


def results(folder, name):
    return folder / name / "replay-cpu.operators.jsonl"


def invoke(*arguments):
    """In this process, which has PyTorch loaded already."""
    result = CliRunner().invoke(main, [*map(str, arguments), "--serial"], catch_exceptions=False)
    return result.exit_code, " ".join(result.output.split())


def test_workers_give_the_documented_json(folder, workspace):
    result = run("replay", folder / "my port", "--json")
    found = json.loads(result.stdout)
    assert (result.returncode, found["counts"]) == (1, {"pass": 31, "warning": 0, "error": 1})
    assert found["left_out"] == {"constant": 2, "random": 1}
    assert [(one["rule"], one["name"]) for one in found["findings"]] == [
        ("operator-error", found["calls"][0]["name"])
    ]
    assert Path(found["results"]).is_relative_to(workspace)


def test_the_text(folder, tmp_path):
    status, text = invoke("replay", folder / "my port", "--scripts", tmp_path, "--steps", "1:")
    assert status == 1
    assert text.startswith("32 of 35 calls on cpu: 31 passed, 0 warnings, 1 error")
    assert "1 left out, draws random numbers (Functional.dropout)" in text
    assert "norm/layer_norm Functional.layer_norm float32 real error" in text
    assert f"Script: {next(tmp_path.glob('*.py'))}" in text
    assert invoke("replay", folder / "my port", "--skip", "layer_norm")[0] == 0


def test_perturb(tmp_path):
    x = torch.linspace(1, 2, 99)
    capture_function(tmp_path, lambda: (x + 1e-6) - x)
    status, text = invoke("perturb", tmp_path, "--mode", "add_noise")
    assert (status, "error unstable-call Tensor.sub in float32" in text) == (1, True)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["sound", "--device", "../x"], "is no device"),
        (["sound", "--only", "dropout"], "No call could be checked"),
        (["sound", "--against", "missing.jsonl"], "No such file"),
        (["sound/mindinsight_dump.json"], "holds no results"),
        (["."], "Give the folder of one"),
    ],
)
def test_bad_usage(folder, monkeypatch, arguments, message):
    monkeypatch.chdir(folder)
    status, text = invoke("replay", *arguments)
    assert (status, message in text) == (2, True)


def test_two_devices_through_msprobes_files(folder, tmp_path):
    with FaultyDevice("small gradient"):
        invoke("replay", folder / "sound", "--csv", tmp_path / "npu", "-o", tmp_path)
    invoke("replay", results(folder, "sound"), "--csv", tmp_path / "gpu")
    [target], [golden] = (tmp_path.glob(f"{name}/*details*") for name in ("npu", "gpu"))
    status, text = invoke("replay", target, "--against", golden, "--csv", tmp_path)
    assert (status, "tanh gradient 0 replay float32 benchmark error" in text) == (1, True)
    [written] = tmp_path.glob("api_precision_compare_result*")
    rows = {one["API Name"]: one for one in csv.DictReader(written.open(encoding="utf-8-sig"))}
    assert list(rows["tanh"].values())[1:3] == ["pass", "error"]
    assert invoke("replay", golden, "--against", results(folder, "sound"))[0] == 0


def test_msprobes_file_as_a_spreadsheet_saves_it(folder, tmp_path):
    path = accuracy.open_operator_report(results(folder, "sound")).write_csv(tmp_path)[1]
    clean = accuracy.open_operator_report(path)
    rows = list(csv.reader(path.read_text("utf-8-sig").splitlines()))
    rows += [["a.forward.output.0", *[""] * 20, status] for status in ("SKIP", "fine")]
    with path.open("w", encoding="utf-16", newline="") as file:
        csv.writer(file, delimiter=";").writerows([["Results"], *rows])
    saved = accuracy.open_operator_report(path)
    assert (len(saved.calls), saved.calls) == (32, clean.calls)
    assert ["no status" in one.message for one in saved.diagnostics] == [False, True]


def test_stored_results_need_no_framework(folder):
    source = """
import sys
sys.modules.update(torch=None, mindspore=None)
from mindinsight import MindInsightError, accuracy
print(accuracy.open_operator_report(sys.argv[1]).ranked[0].name)
try:
    accuracy.replay(sys.argv[2], parallel=False)
except MindInsightError as error:
    print(error)
"""
    name, error = script(source, results(folder, "my port"), folder / "sound").stdout.splitlines()
    assert (name, error.startswith("Replaying this dump needs torch")) == ("norm/layer_norm", True)


def test_the_routes(folder, workspace, client_for, tmp_path, monkeypatch):
    client = client_for(folder)
    accuracy.perturb(folder / "sound", parallel=False)
    listed = ask(client, "/api/operators")["dumps"]
    assert {one["name"]: [own["name"] for own in one["reports"]] for one in listed} == {
        "my port": ["./replay-cpu"],
        "sound": ["perturb-cpu", "./replay-cpu"],
    }
    port = {"name": "my port", "report": "./replay-cpu"}
    summary = ask(client, "/api/operators/report", **port)
    assert (summary["done"], summary["is_outdated"]) == (35, False)
    name = "norm/layer_norm"
    assert summary["rows"][0]["name"] == summary["findings"][0]["name"] == name
    command = ask(client, "/api/operators/call", **port, step=1, rank=0, call=name)["command"]
    monkeypatch.chdir(tmp_path)
    assert invoke(*shlex.split(command)[1:])[0] == 1
    assert len(list(tmp_path.glob("scripts/*layer_norm*.py"))) == 1
    devices = ask(
        client, "/api/operators/devices", **port, golden="sound", golden_report="./replay-cpu"
    )
    assert (name, "dump", "error") in [
        (one["name"], one["source"], one["status"]) for one in devices["checks"]
    ]
    outside = {"name": "sound", "report": "../my port/replay-cpu"}
    assert (
        "no results" in client.get("/api/operators/report", query_string=outside).json["error_msg"]
    )


@pytest.mark.acceptance
def test_a_script_in_a_process_of_its_own(folder, tmp_path):
    [path] = accuracy.replay(folder / "my port", scripts=tmp_path).scripts
    assert "forward 0: relative error" in checked(path, "cpu", command=[sys.executable]).stdout


def test_results_that_are_cut_short_do_not_pass(folder, tmp_path):
    whole, part = results(folder, "sound"), tmp_path / "part.operators.jsonl"
    part.write_text("".join(whole.read_text().splitlines(keepends=True)[:6]))
    assert invoke("replay", whole)[0] == invoke("replay", whole, "--against", whole)[0] == 0
    status, text = invoke("replay", part)
    assert (status, "The results lack 30 calls" in text) == (1, True)
    status, text = invoke("replay", whole, "--against", part)
    assert (status, "Only one of the two results has" in text) == (1, True)
