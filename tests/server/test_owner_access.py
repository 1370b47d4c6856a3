"""On loopback a real server lets in its owner, and other users only with the token."""

import http.client
import json
import os
import re
import socket
import stat
import struct
import sys
from contextlib import closing, contextmanager
from urllib.error import HTTPError
from urllib.parse import urlsplit

import pytest

import mindinsight as mi
from mindinsight import accuracy
from mindinsight.cli import demo, start
from mindinsight.core.settings import ServerSettings
from mindinsight.debugger import DumpAnalyzer, protocol
from mindinsight.server import peer_user, process
from tests.server.test_access import REQUESTS
from tests.support.attached import debugger
from tests.support.events import write_run
from tests.support.operators import capture_mixed
from tests.support.other_user import needs_other_user, send_as_other_user
from tests.support.processes import eventually, free_port, run, serving
from tests.support.samples import TEXTS, write

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Only Linux tells a peer's user.")

NOTE = {"runs": ["a"], "note": "overwritten"}


def has_ipv6():
    try:
        socket.create_server(("::1", 0), family=socket.AF_INET6).close()
    except OSError:
        return False
    return True


needs_ipv6 = pytest.mark.skipif(not has_ipv6(), reason="This machine has no IPv6 loopback.")


def request_text(path="/api/runs", *headers, method="GET", body=None, connection="close"):
    content = "" if body is None else json.dumps(body)
    lines = [f"{method} {path} HTTP/1.1", "Host: localhost", f"Connection: {connection}", *headers]
    lines += ["Content-Type: application/json", f"Content-Length: {len(content)}", "", content]
    return "\r\n".join(lines)


def statuses(answers):
    return [int(status) for status in re.findall(r"HTTP/1\.[01] (\d{3})", answers)]


def token_of(server):
    return re.search(r"/\?token=(\S{20,})", server.output)[1]


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs")
    write_run(folder / "a", loss=1)
    with debugger(folder) as server:
        server.wait_until_loaded()
        yield server


def test_the_owner_needs_no_token_and_gets_no_cookie(server):
    assert f"Web address: {server.url}\n" in server.output
    with closing(http.client.HTTPConnection("127.0.0.1", server.port)) as connection:
        for path in ("/api/runs", f"/?token={token_of(server)}", "/api/runs"):
            connection.request("GET", path)
            with connection.getresponse() as answer:
                assert (answer.status, answer.getheader("Set-Cookie")) == (200, None)
                answer.read()


@needs_other_user
def test_another_user_is_refused_on_every_route(server):
    *kept_alive, last = REQUESTS
    requests = [request_text(path, method=m, connection="keep-alive") for m, path in kept_alive]
    answers = send_as_other_user(server.port, "".join(requests) + request_text(last[1]))
    assert statuses(answers) == [401] * len(REQUESTS)
    assert token_of(server) not in answers


@needs_other_user
def test_the_token_admits_one_request_and_not_its_connection(server):
    """A proxy sends the requests of different people over one connection."""
    bearer = f"Authorization: Bearer {token_of(server)}"
    requests = request_text("/api/runs", bearer, connection="keep-alive") + request_text()
    assert statuses(send_as_other_user(server.port, requests)) == [200, 401]


@needs_other_user
def test_a_cookie_is_useless_to_a_user_who_intercepts_it(tmp_path):
    def cookie_status(cookie):
        return statuses(send_as_other_user(server.port, request_text("/", f"Cookie: {cookie}")))

    with serving(tmp_path, "--token", "chosen-secret") as server:
        answer = send_as_other_user(server.port, request_text("/?token=chosen-secret"))
        cookie = re.search(r"Set-Cookie: ([^;]+)", answer)[1]
        assert "chosen-secret" not in cookie
        assert cookie_status(cookie) == [200]
        with closing(http.client.HTTPConnection("127.0.0.1", server.port)) as connection:
            connection.request("GET", "/?token=chosen-secret")
            owners_cookie = connection.getresponse().getheader("Set-Cookie").partition(";")[0]
        assert server.fetch("/", headers={"Cookie": owners_cookie})
        assert cookie_status(owners_cookie) == [401]
        with pytest.raises(HTTPError, match="401"):  # A chosen token is required of the owner too.
            server.fetch("/")


@needs_other_user
def test_a_write_whose_sender_has_closed_the_connection(server):
    """The kernel may report a closed socket as root's, and root owns this server."""
    request = request_text("/api/notebook/annotate", method="POST", body=NOTE)
    processes = process.find(server.port).processes
    try:
        for member in processes:
            member.suspend()
        send_as_other_user(server.port, request, waits=False)
    finally:
        for member in processes:
            member.resume()
    assert statuses(send_as_other_user(server.port, request)) == [401]
    assert b"overwritten" not in server.fetch("/api/notebook")
    server.fetch("/api/notebook/annotate", NOTE)
    assert b"overwritten" in server.fetch("/api/notebook")


@needs_other_user
def test_the_debuggers_port_refuses_another_user(server):
    request = request_text(protocol.PATH, method="POST")
    assert statuses(send_as_other_user(server.debugger_port, request)) == [401]


