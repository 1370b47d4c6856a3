"""Running the real command, real servers and real trainings."""

import json
import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import contextmanager
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
COMMAND = (sys.executable, "-m", "mindinsight")


def run(*arguments, command=COMMAND, **options):
    arguments = [*command, *map(str, arguments)]
    return subprocess.run(arguments, capture_output=True, text=True, check=False, **options)


def checked(*arguments, **options):
    result = run(*arguments, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result


def script(source, *arguments, python=sys.executable, **options):
    """Run Python source, which must succeed."""
    return checked("-c", source, *arguments, command=[python], **options)


def train(folder, *options, python=sys.executable):
    """Run the small training in training.py."""
    return checked(Path(__file__).with_name("training.py"), folder, *options, command=[python])


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def eventually(condition, seconds=30):
    """Wait for a function to give a true value, and return that."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "The condition never came true."
        time.sleep(0.03)
    return result


class Server:
    def __init__(self, port, output=""):
        self.port, self.output = port, output
        self.url = f"http://127.0.0.1:{port}"

    def fetch(self, path, body=None, headers=()):
        data = None if body is None else json.dumps(body).encode()
        headers = {"Content-Type": "application/json", **dict(headers)}
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with opener.open(
            urllib.request.Request(self.url + path, data, headers), timeout=60
        ) as answer:
            return answer.read()

    def json(self, path, body=None):
        return json.loads(self.fetch(path, body))

    def wait_until_loaded(self):
        eventually(lambda: not self.json("/api/status")["is_loading"], 120)

    def stats(self, run="a", tag="loss"):
        found = self.json("/api/scalars/figures", {"runs": [run], "tags": [tag]})["series"]
        return found[0]["stats"] if found else {}


@contextmanager
def serving(folder, *options, command=COMMAND, **process_options):
    port = free_port()
    arguments = ("--summary-base-dir", folder, "--port", port, "--reload-interval", 0.2, *options)
    started = checked("start", *arguments, command=command, **process_options)
    try:
        yield Server(port, started.stdout + started.stderr)
    finally:
        run("stop", "--port", port, command=command)
