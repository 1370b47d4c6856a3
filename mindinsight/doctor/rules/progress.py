"""Whether the training learns, and whether that carries over to new data."""

from __future__ import annotations

import math
from collections.abc import Iterator

import numpy as np

from mindinsight.doctor import links, roles
from mindinsight.doctor.results import Symptom
from mindinsight.doctor.track import Track
from mindinsight.doctor.trend import Trend, noise_of
from mindinsight.doctor.vitals import Vitals
from mindinsight.doctor.wording import number
from mindinsight.model.series import Floats, Integers

_USUAL_CLASSES = (2, 10, 100, 1000)
_LEAST_POINTS, _LEAST_EPOCHS = 20, 10


def _is_long(loss: Trend, steps: float) -> bool:
    if "epoch" in roles.words(loss.tag).split():
        return loss.track.count >= _LEAST_EPOCHS
    return loss.track.count >= _LEAST_POINTS and loss.track.span >= steps


def _is_whole(loss: Trend) -> bool:
    """A log that begins late in a training has not seen the loss fall."""
    return loss.track.first_step <= max(loss.track.span / 5, 1)


def _is_warming_up(vitals: Vitals) -> bool:
    rate = vitals.track("learning_rate", 3)
    return bool(
        rate
        and rate.last >= rate.blocks.high.max()
        and rate.last > 1.5 * rate.first[0]
        and rate.constant_since == rate.last_step
    )


