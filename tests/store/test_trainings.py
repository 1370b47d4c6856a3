"""Separate trainings and writers in one folder are separate runs."""

import math
import shutil

import numpy as np
import pytest
from click.testing import CliRunner
from tensorboard.compat.proto import event_pb2
from tensorboard.plugins.hparams.summary_v2 import hparams_pb
from torch.utils.tensorboard import SummaryWriter

import mindinsight as mi
from mindinsight.cli.export import command as export
from mindinsight.model.annotation import Annotation
from tests.support.events import EPOCH, MINDSPORE, TENSORBOARD, frame, pairs
from tests.support.launches import chart, curve, findings, launch, loaded, steps_by_run

OLDEST = "a@20231114-221320"  # EPOCH, in UTC.


def hparams(at, **values):
    summary = hparams_pb(values, start_time_secs=EPOCH + at)
    return frame(event_pb2.Event(wall_time=EPOCH + at, summary=summary).SerializeToString())


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (range(3000), range(3)),
        (range(3000), range(1, 251)),
        (range(3), range(3000)),
        (range(1, 3001), range(50, 251, 50)),
        ([18, 40, 300, 320, 900], [31, 35, 200]),
        ([8000, 8030, 8090, 200_000], [8200, 8210, 8300]),
        ([0] * 50, [0] * 20),
    ],
)
def test_a_launch_from_scratch_is_a_new_run(tmp_path, fmt, first, second):
    for at, steps in ((0, first), (1000, second)):
        launch(tmp_path / "a", [(step, float(i)) for i, step in enumerate(steps)], at, fmt)
    assert steps_by_run(tmp_path) == {"a": list(second), OLDEST: list(first)}
    assert mi.open(tmp_path).diagnostics == []


def test_a_loss_that_begins_later_than_before_is_no_resume(tmp_path):
    """As in off-policy learning, which first fills its buffer."""
    for at, learning_starts in ((0, 100), (1000, 500)):
        points = [(step, {"return": 1.0}) for step in range(20, 1001, 20)]
        points += [(step, {"loss": 1.0, "q": 1.0}) for step in range(learning_starts, 1001)]
        launch(tmp_path / "a", sorted(points, key=lambda point: point[0]), at)
    assert {name: len(s) for name, s in steps_by_run(tmp_path).items()} == {"a": 501, OLDEST: 901}


@pytest.mark.parametrize("writer_class", [SummaryWriter, mi.SummaryWriter], ids=["torch", "ours"])
def test_three_trials_keep_their_own_tags_and_hyperparameters(tmp_path, writer_class):
    for trial in range(3):
        with writer_class(tmp_path / "a") as writer:
            for step in range(10 - trial):
                writer.add_scalar("loss", trial, step)
                writer.add_scalar(f"only_{trial}", 1, step)
            writer.add_hparams({"trial": trial}, {"score": trial})
    runs = mi.open(tmp_path).runs
    assert len(runs) == 3
    assert runs["a"].hyperparameters == {"trial": 2}
    for run in runs.values():
        trial = run.hyperparameters["trial"]
        assert run.tags() == ["loss", f"only_{trial}", "score"]
        assert run.scalars("loss").value.tolist() == [trial] * (10 - trial)
        assert run.scalars("score").value.tolist() == [trial]


def test_a_trial_that_dies_at_once_lends_nobody_its_hyperparameters(tmp_path):
    launch(tmp_path / "a", curve(range(100)), head=hparams(0, lr=1))
    launch(tmp_path / "a", [(0, 9.0)], at=100, head=hparams(100, lr=2))
    runs = mi.open(tmp_path).runs
    assert (runs[OLDEST].hyperparameters, runs["a"].hyperparameters) == ({"lr": 1}, {"lr": 2})
    assert len(runs[OLDEST].scalars("loss")) == 100


def test_a_test_with_the_same_hyperparameters_stays_with_its_training(tmp_path):
    launch(tmp_path, curve(range(100)), head=hparams(0, lr=1))
    launch(tmp_path, [(0, {"test": 9.0})], at=100, head=hparams(100, lr=1))
    assert [run.tags() for run in mi.open(tmp_path).runs.values()] == [["loss", "test"]]


