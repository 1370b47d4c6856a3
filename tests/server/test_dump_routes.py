"""The debugger's routes."""

import io
import os

import ml_dtypes
import numpy as np
import pytest

from mindinsight.debugger.conditions import RECOMMENDED
from tests.server.test_routes import ask
from tests.support import faults
from tests.support.dumps import step_folder, tensor_path, write_dump, write_npy
from tests.support.faults import captured, line_of
from tests.support.processes import eventually

LOG = {"name": "log", "step": 1, "rank": 0}
LARGE = {
    "condition": "tensor_too_large",
    "parameters": {"max_gt": 1.5},
    "nodes": [],
    "types": [],
    "is_lenient": False,
    "is_on": True,
}
OLD = np.arange(24, dtype=np.float32).reshape(2, 3, 4)
NEW = np.where(OLD == 18, np.inf, OLD * 3).astype(np.float32)
ADD = {"name": "made", "step": 1, "rank": 0, "call": "add", "side": "output", "slot": 0}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dumps")
    captured(folder / "log", "log", "torch", 2)
    write_dump(
        folder / "made", {"Add.add": OLD, "Mul.mul": OLD}, {"Add.add": NEW, "Mul.mul": OLD[0]}
    )
    content = np.float32([1.5, -2]).astype(ml_dtypes.bfloat16).tobytes()
    write_npy(tensor_path(step_folder(folder / "made", 1), "brain", time=9), "|V2", (2,), content)
    return folder


@pytest.fixture
def client(client_for, folder):
    return client_for(folder)


def test_listing_and_opening(client, workspace):
    assert ask(client, "/api/status")["dump_count"] == 2
    assert [one["name"] for one in ask(client, "/api/dumps")["dumps"]] == ["log", "made"]
    facts = eventually(lambda: ask(client, "/api/dump/open", name="made")["facts"])
    assert facts == {"format": "MindSpore", "ranks": [{"rank": 0, "steps": [0, 1]}]}
    assert client.get("/api/dump/summary?name=lgo").json["error_msg"].endswith("mean 'log'?")


def test_from_the_summary_to_the_line(client):
    first = ask(client, "/api/dump/summary", name="log")["first"]
    details = ask(client, "/api/dump/call", **LOG, call=first["name"])
    assert details["tensors"][0]["source"] == "act/relu (2)"
    assert ask(client, "/api/dump/call", **LOG, call="act/relu")["twin"] == "Gradients/act/relu"
    source = ask(client, "/api/dump/source", **LOG, file=details["line"]["file"])
    assert source["is_whole"]
    assert "torch.log" in source["texts"][line_of("log", "torch") - 1]
    step = ask(client, "/api/dump/calls", **LOG)
    [log] = [call for call in step["calls"] if call["name"] == "log"]
    assert (log["is_finite"], step["lines"][log["lines"][0]]) == (False, details["line"])
    assert ask(client, "/api/dump/extents", name="log")["extents"][0]["made"]


def test_only_files_that_the_dump_quotes_are_served(client_for, tmp_path):
    captured(tmp_path / "log", "log", "torch", 1)
    (other := tmp_path / "other.py").write_text("secret = 1\n" * 200)
    calls = tmp_path / "log" / "step1.rank0.calls"
    calls.write_text(calls.read_text().replace(faults.__file__, str(other)))
    client = client_for(tmp_path)
    source = ask(client, "/api/dump/source", **LOG, file=str(other))
    assert (source["is_whole"], "secret" in str(source["texts"])) == (False, False)
    assert client.get("/api/dump/source", query_string={**LOG, "file": __file__}).status_code == 404


def test_source_comes_only_from_allowed_folders(client_for, tmp_path):
    captured(tmp_path / "log", "log", "torch", 1)
    for copy in (tmp_path / "log" / "sources").iterdir():
        copy.unlink()
        copy.symlink_to(faults.__file__)
    for allowed in ((), (os.path.dirname(faults.__file__),)):
        client = client_for(tmp_path, source_dirs=allowed)
        source = ask(client, "/api/dump/source", **LOG, file=faults.__file__)
        assert source["is_whole"] == bool(allowed)


def test_a_tensor(client):
    assert ask(client, "/api/dump/tensor", **ADD, slice="1, 0")["cells"] == NEW[1, 0].tolist()
    difference = ask(client, "/api/dump/tensor", **ADD, difference=True)
    assert difference["cells"] == (NEW - OLD)[0].ravel().tolist()
    survey = ask(client, "/api/dump/tensor/survey", **ADD)
    assert survey["first_non_finite"] == [1, 1, 2]
    assert survey["counts"] == np.histogram(NEW[np.isfinite(NEW)], 48)[0].tolist()
    assert [one["tensor"]["max"] for one in survey["steps"]] == [23, 69]
    changed = client.get(
        "/api/dump/tensor", query_string={**ADD, "call": "mul", "difference": True}
    )
    assert "Its shape was [2, 3, 4] in step 0" in changed.json["error_msg"]


@pytest.mark.parametrize(("call", "expected"), [("add", NEW), ("brain", [1.5, -2])])
def test_downloads(client, call, expected):
    answer = ask(client, "/api/dump/tensor.npy", **{**ADD, "call": call})
    np.testing.assert_array_equal(np.load(io.BytesIO(answer.data)), expected)
    assert (
        ask(client, "/api/dump/tensor", **{**ADD, "call": call})["cells"][0]
        == np.ravel(expected)[0]
    )


def test_hits_over_all_steps(client):
    found = ask(client, "/api/dump/hits", name="made", watchpoints=[LARGE], search="MU")
    assert found["tallies"] == [{"count": 3, "unjudged": [{"obstacle": 2, "count": 1}]}]
    assert [(one["hit"]["step"], one["hit"]["met"][0]["actual"]) for one in found["hits"]] == [
        (0, 23),
        (1, 11),
    ]
    picture = ask(client, "/api/dump/picture", name="made", step=1, rank=0, watchpoints=[LARGE])
    marks = {one["name"]: one["marks"] for level in picture["levels"] for one in level["members"]}
    assert (marks["add"], marks["mul"]) == ({"nonFinite": 1}, {"watched": 1})


def test_watchpoints_are_saved(client_for, folder, workspace):
    client = client_for(folder)
    assert len(ask(client, "/api/watchpoints")["watchpoints"]) == len(RECOMMENDED)
    ask(client, "/api/watchpoints/save", watchpoints=[LARGE])
    refused = client.post(
        "/api/watchpoints/save", json={"watchpoints": [{**LARGE, "parameters": {}}]}
    )
    assert "needs one of" in refused.json["error_msg"]
    assert ask(client_for(folder), "/api/watchpoints")["watchpoints"] == [LARGE]
    assert len(ask(client, "/api/watchpoints/save", watchpoints=None)["watchpoints"]) == len(
        RECOMMENDED
    )


@pytest.mark.parametrize("path", ["watchpoints/save", "training/command", "training/limit"])
def test_a_read_only_server(client_for, folder, path):
    assert client_for(folder, is_read_only=True).post(f"/api/{path}", json={}).status_code == 403


def test_the_memory_limit(client_for, tmp_path):
    write_dump(tmp_path / "made", {}, {"Add.add": np.zeros((2000, 2000), np.float32)})
    client = client_for(tmp_path, debugger_memory_mb=64)
    assert (
        "the debugger may use 67.1 MB"
        in client.get("/api/dump/tensor", query_string=ADD).json["error_msg"]
    )
    assert len(ask(client, "/api/dump/tensor", **ADD, slice="5")["cells"]) == 2000
