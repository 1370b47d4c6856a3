"""A project's settings, its runs' folders and its checkpoints."""

import os

import pytest


@pytest.fixture
def project(imported):
    return imported("lenet")


@pytest.mark.parametrize("flag", ["--epochs=0", "--batch-size=1.5", "--learning-rate=nan"])
def test_bad_settings(project, capsys, flag):
    with pytest.raises(SystemExit, match="2"):
        project.settings(flag)
    assert f"argument {flag.partition('=')[0]}:" in capsys.readouterr().err


def test_no_training_records_into_another_ones_folder(project):
    runs = project.config.RUNS
    assert project.runs.free_folder(None) == runs / "run1"
    for name in ("run9", "run10", "run10-copy"):
        project.runs.create_run(runs / name, project.settings())
    assert project.runs.free_folder(None) == runs / "run11"
    with pytest.raises(project.Error, match="is in use"):
        project.runs.free_folder(str(runs / "run9"))


def test_an_evaluation_takes_the_trainings_settings_unless_told_otherwise(project, tmp_path):
    run = project.runs.create_run(tmp_path / "run", project.settings("--data-dir", tmp_path))
    config = project.runs.read_config(run, project.config.Config(data_dir=None, batch_size=5))
    assert (config.data_dir, config.batch_size) == (str(tmp_path), 5)


def test_the_latest_checkpoint(project, tmp_path):
    with pytest.raises(project.Error, match=r"Run train\.py first"):
        project.runs.latest_checkpoint(tmp_path)
    runs = ("z", "job/rank_0", "job/rank_1")
    paths = [tmp_path / run / "checkpoints/lenet.ckpt" for run in runs]
    for time, path in enumerate(paths):
        path.parent.mkdir(parents=True)
        path.touch()
        os.utime(path, (time, time))
    assert project.runs.latest_checkpoint(tmp_path) == paths[1]
    assert [project.runs.latest_checkpoint(tmp_path / run) for run in runs] == paths
    with pytest.raises(project.Error, match="is not in the folder 'checkpoints' of a run"):
        project.runs.run_of(paths[0])


def test_checkpoints_that_do_not_fit(project, tmp_path):
    import mindspore

    network, path = project.lenet.LeNet5(10), tmp_path / "other.ckpt"
    with pytest.raises(project.Error, match="is missing"):
        project.runs.load_weights(network, path)
    mindspore.save_checkpoint(project.lenet.LeNet5(3), str(path))
    with pytest.raises(project.Error, match=r"has no classifier.* of shape \(10, 84\)"):
        project.runs.load_weights(network, path)
    os.truncate(path, 1000)
    with pytest.raises(project.Error, match="not a whole checkpoint"):
        project.runs.load_weights(network, path)
