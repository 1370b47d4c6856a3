"""Two curves, from runs and from text logs."""

import gzip
import math

import mindspore as ms
import numpy as np
import pytest
from tqdm import tqdm

import mindinsight as mi
from mindinsight.accuracy import difference
from tests.support import training
from tests.support.events import MINDSPORE, TENSORBOARD, write_run
from tests.support.faults import batches, torch_training

LOSSES = [round(3 * 0.97**n + 0.1 * math.sin(n), 4) for n in range(60)]
LOGS = {
    "LossMonitor": "epoch: {epoch} step: {within}, loss is {loss}",
    "MindFormers": (
        "2025-01-02 03:04:05,678 - INFO - {{ Epoch:[  {epoch}/  3], step:[   {within}/   20], "
        "loss: {loss}, per_step_time: 51ms, lr: 1e-05, overflow cond: False, loss_scale: 65536.0"
    ),
    "Megatron": (
        " iteration {step:8d}/  60 | elapsed time per iteration (ms): 12.5 | global batch size: 8 "
        "| lm loss: {loss:.6E} | loss scale: 1.0 | grad norm: 3.1 |"
    ),
    "Hugging Face": "{{'loss': {loss}, 'learning_rate': 5e-05, 'epoch': 0.{step}}}",
    "timm": "Train: Epoch: [{epoch}][{within}/20] Time 0.1 (0.2) Loss {loss} (9.9)",
    "JSON lines": '{{"step": {step}, "val_loss": 7.5, "train/loss": {loss}}}',
    "a tensor": "global_step={step} loss=tensor({loss}, grad_fn=<MseLossBackward0>)",
    "colours": "\x1b[32mstep {step}\x1b[0m Loss: \x1b[1m{loss}\x1b[0m",
    "a bar": "Epoch {epoch}:  5%|#  | {within}/20 [00:01<00:09, 9.9it/s, loss={loss}]\r",
}


def write_log(path, form="step {step} loss {loss}", losses=LOSSES):
    lines = [
        form.format(step=n + 1, epoch=n // 20 + 1, within=n % 20 + 1, loss=loss)
        for n, loss in enumerate(losses)
    ]
    path.write_text("\n".join(["Loading the data", *lines, "Done"]))
    return path


def curve_of(folder, target, golden=LOSSES, **choices):
    write_run(folder / "target", loss=target)
    write_run(folder / "golden", loss=golden)
    return difference(folder / "target", folder / "golden", **choices).curves[0]


def test_real_trainings_part_where_a_weight_was_changed(tmp_path):
    losses = {}
    for name in ("golden", "target"):
        network, train = torch_training()
        with mi.SummaryRecord(tmp_path / name) as record:
            for step, batch in enumerate(batches(30), 1):
                if name == "target" and step == 12:
                    network.last.bias.data += 1
                losses.setdefault(name, []).append(train(batch))
                record.add_value("scalar", "loss", losses[name][-1])
                record.record(step)
    found = difference(tmp_path / "target", tmp_path / "golden")
    [curve], apart = found.curves, np.subtract(losses["target"], losses["golden"])
    assert (curve.first_unequal_step, curve.parting_step, found.differs) == (12, 12, ["curves"])
    assert curve.difference == pytest.approx(apart)
    assert curve.relative == pytest.approx(apart / losses["golden"])
    assert curve.max_absolute == pytest.approx(abs(apart).max())
    assert curve.mean_relative == pytest.approx(np.mean(abs(apart) / losses["golden"]))


@pytest.mark.parametrize(
    ("factors", "unequal", "parting", "rejoining"),
    [
        ({}, None, None, None),
        (dict.fromkeys(range(10, 61), 1.005), 10, None, None),
        ({7: 3, 31: 0.5}, 7, None, None),
        ({7: 3, **dict.fromkeys(range(25, 61), 0.95)}, 7, 25, None),
        (dict.fromkeys(range(20, 35), 1.1), 20, 20, 35),
        ({60: math.nan}, 60, 60, None),
    ],
    ids=["equal", "slightly", "spikes", "lasting", "for a while", "not finite"],
)
def test_where_they_part(tmp_path, factors, unequal, parting, rejoining):
    curve = curve_of(tmp_path, [x * factors.get(n, 1) for n, x in enumerate(LOSSES, 1)])
    assert (curve.first_unequal_step, curve.parting_step) == (unequal, parting)
    assert curve.rejoining_step == rejoining


def test_the_tolerance_and_steps_that_only_one_has(tmp_path):
    curve = curve_of(tmp_path, [x * 1.005 for x in LOSSES[:40]], tolerance=0.001)
    assert (curve.parting_step, curve.count, curve.golden_only) == (1, 40, 20)


def test_one_counts_from_0_and_the_other_from_1(tmp_path):
    TENSORBOARD.write(tmp_path / "a", enumerate(LOSSES))
    MINDSPORE.write(tmp_path / "b", [(n + 1, {"loss/auto": x}) for n, x in enumerate(LOSSES)])
    found = difference(tmp_path / "a", tmp_path / "b")
    assert (found.curves[0].shift, found.curves[0].first_unequal_step) == (-1, None)
    assert "Its step 1 is taken to be the target's step 0." in str(found.diagnostics)
    assert difference(tmp_path / "a", tmp_path / "b", shift=0).curves[0].first_unequal_step == 1


def test_the_training_loss_is_chosen(tmp_path):
    for name in "ab":
        write_run(tmp_path / name, val_loss=[1] * 9, loss_scale=[2] * 9, train_loss=[3] * 5, acc=1)
    assert difference(tmp_path / "a", tmp_path / "b").curves[0].tag == "train_loss"
    curve = difference(tmp_path / "a", tmp_path / "b", tag="val", golden_tag="scale").curves[0]
    assert (curve.tag, curve.golden_tag, curve.bias) == ("val_loss", "loss_scale", -1)


@pytest.mark.parametrize("form", LOGS)
def test_a_log_equals_its_run(tmp_path, form):
    write_run(tmp_path / "run", loss=LOSSES)
    [curve] = difference(write_log(tmp_path / "a.log", LOGS[form]), tmp_path / "run").curves
    assert curve.step.tolist() == list(range(1, 61))
    assert (curve.target.tolist(), curve.first_unequal_step) == (LOSSES, None)


def test_what_tqdm_prints(tmp_path):
    with open(tmp_path / "a.log", "w") as file:
        for start in (0, 20, 40):
            for loss in (bar := tqdm(LOSSES[start : start + 20], file=file, mininterval=0)):
                bar.set_postfix(loss=str(loss))
    [curve] = difference(tmp_path / "a.log", write_log(tmp_path / "b.log")).curves
    assert (curve.count, curve.first_unequal_step) == (60, None)


def test_what_mindspores_own_monitor_prints(tmp_path, capsys):
    witness = training.Witness()
    training.build(0.05).train(2, training.batches(), callbacks=[ms.LossMonitor(), witness])
    (tmp_path / "a.log").write_text(capsys.readouterr().out)
    write_run(tmp_path / "run", loss=witness.losses)
    [curve] = difference(tmp_path / "a.log", tmp_path / "run").curves
    assert (curve.count, curve.first_unequal_step) == (12, None)


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: gzip.compress(text.encode()),
        lambda text: b"\xff\xfd\0 binary \n" + text.encode(),
    ],
    ids=["Windows", "PowerShell", "gzip", "stray bytes"],
)
def test_logs_as_people_save_them(tmp_path, saved):
    (tmp_path / "b.log").write_bytes(saved(write_log(tmp_path / "a.log").read_text()))
    [curve] = difference(tmp_path / "b.log", tmp_path / "a.log").curves
    assert (curve.count, curve.max_absolute) == (60, 0)