def test_a_file_of_hyperparameters_goes_with_the_training_that_follows_it(tmp_path):
    for at in (0, 1000):
        launch(tmp_path / "a", [], at, head=hparams(at, lr=1))
        launch(tmp_path / "a", curve(range(5)), at + 1)
    assert [run.hyperparameters for run in mi.open(tmp_path).runs.values()] == [{"lr": 1}] * 2


def test_lightnings_yaml_stays_with_the_first_training(tmp_path):
    for at, rate in ((0, 1), (1000, 2)):
        launch(tmp_path / "a", curve(range(5)), at, head=hparams(at, lr=rate))
    (tmp_path / "a" / "hparams.yaml").write_text("lr: 1\n")
    runs = mi.open(tmp_path).runs
    assert (runs[OLDEST].hyperparameters, runs["a"].hyperparameters) == ({"lr": 1}, {"lr": 2})


def test_mindspores_lineage_goes_with_its_summary(tmp_path, mindspore_runs):
    for number, start in enumerate((EPOCH, EPOCH + 1000)):
        for path in (mindspore_runs / "theirs").glob("*summary*"):
            name = f"events.out.events.summary.{start}.0.host_{path.name.rpartition('_')[2]}"
            if (
                not (tmp_path / name).exists()
                or path.stat().st_size > (tmp_path / name).stat().st_size
            ):
                shutil.copy(path, tmp_path / name)
        assert len(loaded(tmp_path).runs) == number + 1
    for run in loaded(tmp_path).runs.values():
        assert len({name.rpartition("_")[0] for name in run.listing}) == 1
        assert len(run.listing) == 2


def test_a_launch_with_two_writers_is_one_run_each_time(tmp_path):
    for at, value in ((0, 1.0), (1000, 2.0)):
        launch(tmp_path / "a", [(step, {"norm": value}) for step in range(50)], at, suffix=".0")
        launch(tmp_path / "a", curve(range(50), value), at, suffix=".1")
    runs = mi.open(tmp_path).runs
    assert {
        name: (run.scalars("norm").value[0], run.scalars("loss").value[0])
        for name, run in runs.items()
    } == {
        OLDEST: (1, 1),
        "a": (2, 2),
    }


def test_a_resume_goes_to_the_training_whose_steps_it_continues(tmp_path):
    launch(tmp_path / "a", curve(range(3000)))
    launch(tmp_path / "a", curve(range(3)), at=1000)
    launch(tmp_path / "a", curve(range(2500, 3500)), at=2000)
    assert steps_by_run(tmp_path) == {"a": list(range(3500)), "a@20231114-223000": [0, 1, 2]}


@pytest.mark.parametrize("writers", [2, 4])
@pytest.mark.parametrize("faulty", [0, -1])
def test_writers_at_the_same_time_get_a_curve_each(tmp_path, writers, faulty):
    opened = [SummaryWriter(tmp_path / "a") for _ in range(writers)]
    for step in range(30):
        for rank, writer in enumerate(opened):
            is_nan = writer is opened[faulty] and step >= 20
            writer.add_scalar("loss", math.nan if is_nan else rank + 1 / (step + 1), step)
    for writer in opened:
        writer.close()
    experiment = mi.open(tmp_path)
    losses = [run.scalars("loss") for run in experiment.runs.values()]
    assert sorted(loss.value[0] for loss in losses) == list(range(1, writers + 1))
    assert all(loss.step.tolist() == list(range(30)) for loss in losses)
    [note] = experiment.diagnostics
    assert note.message.startswith(f"{writers} writers recorded the same tags")
    assert all(run.diagnostics == [note] for run in experiment.runs.values())
    [finding] = findings(tmp_path)
    assert (finding.severity, finding.step) == ("error", 20)
    assert np.isnan(experiment.runs[finding.run].scalars("loss").value[-1])


@pytest.mark.parametrize("fmt", [MINDSPORE, TENSORBOARD], ids=repr)
def test_each_rank_of_a_resumed_job_goes_on_from_its_own_curve(tmp_path, fmt):
    for at, steps in ((0, range(100)), (1000, range(80, 150))):
        for rank in (0, 1, 2):
            path = launch(tmp_path, curve(steps, rank), at, fmt, suffix=f".{rank}")
            if fmt is MINDSPORE:  # Its names state the rank, and the last is the first to start.
                name = (
                    f"events.out.events.summary.{EPOCH + at - (rank if at else 0)}.{rank}.host_MS"
                )
                path.rename(path.with_name(name))
    curves = sorted(pairs(run.scalars("loss")) for run in mi.open(tmp_path).runs.values())
    assert curves == [curve(range(150), rank) for rank in (0, 1, 2)]


