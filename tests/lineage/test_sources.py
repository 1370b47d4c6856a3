"""Each writer's hyper-parameters end up in the table, with the values that were set."""

import codecs

import numpy as np
import pytest
import yaml
from mindspore import SummaryRecord, dataset
from mindspore.dataset import vision
from mindspore.train.callback._dataset_graph import DatasetGraph
from torch.utils.tensorboard import SummaryWriter

import mindinsight as mi
from tests.support.events import write_run
from tests.support.training import BATCH, EPOCHS, STEPS_PER_EPOCH


def test_mindspores_own_collector(mindspore_runs):
    experiment = mi.open(mindspore_runs)
    row = experiment.table(columns="*").rows["theirs"]
    expected = {
        "optimizer": "Momentum",
        "learning_rate": 0.05,
        "loss_function": "CrossEntropyLoss",
        "epoch": EPOCHS,
        "batch_size": BATCH,
        "network": "Net",
        "note": "small",
        "width": 2,
        "data:train_size": BATCH * STEPS_PER_EPOCH,
        "data:eval_size": BATCH * STEPS_PER_EPOCH,
        "pipeline:stages": "GeneratorDataset → Batch",
        "pipeline:Batch.batch_size": BATCH,
    }
    assert {name: row[name] for name in expected} == expected
    assert row["result:loss"] == pytest.approx(row["last:loss/auto"])
    assert row["result:accuracy"] * BATCH * STEPS_PER_EPOCH % 1 == pytest.approx(0, abs=1e-9)


def test_a_pipeline_with_transforms_and_two_sources(tmp_path):
    def source(name):
        return dataset.NumpySlicesDataset(np.zeros((4, 2, 2, 3), np.uint8), [name], shuffle=False)

    resized = source("a").map([vision.Resize((8, 6)), vision.HWC2CHW()], "a")
    graph = DatasetGraph().package_dataset_graph(dataset.zip((resized, source("b"))).batch(2))
    with SummaryRecord(str(tmp_path), num_process=1) as record:
        record.add_value("dataset_graph", "train_dataset", graph)
        record.record(1)
    last = mi.open(tmp_path).runs["."].pipeline
    assert (
        str(last) == "[GeneratorDataset → Map(Resize, HwcToChw) + GeneratorDataset] → Zip → Batch"
    )
    mapped = last.inputs[0].inputs[0]
    assert mapped.parameters["input_columns"] == ["a"]
    assert mapped.parts[0].parameters["size"] == [8, 6]
    row = mi.open(tmp_path).table(columns="pipeline:*").rows["."]
    assert row["pipeline:Resize.size"] == "[8, 6]"
    assert "pipeline:GeneratorDataset2.num_parallel_workers" in row


@pytest.mark.parametrize("source", ["hparams.yaml", "events.*", "*"])
def test_lightning(shared_data, tmp_path, source):
    """Each of its two files alone, and both, give what PyYAML reads from the one."""
    real = shared_data / "tfevents" / "lightning-hparams"
    for path in real.glob(f"*/{source}"):
        (tmp_path / path.parent.name).mkdir(exist_ok=True)
        (tmp_path / path.parent.name / path.name).write_bytes(path.read_bytes())
    runs = mi.open(tmp_path).runs
    assert len(runs) == 4
    for name, run in runs.items():
        assert run.hyperparameters == yaml.safe_load((real / name / "hparams.yaml").read_text())
        assert run.diagnostics == []


def test_pytorch_keeps_its_hparams_below_the_curves(tmp_path):
    with SummaryWriter(tmp_path / "a") as writer:
        writer.add_scalar("loss", 0.5, 1)
        writer.add_hparams(
            {"rate": 0.1, "depth": 3, "wide": True, "kind": "x"}, {"acc": 1}, run_name="h"
        )
    settings = {"rate": 0.1, "depth": 3, "wide": True, "kind": "x"}
    rows = mi.open(tmp_path).table(columns=[*settings, "last:*"]).rows
    assert rows == {"a": {**settings, "last:loss": 0.5}, "a/h": {**settings, "last:acc": 1}}
    assert type(rows["a"]["depth"]) is int


@pytest.mark.parametrize("writer_class", [SummaryWriter, mi.SummaryWriter])
@pytest.mark.parametrize("run_name", [None, "."])
def test_a_training_with_hparams_is_one_run_that_keeps_its_curve(tmp_path, writer_class, run_name):
    with writer_class(tmp_path / "a") as writer:
        for step in range(3):
            writer.add_scalar("acc", step, step)
            writer.add_scalars("loss", {"train": step}, step)
        writer.add_hparams({"rate": 0.1}, {"acc": 2, "hparam/best": 7}, run_name=run_name)
    experiment = mi.open(tmp_path)
    assert experiment.table(columns=["rate", "last:*"]).rows == {
        "a": {"rate": 0.1, "last:acc": 2, "last:hparam/best": 7},
        "a/loss_train": {"rate": 0.1, "last:loss": 2},
    }
    accuracy = experiment.runs["a"].scalars("acc")
    assert accuracy.value[np.argsort(accuracy.wall_time)].tolist() == [0, 1, 2, 2]


