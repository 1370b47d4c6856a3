"""Starting, finding and stopping server processes.

The launcher opens the port and hands it over, so a port in use is reported before anything
starts. Settings travel in the environment, where other users cannot read the token, and where
`stop` finds them: there are no pid files to go stale.
"""

from __future__ import annotations

import errno
import json
import os
import secrets
import signal
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, suppress
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, NoReturn

from mindinsight.core.errors import MindInsightError, reason
from mindinsight.core.files import make_private_folder
from mindinsight.core.jobs import IMPORT_ROOT
from mindinsight.core.settings import ServerSettings, is_loopback
from mindinsight.server.peer_user import can_identify_peers

if TYPE_CHECKING:
    import psutil

_MODULE = "mindinsight.server"
_VARIABLE = "MINDINSIGHT_SERVER_PROCESS"
_TUNING = {
    # No matrices are multiplied here, and starting NumPy's threads for that takes time.
    "OPENBLAS_NUM_THREADS": "1",
    # glibc would hand each large array back to the kernel, and then fault in the next one page by
    # page. With these it keeps some free memory, in two pools that all threads share.
    "MALLOC_MMAP_THRESHOLD_": str(32 << 20),
    "MALLOC_TRIM_THRESHOLD_": str(128 << 20),
    "MALLOC_ARENA_MAX": "2",
}
_START_SECONDS = 60
_STOP_SECONDS = 3


class AlreadyServingError(MindInsightError):
    """The port already serves the requested folder."""


class Server(NamedTuple):
    """A running server: its settings, and gunicorn's processes."""

    settings: ServerSettings
    processes: list[psutil.Process]


def access_settings(host: str, token: str | None = None) -> dict[str, Any]:
    """The settings that say who is let in. A token that the user chose is required of everyone.

    Otherwise one is generated. On loopback the owner needs none, if the system tells whose
    a connection is.
    """
    admits_owner = not token and is_loopback(host) and can_identify_peers(host)
    return {"host": host, "token": token or secrets.token_urlsafe(24), "admits_owner": admits_owner}


def listen(settings: ServerSettings) -> list[socket.socket]:
    """Open the page's port and any for the debugger, or say why that is not possible."""
    if sys.platform == "win32":
        raise MindInsightError("The server needs Linux or macOS. On Windows, run it under WSL.")
    with ExitStack() as opened:
        ports = filter(None, (settings.port, settings.debugger_port))
        listeners = [opened.enter_context(_listener(settings, port)) for port in ports]
        opened.pop_all()
    return listeners