def _guessed_classes(loss: Trend) -> int | None:
    """The number of classes among which guessing gives the loss of the second half."""
    late = loss.level[len(loss.level) // 2 :]
    fits = (n for n in _USUAL_CLASSES if np.abs(late / math.log(n) - 1).max() < 0.006)
    return next(fits, None)


def no_learning(vitals: Vitals, *, fall: float = 0.03, steps: float = 100) -> Iterator[Symptom]:
    """In at least so many `steps`, the loss falls by less than the share `fall`."""
    loss = vitals.loss
    if not (loss and _is_long(loss, steps) and _is_whole(loss)) or _is_warming_up(vitals):
        return
    quarter = max(len(loss.level) // 4, 1)
    late = float(np.median(loss.level[-quarter:]))
    classes, began = _guessed_classes(loss), max(loss.start, float(loss.level[0]))
    margin = fall * abs(began)
    has_dipped = began - loss.best > 2 * margin + 6 * loss.uncertainty
    if classes is None and (began - late > margin or has_dipped or not began):
        return
    message = (
        f"{loss.tag} does not fall: it is {number(began)} at first, and {number(late)} after "
        f"{loss.track.span:,} steps."
        if began - late <= margin
        else f"{loss.tag} gets no lower than {number(late)} in {loss.track.span:,} steps."
    )
    message += f" Guessing among {classes:,} classes gives the same." if classes else ""
    advice = (
        "Try to fit a single batch. If that fails, check the learning rate, and that the optimizer "
        "has the weights. If it works, check that the labels belong to the inputs."
    )
    yield Symptom("warning", message, advice, loss.tag)


def no_generalisation(vitals: Vitals, *, fall: float = 0.03) -> Iterator[Symptom]:
    """The validation's loss is never lower, by the share `fall`, than the training's began."""
    loss, held_out = vitals.loss, vitals.track("validation_loss", 5)
    if not (loss and held_out and _is_long(loss, 100) and _is_whole(loss)):
        return
    first = float(held_out.first[0])
    is_alike = 0 < 0.9 * first <= loss.start
    is_stuck = held_out.least >= (1 - fall) * max(loss.start, first)
    if is_alike and is_stuck and loss.end < loss.start and not _is_warming_up(vitals):
        message = (
            f"never gets better than the training began: its best is {number(held_out.least)}. "
            f"Meanwhile the training's {loss.tag} falls from {number(loss.start)} to "
            f"{number(loss.end)}."
        )
        advice = (
            "Nothing that is learnt carries over. Check that the labels belong to the inputs, and "
            "that both sets are prepared alike."
        )
        yield _of_validation(vitals, "validation_loss", loss, message, advice, None)


def _of_validation(
    vitals: Vitals, role: roles.Role, loss: Trend, message: str, advice: str, step: int | None
) -> Symptom:
    """The message gets the series' name before it, and the link shows it beside the loss."""
    place = vitals.place(role)
    assert place
    run, tag = place
    name = tag if run is vitals.run else f"{tag} of {run.name}"
    link = links.chart([*{vitals.run.name: 0, run.name: 0}], [*{loss.tag: 0, tag: 0}])
    return Symptom("warning", f"{name} {message}", advice, tag, step, link=link)


def plateau(vitals: Vitals, *, share: float = 0.5, fall: float = 0.01) -> Iterator[Symptom]:
    """For a `share` of the steps, the loss falls by less than the share `fall`."""
    if not ((loss := vitals.loss) and _is_long(loss, 100)) or _is_warming_up(vitals):
        return
    late = float(np.median(loss.level[-max(len(loss.level) // 5, 1) :]))
    if abs(late) < 0.05 * abs(loss.start):  # There is nothing left to gain.
        return
    margin = max(fall * abs(late), loss.uncertainty)
    since = int((loss.level <= late + margin).argmax())
    rest = loss.level[since:]
    if len(rest) < max(share * len(loss.level), 4) or rest.max() > late + 6 * margin:
        return
    earlier, later = (float(half.mean()) for half in np.array_split(rest, 2))
    if earlier - later <= fall * abs(late) and loss.uncertainty < 5 * fall * abs(late):
        step = int(loss.step[since])
        yield Symptom(
            "info",
            f"{loss.tag} has stayed at about {number(late)} since step {step:,}, which is "
            f"{len(rest) / len(loss.level):.0%} of the training.",
            "If that is good enough, stop earlier. If not, lower the learning rate there, or give "
            "the model more capacity.",
            loss.tag,
            step,
        )


def double_softmax(vitals: Vitals) -> Iterator[Symptom]:
    """Probabilities taken for logits give a loss from ln C down to ln(1 + (C − 1) / e)."""
    loss = vitals.loss
    if not loss or loss.track.count < _LEAST_POINTS or not 0.6 < loss.track.first[0] < 4.7:
        return
    classes = round(math.exp(loss.track.first[0]))
    floor = math.log(1 + (classes - 1) / math.e)
    room, first = math.log(classes) - floor, loss.track.first[:8]
    late = loss.level[-max(len(loss.level) // 4, 1) :]
    is_bounded = -1e-3 <= loss.track.least - floor <= 0.03 * room and late.max() - floor <= room / 4
    # Two softmaxes also leave an untrained network with nearly the same loss for every batch.
    if is_bounded and abs(first[0] - math.log(classes)) <= 0.02 and noise_of(first) <= 0.01:
        yield Symptom(
            "warning",
            f"{loss.tag} begins at ln {classes}, comes down to {loss.track.least:.3f}, and never "
            f"passes {floor:.3f}. That is the least that the cross-entropy of {classes} classes "
            "can be if it is given probabilities.",
            "The loss applies a softmax itself. Remove the one at the end of the network.",
            loss.tag,
        )


def overfitting(vitals: Vitals, *, rise: float = 0.15, drop: float = 0.03) -> Iterator[Symptom]:
    """The validation's loss has risen by the share `rise`, or else its score dropped by `drop`."""
    role: roles.Role = "validation_loss" if vitals.place("validation_loss") else "validation_score"
    loss, held_out = vitals.loss, vitals.track(role, 5)
    if not (loss and held_out):
        return
    sign, limit = (1, rise) if role == "validation_loss" else (-1, drop)
    steps, values = _steadied(held_out, sign)
    best = int(values.argmin())
    late = values[max(best + 1, len(values) - max(len(values) // 10, 2)) :]
    if len(late) < 2:
        return
    worse = float(late.min() - values[best])
    floor = max(
        limit * abs(values[best]), 3 * noise_of(held_out.blocks.mean), 0.02 * abs(values[0])
    )
    then, now = np.interp(steps[[best, -1]], loss.step, loss.level)
    if worse < floor or now > then - max(0.05 * abs(then), 2 * loss.uncertainty):
        return
    step = int(steps[best])
    message = (
        f"is best at step {step:,}, with {number(sign * values[best])}, and ends at "
        f"{number(held_out.last)}. Meanwhile the training's {loss.tag} falls from {number(then)} "
        f"to {number(now)}."
    )
    advice = (
        "Keep the checkpoint of that step. More data, augmentation, weight decay or dropout "
        "put it off."
    )
    yield _of_validation(vitals, role, loss, message, advice, step)


def _steadied(track: Track, sign: int) -> tuple[Integers, Floats]:
    """One lucky evaluation is not the best."""
    blocks = track.blocks
    if len(blocks.step) > 60:
        return (trend := Trend(track)).step, sign * trend.level
    padded = np.pad(blocks.mean, 1, "edge")
    return blocks.step, sign * np.median([padded[:-2], blocks.mean, padded[2:]], axis=0)
