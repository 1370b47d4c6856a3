"""A gate passes only on what it covered."""

import json
import math

import numpy as np
import pytest
import torch

from mindinsight.accuracy import difference
from mindinsight.accuracy.diff.comparing import CurveChoices, between
from mindinsight.accuracy.diff.recordings import Openers
from mindinsight.accuracy.diff.sides import Side
from tests.support.curves import falling, write
from tests.support.events import TENSORBOARD
from tests.support.launches import launch
from tests.support.processes import run

LOSS = falling(1000).round(4)
GATES = ["curves", "worse"]
PASSED, INCOMPLETE = dict.fromkeys(GATES, "passed"), dict.fromkeys(GATES, "incomplete")


def of_runs(folder, target, golden, tag="loss", **choices):
    sides = write(folder / "target", **{tag: target}), write(folder / "golden", **{tag: golden})
    return difference(*sides, tag=tag, **choices)


def of_logs(folder, target, golden, form="step {} loss: {}\n", **choices):
    for name, points in (("target", target), ("golden", golden)):
        (folder / f"{name}.log").write_text("".join(form.format(*point) for point in points))
    return difference(folder / "target.log", folder / "golden.log", **choices)


def numbered(values):
    return list(enumerate(values, 1))


def reasons(result):
    return sorted({gap.reason for gap in result.gaps})


def changed(values, where, value):
    return np.where(np.isin(np.arange(len(values)), where), value, values)


def test_equal_trainings_pass(tmp_path):
    result = of_runs(tmp_path, LOSS, LOSS)
    assert (result.failures([*GATES, "slower"]), result.gaps) == ([], [])
    assert result.curves[0].coverage == 1


@pytest.mark.parametrize(
    ("target", "golden", "reason", "failed"),
    [
        (5, 1000, "target_short", [*GATES, "slower"]),
        (990, 1000, "target_short", GATES),
        (1000, 5, "golden_short", [*GATES, "slower"]),
    ],
)
def test_a_training_that_ends_early(tmp_path, target, golden, reason, failed):
    result = of_runs(tmp_path, LOSS[:target], LOSS[:golden])
    assert (result.outcomes(GATES), reasons(result)) == (INCOMPLETE, [reason])
    assert result.failures([*GATES, "slower"]) == failed
    assert result.curves[0].coverage == min(target, golden) / 1000


def test_the_command_says_what_it_did_not_cover(tmp_path):
    sides = write(tmp_path / "a", loss=LOSS[:5]), write(tmp_path / "b", loss=LOSS)
    result = run("diff", *sides, "--fail-on", "curves,worse")
    assert (result.returncode, "Passes" in result.stdout) == (1, False)
    assert "the curves are equal, in the 5 of 1,000 steps that both have" in result.stdout
    document = json.loads(run("diff", *sides, "--fail-on", "curves,worse", "--json").stdout)
    assert (document["gates"], document["failed"]) == (INCOMPLETE, GATES)
    assert "the target ends at step 5" in document["gaps"][0]["message"]
    assert run("diff", *sides, "--fail-on", "curves", "--min-coverage", 0.005).returncode == 0


def test_logs_that_share_a_fifth_of_their_steps(tmp_path):
    every = numbered(LOSS)
    result = of_logs(tmp_path, every[4::5], every)
    assert (result.outcomes(GATES), reasons(result)) == (INCOMPLETE, ["unpaired"])
    assert of_logs(tmp_path, every[4::5], every, min_coverage=0.2).outcomes(GATES) == PASSED
    with_nan = numbered(changed(LOSS, [501], math.nan))
    assert reasons(of_logs(tmp_path, with_nan, every[4::5], min_coverage=0.2)) == ["non_finite"]


