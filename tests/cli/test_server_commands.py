"""start and stop, with real processes."""

import json
import os
import re
import signal
import socket
import subprocess
import urllib.error

import pytest

import mindinsight as mi
from mindinsight.server.process import find
from tests.support.events import MINDSPORE
from tests.support.processes import COMMAND, Server, checked, eventually, free_port, run, serving


def test_version_and_usage():
    assert checked("--version").stdout == f"mindinsight ({mi.__version__})\n"
    assert "parse_summary" in checked().stdout
    assert checked("help").stdout == checked().stdout


def test_start_serves_and_follows_until_stop(tmp_path, workspace):
    path = MINDSPORE.write(tmp_path / "a", [(1, 1.0)])
    with serving(tmp_path) as server:
        assert server.output.splitlines()[:3] == [
            f"Workspace: {workspace}",
            f"Summary base dir: {tmp_path}",
            f"Web address: {server.url}",
        ]
        assert b"<title>MindInsight" in server.fetch("/")
        MINDSPORE.append(path, [(2, 5.0)])
        eventually(lambda: server.stats().get("last") == 5)
        checked("stop", "--port", server.port)
        assert find(server.port) is None
        with pytest.raises(urllib.error.URLError):
            server.fetch("/")
    assert (workspace / "log" / f"server.{server.port}.log").read_text() == ""
    stopped = run("stop", "--port", server.port)
    assert (stopped.returncode, stopped.stderr.count("\n")) == (1, 1)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_foreground_leaves_nothing_behind(tmp_path, number):
    port = free_port()
    environment = {
        **os.environ,
        "MINDINSIGHT_PORT": str(port),
        "MINDINSIGHT_URL_PATH_PREFIX": "/x/y",
    }
    # A module among the user's files must not be imported in place of ours.
    (tmp_path / "flask.py").write_text("raise SystemExit")
    command = [os.path.join(os.path.dirname(COMMAND[0]), "mindinsight"), "start", "--foreground"]
    with subprocess.Popen(
        command, cwd=tmp_path, env=environment, stdout=subprocess.PIPE, text=True
    ) as process:
        try:
            assert [process.stdout.readline() for _ in range(3)][2].endswith(f":{port}/x/y\n")
            assert Server(port).json("/x/y/api/status")["base_dir"] == str(tmp_path)
        finally:
            process.send_signal(number)
        assert process.wait(10) == (-number if number == signal.SIGKILL else 0)
    eventually(lambda: find(port) is None)


def one_error(result, status):
    [line] = [line for line in result.stderr.splitlines() if line.startswith("Error")]
    assert (result.returncode, "Traceback" in result.stderr) == (status, False)
    return line


def test_a_port_in_use(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as other:
        port = other.getsockname()[1]
        assert f"Port {port} is in use by another program" in one_error(
            run("start", "--port", port), 1
        )
        assert run("stop", "--port", port).returncode == 1
    with serving(tmp_path) as server:
        again = ("start", "--port", server.port, "--logdir")
        assert "already serves" in one_error(run(*again[:3], tmp_path), 2)
        assert f"MindInsight serves {tmp_path} there" in one_error(
            run(*again, tmp_path / "other"), 1
        )


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ("--port 70000", 2, "--port"),
        ("--reload-interval 301", 2, "--reload-interval"),
        ("--url-path-prefix /a/../b", 2, "--url-path-prefix"),
        ("--enable-debugger maybe", 2, "--enable-debugger"),
        ("--max-graph-node-size 0", 2, "--max-graph-node-size"),
        ("--no-such-flag", 2, "--no-such-flag"),
        ("--enable-debugger TRUE --port 9000 --debugger-port 9000", 1, "must differ"),
        ("--summary-base-dir ftp://host", 1, "only s3://BUCKET and obs://BUCKET"),
    ],
)
def test_a_bad_flag(arguments, status, message):
    assert message in one_error(run("start", *arguments.split()), status)


def test_a_bad_variable():
    result = run("start", env={**os.environ, "MINDINSIGHT_PORT": "eighty"})
    assert "MINDINSIGHT_PORT" in one_error(result, 1)


def test_a_missing_folder_only_warns_and_is_served_once_it_exists(tmp_path):
    with serving(tmp_path / "later") as server:
        assert server.output.count("does not exist") == 1
        assert server.json("/api/status")["base_dir_exists"] is False
        MINDSPORE.write(tmp_path / "later" / "a", [(1, 1.0)])
        eventually(server.stats)


def test_an_interval_of_zero_loads_once(tmp_path):
    path = MINDSPORE.write(tmp_path / "a", [(1, 1.0)])
    with serving(tmp_path, "--reload-interval", 0) as once, serving(tmp_path) as following:
        eventually(once.stats)
        MINDSPORE.append(path, [(2, 1.0)])
        eventually(lambda: following.stats().get("count") == 2)
        assert once.stats()["count"] == 1


def test_another_address_gets_a_token(tmp_path):
    with serving(tmp_path, "--host", "0.0.0.0") as server:
        token = re.search(r"Web address: .*/\?token=(\S{20,})", server.output)[1]
        with pytest.raises(urllib.error.HTTPError, match="401"):
            server.fetch("/api/status")
        assert json.loads(server.fetch(f"/api/status?token={token}"))["base_dir"] == str(tmp_path)
        assert not any(
            token in " ".join(process.cmdline()) for process in find(server.port).processes
        )