def test_a_keyword_and_a_pattern(tmp_path):
    by_word = write_log(tmp_path / "a.txt", "iter {step}: cost = {loss}")
    bare = write_log(tmp_path / "b.txt", "[{step}] {loss} 0.5", [*LOSSES[:50], *["nan"] * 10])
    pattern = r"\[(?P<step>\d+)\] (\S+)"
    [curve] = difference(by_word, bare, tag="cost", golden_pattern=pattern).curves
    assert (curve.count, curve.parting_step, curve.non_finite_step) == (60, 51, 51)


def test_a_resume_in_a_log_replaces_what_it_repeats(tmp_path):
    points = ["19", "29", "39", "24", "33"]
    (tmp_path / "a.log").write_text("".join(f"step {n} loss {x}\n" for n, x in points))
    found = difference(tmp_path / "a.log", tmp_path / "a.log")
    assert found.curves[0].target.tolist() == [9, 4, 3]
    assert "Left out 2 values" in found.diagnostics[0].message


@pytest.mark.parametrize(
    ("golden", "choices", "message"),
    [
        ("nowhere", {}, "nowhere"),
        ("empty", {}, "holds no run"),
        ("two", {}, "holds the runs 'a', 'b'"),
        ("a.log", {"tag": "cost"}, "no line with 'cost'"),
        ("a.log", {"pattern": "("}, "no regular expression"),
        ("a.log", {"pattern": "cost (.*)"}, "matches no line"),
        ("a.log", {"pattern": "(Done)"}, "must put a number"),
        ("a.log", {"tolerance": math.nan}, "tolerance"),
        ("a.log", {"shift": 100}, "None of its steps"),
        ("two/a", {"golden_tag": "lose"}, "Did you mean 'loss'"),
        ("other", {}, "Choose a tag, such as 'reward'"),
        ("a.json", {}, "nothing that can be compared"),
    ],
)
def test_mistakes(tmp_path, golden, choices, message):
    (tmp_path / "empty").mkdir()
    (tmp_path / "a.json").write_text('{"a": 1}')
    write_run(tmp_path / "other", reward=1)
    for name in "ab":
        write_run(tmp_path / "two" / name, loss=1)
    with pytest.raises(mi.MindInsightError, match=message):
        difference(write_log(tmp_path / "a.log"), tmp_path / golden, **choices)
