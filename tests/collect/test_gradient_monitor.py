"""What the monitor records is what the frameworks computed, and it changes nothing of that."""

import math
from contextlib import nullcontext

import mindspore as ms
import numpy as np
import pytest
import torch
from mindspore import dataset, nn

import mindinsight as mi
from mindinsight.accuracy import GradientMonitor, open_gradients
from tests.support.decoders import mindspore_values
from tests.support.faults import WIDTH, batches
from tests.support.gradients import record_gradients

START = np.random.default_rng(1).normal(size=(WIDTH, WIDTH)).astype(np.float32)
BATCHES = batches(3)


@pytest.fixture(autouse=True)
def _pynative():
    ms.set_context(mode=ms.PYNATIVE_MODE)
    yield
    ms.set_context(mode=ms.PYNATIVE_MODE)


def by_hand(rate=0.1, momentum=0.9):
    """Each step's figures, for a matrix that descends with momentum on squared errors."""
    weight, velocity = START.astype(float), 0
    for x, y in BATCHES:
        gradient = 2 * (x @ weight.T - y).T @ x / y.size
        velocity = momentum * velocity + gradient
        yield {
            "grad_norm": np.linalg.norm(gradient),
            "grad_max": gradient.max(),
            "grad_min": gradient.min(),
            "grad_mean": gradient.mean(),
            "grad_zeros": 0,
            "update_ratio": rate * np.linalg.norm(velocity) / np.linalg.norm(weight),
            "weight_norm": np.linalg.norm(weight),
            "moment1_norm": np.linalg.norm(velocity),
        }
        weight = weight - rate * velocity


def check_figures(folder):
    gradients, expected = open_gradients(folder), list(by_hand())
    assert (gradients.parameters, gradients.figures) == (["weight"], list(expected[0]))
    for figure in gradients.figures:
        steps, values = gradients.curve(figure, "weight")
        assert steps.tolist() == [1, 2, 3]
        assert values == pytest.approx([one[figure] for one in expected], 1e-4, 1e-7), figure


def torch_parts(optimizer=torch.optim.SGD, **options):
    network = torch.nn.Linear(WIDTH, WIDTH, bias=False)
    network.weight.data = torch.tensor(START)
    return network, optimizer(network.parameters(), 0.1, **options)


def torch_loss(network, batch):
    network.zero_grad()
    x, y = torch.from_numpy(batch)
    return torch.nn.functional.mse_loss(network(x), y)


def torch_steps(network, optimizer, count=3):
    for batch in batches(count):
        torch_loss(network, batch).backward()
        optimizer.step()


@pytest.mark.parametrize("way", ["plain", "closure", "scaler", "fused-scaler"])
def test_pytorchs_figures(tmp_path, way):
    network, optimizer = torch_parts(momentum=0.9, fused=way == "fused-scaler")
    scaler = torch.amp.GradScaler("cpu", enabled="scaler" in way)
    overflowing = [np.full_like(BATCHES[0], math.inf)] * scaler.is_enabled()
    with GradientMonitor(network, optimizer, tmp_path, 1):
        for batch in BATCHES[:1] + overflowing + BATCHES[1:]:
            if way == "closure":
                optimizer.step(lambda batch=batch: torch_loss(network, batch).backward())
            else:
                scaler.scale(torch_loss(network, batch)).backward()
                scaler.step(optimizer)
                scaler.update()
    check_figures(tmp_path)


def mindspore_training(way, folder=None, optimizer=nn.Momentum):
    """Gives the weight's bytes, and the names that a checkpoint would hold."""
    ms.set_context(mode=ms.GRAPH_MODE if "graph" in way else ms.PYNATIVE_MODE)
    network, scale = nn.Dense(WIDTH, WIDTH, ms.Tensor(START), has_bias=False), 1024.0
    scaled = {"loss_scale": scale} if "scaled" in way else {}
    stepper, loss = optimizer(network.trainable_params(), 0.1, 0.9, **scaled), nn.MSELoss()
    gradients_of = ms.grad(nn.WithLossCell(network, loss), None, stepper.parameters)

    def step(x, y):
        return stepper(gradients_of(x, y))

    with GradientMonitor(network, stepper, folder, 1) if folder else nullcontext() as monitor:
        if "model" in way:
            manager = ms.amp.FixedLossScaleManager(scale, False)
            model = ms.Model(network, loss, stepper, **scaled and {"loss_scale_manager": manager})
            columns = tuple(np.concatenate(BATCHES, 1))
            model.train(1, dataset.NumpySlicesDataset(columns, shuffle=False).batch(8))
        else:
            step = ms.jit(step) if way == "jit" else step
            step = monitor.wrap(step) if monitor and way == "jit" else step
            for batch in BATCHES:
                step(*map(ms.Tensor, batch))
    return network.weight.asnumpy().tobytes(), [one.name for one in stepper.get_parameters()]


@pytest.mark.parametrize("way", ["function", "jit", "model", "graph-model", "scaled-graph-model"])
def test_mindspores_figures_and_unchanged_results(tmp_path, way):
    assert mindspore_training(way, tmp_path) == mindspore_training(way)
    check_figures(tmp_path)


def test_pytorchs_results_are_unchanged(tmp_path):
    def weights(folder):
        torch.manual_seed(0)
        layers = torch.nn.Linear(WIDTH, WIDTH), torch.nn.Dropout(), torch.nn.BatchNorm1d(WIDTH)
        network = torch.nn.Sequential(*layers)
        optimizer = torch.optim.AdamW(network.parameters())
        with GradientMonitor(network, optimizer, folder, 1) if folder else nullcontext():
            torch_steps(network, optimizer)
        return [one.numpy().tobytes() for one in network.state_dict().values()]

    assert weights(tmp_path) == weights(None)
    assert len(open_gradients(tmp_path).steps) == 3


