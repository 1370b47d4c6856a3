"""The server process: gunicorn with one worker. `process.py` starts it."""

from __future__ import annotations

import gc
import logging
import os
import signal
import sys
from pathlib import Path
from typing import Any

from gunicorn.app.base import BaseApplication

from mindinsight.core.settings import ServerSettings
from mindinsight.server.process import inherited, keep_output_private


class _Server(BaseApplication):  # type: ignore[misc]
    def __init__(self, settings: ServerSettings, listeners: list[int]) -> None:
        self._settings = settings
        self._listener, *self._debugger = listeners
        super().__init__()

    def load_config(self) -> None:
        options = {
            "bind": f"fd://{self._listener}",
            # One worker holds the index. It is never recycled, and a laptop's sleep is no hang.
            "workers": 1,
            "worker_class": "gthread",
            "threads": 8,
            "timeout": 0,
            "graceful_timeout": 2,
            "keepalive": 30,
            # All servers on localhost share their cookies, which outgrow the default of 8 KB.
            "limit_request_field_size": 1 << 16,
            "limit_request_line": 8190,
            "forwarder_headers": "",  # Only --url-path-prefix says where the routes are.
            "loglevel": "warning",
            "control_socket_disable": True,
        }
        for name, value in options.items():
            if name in self.cfg.settings:  # Older releases have no control socket.
                self.cfg.set(name, value)

    def load(self) -> Any:
        # An index survives being cut off at any moment, so we need not wait for its threads.
        # gunicorn's own handler takes a lock, and hangs if a second signal arrives meanwhile.
        for number in (signal.SIGINT, signal.SIGQUIT):
            signal.signal(number, lambda *_: os._exit(0))

        # All of this must happen after the fork. Indexing starts first, and runs during the
        # import of Flask. Imports make many objects but no garbage, so collecting waits.
        gc.disable()
        from mindinsight.store.cache import Cache
        from mindinsight.store.follower import follow
        from mindinsight.store.store import Store

        settings = self._settings
        # Requests must not wait for indexing threads as long as the default of 5 ms.
        sys.setswitchinterval(0.001)
        cache = Cache(Path(settings.workspace), settings.cache_size_mb << 20)
        store = Store(Path(settings.base_dir), cache, settings.scheduler)
        follow(store, settings.reload_interval)

        from mindinsight.debugger.sessions import Sessions
        from mindinsight.monitor.history import Monitor
        from mindinsight.server.app import create_app

        monitor = Monitor(settings.base_dir)
        monitor.follow()
        sessions = Sessions(store, settings.debugger_memory_mb)
        if self._debugger:
            from mindinsight.server.debugger_port import accept_trainings

            accept_trainings(self._debugger[0], settings, sessions)
        app = create_app(store, settings, monitor, sessions)
        gc.freeze()
        gc.enable()
        return app


if __name__ == "__main__":
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
    _settings, _listeners = inherited()
    keep_output_private(Path(_settings.workspace))
    _Server(_settings, _listeners).run()
