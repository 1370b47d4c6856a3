import json
import os
import time

import mindspore as ms
import numpy as np
import pytest
import torch
from torch import nn

import mindinsight as mi
from mindinsight.core.errors import InvalidValueError
from mindinsight.frameworks.adapter import adapter
from mindinsight.landscape import loss_landscape
from tests.server.test_routes import ask
from tests.support.classifiers import FRAMEWORKS, convolutional, dense, noise, twin
from tests.support.decoders import mindspore_values
from tests.support.processes import ROOT, checked, run

CURVATURE = np.array([[1, 2, 3], [4, 5, 6]], np.float32)
IMAGES, LABELS = torch.tensor(noise(16, 3, 12, 16)), torch.arange(16) % 4


def bowl(framework="torch"):
    network = twin(dense(noise(2, 3)), framework)
    curvature = adapter(network).tensor(CURVATURE)
    return network, lambda net: (net[1].weight * net[1].weight * curvature).sum()


def point(weight):
    return {
        "1.weight": np.reshape(weight, (2, 3)).astype(np.float32),
        "1.bias": np.zeros(2, np.float32),
    }


@pytest.mark.parametrize("framework", FRAMEWORKS)
def test_a_quadratic_loss_equals_its_formula(framework):
    centre, first, second = noise(2, 3), noise(2, 3, seed=1), noise(2, 3, seed=2)
    found = loss_landscape(
        *bowl(framework), directions=(point(first), point(second)), size=7, span=2
    )
    x, y = np.meshgrid(*[np.linspace(-2, 2, 7)] * 2)

    def form(a, b):
        return (a * CURVATURE * b).sum()

    expected = form(centre, centre) + 2 * x * form(centre, first) + 2 * y * form(centre, second)
    expected += (
        x**2 * form(first, first) + 2 * x * y * form(first, second) + y**2 * form(second, second)
    )
    np.testing.assert_allclose(found.surface.z, expected, rtol=1e-5)
    assert found.convergence_point.z == pytest.approx([form(centre, centre)])


def test_a_compiled_loss_sees_each_points_weights():
    class Compiled(ms.nn.Dense):
        @ms.jit
        def construct(self):
            return self.weight.sum()

    network = Compiled(1, 1, "ones", has_bias=False)
    network()
    directions = [{"weight": np.float32([[step]])} for step in (1, 10)]
    found = loss_landscape(network, lambda net: net(), directions=directions, size=3, span=1)
    assert found.surface.z.tolist() == [[-10, -9, -8], [0, 1, 2], [10, 11, 12]]
    assert network().item() == 1


def test_principal_directions_and_their_variance():
    steps = np.array([[0, 0, 1], [4, 1, 0], [2, -2, 0], [0, 0, 0]])  # The columns are orthogonal.
    path = {10 * n: point([*step, 0, 0, 0]) for n, step in enumerate(steps, 1)}
    found = loss_landscape(*bowl(), path, size=3, unit="step")
    assert found.explained == pytest.approx([20 / 26, 5 / 26])
    assert (found.intervals, found.unit, found.decomposition) == ((10, 20, 30, 40), "step", "PCA")
    np.testing.assert_allclose(np.abs(found.path[:2]).T, np.abs(steps[:, :2]), atol=1e-6)
    assert found.true_losses == pytest.approx([3, 18, 12, 0])
    assert found.path.z == pytest.approx([0, 18, 12, 0], abs=1e-5)


def test_a_straight_path_and_one_that_stands_still():
    found = loss_landscape(*bowl(), [point([n] * 6) for n in (3, 2, 1)], size=3)
    assert found.explained == pytest.approx([1, 0], abs=1e-6)
    assert np.ptp(found.surface.y) > 0.1 * np.ptp(found.surface.x)
    with pytest.raises(InvalidValueError, match="the same all along the path"):
        loss_landscape(*bowl(), [point([1] * 6)] * 3)


def test_random_directions_are_normalised_by_filter():
    plane = loss_landscape(convolutional(), lambda net: 0.0, size=3).plane
    for name in ("first.weight", "head.weight"):
        own, *directions = (w[name].reshape(len(w[name]), -1) for w in vars(plane).values())
        for one in directions:
            np.testing.assert_allclose(*np.linalg.norm([one, own], axis=2), rtol=1e-5)
    assert not plane.first["norm.weight"].any()


