"""`mindinsight.debugger`, as a script for MindInsight 2.3 uses it."""

import csv

import numpy as np
import openpyxl
import pytest
import torch

import mindinsight as mi
from mindinsight import debugger
from mindinsight.debugger import DumpAnalyzer, Watchpoint
from mindinsight.debugger.library import Dumps
from mindinsight.store.store import unloaded_store
from tests.support.dumps import write_dump
from tests.support.faults import batches, captured, line_of, torch_training
from tests.support.processes import script


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    captured(folder := tmp_path_factory.mktemp("dump"), "log", "torch", 2, tensors=True)
    return folder


@pytest.fixture
def analyzer(folder):
    return DumpAnalyzer(folder)


def names(nodes):
    return [node.name for node in nodes]


def test_selecting(analyzer):
    assert (analyzer.get_ranks(), analyzer.get_iterations(), analyzer.get_iterations(1)) == (
        [0],
        [1, 2],
        [],
    )
    assert names(analyzer.select_nodes("^LOG$", True, case_sensitive=False)) == ["log"]
    assert analyzer.select_nodes("^log$") == analyzer.select_nodes("log", ranks=[3]) == []
    on_line = names(analyzer.select_nodes("torch.log(", select_by="code_stack"))
    assert on_line[:2] == ["act/relu (2)", "log"]
    [tensor] = analyzer.select_tensors("^log$", use_regex=True, iterations=2, slots=[0])
    assert (tensor.iteration, tensor.rank, tensor.slot) == (2, 0, 0)
    assert tensor.node.stack[0]["line_no"] == line_of("log", "torch")


def test_values_and_data_flow(analyzer):
    [log] = analyzer.select_nodes("^log$", True)
    [given], [result] = log.get_input_tensors([1]), log.get_output_tensors([1])
    assert given.node.name == "act/relu (2)"
    np.testing.assert_array_equal(given.value(), np.maximum(batches(1)[0][0], 0))
    np.testing.assert_array_equal(result.value(), torch.from_numpy(given.value()).log())
    assert analyzer.get_input_nodes(log) == [given.node]
    assert analyzer.list_affected_nodes(given) == analyzer.get_output_nodes(given.node) == [log]


def test_gradients_are_pytorchs(tmp_path):
    network, train = torch_training()
    with mi.capture(network, tmp_path, tensors=True):
        train(batches(1)[0])
    analyzer = DumpAnalyzer(tmp_path)
    for name, weight in network.named_parameters():
        [tensor] = analyzer.select_tensors(f"Gradients/{name}")
        np.testing.assert_array_equal(tensor.value(), weight.grad)


def test_hits(analyzer):
    tensors = analyzer.select_tensors("^(log|first/linear)$", True, iterations=[1])
    large = debugger.TensorTooLargeCondition(max_gt=0.5, mean_gt=99)
    watchpoints = [
        Watchpoint(tensors, large),
        Watchpoint(tensors, debugger.TensorOverflowCondition()),
    ]
    first, blocked, overflow = analyzer.check_watchpoints(watchpoints)
    assert (first.tensor, first.error_code, first.get_threshold()) == (tensors[0], 0, large)
    assert first.get_hit_detail().param_dict == {"max_gt": tensors[0].value().max()}
    assert (blocked.error_code, blocked.error_msg, blocked.get_hit_detail()) == (
        2,
        ["It has an infinity."],
        None,
    )
    assert (overflow.tensor.node.name, overflow.get_threshold().name) == ("log", "TensorOverflow")


def test_what_the_dump_lacks_is_an_error_only_on_request(tmp_path):
    captured(tmp_path, None, "torch", 2)
    analyzer = DumpAnalyzer(tmp_path)
    tensors = analyzer.select_tensors("^first/linear", True)
    watchpoints = [Watchpoint(tensors, debugger.TensorUnchangedCondition())]
    assert (tensors[0].value(), analyzer.check_watchpoints(watchpoints)) == (None, [])
    assert [hit.error_code for hit in analyzer.check_watchpoints(watchpoints, True)] == [4, 32]


def test_condition_ids():
    ids = {
        name.removesuffix("Condition"): getattr(debugger, name).condition_id
        for name in debugger.__all__
        if name.endswith("Condition")
    }
    assert ids == {
        "OperatorOverflow": 2,
        "TensorOverflow": 13,
        "TensorTooLarge": 15,
        "TensorTooSmall": 16,
        "TensorAllZero": 17,
        "TensorChangeAboveThreshold": 18,
        "TensorChangeBelowThreshold": 19,
        "TensorUnchanged": 20,
        "TensorRange": 21,
    }
    with pytest.raises(ValueError, match="needs one of"):
        debugger.TensorTooSmallCondition()


def test_files_for_spreadsheets_keep_names_as_text(tmp_path):
    steps = ({"Add.=1+1": np.float32([number])} for number in (1, 70000, np.nan, np.inf))
    analyzer = DumpAnalyzer(write_dump(tmp_path / "dump", *steps))
    statistics = analyzer.select_tensor_statistics()
    assert statistics[0][1][0].max_value == 70000
    with open(analyzer.summary_statistics(statistics, out_path=tmp_path)) as file:
        [row] = csv.DictReader(file)
    counts = [row[f"{name}_iterations"] for name in ("total", "nan", "inf", "out_of_range")]
    assert (row["op_name"], counts) == ("'=1+1", ["4", "1", "1", "1"])
    cell = openpyxl.load_workbook(analyzer.export_graphs(tmp_path))["rank_0"]["A2"]
    assert (cell.value, cell.data_type) == ("=1+1", "s")


def test_refusals(tmp_path):
    with pytest.raises(mi.NotFoundError, match="There is no dump in"):
        DumpAnalyzer(tmp_path)
    for name in "ab":
        write_dump(tmp_path / name, {"Add.add": np.zeros(9 << 20)})
    with pytest.raises(ValueError, match="holds the dumps 'a', 'b'"):
        DumpAnalyzer(tmp_path)
    with pytest.raises(ValueError, match="mem_limit must be from 64"):
        DumpAnalyzer(tmp_path / "a", 63)
    with pytest.raises(ValueError, match="the debugger may use 67"):
        DumpAnalyzer(tmp_path / "a", 64).select_tensors("add")[0].value()


def test_no_framework_is_needed(shared_data):
    source = """
import sys
sys.modules.update(torch=None, mindspore=None)
from mindinsight.debugger import DumpAnalyzer
print(DumpAnalyzer(sys.argv[1]).select_tensors("sqrt.0.forward")[0].value().dtype)
"""
    assert script(source, shared_data / "msprobe/planted-nan/bad").stdout == "float32\n"


@pytest.mark.parametrize("sessions", [1, 2])
def test_so_many_dumps_stay_open(tmp_path, sessions):
    for name in "ab":
        captured(tmp_path / name, None, "torch", 1)
    dumps = Dumps(unloaded_store(tmp_path), sessions, 64)
    first, _, again = map(dumps.open, "aba")
    assert (first is again) == (sessions == 2)
