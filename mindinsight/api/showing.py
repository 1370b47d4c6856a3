"""The page inside a notebook, served by a process that lives as long as the kernel."""

from __future__ import annotations

import atexit
import html
import json
import os
import secrets
import subprocess
import sys
from functools import cache
from pathlib import Path
from string import Template

from mindinsight.core.errors import InvalidValueError, MindInsightError
from mindinsight.core.jobs import IMPORT_ROOT
from mindinsight.core.settings import folder_path, workspace_path
from mindinsight.core.text import path_text

_FRAME = Path(__file__).with_name("frame.html")


class Dashboard:
    """A server of one folder, on a free port of the loopback address.

    Its address ends in a secret, without which it answers nobody.
    """

    def __init__(self, folder: Path, workspace: Path) -> None:
        self._folder, self._workspace = folder, workspace
        self._process: subprocess.Popen[bytes] | None = None
        self._secret = ""
        self.port = 0

    def __repr__(self) -> str:
        state = f"at {self.url}" if self._is_running else "stopped"
        return f"<Dashboard of {path_text(self._folder)}, {state}>"

    @property
    def url(self) -> str:
        """The page's address on this machine."""
        return f"http://127.0.0.1:{self.port}/{self._secret}/"

    def stop(self) -> None:
        """End the server now, and not only when Python ends."""
        atexit.unregister(self.stop)
        if process := self._process:
            self._process = None
            with process:
                process.kill()  # An index survives being cut off at any moment.

    @property
    def _is_running(self) -> bool:
        return self._process is not None and self._process.poll() is None

    def _start(self) -> None:
        self.stop()
        self._secret = secrets.token_urlsafe(24)
        self._process = process = subprocess.Popen(
            [sys.executable, "-m", "mindinsight.api.private_server"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            bufsize=0,
            cwd=IMPORT_ROOT,
            start_new_session=True,  # Interrupting a cell must not end it.
        )
        atexit.register(self.stop)
        assert process.stdin
        assert process.stdout
        task = [str(self._folder), str(self._workspace), self._secret]
        try:
            process.stdin.write(json.dumps(task).encode() + b"\n")
            self.port = int(process.stdout.readline())
        except BaseException as error:
            self.stop()
            if not isinstance(error, (OSError, ValueError)):
                raise
            raise MindInsightError(
                f"The server of {path_text(self._folder)} did not start. "
                "`mindinsight start --foreground` shows why."
            ) from None

    def _frame(self, height: int, proxy: str | None) -> str:
        places = {"port": self.port, "secret": self._secret, "proxy": proxy}
        return Template(_FRAME.read_text("utf-8")).substitute(
            id=f"mindinsight-{secrets.token_hex(8)}",
            height=int(height),
            places=html.escape(json.dumps(places)),
        )


@cache
def _dashboard(folder: Path, workspace: Path) -> Dashboard:
    return Dashboard(folder, workspace)


def show(
    folder: str | os.PathLike[str] = ".",
    *,
    height: int = 720,
    proxy: str | None = None,
    workspace: str | os.PathLike[str] | None = None,
) -> Dashboard:
    """Serve a folder until Python ends, and show the page below a notebook's cell.

    >>> show("runs")

    Outside a notebook, it prints the address. A second call for a folder uses the same server.

    Args:
        folder: The base folder. It need not exist yet.
        height: The page's, in pixels.
        proxy: Where the browser reaches a port of this machine, such as `/ports/{port}/`.
            By default jupyter-server-proxy is tried, and then the port itself.
        workspace: The folder for the cache and the notes.
    """
    if proxy is not None and "{port}" not in proxy:
        raise InvalidValueError(f"The proxy {proxy!r} must hold {{port}}, as in /ports/{{port}}/.")
    if os.path.isfile(base_dir := folder_path(folder)):
        raise InvalidValueError(f"{path_text(base_dir)} is a file; give the folder that holds it.")
    dashboard = _dashboard(base_dir, workspace_path(workspace))
    if not dashboard._is_running:
        dashboard._start()
    ipython = sys.modules.get("IPython")
    if ipython and hasattr(ipython.get_ipython(), "kernel"):
        from IPython.display import display

        display(
            {"text/html": dashboard._frame(height, proxy), "text/plain": dashboard.url}, raw=True
        )
    else:
        print(f"Web address: {dashboard.url}")
    return dashboard
