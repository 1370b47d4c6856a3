"""MindInsight 2.3's routes. tests/peers compares their shapes with the original's."""

import os

import numpy as np
import pytest

from tests.support.decoders import mindspore_values
from tests.support.events import MINDSPORE

PREFIX = "/v1/mindinsight/datavisual/"
THEIRS = {"train_id": "./theirs"}


@pytest.fixture
def get(client_for, mindspore_runs):
    client = client_for(mindspore_runs)
    return lambda path, **query: client.get(PREFIX + path, query_string=query)


def standing(folder, field, tag):
    return list(
        {
            step: (step, time, value)
            for step, time, value in mindspore_values(folder / "theirs", field)[tag]
        }.values()
    )


def test_jobs_are_paged_newest_first(tmp_path, client_for):
    for age, name in enumerate(("b/c", "a", ".")):
        os.utime(MINDSPORE.write(tmp_path / name, [(1, 1.0)]), (0, 1000 - age))
    client = client_for(tmp_path)
    pages = [client.get(f"{PREFIX}train-jobs?limit=2&offset={page}").json for page in (0, 1)]
    assert [[job["train_id"] for job in page["train_jobs"]] for page in pages] == [
        ["./b/c", "./a"],
        ["./"],
    ]
    assert pages[0]["total"] == 3
    cached = client.post(f"{PREFIX}train-job-caches", json={"train_ids": ["./"]}).json
    assert cached == {"cache_result": [{"train_id": "./", "cache_status": "CACHED"}]}


def test_tags(get):
    assert get("plugins", **THEIRS).json["plugins"]["scalar"] == [
        "loss/auto/scalar",
        "mean_logit/scalar",
    ]
    [job] = get("single-job", plugin_name="tensor", **THEIRS).json["train_jobs"]
    assert job == {"id": "./theirs", "name": "./theirs", "tags": ["features/tensor"]}


def test_scalars(get, mindspore_runs):
    expected = [
        dict(zip(("step", "wall_time", "value"), p))
        for p in standing(mindspore_runs, "scalar_value", "loss/auto")
    ]
    assert get("scalar/metadata", tag="loss/auto/scalar", **THEIRS).json == {"metadatas": expected}
    several = get("scalars", tag=["loss/auto/scalar", "none"], **THEIRS).json
    assert several == {"scalars": [{**THEIRS, "tag": "loss/auto/scalar", "values": expected}]}


def test_every_point_or_at_most_some(tmp_path, client_for):
    MINDSPORE.write(tmp_path, [(step, 1000.0 if step == 1234 else 1.0) for step in range(3000)])
    address = f"{PREFIX}scalar/metadata?train_id=./&tag=loss/scalar"
    client = client_for(tmp_path)
    assert len(client.get(address).json["metadatas"]) == 3000
    steps = [point["step"] for point in client.get(f"{address}&max_points=10").json["metadatas"]]
    assert len(steps) <= 10
    assert {0, 1234, 2999} <= set(steps)


def test_images(get, mindspore_runs):
    step, time, image = standing(mindspore_runs, "image", "seen")[-1]
    last = get("image/metadata", tag="seen/image", **THEIRS).json["metadatas"][-1]
    assert last == {"step": step, "wall_time": time, "width": image.width, "height": image.height}
    for wanted in (step, -1):
        assert (
            get("image/single-image", tag="seen/image", step=wanted, **THEIRS).data
            == image.encoded_image
        )


def test_histograms(get, mindspore_runs):
    _, _, theirs = standing(mindspore_runs, "histogram", "dense.weight/auto")[0]
    ours = get("histograms", tag="dense.weight/auto/histogram", **THEIRS).json["histograms"][0]
    expected = [[b.left, b.width, b.count] for b in theirs.buckets if b.count]
    np.testing.assert_allclose(ours["buckets"], expected, rtol=1e-5)


def test_tensors(get, mindspore_runs):
    _, _, theirs = standing(mindspore_runs, "tensor", "features")[1]
    array = np.reshape(theirs.float_data, theirs.dims)

    def values(**query):
        return get("tensors", tag="features/tensor", **THEIRS, **query).json["tensors"][0]["values"]

    assert values()[1]["value"] == {"dims": [8, 2, 8, 8], "data_type": "DT_FLOAT32"}
    assert (
        values(detail="stats")[1]["value"]["statistics"]["overall_neg_zero_count"]
        == (array < 0).sum()
    )
    assert (
        sum(count for *_, count in values(detail="histogram")[1]["value"]["histogram_buckets"])
        == array.size
    )
    [part] = values(detail="data", step=2, dims="[0,1,:2,:]")
    assert part["value"]["data"] == array[0, 1, :2].tolist()
    assert part["value"]["statistics"]["max"] == array[0, 1, :2].max()


def test_landscapes(client_for, shared_data):
    folder = shared_data / "mindspore-summary"
    theirs = mindspore_values(folder / "landscape", "loss_landscape")["landscape_[1, 5]"][0][2]
    client, run = client_for(folder), "train_id=./landscape"
    [interval] = client.get(f"{PREFIX}landscape/intervals?{run}").json["intervals"]
    assert interval["value"] == [1, 5]
    found, missing = client.get(
        f"{PREFIX}landscape/landscapes?{run}&train_id=./x&interval_id={interval['id']}"
    ).json["landscapes"]
    assert found["points"]["z"] == np.reshape(theirs.landscape.z.float_data, (6, 6)).tolist()
    assert missing == {"train_id": "./x", "error_code": "50545005"}
    [final] = client.get(f"{PREFIX}landscape/landscapes?{run}&type=final").json["landscapes"]
    assert ("path" in final, len(final["convergence_point"])) == (False, 3)


ERRORS = [
    ("train-jobs?limit=0", "50540002"),
    ("plugins", "50540003"),
    ("plugins?train_id=./none", "50545005"),
    ("single-job?train_id=./theirs&plugin_name=none", "5054500B"),
    ("image/metadata?train_id=./theirs&tag=none", "5054500D"),
    ("image/single-image?train_id=./theirs&tag=input_data/auto/image&step=999", "5054500D"),
    ("scalar/metadata?train_id=./theirs&tag=none", "5054500E"),
    ("histograms?train_id=./theirs&tag=none", "5054500F"),
    ("tensors?train_id=./theirs&tag=none", "50545012"),
]


@pytest.mark.parametrize(("address", "code"), ERRORS)
def test_errors(client_for, mindspore_runs, address, code):
    answer = client_for(mindspore_runs).get(PREFIX + address)
    assert (answer.status_code, answer.json["error_code"]) == (400, code)
    assert set(answer.json) == {"error_code", "error_msg"}
