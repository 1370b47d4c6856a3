import shutil

import mindspore as ms
import numpy as np
import pytest
from mindspore import nn

import mindinsight as mi
from mindinsight.core.errors import InvalidValueError, NotFoundError
from mindinsight.frameworks.mindspore_losses import MeanLoss, first_batches
from tests.support.decoders import mindspore_values
from tests.support.processes import checked
from tests.support.training import batches

PLAN = {
    "unit": "epoch",
    "intervals": [[1, 2, 3], [2, 3, 4]],
    "landscape_size": 4,
    "num_samples": 32,
}


def prepare(loss=None):
    ms.set_seed(1)
    network = nn.SequentialCell(nn.Flatten(), nn.Dense(64, 8), nn.Tanh(), nn.Dense(8, 3))
    optimizer = nn.Momentum(network.trainable_params(), 0.05, 0.9)
    model = ms.Model(network, loss or nn.CrossEntropyLoss(), optimizer)
    return model, network, batches(), {"Loss": ms.train.Loss()}


def train(folder, plan=PLAN, collector=None):
    ms.set_context(mode=ms.PYNATIVE_MODE)
    callback = (collector or mi.SummaryCollector)(
        str(folder), collect_specified_data={"collect_landscape": plan}
    )
    prepare()[0].train(4, batches(), callbacks=[callback])


def direct_loss(weights):
    """In NumPy, on the first 32 samples."""
    images, labels = map(
        np.concatenate, zip(*list(batches().create_tuple_iterator(output_numpy=True))[:4])
    )
    hidden = np.tanh(images.reshape(32, -1) @ weights["1.weight"].T + weights["1.bias"])
    logits = hidden @ weights["3.weight"].T + weights["3.bias"]
    return np.mean(np.log(np.exp(logits).sum(1)) - logits[np.arange(32), labels])


@pytest.mark.parametrize("is_ours", [True, False])
def test_landscapes_of_a_training_that_has_moved(tmp_path, is_ours):
    train(tmp_path / "old", collector=None if is_ours else ms.SummaryCollector)
    folder = shutil.move(tmp_path / "old", tmp_path / "new")
    made = mi.SummaryLandscape(folder).gen_landscapes_with_multi_process(prepare, device_ids=[0])
    stored = mi.open(folder).runs["."].landscapes
    assert list(stored) == ["1-3", "2-4", "final"]
    for found, read in zip(made, stored.values()):
        x, y, losses = read.surface
        expected = [[direct_loss(found.plane.at(a, b)) for a in x] for b in y]
        np.testing.assert_allclose(losses, expected, rtol=1e-5)
    saved = ms.load_checkpoint(str(folder / "ckpt_dir/SequentialCell_2_epoch.ckpt"))
    assert made[1].true_losses[0] == pytest.approx(
        direct_loss({n: w.asnumpy() for n, w in saved.items()})
    )
    assert (made[0].steps_per_epoch, sum(made[0].explained)) == (6, pytest.approx(1))
    mi.SummaryLandscape(folder).clean_ckpt()
    with pytest.raises(NotFoundError, match=r"train_metadata.json does not exist"):
        mi.SummaryLandscape(folder).gen_landscapes_with_multi_process(prepare)


def test_steps_and_changed_settings(tmp_path, caplog):
    train(tmp_path, {"intervals": [[2, 4, 6, 8, 99]]})
    assert "no weights of step 99" in caplog.text
    generate = mi.SummaryLandscape(tmp_path).gen_landscapes_with_multi_process
    with pytest.raises(
        NotFoundError, match=r"no weights of the step 99. It has those of: 2, 4, 6, 8"
    ):
        generate(prepare)
    changes = {"intervals": [[4, 6, 8]], "landscape_size": 3, "create_landscape": {"result": False}}
    [found] = generate(prepare, changes, [0, 1], tmp_path / "out")
    assert (found.intervals, found.unit, found.surface.z.shape) == ((4, 6, 8), "step", (3, 3))
    assert list(mi.open(tmp_path).runs["out"].landscapes) == ["4-8"]


def test_a_loss_that_sums_is_not_joined():
    model, _, data, _ = prepare(nn.CrossEntropyLoss(reduction="sum"))
    mean = MeanLoss(prepare()[0], first_batches(data, 48))(None)
    assert MeanLoss(model, first_batches(data, 48))(None) == pytest.approx(8 * mean)


@pytest.mark.parametrize(
    ("plan", "message"),
    [
        ({"unit": "epoch"}, "needs intervals"),
        ({**PLAN, "intervals": [[1, 2]]}, "at least 3 epochs"),
        ({**PLAN, "unit": "day"}, "'step' or 'epoch'"),
        ({**PLAN, "size": 3}, "has no key 'size'"),
    ],
)
def test_a_wrong_plan_is_refused_before_the_training(tmp_path, plan, message):
    with pytest.raises(InvalidValueError, match=message):
        mi.SummaryCollector(tmp_path, collect_specified_data={"collect_landscape": plan})


def test_mindspores_own_file(shared_data):
    folder = shared_data / "mindspore-summary" / "landscape"
    theirs, ours = mindspore_values(folder, "loss_landscape"), mi.open(folder).runs["."].landscapes
    for name, tag in (("1-5", "landscape_[1, 5]"), ("final", "landscape_[5]")):
        assert ours[name].surface.z.ravel().tolist() == list(
            theirs[tag][0][2].landscape.z.float_data
        )
    assert "epochs 1-5  PCA" in checked("landscape", folder).stdout
