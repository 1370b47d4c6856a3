"""Telling copies of an event file from event files, such as backups and downloads in progress."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path

from mindinsight.core.files import unbuffered
from mindinsight.formats.event_names import DOCUMENTS, Dialect, distinctive_part
from mindinsight.formats.records import FRAME_SIZE
from mindinsight.store.discovery import EventFile

_COMPARED_BYTES = 4096
_WITHOUT_RECORDS = (*DOCUMENTS.values(), Dialect.MODEL, Dialect.SHADERS)


def without_copies(folder: Path, listing: Mapping[str, EventFile]) -> Mapping[str, EventFile]:
    """Of two files, one is a copy if its name extends the other's and their bytes agree.

    The longer one is kept, and the original if they are equally long.
    """
    parts = {
        name: distinctive_part(name)
        for name, file in listing.items()
        if file.name.dialect not in _WITHOUT_RECORDS
    }
    kept = dict(listing)
    original = longest = None
    for name in sorted(parts, key=lambda name: (parts[name], len(name))):
        if original is None or longest is None or not parts[name].startswith(parts[original]):
            original = longest = name
        elif (ahead := _further_on(folder, longest, name)) == longest:
            del kept[name]
        elif ahead == name:  # An added suffix may hide the file's dialect.
            kept[name] = kept[name]._replace(name=kept.pop(longest).name)
            longest = name
    return kept


def _further_on(folder: Path, name: str, other_name: str) -> str | None:
    """Which of two files holds all that the other holds. None if neither does."""
    try:
        file, status = unbuffered(folder / name)
        with file:
            other, other_status = unbuffered(folder / other_name)
            with other:
                common = min(status.size, other_status.size)
                # Our recorder may overwrite the first record, with a count of what it lost.
                first = min(FRAME_SIZE + int.from_bytes(file.read(8), "little"), common)
                for start in (first if first < common else 0, max(common - _COMPARED_BYTES, first)):
                    file.seek(start)
                    other.seek(start)
                    size = min(_COMPARED_BYTES, common - start)
                    # A download may reserve the whole size, and fill it in later.
                    if not file.read(size).startswith(other.read(size).rstrip(b"\0")):
                        return None
                other.seek(common)
                return other_name if any(other.read(_COMPARED_BYTES)) else name
    except OSError:
        return None
