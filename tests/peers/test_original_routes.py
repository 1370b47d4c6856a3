"""Our answers to the old routes have the shapes of MindInsight 2.3.1's own."""

import json
import os
import shutil
import urllib.error

import numpy as np
import pytest

import mindinsight as mi
from tests.server.test_legacy import ERRORS, PREFIX
from tests.server.test_legacy_lineage import (
    BAD_SEARCHES,
    LINEAGES,
    SEARCHES,
    TARGETS,
    write_lineages,
)
from tests.support.environments import interpreter, kept
from tests.support.processes import Server, checked, eventually, free_port, serving

pytestmark = pytest.mark.acceptance

RUN = "train_id=./ours"


@pytest.fixture(scope="module")
def servers(tmp_path_factory, mindspore_runs, shared_data):
    folder = tmp_path_factory.mktemp("both")
    shutil.copytree(mindspore_runs / "theirs", folder / "theirs")
    shutil.copytree(shared_data / "mindspore-summary" / "landscape", folder / "landscape")
    shutil.copytree(shared_data / "mindspore-graph" / "after-hwopt-pb", folder / "graph")
    write_lineages(folder)
    # The original reads only the first value of some records, so each gets a record of its own.
    with mi.SummaryRecord(folder / "ours") as record:
        for plugin in ("scalar", "image", "histogram", "tensor"):
            values = np.linspace(-1, 1, 48, dtype=np.float32).reshape(1, 3, 4, 4)
            record.add_value(plugin, "x", 0.5 if plugin == "scalar" else values)
            record.record(1)

    packages = ("mindinsight==2.3.1", "numpy<2", "pandas<2", "marshmallow<4")
    commands = kept("mindinsight-2.3.1", interpreter("3.9"), *packages).parent
    options = {
        "command": [commands / "mindinsight"],
        "env": {**os.environ, "PATH": f"{commands}{os.pathsep}{os.environ['PATH']}"},
        "cwd": folder,
    }
    original = Server(free_port())
    checked("start", "--port", original.port, "--summary-base-dir", folder, **options)
    try:
        for name, plugin in (
            ("ours", "tensor"),
            ("theirs", "image"),
            ("landscape", "loss_landscape"),
        ):
            address = f"plugins?train_id=./{name}"
            eventually(
                lambda a=address, p=plugin: answer(original, a).get("plugins", {}).get(p), 60
            )
        with serving(folder) as ours:
            yield original, ours
    finally:
        checked("stop", "--port", original.port, **options)


def answer(server, address, body=None):
    try:
        return server.json(address if address.startswith("/") else PREFIX + address, body)
    except urllib.error.HTTPError as error:
        return {"status": error.code, **json.load(error)}


def shape(value):
    """The keys and the kinds of values, with lists reduced to their first item."""
    if isinstance(value, dict):
        return {key: shape(item) for key, item in value.items()}
    if isinstance(value, list):
        return [shape(item) for item in value[:1]]
    return "number" if type(value) in (int, float) else type(value).__name__


@pytest.mark.parametrize(
    "address",
    [
        f"train-jobs?{RUN}",
        f"plugins?{RUN}",
        f"single-job?{RUN}&plugin_name=scalar",
        f"scalar/metadata?{RUN}&tag=x/scalar",
        f"scalars?{RUN}&tag=x/scalar",
        f"image/metadata?{RUN}&tag=x/image",
        f"histograms?{RUN}&tag=x/histogram",
        f"tensors?{RUN}&tag=x/tensor",
        f"tensors?{RUN}&tag=x/tensor&detail=stats",
        f"tensors?{RUN}&tag=x/tensor&detail=histogram",
        f"tensors?{RUN}&tag=x/tensor&detail=data&step=1&dims=[0,1,:,1:3]",
        "landscape/intervals?train_id=./landscape",
    ],
)
def test_the_same_shape(servers, address):
    original, ours = (answer(server, address) for server in servers)
    assert "error_code" not in original
    assert shape(ours) == shape(original)


def leaves(server, mode="normal"):
    address = f"graphs/nodes/all?train_id=./graph&mode={mode}"
    return eventually(lambda: answer(server, address).get("all_nodes_detail"), 60)


