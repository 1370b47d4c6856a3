"""The two servers behind one interface, each in processes of its own."""

from __future__ import annotations

import http.client
import json
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import urlencode

import psutil

Self = TypeVar("Self", bound="Tool")

_POLL_SECONDS = 0.02
_GIVE_UP_SECONDS = 600
_METER = """
import resource, subprocess, sys, time
began = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True)
print(time.perf_counter() - began, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def measured(*command: object) -> tuple[float, float]:
    """Seconds and peak MB of a whole process.

    A child inherits its parent's peak, so a small process starts it.
    """
    told = subprocess.check_output([sys.executable, "-c", _METER, *map(str, command)])
    seconds, peak_kib = map(float, told.split())
    return seconds, peak_kib * 1024 / 1e6


class Tool:
    """Launched on entry. Its clock and its peak memory count from then."""

    def __init__(self, command: Sequence[Any], cwd: Path | None = None) -> None:
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        self.url = f"http://127.0.0.1:{self.port}"
        self.peak_mb = 0.0
        self._command = [sys.executable, "-m", *map(str, command), "--port", str(self.port)]
        self._cwd = cwd
        self._connection = http.client.HTTPConnection("127.0.0.1", self.port)
        self._stopped = threading.Event()

    def __enter__(self: Self) -> Self:
        self._launched = time.perf_counter()
        quiet = subprocess.DEVNULL
        self._process = psutil.Popen(self._command, stdout=quiet, stderr=quiet, cwd=self._cwd)
        threading.Thread(target=self._watch_memory, daemon=True).start()
        return self

    def __exit__(self, *exception: object) -> None:
        self._stopped.set()
        for process in self.processes():
            with suppress(psutil.Error):
                process.kill()
        self._process.wait()

    @property
    def seconds(self) -> float:
        return time.perf_counter() - self._launched

    def processes(self) -> list[psutil.Process]:
        return [self._process, *self._process.children(recursive=True)]

    def cpu_seconds(self) -> float:
        return float(sum(sum(process.cpu_times()[:2]) for process in self.processes()))

    def bytes_read(self) -> int:
        return sum(process.io_counters().read_chars for process in self.processes())

    def request(
        self, path: str, body: str | None = None, media_type: str = "application/json"
    ) -> bytes:
        try:
            method = "GET" if body is None else "POST"
            self._connection.request(method, path, body, {"Content-Type": media_type})
            answer = self._connection.getresponse()
            data = answer.read()
        except (OSError, http.client.HTTPException) as error:
            self._connection.close()
            raise ConnectionError(error) from None
        if answer.status != 200:
            raise ConnectionError(f"{path}: status {answer.status}")
        return data

    def get(self, path: str, **query: Any) -> Any:
        return json.loads(self.request(f"{path}?{urlencode(query)}"))

    def wait_until(self, condition: Callable[[], Any]) -> None:
        """Asking takes a share of the cores, so slow questions are asked less often."""
        deadline = time.monotonic() + _GIVE_UP_SECONDS
        while time.monotonic() < deadline:
            began = time.perf_counter()
            with suppress(ConnectionError):
                if condition():
                    return
            time.sleep(min(max((time.perf_counter() - began) * 9, _POLL_SECONDS), 0.05))
        raise TimeoutError(" ".join(self._command))

    def wait_for_step(self, runs: Sequence[str], tag: str, step: int) -> None:
        waiting = list(runs)

        def all_have_it() -> bool:
            while waiting and self.last_step(waiting[-1], tag) == step:
                waiting.pop()
            return not waiting

        self.wait_until(all_have_it)

    def last_step(self, run: str, tag: str) -> int | None:
        raise NotImplementedError

    def chart(self, runs: Sequence[str], tag: str, **view: Any) -> bytes:
        """What the tool's own page fetches to draw a chart."""
        raise NotImplementedError

    def peaks(self, runs: Sequence[str], tag: str) -> list[float]:
        """The highest value that the chart shows for each run."""
        raise NotImplementedError

    def _watch_memory(self) -> None:
        processes, rounds = self.processes(), 0
        while not self._stopped.wait(0.05):
            with suppress(psutil.Error):
                processes = processes if (rounds := rounds + 1) % 4 else self.processes()
                self.peak_mb = max(self.peak_mb, sum(p.memory_info().rss for p in processes) / 1e6)


class MindInsight(Tool):
    def __init__(self, folder: Path, workspace: Path, cwd: Path | None = None) -> None:
        options = ["--foreground", "--logdir", folder, "--workspace", workspace]
        super().__init__(["mindinsight", "start", *options], cwd)

    def last_step(self, run: str, tag: str) -> int | None:
        body = json.dumps({"runs": [run], "tags": [tag]})
        series = json.loads(self.request("/api/scalars/figures", body))["series"]
        return int(series[0]["stats"]["last_step"]) if series else None

    def chart(self, runs: Sequence[str], tag: str, **view: Any) -> bytes:
        body = {"runs": runs, "tags": [tag], "pixels": 1500, **view}
        return self.request("/api/scalars/chart", json.dumps(body))

    def peaks(self, runs: Sequence[str], tag: str) -> list[float]:
        return [max(line["value"]) for line in json.loads(self.chart(runs, tag))["lines"]]


class TensorBoard(Tool):
    def __init__(self, folder: Path) -> None:
        options = ["--logdir", folder, "--load_fast", "true", "--host", "127.0.0.1"]
        super().__init__(["tensorboard.main", *options])

    def last_step(self, run: str, tag: str) -> int | None:
        points = self.get("/data/plugin/scalars/scalars", run=run, tag=tag)
        return int(points[-1][1]) if points else None

    def chart(self, runs: Sequence[str], tag: str, **view: Any) -> bytes:
        form = urlencode({"requests": json.dumps([{"plugin": "scalars", "tag": tag}])})
        media_type = "application/x-www-form-urlencoded"
        return self.request("/data/plugin/timeseries/timeSeries", form, media_type)

    def peaks(self, runs: Sequence[str], tag: str) -> list[float]:
        series = json.loads(self.chart(runs, tag))[0]["runToSeries"]
        return [max(point["value"] for point in series[run]) for run in runs]


class Netron(Tool):
    def __init__(self, file: Path) -> None:
        super().__init__(["benchmarks.netron_server", file, "--host", "127.0.0.1"])
