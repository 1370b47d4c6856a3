"""The real command, running real trials."""

import json
import shlex
import signal
import subprocess
import sys

import psutil
import pytest

import mindinsight as mi
from tests.server.test_routes import ask
from tests.support.events import write_run
from tests.support.processes import ROOT, checked, eventually, run
from tests.support.tuning import OPTIMIZER, study_file


def tuned(path, *options):
    return json.loads(checked("--config", path, "--json", *options, command=OPTIMIZER).stdout)


def states(folder):
    return [trial.state for study in mi.open(folder).studies for trial in study.trials.values()]


def test_a_mindspore_script_with_mindspores_own_collector(tmp_path):
    parameters = {
        "learning_rate": {"bounds": [0.001, 0.1], "type": "float"},
        "batch_size": {"choice": [8, 16]},
        "momentum": {"bounds": [0.1, 0.9], "type": "float", "source": "user_defined"},
    }
    command = shlex.join([sys.executable, str(ROOT / "tests/support/tuned_training.py")])
    study = tuned(
        study_file(tmp_path, command=command, parameters=parameters), "--iter", 2, "--parallel", 2
    )
    assert study["best"] == min(study["trials"], key=lambda trial: trial["value"])["run"]
    for trial in study["trials"]:
        # Without the tuner's own record, MindSpore's lineage alone says what the script used.
        (tmp_path / "runs" / trial["run"] / "mindoptimizer.json").unlink()
        row = mi.open(tmp_path / "runs").table().rows[trial["run"]]
        assert {name: row[name] for name in parameters} == pytest.approx(trial["parameters"])
        assert (trial["run"][:6], trial["value"]) == ("train_", row["result:loss"])


@pytest.mark.parametrize(("goal", "sign"), [("minimize", 1), ("maximize", -1)])
def test_it_learns_from_the_runs_that_are_there(tmp_path, goal, sign):
    for index, x in enumerate([0, 0.1, 0.2, 0.45, 0.6, 0.8, 1, 7]):
        write_run(tmp_path / f"runs/old{index}", {"x": x}, loss=sign * (x - 0.3) ** 2)
    path = study_file(
        tmp_path,
        f"print('hello'); log({sign} * (params.x - 0.3) ** 2)",
        target={"name": "loss", "goal": goal},
    )
    result = checked("--config", path, command=OPTIMIZER)
    assert "Learning from 7 of the 8 runs" in result.stderr
    assert result.stdout.startswith("hello\nStudy study: 1 complete.")
    [trial] = mi.open(tmp_path / "runs").studies[0].trials.values()
    assert trial.parameters["x"] == pytest.approx(0.3, abs=0.05)


def test_a_seed_repeats_a_study_and_a_second_call_adds_to_it(tmp_path, client_for):
    def points(name, *counts):
        (tmp_path / name).mkdir()
        path = study_file(tmp_path / name, tuner={"name": "tpe"})
        study = [mi.tune(path, count, seed=3) for count in counts][-1]
        return [trial.parameters for trial in study.trials.values()]

    assert points("a", 6) == points("b", 3, 3)
    studies = ask(client_for(tmp_path), "/api/studies")["studies"]
    assert [(one["ended"], one["planned"], one["tuner"]) for one in studies] == [(6, 6, "tpe")] * 2


FAILS = "print('before'); 1 / 0"


def test_a_failed_trial_is_reported_with_its_output_and_stops_the_study(tmp_path):
    result = run("--config", study_file(tmp_path, FAILS), "--iter", 3, "--quiet", command=OPTIMIZER)
    assert result.returncode == 1
    for text in ("ended with status 1", "| before", "| ZeroDivisionError", "output.log"):
        assert text in result.stderr
    assert states(tmp_path / "runs") == ["failed"]
    assert (
        "Resuming: 2 of 3"
        in checked("--config", study_file(tmp_path), "--iter", 3, command=OPTIMIZER).stderr
    )
    assert states(tmp_path / "runs") == ["failed", "complete", "complete"]


def test_keep_going_and_results_that_are_no_numbers(tmp_path):
    script = """
number = len(os.listdir(os.path.dirname(config.summary_dir))) - 1  # One is the lock.
if number == 1: os.kill(os.getpid(), 9)
log(*{2: (1, 1, "los"), 3: (float("nan"),), 4: (0.5,)}[number])
"""
    trials = tuned(study_file(tmp_path, script), "--iter", 4, "--keep-going")["trials"]
    assert [(t["state"], t["value"], t["reason"]) for t in trials] == [
        ("failed", None, "The command was ended by signal 9 (Killed)."),
        ("failed", None, "It recorded no 'loss'. Did you mean 'los'?"),
        ("complete", None, "loss is not finite."),
        ("complete", 0.5, ""),
    ]


def test_a_command_that_does_not_exist(tmp_path):
    result = run("--config", study_file(tmp_path, command="no-such-program x"), command=OPTIMIZER)
    assert (result.returncode, "'no-such-program' cannot be run" in result.stderr) == (2, True)
    assert mi.open(tmp_path / "runs").runs == {}


def test_parallel_trials_run_at_once_in_slots_of_their_own(tmp_path):
    script = f"""
open(f"{tmp_path}/slot{{config.slot}}", "w").close()
while len([name for name in os.listdir("{tmp_path}") if name.startswith("slot")]) < 3:
    time.sleep(0.02)
log(params.x)
"""
    assert tuned(study_file(tmp_path, script), "--iter", 5, "--parallel", 3)["ended"] == 5
    assert sorted(path.name for path in tmp_path.glob("slot*")) == ["slot0", "slot1", "slot2"]


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL], ids=repr)
def test_it_resumes_after_an_interruption(tmp_path, stop):
    hang, runs = tmp_path / "hang", tmp_path / "runs"
    script = f"""
if len(os.listdir("{runs}")) == 3 and not os.path.exists("{hang}"):
    open("{hang}.new", "w").write(str(os.getpid()))
    os.rename("{hang}.new", "{hang}")
    time.sleep(600)
log(params.x)
"""
    path = study_file(tmp_path, script)
    with subprocess.Popen([*OPTIMIZER, "--config", path, "--iter", "3"]) as tuner:
        eventually(hang.exists)
        trial = psutil.Process(int(hang.read_text()))
        assert "already running" in run("--config", path, command=OPTIMIZER).stderr
        tuner.send_signal(stop)
    if stop == signal.SIGKILL:
        trial.kill()
    else:
        assert (tuner.returncode, trial.is_running()) == (130, False)
    trials = tuned(path, "--iter", 3)["trials"]
    assert [t["state"] for t in trials] == ["complete", "interrupted", "complete", "complete"]
    assert trials[2]["parameters"] == trials[1]["parameters"]


@pytest.mark.parametrize(
    ("value", "state", "reason"),
    [
        ("5", "pruned", "By step 5 its best loss was 5; the median of 3 complete runs was 0.4."),
        ("float('nan')", "pruned", "loss is not finite at step 5."),
        ("0.3", "complete", ""),
    ],
)
def test_hopeless_trials_are_pruned_from_their_live_curves(tmp_path, value, state, reason):
    for level in (1, 2, 3):
        write_run(
            tmp_path / f"runs/old{level}", {"x": level / 4}, loss=[level / s for s in range(1, 11)]
        )
    script = f"""
for step in range(1, 6):
    record.add_value("scalar", "loss", {value})
    record.record(step)
record.flush()
time.sleep({600 if state == "pruned" else 2})
"""
    [trial] = mi.tune(study_file(tmp_path, script, pruner={"name": "median"})).trials.values()
    assert (trial.state, trial.reason) == (state, reason)
