import csv
import io
import json
import zipfile

import numpy as np
import pytest

from tests.support.dumps import write_dump
from tests.support.processes import eventually

GOLDEN = np.arange(1, 7, dtype=np.float32).reshape(2, 3)
NAME = json.dumps(["target", "golden"])
STEP = {"name": NAME, "step": 0, "rank": 0}


@pytest.fixture
def client(tmp_path, workspace, client_for):
    write_dump(tmp_path / "golden", {"Add.a": GOLDEN, "Mul.b": GOLDEN, "Exp.c": GOLDEN})
    wrong = {"Add.a": GOLDEN.T.copy(), "Mul.b": GOLDEN + 0.5, "Exp.c": GOLDEN * np.nan}
    write_dump(tmp_path / "target", wrong)
    return client_for(tmp_path)


def get(client, route, **query):
    return client.get(f"/api/comparison/{route}", query_string=query)


def test_from_the_verdict_to_the_elements(client):
    facts = eventually(
        lambda: client.post("/api/comparison/open", json={"name": NAME}).json["facts"]
    )
    assert (facts["verdict"], facts["first_divergence"]["position"]) == ("differs", 1)
    errors = [one["error"] for one in get(client, "calls", **STEP).json["calls"]]
    assert errors == [0, pytest.approx(0.5 * 6**0.5 / 91**0.5), "Infinity"]
    [tensor] = get(client, "call", **STEP, position=1).json["pair"]["tensors"]
    assert tensor["metrics"]["max_absolute"] == 0.5

    def cells(position, part):
        return get(client, "tensor", **STEP, position=position, tensor=0, part=part).json["cells"]

    assert cells(0, "target") == cells(0, "golden") == [1, 2, 3, 4, 5, 6]
    assert cells(1, "difference") == [0.5] * 6
    picture = client.post("/api/comparison/picture", json={**STEP, "reveal": 1}).json
    items = {one["id"]: one for level in picture["levels"] for one in level["members"]}
    assert (items[1]["value"], items[1]["marks"], items[2]["value"]) == (errors[1], {"makes": 1}, 1)


def test_downloads(client):
    rows = list(csv.DictReader(io.StringIO(get(client, "table.csv", name=NAME).text)))
    assert [row["MaxAbsErr"] for row in rows] == ["0.0", "0.5", "N/A"]
    with get(client, "table.xlsx", name=NAME) as answer:
        assert b"MaxAbsErr" in zipfile.ZipFile(io.BytesIO(answer.data)).read(
            "xl/worksheets/sheet1.xml"
        )


@pytest.mark.parametrize(
    ("changed", "status", "cause"),
    [
        ({"name": "target"}, 400, "is named like"),
        ({"name": '["target", "../golden"]'}, 404, "no dump '../golden'"),
        ({"step": 4}, 404, "was not compared"),
        ({"position": -1}, 404, "no pair of calls"),
        ({"tensor": 1}, 404, "no tensor 1"),
    ],
)
def test_refusals(client, changed, status, cause):
    answer = get(
        client, "tensor", **{**STEP, "position": 0, "tensor": 0, "part": "target", **changed}
    )
    assert (answer.status_code, cause in answer.json["error_msg"]) == (status, True)
