"""SummaryCollector in real MindSpore trainings."""

import inspect
import json

import mindspore as ms
import numpy as np
import pytest
from mindspore import nn
from mindspore.train.callback._callback import InternalCallbackParam

import mindinsight as mi
from tests.support.comparisons import assert_matches_mindspore
from tests.support.decoders import mindspore_events, mindspore_lineage, mindspore_values
from tests.support.processes import train
from tests.support.training import RATES, Witness, batches, build

STEPS = [1, 2, 4, 6, 8, 10, 12]


def check_training(folder, witnessed):
    """All that our collector must have recorded for the training in support/training.py."""
    run = mi.open(folder).runs["."]
    assert_matches_mindspore(run)
    assert len(list(folder.iterdir())) == 2

    loss, rate = run.scalars("loss/auto", superseded=True), run.scalars("learning_rate/auto")
    assert loss.step.tolist() == STEPS
    assert loss.value.tolist() == [witnessed["losses"][step - 1] for step in STEPS]
    assert rate.value == pytest.approx([RATES[step - 1] for step in STEPS])
    assert run.scalars("eval/accuracy").step.tolist() == [12]
    assert run.scalars("eval/accuracy").value == pytest.approx([witnessed["accuracy"]])
    assert run.scalars("mean_logit").step.tolist() == STEPS
    assert [entry.value.values.shape for entry in run.tensors("features")] == [(8, 2, 8, 8)] * 7
    assert run.tags("image") == ["input_data/auto", "seen"]
    parameters = [
        f"{layer}.{name}/auto" for layer in ("conv", "dense") for name in ("bias", "weight")
    ]
    assert run.tags("histogram") == [*parameters, "logit_spread"]

    graphs = [event.graph_def for event in mindspore_events(folder) if event.HasField("graph_def")]
    assert ["Conv2D" in {node.op_type for node in graph.node} for graph in graphs] == [True]
    assert run.graph().parameters == 2 * (9 + 1) + 3 * (128 + 1)  # Without the list of rates.
    [pipeline] = mindspore_lineage(folder, "dataset_graph")
    assert pipeline.parameter.mapInt["batch_size"] == 8
    assert pipeline.children[0].parameter.mapStr["op_type"] == "GeneratorDataset"
    lineage = mindspore_lineage(folder, "train_lineage")[-1]
    assert (lineage.algorithm.loss, lineage.train_dataset.train_dataset_size) == (
        witnessed["losses"][-1],
        48,
    )
    [evaluation] = mindspore_lineage(folder, "evaluation_lineage")
    assert json.loads(evaluation.metric) == {"accuracy": witnessed["accuracy"]}
    assert run.hyperparameters == {
        "optimizer": "Momentum",
        "learning_rate": 0.12,
        "loss_function": "CrossEntropyLoss",
        "epoch": 2,
        "batch_size": 8,
        "parallel_mode": "stand_alone",
        "device_num": 1,
        "network": "Net",
        "note": "small",
        "width": 2,
    }
    return run


@pytest.mark.parametrize("options", ["", "--sink", "--pynative", "--pynative --sink"])
def test_a_training_and_an_evaluation(tmp_path, options):
    result = train(tmp_path, *options.split())
    witnessed = json.loads(result.stdout.splitlines()[-1])
    run = check_training(tmp_path, witnessed)
    assert run.mindspore_versions == [ms.__version__]
    assert "MindInsight" not in result.stderr


def test_it_takes_mindspores_arguments():
    ours, theirs = (inspect.signature(owner.SummaryCollector).parameters for owner in (mi, ms))
    assert [(p.name, p.default) for p in ours.values()] == [
        (p.name, p.default) for p in theirs.values()
    ]


def steps(folder, tag="loss/auto", superseded=True):
    return mi.open(folder).runs["."].scalars(tag, superseded).step.tolist()


