import json
import os
import sys

import pytest

from tests.support.processes import ROOT, checked, run
from tests.support.traces import Trace, training


@pytest.fixture
def path(tmp_path):
    return training().save(tmp_path / "a" / "trace.json")


def document(*arguments):
    return json.loads(checked("profile", *arguments, "--json").stdout)


def test_the_text(path):
    lines = checked("profile", path, "--top", 1).stdout.splitlines()
    assert lines[:3] == [
        "trace.json  (PyTorch, CUDA, rank 0)",
        "3 steps of 80 µs in the mean",
        "  compute           34 µs  42.5%  █████████████",
    ]
    assert "warning input-bound: up to 30 µs a step" in lines
    assert lines[-2].split()[:4] == ["sgemm", "aten::mm", "3", "60"]


def test_the_documented_json(path):
    found = document(path.parent, "--steps", "2:2")
    [rank] = found["ranks"]
    times = {
        "duration_ns": 80,
        "compute_ns": 39,
        "communication_ns": 10,
        "overlap_ns": 5,
        "idle_ns": 36,
    }
    assert (rank["rank"], [step["step"] for step in rank["steps"]]) == (0, [2])
    assert {name: rank["steps"][0][name] / 1000 for name in times} == times
    assert [rank["kernels"][0][name] for name in ("name", "count", "total_ns")] == [
        "sgemm",
        1,
        20_000,
    ]
    assert [rank["operators"][0][name] for name in ("count", "total_ns", "self_ns")] == [
        2,
        6000,
        4000,
    ]
    assert found["findings"][0]["rule"] == "input-bound"
    assert found["findings"][0]["link"].endswith("profile.view=input&profile.steps=2~2")
    assert found["diagnostics"] == []


def test_every_table(path):
    names = [
        "steps",
        "operators",
        "kernels",
        "units",
        "counters",
        "idle",
        "modules",
        "memory",
        "input",
        "critical-path",
    ]
    text = checked("profile", path, *(f"--show={name}" for name in names)).stdout
    for expected in (
        "No counters were recorded.",
        "\n  Linear_0 ",
        "GPU 0: 5.5 kB at the peak (38 µs), 8 kB reserved",
        "A step waits 30 µs for its input.",
        "longest parts of the critical path",
    ):
        assert expected in text


def test_a_baseline(path, tmp_path):
    slower = training(product=70).save(tmp_path / "b" / "trace.json")
    [rank] = document(slower, "--baseline", path)["ranks"]
    assert rank["difference"]["step"]["change_ns"] == 50_000
    lines = checked("profile", slower, "--baseline", path).stdout.splitlines()
    assert "sgemm 20 µs 70 µs +50 µs 1 1" in [" ".join(line.split()) for line in lines]


def test_a_baseline_must_be_one_profile(path, tmp_path):
    training().save(path.with_name("again.json"))
    assert "holds 2 profiles: again.json" in run("profile", path, "--baseline", path.parent).stderr


def test_files_are_written_and_not_replaced_unasked(path, tmp_path):
    options = ("--reports", "summary,kernel", "--output_path", tmp_path, "--export", tmp_path / "x")
    assert [os.path.basename(one) for one in document(path, *options)["files"]] == [
        "x",
        "dlprof_summary.csv",
        "dlprof_kernel.csv",
    ]
    assert "exists. Use --force" in run("profile", path, *options).stderr
    checked("profile", path, *options, "-f")


def test_a_bad_profile_leaves_the_others(path, tmp_path):
    (tmp_path / "broken.json").write_text('{"traceEvents": [{"ph": ')
    found = document(tmp_path)
    assert [rank["name"] for rank in found["ranks"]] == ["a/trace.json"]
    assert "broken.json cannot be shown: it holds no events." in found["diagnostics"][0]["message"]


def test_a_name_cannot_drive_the_terminal(tmp_path):
    path = Trace().operator("red\x1b[31m", 0, 1).save(tmp_path / "trace.json")
    assert "red\\x1b[31m" in checked("profile", path).stdout


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--steps", "8:9"], "Its steps are 1 to 3."),
        (["--steps", "soon"], "--steps"),
        (["--rank", "2"], "The ranks are: 0."),
        (["--reports", "all,nice"], "'nice' is no report."),
        (["--key_node", "x"], "--key_node needs --reports."),
        (["--baseline", "/no/such/folder"], "/no/such/folder"),
    ],
)
def test_mistakes(path, options, message):
    result = run("profile", path, *options)
    assert (result.returncode, result.stdout) == (2, "")
    assert message in result.stderr


STAND_IN = f"""#!{sys.executable}
import json, subprocess, sys
sys.path.insert(0, {str(ROOT)!r})
from tests.support.traces import nsight_export
place = next(n for n, word in enumerate(sys.argv) if word.startswith("--output="))
print(json.dumps(sys.argv[1:place]))
nsight_export(sys.argv[place].removeprefix("--output=") + ".sqlite")
sys.exit(subprocess.call(sys.argv[place + 1 :]))
"""


def test_run_records_a_command_and_ends_with_its_status(tmp_path):
    """The real nsys is in the acceptance tests. This one also has kernels to report."""
    command = ("profile", "run", "--json", "-d", 5, "--", sys.executable, "-c", "exit(3)")
    options = {"cwd": tmp_path, "env": {**os.environ, "PATH": str(tmp_path)}}
    assert "Nsight Systems is not installed" in run(*command, **options).stderr
    (tmp_path / "nsys").write_text(STAND_IN)
    (tmp_path / "nsys").chmod(0o755)
    result = run(*command, **options)
    assert result.returncode == 3
    assert json.loads(result.stdout)["ranks"][0]["kernels"][0]["total_ns"] == 400
    assert '["profile", "-t", "cuda,nvtx", "-s", "none", "--duration=5",' in result.stderr
