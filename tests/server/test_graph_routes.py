"""The page's routes about graphs, and MindInsight 2.3's."""

import os
import shutil
from collections import Counter

import pytest
from mindspore.train import anf_ir_pb2

from mindinsight.core.settings import ServerSettings
from mindinsight.server.app import create_app
from mindinsight.store.store import unloaded_store
from tests.server.test_routes import ask
from tests.support.graphs import chain, saved

RESNET = {"run": "torch-traced/resnet"}
OLD = "/v1/mindinsight/datavisual/"


@pytest.fixture
def client(client_for, recorded_models):
    return client_for(recorded_models)


def items(picture):
    return {one["name"]: one for level in picture["levels"] for one in level["members"]}


def test_from_a_search_to_the_picture_and_the_details(client):
    assert {"run": "mindir/resnet", "graphs": ["model.mindir"]} in ask(client, "/api/graphs")[
        "runs"
    ]
    found = ask(client, "/api/graph/search", graph=RESNET, query="layer3/2/conv2")
    [hit] = found["hits"]
    asked = {"graph": RESNET, "reveal": hit["number"], "query": "layer3/2/conv2"}
    picture = ask(client, "/api/graph/picture", **asked, overlay="parameters")
    assert (len(picture["levels"]), picture["revealed"]) == (4, hit["number"])
    marked = {name: one["value"] for name, one in items(picture).items() if one["marks"]}
    assert marked == {
        "layer3": 7_098_368,
        "1 … 5": 5 * 1_117_184,
        "2": 1_117_184,
        "conv2": 256 * 256 * 9,
    }

    details = ask(client, "/api/graph/item", graph=RESNET, item=hit["number"])
    assert [box["name"] for box in details["path"]] == ["layer3", "1 … 5", "2"]
    assert details["inputs"][1]["tensor"] == "float32[256, 256, 3, 3]"
    weight = ask(client, "/api/graph/item", graph=RESNET, item=details["inputs"][1]["number"])
    assert (weight["name"], weight["place"]) == ("layer3.2.conv2.weight", hit["number"])
    stage = ask(client, "/api/graph/item", graph=RESNET, item=details["path"][0]["id"])
    assert stage["op_types"] == {"conv2d": 19, "batch_norm": 19, "relu": 18, "add": 6}


def test_tracing_and_a_neighbourhood(client):
    top = items(ask(client, "/api/graph/picture", graph=RESNET))
    asked = {"graph": RESNET, "upstream": top["relu"]["id"], "downstream": top["layer4"]["id"]}
    marks = {
        name: set(one["marks"])
        for name, one in items(ask(client, "/api/graph/picture", **asked)).items()
    }
    assert [name for name in marks if "upstream" in marks[name]] == ["images", "conv1", "bn1"]
    assert [name for name in marks if "downstream" in marks[name]] == [
        "avgpool",
        "flatten",
        "fc",
        "output",
    ]
    near = ask(client, "/api/graph/picture", graph=RESNET, around=top["maxpool"]["id"], hops=1)
    assert list(items(near)) == ["relu", "maxpool", "conv1", "0"]
    assert len(near["levels"][0]["edges"]) == 3


def test_precision_and_difference(client):
    old, new = ({"run": f"mindir/{name}"} for name in ("transformer", "transformer-float16"))
    assert ask(client, "/api/graph/precision", graph=new)["count"] == 24
    assert not ask(client, "/api/graph/precision", graph={"run": "torch-add-graph/resnet"})[
        "has_types"
    ]
    found = ask(client, "/api/graph/difference", old=old, new=new)
    assert {one["type"] for one in found["added"]} == {"Cast"}
    for graph, against, is_old in ((new, old, False), (old, new, True)):
        picture = ask(
            client, "/api/graph/picture", graph=graph, against=against, is_old=is_old, open=[]
        )
        marks = sum((Counter(one["marks"]) for one in items(picture).values()), Counter())
        assert marks == Counter(added=0 if is_old else 12, changed=found["counts"]["changed"])


def test_items_that_do_not_exist(client):
    strange = {"open": [-1, 3, 10**30], "reveal": 10**30, "upstream": -5, "overlay": "none"}
    assert len(ask(client, "/api/graph/picture", graph=RESNET, **strange)["levels"]) == 1
    for path, body in (
        ("item", {"graph": RESNET, "item": -1}),
        ("picture", {"graph": RESNET, "around": 10**9}),
        ("picture", {"graph": {**RESNET, "name": "../../etc/passwd"}}),
        ("picture", {"graph": {**RESNET, "function": "f"}}),
    ):
        assert client.post(f"/api/graph/{path}", json=body).status_code == 404


def test_a_model_that_is_exported_again_and_one_that_is_too_large(tmp_path):
    path = saved(tmp_path / "a.onnx", chain(["Relu"]))
    store = unloaded_store(tmp_path)
    client = create_app(store, ServerSettings(str(tmp_path), "", max_graph_nodes=2)).test_client()
    for count in (1, 2, 3):
        revision = store.revision
        os.replace(saved(tmp_path / "next", chain(["Relu"] * count)), path)
        store.search()
        store.load()
        assert store.revision > revision
        answer = client.post("/api/graph/picture", json={"graph": {"run": "."}})
        if count < 3:
            assert answer.json["summary"]["node_count"] == count
    assert "it has 3 nodes, and the limit is 2" in answer.json["error_msg"]


@pytest.fixture
def old(client_for, shared_data, tmp_path):
    shutil.copytree(shared_data / "mindspore-graph" / "after-hwopt-pb", tmp_path / "a")
    client = client_for(tmp_path)
    return lambda path, **query: (
        client.get(OLD + path, query_string={"train_id": "./a", **query}).json
    )


def test_the_old_routes_give_every_operator_under_its_full_name(old, tmp_path):
    [file] = (tmp_path / "a").iterdir()
    assert old("plugins")["plugins"]["optimized_graph"] == [f"{file.name} (optimized)"]
    source = anf_ir_pb2.ModelProto.FromString(file.read_bytes()).graph
    nodes = {one["name"]: one for one in old("graphs/nodes/all", tag=file.name)["all_nodes_detail"]}
    paths = {one.name: f"{one.scope}/{one.full_name.split('/')[-1]}" for one in source.node}
    for one in source.node:
        own = nodes[paths[one.name]]
        assert own["type"] == one.op_type
        assert {paths[edge.name] for edge in one.input if edge.name in paths} <= own["input"].keys()
    optimized = old("graphs/nodes/all", mode="optimize")["all_nodes_detail"]
    assert {one["type"] for one in optimized} & {"Load", "Conv2D", "Parameter"} == {
        "Conv2D",
        "Parameter",
    }


def test_the_old_routes_walk_and_search(old):
    top = {one["name"]: one for one in old("graphs/nodes")["nodes"]}
    assert top["Gradients"]["type"] == "name_scope"
    assert top["Default"]["subnode_count"] == len(old("graphs/nodes", name="Default")["nodes"])
    assert all(name.startswith("Gradients/") for name in top["Default"]["input"])

    branch = old("graphs/nodes/names", search="conv2d-op8")
    while branch["nodes"]:
        [branch] = branch["nodes"]
    level, scopes = old("graphs/single-node", name=branch["name"]), []
    while level:
        scopes.append(level["scope_name"].split("/")[-1])
        level = level["children"]
    assert scopes == ["", "Default", "network-WithLossCell", "_backbone-AlexNet", "conv1-Conv2d"]
    assert old("graphs/nodes", name="none")["error_code"] == "50545009"
    assert old("graphs/nodes", tag="none")["error_code"] == "5054500C"
