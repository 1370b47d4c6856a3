"""`show()` and its server. `test_notebooks.py` looks at them through a real notebook."""

import socket
import subprocess
import sys
from urllib.error import HTTPError
from urllib.parse import urlsplit

import pytest

import mindinsight as mi
from tests.support.events import write_run
from tests.support.processes import Server, eventually


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    write_run((folder := tmp_path_factory.mktemp("runs")) / "a", loss=[3, 2])
    yield folder
    mi.show(folder).stop()


def client(dashboard):
    server = Server(dashboard.port)
    server.url = dashboard.url.rstrip("/")
    return server


def is_open(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def test_it_serves_the_folder_once(folder, capsys):
    dashboard = mi.show(folder)
    assert capsys.readouterr().out == f"Web address: {dashboard.url}\n"
    assert eventually(client(dashboard).stats)["last"] == 2
    address = dashboard.url
    assert mi.show(folder / "a" / "..").url == address
    assert b"<title>MindInsight" in client(dashboard).fetch("/", headers={"Host": "hub.example"})


def test_it_answers_nobody_without_the_secret(folder):
    dashboard = mi.show(folder)
    secret = urlsplit(dashboard.url).path.strip("/")
    for path in ("/", "/api/status", f"/{secret[:-1]}/api/status", f"/{secret}x/", "/%C3%A4/"):
        with pytest.raises(HTTPError, match="404") as refusal:
            Server(dashboard.port).fetch(path)
        assert secret not in str(refusal.value.headers) + refusal.value.read().decode()


def test_only_its_own_page_may_write(folder):
    server, change = client(mi.show(folder)), {"runs": ["a"], "note": "seen"}
    proxied = {"Host": "hub.example", "Origin": "http://hub.example"}
    with pytest.raises(HTTPError, match="403"):
        server.fetch(
            "/api/notebook/annotate", change, {**proxied, "Origin": "http://other.example"}
        )
    eventually(server.stats)
    server.fetch("/api/notebook/annotate", change, proxied)
    assert mi.open(folder).runs["a"].annotation.note == "seen"


def test_a_notebook_on_another_site_may_only_read(folder):
    server, foreign = client(mi.show(folder)), {"Sec-Fetch-Site": "cross-site"}
    assert b"revision" in server.fetch("/api/status", headers=foreign)
    with pytest.raises(HTTPError, match="403"):
        server.fetch("/api/notebook/annotate", {"runs": ["a"], "note": "seen"}, foreign)


def test_it_stops_and_starts_again(folder):
    dashboard = mi.show(folder)
    address = dashboard.url
    dashboard.stop()
    assert not is_open(dashboard.port)
    assert "stopped" in repr(dashboard)
    assert mi.show(folder).url != address
    assert eventually(client(dashboard).stats)["count"] == 2


def test_it_ends_with_a_python_that_is_killed(tmp_path):
    source = "import mindinsight as mi; print(mi.show('later').port, flush=True); input()"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", source], cwd=tmp_path, **pipes) as python:
        python.stdout.readline()
        port = int(python.stdout.readline())
        assert is_open(port)
        python.kill()
    eventually(lambda: not is_open(port))


def test_mistakes(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    with pytest.raises(ValueError, match="file is a file"):
        mi.show(tmp_path / "file")
    with pytest.raises(ValueError, match=r"must hold \{port\}"):
        mi.show(tmp_path, proxy="/ports/8080/")
    monkeypatch.setenv("PYTHONHOME", str(tmp_path))
    with pytest.raises(mi.MindInsightError, match="did not start"):
        mi.show(tmp_path)
