"""A loss that rises: for a moment, for good, or after a resume."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from mindinsight.core.text import counted
from mindinsight.doctor.jumps import Jump
from mindinsight.doctor.results import Symptom
from mindinsight.doctor.track import Resume
from mindinsight.doctor.trend import Trend
from mindinsight.doctor.vitals import Vitals
from mindinsight.doctor.wording import number, times

_MOST_SPIKES, _NEIGHBOURS = 5, 300
_WIDTH_AFTER_RESUME = 5


def loss_spike(vitals: Vitals, *, excess: float = 6, share: float = 0.25) -> Iterator[Symptom]:
    """It stands `excess` times as high as the noise, and is a `share` of the loss's usual size."""
    if not (loss := vitals.loss):
        return
    spikes: list[Jump] = []
    for jump in sorted(loss.track.jumps, key=lambda one: -one.rise):
        is_large = jump.rise >= share * max(abs(jump.usual), abs(loss.start) / 4)
        is_new = not any(_is_one(loss, jump, other) for other in spikes)
        if (
            is_large
            and is_new
            and jump.rise >= excess * jump.noise
            and _is_rare(loss, jump, excess)
        ):
            spikes.append(jump)
    more = f" There are {counted(len(spikes) - _MOST_SPIKES, 'lower one')} besides."
    for place, jump in enumerate(spikes[:_MOST_SPIKES], 1):
        back = _recovery(loss, jump)
        message = (
            f"{loss.tag} jumps from {number(jump.usual)} to {number(jump.peak)} at step "
            f"{jump.step:,}, and " + (f"is back by step {back:,}." if back else "is not back.")
        )
        yield Symptom(
            "warning",
            message + more * (place == _MOST_SPIKES < len(spikes)),
            "If it is back at once, look at that step's batch. If it takes a while, the weights "
            "were hit: clip the gradients, or lower the learning rate.",
            loss.tag,
            jump.step,
        )


def _is_one(loss: Trend, jump: Jump, higher: Jump) -> bool:
    """Two jumps are one spike if the loss does not come down between them."""
    first, second = sorted((jump, higher))
    back = _recovery(loss, first)
    reach = 8 * loss.track.span / loss.track.count
    return back is None or second.step <= back + reach


def _is_rare(loss: Trend, jump: Jump, excess: float) -> bool:
    """Small batches make a loss whose hardest ones look like spikes, and they come in all sizes."""
    blocks = loss.blocks
    at = int(np.searchsorted(blocks.step, jump.peak_step, "right")) - 1
    near = np.arange(max(at - _NEIGHBOURS, 0), min(at + _NEIGHBOURS, len(blocks.step)))
    back = _recovery(loss, jump) or loss.track.last_step
    near = near[(blocks.step[near] < jump.step) | (blocks.step[near] > back)]
    levels = loss.level[np.searchsorted(loss.starts, near, "right") - 1]
    rises = (blocks.high[near] - levels)[levels < jump.usual + jump.rise / excess]
    lesser = np.count_nonzero((rises > jump.rise / excess) & (rises < jump.rise / 2))
    return lesser <= len(near) / 100


def _recovery(loss: Trend, jump: Jump) -> int | None:
    recent, bar = (
        loss.track.recent,
        jump.usual + max(jump.noise, min(jump.rise / 10, abs(jump.usual))),
    )
    is_recent = jump.step >= recent.step[0]
    steps, values = (
        (recent.step, recent.value) if is_recent else (loss.blocks.step, loss.blocks.mean)
    )
    start = np.searchsorted(steps, jump.peak_step, "right")
    is_back = values[start:] <= bar
    return int(steps[start + is_back.argmax()]) if is_back.any() else None


def loss_divergence(vitals: Vitals, *, share: float = 0.5) -> Iterator[Symptom]:
    """It has given back a `share` of all that it had gained, or of its size."""
    if not (loss := vitals.loss):
        return
    blocks, odd = loss.blocks, loss.track.non_finite
    is_cut_short = bool(odd and odd.is_lasting)
    lasting = float(np.median(blocks.mean[-max(loss.width, 10) :]))
    end = max(loss.track.last, lasting) if is_cut_short else min(loss.end, lasting)
    place = int(loss.level.argmin())
    best = min(loss.best, loss.start)
    noise = max(loss.uncertainty, 0 if not is_cut_short else loss.noise)
    gained, size = loss.start - best, abs(loss.start)
    if end - best <= max(share * max(gained, size / 2), min(8 * noise, 10 * size)):
        return
    if not is_cut_short and loss.track.count < 10:
        return
    is_low = blocks.mean <= best + (min(end - best, size or np.inf)) / 5
    since = int(np.flatnonzero(is_low)[-1]) if is_low.any() else int(loss.starts[place])
    step = int(blocks.step[min(since + 1, len(blocks.step) - 1)])
    above = f", {times(end / loss.start)} its first value" if end > 2 * loss.start > 0 else ""
    yield Symptom(
        "error" if end > loss.start + size else "warning",
        f"{loss.tag} rises from step {step:,} on, from {number(best)} to {number(end)}{above}.",
        "Lower the learning rate, or clip the gradients. If it rises from the very start, check "
        "the loss's sign.",
        loss.tag,
        step,
    )


def resume_jump(vitals: Vitals, *, excess: float = 4, share: float = 0.05) -> Iterator[Symptom]:
    """A few steps' mean is `excess` deviations above those before, and a `share` of the level."""
    for resume in vitals.loss.track.resumes if vitals.loss else ():
        if vitals.loss and (levels := _levels(resume, excess)):
            before, after = levels
            if after - before >= share * max(abs(before), vitals.loss.progress / 4):
                yield _after_resume(vitals.loss, resume.step, before, after)


def _levels(resume: Resume, excess: float) -> tuple[float, float] | None:
    """Before and after, if the second is significantly higher."""
    if len(resume.before) < 3 or not len(resume.after):
        return None
    earlier = resume.before[-max(len(resume.before) // 2, 3) :]
    width = min(_WIDTH_AFTER_RESUME, len(resume.after))
    after = float(np.convolve(resume.after, np.full(width, 1 / width), "valid").max())
    before = float(earlier[-10:].mean())
    noise = float(np.diff(earlier).std()) / 2**0.5
    is_higher = after - before > excess * noise * (1 / width + 0.1) ** 0.5 and after > earlier.max()
    return (before, after) if is_higher else None


def _after_resume(loss: Trend, step: int, before: float, after: float) -> Symptom:
    message = (
        f"The training is resumed at step {step:,}, and {loss.tag} jumps from {number(before)} to "
        f"{number(after)}"
    )
    if after - before >= 0.6 * (loss.start - before) > 0:
        advice = (
            "Check that the checkpoint is loaded, and that no parameter's name is missing in it."
        )
        return Symptom("warning", f"{message}, about where it began.", advice, loss.tag, step)
    advice = (
        "Save and load the optimizer's state, the schedule's position and the loss scale together "
        "with the weights."
    )
    return Symptom("warning", f"{message}.", advice, loss.tag, step)
