"""What a training and its writer process tell each other.

The training sends binary messages through a pipe. The writer replies with lines of JSON.
"""

from __future__ import annotations

import struct
from enum import IntEnum
from typing import NamedTuple

MESSAGE_START = struct.Struct("<BIQ")
"""A message's command, the number of its output, and the size of the payload that follows."""


class Command(IntEnum):
    """What a message asks for. The comments name its payload."""

    OPEN = 0  # A pickled `Target` and `Report`.
    SUMMARY = 1  # A framed record for the event file.
    LINEAGE = 2  # A framed record for the lineage file.
    EXPORT = 3  # A relative path, a zero byte, and that file's content.
    FLUSH = 4  # Nothing. It asks to upload now, and to note the exact count of lost records.
    FINISH = 5  # The framed record that closes the event file. It also flushes.
    CONFIRM = 6  # A number, which is sent back once all earlier messages are carried out.
    STOP = 7  # Nothing.


class Target(NamedTuple):
    """Where one recorder's files go. `staging` is `folder`, unless that is in a bucket."""

    folder: str
    staging: str
    stem: str
    suffix: str
    header: bytes
    max_file_size: int | None


class Report(NamedTuple):
    """The state of one recorder's files. A new writer process goes on from it."""

    summary_name: str = ""
    summary_records: int = 0
    lineage_name: str = ""
    lineage_records: int = 0
    lost: int = 0
    noted: int = 0
    """How many of the lost records the event file tells of."""
    failures: int = 0
    cause: str = ""
    """Of the latest failure."""
