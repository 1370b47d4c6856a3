"""What the page downloads is whole, although what it draws is reduced."""

import csv
import io
import json

import numpy as np
import pytest

import mindinsight as mi
from tests.formats.test_stored_formats import STORED
from tests.server.test_routes import ask
from tests.support.dumps import write_dump
from tests.support.gradients import write_norms
from tests.support.simulator import Plan, Simulation
from tests.support.traces import Trace

SQUARE = np.random.default_rng(0).normal(size=(512, 512)).astype(np.float32)
CUBE = np.arange(24).reshape(2, 3, 4)
pytestmark = pytest.mark.usefixtures("workspace")


def rows_of(answer):
    return list(csv.reader(io.StringIO(answer.text)))


def write_tensor(folder, array):
    """Gives the route of its CSV, and the query that names it."""
    with mi.SummaryRecord(folder) as record:
        record.add_value("tensor", "weight", array)
        record.record(1)
    return "/api/tensor.csv", {"run": ".", "tag": "weight", "position": 0}


def dump_tensor(folder, array):
    write_dump(folder / "dump", {"Add.add": array})
    place = {"name": "dump", "step": 0, "rank": 0, "call": "add", "side": "output", "slot": 0}
    return "/api/dump/tensor.csv", place


@pytest.fixture(params=[write_tensor, dump_tensor])
def tensor_csv(request, tmp_path, client_for):
    def download(array, **options):
        path, query = request.param(tmp_path, array)
        return rows_of(ask(client_for(tmp_path), path, **query, **options))

    return download


def test_every_element_of_a_large_tensor(tensor_csv):
    header, *rows = tensor_csv(SQUARE)
    assert header == ["", *map(str, range(512))]
    np.testing.assert_array_equal(np.array(rows, float), np.column_stack([range(512), SQUARE]))


def test_every_element_of_a_large_slice(tensor_csv):
    header, *rows = tensor_csv(SQUARE, slice="::-1, 100:")
    assert (header[1], rows[0][0]) == ("100", "511")
    np.testing.assert_array_equal(np.array(rows, float)[:, 1:], SQUARE[::-1, 100:])


def test_without_a_slice_every_plane(tensor_csv):
    header, *rows = tensor_csv(CUBE)
    assert (header, rows[-1]) == (["", "", "0", "1", "2", "3"], ["1", "2", "20", "21", "22", "23"])
    assert np.array(rows, int)[:, 2:].ravel().tolist() == list(range(24))


@pytest.mark.parametrize(
    ("array", "cells"),
    [
        (np.array(3, np.float32), ["3.0"]),
        (np.float32([np.nan, np.inf, -np.inf]), ["NaN", "Infinity", "-Infinity"]),
        (np.array([2**60 + 1]), [str(2**60 + 1)]),
        (np.array([True, False]), ["1", "0"]),
    ],
    ids=["scalar", "not finite", "large integer", "bool"],
)
def test_odd_tensors(tensor_csv, array, cells):
    assert tensor_csv(array)[1:] == [["0", *cells]]


def test_the_difference_from_the_step_before(tmp_path, client_for):
    path, query = dump_tensor(tmp_path, SQUARE)
    write_dump(tmp_path / "dump", {}, {"Add.add": SQUARE * 2})
    answer = ask(client_for(tmp_path), path, **{**query, "step": 1}, difference=True)
    np.testing.assert_array_equal(np.array(rows_of(answer)[1:], float)[:, 1:], SQUARE)


def test_every_step_of_a_histogram(tmp_path, client_for):
    with mi.SummaryRecord(tmp_path) as record:
        for step in range(1200):
            record.add_value("histogram", "weight", np.float32([step, step + 2]))
            record.record(step)
    answer = ask(
        client_for(tmp_path), "/api/distribution.csv", run=".", tag="weight", kind="histogram"
    )
    rows = list(csv.DictReader(io.StringIO(answer.text)))
    assert [(int(row["step"]), float(row["mean"]), float(row["p100"])) for row in rows] == [
        (step, step + 1, step + 2) for step in range(1200)
    ]


def test_every_step_of_the_gradients(tmp_path, client_for):
    norms = {"a": list(range(1, 1001)), "b": list(range(2, 1002))}
    client = client_for(write_norms(tmp_path, norms))
    request = {"run": ".", "figure": "grad_norm", "parameters": ["a", "b"]}
    header, *rows = rows_of(ask(client, "/api/gradients/values.csv", **request))
    assert header == ["parameter", "step", "grad_norm"]
    assert [(name, int(step), float(norm)) for name, step, norm in rows] == [
        (name, step, norm) for name in norms for step, norm in enumerate(norms[name])
    ]
    curves = ask(client, "/api/gradients/parameter", run=".", parameter="b", complete=True)[
        "curves"
    ]
    assert {curve["figure"]: curve["value"] for curve in curves}["grad_norm"] == norms["b"]


def test_every_row_and_sample_of_a_profile(tmp_path, client_for):
    trace = Trace()
    for number in range(2500):
        trace.operator(f"aten::op{number}", 10 * number, 5)
        trace.memory(10 * number + 1, 8, 8 * number + 8, 8 * number + 8, 1 << 20)
    trace.save(tmp_path / "trace.json")
    client, whole = client_for(tmp_path), {"name": "trace.json", "complete": True}
    assert len(ask(client, "/api/profile/table", **whole, table="operators")["rows"]) == 2500
    answer = ask(client, "/api/profile/memory", **whole)
    assert [len(answer["memory"][rows]) for rows in ("operators", "alive")] == [2500, 2500]
    assert set(answer["curves"][0]["y"]) >= set(range(8, 20_001, 8))
    assert len(ask(client, "/api/profile/memory", name="trace.json")["memory"]["alive"]) == 500


def test_every_call_of_a_replay(tmp_path, client_for, monkeypatch):
    monkeypatch.setattr("mindinsight.server.operator_routes._MOST_ROWS", 1)
    results = STORED / "operators-version-1/replay-cpu.operators.jsonl"
    facts, call = map(json.loads, results.read_text().splitlines())
    lines = [{**facts, "count": 5}, *({**call, "name": name} for name in "abcde")]
    dump = write_dump(tmp_path / "dump", {"Add.add": CUBE})
    (dump / results.name).write_text("".join(f"{json.dumps(line)}\n" for line in lines))
    client, report = client_for(tmp_path), {"name": "dump", "report": "./replay-cpu"}
    rows = ask(client, "/api/operators/report", **report, complete=True)["rows"]
    assert sorted(row["name"] for row in rows) == list("abcde")
    pair = {**report, "golden": "dump", "golden_report": "./replay-cpu"}
    checks = ask(client, "/api/operators/devices", **pair, complete=True)["checks"]
    assert {check["name"] for check in checks} == set("abcde")
    assert len(ask(client, "/api/operators/devices", **pair)["checks"]) == 1


def test_every_rank_of_a_job(tmp_path, client_for, monkeypatch):
    monkeypatch.setattr("mindinsight.cluster.pipeline._MOST_CALLS", 2)
    Simulation(Plan(2, 1, 1)).save(tmp_path / "job")
    client = client_for(tmp_path)
    counts = [
        len(ask(client, "/api/job/journeys", name="job", step=2, complete=complete)["journeys"])
        for complete in (False, True)
    ]
    assert counts == [1, 2]
