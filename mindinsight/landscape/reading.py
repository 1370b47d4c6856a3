"""The landscapes that a run holds."""

from __future__ import annotations

import numpy as np

from mindinsight.core.diagnostics import Diagnostic
from mindinsight.core.text import path_text
from mindinsight.model.landscape import Landscape
from mindinsight.model.series import Kind, SeriesKey
from mindinsight.store.run import Run

FINAL = "final"


def landscapes_of(run: Run) -> tuple[dict[str, Landscape], list[Diagnostic]]:
    """By names such as `1-5`, in the training's order. The one without a path is `final`."""
    return run.remembered("landscapes", lambda: _read(run))


def _read(run: Run) -> tuple[dict[str, Landscape], list[Diagnostic]]:
    found, problems = [], []
    for tag in run.tags(Kind.LANDSCAPE):
        history = run.history(key := SeriesKey(Kind.LANDSCAPE, tag))
        for time, one in zip(
            history.current.wall_time, run.contents(key, history.positions.tolist())
        ):
            if flaw := _flaw(one):
                message = f"Skipped the landscape {tag!r}: {flaw}."
                problems.append(Diagnostic(path_text(run.path), None, message))
            else:
                found.append((time, one))
    newest = {_name(one): one for _, one in sorted(found, key=lambda pair: pair[0])}
    return dict(sorted(newest.items(), key=lambda n: (n[0] == FINAL, n[1].intervals))), problems


def _name(landscape: Landscape) -> str:
    numbers = landscape.intervals
    return f"{numbers[0]}-{numbers[-1]}" if numbers else FINAL


def _flaw(landscape: Landscape) -> str:
    x, y, z = landscape.surface
    if x.ndim != 1 or y.ndim != 1 or z.shape != (len(y), len(x)) or min(z.shape) < 2:
        return f"its losses of the shape {z.shape} are no grid over axes of {x.shape} and {y.shape}"
    if not all(np.isfinite(axis).all() and (np.diff(axis) > 0).all() for axis in (x, y)):
        return "its axes do not rise"
    if any(one.shape != (len(landscape.intervals),) for one in landscape.path):
        return f"its path does not have {len(landscape.intervals)} points"
    return ""
