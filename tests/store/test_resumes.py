"""A resume or a restart marker replaces points, and nothing else does."""

import math
import time

import numpy as np
import pytest
from torch.utils.tensorboard import SummaryWriter

import mindinsight as mi
from mindinsight.summary.charts import Axis
from tests.support.events import EPOCH, TENSORBOARD, pairs, restart_marker
from tests.support.launches import chart, curve, findings, launch, stats, steps_by_run

FIRST, RESUMED = curve(range(10, 151, 10), 1.0), curve(range(110, 201, 10), 2.0)


def only_run(folder):
    [run] = mi.open(folder).runs.values()
    return run


def test_a_resumed_training_is_one_curve(tmp_path, fmt):
    launch(tmp_path, RESUMED, at=60, fmt=fmt)
    launch(tmp_path, FIRST, fmt=fmt)
    run = only_run(tmp_path)
    assert pairs(run.scalars("loss")) == FIRST[:10] + RESUMED
    assert pairs(run.scalars("loss", superseded=True)) == FIRST + RESUMED
    found = stats(tmp_path)
    assert (found.count, found.superseded, found.restarts) == (20, 5, (110,))


@pytest.mark.parametrize("at", [-86_400, -1, 0], ids=["by a day", "by a second", "same second"])
def test_a_resume_whose_clock_is_behind(tmp_path, at):
    launch(tmp_path, FIRST)
    launch(tmp_path, RESUMED, at=at, suffix=".other")
    assert pairs(only_run(tmp_path).scalars("loss")) == FIRST[:10] + RESUMED


def test_a_resume_from_the_first_checkpoint_of_a_long_training(tmp_path):
    launch(tmp_path, curve(range(500, 50_001, 500)))
    launch(tmp_path, curve(range(1000, 2001, 500), 2.0), at=100)
    assert only_run(tmp_path).scalars("loss").value.tolist() == [1, 2, 2, 2]


def test_a_chain_of_resumes_with_every_clock_behind_the_last(tmp_path):
    for number, start in enumerate([0, 80, 160, 240]):
        launch(tmp_path, curve(range(start, start + 100), number), at=-1000 * number)
    assert (
        only_run(tmp_path).scalars("loss").value.tolist()
        == [0] * 80 + [1] * 80 + [2] * 80 + [3] * 100
    )


def test_a_training_from_scratch_is_not_replaced_by_an_older_continuation(tmp_path):
    launch(tmp_path, RESUMED)
    launch(tmp_path, curve(range(10, 301, 10)), at=500)
    assert sorted(map(len, steps_by_run(tmp_path).values())) == [10, 30]


def test_resuming_twice_from_one_checkpoint_and_then_from_an_earlier_one(tmp_path):
    for number, steps in enumerate([range(100), range(60, 90), range(60, 120), range(40, 50)]):
        launch(tmp_path, curve(steps, number), at=100 * number)
    assert only_run(tmp_path).scalars("loss").value.tolist() == [0] * 40 + [3] * 10
    assert (stats(tmp_path).superseded, stats(tmp_path).restarts) == (150, (40,))


def test_a_nan_before_a_resume_is_drawn_faintly_and_told_as_recovered(tmp_path):
    falling = [(step, 10 / (10 + step)) for step in range(200)]
    launch(tmp_path, falling[:140] + curve(range(140, 150), math.nan))
    launch(tmp_path, falling[100:], at=100)
    for view in ({}, {"smoothing": 0.5}, {"axis": Axis.WALL}):
        line = chart(tmp_path, **view)
        assert line.points.step.tolist() == list(range(200))
        assert (len(line.replaced.x), line.replaced.value.count("NaN")) == (50, 10)
    assert chart(tmp_path).replaced.x == list(range(100, 150))
    assert (line.stats.non_finite, line.stats.superseded_non_finite) == (10, 10)
    [finding] = findings(tmp_path)
    assert (finding.severity, finding.step) == ("warning", 140)
    assert "resumed from step 100. It has recovered" in finding.message


def test_a_nan_that_comes_back_after_a_resume_is_an_error(tmp_path):
    launch(tmp_path, [*curve(range(50)), (50, math.nan)])
    launch(tmp_path, [*curve(range(30, 70)), (70, math.nan)], at=100)
    [finding] = findings(tmp_path)
    assert (finding.severity, finding.step) == ("error", 70)
    assert "at step 50" in finding.message
    assert "recovered" not in finding.message


