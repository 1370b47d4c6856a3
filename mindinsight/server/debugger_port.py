"""The port on which trainings attach. Its threads are its own, so the page never waits for them."""

from __future__ import annotations

import hmac
import logging
import os
import secrets
import socket
import threading
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import msgspec

from mindinsight.core.errors import MindInsightError, reason
from mindinsight.core.settings import ServerSettings
from mindinsight.debugger import protocol
from mindinsight.debugger.sessions import Sessions

_log = logging.getLogger(__name__)
_NO_TOKEN = f"it needs the server's workspace, or its token in {protocol.TOKEN_VARIABLE}"


class _Port(ThreadingHTTPServer):
    def __init__(self, descriptor: int, token: str, sessions: Sessions, most_bytes: int) -> None:
        super().__init__(("", 0), _Exchange, bind_and_activate=False)
        self.socket.close()
        self.socket = socket.socket(fileno=descriptor)
        self.token, self.sessions, self.most_bytes = token, sessions, most_bytes


class _Exchange(BaseHTTPRequestHandler):
    server: _Port
    timeout = protocol.SILENCE_SECONDS

    def do_POST(self) -> None:
        try:
            status, body = self._answer()
            self.send_response_only(status)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)
        except OSError:  # The training has gone.
            self.close_connection = True

    def _answer(self) -> tuple[HTTPStatus, bytes]:
        given = self.headers.get("Authorization", "").encode(errors="replace")
        length = self.headers.get("Content-Length", "")
        if not hmac.compare_digest(given, f"Bearer {self.server.token}".encode()):
            return HTTPStatus.UNAUTHORIZED, _NO_TOKEN.encode()
        if self.path != protocol.PATH:
            return HTTPStatus.NOT_FOUND, b"the server is of another release"
        if not length.isdecimal() or int(length[:20]) > self.server.most_bytes:
            return HTTPStatus.REQUEST_ENTITY_TOO_LARGE, b"it is past the server's memory limit"
        try:
            report = msgspec.msgpack.decode(self.rfile.read(int(length)), type=protocol.Report)
            return HTTPStatus.OK, msgspec.msgpack.encode(self.server.sessions.exchange(report))
        except (msgspec.DecodeError, MindInsightError) as error:
            return HTTPStatus.BAD_REQUEST, str(error).encode(errors="replace")


def accept_trainings(descriptor: int, settings: ServerSettings, sessions: Sessions) -> None:
    """Serve an open port. The token is left in the workspace, where only this user can read it."""
    token = os.environ.get(protocol.TOKEN_VARIABLE) or secrets.token_urlsafe(24)
    path = protocol.token_path(Path(settings.workspace), settings.debugger_port or 0)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.unlink(missing_ok=True)
        path.touch(0o600, exist_ok=False)
        path.write_text(token)
    except OSError as error:
        _log.warning("%s: %s. Set %s instead.", path, reason(error), protocol.TOKEN_VARIABLE)
    port = _Port(descriptor, token, sessions, 2 * settings.debugger_memory_mb << 20)
    threading.Thread(target=port.serve_forever, name="mindinsight-debugger", daemon=True).start()
