"""Does a script give what its source gives?"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

import numpy as np

from mindinsight.converter.checking.locating import CONVERTED, SOURCE, locate
from mindinsight.converter.checking.processes import RunError, apart
from mindinsight.converter.checking.reference import outputs_of
from mindinsight.converter.models.source import Feeds, Source
from mindinsight.converter.script.classes import Plan
from mindinsight.core.links import tab_link
from mindinsight.frameworks.mindspore_scripts import run_script
from mindinsight.model.series import Array

TOLERANCE, _HALF_TOLERANCE = 1e-4, 1e-2
MODES = ("PyNative", "graph")


@dataclass(frozen=True)
class Trial:
    """`error` is the largest of an output, as a share of that one's largest magnitude."""

    mode: str
    shapes: list[tuple[int, ...]]
    error: float
    failure: str = ""


@dataclass
class Verification:
    """The `verdict` is `unchecked` if the source could not be run, and then `message` says why.

    If it `differs`, `first_layer` is where, and `link` shows that in a server for the `dumps`.
    """

    verdict: Literal["same", "differs", "unchecked"]
    message: str
    against: str = ""
    trials: list[Trial] = field(default_factory=list)
    first_layer: str | None = None
    dumps: Path | None = None
    link: str | None = None

    @property
    def error(self) -> float | None:
        return max((one.error for one in self.trials), default=None)


def error_of(found: Sequence[Array], expected: Sequence[Array]) -> float:
    """Infinite if the shapes differ, or the places of what is not finite."""
    errors = [0.0 if len(found) == len(expected) else np.inf]
    for ours, theirs in zip(found, expected):
        ours, theirs = np.asarray(ours, np.float64), np.asarray(theirs, np.float64)
        finite = np.isfinite(theirs)
        if ours.shape != theirs.shape or not np.array_equal(
            ours[~finite], theirs[~finite], equal_nan=True
        ):
            return np.inf
        scale = np.abs(theirs[finite]).max(initial=0) or 1
        errors.append(
            np.nan_to_num(np.abs(ours[finite] - theirs[finite]), nan=np.inf).max(initial=0) / scale
        )
    return float(max(errors))


def tolerance_for(outputs: Sequence[Array]) -> float:
    return _HALF_TOLERANCE if any(one.dtype == np.float16 for one in outputs) else TOLERANCE


def verify(
    source: Source,
    plan: Plan,
    files: Sequence[Path],
    batches: list[Feeds],
    dumps: Path,
    sample: Path,
) -> Verification:
    """`files` are the script and its checkpoints. `sample` gets a batch and its outputs."""
    script, *checkpoints = (one.resolve() for one in files)
    try:
        expected = outputs_of(source, batches)
    except RunError as error:
        expected = [str(error)]
    if isinstance(first := expected[0], str) or not all(
        np.isfinite(one).any() for one in first if np.size(one)
    ):
        cause = f"fails ({first})" if isinstance(first, str) else "gives no finite number"
        return Verification(
            "unchecked", f"The source {cause}. Give inputs that suit it, with --shape or --inputs."
        )
    # A source that takes no other batch size says nothing against the script.
    pairs = [
        (list(feeds.values()), one)
        for feeds, one in zip(batches, expected)
        if not isinstance(one, str)
    ]
    save_sample(sample, pairs[0][0], first)
    try:
        results = apart(run_script, script, checkpoints, [inputs for inputs, _ in pairs], MODES)
    except RunError as error:
        return Verification("differs", f"The script cannot be run: {error}.", source.runner)
    trials = [
        _trial(mode, found, *pair) for mode in MODES for found, pair in zip(results[mode], pairs)
    ]
    worst = max(trials, key=lambda one: one.error)
    told = f"The largest error is {worst.error:.2g} of the output's scale, against {source.runner}."
    if worst.error <= tolerance_for(first):
        return Verification("same", told, source.runner, trials)
    place = f"In {worst.mode} mode, on {' and '.join(map(str, worst.shapes))}"
    told = (
        f"{place}, the script fails with {worst.failure.rstrip('.')}."
        if worst.failure
        else f"{told} {place}."
    )
    result = Verification("differs", told, source.runner, trials)
    if worst.mode == MODES[0]:
        feeds = dict(zip(batches[0], pairs[trials.index(worst)][0]))
        _add_place(result, source, plan, script, checkpoints, feeds, dumps)
    return result


def _trial(mode: str, found: Any, inputs: list[Array], expected: list[Array]) -> Trial:
    shapes = [one.shape for one in inputs]
    return (
        Trial(mode, shapes, np.inf, found)
        if isinstance(found, str)
        else Trial(mode, shapes, error_of(found, expected))
    )


def _add_place(
    result: Verification,
    source: Source,
    plan: Plan,
    script: Path,
    checkpoints: list[Path],
    feeds: Feeds,
    dumps: Path,
) -> None:
    try:
        divergence = locate(source, plan, script, checkpoints, feeds, dumps)
    except RunError as error:
        result.message += f" The layers could not be compared: {error}."
        return
    if divergence:
        result.first_layer = divergence.name
        result.message += f" {divergence.message}"
    else:
        result.message += " No layer adds more than rounding explains."
    result.dumps, at = dumps, divergence and divergence.position
    result.link = tab_link("accuracy", target=CONVERTED, golden=SOURCE, display="graphs", at=at)


def save_sample(path: Path, inputs: Sequence[Array], outputs: Sequence[Array]) -> None:
    sides = {"input": inputs, "output": outputs}
    np.savez(
        path, **{f"{side}_{n}": one for side, own in sides.items() for n, one in enumerate(own)}
    )
