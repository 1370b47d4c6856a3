"""A loss of zero, and what the optimizer is given."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from mindinsight.doctor import links
from mindinsight.doctor.results import Symptom
from mindinsight.doctor.trend import noise_of
from mindinsight.doctor.vitals import Vitals
from mindinsight.doctor.wording import number, times
from mindinsight.model.losses import ends_dead


def zero_loss(vitals: Vitals) -> Iterator[Symptom]:
    """It is exactly 0 from the start, or drops there at once, and stays."""
    if not (loss := vitals.loss) or loss.track.last:
        return
    track, since = loss.track, loss.track.constant_since
    values = track.recent.value if since > track.recent.step[0] else track.blocks.mean
    if ends_dead(values, track.first[0]):
        yield Symptom(
            "error",
            f"{loss.tag} is exactly 0 from step {since:,} on, and did not get there by degrees.",
            "The Trainer of Transformers logs 0 in place of a NaN, unless logging_nan_inf_filter "
            "is False. A loss is also 0 where all labels are ignored.",
            loss.tag,
            since,
        )


def zero_learning_rate(vitals: Vitals, *, share: float = 0.05) -> Iterator[Symptom]:
    """It has been 0 for this `share` of the steps."""
    rate = vitals.track("learning_rate", 3)
    groups = (vitals.track_of(*place) for place in vitals.places.get("learning_rate", ()))
    # One group of parameters may be frozen by a rate of 0 while others train.
    if not rate or any(group.count and group.last for group in groups):
        return
    since, peak = rate.constant_since, float(rate.blocks.high.max())
    if (
        np.count_nonzero(rate.recent.step >= since) < 3
        or rate.last_step - since < share * rate.span
    ):
        return
    if peak:
        message = (
            f"{rate.tag} is 0 from step {since:,} on, which is the last "
            f"{(rate.last_step - since) / rate.span:.0%} of the training."
        )
        advice = (
            "The schedule ends before the training does. Check its length, and whether it is "
            "advanced for each batch where it was meant for each epoch."
        )
        yield Symptom("warning", message, advice, rate.tag, since)
    else:
        advice = "Check the schedule, and that no integer division has rounded the rate down."
        yield Symptom("error", f"{rate.tag} is 0 in every step.", advice, rate.tag, since)


def loss_scale_collapse(
    vitals: Vitals, *, least: float = 2, fall: float = 1000
) -> Iterator[Symptom]:
    """The scale has come down to `least`, or by the factor `fall` from its usual level."""
    if not (scale := vitals.track("loss_scale", 3)):
        return
    blocks = scale.blocks
    peak, usual = float(blocks.high.max()), float(np.median(blocks.mean))
    is_spent = scale.last <= least and peak >= 64 * scale.last
    if not (is_spent or usual >= fall * scale.last) or peak <= 0:
        return
    level = usual if usual > 4 * scale.last else peak
    step = int(blocks.step[np.flatnonzero(blocks.high >= level)[-1]])
    yield Symptom(
        "error" if is_spent else "warning",
        f"{scale.tag} falls from {number(level)} at step {step:,} to {number(scale.last)}. Each "
        "fall is a step that was skipped because a gradient was not finite.",
        "No scale helps, so the overflow does not come from scaling. Find the operator that makes "
        "it, and run that in float32, or train in bfloat16.",
        scale.tag,
        step,
        link=links.chart([vitals.run.name], [scale.tag], is_log=True),
    )


def gradients_add_up(vitals: Vitals, *, growth: float = 10) -> Iterator[Symptom]:
    """The norm rises by `growth` and is smooth, since a sum hardly feels the next batch."""
    norm, loss = vitals.track("gradient_norm", 20), vitals.track("loss", 20)
    if not (norm and loss and vitals.must_fall) or min(norm.least, loss.least) <= 0:
        return
    first, usual = float(norm.first[0]), float(np.median(norm.first))
    roughness = noise_of(np.log(norm.first))
    if usual >= growth * first and roughness < noise_of(np.log(loss.first)) / 3:
        yield Symptom(
            "warning",
            f"{norm.tag} rises to {times(usual / first)} its first value and is far smoother than "
            "the loss, as a running sum of gradients is.",
            "Check that the gradients are cleared in each step, as by optimizer.zero_grad().",
            norm.tag,
            norm.first_step,
        )


def learning_rate_rise(vitals: Vitals, trouble: int, *, factor: float = 2) -> Iterator[Symptom]:
    """No fault by itself. It is told if the rate rose by this `factor` just before a blow-up."""
    if not (rate := vitals.track("learning_rate", 3)):
        return
    blocks, reach = rate.blocks, max(rate.span // 10, 1)
    before = blocks.part((blocks.step <= trouble) & (blocks.step >= trouble - 2 * reach))
    if len(before.step) < 2:
        return
    top = int(before.high.argmax())
    low = top - int(before.mean[top::-1].argmin())
    peak, base = float(before.high[top]), float(before.mean[low])
    if peak < factor * base or peak <= 0 or before.high_step[top] < trouble - reach:
        return
    later = blocks.part(blocks.step > trouble)
    goes_on = len(later.step) and later.high[: max(len(before.step) // 4, 1)].max() > 1.05 * peak
    step = int(before.step[low])
    message = (
        f"{rate.tag} rises from {number(base)} at step {step:,} to {number(peak)} at step "
        f"{before.high_step[top]:,}"
    )
    message += f", and on to {number(later.high.max())}." if goes_on else ", where it peaks."
    advice = "Check the schedule. Try a lower peak, or a longer warm-up."
    yield Symptom("info", message, advice, rate.tag, step)
