"""Indexing a folder for a command, with a progress bar when that takes a while."""

from __future__ import annotations

from mindinsight.cli.output import Failure, warn
from mindinsight.core.progress import progress_bar
from mindinsight.core.text import counted, path_text
from mindinsight.formats.event_names import ON_DEMAND
from mindinsight.store.discovery import PATTERNS
from mindinsight.store.store import Store


def load(store: Store) -> None:
    with progress_bar("Indexing", sum(run.size for run in store.runs.values())) as report:
        store.load(lambda state: report(state.bytes_done / max(state.bytes, 1)))


def nothing_found(store: Store) -> str:
    """Say what was looked for, and where."""
    return (
        f"There are no event files in {path_text(store.base_dir)}. Searched "
        f"{counted(store.folders_searched, 'folder')} for {' and '.join(PATTERNS)}."
    )


def report_problems(store: Store, is_printed: bool = False) -> None:
    """Warn of the diagnostics unless they are printed elsewhere. Fail if nothing was readable."""
    diagnostics = store.all_diagnostics()
    snapshots = [run.snapshot for run in store.runs.values()]
    files = [file for snapshot in snapshots for file in snapshot.files]
    has_document = any(not one.problem for s in snapshots for one in s.documents.values())
    has_document = has_document or any(
        file.name.dialect in ON_DEMAND
        for run in store.runs.values()
        for file in run.listing.values()
    )
    # A file that is still empty has no diagnostic, and is as readable as any.
    if not has_document and not any(file.segments or not file.diagnostics() for file in files):
        for diagnostic in diagnostics[:-1]:
            warn(diagnostic)
        raise Failure(str(diagnostics[-1]) if diagnostics else nothing_found(store), 2)
    if not is_printed:
        for diagnostic in diagnostics:
            warn(diagnostic)