def test_a_fork_of_a_training_that_still_runs_replaces_nothing(tmp_path):
    launch(tmp_path, curve(range(3000)))
    launch(tmp_path, curve(range(500, 1500)), at=100)
    assert sorted(map(len, steps_by_run(tmp_path).values())) == [1000, 3000]


@pytest.mark.parametrize("pattern", ["{}.bak", "{}.x1.partial", "{}_.gstmp", ".{}.a1B2c3"])
@pytest.mark.parametrize("kept", [0, 0.5, 1])
@pytest.mark.parametrize("is_padded", [False, True])
def test_a_copy_beside_an_event_file_changes_nothing(tmp_path, fmt, pattern, kept, is_padded):
    path = launch(tmp_path, curve(range(300)), fmt=fmt)
    data = path.read_bytes()
    copy = data[: int(len(data) * kept)]
    path.with_name(pattern.format(path.name)).write_bytes(copy.ljust(is_padded * len(data), b"\0"))
    assert steps_by_run(tmp_path) == {".": list(range(300))}
    run = loaded(tmp_path).run(".")
    assert (list(run.listing), run.snapshot.diagnostics) == ([path.name], [])


def test_a_copy_that_is_further_on_is_read_in_the_originals_place(tmp_path):
    launch(tmp_path, curve(range(10)))
    launch(tmp_path, curve(range(20)), suffix=".partial")
    assert steps_by_run(tmp_path) == {".": list(range(20))}


def test_a_run_stays_with_its_training_when_its_name_passes_on(tmp_path, client_for):
    launch(tmp_path / "a", curve(range(30)))
    store = loaded(tmp_path)
    first, revision = store.run("a"), store.revision
    later = launch(tmp_path / "a", curve(range(3)), at=1000)
    store.search()
    store.load()
    assert (store.run(OLDEST), first.name) == (first, OLDEST)
    _, changed, is_complete = store.changes_since(revision)
    assert ({run.name for run in changed}, is_complete) == ({"a", OLDEST}, False)
    later.unlink()
    revision = store.revision
    store.search()
    store.load()
    assert (store.runs, store.changes_since(revision)[2]) == ({"a": first}, True)


def test_exporting_an_earlier_training_by_its_name(tmp_path):
    launch(tmp_path / "a", curve(range(30)))
    launch(tmp_path / "a", curve(range(3)), at=1000)
    for name, count in ((OLDEST, 30), ("a", 3)):
        lines = CliRunner().invoke(export, [str(tmp_path), "--run", name]).stdout.split()
        assert [line.split(",")[0] for line in lines[1:]] == [name] * count
    refusal = CliRunner().invoke(export, [str(tmp_path), "--run", "a@20231114"]).exception
    assert f"Did you mean {OLDEST!r}?" in str(refusal)


def test_a_note_stays_with_the_training_that_it_was_written_for(tmp_path, workspace):
    launch(tmp_path / "a", curve(range(30)))
    mi.open(tmp_path).runs["a"].annotate(note="the long one", archived=True)
    launch(tmp_path / "a", curve(range(3)), at=1000)
    runs = mi.open(tmp_path).runs
    assert (runs[OLDEST].annotation.note, runs["a"].annotation) == ("the long one", Annotation())


def test_each_training_keeps_the_validation_and_hyperparameters_of_its_own_time(tmp_path):
    """As Keras writes them: in a folder each, and in the folder above."""
    for at, rate in ((0, 1), (1000, 2)):
        validation = [abs(epoch - 10) + 1.0 if rate == 1 else 30.0 - epoch for epoch in range(30)]
        launch(tmp_path, [], at, head=hparams(at, lr=rate))
        launch(tmp_path / "train", [(epoch, 9 / (epoch + 1)) for epoch in range(30)], at)
        launch(tmp_path / "validation", list(enumerate(validation)), at + 2)
    rows = mi.open(tmp_path).table(columns=["lr"]).rows
    assert (rows["train@20231114-221320"], rows["train"]) == ({"lr": 1}, {"lr": 2})
    found = [(finding.run, finding.rule) for finding in mi.diagnose(tmp_path).findings]
    assert found == [("train@20231114-221320", "overfitting")]


