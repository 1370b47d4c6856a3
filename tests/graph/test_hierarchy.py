"""How graphs are folded into boxes, and which edges are drawn between those."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mindinsight.graph.levels import PORT
from mindinsight.graph.sources import opened, path_sources
from mindinsight.graph.stretches import MOST_MEMBERS
from mindinsight.graph.view import View
from tests.support.graphs import chain, irregular, node, saved, write_hard_cases


def view_of(path, has_bookkeeping=False):
    return View(opened(path_sources(path)), has_bookkeeping)


def members(view, box=None):
    return [view.item(one) for one in view.hierarchy.boxes[box or view.hierarchy.root].members]


def named(view, name):
    """The first box of a name."""
    return next(box for box in view.hierarchy.boxes if view.label(box)["name"].endswith(name))


def links(view, box):
    """The edges within a box, between the places of its members."""
    *_, level = view.levels.open([*view.hierarchy.path(box), box])
    places = {item: place for place, item in enumerate(level.members)}
    return sorted(
        {(places.get(e.source, "in"), places.get(e.target, "out")) for e in level.edges}, key=str
    )


@pytest.mark.parametrize(
    "form", ["torch-traced", "torch-add-graph", "torch-onnx", "ms-traced", "ms-compiled", "mindir"]
)
def test_resnet_has_its_stages_and_its_shortcuts(recorded_models, form):
    view = view_of(recorded_models / form / "resnet")
    for stage, depth in zip(("layer1", "layer2", "layer3", "layer4"), (3, 4, 6, 3)):
        first, rest = members(
            view, named(view, stage) if form != "ms-compiled" else forward(view, stage)
        )
        assert (first["type"], rest["type"], rest["count"]) == (
            "Bottleneck",
            "Bottleneck",
            depth - 1,
        )
    block = members(view, rest["id"])[0]["id"]
    step = ["convolution", "normalization"] if form != "torch-onnx" else ["convolution"]
    families = [*step, "activation", *step, "activation", *step, "other", "activation"]
    assert [one["family"] for one in members(view, block)] == families
    line = [(place, place + 1) for place in range(len(families) - 1)]
    ends = [("in", 0), ("in", len(families) - 2), (len(families) - 1, "out")]
    assert set(links(view, block)) - {(n, "out") for n in range(9) if form == "ms-compiled"} == {
        *line,
        *ends,
    }


def forward(view, name):
    """A training's graph has each scope again among its gradients."""
    boxes = (box for box in view.hierarchy.boxes if view.label(box)["name"] == name)
    return next(
        box for box in boxes if view.label(view.hierarchy.path(box)[0])["name"] == "Default"
    )


@pytest.mark.parametrize(
    "form", ["torch-traced", "torch-onnx", "ms-traced", "ms-compiled", "mindir"]
)
def test_a_transformer_is_one_layer_six_times(recorded_models, form):
    view = view_of(recorded_models / form / "transformer")
    shown = [view.item(box) for box in view.hierarchy.boxes]
    [layers] = [one for one in shown if (one["type"], one["count"]) == ("Layer", 6)]
    layer = members(view, members(view, layers["id"])[0]["id"])
    families = ["attention", "other", "normalization", "other", "other", "normalization"]
    assert [one["family"] for one in layer] == families
    assert layer[3]["name"] == "feed_forward"


def test_a_training_opens_on_its_network(recorded_models):
    analysis = opened(path_sources(recorded_models / "ms-compiled" / "resnet"))
    view = View(analysis, False)
    first = view.levels.first_open(analysis.parameters)
    assert [view.label(box)["name"] for box in first] == ["Default", "network", "_backbone"]


def test_a_model_without_scopes_is_grouped_by_structure(shared_data):
    view = view_of(shared_data / "onnx" / "light-models" / "light_resnet50.onnx")
    boxes = [(one["count"], one["size"]) for one in members(view) if one["size"] > 1]
    assert boxes == [(1, 12), (2, 20), (1, 12), (3, 30), (1, 12), (5, 50), (1, 12), (2, 20)]


def test_an_unrolled_loop_is_folded(shared_data):
    view = view_of(shared_data / "tf-graph" / "gru-and-regression" / "gru")
    assert members(view, named(view, "gru_cell"))[-1]["count"] == 27


