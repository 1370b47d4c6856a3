"""Large Kineto traces: a real one of five DDP steps on a V100, repeated later and later in time."""

from __future__ import annotations

import gzip
import re
from pathlib import Path

import click

from benchmarks.data import FOLDER
from tests.support.processes import ROOT

_REAL = ROOT.parent / "shared/data/kineto"
_SHIFTS = {b"ts": 500_000, b"correlation": 10**6, b"External id": 10**6, b"id": 10**6, b"#": 5}
_NUMBER = re.compile(rb'(?:(?<=")(ts|correlation|External id|id)": ?|(?<=ProfilerStep)(#))(\d+)')


def _real(case: str) -> bytes:
    if not _REAL.is_dir():
        raise click.ClickException(f"This benchmark repeats real traces from {_REAL}.")
    return gzip.decompress(next((_REAL / case).rglob("*.gz")).read_bytes())


def ranks(count: int, case: str) -> Path:
    """Each rank has the same real trace of NCCL on an A100. It is kept for the next run."""
    if not (folder := FOLDER / f"{Path(case).name}-{count}").exists():
        (partial := folder.with_suffix(".partial")).mkdir(parents=True, exist_ok=True)
        text = re.sub(rb'"world_size": ?\d+', b'"world_size": %d' % count, _real(case), count=1)
        for rank in range(count):
            own = re.sub(rb'"rank": ?\d+', b'"rank": %d' % rank, text, count=1)
            (partial / f"rank{rank}.pt.trace.json").write_bytes(own)
        partial.replace(folder)
    return folder


def kineto(megabytes: int) -> Path:
    """The only file in its folder. It is kept for the next run."""
    path = FOLDER / f"kineto-{megabytes}" / "rank0.pt.trace.json"
    if path.exists():
        return path
    text = _real("ddp-ns-resolution")
    first = text.index(b"[", text.index(b'"traceEvents"')) + 1
    last = text.rindex(b"{", first, text.index(b'"process_name"'))
    events = text[first:last].replace(b"%", b"%%")
    numbers = [(int(found[3]), _SHIFTS[found[1] or found[2]]) for found in _NUMBER.finditer(events)]
    template = _NUMBER.sub(lambda found: found[0][: -len(found[3])] + b"%d", events)
    path.parent.mkdir(parents=True, exist_ok=True)
    with open(partial := path.with_suffix(".partial"), "wb") as file:
        file.write(text[:first])
        for copy in range(max(round(megabytes * 1e6 / len(events)), 1)):
            file.write(template % tuple(value + copy * shift for value, shift in numbers))
        file.write(text[last:])
    partial.replace(path)
    return path
