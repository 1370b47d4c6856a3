"""The server's side of the trainings that are attached to it."""

from __future__ import annotations

import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

import numpy as np

from mindinsight.core.errors import InvalidValueError, NotFoundError
from mindinsight.debugger.conditions import COMPARISONS, Watchpoint
from mindinsight.debugger.protocol import (
    KEPT_FRAMES,
    SILENCE_SECONDS,
    Command,
    HeldDump,
    Orders,
    Report,
    State,
    Wanted,
)
from mindinsight.debugger.review import Review
from mindinsight.debugger.saved import saved_watchpoints
from mindinsight.model.series import Kind, Points, SeriesKey
from mindinsight.store.store import Store

_POLL_SECONDS, _MOST_SESSIONS = 0.2, 16


@dataclass(frozen=True)
class Limit:
    """A training pauses once a new point of a scalar passes a value, or is not finite."""

    run: str
    tag: str
    comparison: Literal["gt", "lt"]
    value: float


class Session:
    """`report` is the last, without frames and tensors. `revision` stands still while it runs."""

    def __init__(self, name: str, report: Report, memory_mb: int) -> None:
        self.dump, self.report = HeldDump(name, self._fetch, memory_mb), report
        self.review = Review(self.dump)
        self.limit: Limit | None = None
        self.limit_since = 0.0
        self.revision, self._heard = 0, time.monotonic()
        self._commands, self._wanted = list[Command](), list[Wanted]()
        self._tensors: dict[Wanted, bytes] = {}
        self._changed = threading.Condition()

    @property
    def state(self) -> State | Literal["lost"]:
        is_lost = time.monotonic() - self._heard > SILENCE_SECONDS
        return "lost" if is_lost and self.report.state != "ended" else self.report.state

    def command(self, command: Command) -> None:
        if self.state in ("ended", "lost"):
            raise InvalidValueError(f"{self.dump.name} is no longer attached.")
        with self._changed:
            self._commands.append(command)
            self._changed.notify_all()

    def exchange(self, report: Report, watchpoints: list[Watchpoint]) -> Orders:
        with self._changed:
            for frame in report.frames:
                self.dump.hold(frame, KEPT_FRAMES)
            self._tensors.update(report.tensors)
            is_new, report.frames, report.tensors = bool(report.frames), [], []
            self.review = Review(self.dump) if is_new else self.review
            self.revision += report.state != "running" and (is_new or report != self.report)
            self.report, self._heard = report, time.monotonic()
            self._changed.notify_all()
            self._changed.wait_for(lambda: self._commands or self._wanted, _POLL_SECONDS)
            orders = Orders(self._commands, watchpoints, self._wanted)
            self._commands, self._wanted = [], []
            return orders

    def _fetch(self, wanted: Wanted) -> bytes:
        """The last tensor stays, since the page asks for it several times."""
        with self._changed:
            if wanted not in self._tensors and self.state in ("running", "paused"):
                self._tensors = dict(list(self._tensors.items())[-1:])
                self._wanted.append(wanted)
                self._changed.notify_all()
                self._changed.wait_for(lambda: wanted in self._tensors, SILENCE_SECONDS)
            if wanted not in self._tensors:
                raise NotFoundError("The training is no longer attached, so its tensors are gone.")
            return self._tensors[wanted]


class Sessions:
    """Trainings stop at the watchpoints that are saved for the store's folder."""

    def __init__(self, store: Store, memory_mb: int) -> None:
        self._store, self._memory_mb = store, memory_mb
        self._sessions: dict[str, Session] = {}
        self._lock, self._count = threading.Lock(), 0

    @property
    def by_name(self) -> dict[str, Session]:
        return {one.dump.name: one for one in list(self._sessions.values())}

    def exchange(self, report: Report) -> Orders:
        with self._lock:
            if report.session not in self._sessions:
                self._count += 1
                name = f"live {self._count}: {report.name[:100]}"
                gone = [
                    key for key, one in self._sessions.items() if one.state in ("ended", "lost")
                ]
                for key in gone[: max(len(self._sessions) + 1 - _MOST_SESSIONS, 0)]:
                    del self._sessions[key]
                self._sessions[report.session] = Session(name, report, self._memory_mb)
            session = self._sessions[report.session]
        if (limit := session.limit) and (reason := self._passed(limit, session.limit_since)):
            session.limit = None
            session.command(Command("pause", reason=reason))
        return session.exchange(
            report, [one for one in saved_watchpoints(self._store) if one.is_on]
        )

    def set_limit(self, name: str, limit: Limit | None) -> None:
        session = self.named(name)
        if limit:
            session.limit_since = float(self._points(limit).wall_time.max(initial=0))
        session.limit = limit

    def named(self, name: str) -> Session:
        if (session := self.by_name.get(name)) is None:
            raise NotFoundError(f"No training {name!r} is attached.")
        return session

    def _points(self, limit: Limit) -> Points:
        return self._store.run(limit.run).points(SeriesKey(Kind.SCALAR, limit.tag))

    def _passed(self, limit: Limit, since: float) -> str:
        self._store.is_watched.set()
        with suppress(NotFoundError):
            points = self._points(limit)
            is_past = COMPARISONS[limit.comparison](points.value, limit.value)
            for at in np.flatnonzero(
                (is_past | ~np.isfinite(points.value)) & (points.wall_time > since)
            ):
                return f"{limit.tag} was {points.value[at]:.4g} in step {points.step[at]}."
        return ""
