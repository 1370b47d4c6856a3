"""Results as tables of Arrow and pandas."""

import io
import math
import sys

import pandas
import pyarrow as pa
import pytest

import mindinsight as mi
from tests.support.events import write_run
from tests.support.graphs import chain, saved
from tests.support.processes import checked
from tests.support.traces import training


def test_all_points_are_those_of_the_export(sweep):
    wanted = pandas.read_csv(io.StringIO(checked("export", sweep).stdout), float_precision="high")
    frame = mi.to_pandas(mi.open(sweep))
    assert len(frame) == 17
    pandas.testing.assert_frame_equal(frame.astype(wanted.dtypes), wanted)


def test_a_run_and_its_curves(sweep):
    experiment = mi.open(sweep)
    run = experiment.runs["adam/1"]
    assert mi.to_arrow(run)["tag"].to_pylist() == ["acc"] * 3 + ["loss"] * 3
    curve = mi.to_arrow(run.scalars("loss"))
    assert curve.column_names == ["step", "wall_time", "value"]
    assert curve["value"].to_pylist() == [3, 2, 1.5]
    group = experiment.table(runs=["adam/1", "adam/2"]).curve("loss")
    assert mi.to_pandas(group)["mean"].tolist() == [2.5, 1.25, 1.25]


def test_the_run_table_tells_what_is_missing_from_nan(sweep):
    table = mi.open(sweep).table(columns=["rate", "augment", "last:loss"])
    names, rates, augments, losses = mi.to_arrow(table).to_pydict().values()
    assert names == ["adam/1", "adam/2", "adam/10", "bare", "sgd/1"]
    assert rates == [0.001, 0.01, 0.1, None, 0.01]
    assert augments == [True, True, False, None, None]
    assert math.isnan(losses[2])


def test_a_column_of_mixed_types_is_text(tmp_path, workspace):
    for name, value in (("a", 1.5), ("b", "auto"), ("c", True)):
        write_run(tmp_path / name, {"size": value, "flag": name == "a" or 0.5}, loss=1)
    table = mi.to_arrow(mi.open(tmp_path).table(columns=["size", "flag"]))
    assert table.columns[1].to_pylist() == ["1.5", "auto", "true"]
    assert table.columns[2].to_pylist() == ["true", "0.5", "0.5"]


def test_lists_of_results(tmp_path, sweep):
    profile = mi.open_profile(training().save(tmp_path / "trace.json"))
    steps = mi.to_pandas(profile.steps())
    assert steps["split.compute"].tolist() == [step.split.compute for step in profile.steps()]
    operators = mi.to_arrow(profile.operators())
    assert operators["self_ns"].to_pylist() == [one.self_ns for one in profile.operators()]
    assert operators.schema.field("count").type == pa.int64()
    graph = mi.open_graph(saved(tmp_path / "model.onnx", chain(["Relu", "Tanh"])))
    assert {"Relu", "Tanh"} < set(mi.to_arrow(graph.nodes)["type"].to_pylist())
    groups = mi.open(sweep).table("optimizer == 'SGD'").groups("optimizer", metric="last:loss")
    assert mi.to_pandas(groups)["score.mean"].tolist() == [pytest.approx(0.01)]
    for rows in (profile.kernels(), profile.modules(), mi.diagnose(sweep).findings, []):
        assert len(mi.to_pandas(rows)) == len(rows)


def test_rows_that_differ():
    rows = [{"a": 1, "part": None}, {"b": [1, 2], "part": {"x": 0.5}}]
    assert mi.to_arrow(rows).to_pydict() == {
        "a": [1, None],
        "b": [None, [1, 2]],
        "part.x": [None, 0.5],
    }


@pytest.mark.parametrize("data", ["runs", 3, [1, 2], {"a": 1}])
def test_what_is_no_table(data):
    with pytest.raises(TypeError, match="Expected an Experiment"):
        mi.to_arrow(data)


def test_without_pandas(monkeypatch):
    monkeypatch.setitem(sys.modules, "pandas", None)
    with pytest.raises(ImportError, match=r"\[pandas\] extra"):
        mi.to_pandas([])
