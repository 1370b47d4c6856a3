"""Projects train and evaluate through their scripts, and the dashboard shows that."""

import math
import shlex
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import mindinsight as mi
from mindinsight.wizard import create_project
from mindinsight.wizard.choices import NETWORKS
from tests.support.processes import checked, free_port, run
from tests.wizard.samples import PROJECTS, WRITERS

TWO_STEPS = "--epochs 1 --batch-size 2 --generated-samples 4 --record-every 1"


@pytest.fixture
def create(tmp_path):
    (parent := tmp_path / "my projects").mkdir()
    return lambda network, **choices: create_project("p", network, parent=parent, **choices)


def launch(project, script, flags="", runner=checked):
    command = [project.folder / f"scripts/run_{script}.sh"]
    result = runner(*shlex.split(flags), command=command, cwd=project.folder.parent, timeout=500)
    assert "MindInsight cannot record" not in result.stdout + result.stderr
    return result


def runs_of(project):
    return mi.open(project.folder / "runs").runs


def weights(folder):
    import mindspore

    [path] = folder.glob("checkpoints/*.ckpt")
    saved = mindspore.load_checkpoint(str(path))
    return np.concatenate([saved[name].asnumpy().ravel() for name in saved if name != "step_num"])


def smallest(network):
    """The flags that make a step cheapest."""
    size = NETWORKS[network].smallest_image
    return "" if network == "lenet" else f"--image-size {size} --mode pynative"


@pytest.fixture
def losses_on_the_dashboard(client_for):
    def read(project):
        client = client_for(project.folder / "runs")
        asked = {"runs": ["run1"], "tags": ["loss/auto"]}
        [series] = client.post("/api/scalars/figures", json=asked).json["series"]
        assert math.isfinite(series["stats"]["last"])
        return series["stats"]["count"]

    return read


def test_lenet_learns_and_its_evaluation_joins_its_run(create, losses_on_the_dashboard):
    project = create("lenet")
    launch(project, "standalone_train", "--epochs 2 --batch-size 16 --generated-samples 320")
    output = launch(project, "eval").stdout
    [recorded] = runs_of(project).values()
    accuracy = recorded.scalars("eval/accuracy")
    assert accuracy.step.tolist() == [40]
    assert accuracy.value[0] > 0.8  # Chance is 0.1.
    assert f"accuracy: {accuracy.value[0]:.4f}" in output
    table = mi.open(project.folder / "runs").table(columns="result:accuracy")
    assert table.rows["run1"]["result:accuracy"] == pytest.approx(accuracy.value[0])
    assert recorded.hyperparameters["optimizer"] == "Momentum"
    assert "train.py" in recorded.origin["command"]
    assert losses_on_the_dashboard(project) == 5


@pytest.mark.parametrize(
    ("network", "dataset", "optimizer"),
    [
        ("alexnet", "Cifar10", "Adam"),
        pytest.param("resnet50", "ImageNet", "SGD", marks=pytest.mark.acceptance),
    ],
)
def test_the_larger_networks_train(create, losses_on_the_dashboard, network, dataset, optimizer):
    project = create(network, dataset=dataset, optimizer=optimizer)
    launch(project, "standalone_train", f"{TWO_STEPS} {smallest(network)}")
    assert losses_on_the_dashboard(project) == 2
    settings = runs_of(project)["run1"].hyperparameters
    assert (settings["network"].lower(), settings["optimizer"]) == (network, optimizer)


@pytest.mark.acceptance
@pytest.mark.parametrize("mode", ["graph", "pynative"])
def test_two_ranks_learn_what_one_does_from_both_their_batches(create, monkeypatch, mode):
    """That holds only if the shards are disjoint, and the gradients are averaged."""
    project = create("lenet")
    monkeypatch.setenv("PORT", str(free_port()))
    flags = f"--epochs 3 --generated-samples 16 --keep-checkpoints 1 --mode {mode}"
    with ThreadPoolExecutor() as pool:
        job = pool.submit(launch, project, "distribute_train", f"{flags} --batch-size 8")
        launch(project, "standalone_train", f"{flags} --batch-size 16 --run-dir p/runs/alone")
        job.result()
    runs = runs_of(project)
    assert sorted(runs) == ["alone", "run1/rank_0", "run1/rank_1"]
    alone, first, second = (weights(project.folder / "runs" / name) for name in sorted(runs))
    np.testing.assert_array_equal(first, second)
    np.testing.assert_allclose(first, alone, atol=1e-5)
    whole, *halves = (runs[name].scalars("loss/auto").value[0] for name in sorted(runs))
    assert halves[0] != halves[1]
    assert np.mean(halves) == pytest.approx(whole, rel=1e-5)


@pytest.mark.acceptance
@pytest.mark.parametrize(("network", "dataset", "optimizer"), PROJECTS)
def test_every_project(create, losses_on_the_dashboard, tmp_path, network, dataset, optimizer):
    project = create(network, dataset=dataset, optimizer=optimizer)
    flags = f"{TWO_STEPS} {smallest(network)}"
    if dataset != "Cifar10":  # Its smallest epoch has 10,000 images.
        flags += f" --batch-size 4 --data-dir '{WRITERS[dataset](tmp_path / 'my data')}'"
    launch(project, "standalone_train", flags)
    launch(project, "eval")
    assert losses_on_the_dashboard(project) == 2
    assert runs_of(project)["run1"].scalars("eval/accuracy").step.tolist() == [2]


@pytest.mark.acceptance
def test_a_training_starts_from_a_checkpoint(create):
    project = create("lenet")
    flags = "--epochs 1 --batch-size 16 --generated-samples 640"
    launch(project, "standalone_train", flags)
    checkpoint = "p/runs/run1/checkpoints/lenet-1_40.ckpt"
    launch(project, "standalone_train", f"{flags} --checkpoint {checkpoint}")
    fresh, warm = (one.scalars("loss/auto").value[0] for one in runs_of(project).values())
    assert warm < fresh / 4


@pytest.mark.acceptance
@pytest.mark.parametrize(
    ("script", "flags", "message"),
    [
        ("standalone_train", "--data-dir missing", "missing is not a folder"),
        ("standalone_train", "--generated-samples 3", "too few images for a batch of 32"),
        ("standalone_train_gpu", "", "MindSpore cannot use the GPU"),
        ("eval", "", "There is no checkpoint"),
    ],
)
def test_mistakes_end_with_a_message(create, script, flags, message):
    project = create("lenet")
    result = launch(project, script, flags, runner=run)
    assert result.returncode == 1
    assert message in result.stderr.splitlines()[-1]
    assert "Traceback" not in result.stderr
    assert not (project.folder / "runs").exists()
