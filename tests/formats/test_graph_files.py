"""Graphs of every format, against what the format's own library reads."""

import json
import shutil
import tracemalloc
from collections import Counter
from contextlib import suppress

import numpy as np
import onnx
import pytest
from google.protobuf import text_format
from hypothesis import given, settings
from hypothesis import strategies as st
from mindspore.train import anf_ir_pb2, mind_ir_pb2
from onnx import helper
from tensorboard.backend.event_processing.event_file_loader import LegacyEventFileLoader
from tensorboard.compat.proto import graph_pb2, meta_graph_pb2

import mindinsight as mi
from mindinsight.formats.wire_fields import nested
from mindinsight.graph.sources import opened, path_sources
from mindinsight.graph.view import View
from tests.support.decoders import mindspore_events
from tests.support.graphs import chain, model, node, saved, value


def check(graph, types):
    types = list(types)
    assert graph.op_types == Counter(types)
    assert graph.node_count == len(types) > 0
    assert graph.diagnostics == []


def check_tensorflow(graph, definition):
    check(graph, (one.op for one in definition.node))
    assert graph.edge_count == sum(len(one.input) for one in definition.node)


def check_onnx(path):
    nodes = onnx.load(path, load_external_data=False).graph.node
    check(graph := mi.open_graph(path), (one.op_type for one in nodes))
    made = {name for one in nodes for name in one.output}
    assert graph.edge_count == sum(name in made for one in nodes for name in one.input)


def check_mindir(path):
    source = mind_ir_pb2.ModelProto.FromString(path.read_bytes())
    primitives = {f"REF::{one.name}": one.op_type for one in source.primitives}
    types = (primitives.get(one.op_type, one.op_type) for one in source.graph.node)
    check(mi.open_graph(path), types)


def tensorboard_events(folder):
    [file] = folder.glob("*tfevents*")
    return list(LegacyEventFileLoader(str(file)).Load())


@pytest.mark.parametrize("name", ["bvlc_alexnet", "resnet50", "squeezenet"])
def test_shared_onnx(shared_data, name):
    check_onnx(shared_data / "onnx" / "light-models" / f"light_{name}.onnx")


@pytest.mark.parametrize("name", ["mindir-add/add_no_encrpty", "mindir-ori-net/ori_net"])
def test_shared_mindir(shared_data, name):
    check_mindir(shared_data / "mindspore-graph" / f"{name}.mindir")


def test_shared_mindspore_graphs(shared_data):
    path = shared_data / "mindspore-graph" / "after-hwopt-pb" / "ms_output_after_hwopt_0.pb"
    source = anf_ir_pb2.ModelProto.FromString(path.read_bytes()).graph
    check(graph := mi.open_graph(path), (one.op_type for one in source.node))
    first = graph.search("type:^Conv2D$")[0]
    assert (first.shapes, first.dtypes) == (((32, 64, 57, 57),), ("float16",))
    assert first.attributes["stride"] == [1, 1, 4, 4]

    # A dump's constants are in a form that MindSpore's classes cannot read, so those are cut off.
    path = shared_data / "mindspore-graph" / "lenet-pb" / "lenet.pb"
    data = path.read_bytes()
    source = anf_ir_pb2.GraphProto.FromString(data[: data.index(b"\x12\x0ekernel_graph_0")])
    check(graph := mi.open_graph(path), (one.op_type for one in source.node))
    assert [one.name for one in graph.nodes if one.role == "input"] == ["args0", "args1"]
    assert graph.node("cst1").attributes == {"value": [1.0]}


@pytest.mark.parametrize("name", ["gru/frozen.pb", "regression/graphdef/frozen.pb"])
def test_shared_graph_defs_also_as_text(shared_data, tmp_path, name):
    path = shared_data / "tf-graph" / "gru-and-regression" / name
    definition = graph_pb2.GraphDef.FromString(path.read_bytes())
    check_tensorflow(mi.open_graph(path), definition)
    text = "\ufeff" + text_format.MessageToString(definition).replace("\n", "\r\n")
    (tmp_path / "graph.pbtxt").write_bytes(text.encode())
    assert mi.open_graph(tmp_path).nodes == mi.open_graph(path).nodes


def test_the_shared_saved_model(shared_data):
    folder = shared_data / "tf-graph" / "gru-and-regression" / "regression" / "saved_model"
    data = (folder / "saved_model.pb").read_bytes()
    # TensorBoard has no class for the wrapper: a version, then a key and a length.
    meta = meta_graph_pb2.MetaGraphDef.FromString(data[6:])
    check_tensorflow(graph := mi.open_graph(folder), meta.graph_def)
    assert graph.format == "SavedModel"


