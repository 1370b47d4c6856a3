"""Real files give, point for point, what their framework's decoder gives."""

import numpy as np
import pytest
import torch
from torch.utils.tensorboard import SummaryWriter

import mindinsight as mi
from tests.support.comparisons import assert_matches_mindspore, assert_matches_tensorboard

FOLDERS = {
    "keras-2021": 3,
    "lightning-hparams": 4,
    "pytorch-2025-long": 1,
    "pytorch-reducer": 9,
    "rl-dqn-2022": 1,
    "tf1-2016": 2,
}


def test_every_shared_folder_is_covered(shared_data):
    assert {path.name for path in (shared_data / "tfevents").iterdir()} == set(FOLDERS)


@pytest.mark.parametrize(
    "name",  # TensorBoard needs half a minute for the long one.
    [pytest.param(one, marks=[pytest.mark.acceptance] * ("long" in one)) for one in FOLDERS],
)
def test_shared_tensorboard_files(shared_data, name):
    runs = mi.open(shared_data / "tfevents" / name).runs
    assert len(runs) == FOLDERS[name]
    for run in runs.values():
        assert_matches_tensorboard(run)


def test_figures_known_for_shared_files(shared_data):
    runs = mi.open(shared_data / "tfevents").runs
    [long] = [run for name, run in runs.items() if name.startswith("pytorch-2025-long")]
    points = long.scalars(long.tags()[0])
    assert (len(points), points.step[-1]) == (25_000, 9_999_984)
    assert points.value[-1] == pytest.approx(-16.02853)
    loss = runs["tf1-2016"].scalars("loss")
    assert (len(loss), loss.step[-1]) == (30, 2901)
    repeated = runs["pytorch-reducer/duplicate_steps/run_1"]
    assert len(repeated.scalars("dup_steps/foo", superseded=True)) == 210
    assert repeated.scalars("dup_steps/foo").step.tolist() == sorted([*range(200), *range(90, 100)])


def test_shared_mindspore_files(shared_data):
    run = mi.open(shared_data / "mindspore-summary").runs["landscape"]
    assert run.tags("histogram")
    assert_matches_mindspore(run)


def test_mindspores_own_collector(mindspore_runs):
    run = mi.open(mindspore_runs).runs["theirs"]
    assert run.tags() == ["loss/auto", "mean_logit"]
    assert (run.tags("image"), run.tags("tensor")) == (["input_data/auto", "seen"], ["features"])
    assert_matches_mindspore(run)
    # It writes the last step of each epoch twice, which is no restart.
    assert run.scalars("loss/auto").step.tolist() == [1, 2, 4, 6, 8, 10, 12]
    assert len(run.scalars("loss/auto", superseded=True)) == 9
    expected = {"learning_rate": 0.05, "batch_size": 8, "optimizer": "Momentum", "note": "small"}
    assert expected.items() <= run.hyperparameters.items()


def test_pytorchs_own_writer(tmp_path):
    torch.manual_seed(0)
    with SummaryWriter(tmp_path) as writer:
        for step in range(3):
            writer.add_scalar("plain", 1 / (step + 3), step)
            writer.add_scalar("as_tensor", 1 / (step + 3), step, new_style=True)
            writer.add_scalar("double", 1 / (step + 3), step, new_style=True, double_precision=True)
            writer.add_histogram("weights", torch.randn(500), step)
            writer.add_image("picture", torch.rand(3, 5, 7), step)
            writer.add_text("note", f"第 {step} 步", step)
        writer.add_pr_curve("curve", np.array([0, 1]), np.array([0.2, 0.7]))
    run = mi.open(tmp_path).runs["."]
    assert run.scalars("double").value[0] == 1 / 3
    assert [len(run.tags(kind)) for kind in ("scalar", "histogram", "image", "text")] == [
        3,
        1,
        1,
        1,
    ]
    assert_matches_tensorboard(run)
