"""What a comparison did not cover. A gate passes only if it has no such gap."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from mindinsight.accuracy.diff.results import SECTIONS, CurveDifference, Gap, GapReason, Spread
from mindinsight.accuracy.diff.seeds import LEAST_RUNS
from mindinsight.accuracy.diff.sides import Side
from mindinsight.core.text import counted
from mindinsight.formats.text_logs import Curve
from mindinsight.model.losses import ends_dead
from mindinsight.model.metric_names import is_loss

_MIN_KEPT = 0.75
"""A resume and the epochs' summaries account for a few of a log's values, and not for more."""
_MIN_TIMED = 0.75
"""A median time hardly depends on the last steps, so the shorter training may lack a quarter."""


def _of_curves(reason: GapReason, message: str) -> Gap:
    return Gap(["curves", "worse"], reason, message)


def of_parsing(name: str, curve: Curve, min_coverage: float) -> Iterator[Gap]:
    """The values of a log that are not in its curve."""
    if curve.unparsed:
        lines = counted(curve.unparsed, "line")
        message = f"The value cannot be read as a number in {lines} of {name}."
        yield _of_curves("unparsed", message)
    total = len(curve.step) + curve.dropped
    if len(curve.step) < min(_MIN_KEPT, min_coverage) * total:
        yield _of_curves(
            "left_out",
            f"{curve.dropped:,} of the {total:,} values in {name} have no step, or a later line "
            "has theirs. A pattern with the group `step` can say which step each has.",
        )


def of_last_step(target: Curve, golden: Curve, min_coverage: float) -> Iterator[Gap]:
    """Where batches are logged by epoch, a crash in the last epoch leaves no step missing."""
    ours, theirs = (np.unique(curve.step, return_counts=True)[1] for curve in (target, golden))
    if not len(ours) or not len(theirs) or not np.array_equal(ours[:-1], theirs[:-1]):
        return
    if ours[-1] < theirs[-1] and len(target.step) < min_coverage * len(golden.step):
        message = f"The target has {ours[-1]:,} of the {theirs[-1]:,} values of the last step."
        yield _of_curves("target_short", message)


def of_steps(
    compared: CurveDifference, target: Curve, golden: Curve, min_coverage: float
) -> Iterator[Gap]:
    """The steps that only one side has, and those at which neither has a number."""
    if compared.coverage < min_coverage:
        yield _unpaired(compared, target, golden, min_coverage)
    is_unpaired = ~np.isin(target.step, compared.step)
    unseen = target.step[is_unpaired & ~np.isfinite(target.value)]
    if len(unseen):
        message = f"The target is not finite at step {unseen[0]:,}, which the golden one lacks."
        yield _of_curves("non_finite", message)
    broken = compared.step[~np.isfinite(compared.golden)]
    if len(broken):
        steps = counted(len(broken), "step")
        message = f"The golden curve is not finite in {steps}, first at step {broken[0]:,}."
        yield _of_curves("non_finite", message)
    elif is_loss(compared.golden_tag) and ends_dead(golden.value, golden.value[0]):
        message = "The golden loss drops to exactly 0, which is how Transformers logs a NaN."
        yield _of_curves("non_finite", message)


def _unpaired(compared: CurveDifference, target: Curve, golden: Curve, min_coverage: float) -> Gap:
    total = compared.count + compared.target_only + compared.golden_only
    extent = f"Only {compared.count:,} of {counted(total, 'step')} were compared"
    target_end, golden_end = int(target.step[-1]), int(golden.step[-1]) + compared.shift
    ends = f"the target ends at step {target_end:,}, and the golden one at {golden_end:,}"
    reason: GapReason
    if _ends_before(target, golden_end - target_end):
        reason = "target_short"
    elif _ends_before(golden, target_end - golden_end):
        reason = "golden_short"
    else:
        message = f"{extent}, since the two do not log the same steps."
        return _of_curves("unpaired", message)
    gap = _of_curves(reason, f"{extent}: {ends}.")
    shorter, longer = sorted(end - compared.first_step + 1 for end in (target_end, golden_end))
    if shorter < min(_MIN_TIMED, min_coverage) * longer:
        gap.gates.append("slower")
    return gap


def _ends_before(curve: Curve, missing_steps: int) -> bool:
    """Whether a further point would have been due, at the interval at which it logs."""
    interval = np.median(np.diff(curve.step)) if len(curve.step) > 1 else 1
    return bool(missing_steps >= interval)


def of_verdicts(compared: CurveDifference, spread: Spread | None) -> Iterator[Gap]:
    """What the seeds or the metric's direction leave open."""
    is_close = compared.parting_step is None and compared.ends_worse is False
    if spread and spread.coverage < 1 and not is_close:
        yield _of_curves(
            "seeds",
            f"The target differs from the golden run, and only {spread.coverage:.0%} of the steps "
            f"have the {LEAST_RUNS} finite seeds that a spread needs.",
        )
    if (spread or compared).ends_worse is None:
        yield Gap(
            ["worse"],
            "direction",
            f"The curves end differently, and it is not known whether higher or lower is better "
            f"for {compared.tag}. Set the goal to minimize or maximize.",
        )


def of_sections(target: Side, golden: Side, parts: Mapping[str, Any]) -> Iterator[Gap]:
    """The parts in which there was nothing to compare, and code that no commit holds."""
    for name in SECTIONS:
        if parts[name] and not (parts[name].same or parts[name].changes):
            yield Gap([name], "empty", f"The two have no {name} in common.")
    if parts["tensors"] == []:
        yield Gap(["tensors"], "empty", "Neither checkpoint holds a tensor.")
    for side in (target, golden):
        if parts["code"] and side.code and side.code.get("dirty"):
            message = f"{side.name} ran with uncommitted changes, which were not recorded."
            yield Gap(["code"], "uncommitted", message)
