"""The records that tell the readers of an event file how many records were lost.

They are encoded by hand, so that the writer process starts without protobuf.
"""

from __future__ import annotations

import struct

from mindinsight.formats.wire_fields import nested, number

_WALL_TIME = struct.Struct("<Bd")
_WALL_TIME_KEY, _GAP_FIELD, _RECORDS_FIELD, _CAUSE_FIELD = 0x09, 1001, 1, 2
# For the count and the cause together. Below 128, a length always takes one byte.
_RESERVED_BYTES = 60


def gap(wall_time: float, records: int, cause: str) -> bytes:
    """A record that says that the records before it are incomplete."""
    content = nested(_CAUSE_FIELD, cause.encode(errors="backslashreplace"))
    start = _WALL_TIME.pack(_WALL_TIME_KEY, wall_time)
    return start + nested(_GAP_FIELD, number(_RECORDS_FIELD, records) + content)


def marked_header(header: bytes, records: int = 0, cause: str = "") -> bytes:
    """A file's first record, with the count of records that are missing at the file's end.

    Its size is the same for every count and cause, so it can be overwritten on a full disk.
    """
    count = number(_RECORDS_FIELD, records)
    size = _RESERVED_BYTES - len(count)
    padded_cause = cause.encode("ascii", "backslashreplace")[:size].ljust(size)
    return header + nested(_GAP_FIELD, count + nested(_CAUSE_FIELD, padded_cause))
