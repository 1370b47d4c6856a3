"""The findings about a job."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from mindinsight.cluster.communication import group_names, links
from mindinsight.cluster.job import Span, runs_text
from mindinsight.cluster.matching import each
from mindinsight.cluster.pipeline import stages
from mindinsight.cluster.results import Straggler
from mindinsight.cluster.stragglers import Inquiry
from mindinsight.core.findings import Finding, Severity
from mindinsight.core.text import counted, duration_text, size_text
from mindinsight.model.series import Array

_WARNING_SHARE = 0.03
_SMALL_BYTES, _SMALL_SHARE, _SMALL_TIME = 10**6, 0.2, 0.02
_EXPOSED, _UNBALANCED = 0.1, 1.15
_FEWEST_STEPS, _HIDDEN, _WAITING = 3, 0.7, 0.1
_CAUSES = {
    "input": (
        "it waits {} longer for its input than its peers",
        "Look at its loader: its share of the data, the disk that it reads, and its workers.",
    ),
    "host": (
        "its host spends {} more than its peers' on other things than computing",
        "Look for what only this process does, such as logging, saving or collecting garbage, and "
        "for other programs on its cores.",
    ),
    "device": (
        "it takes {} longer than its peers for the same kernels",
        "Check its device's clock, temperature and power limit, and what else uses it.",
    ),
    "work": (
        "it computes {} longer than its peers, with more or larger kernels",
        "Balance the work: the lengths of its samples, its experts, or the layers of its stage.",
    ),
    "link": (
        "its transfers take {} longer than their like",
        "Check its network card, its cable and the switch that it is on.",
    ),
}


def findings(inquiry: Inquiry) -> list[Finding]:
    """The one with the most to win comes first."""
    span = inquiry.span
    found = [_straggler(span, one) for one in inquiry.stragglers()]
    found += [*_slow_links(inquiry), *_small_packets(span), *_retransmission(span), *_exposed(span)]
    found += [*_unbalanced(span), *_uncompared(span)]
    found += [] if inquiry.verdicts else _unexplained(span)
    return sorted(
        found,
        key=lambda one: (one.severity == "info", one.rule != "straggler", -(one.gain_ns or 0)),
    )


def _severity(span: Span, gain: float) -> Severity:
    return "warning" if gain >= _WARNING_SHARE * span.step_ns else "info"


def _of_step(span: Span, time: float) -> str:
    return f"{duration_text(time)} of each step ({time / max(span.step_ns, 1):.0%})"


def _straggler(span: Span, one: Straggler) -> Finding:
    what, advice = _CAUSES[one.cause]
    is_always = len(one.steps) == len(span.numbers)
    is_always &= len(one.steps) > 1
    when = "every step" if is_always else f"step{'s' * (len(one.steps) > 1)} {runs_text(one.steps)}"
    message = (
        f"Rank {one.rank} holds the job up in {when}: {what.format(duration_text(one.excess_ns))}. "
        f"Without that, a mean step would take {duration_text(one.step_without_ns)} "
        f"instead of {duration_text(span.step_ns)}."
    )
    if one.gain_ns * len(span.numbers) < _HIDDEN * one.excess_ns * len(one.steps):
        message += " The rest of its delay is hidden by other slow ranks, or by transfers."
    if len(span.numbers) < _FEWEST_STEPS:
        advice += " So few steps cannot tell a habit from chance: profile more of them."
    link = span.link(
        "overview", figure="communication" if one.cause == "link" else "own", rank=one.rank
    )
    step = None if is_always else one.steps[0]
    severity = _severity(span, one.gain_ns * len(span.numbers) / len(one.steps))
    return Finding(
        "straggler", severity, message, advice, link, one.rank, step, one.cause, one.gain_ns
    )


def _slow_links(inquiry: Inquiry) -> Iterator[Finding]:
    span = inquiry.span
    for suspect, gain in inquiry.verdicts:
        if suspect.rank is None:
            slow = [f"{one.source} to {one.target}" for one in links(span) if one.is_slow]
            names = slow or [group_names(span.job)[group] for group in suspect.groups]
            how_many = counted(len(names), "link" if slow else "group")
            yield Finding(
                "slow-link",
                _severity(span, gain),
                f"Transfers are slower than their like in {how_many}: {'; '.join(names[:4])}. "
                f"That costs {_of_step(span, gain)}.",
                "Check whether these ranks are on different machines or switches, and their links.",
                span.link("communication", list="links" if slow else "groups"),
                name=names[0],
                gain_ns=gain,
            )


def _exposed_transfers(span: Span) -> Array:
    """Of each chosen call, what a mean rank's mean step has of it. Waiting is left out."""
    job = span.job
    exposed = np.minimum(job.calls["exposed"], job.transfer) * job.is_certain
    return (exposed / span.durations.size)[span.chosen]  # type: ignore[no-any-return]


