"""Steering a real training through a real server."""

import http.client
from urllib.parse import urlencode

import numpy as np

from mindinsight.debugger import protocol
from tests.support.attached import attached, debugger
from tests.support.faults import batches, captured
from tests.support.processes import eventually, free_port, run


def training(server):
    return next(iter(server.json("/api/dumps")["trainings"]), {})


def paused(server, step):
    return eventually(
        lambda: (one := training(server)).get("state") == "paused" and one["step"] >= step and one,
        60,
    )


def command(server, action, **more):
    server.json(
        "/api/training/command", {"name": training(server)["name"], "action": action, **more}
    )


def test_stepping_running_to_a_call_a_threshold_and_the_end(tmp_path, workspace):
    with debugger(tmp_path) as server, attached(server, tmp_path, 10**6) as process:
        name = paused(server, 1)["name"]
        command(server, "step", count=3)
        assert paused(server, 2)["step"] == 4
        command(server, "run-to", call="act/relu")
        assert paused(server, 5)["call"] == "act/relu"
        place = {"name": name, "step": 5, "rank": 0}
        assert server.json(f"/api/dump/calls?{urlencode(place)}")["calls"][-1]["name"] == "act/relu"
        query = urlencode({**place, "call": "first/linear", "side": "input", "slot": 0})
        cells = server.json(f"/api/dump/tensor?{query}")["cells"]
        np.testing.assert_array_equal(np.float32(cells), batches(6)[5][0].ravel())

        eventually(lambda: server.stats("run", "count"))
        limit = {"run": "run", "tag": "count", "comparison": "gt", "value": 20}
        server.json("/api/training/limit", {"name": name, "limit": limit})
        command(server, "continue")
        last = paused(server, 21)
        assert last["reason"] == "count was 21 in step 21."
        [rank] = server.json("/api/dump/open", {"name": name})["facts"]["ranks"]
        assert rank["steps"][-15:] == list(range(last["step"] - 14, last["step"] + 1))
        command(server, "terminate")
        output, errors = process.communicate(timeout=60)
        assert (int(output.split()[-1]), process.returncode) == (last["step"], 1)
        assert "terminated from the debugger" in errors
        assert training(server)["state"] == "ended"


def test_it_stops_at_a_hit_and_goes_on_without_the_server(tmp_path, workspace):
    with debugger(tmp_path) as server, attached(server, tmp_path, 9, poisoned=6) as process:
        paused(server, 1)
        command(server, "continue")
        hit = paused(server, 2)
        assert (hit["step"], hit["reason"]) == (6, "first/linear meets tensor_overflow (NaN).")
        run("stop", "--port", server.port)
        output, errors = process.communicate(timeout=60)
    assert (output.split()[-1], process.returncode) == ("9", 0)
    assert "The training goes on without it" in errors


def test_without_a_server_it_just_trains(monkeypatch, caplog):
    monkeypatch.setenv("MS_DEBUGGER_PORT", str(free_port()))
    assert len(captured(None, live=True)) == 4
    assert "There is no debugger at 127.0.0.1" in caplog.text


def test_the_port_needs_its_token(tmp_path, workspace):
    with debugger(tmp_path) as server:
        path = protocol.token_path(workspace, server.debugger_port)
        assert path.stat().st_mode & 0o077 == 0

        def status(token, route=protocol.PATH):
            connection = http.client.HTTPConnection("127.0.0.1", server.debugger_port)
            connection.request("POST", route, b"x", {"Authorization": f"Bearer {token}"})
            return connection.getresponse().status

        token = path.read_text()
        assert [status("wrong"), status(token, "/v2/exchange"), status(token)] == [401, 404, 400]
        second = run(
            "start",
            tmp_path,
            "--port",
            free_port(),
            "--enable-debugger",
            "--debugger-port",
            server.debugger_port,
        )
    assert (second.returncode, "Choose another with --debugger-port" in second.stderr) == (1, True)
