"""The doctor says what it did not examine."""

import json
import math

import pytest

import mindinsight as mi
from mindinsight.doctor import catalogue
from mindinsight.doctor.needs import REQUIREMENTS
from tests.support.curves import falling, write
from tests.support.events import TENSORBOARD, write_run
from tests.support.processes import checked, run


def damaged(folder):
    TENSORBOARD.path(folder).write_bytes(b"no event file\n" * 100)


def omitted(diagnosis):
    return {(omission.run, omission.reason) for omission in diagnosis.coverage.omissions}


@pytest.mark.parametrize(
    "make",
    [
        lambda folder: write_run(folder, {"rate": 0.1}),
        lambda folder: write_run(folder, {"rate": 0.1}, hp_metric=-1),
        lambda folder: TENSORBOARD.write(folder, []),
    ],
    ids=["only hyperparameters", "a lone value", "an empty file"],
)
def test_a_folder_without_a_curve(tmp_path, make):
    make(tmp_path / "a")
    result = run("doctor", tmp_path)
    assert (result.returncode, "0 errors" in result.stdout) == (2, False)
    assert result.stdout.splitlines()[-1].startswith("Nothing was examined")
    diagnosis = mi.diagnose(tmp_path)
    assert (diagnosis.outcome, omitted(diagnosis)) == ("nothing_examined", {("a", "no_curves")})


def test_each_kind_of_omission(tmp_path):
    write(tmp_path / "sound", loss=falling())
    write(tmp_path / "sound/validation", loss=falling(10))
    write(tmp_path / "nameless", objective=falling())
    write(tmp_path / "short", loss=falling(5))
    write(tmp_path / "agent", loss=falling(), reward=falling())
    write(tmp_path / "old", loss=[1, math.nan])
    damaged(tmp_path / "damaged")
    mi.open(tmp_path).runs["old"].annotate(archived=True)

    diagnosis = mi.diagnose(tmp_path)
    assert omitted(diagnosis) == {
        ("nameless", "no_loss"),
        ("short", "short_loss"),
        ("agent", "moving_loss"),
        ("damaged", "unreadable"),
        ("damaged", "no_curves"),
    }
    coverage = diagnosis.coverage
    assert (coverage.examined, coverage.total, coverage.archived) == (5, 7, ["old"])

    result = run("doctor", tmp_path)
    assert (result.returncode, diagnosis.outcome) == (1, "incomplete")
    assert "old: Archived" in result.stdout
    assert result.stdout.splitlines()[-1] == (
        "5 of 7 runs examined: 0 errors, 0 warnings, 0 hints. "
        "Not everything could be examined, as listed above."
    )
    document = json.loads(run("doctor", tmp_path, "--json").stdout)
    assert (document["outcome"], len(document["coverage"]["omissions"])) == ("incomplete", 5)
    assert mi.diagnose(tmp_path, "sound").outcome == "passed"
    assert mi.diagnose(tmp_path, "old").outcome == "failed"


def test_all_runs_are_archived(tmp_path):
    write(tmp_path, loss=falling())
    mi.open(tmp_path).runs["."].annotate(archived=True)
    assert run("doctor", tmp_path).returncode == 2


def test_no_run_has_a_loss(tmp_path):
    write(tmp_path, objective=falling())
    assert mi.diagnose(tmp_path).outcome == "incomplete"
    for tag in ("objective", ""):
        assert mi.diagnose(tmp_path, tags={"loss": tag}).outcome == "passed"


def test_a_profile_that_cannot_be_read(tmp_path):
    write(tmp_path, loss=falling())
    (tmp_path / "worker.pt.trace.json").write_text('{"traceEvents": [')
    diagnosis = mi.diagnose(tmp_path)
    assert (diagnosis.outcome, omitted(diagnosis)) == ("incomplete", {(".", "unreadable")})


def test_rules_without_data(tmp_path):
    write(tmp_path / "a", loss=falling(), lr=falling(), val_loss=falling(10))
    write(tmp_path / "b", loss=falling())
    idle_rules = mi.diagnose(tmp_path, off="dead-units").coverage.idle_rules
    idle = {rule: group.runs for group in idle_rules for rule in group.rules}
    assert (idle["zero-learning-rate"], idle["overfitting"], idle["saturated-units"]) == (1, 1, 2)
    assert idle.keys().isdisjoint(["loss-spike", "no-learning", "dead-units"])
    assert checked("doctor", tmp_path).stdout.endswith("14 rules lacked data, as listed above.\n")


def test_each_rule_says_what_it_needs():
    rules = *catalogue.OF_CURVES, *catalogue.OF_LAYERS, catalogue.RATE_RISE, catalogue.STALLED
    described = {rule for requirement in REQUIREMENTS.values() for rule in requirement.rules}
    # Any curve will do for these two.
    assert {rule.name for rule in rules} == {*described, "non-finite", "stalled"}