def test_adams_moments_and_directions_agree_across_frameworks(tmp_path):
    network, optimizer = torch_parts(torch.optim.Adam)
    with GradientMonitor(network, optimizer, tmp_path / "torch", 1):
        torch_steps(network, optimizer)
    mindspore_training("function", tmp_path / "mindspore", nn.Adam)
    ours, theirs = open_gradients(tmp_path / "mindspore"), open_gradients(tmp_path / "torch")
    for figure, key in (("moment1_norm", "exp_avg"), ("moment2_norm", "exp_avg_sq")):
        expected = optimizer.state[network.weight][key].norm().item()
        found = [run.curve(figure, "weight").value[-1] for run in (ours, theirs)]
        assert found == pytest.approx([expected] * 2, 1e-3)
    assert ours.against(theirs).overall.value.tolist() == [1, 1, 1]


def test_mindspore_decodes_the_file(tmp_path):
    gradient = np.float32([[3, 0], [-4, 0]])
    record_gradients(tmp_path, [{"a.weight": gradient}])
    scalars = {tag: one[0][2] for tag, one in mindspore_values(tmp_path, "scalar_value").items()}
    assert (scalars["grad_total_norm"], scalars["grad_zeros/a.weight"]) == (5, 0.5)
    _, edges, counts = open_gradients(tmp_path).histogram("a.weight", 1)
    assert (edges[0], edges[-1], counts[0], sum(counts)) == (-4, pytest.approx(3), 1, 4)


def test_periods_and_a_shared_record(tmp_path):
    network, optimizer = torch_parts()
    with mi.SummaryRecord(tmp_path) as record:
        record.add_value("scalar", "loss", 1)
        with GradientMonitor(network, optimizer, record, 2, histogram_every=4):
            torch_steps(network, optimizer, 7)
        torch_steps(network, optimizer)
        record.record(9)
    run = mi.open(tmp_path).runs["."]
    assert run.scalars("grad_norm/weight").step.tolist() == [1, 2, 4, 6]
    assert [entry.step for entry in run.histograms("grad/weight")] == [1, 4]
    assert run.scalars("loss").step.tolist() == [9]


def test_chosen_steps(tmp_path):
    network, optimizer = torch_parts()
    with GradientMonitor(network, optimizer, tmp_path, steps=[2, 3]):
        torch_steps(network, optimizer, 10)
    assert open_gradients(tmp_path).steps.tolist() == [2, 3]


def test_a_resumed_training_goes_on_counting(tmp_path):
    network, optimizer = torch_parts(torch.optim.Adam)
    for first in (None, None, 100):
        with GradientMonitor(network, optimizer, tmp_path, 1) as monitor:
            monitor.step = first
            torch_steps(network, optimizer, 2)
    assert open_gradients(tmp_path).steps.tolist() == [1, 2, 3, 4, 100, 101]


def test_sparse_half_and_unchosen_parameters(tmp_path):
    network = torch.nn.ModuleDict(
        {
            "table": torch.nn.Embedding(4, 2, sparse=True),
            "narrow": torch.nn.Linear(2, 1, dtype=torch.bfloat16),
        }
    )
    optimizer = torch.optim.SGD(network.parameters())
    with GradientMonitor(torch.nn.DataParallel(network), optimizer, tmp_path, match="weight$"):
        (network.table(torch.tensor([1])).sum() + 3 * network.narrow.weight.sum()).backward()
        optimizer.step()
    rows = [(row.name, row.last_norm) for row in open_gradients(tmp_path).table]
    norms = pytest.approx(2**0.5), pytest.approx(18**0.5)
    assert rows == list(zip(["table.weight", "narrow.weight"], norms))


def test_a_step_that_cannot_be_recorded_does_not_end_the_training(tmp_path, caplog):
    network, optimizer = torch_parts()
    with GradientMonitor(network, optimizer, tmp_path, 1) as monitor:
        monitor.step = "ten"
        torch_steps(network, optimizer)
    assert caplog.text.count("are not recorded: 'str' object") == 1
    assert len(open_gradients(tmp_path).steps) == 2


def test_the_trainings_own_error_is_not_swallowed(tmp_path, caplog):
    """MindSpore has no kernel of this optimizer for CPU, and tells so only at the next read."""
    network = nn.Dense(2, 2)
    optimizer = ms.mint.optim.AdamW(network.trainable_params())
    with GradientMonitor(network, optimizer, tmp_path), pytest.raises(RuntimeError, match="AdamW"):
        optimizer(tuple(one * 1 for one in optimizer.parameters))
    assert "not recorded" not in caplog.text


def test_a_monitor_that_saw_nothing_says_why(tmp_path, caplog):
    network = nn.Dense(2, 2)
    GradientMonitor(network, nn.SGD(network.trainable_params()), tmp_path).close()
    assert "saw no step of the optimizer" in caplog.text


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"every": 0}, "every"),
        ({"histogram_every": -1}, "histogram_every"),
        ({"steps": 3}, "steps takes a list"),
        ({"match": "("}, "no regular expression"),
        ({"match": "bias"}, "No trainable parameter matches 'bias'"),
        ({"network": "net"}, "Expected a MindSpore cell or a PyTorch module, not str"),
        ({"optimizer": None}, "optimizer must be PyTorch's"),
    ],
)
def test_bad_arguments_leave_nothing_behind(tmp_path, options, message):
    network, optimizer = torch_parts()
    with pytest.raises((TypeError, ValueError), match=message):
        GradientMonitor(**{"network": network, "optimizer": optimizer, **options}, record=tmp_path)
    assert (list(tmp_path.iterdir()), optimizer._optimizer_step_pre_hooks) == ([], {})
