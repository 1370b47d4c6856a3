"""Comparing 2 GB of msprobe's tensors, beside msprobe. As a script, it makes one of the dumps."""

from __future__ import annotations

import statistics
import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks import data
from benchmarks.report import Result
from benchmarks.tools import measured
from tests.support.environments import msprobe
from tests.support.processes import ROOT, checked

_SIDES, _BYTES_A_SIDE, _ROUNDS = ("target", "golden"), 10**9, 3


def _size(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.rglob("*.pt"))


def _dump(folder: Path) -> None:
    """The target's weights differ in their last digit, so that hardly any tensor is identical."""
    import torch
    from msprobe.pytorch import PrecisionDebugger

    from benchmarks.captured import training

    network, step = training("Transformer")
    for weight in network.parameters() if folder.name == "target" else ():
        weight.data = torch.nextafter(weight.data, torch.randn_like(weight))
    debugger = PrecisionDebugger(task="tensor", dump_path=str(folder), level="L1")
    while _size(folder) < _BYTES_A_SIDE:
        debugger.start(network)
        step()
        debugger.stop()
        debugger.step()


def comparison(scratch: Path) -> Iterator[Result]:
    """Both read the same files from the page cache, and write their table as CSV."""
    target, golden = folders = [data.FOLDER / "compared" / side for side in _SIDES]
    for folder in folders:
        if _size(folder) < _BYTES_A_SIDE:
            checked(folder, command=(msprobe(), "-m", __name__), cwd=ROOT)
        for path in folder.rglob("*.pt"):
            data.read_through(path)
    paths = "-tp", target, "-gp", golden, "-o", scratch / "rows"
    ours = [
        measured(
            sys.executable, "-m", "mindinsight", "compare", *paths, "--workspace", scratch / str(n)
        )
        for n in range(_ROUNDS)
    ]
    command = msprobe().with_name("msprobe"), "compare", "-o", scratch / "theirs"
    peer = sum(  # It takes one step at a time.
        measured(*command, "-tp", step, "-gp", golden / step.name)[0] for step in target.iterdir()
    )
    title = f"Comparing {sum(map(_size, folders)) / 1e9:.1f} GB of tensors"
    yield Result(f"{title}, empty cache", "s", statistics.median(one[0] for one in ours), peer, 10)
    yield Result(f"{title}, peak memory", "MB", max(one[1] for one in ours), limit=1000)


if __name__ == "__main__":
    _dump(Path(sys.argv[1]))