@pytest.mark.parametrize("batch_statistics", [True, False])
def test_a_real_training_equals_its_loss_at_the_grid(tmp_path, client_for, batch_statistics):
    def loss(net):
        return nn.functional.cross_entropy(net(IMAGES), LABELS)

    network, files = convolutional(), [tmp_path / f"{epoch}.pt" for epoch in range(4)]
    optimizer = torch.optim.Adam(network.parameters(), 0.003)
    for file in files:
        optimizer.zero_grad(), loss(network).backward(), optimizer.step()
        torch.save({"model": network.state_dict(), "epoch": 1}, file)
    before = {name: one.clone() for name, one in network.state_dict().items()}
    options = {"size": 5, "log_dir": tmp_path / "run", "batch_statistics": batch_statistics}
    found = loss_landscape(network, loss, files, **options)
    torch.testing.assert_close(dict(network.state_dict()), before, rtol=0, atol=0)
    assert network.dropout.training

    network.eval().norm.train(batch_statistics)
    for row, column in [(0, 0), (1, 4), (3, 2)]:
        weights = found.plane.at(found.surface.x[column], found.surface.y[row])
        network.load_state_dict(
            {**before, **{name: torch.tensor(w) for name, w in weights.items()}}
        )
        assert found.surface.z[row, column] == pytest.approx(loss(network).item(), rel=1e-5)

    [(_, _, theirs)] = mindspore_values(tmp_path / "run", "loss_landscape")["landscape_[1, 4]"]
    np.testing.assert_allclose(theirs.landscape.z.float_data, found.surface.z.ravel(), rtol=1e-6)
    served = ask(client_for(tmp_path), "/api/landscape", run="run", name="1-4")
    assert (served["losses"], served["explained"]) == (
        found.surface.z.tolist(),
        list(found.explained),
    )
    assert [one["true_loss"] for one in served["path"]] == list(found.true_losses)


def test_an_interrupted_landscape_goes_on(tmp_path):
    (network, loss), calls = bowl(), []

    def counted(net, scale=1):
        calls.append(None)
        return loss(net) * scale

    def interrupt(share):
        if share > 0.5:
            raise KeyboardInterrupt

    def interrupted():
        with pytest.raises(KeyboardInterrupt):
            loss_landscape(network, counted, size=5, log_dir=tmp_path, progress=interrupt)
        calls.clear()

    interrupted()
    with open(next(tmp_path.glob("*.partial")), "ab") as file:
        file.write(b"torn")
    resumed = loss_landscape(network, counted, size=5, log_dir=tmp_path)
    assert len(calls) == 1 + 25 - 13
    np.testing.assert_array_equal(
        resumed.surface.z, loss_landscape(network, loss, size=5).surface.z
    )
    assert not list(tmp_path.glob("*.partial"))
    interrupted()
    doubled = loss_landscape(network, lambda net: counted(net, 2), size=5, log_dir=tmp_path)
    np.testing.assert_array_equal(doubled.surface.z, 2 * resumed.surface.z)
    np.testing.assert_array_equal(
        mi.open(tmp_path).runs["."].landscapes["final"].surface.z, doubled.surface.z
    )


def test_workers_share_the_grid(tmp_path):
    (network, loss), parent = bowl(), os.getpid()

    def shared(net):
        if os.getpid() != parent:
            (tmp_path / "helped").touch()
        elif not (tmp_path / "helped").exists():
            time.sleep(0.2)
        return loss(net)

    together, alone = (
        loss_landscape(network, shared, size=20, workers=2),
        loss_landscape(network, loss, size=20),
    )
    assert (tmp_path / "helped").exists()
    np.testing.assert_array_equal(together.surface.z, alone.surface.z)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"size": 300}, "from 3 to 256"),
        ({"path": [point([1] * 6)] * 2}, "at least 3 points"),
        ({"path": [{"1.weights": noise(2, 3)}]}, "the epoch 1 has no '1.weight'. Did you mean"),
        ({"path": [{**point([1] * 6), "1.bias": noise(3)}]}, r"shape \(3,\). Expected \(2,\)"),
        ({"path": [point([np.nan] * 6)]}, "holds NaN"),
        ({"path": ["gone.pt"]}, "gone.pt cannot be read"),
    ],
)
def test_mistakes(options, message):
    with pytest.raises(mi.MindInsightError, match=message):
        loss_landscape(*bowl(), **options)


def test_losses_that_are_not_finite_reach_the_command(tmp_path):
    network, loss = bowl()
    loss_landscape(
        network, lambda net: (loss(net) - loss(bowl()[0])).log(), size=3, log_dir=tmp_path
    )
    [found] = json.loads(checked("landscape", tmp_path, "--json").stdout)["runs"][0]["landscapes"]
    assert (found["losses"][1][1], found["final_loss"]) == ("-Infinity", "-Infinity")
    assert run("landscape", ROOT / "docs").returncode == 2


def test_our_version_1():
    found = mi.open(ROOT / "tests/formats/stored/landscape-version-1").runs["."].landscapes["1-3"]
    assert found.explained == pytest.approx([0.8, 0.2])
    assert found.true_losses == (4, 2, 0)