def test_fit_records_each_epochs_evaluation_and_changes_no_result(tmp_path):
    with_it, without = Witness(), Witness()
    build().fit(2, batches(), batches(), callbacks=[mi.SummaryCollector(tmp_path, 4), with_it])
    build().fit(2, batches(), batches(), callbacks=[without])
    assert with_it.losses == without.losses
    assert steps(tmp_path, "eval/accuracy") == steps(tmp_path, "eval/loss") == [6, 12]


def test_steps_go_on_over_several_calls_and_after_a_resume(tmp_path):
    model, collector = build(0.01), mi.SummaryCollector(tmp_path, 3)
    model.train(1, batches(), callbacks=[collector])
    model.train(1, batches(), callbacks=[collector])
    model.train(3, batches(), callbacks=[mi.SummaryCollector(tmp_path, 3)], initial_epoch=2)
    assert steps(tmp_path) == [1, 3, 6, 7, 9, 12, 13, 15, 18]


@pytest.mark.parametrize("mode", [ms.PYNATIVE_MODE, ms.GRAPH_MODE])
def test_the_loss_is_recorded_wherever_it_stops_being_finite(tmp_path, mode):
    ms.set_context(mode=mode)
    losses = np.float32([1, 2, np.nan, np.nan, 5, np.inf, 7, np.nan, np.nan, 10, np.nan])
    data = ms.dataset.NumpySlicesDataset(losses, ["loss"], shuffle=False)
    ms.Model(nn.Identity()).train(1, data, callbacks=[mi.SummaryCollector(tmp_path, 4)])
    recorded = mi.open(tmp_path).runs["."].scalars("loss/auto", superseded=True)
    assert recorded.step.tolist() == [1, 3, 4, 6, 8, 11]
    np.testing.assert_array_equal(recorded.value, losses[recorded.step - 1])


def test_a_resume_and_a_later_test_keep_the_rate_and_the_curve(tmp_path):
    first, second = (mi.SummaryCollector(tmp_path, 1) for _ in range(2))
    build(0.02).fit(1, batches(), batches(), callbacks=[first])
    model = build(0.01, metrics={"accuracy", "loss"})
    model.fit(2, batches(), batches(), callbacks=[second, last := Witness()], initial_epoch=1)
    tested = model.eval(batches(), callbacks=[mi.SummaryCollector(tmp_path)])
    assert steps(tmp_path, "eval/accuracy", superseded=False) == [0, 6, 12]
    row = mi.open(tmp_path).table(columns=["learning_rate", "result:*"]).rows["."]
    assert row["learning_rate"] == 0.02
    assert row["result:loss"] == pytest.approx(last.losses[-1])
    assert row["result:eval_loss"] == pytest.approx(tested["loss"])


def test_choosing_what_is_recorded(tmp_path):
    chosen = {"histogram_regular": "dense", "collect_metric": True}
    collector = mi.SummaryCollector(tmp_path, 2, 1, chosen, False, collect_tensor_freq=5)
    build().train(2, batches(), callbacks=[collector])
    run = mi.open(tmp_path).runs["."]
    assert run.tags("histogram") == ["dense.bias/auto", "dense.weight/auto", "logit_spread"]
    assert (run.tags("image"), run.hyperparameters) == (["seen"], {})
    assert [entry.step for entry in run.tensors("features")] == [1, 5, 10]


def test_schedules_and_parameter_groups(tmp_path):
    network = nn.SequentialCell(nn.Flatten(), nn.Dense(64, 3))
    weight, bias = network.trainable_params()
    groups = [
        {"params": [weight], "lr": nn.ExponentialDecayLR(0.1, 0.5, 1)},
        {"params": [bias], "lr": 0.3},
    ]
    model = ms.Model(network, nn.CrossEntropyLoss(), nn.SGD(groups))
    model.train(1, batches(), callbacks=[mi.SummaryCollector(tmp_path, 3)])
    run = mi.open(tmp_path).runs["."]
    assert run.scalars("learning_rate/auto").value == pytest.approx([0.1, 0.1 / 4, 0.1 / 32])
    assert run.scalars("learning_rate_1/auto").value == pytest.approx([0.3] * 3)


