"""One step of the target against one golden step."""

from __future__ import annotations

from collections.abc import Sequence

from mindinsight.accuracy.comparison.detours import merged
from mindinsight.accuracy.comparison.estimates import figures_in
from mindinsight.accuracy.comparison.explaining import divergence
from mindinsight.accuracy.comparison.judging import History, Judge, Noise, Ruling
from mindinsight.accuracy.comparison.pairing import Pairing
from mindinsight.accuracy.comparison.results import (
    CallPair,
    Compared,
    StepOutcome,
    TensorVerdict,
    Verdict,
)
from mindinsight.model.dump import Value

_GRAVEST: tuple[Verdict, ...] = ("makes", "passes", "equivalent", "rounding", "equal", "unjudged")


def noise_of(pairing: Pairing) -> Noise:
    """`pairing` has a second golden run as its target."""
    return {
        (match.golden.name, link.side, link.golden.slot): link.distance.error
        for match, links in zip(pairing.matches, pairing.links)
        for link in links
        if match.golden
    }


def compare_step(
    pairing: Pairing, noise: Noise, history: History
) -> tuple[StepOutcome, list[CallPair]]:
    target, golden = (step.frame for step in pairing.steps)
    before, judge = history.pairing, Judge(pairing, noise, history)
    pairs, first = _pairs(pairing, judge), divergence(pairing, judge.rulings, before)
    verdicts = [pair.verdict for pair in pairs]
    wanted = [pair for pair in pairs if pair.golden_name is not None]
    covered = sum(pair.verdict not in ("missing", "unjudged") for pair in wanted)
    is_whole = covered == len(wanted) > 0
    outcome = StepOutcome(
        target.step,
        target.rank,
        golden.step,
        golden.rank,
        "differs" if first or "passes" in verdicts else "same" if is_whole else "incomplete",
        len(wanted),
        covered,
        verdicts.count("extra"),
        first,
    )
    return outcome, pairs


def _pairs(pairing: Pairing, judge: Judge) -> list[CallPair]:
    flows = pairing.target, pairing.golden
    ours, theirs = (merged(pairing, *own, judge.equivalent) for own in (flows, flows[::-1]))
    places: list[dict[str | None, int]] = [
        {call.name: at for at, call in enumerate(flow.frame.calls)} for flow in flows
    ]
    pairs = []
    for (target, golden, _), rulings in zip(pairing.matches, judge.rulings):
        call = target or golden
        assert call
        if target and golden:
            has_nothing = bool(target.forward) or not (golden.outputs or golden.inputs)
            verdict = _verdict(rulings) if rulings else "merged" if has_nothing else "unjudged"
        else:
            is_merged = call.name in (ours if target else theirs)
            verdict = "merged" if is_merged else "extra" if target else "missing"
        worst = max(_deciding(rulings), key=_nearness, default=None)
        pairs.append(
            CallPair(
                name := target.name if target else None,
                golden_name := golden.name if golden else None,
                places[0].get(name),
                places[1].get(golden_name),
                call.type,
                call.phase,
                verdict,
                worst and worst.link.distance.error,
                worst and worst.allowed,
                list(map(_tensor_pair, rulings)),
            )
        )
    return pairs


def _deciding(rulings: Sequence[Ruling]) -> Sequence[Ruling]:
    """The outputs, unless only an input is wrong."""
    wrong = [one for one in rulings if one.verdict == "makes"] or rulings
    return [one for one in wrong if one.link.side == "output"] or wrong


def _verdict(rulings: Sequence[Ruling]) -> Verdict:
    return min((one.verdict for one in _deciding(rulings)), key=_GRAVEST.index)


def _nearness(ruling: Ruling) -> tuple[int, float, float]:
    error = ruling.link.distance.error
    share = error / ruling.allowed if 0 < ruling.allowed < float("inf") else 0
    return -_GRAVEST.index(ruling.verdict), share, error


def _tensor_pair(ruling: Ruling) -> TensorVerdict:
    side, target, golden, distance = ruling.link
    return TensorVerdict(
        side,
        _compared(target),
        _compared(golden),
        distance.basis,
        None if distance.basis == "none" else distance.error,
        ruling.allowed,
        ruling.verdict,
        distance.metrics,
        None if distance.axes is None else list(distance.axes),
    )


def _compared(value: Value) -> Compared:
    own, is_stored = figures_in(value), value.stored is not None
    figures = own.max, own.min, own.mean, own.norm, own.checksum
    return Compared(value.slot, value.dtype, list(value.shape), is_stored, own.is_finite, *figures)
