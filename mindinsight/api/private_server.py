"""The server behind `show()`. It reads its task from standard input, and ends when that does.

A browser sends no cookie to a frame of another site, and Jupyter takes `?token=` for its own.
So the secret is the first segment of each path, and whoever knows it may frame the page.
"""

from __future__ import annotations

import hmac
import json
import logging
import os
import re
import sys
import threading
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from werkzeug.exceptions import NotFound
from werkzeug.serving import make_server

from mindinsight.core.settings import ServerSettings
from mindinsight.monitor.history import Monitor
from mindinsight.server.app import create_app
from mindinsight.server.process import keep_output_private
from mindinsight.store.cache import Cache
from mindinsight.store.follower import follow
from mindinsight.store.store import Store

if TYPE_CHECKING:
    from _typeshed.wsgi import StartResponse, WSGIApplication, WSGIEnvironment


def behind_secret(app: WSGIApplication, secret: str) -> WSGIApplication:
    """Serve below `/SECRET`, under any host's name and in any site's frame."""

    def application(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        first, _, rest = environ.get("PATH_INFO", "").removeprefix("/").partition("/")
        if not hmac.compare_digest(first.encode(), secret.encode()):
            return NotFound()(environ, start_response)
        environ.setdefault("HTTP_X_FORWARDED_HOST", environ.get("HTTP_HOST", ""))
        environ.update(HTTP_HOST="localhost", SCRIPT_NAME=f"/{secret}", PATH_INFO=f"/{rest}")
        if environ.get("HTTP_SEC_FETCH_SITE") == "cross-site":  # The notebook may read, not write.
            environ["HTTP_SEC_FETCH_SITE"] = "same-site"

        def start(status: str, headers: list[tuple[str, str]], *error: Any) -> Any:
            return start_response(status, [_embeddable(*header) for header in headers], *error)

        return app(environ, start)

    return application


def _embeddable(name: str, value: str) -> tuple[str, str]:
    if name == "Content-Security-Policy":
        return name, re.sub(r";?\s*frame-ancestors[^;]*", "", value)
    return name, "cross-origin" if name == "Cross-Origin-Resource-Policy" else value


def main() -> None:
    folder, workspace, secret = json.loads(sys.stdin.buffer.readline())
    logging.getLogger("werkzeug").setLevel(logging.ERROR)  # It would log each path.
    keep_output_private(Path(workspace))
    settings = ServerSettings(folder, workspace)
    store = Store(Path(folder), Cache(Path(workspace), settings.cache_size_mb << 20))
    follow(store, settings.reload_interval)
    (monitor := Monitor(folder)).follow()
    app = behind_secret(create_app(store, settings, monitor), secret)
    server = make_server(settings.host, 0, app, threaded=True)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    print(server.port, flush=True)
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # Nobody reads that pipe from now on.
    while os.read(sys.stdin.fileno(), 1):
        pass
    os._exit(0)


if __name__ == "__main__":
    main()