def test_a_custom_training_cell(tmp_path):
    network = nn.SequentialCell(nn.Flatten(), nn.Dense(64, 3))
    cell = nn.TrainOneStepCell(
        nn.WithLossCell(network, nn.CrossEntropyLoss()), nn.Adam(network.trainable_params(), 0.5)
    )
    ms.Model(cell).train(1, batches(), callbacks=[mi.SummaryCollector(tmp_path)])
    found = mi.open(tmp_path).runs["."].hyperparameters
    assert (found["optimizer"], found["learning_rate"], found["loss_function"]) == (
        "Adam",
        0.5,
        "CrossEntropyLoss",
    )


def test_a_crash_keeps_what_was_recorded(tmp_path):
    def crash(context):
        if context.original_args().cur_step_num == 4:
            raise ZeroDivisionError

    callbacks = [mi.SummaryCollector(tmp_path, 1), ms.LambdaCallback(on_train_step_end=crash)]
    with pytest.raises(ZeroDivisionError):
        build().train(1, batches(), callbacks=callbacks)
    assert steps(tmp_path) == [1, 2, 3, 4]
    assert mi.open(tmp_path).runs["."].hyperparameters["optimizer"] == "Momentum"


def test_a_part_that_fails_is_reported_once_and_the_rest_goes_on(tmp_path, caplog):
    collector = mi.SummaryCollector(
        tmp_path, 1, collect_specified_data={"histogram_regular": "typo"}
    )
    build().train(1, batches(), callbacks=[collector])
    assert caplog.messages == [
        "MindInsight cannot record parameter histograms: no parameter's name matches 'typo'"
    ]
    assert steps(tmp_path) == [1, 2, 3, 4, 5, 6]


def test_a_folder_that_cannot_be_made_does_not_end_the_training(tmp_path):
    (tmp_path / "file").touch()
    collector, witness = mi.SummaryCollector(tmp_path / "file" / "run", 1), Witness()
    build().train(1, batches(), callbacks=[collector, witness])
    assert len(witness.losses) == 6
    assert collector.lost >= 6


def test_a_sunk_dataset_counts_epochs(tmp_path):
    """MindSpore sinks only on accelerators, so this makes the calls that it would make there."""
    model = build(0.01)
    state = InternalCallbackParam(
        train_network=model.train_network,
        network=model.predict_network,
        train_dataset=batches(),
        epoch_num=6,
        batch_num=50,
        dataset_sink_mode=True,
        list_callback=[],
        parallel_mode="stand_alone",
        device_number=1,
    )
    context = ms.RunContext(state)
    with mi.SummaryCollector(tmp_path, collect_freq=3) as collector:
        collector.on_train_begin(context)
        for epoch in range(1, 7):
            state.update(
                cur_epoch_num=epoch,
                cur_step_num=50 * epoch,
                net_outputs=ms.Tensor(np.float32(epoch)),
            )
            collector.on_train_step_begin(context)
            collector.on_train_step_end(context)
            collector.on_train_epoch_end(context)
        collector.on_train_end(context)
    found = mindspore_values(tmp_path, "scalar_value")["loss/auto"]
    assert [(step, value) for step, _, value in found] == [(50, 1), (150, 3), (300, 6)]


@pytest.mark.parametrize(
    ("options", "error"),
    [
        ({"collect_freq": 0}, ValueError),
        ({"collect_freq": True}, TypeError),
        ({"collect_tensor_freq": -1}, ValueError),
        ({"collect_specified_data": {"collect_metrics": True}}, ValueError),
        ({"keep_default_action": "yes"}, TypeError),
        ({"custom_lineage_data": {"a": [1]}}, TypeError),
    ],
)
def test_wrong_arguments_are_refused_as_by_mindspore(tmp_path, options, error):
    with pytest.raises(error):
        ms.SummaryCollector(str(tmp_path), **options)
    with pytest.raises(error, match=next(iter(options))):
        mi.SummaryCollector(tmp_path, **options)