@pytest.mark.parametrize(("run", "count"), [(".", 3), ("eval", 1)])
def test_every_graph_of_the_2016_files(shared_data, run, count):
    folder = shared_data / "tfevents" / "tf1-2016"
    events, own = tensorboard_events(folder / run), mi.open(folder).runs[run]
    graphs = [graph_pb2.GraphDef.FromString(e.graph_def) for e in events if e.graph_def]
    metas = [
        meta_graph_pb2.MetaGraphDef.FromString(e.meta_graph_def) for e in events if e.meta_graph_def
    ]
    assert len(own.graphs) == 2 * count
    for suffix, graph, meta in zip(("", " (2)", " (3)"), graphs, metas):
        check_tensorflow(own.graph(f"graph{suffix}"), graph)
        check_tensorflow(own.graph(f"meta graph{suffix}"), meta.graph_def)
    check_tensorflow(own.graph(), graphs[-1])
    check_tensorflow(mi.open_graph(next((folder / run).glob("*tfevents*"))), graphs[-1])


def test_an_earlier_graph_does_not_silently_stand_in_for_a_damaged_one(shared_data, tmp_path):
    [file] = (shared_data / "tfevents" / "tf1-2016").glob("*tfevents*")
    data = bytearray(file.read_bytes())
    last = [event.graph_def for event in tensorboard_events(file.parent) if event.graph_def][-1]
    data[data.rindex(last) + 100] ^= 1
    (tmp_path / file.name).write_bytes(data)
    [warning] = mi.open_graph(tmp_path / file.name).diagnostics
    assert warning.message.startswith("Skipped")


def test_keras_layers(shared_data):
    folder = shared_data / "tfevents" / "keras-2021" / "train"
    events = (
        e
        for file in sorted(folder.glob("*tfevents*"))
        for e in LegacyEventFileLoader(str(file)).Load()
    )
    text = next(v.tensor.string_val[0] for e in events for v in e.summary.value if v.tag == "keras")
    layers = json.loads(text)["config"]["layers"]
    check(graph := mi.open_graph(folder, "keras"), (layer["class_name"] for layer in layers))
    assert graph.edge_count == sum(len(call) for one in layers for call in one["inbound_nodes"])


@pytest.mark.parametrize("name", ["resnet", "transformer"])
def test_what_the_frameworks_write_today(recorded_models, name):
    check_onnx(recorded_models / "torch-onnx" / name / "model.onnx")
    check_onnx(recorded_models / "torch-old-onnx" / name / "model.onnx")
    check_mindir(recorded_models / "mindir" / name / "model.mindir")
    folder = recorded_models / "torch-add-graph" / name
    [data] = [event.graph_def for event in tensorboard_events(folder) if event.graph_def]
    check(mi.open_graph(folder), (one.op for one in graph_pb2.GraphDef.FromString(data).node))
    for form in ("ms-compiled", "ms-traced", "torch-traced"):
        folder = recorded_models / form / name
        [source] = [e.graph_def for e in mindspore_events(folder) if e.HasField("graph_def")]
        check(mi.open_graph(folder), (one.op_type for one in source.node))


def test_source_lines_of_an_export(recorded_models):
    graph = mi.open_graph(recorded_models / "torch-onnx" / "transformer")
    hits = graph.search("source:torch.softmax(q @ k")
    assert sum(hit.type == "Softmax" for hit in hits) == 6
    assert "torch_models.py:" in hits[0].source[0]


def test_several_graphs_to_a_model(shared_data, tmp_path):
    lenet = (shared_data / "mindspore-graph" / "lenet-pb" / "lenet.pb").read_bytes()
    for number in range(2):
        (tmp_path / f"ms_output_trace_code_graph_{number}.pb").write_bytes(nested(4, lenet))
    (tmp_path / "ms_output_trace_code_graph_2.pb").write_bytes(lenet[:1000])
    whole = mi.open_graph(tmp_path)
    assert (whole.name, whole.node_count) == ("ms_output_trace_code_graph_*.pb", 208)
    assert [scope.node_count for scope in whole.scopes(1)] == [104, 104]
    [problem] = whole.diagnostics
    assert "graph_2.pb: It is left out: it is cut off" in problem.message

    outer = anf_ir_pb2.GraphProto(name="outer", node=[{"name": "1", "op_type": "Partial"}])
    inner = {"name": "inner", "node": [{"name": "1", "op_type": "Add"}]}
    outer.const_vals.add(key="cst1", value={"graph": inner})
    (tmp_path / "one.pb").write_bytes(anf_ir_pb2.ModelProto(graph=outer).SerializeToString())
    assert [scope.name for scope in mi.open_graph(tmp_path / "one.pb").scopes()] == [
        "outer",
        "inner",
    ]


def test_source_lines_of_a_dump(tmp_path):
    line = b"#   In file /home/a/net.py:12/        x = self.conv(x / 2)/\n#   a remark"
    one = anf_ir_pb2.NodeProto(name="1", op_type="Conv2D").SerializeToString() + nested(9, line)
    (tmp_path / "a.pb").write_bytes(nested(4, nested(1, one)))
    [found] = mi.open_graph(tmp_path).search("source:net.py:12")
    assert found.source == ("/home/a/net.py:12: x = self.conv(x / 2)", "#   a remark")


