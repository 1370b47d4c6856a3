"""Joining a run's claims into stories, each with its cause first."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from mindinsight.core.findings import SEVERITIES
from mindinsight.doctor.results import Claim, Relation, Story
from mindinsight.doctor.roles import roles_of

# What may cause another comes before it, in each of these and in `_ORDER`.
_TRIGGERS = ("divergence", "learning-rate-rise", "resume-jump", "gradients-add-up")
_UPSETS = (
    *("large-update", "weight-growth", "layer-spike", "gradient-spike", "gradient-growth"),
    *("near-float16-limit", "operator-overflow", "loss-scale-collapse", "loss-spike"),
    *("loss-divergence", "non-finite", "zero-loss", "replay-overflow"),
)
_HINDRANCES = (
    *("zero-learning-rate", "double-softmax", "weight-collapse", "zero-weight"),
    *("saturated-units", "saturated-tanh", "saturated-sigmoid"),
)
_STILL = ("frozen-weight", "small-update", "no-learning", "plateau")
_NUMBNESS = ("dead-units", "dead-relu", "all-zero", "vanishing-gradient", *_STILL)
_SLOWING = ("memory-growth", "falling-throughput", "stalled")
_RULES = ("epoch-pattern", *_TRIGGERS, *_HINDRANCES, *_UPSETS, *_NUMBNESS, *_SLOWING, "straggler")
_ORDER = {rule: place for place, rule in enumerate(_RULES)}

_BLOW_UP, _STANDSTILL = (*_TRIGGERS, *_UPSETS), (*_HINDRANCES, *_NUMBNESS)
_MOMENTARY = ("resume-jump", "large-update", "layer-spike", "gradient-spike", "loss-spike")
_VERDICTS = ("no-learning", "plateau")
"""These are about all that went before, and so come last."""
_CONSEQUENCES = {
    "zero-learning-rate": _STILL,
    "loss-scale-collapse": _STILL,
    "double-softmax": ("plateau",),
}
"""Only what follows by arithmetic. All else merely coincides."""


class Timeline(NamedTuple):
    """`interval` is the number of steps between two recorded values."""

    first: int = 0
    last: int = 0
    interval: float = 1

    @property
    def reach(self) -> float:
        """Within so many steps, one thing may have led to another."""
        return max((self.last - self.first) / 20, 2 * self.interval, 10)

    @property
    def moment(self) -> float:
        """Within so many steps, records cannot tell what came first."""
        return max(self.reach / 4, 2 * self.interval, 5)

    def onset(self, claim: Claim) -> int:
        return self.first if claim.step is None else claim.step

    def end(self, claim: Claim) -> float:
        return self.onset(claim) if claim.rule in _MOMENTARY else math.inf


def first_trouble(claims: Iterable[Claim]) -> int | None:
    """The step at which the gravest blow-up shows."""
    troubles = [
        (-gravity(one), one.step)
        for one in claims
        if one.rule in _UPSETS and one.step is not None and one.severity != "info"
    ]
    return min(troubles)[1] if troubles else None


def gravity(found: Claim | Story) -> int:
    return SEVERITIES.index(found.severity)


def stories(claims: Sequence[Claim], timeline: Timeline) -> list[Story]:
    """The gravest first, and of equally grave ones that with the likelier cause."""
    groups: list[list[Claim]] = []
    for claim in _without_echoes(claims, timeline):
        met = [own for own in groups if any(_are_joined(claim, one, timeline) for one in own)]
        groups = [own for own in groups if own not in met] + [[*sum(met, []), claim]]  # noqa: RUF017
    told = [_story(group, timeline) for group in groups if not _is_only_context(group)]
    return sorted(told, key=lambda story: (-gravity(story), *_rank(story.claims[0], timeline)))


def _without_echoes(claims: Sequence[Claim], timeline: Timeline) -> list[Claim]:
    """A loss that diverges also jumps and fails to fall. For a weight of 0, any update is large."""
    rules = {one.rule: one for one in claims}
    echoes = {"plateau", "no-generalisation"} if "no-learning" in rules else set()
    echoes |= {"overfitting"} if "no-generalisation" in rules else set()
    if (diverging := rules.get("loss-divergence")) or "zero-loss" in rules:
        echoes = {"plateau", "no-learning", "no-generalisation", "overfitting"}
    echoes |= {"large-update"} if "weight-collapse" in rules else set()
    resumes = [one.step or 0 for one in claims if one.rule == "resume-jump"]

    def is_echo(claim: Claim) -> bool:
        if claim.rule != "loss-spike":
            return claim.rule in echoes
        step = claim.step or 0
        return any(0 <= step - at <= timeline.reach for at in resumes) or bool(
            diverging and step > (diverging.step or 0)
        )

    return [claim for claim in claims if not is_echo(claim)]


def _is_only_context(group: list[Claim]) -> bool:
    return all(claim.rule == "learning-rate-rise" for claim in group)


def _are_joined(a: Claim, b: Claim, timeline: Timeline) -> bool:
    if {a.source, b.source} == {"job", "profile"}:
        return (
            a.rank == b.rank
            and "straggler" in (a.rule, b.rule)
            and "info" not in (a.severity, b.severity)
        )
    a, b = sorted((a, b), key=timeline.onset)
    if timeline.onset(b) > timeline.end(a) + timeline.reach:
        return False
    if any(a.rule in topic and b.rule in topic for topic in (_BLOW_UP, _STANDSTILL, _SLOWING)):
        return True
    # A blow-up may leave a network dead, and a badly begun one may blow up at once.
    is_close = timeline.onset(b) - timeline.onset(a) <= timeline.reach
    return (a.rule in _BLOW_UP and b.rule in _STANDSTILL) or (
        a.rule in _STANDSTILL and b.rule in _BLOW_UP and is_close
    )


def _rank(claim: Claim, timeline: Timeline) -> tuple[int, bool, int, int]:
    """A gradient that is not finite spoils the loss, and a dump then tells what made it."""
    is_gradient = claim.source == "layers" or "gradient_norm" in roles_of(claim.tag or "")
    is_inner = claim.rule == "non-finite" and is_gradient
    place = _ORDER.get("operator-overflow" if is_inner else claim.rule, len(_ORDER))
    return place, claim.source == "dump", -(claim.gain_ns or 0), timeline.onset(claim)


def _story(group: list[Claim], timeline: Timeline) -> Story:
    """By time, and what begins at about the same time by what may cause what."""
    moments: list[list[Claim]] = []
    for claim in sorted((one for one in group if one.rule not in _VERDICTS), key=timeline.onset):
        if not moments or timeline.onset(claim) - timeline.onset(moments[-1][0]) > timeline.moment:
            moments.append([])
        moments[-1].append(claim)
    moments.append([one for one in group if one.rule in _VERDICTS])
    ordered = [one for own in moments for one in sorted(own, key=lambda c: _rank(c, timeline))]
    relations = (_relation(*pair, timeline) for pair in zip(ordered, ordered[1:]))
    claims = ordered[:1]
    for claim, relation in zip(ordered[1:], relations):
        is_shifted = relation == "made" and timeline.onset(claim) > timeline.onset(claims[-1])
        note = " The dump counts its steps from 1, and the run from 0." * (
            is_shifted and timeline.first == 0
        )
        claims.append(replace(claim, relation=relation, message=claim.message + note))
    gravest = max(reversed(claims), key=gravity)
    return Story(gravest.rule, gravest.severity, claims)


def _relation(before: Claim, claim: Claim, timeline: Timeline) -> Relation:
    if claim.rule in _CONSEQUENCES.get(before.rule, ()):
        is_after = timeline.onset(claim) >= timeline.onset(before) - timeline.reach
        return "follows" if is_after else "coincides"
    if before.rule == claim.rule == "non-finite" and claim.source == "dump":
        lead = timeline.onset(before) - timeline.onset(claim)
        if claim.severity == "error" and -1 <= lead <= timeline.interval + 1:
            return "made"
    return "coincides"