def episodes(environments, steps, seed):
    """They last about 22 steps, as in CartPole. A step counts once for each environment."""
    random = np.random.default_rng(seed)
    lengths = 9 + random.geometric(1 / 13, (environments, steps // environments // 9))
    ends = zip((environments * lengths.cumsum(axis=1)).ravel().tolist(), lengths.ravel().tolist())
    return [(end, {"return": float(length)}) for end, length in sorted(ends) if end <= steps]


@pytest.mark.parametrize(
    ("before", "after"), [(1, 1), (1, 16), (4, 64), (16, 1), (16, 16), (64, 128)]
)
def test_a_relaunch_with_other_environments_is_the_latest_run(tmp_path, before, after):
    for seed in range(8):
        first, second = episodes(before, 20_000, seed), episodes(after, 10_000, 100 + seed)
        launch(tmp_path / f"a{seed}", first)
        launch(tmp_path / f"a{seed}", second, at=1000)
        counts = {n: len(s) for n, s in steps_by_run(tmp_path / f"a{seed}", "return").items()}
        assert counts == {".": len(second), ".@20231114-221320": len(first)}


def test_episodes_are_resumed(tmp_path):
    whole = episodes(4, 20_000, 0)
    launch(tmp_path, [point for point in whole if point[0] < 15_000])
    launch(tmp_path, [point for point in whole if point[0] > 10_000], at=1000)
    assert steps_by_run(tmp_path, "return") == {".": [step for step, _ in whole]}


@pytest.mark.parametrize("epochs", [(10, 15, 20), (10, 20), range(30)])
def test_evaluating_checkpoints_again_only_adds_values(tmp_path, epochs):
    launch(tmp_path, [(epoch, {"loss": 1.0, "lr": 1.0, "val/loss": 1.0}) for epoch in range(30)])
    launch(tmp_path, [(epoch, {"val/loss": 3.0, "epoch": 0.0}) for epoch in epochs], at=100)
    assert steps_by_run(tmp_path) == {".": list(range(30))}
    line = chart(tmp_path, "val/loss")
    assert pairs(line.points) == [(epoch, 2 if epoch in epochs else 1) for epoch in range(30)]


@pytest.mark.parametrize("suffix", [".0", ".2"], ids=["opened first", "opened second"])
def test_each_training_keeps_its_own_evaluator(tmp_path, suffix):
    def write(at, steps, value):
        launch(tmp_path / "a", curve(steps, value), at, suffix=".1")
        launch(tmp_path / "a", [(step, {"val": value}) for step in steps[::5]], at, suffix=suffix)

    write(0, range(50), 1.0)
    write(1000, range(50), 2.0)
    write(2000, range(30, 60), 3.0)
    values = {
        name: run.scalars("val").value.tolist() for name, run in mi.open(tmp_path).runs.items()
    }
    assert values == {OLDEST: [1] * 10, "a": [2] * 6 + [3] * 6}


def test_a_baseline_evaluation_counts_in_the_training_that_follows(tmp_path):
    for at, baseline in ((0, 2.5), (1000, 3.5)):
        launch(tmp_path / "a", [(0, {"val": baseline})], at, head=hparams(at, lr=1))
        points = [(step, {"loss": 1.0, "val": 1.0}) for step in (10, 20)]
        launch(tmp_path / "a", points, at + 5, head=hparams(at + 5, lr=1))
    values = {
        name: run.scalars("val").value.tolist() for name, run in mi.open(tmp_path).runs.items()
    }
    assert values == {OLDEST: [2.5, 1, 1], "a": [3.5, 1, 1]}


def test_resumed_ranks_without_names_are_told_by_their_tags(tmp_path):
    for at, steps, order in ((0, range(100), (0, 1)), (1000, range(80, 150), (1, 0))):
        for place, rank in enumerate(order):
            values = {"loss": rank} if rank else {"loss": rank, "val": 1.0}
            launch(tmp_path, [(step, values) for step in steps], at, suffix=f".{place}")
    curves = sorted(pairs(run.scalars("loss")) for run in mi.open(tmp_path).runs.values())
    assert curves == [curve(range(150), rank) for rank in (0, 1)]
