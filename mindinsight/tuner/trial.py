"""One trial's process, its log and its record."""

from __future__ import annotations

import json
import os
import signal
import subprocess
import time
import uuid
from contextlib import suppress
from typing import Any

from msgspec.structs import replace

from mindinsight.core.errors import InvalidValueError, reason
from mindinsight.core.text import decoded
from mindinsight.formats.event_names import TRIAL_FILE
from mindinsight.formats.trial_record import State, Trial, write_trial
from mindinsight.optimizer.hyper_config import VARIABLE
from mindinsight.store.run import LIVE_SECONDS
from mindinsight.tuner.config import Config

LOG_FILE = "output.log"

_GRACE_SECONDS = 5
_TAIL_BYTES, _TAIL_LINES = 8000, 30


class RunningTrial:
    """Starts the command in a process group of its own, so that all it starts can be stopped."""

    def __init__(self, config: Config, record: Trial, slot: int) -> None:
        self.record, self.slot = record, slot
        self.folder = config.base_dir / f"train_{uuid.uuid4()}"
        settings = {
            "params": record.parameters,
            "summary_dir": str(self.folder),
            "custom_lineage_data": {name: record.parameters[name] for name in config.user_defined},
            "slot": slot,
        }
        self.folder.mkdir()
        with open(self.folder / LOG_FILE, "wb") as log:
            try:
                self._process = subprocess.Popen(
                    config.command,
                    stdin=subprocess.DEVNULL,
                    stdout=log,
                    stderr=subprocess.STDOUT,
                    env={"PYTHONUNBUFFERED": "1", **os.environ, VARIABLE: json.dumps(settings)},
                    start_new_session=True,
                )
            except OSError as error:
                os.unlink(log.name)
                self.folder.rmdir()
                message = f"The command {config.command[0]!r} cannot be run: {reason(error)}."
                raise InvalidValueError(message) from None
        self._read = 0
        self._touched = time.monotonic()

    def announce(self) -> None:
        """Write the record, which makes the folder a run."""
        write_trial(self.folder, self.record)

    def status(self) -> int | None:
        """The exit status, once there is one. Until then, asking shows readers that we live."""
        if time.monotonic() - self._touched > LIVE_SECONDS / 4:
            self._touched = time.monotonic()
            with suppress(OSError):
                os.utime(self.folder / TRIAL_FILE)
        return self._process.poll()

    def new_output(self) -> bytes:
        data = self._log_from(self._read)
        self._read += len(data)
        return data

    def last_output(self) -> str:
        lines = decoded(self._log_from(-_TAIL_BYTES)).splitlines()
        return "\n".join(lines[-_TAIL_LINES:])

    def stop(self) -> None:
        """Ask the trial's processes to end, and then kill those that have not."""
        with suppress(ProcessLookupError, PermissionError, subprocess.TimeoutExpired):
            os.killpg(self._process.pid, signal.SIGTERM)
            self._process.wait(_GRACE_SECONDS)
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()

    def end(self, state: State, **fields: Any) -> None:
        self.record = replace(self.record, state=state, ended=time.time(), **fields)
        write_trial(self.folder, self.record)

    def _log_from(self, offset: int) -> bytes:
        """A negative offset counts from the end."""
        with suppress(OSError), open(self.folder / LOG_FILE, "rb") as log:
            log.seek(offset if offset >= 0 else max(log.seek(0, os.SEEK_END) + offset, 0))
            return log.read()
        return b""


def exit_reason(status: int) -> str:
    if status >= 0:
        return f"The command ended with status {status}."
    return f"The command was ended by signal {-status} ({signal.strsignal(-status)})."
