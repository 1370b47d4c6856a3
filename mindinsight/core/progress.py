"""A progress bar on standard error, if that is a terminal."""

from __future__ import annotations

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

Report = Callable[[float], None]
"""Takes the share that is done."""

_REFRESH_SECONDS = 0.1


@contextmanager
def progress_bar(title: str, size: int | None = None) -> Iterator[Report]:
    """`size` is in bytes."""
    if not sys.stderr.isatty():
        yield lambda _: None
        return
    from rich import progress  # Slow to import, and of no use in a pipe.
    from rich.console import Console

    amount = progress.TaskProgressColumn() if size is None else progress.DownloadColumn()
    columns, total = (progress.TextColumn(title), progress.BarColumn(), amount), size or 1
    # Without a thread that refreshes it, this process can be copied for workers.
    console, due = Console(stderr=True), 0.0
    with progress.Progress(*columns, console=console, transient=True, auto_refresh=False) as bar:
        task = bar.add_task("", total=total, visible=False)

        def report(share: float) -> None:
            nonlocal due
            if time.monotonic() >= due:
                due = time.monotonic() + _REFRESH_SECONDS
                bar.update(task, completed=share * total, visible=True, refresh=True)

        yield report


@contextmanager
def reporting(title: str, report: Report | None) -> Iterator[Report]:
    """The caller's own function, or else a bar."""
    if report:
        yield report
        return
    with progress_bar(title) as bar:
        yield bar
