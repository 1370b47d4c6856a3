"""Keeping a writer process running for as long as some recorders need one."""

from __future__ import annotations

import os
import pickle
import threading
from contextlib import suppress
from dataclasses import dataclass, field

from mindinsight.collect.writer_connection import Connection
from mindinsight.collect.writer_protocol import Command, Report, Target

_SEND_ATTEMPTS = 2
_FAILURES = (OSError, RuntimeError)  # The writer has died, or not even a thread could start.


@dataclass
class Channel:
    """One recorder's output, as the training knows it."""

    number: int
    target: Target
    connection: Connection | None = None
    """The one on which it has been opened."""
    earlier_report: Report = field(default_factory=Report)
    """What the writer processes before that one have reported."""
    is_finished: bool = False
    sent_records: int = 0
    confirmed_records: int = 0

    @property
    def report(self) -> Report:
        connection = self.connection
        reports = connection.reports if connection else {}
        return reports.get(self.number, self.earlier_report)


class WriterLink:
    """The way to a writer process, which starts on demand, and again if it dies.

    Recorders that share a link share its process. It stops when all of them have finished.
    """

    def __init__(self) -> None:
        self._begin()

    def _begin(self) -> None:
        self._pid = os.getpid()
        self._lock = threading.RLock()
        self._channels: list[Channel] = []
        self._connection: Connection | None = None

    @property
    def unwritten_bytes(self) -> int:
        connection = self._connection
        return connection.unwritten_bytes if connection else 0

    def open(self, target: Target) -> Channel:
        """Add an output, whose event file is then created."""
        if self._pid != os.getpid():
            self._begin()  # A forked child must not write to its parent's pipe.
        with self._lock:
            channel = Channel(len(self._channels), target)
            self._channels.append(channel)
            with suppress(*_FAILURES):  # `send` tries again.
                self._connect(channel)
        return channel

    def send(self, channel: Channel, command: Command, payload: bytes = b"") -> None:
        """Hand over a message. If no writer takes it, the channel's report counts it as lost."""
        with self._lock:
            channel.is_finished = command == Command.FINISH
            for _ in range(_SEND_ATTEMPTS):
                try:
                    connection = channel.connection or self._connect(channel)
                    connection.send(command, channel.number, payload)
                except _FAILURES:
                    self._disconnect()
                else:
                    channel.sent_records += bool(payload)
                    return
            _lose(channel, 1, "its writer process cannot be started")

    def wait(self, patience: float) -> bool:
        """Wait until all is written. Returns False after `patience` seconds without progress."""
        with self._lock:
            connection = self._connection
            sent_records = [(channel, channel.sent_records) for channel in self._channels]
        try:
            if connection and not connection.wait(patience):
                return False
        except OSError:
            with self._lock:
                if connection is self._connection:
                    self._disconnect()
            return True
        with self._lock:
            for channel, count in sent_records:
                channel.confirmed_records = max(channel.confirmed_records, count)
            self._stop_if_finished()
        return True

    def _connect(self, channel: Channel) -> Connection:
        connection = self._connection = self._connection or Connection()
        payload = pickle.dumps((channel.target, channel.report))
        connection.send(Command.OPEN, channel.number, payload)
        channel.connection = connection
        return connection

    def _stop_if_finished(self) -> None:
        """The writer of a bucket stays, since it deletes the staging folder when it ends."""
        is_needed = any(
            not channel.is_finished or channel.target.staging != channel.target.folder
            for channel in self._channels
        )
        if self._connection and not is_needed and not self.unwritten_bytes:
            with suppress(OSError):  # The pipe alone would not end while a forked child has it.
                self._connection.send(Command.STOP, 0, b"")
            self._disconnect()

    def _disconnect(self) -> None:
        """Records that the writer has not confirmed count as lost."""
        for channel in self._channels:
            channel.earlier_report, channel.connection = channel.report, None
            if unconfirmed := channel.sent_records - channel.confirmed_records:
                channel.confirmed_records = channel.sent_records
                _lose(channel, unconfirmed, "its writer process died")
        self._connection = None


def _lose(channel: Channel, count: int, cause: str) -> None:
    report = channel.earlier_report
    channel.earlier_report = report._replace(
        lost=report.lost + count, failures=report.failures + 1, cause=cause
    )
