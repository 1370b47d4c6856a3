"""Having a Dask cluster index event files. What it sends back is adopted like any cached index."""

from __future__ import annotations

import tempfile
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from mindinsight.core.workers import mapped
from mindinsight.formats.event_names import UNINDEXED, EventName
from mindinsight.store.cache import Cache
from mindinsight.store.event_index import EventIndex, updated
from mindinsight.store.folder import Folder

# A smaller file is read here in less time than it takes to ask. A larger one's index is too big
# for one message.
_SIZES = range(64 << 10, 2 << 30)


def index_elsewhere(folders: Iterable[Folder], cache: Cache, scheduler: str) -> None:
    """Only the files that have no index yet. What a worker cannot read is left for us."""
    files = [
        (folder.path / name, file.name)
        for folder in folders
        for name, file in folder.listing.items()
        if file.name.dialect not in UNINDEXED and file.size in _SIZES and not folder.is_loaded
    ]
    files = [file for file in files if not cache.path_for(file[0]).exists()]
    for place, content in mapped(_indexed, files, scheduler):
        path = cache.path_for(files[place][0])
        with cache.locked(path) as is_writable, suppress(OSError):
            if is_writable and isinstance(content, bytes) and not path.exists():
                path.touch(0o600)
                path.write_bytes(content)


def _indexed(file: tuple[Path, EventName]) -> bytes | None:
    with tempfile.TemporaryDirectory() as workspace:
        cache = Cache(Path(workspace), 0)
        updated(EventIndex(*file), cache)
        path = cache.path_for(file[0])
        return path.read_bytes() if path.exists() else None
