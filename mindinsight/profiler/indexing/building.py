"""Importing one profile into one file of the cache."""

from __future__ import annotations

import os
import shutil
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import astuple
from pathlib import Path

import msgspec
import numpy as np
import psutil

from mindinsight.core.errors import FormatError
from mindinsight.formats.profiles.reading import read_source
from mindinsight.formats.profiles.recording import Recording
from mindinsight.formats.profiles.sources import Source
from mindinsight.formats.profiles.spill import Spill
from mindinsight.model.series import Array
from mindinsight.model.trace import NONE
from mindinsight.profiler import zoom
from mindinsight.profiler.header import HEADER, Header
from mindinsight.profiler.indexing import gaps, lanes, linking, placing, samples, summing
from mindinsight.profiler.indexing.draft import Draft
from mindinsight.profiler.indexing.step_figures import step_figures
from mindinsight.profiler.indexing.steps import find_steps
from mindinsight.store.trace_file import TraceWriter

_READING_SHARE = 0.4
_LINKS = ("parent", "launcher", "cause", "owner", "event", "step", "scope", "stack", "is_backward")


def build(source: Source, target: Path, report: Callable[[float], None]) -> None:
    """The file appears whole or not at all. `report` is given the share that is done."""
    target.parent.mkdir(parents=True, exist_ok=True)
    _remove_leftovers(target.parent)
    with tempfile.TemporaryDirectory(".work", f"{os.getpid()}-", target.parent) as folder:
        partial = Path(folder, "profile")
        with open(partial, "wb") as file, TraceWriter(file) as writer:
            recording, texts = _read(source, Path(folder), writer, report)
            header = _index(Draft(recording), writer, report)
            header.texts = texts
            writer.put(HEADER, msgspec.json.encode(header))
        partial.replace(target)


def _remove_leftovers(folder: Path) -> None:
    """Of imports that were killed."""
    for left in folder.glob("[0-9]*-*.work"):
        if not psutil.pid_exists(int(left.name.partition("-")[0])):
            shutil.rmtree(left, ignore_errors=True)


def _read(
    source: Source, scratch: Path, writer: TraceWriter, report: Callable[[float], None]
) -> tuple[Recording, list[int]]:
    texts: list[int] = []

    def keep(first: int, text: bytes) -> None:
        writer.put(f"events/{len(texts)}", text)
        texts.append(first)

    return recorded(source, scratch, keep, lambda share: report(share * _READING_SHARE)), texts


def recorded(
    source: Source,
    scratch: Path,
    keep: Callable[[int, bytes], None] = lambda *_: None,
    report: Callable[[float], None] = lambda _: None,
) -> Recording:
    """Raises a FormatError if nothing could be read."""
    recording = Recording(Path(source.root), scratch, keep, report)
    read_source(source, recording)
    if recording.is_empty:
        causes = [
            one.message if one.file == source.root else f"{Path(one.file).name}: {one.message}"
            for one in recording.problems.diagnostics[:3]
        ]
        raise FormatError(" ".join(["it holds no events.", *causes]).rstrip("."))
    return recording


def _index(draft: Draft, writer: TraceWriter, report: Callable[[float], None]) -> Header:
    recording, slices = draft.recording, draft.slices
    shares = iter(np.linspace(_READING_SHARE, 1, 7)[1:].tolist())
    placing.place(draft)
    report(next(shares))
    arrows = linking.link(draft)
    samples.pair_changes(draft)
    report(next(shares))
    steps = find_steps(draft)
    figures = step_figures(draft, steps)
    writer.put_table("steps", [figures])
    gaps.add_gaps(draft, steps, figures["compute"] != NONE)
    report(next(shares))
    writer.put_table("sums", summing.slice_sums(draft))
    for by, table in summing.reported_sums(draft).items():
        writer.put_table(f"sums by {by}", [table])
    for name in slices.dtypes.keys() - {*_LINKS, "start", "end", "label", "track"}:
        slices.drop(name)
    report(next(shares))
    rows = lanes.arrange(draft, arrows)
    parts = (slices.records(own, _LINKS) for own in zoom.row_ranges(len(slices)))
    writer.put_table("links", parts)
    writer.put_table("arrows", _placed_arrows(slices, arrows), ("start",))
    report(next(shares))
    levels, blocks = samples.memory_tables(draft)
    counters, series = samples.counter_table(draft, levels)
    for name, table in (
        ("levels", levels),
        ("blocks", blocks),
        ("metrics", samples.metric_table(draft)),
    ):
        writer.put_table(name, [table])
    lines = {"slices": (slices, "label"), "counters": (counters, "value")}
    widths = {
        name: zoom.write_levels(
            writer, name, own, ("row", "start", "end", last), draft.span, recording.scratch
        )
        for name, (own, last) in lines.items()
    }
    used = {track.device for track in draft.tracks}
    return Header(
        recording.format,
        recording.platform,
        recording.rank,
        draft.origin,
        draft.span,
        {number: device for number, device in recording.devices.items() if number in used},
        list(map(astuple, recording.problems.diagnostics)),
        list(draft.tracks),
        rows,
        list(draft.labels),
        list(draft.paths),
        series,
        list(recording.metric_names),
        list(recording.pools),
        recording.pipeline,
        [],
        widths,
    )


def _placed_arrows(slices: Spill, arrows: Spill) -> Iterator[Array]:
    """Each from the start of one slice to the start of another."""
    for name, end in (("start", "source"), ("end", "target")):
        arrows[name] = slices["start"][arrows[end]]
        arrows[f"{end}_row"] = slices["row"][arrows[end]]
    arrows.take(np.argsort(arrows["start"], kind="stable"))
    return map(arrows.records, zoom.row_ranges(len(arrows)))
