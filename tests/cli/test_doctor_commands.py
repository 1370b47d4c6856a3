"""`mindinsight doctor` and `mindinsight report`"""

import json
import math
import signal
import subprocess

import pytest

from tests.cli.test_server_commands import one_error
from tests.doctor.test_report import data_of
from tests.support.curves import blown_up, falling, spiked, write
from tests.support.events import TENSORBOARD
from tests.support.processes import COMMAND, checked, eventually, run
from tests.support.receiver import receiver


@pytest.fixture
def runs(tmp_path, workspace):
    write(tmp_path / "runs/blown", {"rate": 0.1}, **blown_up())
    write(tmp_path / "runs/spike\x1b[2J", {"rate": 0.02}, loss=spiked())
    write(tmp_path / "runs/sound", {"rate": 0.01}, loss=falling())
    return tmp_path / "runs"


def findings(*arguments):
    return json.loads(run("doctor", *arguments, "--json").stdout)["findings"]


def test_the_text_and_the_status(runs):
    result = run("doctor", runs)
    lines = [line.strip().partition("  [")[0] for line in result.stdout.splitlines()]
    assert lines[:2] == ["blown", "info learning-rate-rise"]
    assert {"coincides with error non-finite", "spike\\x1b[2J"} <= set(lines)
    assert (lines[-1], result.returncode) == ("3 runs: 1 error, 2 warnings, 1 hint.", 1)
    assert "mi.capture(" in result.stdout
    checked("doctor", runs, "--off", "non-finite")


def test_settings_are_saved_and_reset(runs):
    options = "--off", "non-finite", "--set", "loss-spike.share=100"
    checked("doctor", runs, *options, "--save")
    assert [one["rule"] for one in findings(runs)] == ["learning-rate-rise", "gradient-growth"]
    assert findings(runs / "blown", "--on", "non-finite")[-1]["rule"] == "non-finite"
    listed = [line.split() for line in checked("doctor", runs, "--rules").stdout.splitlines()]
    assert ["loss-spike", "on", "excess=6", "share=100"] in listed
    assert len(findings(runs, "--reset")) == 4


def test_dismissing_and_restoring(runs):
    *_, spike = every = findings(runs)
    assert findings(runs, "--dismiss", spike["id"]) == every[:-1]
    assert f"Dismissed: {spike['id']} (loss-spike)" in run("doctor", runs).stdout
    assert findings(runs, "--restore", spike["id"]) == every


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["doctor", "--set", "loss-spike.excess=high"], "must be a number"),
        (["doctor", "--tag", "loss"], "--tag takes a name and a value"),
        (["doctor", "--dismiss", "x"], "no finding with the id 'x'"),
        (["doctor", "--interval", "1"], "--interval is for --watch"),
        (["report", "--chart", "los"], "has a scalar 'los'"),
        (["report", "--where", "rate > 1"], "No run passes"),
        (["report", "-o", "absent/report.html"], "absent/report.html"),
    ],
)
def test_what_is_refused(runs, arguments, words):
    assert words in one_error(run(*arguments, runs, cwd=runs), 2)


def test_watching_with_a_webhook(runs):
    with receiver() as (url, posts):
        options = "--watch --interval 0.05 --severity error --json --webhook"
        command = [*COMMAND, "doctor", runs, *options.split(), url]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
            try:
                eventually(lambda: posts)
                TENSORBOARD.append(TENSORBOARD.path(runs / "sound"), [(601, math.nan)])
                eventually(lambda: posts[1:])
            finally:
                process.send_signal(signal.SIGINT)
            printed = list(map(json.loads, process.stdout))
    assert [(one["run"], one["step"]) for one in printed] == [("blown", 431), ("sound", 601)]
    assert ([post["finding"] for post in posts], process.returncode) == (printed, 0)


def test_a_report_of_some_runs(runs):
    options = "--where", "rate < 0.05", "--chart", "loss", "--title", "Week 3"
    assert "Wrote 2 runs and 1 chart" in checked("report", runs, *options, cwd=runs).stderr
    data = data_of((runs / "report.html").read_text())
    assert (data["title"], len(data["charts"][0]["lines"])) == ("Week 3", 2)