def test_the_bodies_and_functions_of_onnx(tmp_path):
    def body(kind):
        return helper.make_graph([node(kind, "a", "result")], kind, [], [value("result")])

    choice = node("If", "x", "y", "choice", then_branch=body("Neg"), else_branch=body("Abs"))
    function = helper.make_function("own", "Twice", ["p"], ["q"], [node("Add", "p p", "q")], [])
    path = saved(tmp_path / "a.onnx", [node("Twice", "x", "a"), choice], functions=[function])
    check(graph := mi.open_graph(path), ["Twice", "If", "Neg", "Abs"])
    assert {one.type for one in graph.upstream("choice", hops=1)} == {"Input", "Neg", "Abs"}
    assert graph.node("result").scope == "choice else_branch"
    check(mi.open_graph(path, function="Twice"), ["Add"])
    with pytest.raises(mi.NotFoundError, match="Did you mean 'Twice'"):
        mi.open_graph(path, function="twice")


def test_weights_are_never_read(tmp_path):
    weights = {"w": np.ones((4096, 2048), np.float32)}
    source = model([node("MatMul", "x w", "y")], weights, [value("x", (1, 4096))])
    onnx.save(source, tmp_path / "inside.onnx")
    onnx.save(source, tmp_path / "beside.onnx", save_as_external_data=True, location="weights")
    (tmp_path / "weights").unlink()
    assert mi.open_graph(tmp_path / "beside.onnx").parameters == 4096 * 2048
    tracemalloc.start()
    graph = mi.open_graph(tmp_path / "inside.onnx")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (graph.parameters, graph.flops) == (4096 * 2048, 2 * 4096 * 2048)
    assert peak < 1e6


def test_a_format_is_known_by_its_content(tmp_path):
    assert mi.open_graph(saved(tmp_path / "model.pb", chain(["Relu"]))).format == "ONNX"
    nameless = graph_pb2.GraphDef(
        node=[{"op": "Const"}, {"name": "a", "op": "Relu", "input": [""]}]
    )
    (tmp_path / "a.pb").write_bytes(nameless.SerializeToString())
    assert mi.open_graph(tmp_path / "a.pb").op_types == {"Const": 1, "Relu": 1}


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.onnx", b"", "it is empty"),
        ("a.onnx", b"\x08\x07", "it holds no node"),
        ("a.onnx", b"version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
        ("a.onnx", model(chain(["Relu"] * 9)).SerializeToString()[:99], "it is cut off"),
        ("a.onnx", b"\x3a\xff\xff\xff\xff\xff\xff\xff\x7f", "it is cut off"),
        ("a.mindir", bytes(100), "byte 0 begins no field"),
        ("a.pb", b"\x08\x01", "none of the graph formats"),
        ("a.pb", b"\x0a\x02\xff\xff", "or no model"),
        ("graph.pbtxt", b"node {\n name: 3 ", "no valid text form of a graph .2:"),
    ],
)
def test_what_is_no_graph(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(mi.FormatError, match=f"{tmp_path / name} cannot be shown: .*{cause}"):
        mi.open_graph(tmp_path)


def test_which_files_count_as_models(tmp_path):
    path = saved(tmp_path / "a" / "model.ONNX", chain(["Relu"]))
    others = ("b/memory_usage_0.pb", "b/host.xplane.pb", "b/fingerprint.pb", "b/._model.onnx")
    for other in (*others, "env/site-packages/onnx/model.onnx"):
        (tmp_path / other).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(path, tmp_path / other)
    assert {name: run.graphs for name, run in mi.open(tmp_path).runs.items()} == {
        "a": ["model.ONNX"]
    }


@pytest.mark.parametrize(
    "name",
    [
        "onnx/light-models/light_bvlc_alexnet.onnx",
        "mindspore-graph/mindir-add/add_no_encrpty.mindir",
        "mindspore-graph/lenet-pb/lenet.pb",
        "tf-graph/gru-and-regression/regression/graphdef/frozen.pb",
    ],
)
@settings(max_examples=25)
@given(st.lists(st.tuples(st.floats(0, 1, exclude_max=True), st.integers(0, 255)), max_size=4))
def test_a_changed_byte_gives_a_picture_or_an_error(shared_data, tmp_path, name, changes):
    data = bytearray((shared_data / name).read_bytes())
    for place, byte in changes:
        data[int(place * len(data))] = byte
    (path := tmp_path / name.rpartition("/")[2]).write_bytes(data)
    with suppress(*[mi.FormatError] * bool(changes)):
        analysis = opened(path_sources(path))
        view = View(analysis, False, analysis.overlay("flops", False))
        assert all(view.described(one)["members"] for one in view.levels.open(view.hierarchy.boxes))
