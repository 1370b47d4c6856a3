"""A training's side of the live debugger. A thread keeps in touch, and the training waits on it."""

from __future__ import annotations

import http.client
import logging
import os
import sys
import threading
import time
import uuid
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path

import msgspec

from mindinsight.core.errors import reason
from mindinsight.core.settings import (
    DEFAULT_DEBUGGER_MEMORY_MB,
    DEFAULT_DEBUGGER_PORT,
    workspace_path,
)
from mindinsight.debugger import protocol
from mindinsight.debugger.checking import Hit, hits_of
from mindinsight.debugger.conditions import Watchpoint
from mindinsight.debugger.protocol import Command, HeldDump, Orders, Report, Wanted
from mindinsight.model.dump import Call, Frame

_log = logging.getLogger("mindinsight")
_FAILURES = (OSError, ValueError, http.client.HTTPException, msgspec.DecodeError)


def is_enabled() -> bool:
    return os.environ.get("ENABLE_MS_DEBUGGER", "").lower() in ("1", "true")


class Link:
    """It pauses after the first step. Once the server is silent, it never pauses again."""

    def __init__(self, rank: int) -> None:
        self._host = os.environ.get("MS_DEBUGGER_HOST", "127.0.0.1")
        self._port = os.environ.get("MS_DEBUGGER_PORT", str(DEFAULT_DEBUGGER_PORT))
        name = Path(sys.argv[0]).name + f", rank {rank}" * bool(rank)
        self._report, self._rank = Report(uuid.uuid4().hex, name), rank
        self._changed = threading.Condition()
        self._dump = HeldDump(name, self._bytes_of, DEFAULT_DEBUGGER_MEMORY_MB)
        self._tensors: dict[int, dict[int, bytes]] = {}
        self._watchpoints, self._met = list[Watchpoint](), set[int]()
        self._until: Command | None = Command("step")
        self.is_attached, self.must_end = self._exchange(is_first=True), False
        self._thread = threading.Thread(target=self._keep_in_touch, daemon=True)
        self._thread.start()

    def begin_step(self, step: int, tensors: dict[int, bytes]) -> bool:
        """Whether it needs this step captured. `tensors` will get the bytes, by their offsets."""
        with self._changed:
            self._report.step, self._met = step, set()
            until = self._until
            is_near = until is not None and (
                until.action != "step" or until.count <= protocol.KEPT_STEPS
            )
            if is_wanted := self.is_attached and bool(is_near or self._watchpoints):
                self._tensors = dict(
                    [*self._tensors.items(), (step, tensors)][-protocol.KEPT_STEPS :]
                )
            return is_wanted

    def after_call(self, call: Call, frame: Callable[[], Frame]) -> None:
        """A watchpoint stops a step once, since later calls would only pass the fault on."""
        # Only a weight is judged beside the other calls.
        now = frame() if call.phase == "weight" else Frame(self._report.step, self._rank, [])
        watchpoints = self._watchpoints
        hits = (one for one in hits_of(self._dump, now, call, watchpoints) if one.met)
        if hit := next((one for one in hits if one.watchpoint not in self._met), None):
            self._met.add(hit.watchpoint)
            self._pause(frame(), call.name, _hit_text(watchpoints[hit.watchpoint], hit))
        elif self._until and self._until.action == "run-to" and self._until.call == call.name:
            self._pause(frame(), call.name, "")

    def end_step(self, frame: Frame | None) -> None:
        if frame:
            self._dump.hold(frame, protocol.KEPT_STEPS)
        with self._changed:
            if (until := self._until) and until.action == "step":
                until.count -= 1
            if frame and until and (until.action != "step" or until.count <= 0):
                if until.action != "run-to" or until.call not in frame.by_name:
                    missing = f"The step had no call {until.call}." * (until.action == "run-to")
                    self._pause(frame, "", until.reason or missing)
            elif frame:
                self._report.frames = [*self._report.frames, frame][-protocol.KEPT_FRAMES :]

    def close(self) -> None:
        with self._changed:
            self._report.state = "ended"
        self._thread.join(protocol.SILENCE_SECONDS)

    def _pause(self, frame: Frame, call: str, why: str) -> None:
        with self._changed:
            if self.must_end or not self.is_attached:
                return
            report, self._until = self._report, None
            report.state, report.call, report.reason = "paused", call, why
            report.frames = [*report.frames, frame]
            self._changed.wait_for(lambda: report.state != "paused" or not self.is_attached)

    def _bytes_of(self, wanted: Wanted) -> bytes:
        return self._tensors.get(wanted[0], {}).get(wanted[1], b"")

    def _keep_in_touch(self) -> None:
        heard = time.monotonic()
        while self.is_attached:
            is_last = self._report.state == "ended"
            if self._exchange():
                heard = time.monotonic()
            elif time.monotonic() - heard > protocol.SILENCE_SECONDS:
                _log.warning("The debugger has stopped answering. The training goes on without it.")
                break
            elif not is_last:
                time.sleep(0.2)
            if is_last:
                break
        with self._changed:
            self.is_attached = False
            self._changed.notify_all()

    def _exchange(self, is_first: bool = False) -> bool:
        with self._changed:
            sent = msgspec.structs.replace(self._report)
            body, self._report.frames, self._report.tensors = msgspec.msgpack.encode(sent), [], []
        try:
            orders = self._post(body)
        except _FAILURES as error:
            self._report.frames = sent.frames + self._report.frames
            if is_first:
                where = f"{self._host}:{self._port}"
                _log.warning(
                    "There is no debugger at %s (%s). The training goes on.", where, reason(error)
                )
            return False
        with self._changed:
            self._watchpoints = orders.watchpoints
            self._report.tensors = [(one, self._bytes_of(one)) for one in orders.wanted]
            for command in orders.commands:
                self._obey(command)
            self._changed.notify_all()
        return True

    def _obey(self, command: Command) -> None:
        report = self._report
        if command.action != "pause" or report.state == "running":
            self._until = None if command.action in ("continue", "terminate") else command
        self.must_end |= command.action == "terminate"
        if command.action != "pause" and report.state == "paused":
            report.state, report.call, report.reason = "running", "", ""

    def _post(self, body: bytes) -> Orders:
        token = os.environ.get(protocol.TOKEN_VARIABLE, "")
        with suppress(OSError):
            token = token or protocol.token_path(workspace_path(), int(self._port)).read_text()
        timeout = protocol.SILENCE_SECONDS
        with closing(http.client.HTTPConnection(self._host, int(self._port), timeout)) as server:
            server.request("POST", protocol.PATH, body, {"Authorization": f"Bearer {token}"})
            if (answer := server.getresponse()).status != 200:
                raise ValueError(answer.read(200).decode(errors="replace"))
            return msgspec.msgpack.decode(answer.read(), type=Orders)


def _hit_text(watchpoint: Watchpoint, hit: Hit) -> str:
    return f"{hit.call.name} meets {watchpoint.condition} ({hit.met[0].parameter})."
