"""Real servers that share a workspace, lose their folder, run out of files, or are crowded."""

import json
import shutil
import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from mindinsight.server.process import find
from tests.support.events import MINDSPORE
from tests.support.growing import TAGS, grow, values_at
from tests.support.processes import COMMAND, checked, eventually, serving


def checked_chart(server, run="a", **view):
    """Whatever moment it shows, each point must be right. Returns how many steps there are."""
    lines = server.json("/api/scalars/chart", {"runs": [run], "tags": TAGS, "pixels": 200, **view})[
        "lines"
    ]
    for line in lines:
        assert (
            line["value"] == values_at(np.array(line["step"]))[:, TAGS.index(line["tag"])].tolist()
        )
        assert line["stats"]["count"] == line["stats"]["last_step"] + 1
    return min((line["stats"]["count"] for line in lines), default=0)


def worker(server):
    return max(find(server.port).processes, key=lambda process: process.num_threads())


def log_of(server, workspace):
    return (workspace / "log" / f"server.{server.port}.log").read_text()


def test_two_servers_and_a_command_on_one_workspace(tmp_path, workspace):
    grow(tmp_path / "a", 0, 3000)
    with serving(tmp_path) as one, serving(tmp_path) as other:
        for stop in range(6000, 45_001, 3000):
            grow(tmp_path / "a", stop - 3000, stop)
            [run] = json.loads(checked("runs", tmp_path, "--json").stdout)["runs"]
            assert run["scalars"][TAGS[0]]["count"] == stop
            for server in (one, other):
                eventually(lambda server=server, stop=stop: checked_chart(server) == stop)
        assert log_of(one, workspace) == log_of(other, workspace) == ""


def test_the_cache_is_deleted_under_a_server(tmp_path, workspace):
    grow(tmp_path / "a", 0, 50_000)
    with serving(tmp_path) as server:
        eventually(lambda: checked_chart(server) == 50_000)
        shutil.rmtree(workspace / "cache")
        assert checked_chart(server) == 50_000
        assert server.json("/api/status")["diagnostics"] == []


def test_a_workspace_that_cannot_be_made(tmp_path):
    grow(tmp_path / "a", 0, 5000)
    (tmp_path / "file").touch()
    with serving(tmp_path, "--workspace", tmp_path / "file" / "workspace") as server:
        eventually(lambda: checked_chart(server) == 5000)
        grow(tmp_path / "a", 5000, 20_000)
        eventually(lambda: checked_chart(server) == 20_000)
        [diagnostic] = server.json("/api/status")["diagnostics"]
        assert "The cache cannot be written" in diagnostic["message"]


def test_a_folder_that_disappears_and_comes_back(tmp_path):
    base, away = tmp_path / "base", tmp_path / "away"
    grow(base / "a", 0, 5000)
    with serving(base) as server:
        eventually(lambda: checked_chart(server) == 5000)
        base.rename(away)
        eventually(lambda: server.json("/api/runs")["runs"] == [])
        assert "cannot be read" in server.json("/api/status")["diagnostics"][0]["message"]
        grow(away / "a", 5000, 6000)
        away.rename(base)
        eventually(lambda: checked_chart(server) == 6000)
        assert server.json("/api/status")["diagnostics"] == []


def test_a_limit_of_256_open_files(tmp_path, workspace):
    runs = [f"run{number}" for number in range(600)]
    for run in runs:
        MINDSPORE.write(tmp_path / run, [(1, 1.0)])
    for number in range(600):
        MINDSPORE.write(tmp_path / "run0", [(number + 2, 1.0)], created=number + 1)
    limited = ["sh", "-c", 'ulimit -n 256 && exec "$@"', "sh", *COMMAND]
    with serving(tmp_path, command=limited) as server:
        server.wait_until_loaded()
        lines = server.json("/api/scalars/chart", {"runs": runs, "tags": ["loss"]})["lines"]
        assert [len(line["step"]) for line in lines] == [601] + [1] * 599
        assert (server.json("/api/status")["diagnostics"], log_of(server, workspace)) == ([], "")


def crowded(tmp_path, workspace, seconds):
    """32 clients check charts while runs grow. Returns the server's memory at each half second."""
    runs, steps, is_over = ["a", "b", "c"], 50_000, threading.Event()
    for run in runs:
        grow(tmp_path / run, 0, steps)

    def client(number):
        views = [{}, {"smoothing": 0.9}, {"axis": "wall"}, {"low": 1000, "high": 3000}]
        seen = requests = 0
        while not is_over.wait(0.05):
            count = checked_chart(server, runs[number % 3], **views[(requests := requests + 1) % 4])
            assert count >= seen
            seen = count
        return seen

    with serving(tmp_path) as server, ThreadPoolExecutor(32) as pool:
        server.wait_until_loaded()
        process, memory = worker(server), []
        clients = [pool.submit(client, number) for number in range(32)]
        try:
            for _ in range(2 * seconds):
                for run in runs:
                    grow(tmp_path / run, steps, steps + 100)
                steps += 100
                time.sleep(0.5)
                memory.append(process.memory_info().rss)
        finally:
            is_over.set()
        assert min(one.result() for one in clients) > 50_000 + 80 * seconds
        assert log_of(server, workspace) == ""
    return memory


def test_32_clients_while_runs_grow(tmp_path, workspace):
    crowded(tmp_path, workspace, seconds=15)


@pytest.mark.acceptance
def test_a_minute_of_32_clients_leaks_no_memory(tmp_path, workspace):
    memory = crowded(tmp_path, workspace, seconds=60)
    assert np.median(memory[-30:]) < np.median(memory[30:60]) * 1.15


def test_an_abandoned_request_stops_its_work(tmp_path):
    grow(tmp_path / "a", 0, 100_000)
    # Done in full, this request would read 2 MB for each of 50,000 lines.
    body = json.dumps({"runs": ["a"], "tags": TAGS[:1] * 50_000, "smoothing": 0.9, "pixels": 1})
    with serving(tmp_path) as server:
        server.wait_until_loaded()
        process = worker(server)

        def is_busy():
            before = sum(process.cpu_times()[:2])
            time.sleep(0.5)
            return sum(process.cpu_times()[:2]) - before > 0.05

        with socket.create_connection(("127.0.0.1", server.port)) as connection:
            head = (
                f"Host: localhost\r\nContent-Type: application/json\r\nContent-Length: {len(body)}"
            )
            connection.sendall(f"POST /api/scalars/chart HTTP/1.1\r\n{head}\r\n\r\n{body}".encode())
            assert is_busy()
            assert is_busy()
        eventually(lambda: not is_busy(), 10)


def test_the_cookies_of_other_servers_on_localhost_do_no_harm(tmp_path):
    with serving(tmp_path) as page:
        assert b"revision" in page.fetch("/api/status", headers={"Cookie": "a=" + "b" * 20_000})
