"""Dividing a folder's files among its trainings, and naming the run of each."""

from __future__ import annotations

import time
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from mindinsight.core.diagnostics import Diagnostic
from mindinsight.core.text import path_text
from mindinsight.formats.event_names import HPARAMS_FILE, Dialect
from mindinsight.store.discovery import EventFile
from mindinsight.store.documents import Document
from mindinsight.store.event_index import EventIndex
from mindinsight.store.launches import launches_of
from mindinsight.store.snapshot import Snapshot
from mindinsight.store.trainings import Training, trainings_of, written_together


class RunPart(NamedTuple):
    """What belongs to one run of a folder."""

    name: str
    snapshot: Snapshot
    listing: Mapping[str, EventFile]


def divided(
    folder_name: str,
    folder: Path,
    files: Mapping[str, EventIndex],
    documents: Mapping[Dialect, Document],
    listing: Mapping[str, EventFile],
) -> list[RunPart]:
    """The latest training comes last. It has the folder's name, and all that names no training."""
    trainings = trainings_of(launches_of(folder, files.values()))
    *earlier, latest = trainings
    if not earlier:
        return [RunPart(folder_name, Snapshot(latest.files, documents, latest.resumes), listing)]

    owners = dict.fromkeys(listing, latest)
    names = {file: name for name, file in files.items()}
    owners.update({names[file]: training for training in earlier for file in training.files})
    if HPARAMS_FILE in listing and any(launch.hyperparameters for launch in latest.launches):
        # Lightning never replaces this file, so it tells of the first training.
        owners[HPARAMS_FILE] = min(trainings, key=_start)
    listings: dict[Training, dict[str, EventFile]] = {training: {} for training in trainings}
    for name, training in owners.items():
        listings[training][name] = listing[name]

    suffixes, notes = _suffixes(trainings), _notes(folder, trainings)
    parts = []
    for training, own_listing in listings.items():
        dialects = {file.name.dialect for file in own_listing.values()}
        own_documents = {dialect: documents[dialect] for dialect in dialects & documents.keys()}
        snapshot = Snapshot(
            training.files, own_documents, training.resumes, notes.get(training, ())
        )
        name = folder_name if training is latest else f"{folder_name}@{suffixes[training]}"
        parts.append(RunPart(name, snapshot, own_listing))
    return parts


def _start(training: Training) -> tuple[int, float, Path]:
    file = training.launches[0].file
    return file.name.created, file.first_wall_time, file.path


def _suffixes(trainings: Sequence[Training]) -> dict[Training, str]:
    """The time in the first file's name, in UTC. It is the same on every machine, and for good."""
    suffixes, seen = {}, Counter[str]()
    for training in sorted(trainings, key=_start):
        stamp = time.strftime("%Y%m%d-%H%M%S", time.gmtime(_start(training)[0]))
        seen[stamp] += 1
        suffixes[training] = stamp if seen[stamp] == 1 else f"{stamp}-{seen[stamp]}"
    return suffixes


def _notes(folder: Path, trainings: Sequence[Training]) -> dict[Training, tuple[Diagnostic]]:
    notes = {}
    for group in written_together(trainings):
        message = (
            f"{len(group):,} writers recorded the same tags in this folder at the same time, so "
            "each is shown as a separate run. If they are the ranks of one job, let only rank 0 "
            "write, or give each rank a folder of its own."
        )
        notes.update(dict.fromkeys(group, (Diagnostic(path_text(folder), None, message),)))
    return notes