def test_blocks_that_differ_in_width_or_wiring_are_not_a_repeat(tmp_path):
    def block(number, last, width=8):
        given, own = f"b{number - 1}/c" if number else "x", f"b{number}"
        weights[f"w{number}"] = np.ones((width, 8), np.float32)
        return [
            node("Relu", given, f"{own}/a"),
            node("MatMul", f"{own}/a w{number}", f"{own}/b"),
            node("Add", f"{own}/b {own}/{last}", f"{own}/c"),
        ]

    weights = {}
    nodes = [*block(0, "a"), *block(1, "a"), *block(2, "b"), *block(3, "b", 4)]
    found = members(view_of(saved(tmp_path / "a.onnx", nodes, weights)))
    assert [(one["name"], one["count"]) for one in found[1:-1]] == [
        ("b0 … b1", 2),
        ("b2", 1),
        ("b3", 1),
    ]


def test_weights_are_tucked_in_and_bookkeeping_is_hidden(tmp_path):
    nodes = [
        node("Transpose", "w", "turned"),
        node("Identity", "x", "same"),
        node("MatMul", "same turned", "y"),
    ]
    path = saved(tmp_path / "a.onnx", nodes, {"w": np.ones((2, 8), np.float32)})
    view = view_of(path)
    _, product, _ = members(view)
    assert (product["type"], product["weights"]) == ("MatMul", "2×8")
    assert [view.place_of(number) for number in (1, 2, 3)] == [product["id"]] * 3
    [level] = view.levels.open([])
    assert [edge.label for edge in level.edges] == ["1×8", "1×2"]
    assert [one["name"] for one in members(view_of(path, True))] == ["x", "same", "y", "y"]


def check_whole(view):
    """Each drawn node is in one box, and each of its wires can be followed through the ports."""
    levels = {level.box: level for level in view.levels.open(view.hierarchy.boxes)}
    drawn = [one for level in levels.values() for one in level.members if one not in levels]
    assert sorted(drawn) == sorted(view.flow.shown)
    assert max(len(level.members) for level in levels.values()) <= MOST_MEMBERS
    following = {}
    for box, level in levels.items():
        for edge in level.edges:
            start = ("in", box) if edge.source == PORT else ("out", edge.source)
            end = ("out", box) if edge.target == PORT else ("in", edge.target)
            following.setdefault((*start, edge.exit), []).append((*end, edge.entry))
    for source in drawn[:: len(drawn) // 50 + 1]:
        reached = list(following.get(("out", source, None), []))
        for place in reached:
            reached += [one for one in following.get(place, []) if one not in reached]
        assert set(view.flow.users[source]) <= {item for side, item, _ in reached if side == "in"}


@settings(max_examples=60)
@given(st.data())
def test_no_node_and_no_edge_is_lost(tmp_path, data):
    count = data.draw(st.integers(1, 90))
    scopes = data.draw(st.sampled_from([[""], ["", "a/", "a/b/", "a/b/c/", "d/"]]))
    sources = st.lists(st.integers(-1, count - 1), max_size=2)
    kinds = st.sampled_from(["Relu", "Add", "Identity", "Constant", "Shape", "Cast"])
    nodes = [
        node(
            data.draw(kinds),
            " ".join(f"v{one}" if one >= 0 else "x" for one in data.draw(sources)),
            f"v{number}",
            data.draw(st.sampled_from(scopes)) + "n",
        )
        for number in range(count)
    ]
    check_whole(view_of(saved(tmp_path / "a.onnx", nodes), data.draw(st.booleans())))


@pytest.mark.parametrize(
    "nodes", [irregular(3000, has_scopes=False), chain(["Relu"] * 5000)], ids=["irregular", "chain"]
)
def test_a_large_flat_graph_has_only_small_boxes(tmp_path, nodes):
    check_whole(view_of(saved(tmp_path / "a.onnx", nodes)))


def test_hard_cases(tmp_path):
    problems = {}
    for name in write_hard_cases(tmp_path):
        analysis = opened(path_sources(tmp_path / f"{name}.onnx"))
        check_whole(View(analysis, False))
        problems.update((name, one.message) for one in analysis.diagnostics)
    assert problems == {
        "dangling": "'nowhere' is used, but not defined.",
        "duplicates": "'a' is defined again. Each use means the latest before it.",
    }
