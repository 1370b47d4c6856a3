"""Writing CSV files that people open in a spreadsheet."""

from __future__ import annotations

import codecs
import os
import stat
from collections.abc import Callable, Iterable
from typing import IO


def write_csv(file: IO[bytes], make_lines: Callable[[], Iterable[bytes]]) -> None:
    """Write lines of UTF-8, after a byte-order mark if Excel needs one to read them.

    Only a file that is not all ASCII gets the mark. A pipe never does, since a program reads it,
    and neither does a file that is appended to. The lines may be too many to keep, so
    `make_lines` is called a second time once the mark turns out to be needed.
    """
    can_start_again = _is_new_file(file)
    for line in make_lines():
        if can_start_again and not line.isascii():
            file.seek(0)
            file.truncate()
            file.write(codecs.BOM_UTF8)
            file.writelines(make_lines())
            return
        file.write(line)


def _is_new_file(file: IO[bytes]) -> bool:
    try:
        status = os.fstat(file.fileno())
    except OSError:  # It is in memory.
        return False
    return stat.S_ISREG(status.st_mode) and not status.st_size and not file.tell()
