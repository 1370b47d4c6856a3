"""The routes behind the map of gradients."""

import math

import pytest

from mindinsight.accuracy.gradients.library import opened
from mindinsight.store.store import unloaded_store
from tests.support.events import MINDSPORE
from tests.support.gradients import random_gradients, record_gradients, turned, write_norms


def cells(client, names, run=".", figure="grad_norm", rows=10, columns=10, **options):
    asked = {"run": run, "figure": figure, "parameters": names, "rows": rows, "columns": columns}
    return client.post("/api/gradients/map", json={**asked, **options})


@pytest.fixture
def client(tmp_path, client_for):
    steps = random_gradients()
    record_gradients(tmp_path / "base/a", steps)
    record_gradients(tmp_path / "base/b", turned(steps, "b.weight", 2, 5))
    write_norms(tmp_path / "base/table", {"w": [1, 2, 4]})
    write_norms(tmp_path / "outside", {"w": [1]})
    MINDSPORE.write(tmp_path / "base/plain", [(1, 1.0)])
    return client_for(tmp_path / "base")


def test_a_merged_cell_keeps_what_is_odd(tmp_path, client_for):
    norms = {name: [1.0] * 1000 for name in "abcdef"}
    norms["b"][123], norms["c"][456], norms["f"][789] = 50, 1e-9, math.nan
    found = cells(client_for(write_norms(tmp_path, norms)), list(norms), rows=2).json
    assert (found["rows"], len(found["columns"]), found["last_step"]) == ([0, 3], 10, 999)
    shown = zip(found["parameter"], found["step"], found["value"])
    assert [one for one in shown if one[2] != 1] == [(1, 123, 50), (2, 456, 1e-9), (5, 789, "NaN")]


def test_a_zoomed_and_relative_map(client):
    assert cells(client, ["w"], "table", low=1, is_relative=True).json["value"] == [1, 2]
    assert cells(client, ["w"], "table", low=7).json["value"] == []
    assert cells(client, [], "table").json["value"] == []


def test_two_runs(client):
    assert client.get("/api/gradients").json == {"runs": ["a", "b", "table"]}
    summary = client.get("/api/gradients/summary?run=a&against=b").json
    assert summary["agreement"] == {"first": 1, "last": pytest.approx(160 / 210), "unmatched": []}
    assert [(one["rule"], one["step"]) for one in summary["findings"]] == [("directions-part", 3)]
    merged = cells(client, summary["parameters"], "a", "similarity", 1, 1, against="b").json
    assert (merged["parameter"], merged["step"], merged["value"]) == ([2], [3], [0.5])
    found = client.get("/api/gradients/parameter?run=a&against=b&parameter=b.weight&high=3").json
    curves = {curve["figure"]: curve["value"] for curve in found["curves"]}
    assert (curves["similarity"], curves["other_norm"]) == ([1, 1, 0.5], curves["grad_norm"])
    assert sum(found["histogram"]["counts"]) == 100


def test_a_run_still_shows_if_the_other_cannot_be_compared(client):
    summary = client.get("/api/gradients/summary?run=a&against=table").json
    assert (summary["agreement"], summary["step_count"]) == (None, 6)
    assert "has no directions" in summary["refusal"]


def test_bad_requests(client):
    for run in ("plain", "../outside"):
        assert client.get("/api/gradients/summary", query_string={"run": run}).status_code == 404
    assert "a.bias" in cells(client, ["a.bais"], "a").json["error_msg"]
    assert cells(client, ["a.bias"], "a", "size").status_code == 404
    assert cells(client, ["a.bias"], "a", "similarity").status_code == 400
    assert cells(client, ["a.bias"], "a", rows=10**6).status_code == 400


def test_a_table_that_grows_is_read_again(tmp_path):
    store, seen = unloaded_store(tmp_path), []
    for norms in ([1], [1], [1, 2]):
        if not seen or len(norms) > 1:
            write_norms(tmp_path, {"w": norms})
        store.search()
        seen.append((store.gradient_revision, opened(store, ".")))
    assert seen[0] == seen[1]
    assert (seen[2][0] > seen[1][0], seen[2][1].steps.tolist()) == (True, [0, 1])