def training(steps, evaluated=True):
    """A loss in each step. After every tenth, a validation by step, by epoch and by tokens."""
    for step in steps:
        yield step, {"loss": 1.0}
        if evaluated and step % 10 == 9:
            yield step + 1, {"val": 1.0}
            yield step // 10, {"by_epoch": 1.0}
            yield (step + 1) * 1000, {"by_tokens": 1.0}


def test_the_abandoned_points_of_other_tags_are_marked_at_once(tmp_path, fmt):
    launch(tmp_path, [(0, {"setting": 1.0}), *training(range(155))], fmt=fmt)
    launch(tmp_path, list(training(range(110, 113))), at=100, fmt=fmt)
    run = only_run(tmp_path)
    # The validation at step 110 was written before the checkpoint, and is not written again.
    assert run.scalars("val").step.tolist() == list(range(10, 111, 10))
    assert run.scalars("by_epoch").step.tolist() == list(range(11))
    assert run.scalars("by_tokens").step.tolist() == list(range(10_000, 110_001, 10_000))
    assert len(run.scalars("setting")) == 1
    launch(tmp_path, list(training(range(110, 200))), at=100, fmt=fmt)
    run = only_run(tmp_path)
    assert run.scalars("val").step.tolist() == list(range(10, 201, 10))
    assert run.scalars("by_epoch").step.tolist() == list(range(20))
    assert run.scalars("by_tokens").step.tolist() == list(range(10_000, 200_001, 10_000))


@pytest.mark.parametrize("is_side_by_side", [False, True])
def test_a_validation_at_the_step_of_the_resume_is_abandoned_with_its_loss(
    tmp_path, is_side_by_side
):
    points = [(step, {"loss": 1.0}) for step in range(151)]
    points += [(step, {"val": 1.0}) for step in range(0, 151, 50)]
    launch(tmp_path, sorted(points, key=lambda point: point[0]) if is_side_by_side else points)
    launch(tmp_path, curve(range(100, 103)), at=100)
    assert only_run(tmp_path).scalars("val").step.tolist() == [0, 50]


def test_a_launch_that_goes_on_with_a_minor_tag_replaces_only_that(tmp_path):
    launch(tmp_path, list(training(range(100))))
    launch(tmp_path, [(step, {"by_epoch": 2.0}) for step in (7, 8, 9)], at=100)
    run = only_run(tmp_path)
    assert run.scalars("by_epoch").value.tolist() == [1] * 7 + [2] * 3
    assert (len(run.scalars("loss")), len(run.scalars("val"))) == (100, 10)


def test_the_best_result_at_the_end_of_a_resume_replaces_no_validation(tmp_path):
    launch(tmp_path, list(training(range(100))))
    launch(tmp_path, [*training(range(100, 105)), (30, {"val": 0.5})], at=100)
    assert len(only_run(tmp_path).scalars("val")) == 11


def test_histograms_images_and_texts_are_resumed_too(tmp_path):
    for number, steps in enumerate([range(1, 9), range(5, 7)]):
        with SummaryWriter(tmp_path) as writer:
            writer.add_text("note", f"launch {number}")
            for step in steps:
                writer.add_scalar("loss", 1, step)
                writer.add_histogram("h", np.array([number]), step)
                writer.add_image("i", np.zeros((3, 2, 2)), step)
                writer.add_text("t", str(number), step)
    run = only_run(tmp_path)
    assert [entry.value for entry in run.texts("t/text_summary")] == list("000011")
    assert [entry.value.statistics.max for entry in run.histograms("h")] == [0] * 4 + [1] * 2
    assert [entry.step for entry in run.images("i")] == [1, 2, 3, 4, 5, 6]
    assert len(list(run.texts("note/text_summary"))) == 2


@pytest.mark.parametrize("writer_class", [SummaryWriter, mi.SummaryWriter], ids=["torch", "ours"])
@pytest.mark.parametrize("metric", ["hparam/loss", "loss"])
def test_a_script_that_calls_add_hparams_at_each_start(tmp_path, writer_class, metric):
    for number, steps in enumerate([range(1, 16), range(11, 21), range(19, 31)]):
        with writer_class(tmp_path) as writer:
            writer.add_hparams({"lr": 0.5, "start": steps[0]}, {metric: 0})
            for step in steps:
                writer.add_scalar("loss", number + 1, step)
        time.sleep(0.01)
    run = only_run(tmp_path)
    assert (run.name, run.hyperparameters) == (".", {"lr": 0.5, "start": 19})
    loss = run.scalars("loss")
    assert loss.value[loss.step > 0].tolist() == [1] * 10 + [2] * 8 + [3] * 12
    if writer_class is SummaryWriter:
        assert stats(tmp_path).min == 1