def test_a_step_counter_that_starts_again_in_each_epoch(tmp_path):
    steps = np.tile(np.arange(1, 201), 5)
    target = np.where(np.arange(1000) // 200 == 1, 2 * LOSS, LOSS)
    result = of_logs(tmp_path, zip(steps, target), zip(steps, LOSS))
    assert (result.curves[0].count, result.curves[0].parting_step) == (1000, 201)


def test_a_log_of_two_launches_does_not_pass_on_the_last_alone(tmp_path):
    steps = np.concatenate([np.arange(1, length) for length in (400, 600)])
    result = of_logs(tmp_path, zip(steps, LOSS), zip(steps, LOSS))
    assert (result.outcomes(GATES), reasons(result)) == (INCOMPLETE, ["left_out"])


@pytest.mark.parametrize(
    ("word", "choices"),
    [("None", {}), ("overflow", {}), ("nan", {"pattern": r"loss: ([\d.]+)"})],
)
def test_values_that_cannot_be_parsed_in_either_log(tmp_path, word, choices):
    points = numbered([*LOSS[:200], *[word] * 800])
    result = of_logs(tmp_path, points, points, **choices)
    assert (result.outcomes(GATES), reasons(result)) == (INCOMPLETE, ["unparsed"])
    assert "in 800 lines" in result.gaps[0].message


@pytest.mark.parametrize("choices", [{}, {"pattern": r"rank 0 step \d+ loss: (\S+)"}])
def test_other_lines_about_the_loss_are_no_gap(tmp_path, choices):
    form = "rank 0 step {0} loss: {1} loss scale: 2\nrank 1 step {0} loss: {1}\nloss: focal\n"
    assert of_logs(tmp_path, numbered(LOSS), numbered(LOSS), form, **choices).gaps == []


def test_several_values_at_a_step_are_compared_by_their_mean(tmp_path):
    golden = numbered([4, 3, 2, 1])
    ranks = [(1, 5), (2, 2), (1, 3), (2, 4), (3, 1), (4, 1), (3, 3), (4, 1)]
    result = of_logs(tmp_path, ranks, golden)
    assert (result.curves[0].target.tolist(), result.outcomes(GATES)) == ([4, 3, 2, 1], PASSED)
    ranks[2] = 1, math.nan
    assert of_logs(tmp_path, ranks, golden).curves[0].non_finite_step == 1


def test_a_crash_within_the_last_step(tmp_path):
    by_epoch = list(zip(np.repeat([1, 2, 3], 10), np.repeat([3, 2, 1], 10)))
    assert reasons(of_logs(tmp_path, by_epoch[:21], by_epoch)) == ["target_short"]


def test_only_a_resume_replaces_a_logs_values(tmp_path):
    every = numbered(LOSS)
    resumed = [*every[:600], (601, math.nan), *every[500:]]
    assert of_logs(tmp_path, resumed, every).outcomes(GATES) == PASSED
    late_result = [*every, every[9]]
    assert of_logs(tmp_path, late_result, every).curves[0].count == 1000


@pytest.mark.parametrize(
    ("in_target", "in_golden", "curves", "worse"),
    [
        (range(500, 1000), range(500, 1000), "incomplete", "failed"),
        ([], range(500, 1000), "failed", "incomplete"),
        ([990], [], "failed", "failed"),
    ],
    ids=["both", "the golden one", "near the end"],
)
def test_nan(tmp_path, in_target, in_golden, curves, worse):
    sides = (changed(LOSS, where, math.nan) for where in (in_target, in_golden))
    assert of_runs(tmp_path, *sides).outcomes(GATES) == {"curves": curves, "worse": worse}


def test_seeds_that_end_early_vouch_only_for_their_steps(tmp_path):
    for seed, length in enumerate([1000, 200, 200, 200]):
        write(tmp_path / f"seed{seed}", loss=falling(1000, seed)[:length])
    target = write(tmp_path / "new", loss=np.where(np.arange(1000) < 500, LOSS, 3 * LOSS))
    result = difference(target, tmp_path / "seed0")
    assert (result.spread.coverage, result.outcomes(GATES)) == (0.2, INCOMPLETE)


def test_the_same_damage_on_both_sides(tmp_path):
    for name in "ab":
        path = TENSORBOARD.write(tmp_path / name, numbered(LOSS))
        data = path.read_bytes()
        path.write_bytes(data[:500] + b"\xff" * 30_000 + data[30_500:])
    result = difference(tmp_path / "a", tmp_path / "b")
    assert (result.outcomes(GATES), reasons(result)) == (INCOMPLETE, ["unreadable"])


@pytest.mark.parametrize(
    ("tag", "golden", "goal", "outcome", "source"),
    [
        ("exact_match", np.ones(100), None, "failed", "name"),
        ("wer", np.ones(100), None, "passed", "name"),
        ("zork", np.linspace(1, 2, 100), None, "failed", "curves"),
        ("zork", np.ones(100), None, "incomplete", "unknown"),
        ("zork", np.ones(100), "minimize", "passed", "user"),
    ],
)
def test_worse_follows_the_direction(tmp_path, tag, golden, goal, outcome, source):
    result = of_runs(tmp_path, golden / 2, golden, tag, goal=goal)
    assert (result.outcomes("worse"), result.curves[0].goal_source) == ({"worse": outcome}, source)


def test_equal_ends_need_no_direction(tmp_path):
    assert of_runs(tmp_path, np.ones(20), np.ones(20), "zork").outcomes(GATES) == PASSED


@pytest.mark.parametrize(
    ("name", "text", "gate"),
    [("empty.json", "{}", "settings"), ("requirements.txt", "numpy==1\n-r more.txt", "packages")],
)
def test_files_with_nothing_or_not_all_compared(tmp_path, name, text, gate):
    (tmp_path / name).write_text(text)
    assert difference(tmp_path / name, tmp_path / name).outcomes(gate) == {gate: "incomplete"}


def test_a_tensor_that_is_skipped(tmp_path):
    for name, factor in (("a.pt", 1), ("b.pt", 2)):
        torch.save({"w": torch.ones(2), "s": (factor * torch.eye(2)).to_sparse()}, tmp_path / name)
    result = difference(tmp_path / "a.pt", tmp_path / "b.pt")
    assert result.outcomes("tensors") == {"tensors": "incomplete"}


@pytest.mark.parametrize(("is_dirty", "outcome"), [(False, "passed"), (True, "incomplete")])
def test_uncommitted_code(is_dirty, outcome):
    side = Side("a", "run", code={"commit": "abc", "dirty": is_dirty})
    result = between(side, side, CurveChoices(), (), Openers(), lambda _: None)
    assert result.outcomes("code") == {"code": outcome}


def test_of_several_trainings_in_a_folder_the_latest_is_compared(tmp_path):
    earlier = launch(tmp_path / "target", numbered(LOSS))
    launch(tmp_path / "target", numbered(LOSS[:5]), at=1000)
    launch(tmp_path / "golden", numbered(LOSS))
    for target, outcome in ((tmp_path / "target", 1), (earlier, 0)):
        done = run("diff", target, tmp_path / "golden", "--fail-on", "curves")
        assert done.returncode == outcome


def test_one_of_several_writers_does_not_pass_for_all(tmp_path):
    launch(tmp_path / "target", numbered(LOSS * np.nan), suffix=".0")
    launch(tmp_path / "target", numbered(LOSS), suffix=".1")
    launch(tmp_path / "golden", numbered(LOSS))
    done = run("diff", tmp_path / "target", tmp_path / "golden", "--fail-on", "curves")
    assert done.returncode == 1
    assert "at the same time" in done.stdout + done.stderr