def _listener(settings: ServerSettings, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
    listener = socket.socket(family)
    try:
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        # gunicorn sets this too late for connections that queue while it starts, and each answer
        # on those would wait 40 ms.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        listener.bind((settings.host, port))
        listener.listen(socket.SOMAXCONN)
    except (OSError, UnicodeError, TypeError) as error:
        listener.close()
        raise _refusal(settings, port, error) from None
    return listener


def _refusal(settings: ServerSettings, port: int, error: Exception) -> MindInsightError:
    if getattr(error, "errno", None) != errno.EADDRINUSE:
        return MindInsightError(f"Cannot listen on {settings.host}, port {port}: {reason(error)}.")
    if port != settings.port:
        return MindInsightError(f"Port {port} is in use. Choose another with --debugger-port.")
    running = find(port)
    if running is None:
        return MindInsightError(
            f"Port {port} is in use by another program. Choose one with --port."
        )
    if running.settings.base_dir == settings.base_dir:
        message = f"Port {port} already serves {settings.base_dir}, at {running.settings.address}"
        if token := running.settings.token:
            message += f" (token: {token})"
        return AlreadyServingError(message)
    return MindInsightError(
        f"Port {port} is in use: MindInsight serves {running.settings.base_dir} there. "
        f"Choose another with --port, or run `mindinsight stop --port {port}`."
    )


def become_server(settings: ServerSettings, listeners: list[socket.socket]) -> NoReturn:
    """Replace this process with the server."""
    for listener in listeners:
        listener.set_inheritable(True)
    os.chdir(IMPORT_ROOT)
    sys.stdout.flush()
    os.execve(sys.executable, [sys.executable, "-m", _MODULE], _environment(settings, listeners))


def spawn(settings: ServerSettings, listeners: list[socket.socket]) -> subprocess.Popen[bytes]:
    """Start a server in a session of its own, and return once it answers."""
    log_path = Path(settings.workspace) / "log" / f"server.{settings.port}.log"
    with ExitStack() as stack:
        for listener in listeners:
            stack.enter_context(listener)
        log = None
        with suppress(OSError):  # A workspace that cannot be written must not stop the server.
            make_private_folder(log_path.parent)
            log_path.touch(0o600)
            log = stack.enter_context(open(log_path, "wb"))
        process = subprocess.Popen(
            [sys.executable, "-m", _MODULE],
            stdin=subprocess.DEVNULL,
            stdout=log or subprocess.DEVNULL,
            stderr=subprocess.STDOUT,
            cwd=IMPORT_ROOT,
            env=_environment(settings, listeners),
            pass_fds=[listener.fileno() for listener in listeners],
            start_new_session=True,
        )
        bound = listeners[0].getsockname()[0]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(bound, bound)
    if not _answers(host, settings.port):
        process.kill()
        where = f"See {log_path}." if log else "Run it with --foreground to see why."
        raise MindInsightError(f"The server did not start. {where}")
    return process


def _answers(host: str, port: int) -> bool:
    """The port queues the request until the worker is ready, and refuses it if that dies."""
    import http.client  # Slow to import, and a start in the foreground does not need it.

    connection = http.client.HTTPConnection(host, port, timeout=_START_SECONDS)
    try:
        connection.request("HEAD", "/api/status")
        return connection.getresponse().status < 500
    except (OSError, http.client.HTTPException):
        return False
    finally:
        connection.close()


def _environment(settings: ServerSettings, listeners: list[socket.socket]) -> dict[str, str]:
    descriptors = [listener.fileno() for listener in listeners]
    handed_over = json.dumps({"settings": asdict(settings), "listeners": descriptors})
    return {**_TUNING, **os.environ, _VARIABLE: handed_over}


def _decoded(handed_over: str) -> tuple[ServerSettings, list[int]]:
    fields = json.loads(handed_over)
    known = {k: v for k, v in fields["settings"].items() if k in ServerSettings.__annotations__}
    return ServerSettings(**known), fields.get("listeners", [])


def inherited() -> tuple[ServerSettings, list[int]]:
    """In the server process: its settings, and the descriptors of its open ports."""
    return _decoded(os.environ[_VARIABLE])


def keep_output_private(workspace: Path) -> None:
    """In a server process: all that it writes comes from its owner's data, so others get none."""
    os.umask(0o077)
    for name in ("cache", "log", "operators"):  # Earlier releases left these open.
        if os.path.isdir(workspace / name):
            make_private_folder(workspace / name)


def find(port: int) -> Server | None:
    """This user's server on a port."""
    import psutil  # Only needed when a port is taken or a server is stopped.

    found: list[tuple[ServerSettings, psutil.Process]] = []
    for process in psutil.process_iter():
        with suppress(psutil.Error, KeyError, ValueError):
            if process.cmdline()[-2:] == ["-m", _MODULE] and process.uids().real == os.getuid():
                settings, _ = _decoded(process.environ()[_VARIABLE])
                if settings.port == port:
                    found.append((settings, process))
    return Server(found[0][0], [process for _, process in found]) if found else None


def stop(server: Server) -> None:
    """Interrupt a server, and kill what is left of it after three seconds."""
    import psutil

    def is_alive(process: psutil.Process) -> bool:
        try:
            # A dead main thread makes a zombie of a process whose other threads still run.
            return process.status() != psutil.STATUS_ZOMBIE or process.num_threads() > 1
        except psutil.Error:
            return False

    for number in (signal.SIGINT, signal.SIGKILL):
        for process in server.processes:
            with suppress(psutil.Error):
                process.send_signal(number)
        deadline = time.monotonic() + _STOP_SECONDS
        while any(map(is_alive, server.processes)) and time.monotonic() < deadline:
            time.sleep(0.02)