def _small_packets(span: Span) -> Iterator[Finding]:
    size = span.job.size[span.chosen]
    is_small = (size > 0) & (size < _SMALL_BYTES) & span.job.is_certain[span.chosen]
    time = _exposed_transfers(span)[is_small].sum()
    count = is_small.sum() / span.durations.size
    if count >= 2 and is_small.mean() > _SMALL_SHARE and time > _SMALL_TIME * span.step_ns:
        yield Finding(
            "small-packets",
            _severity(span, time),
            f"{count:,.0f} collectives of a step carry under {size_text(_SMALL_BYTES)} each, "
            f"{size_text(np.median(size[is_small]))} in the median. Their transfers hold a rank up "
            f"for {_of_step(span, time)}.",
            "Each pays the network's latency. Fuse them: use larger buckets, or reduce less often.",
            span.link("communication"),
            gain_ns=round(time),
        )


def _retransmission(span: Span) -> Iterator[Finding]:
    job = span.job
    if len(calls := span.chosen[job.calls["is_repeated"][span.chosen]]):
        lengths = job.end[calls] - job.start[calls]
        worst, (_, instance) = (
            calls[lengths.argmax()],
            np.unique(job.instance[calls], return_inverse=True),
        )
        rank, step = int(job.ranks[job.calls.rank[worst]]), int(job.calls.step[worst])
        yield Finding(
            "retransmission",
            "warning",
            f"Packets were sent again in {counted(instance.max() + 1, 'collective')}. "
            f"The longest took {duration_text(lengths.max())}, on rank {rank} in step {step}.",
            "RDMA waits about four seconds for a lost packet. Check the switches' flow control, "
            "and the error counters of that rank's link.",
            span.link("communication"),
            rank,
            step,
            gain_ns=min(
                round(each(np.maximum, lengths, instance).sum() / len(span.numbers)), span.step_ns
            ),
        )


def _exposed(span: Span) -> Iterator[Finding]:
    if (time := _exposed_transfers(span).sum()) > _EXPOSED * span.step_ns:
        yield Finding(
            "exposed-communication",
            "warning",
            "Apart from any waiting, transfers that no computation overlaps take "
            f"{_of_step(span, time)}.",
            "Overlap the collectives with the backward pass, send them in lower precision, or "
            "accumulate gradients over several batches.",
            span.link("communication"),
            gain_ns=min(round(time), span.step_ns),
        )


def _unbalanced(span: Span) -> Iterator[Finding]:
    """Ranks are only compared within their stage, so this is what finds a heavy stage."""
    if len(found := sorted(stages(span), key=lambda one: one.compute_ns)) < 2:
        return
    light, heavy, mean = found[0], found[-1], np.mean([one.compute_ns for one in found])
    if heavy.compute_ns > _UNBALANCED * mean:
        yield Finding(
            "unbalanced-stages",
            _severity(span, gain := round(heavy.compute_ns - mean)),
            f"Stage {heavy.stage} computes for {duration_text(heavy.compute_ns)} of a step, and "
            f"stage {light.stage} for {duration_text(light.compute_ns)}.",
            f"The longest stage sets the pace. Move layers away from stage {heavy.stage}.",
            span.link("execution"),
            name=f"stage {heavy.stage}",
            gain_ns=gain,
        )


def _unexplained(span: Span) -> Iterator[Finding]:
    """In a pipeline, waiting is part of the plan."""
    job, calls = span.job, span.chosen
    waits = np.minimum(job.last - job.start, job.calls["exposed"])
    time = waits[calls].sum() / np.isfinite(span.durations).sum()
    if (
        time > _WAITING * span.step_ns
        and not job.calls.is_two_sided.any()
        and not job.is_incomplete
    ):
        caused = job.caused(waits)
        blame = np.bincount(job.calls.rank[calls], caused[calls])
        whom = f"Most of that is for rank {job.ranks[blame.argmax()]}, whose own work is no longer."
        yield Finding(
            "waiting",
            "warning",
            f"A rank waits for others for {_of_step(span, time)}. "
            + (
                whom
                if blame.max() > blame.sum() / 2
                else "The last rank changes from step to step."
            ),
            "A rank that begins late did something before these steps. If the last one changes, "
            "even out the batches, or let the loaders fetch further ahead.",
            span.link("overview", figure="wait"),
            gain_ns=round(time),
        )


def _uncompared(span: Span) -> Iterator[Finding]:
    if not span.job.is_shared[span.chosen].any():
        yield Finding(
            "no-comparison",
            "info",
            "No two ranks share a collective in these steps, so no rank can be named.",
            "Profile the same steps on every rank, and mark them.",
            span.link("overview"),
        )