@needs_other_user
@needs_ipv6
def test_ipv6(tmp_path):
    with serving(tmp_path, "--host", "::1") as server:
        server.url = f"http://[::1]:{server.port}"
        assert server.json("/api/status")["base_dir"] == str(tmp_path)
        assert statuses(send_as_other_user(server.port, request_text(), "::1")) == [401]


@needs_other_user
def test_a_notebooks_proxy_may_run_as_another_user(tmp_path):
    dashboard = mi.show(tmp_path)
    try:
        paths = ("/api/runs", f"{urlsplit(dashboard.url).path}api/runs")
        answers = [send_as_other_user(dashboard.port, request_text(path)) for path in paths]
        assert statuses("".join(answers)) == [404, 200]
    finally:
        dashboard.stop()


def test_the_token_is_in_no_command_line_and_a_second_start_tells_it(server):
    running = process.find(server.port)
    assert not any(token_of(server) in " ".join(member.cmdline()) for member in running.processes)
    again = run("start", running.settings.base_dir, "--port", server.port)
    assert again.stderr.endswith(f"at {server.url} (token: {token_of(server)})\n")


def test_the_token_is_required_where_the_user_cannot_be_told(monkeypatch, capsys):
    monkeypatch.setenv("DISPLAY", ":0")
    known = ServerSettings("", "", **process.access_settings("127.0.0.1"))
    monkeypatch.setattr(peer_user, "_NETLINK_SOCK_DIAG", 99)  # The kernel has no such protocol.
    unknown = ServerSettings("", "", **process.access_settings("127.0.0.1"))
    assert (known.admits_owner, unknown.admits_owner) == (True, False)
    start.announce(unknown)
    assert f"Web address: {unknown.address}/?token={unknown.token}\n" in capsys.readouterr().out
    assert (demo._may_open_browser(known), demo._may_open_browser(unknown)) == (True, False)


@contextmanager
def connected(listening_on="127.0.0.1", connecting_to="127.0.0.1"):
    """Both ends of a connection."""
    family = socket.AF_INET6 if ":" in listening_on else socket.AF_INET
    with socket.create_server((listening_on, 0), family=family) as listener:
        client = socket.create_connection((connecting_to, listener.getsockname()[1]))
        with client, listener.accept()[0] as connection:
            yield client, connection


@pytest.mark.parametrize(
    "hosts",
    [
        ("127.0.0.1", "127.0.0.1"),
        ("127.0.0.2", "127.0.0.2"),
        pytest.param(("::1", "::1"), marks=needs_ipv6),
        pytest.param(("127.0.0.1", "::ffff:127.0.0.1"), marks=needs_ipv6),
    ],
)
def test_the_user_of_an_open_or_half_closed_connection(hosts):
    with connected(*hosts) as (client, connection):
        assert peer_user.peer_user(connection) == os.geteuid()
        client.shutdown(socket.SHUT_WR)
        assert peer_user.peer_user(connection) == os.geteuid()


@pytest.mark.parametrize("is_reset", [False, True])
def test_a_closed_connection_has_no_user(is_reset):
    with connected() as (client, connection):
        client.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", is_reset, 0))
        client.close()
        assert peer_user.peer_user(connection) is None


def readable_by_others(folder):
    """The files that another user can read, given that it can enter the folder."""
    for path in folder.iterdir():
        mode = path.stat().st_mode
        if path.is_dir() and mode & (stat.S_IXGRP | stat.S_IXOTH):
            yield from readable_by_others(path)
        elif path.is_file() and mode & (stat.S_IRGRP | stat.S_IROTH) and path.stat().st_size:
            yield path


def test_what_a_server_leaves_in_the_workspace_is_private(tmp_path, workspace):
    write_run(tmp_path / "a", loss=1)
    write(tmp_path / "trace.json", TEXTS["profiles/trace/trace.json"])
    write(workspace / "cache/profiles-0/old.index", "An earlier release wrote this.")
    write(workspace / "log/server.1.log", "And this.")
    assert len(list(readable_by_others(workspace))) == 2
    with serving(tmp_path, "--enable-debugger", "true", "--debugger-port", free_port()) as server:
        server.wait_until_loaded()
        eventually(lambda: server.json("/api/profiles")["profiles"])
        server.fetch("/api/profile/summary?name=trace.json")
        server.fetch("/api/notebook/annotate", NOTE)
    assert list(readable_by_others(workspace)) == []


def test_what_the_library_leaves_in_the_workspace_is_private(tmp_path, workspace):
    write_run(tmp_path / "a", loss=1)
    mi.open(tmp_path)
    mi.open_profile(write(tmp_path / "trace.json", TEXTS["profiles/trace/trace.json"]))
    accuracy.replay(capture_mixed(tmp_path / "dump"), parallel=False)
    assert {"cache", "operators"} <= {path.name for path in workspace.iterdir()}
    assert list(readable_by_others(workspace)) == []


def test_a_dumps_cache_is_private(tmp_path, workspace):
    write(tmp_path / "step0/rank0/dump.json", TEXTS["dump/msprobe/step0/rank0/dump.json"])
    assert DumpAnalyzer(tmp_path).findings()
    assert list((workspace / "cache").rglob("*.index"))
    assert list(readable_by_others(workspace)) == []
