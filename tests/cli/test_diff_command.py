"""`mindinsight diff`"""

import json
import math

import pytest
import torch

from tests.cli.test_server_commands import one_error
from tests.support.events import write_run
from tests.support.processes import checked, run


@pytest.fixture
def runs(tmp_path):
    write_run(tmp_path / "a", {"rate": 0.1, "note": "\x1b[2J"}, loss=[4, 2, 3, 3, 3, math.nan])
    write_run(tmp_path / "b", {"rate": 0.2, "note": ""}, loss=[4, 2, 2, 2, 2, 2, 2])
    return tmp_path / "a", tmp_path / "b"


def lines(result):
    return [" ".join(line.split()) for line in result.stdout.splitlines()]


def test_the_text(runs):
    printed = lines(checked("diff", *runs))
    assert {"loss: the curves part at step 3", "3 3 2 1 50%", "rate 0.1 0.2"} <= set(printed)
    assert 'note \\x1b[2J ""' in printed


def test_the_documented_json(runs):
    found = json.loads(checked("diff", *runs, "--json", "--points").stdout)
    assert (found["differs"], found["tensors"]) == (["curves", "settings"], None)
    [curve] = found["curves"]
    assert (curve["parting_step"], curve["non_finite_step"], curve["golden_only"]) == (3, 6, 1)
    assert curve["points"]["relative"] == [0, 0, 0.5, 0.5, 0.5, "NaN"]
    assert found["settings"]["changes"][1] == {
        "name": "rate",
        "status": "differs",
        "target": 0.1,
        "golden": 0.2,
    }


def test_checkpoints(tmp_path):
    torch.save({"w": torch.full([4], 3.0), "b": torch.ones(1)}, tmp_path / "a.pt")
    torch.save({"w": torch.full([4], 2.0), "b": torch.ones(1)}, tmp_path / "b.pt")
    printed = lines(checked("diff", tmp_path / "a.pt", tmp_path / "b.pt"))
    assert {"tensors: 1 different, 1 the same", "w differs float32[4] 100% 1 0.5 1"} <= set(printed)
    (tmp_path / "b.pt").write_bytes(b"PK\3\4")
    assert "b.pt cannot be read" in one_error(run("diff", tmp_path / "a.pt", tmp_path / "b.pt"), 2)


def test_gates(runs):
    checked("diff", *runs, "--fail-on", "slower")
    failed = run("diff", *runs, "--fail-on", "slower,worse", "--fail-on", "settings", "--json")
    assert (failed.returncode, json.loads(failed.stdout)["failed"]) == (1, ["worse", "settings"])
    assert "cannot be judged" in one_error(run("diff", *runs, "--fail-on", "graph"), 2)
