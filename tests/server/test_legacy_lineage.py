"""MindInsight 2.3's routes for lineage, datasets and the optimizer."""

import numpy as np
import pytest
from mindspore import SummaryRecord
from mindspore.train import lineage_pb2

import mindinsight as mi

LINEAGES = "/v1/mindinsight/lineagemgr/lineages"
TARGETS = "/v1/mindinsight/optimizer/targets/search"
RATES, LOSSES = [0.1, 0.2, 0.4, 0.3], [2.0, 1.5, 0.25, 1.0]
SEARCHES = [
    ({"learning_rate": {"gt": 0.1, "le": 0.3}, "sorted_name": "loss"}, [3, 1]),
    ({"sorted_name": "metric/acc", "sorted_type": "descending", "limit": 3, "offset": 1}, [0]),
    ({"user_defined/kind": {"in": ["odd"]}, "summary_dir": {"not_in": ["./run1"]}}, [3]),
]
BAD_SEARCHES = [
    {"colour": {"eq": 1}},
    {"loss": {"near": 1}},
    {"limit": 0},
    {"sorted_type": "ascending"},
]


def write_lineages(folder):
    """With MindSpore's own recorder and messages."""
    for index, (rate, loss) in enumerate(zip(RATES, LOSSES)):
        settings = {"optimizer": "SGD", "learning_rate": rate, "epoch": 3, "batch_size": 8}
        train = lineage_pb2.TrainLineage(
            hyper_parameters=settings, algorithm={"network": "Net", "loss": loss}
        )
        own = [
            {"map_str": {"kind": "odd" if index % 2 else "even"}},
            {"map_int32": {"depth": index}},
        ]
        with SummaryRecord(str(folder / f"run{index}"), num_process=1) as record:
            record.add_value("train_lineage", "train", train)
            record.add_value(
                "eval_lineage", "eval", lineage_pb2.EvaluationLineage(metric=f'{{"acc": {rate}}}')
            )
            record.add_value(
                "custom_lineage_data", "own", lineage_pb2.UserDefinedInfo(user_info=own)
            )
            record.record(1)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    write_lineages(made := tmp_path_factory.mktemp("lineages"))
    return made


def test_a_real_training(mindspore_runs, client_for):
    client = client_for(mindspore_runs)
    answer = client.post(LINEAGES).json
    [found] = answer["object"]
    model = found["model_lineage"]
    assert (found["summary_dir"], model["learning_rate"], model["network"]) == (
        "./theirs",
        0.05,
        "Net",
    )
    assert (model["user_defined"], model["train_dataset_count"]) == (
        {"note": "small", "width": 2},
        48,
    )
    assert answer["customized"]["metric/accuracy"] == {
        "label": "metric/accuracy",
        "required": True,
        "type": "float",
    }
    graph = client.get("/v1/mindinsight/datasets/dataset_graph?train_id=./theirs").json
    assert graph == {"summary_dir": "./theirs", "dataset_graph": found["dataset_graph"]}
    assert graph["dataset_graph"]["children"][0]["op_type"] == "GeneratorDataset"
    assert client.get("/v1/mindinsight/datasets/dataset_graph?train_id=./none").json == {}


@pytest.mark.parametrize(("conditions", "runs"), SEARCHES)
def test_searches(folder, client_for, conditions, runs):
    found = client_for(folder).post(LINEAGES, json=conditions).json["object"]
    assert [one["summary_dir"] for one in found] == [f"./run{index}" for index in runs]


@pytest.mark.parametrize(
    "conditions", [*BAD_SEARCHES, {"sorted_name": []}, {"loss": {"in": 1}}, []]
)
def test_bad_searches(folder, client_for, conditions):
    answer = client_for(folder).post(LINEAGES, json=conditions)
    assert (answer.status_code, answer.json["error_code"]) == (400, "50542218")


def test_tags_and_remarks_are_annotations(folder, workspace, client_for):
    client = client_for(folder)
    for info in ({"tag": 2, "remark": "good"}, {"tag": 5}):
        assert client.put(f"{LINEAGES}?train_id=./run1", json=info).json == {"status": "success"}
    found = client.post(LINEAGES, json={"sorted_name": "tag", "sorted_type": "descending"}).json
    assert [one["added_info"] for one in found["object"][:2]] == [{"tag": 5, "remark": "good"}, {}]
    assert mi.open(folder).runs["run1"].annotation == mi.Annotation(note="good", tags=("flag-5",))
    assert (
        client.put(f"{LINEAGES}?train_id=./run1", json={"tag": 11}).json["error_code"] == "50542081"
    )


def test_importance_is_pearsons(folder, client_for):
    answer = client_for(folder).post(TARGETS, json={"sorted_name": "summary_dir"}).json
    accuracy, loss = answer["targets"]
    assert (accuracy["name"], loss["data"]) == ("[M]acc", LOSSES)
    assert loss["hyper_parameters"][0] == {
        "name": "learning_rate",
        "importance": pytest.approx(abs(np.corrcoef(RATES, LOSSES)[0, 1])),
    }
    assert loss["hyper_parameters"][-1] == {"name": "epoch", "importance": 0, "reason_code": 3}
    assert sum(count for _, _, count in loss["buckets"]) == 4
    assert answer["metadata"]["unrecognized_params"] == [
        {"name": "[U]kind", "unselected": True, "reason_code": 1}
    ]