@pytest.mark.parametrize("in_new_file", [False, True])
def test_a_restart_marker_holds_for_every_tag(tmp_path, in_new_file):
    path = TENSORBOARD.write(tmp_path, [(step, {"loss": 1, "rare": 1}) for step in range(10)])
    with open(TENSORBOARD.path(tmp_path, 1) if in_new_file else path, "ab") as file:
        file.write(restart_marker(5) + TENSORBOARD.record(7, 2.0))
    run = only_run(tmp_path)
    assert run.scalars("rare").step.tolist() == [0, 1, 2, 3, 4]
    assert run.scalars("loss").step.tolist() == [0, 1, 2, 3, 4, 7]
    assert stats(tmp_path).restarts == (5,)


@pytest.mark.parametrize("steps", [[0], [0, 1, 2]])
def test_a_marker_at_step_0_begins_a_new_training(tmp_path, steps):
    launch(tmp_path, curve(range(10)))
    launch(tmp_path, curve(steps), at=100, head=restart_marker(0))
    assert steps_by_run(tmp_path) == {".": steps, ".@20231114-221320": list(range(10))}


def test_a_markers_step_does_not_cut_a_tag_that_counts_tokens(tmp_path):
    launch(tmp_path, list(training(range(155))))
    launch(tmp_path, list(training(range(110, 125))), at=100, head=restart_marker(110))
    tokens = only_run(tmp_path).scalars("by_tokens").step
    assert tokens.tolist() == list(range(10_000, 120_001, 10_000))


def test_a_resume_of_a_step_that_starts_again_in_each_epoch(tmp_path):
    for at, epochs in ((0, range(3)), (100, range(3, 6))):
        points = [
            point for epoch in epochs for point in (*curve(range(20), epoch), (epoch, {"val": 1.0}))
        ]
        launch(tmp_path, points, at)
    assert only_run(tmp_path).scalars("loss").value.tolist() == np.repeat(range(6), 20).tolist()


def test_a_rare_tag_whose_only_point_is_written_again(tmp_path):
    for at, steps in ((0, range(60)), (100, range(40, 110))):
        points = [(step, {"val": 1.0}) for step in steps if step % 10 == 9]
        points += [(step, {"loss": float(at)}) for step in steps if step % 50 == 49]
        launch(tmp_path, sorted(points, key=lambda point: point[0]), at)
    assert pairs(only_run(tmp_path).scalars("loss")) == [(49, 100), (99, 100)]


def test_an_evaluation_at_step_0_before_each_launch_stays_there(tmp_path):
    for at, steps in ((0, range(10, 71, 10)), (100, range(50, 101, 10))):
        points = [
            (step, {"loss": 1.0} if step % 20 else {"loss": 1.0, "val": 1.0}) for step in steps
        ]
        launch(tmp_path, [(0, {"val": 5.0 + at}), *points], at)
    assert chart(tmp_path, "val").x.tolist() == [0, 20, 40, 60, 80, 100]


def test_the_marker_of_a_rank_that_logs_nothing_replaces_nothing_of_its_own_job(tmp_path):
    launch(tmp_path, curve(range(10)), at=0)
    launch(tmp_path, [], at=0, suffix=".rank1", head=restart_marker(0))
    assert len(only_run(tmp_path).scalars("loss")) == 10


@pytest.mark.parametrize(("later_steps", "growth"), [([10, 11], [3, 4]), ([3, 4], [5, 6])])
def test_an_older_file_that_grows_after_a_newer_one_appears(tmp_path, fmt, later_steps, growth):
    older = fmt.write(tmp_path, [(1, 1.0, EPOCH), (2, 1.0, EPOCH + 1)])
    experiment = mi.open(tmp_path)
    fmt.write(tmp_path, [(step, 1.0, EPOCH + 10) for step in later_steps], created=10)
    experiment.reload()
    fmt.append(older, [(step, 1.0, EPOCH + 20) for step in growth])
    experiment.reload()
    for reading in (experiment, mi.open(tmp_path, workspace=tmp_path / "cold")):
        assert reading.runs["."].scalars("loss").step.tolist() == sorted(
            [1, 2, *later_steps, *growth]
        )