def test_several_settings_of_one_writer_are_runs_of_their_own(tmp_path):
    with SummaryWriter(tmp_path) as writer:
        for rate in (1, 2):
            writer.add_hparams({"rate": rate}, {"acc": 10 * rate})
    rows = mi.open(tmp_path).table(columns=["rate", "last:*"]).rows
    assert rows.pop(".") == {}
    assert list(rows.values()) == [{"rate": 1, "last:acc": 10}, {"rate": 2, "last:acc": 20}]


def test_keras_keeps_its_hparams_above_the_curves(tmp_path):
    write_run(tmp_path / "a", {"units": 8})
    write_run(tmp_path / "a/train", loss=1)
    write_run(tmp_path / "b/train", loss=2)
    rows = mi.open(tmp_path).table(columns="units").rows
    assert rows == {"a": {"units": 8}, "a/train": {"units": 8}, "b/train": {}}


def test_e13_missing_is_not_the_text_none(tmp_path):
    for name, settings in {"x": {"a": 1}, "y": {"b": 2}, "z": {"a": "None"}}.items():
        write_run(tmp_path / name, settings)
    experiment = mi.open(tmp_path)
    table = experiment.table()
    assert table.columns == ["a", "b"]
    assert table.rows == {"x": {"a": 1}, "y": {"b": 2}, "z": {"a": "None"}}
    assert experiment.table("a is missing").runs == ["y"]
    assert experiment.table('a == "None"').runs == ["z"]
    assert experiment.table("a is none").runs == []


def settings_in(folder, text):
    (folder / "hparams.yaml").write_bytes(text if isinstance(text, bytes) else text.encode())
    run = mi.open(folder).runs["."]
    return run.hyperparameters, [diagnostic.message for diagnostic in run.diagnostics]


@pytest.mark.parametrize(
    "saved",
    [
        str.encode,
        lambda text: codecs.BOM_UTF8 + text.replace("\n", "\r\n").encode(),
        lambda text: text.encode("utf-16"),
        lambda text: f"# A title\n---\n\n{text}\n\n".encode(),
    ],
)
def test_yaml_as_people_save_it(tmp_path, saved):
    text = "rate: 1e-3\n名字: 'no'\nnet:\n  depth: 4\n  sizes: [1, 2]\nseed: null\n"
    expected = {"rate": 0.001, "名字": "no", "net.depth": 4, "net.sizes": [1, 2], "seed": None}
    assert settings_in(tmp_path, saved(text)) == (expected, [])


def test_python_objects_in_yaml_are_named_and_not_run(tmp_path):
    write_run(tmp_path, {"rate": 0.25, "net/depth": 4})
    found, problems = settings_in(
        tmp_path,
        f"""
        call: !!python/object/apply:os.mkdir [{tmp_path / "made"}]
        activation: !!python/name:torch.nn.ReLU ''
        data: !!python/object/apply:pathlib.PosixPath [/, data, x]
        pair: !!python/tuple [1, 2]
        rate: !!python/object/apply:numpy.core.multiarray.scalar [f8, !!binary AAAAAAAA0D8=]
        net: &net !!python/object:argparse.Namespace {{depth: 4, parent: *net}}
        other: {{<<: {{a: 1, b: 2}}, b: 3}}
        """,
    )
    assert not (tmp_path / "made").exists()
    assert (problems, found) == (
        [],
        {
            "call": "os.mkdir",
            "activation": "torch.nn.ReLU",
            "data": "/data/x",
            "pair": [1, 2],
            "rate": 0.25,  # From the HParams record.
            "net.depth": 4,
            "net.parent": "…",
            "other.a": 1,
            "other.b": 3,
        },
    )


BOMB = "a0: &a0 [1, 1]\n" + "".join(f"a{i + 1}: &a{i + 1} [*a{i}, *a{i}]\n" for i in range(40))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a: 1\nb: [2\nc: 3", "not valid YAML in line 3"),
        ("a:\n\tb: 1", "not tabs"),
        ("- 1\n- 2", "no `name: value` pairs"),
        (b"a: 1\nb: caf\xe9", "line 2 is not UTF-8"),
        ("a: \0", "control characters"),
        ("a: " + "[" * 60 + "]" * 60, "nested more than 50"),
        ("a: " + "[" * 100_000, "nest"),
        (BOMB, "more than 100,000 values"),
        ("#" * (5 << 20), "limit of 4 MiB"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_yaml_file_is_named_and_the_rest_loads(tmp_path, text, cause):
    write_run(tmp_path, {"kept": 1}, loss=2)
    found, [problem] = settings_in(tmp_path, text)
    assert found == {"kept": 1}
    assert cause in problem


def test_a_yaml_file_is_followed(tmp_path):
    write_run(tmp_path, loss=1)
    experiment = mi.open(tmp_path)
    for text, expected in (("a: 1", {"a": 1}), ("a: 22", {"a": 22}), (None, {})):
        path = tmp_path / "hparams.yaml"
        path.write_text(text) if text else path.unlink()
        experiment.reload()
        assert experiment.runs["."].hyperparameters == expected