def test_the_same_operators_and_edges_in_a_graph(servers):
    def operators(server):
        """The original gathers operators of one type in scopes of its own, so paths differ."""
        nodes = [node for node in leaves(server) if node["type"] not in ("Const", "Parameter")]
        return {
            node["name"].split("/")[-1]: (
                node["type"],
                {name.split("/")[-1] for name in node["input"] if "-op" in name},
            )
            for node in nodes
        }

    original, ours = map(operators, servers)
    assert len(original) == 211
    assert ours == original


def test_the_same_shapes_of_nodes(servers):
    def convolution(server):
        [node] = [node for node in leaves(server) if node["name"].endswith("/Conv2D-op8")]
        [edge] = [edge for name, edge in node["input"].items() if "TransData" in name]
        return shape({**node, "attr": {}, "input": {}, "output": {}}), edge, node["name"]

    original, ours = map(convolution, servers)
    assert ours == original
    name = original[2]
    for address in ("nodes?", f"single-node?name={name}&", "nodes/names?search=Conv2D-op8&"):
        theirs, own = (answer(server, f"graphs/{address}train_id=./graph") for server in servers)
        assert (own.keys(), own["nodes"][0].keys()) == (theirs.keys(), theirs["nodes"][0].keys())
    assert own == theirs


@pytest.mark.parametrize(
    "query", ["train_id=./graph&name=none", "train_id=./graph&tag=none", "train_id=./graph&mode=x"]
)
def test_the_same_errors_for_graphs(servers, query):
    leaves(servers[0])
    original, ours = (answer(server, f"graphs/nodes?{query}") for server in servers)
    assert (ours["status"], ours["error_code"]) == (original["status"], original["error_code"])


def test_the_same_landscape(servers):
    def landscape(server):
        [interval] = answer(server, "landscape/intervals?train_id=./landscape")["intervals"]
        address = f"landscape/landscapes?train_id=./landscape&interval_id={interval['id']}"
        return answer(server, address)["landscapes"][0]

    original, ours = map(landscape, servers)
    for key in ("points", "path", "convergence_point"):
        assert ours[key] == original[key]
    assert set(ours["metadata"]) >= set(original["metadata"])


@pytest.mark.parametrize(
    "address", [address for address, _ in ERRORS] + ["none", "train-job-caches"]
)
def test_the_same_errors(servers, address):
    original, ours = (answer(server, address) for server in servers)
    assert (ours["status"], ours["error_code"]) == (original["status"], original["error_code"])


def rounded(value):
    if isinstance(value, dict):
        return {key: rounded(item) for key, item in value.items() if key != "dataset_mark"}
    if isinstance(value, list):
        return [rounded(item) for item in value]
    return float(f"{value:.6g}") if isinstance(value, float) else value


THEIRS = {"summary_dir": {"in": ["./theirs"]}}
SWEEP = {"network": {"eq": "Net"}, "optimizer": {"eq": "SGD"}, "sorted_name": "loss"}


@pytest.mark.parametrize(
    ("address", "body"),
    [
        (LINEAGES, THEIRS),
        (LINEAGES, {**THEIRS, "lineage_type": {"eq": "dataset"}}),
        *((LINEAGES, {"optimizer": {"eq": "SGD"}, **conditions}) for conditions, _ in SEARCHES),
        ("/v1/mindinsight/datasets/dataset_graph?train_id=./theirs", None),
        (TARGETS, SWEEP),
    ],
    ids=str,
)
def test_the_same_lineage(servers, address, body):
    eventually(lambda: answer(servers[0], LINEAGES, {}).get("count") == 6, 60)
    original, ours = (rounded(answer(server, address, body)) for server in servers)
    assert "error_code" not in original
    assert ours == original


@pytest.mark.parametrize("conditions", BAD_SEARCHES, ids=str)
def test_the_same_errors_for_searches(servers, conditions):
    original, ours = (answer(server, LINEAGES, conditions) for server in servers)
    assert (ours["status"], ours["error_code"]) == (original["status"], original["error_code"])
