"""Comparing all that two sides both have."""

from __future__ import annotations

import math
import os
import re
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mindinsight.accuracy.diff import coverage, curves
from mindinsight.accuracy.diff.recordings import Openers, Recordings
from mindinsight.accuracy.diff.results import (
    SECTIONS,
    CurveDifference,
    Difference,
    Gap,
    Spread,
    ValueChanges,
)
from mindinsight.accuracy.diff.seeds import LEAST_RUNS, is_seed, spread_of
from mindinsight.accuracy.diff.settings import value_changes
from mindinsight.accuracy.diff.sides import Side, seeds_at, seeds_in, side_at
from mindinsight.accuracy.diff.weights import tensor_pairs
from mindinsight.core.diagnostics import Diagnostic
from mindinsight.core.errors import InvalidValueError, NotFoundError
from mindinsight.core.text import counted, natural_order, suggestion
from mindinsight.formats.text_logs import Curve
from mindinsight.model.direction import direction_of, slope_of
from mindinsight.model.goal import Goal
from mindinsight.model.metric_names import goal_of_name, is_loss

Progress = Callable[[float], None]

_NOT_TRAINING = re.compile(
    r"(?<![a-z])(?:val|eval|test|dev|best|final)|scale|epoch|验证|测试|评估|最佳|缩放"
)


@dataclass(frozen=True)
class CurveChoices:
    tag: str | None = None
    golden_tag: str | None = None
    tolerance: float = curves.TOLERANCE
    shift: int | None = None
    goal: str | None = None
    min_coverage: float = 1

    def __post_init__(self) -> None:
        if self.goal is not None and self.goal not in [goal.value for goal in Goal]:
            raise InvalidValueError(f"The goal is minimize or maximize, not {self.goal!r}.")
        if not 0 <= self.min_coverage <= 1:
            raise InvalidValueError(
                f"The minimum coverage is a fraction from 0 to 1, not {self.min_coverage}."
            )
        if not 0 <= self.tolerance < math.inf:
            raise InvalidValueError(f"The tolerance is a share, like 0.01, not {self.tolerance}.")
        if abs(self.shift or 0) > 2**53:
            raise InvalidValueError(f"The shift {self.shift} is too large.")


def difference(
    target: str | os.PathLike[str],
    golden: str | os.PathLike[str],
    *,
    tag: str | None = None,
    golden_tag: str | None = None,
    pattern: str | None = None,
    golden_pattern: str | None = None,
    tolerance: float = curves.TOLERANCE,
    shift: int | None = None,
    goal: str | None = None,
    min_coverage: float = 1,
    seeds: Iterable[str | os.PathLike[str]] | None = None,
    workspace: str | os.PathLike[str] | None = None,
    progress: Progress = lambda _: None,
) -> Difference:
    """What differs between two runs, text logs, configurations, package lists or checkpoints.

    >>> difference("runs/ported", "runs/original").curves[0].parting_step

    Args:
        target: The one that is in doubt.
        golden: The one that is trusted.
        tag: A run's scalar, or the word before the number in a log. By default the training loss.
        golden_tag: The same for the golden one, if it differs.
        pattern: A regular expression that finds the number in a log's line.
        golden_pattern: The same for the golden one, if it differs.
        tolerance: The share of the golden value by which the target's may differ.
        shift: What is added to the golden one's steps. By default 0, 1 or -1, whichever fits.
        goal: `minimize` or `maximize`. By default the tag's name or the golden curve's trend tells.
        min_coverage: The fraction of the steps that both must have for a gate on curves to pass.
        seeds: Other seeds of the golden one. By default those in the folders beside it.
        workspace: Where the index of runs is cached.
        progress: It is told the share of the checkpoints' elements that is done.
    """
    choices = CurveChoices(tag, golden_tag, tolerance, shift, goal, min_coverage)
    ours = side_at(target, tag, pattern, workspace)
    theirs = side_at(golden, golden_tag or tag, golden_pattern or pattern, workspace)
    if (pattern or golden_pattern) and "log" not in (ours.kind, theirs.kind):
        raise InvalidValueError("A pattern is for text logs, and neither of the two is one.")
    others = (
        _seeds_among(seeds_at(theirs, workspace), theirs)
        if seeds is None
        else (
            side_at(one, golden_tag or tag, golden_pattern or pattern, workspace) for one in seeds
        )
    )
    return between(ours, theirs, choices, others, Openers(), progress)


def _seeds_among(sides: Iterable[Side], golden: Side) -> Iterator[Side]:
    return (one for one in sides if is_seed(one.recipe, golden.recipe, one.name.rpartition("/")[2]))


def between_runs(
    target: Side, golden: Side, choices: CurveChoices, openers: Openers, progress: Progress
) -> Difference:
    """Of a server, whose other runs may be seeds."""
    others = seeds_in(golden.recorded.store, golden.name) if golden.recorded else ()
    return between(target, golden, choices, _seeds_among(others, golden), openers, progress)


def between(
    target: Side,
    golden: Side,
    choices: CurveChoices,
    seeds: Iterable[Side],
    openers: Openers,
    progress: Progress,
) -> Difference:
    notes = [*target.diagnostics, *golden.diagnostics]
    gaps = [*target.gaps, *golden.gaps]
    curve = _curve(target, golden, choices, notes, gaps)
    parts: dict[str, Any] = dict.fromkeys(("graph", "time", "tensors", "dumps"))
    parts["spread"] = curve and _spread(curve, target, golden, seeds, notes)
    parts.update({name: _changes(name, target, golden, notes) for name in SECTIONS})
    if target.tensors is not None and golden.tensors is not None:
        parts["tensors"] = tensor_pairs(target.tensors, golden.tensors, progress)
    if target.recorded and golden.recorded:
        both = Recordings(target.recorded, golden.recorded, openers, notes)
        tags = (curve.tag, curve.golden_tag) if curve else None
        parts.update(graph=both.graph(), time=both.time(tags), dumps=both.dumps())
        gaps += both.gaps
    if not (curve or any(parts.values())):
        raise InvalidValueError(
            f"The {target.kind} {target.name} and the {golden.kind} {golden.name} have nothing "
            f"that can be compared. {' '.join(map(str, notes[:3]))}".strip()
        )
    if curve:
        gaps += coverage.of_verdicts(curve, parts["spread"])
    gaps += coverage.of_sections(target, golden, parts)
    return Difference(
        target.name,
        golden.name,
        [curve] if curve else [],
        **parts,
        diagnostics=notes,
        gaps=gaps,
        uncompared_tags=_uncompared_tags(target, golden, curve),
    )


def _uncompared_tags(target: Side, golden: Side, curve: CurveDifference | None) -> list[str]:
    """Metrics come first, since a list that is cut short should not hide them."""
    compared = {curve.tag, curve.golden_tag} if curve else set()
    tags = (target.tags.keys() & golden.tags.keys()) - compared
    return sorted(tags, key=lambda tag: (goal_of_name(tag) is None, natural_order(tag)))


def _spread(
    curve: CurveDifference,
    target: Side,
    golden: Side,
    seeds: Iterable[Side],
    notes: list[Diagnostic],
) -> Spread | None:
    """The target is no seed of the golden run, even if it differs in nothing else."""
    taken = _event_files(target) | _event_files(golden)
    own = {golden.name: Curve(curve.step, curve.golden)}
    for side in seeds:
        if side.curve and taken.isdisjoint(_event_files(side)):
            if curve.golden_tag not in side.tags:
                notes.append(Diagnostic(side.name, None, f"It has no {curve.golden_tag!r}."))
                continue
            step, value, *_ = side.curve(curve.golden_tag)
            own[side.name] = Curve(step + curve.shift, value)
    ours, goal = Curve(curve.step, curve.target), Goal(curve.goal) if curve.goal else None
    spread = spread_of(ours, own, curve.step, curve.tolerance, goal) if len(own) > 1 else None
    if len(own) > 1 and not spread:
        message = f"A spread needs {LEAST_RUNS} seeds with these steps, so none is used."
        notes.append(Diagnostic(golden.name, None, message))
    return spread


def _event_files(side: Side) -> set[Path]:
    """They tell a training from others in its folder, and from one store to another."""
    return {file.path for file in side.recorded.run.snapshot.files} if side.recorded else set()


def _changes(part: str, target: Side, golden: Side, notes: list[Diagnostic]) -> ValueChanges | None:
    ours, theirs = getattr(target, part), getattr(golden, part)
    if ours is None or theirs is None:
        if target.kind == golden.kind == "run" and (ours or theirs):
            lacking = golden if ours else target
            notes.append(Diagnostic(lacking.name, None, f"It has no record of its {part}."))
        return None
    if part == "packages" and target.kind != golden.kind:  # A run notes only those it imported.
        both = ours.keys() & theirs.keys()
        ours, theirs = ({name: own[name] for name in both} for own in (ours, theirs))
    return value_changes(ours, theirs)


def _curve(
    target: Side, golden: Side, choices: CurveChoices, notes: list[Diagnostic], gaps: list[Gap]
) -> CurveDifference | None:
    def note(side: Side, message: str) -> None:
        notes.append(Diagnostic(side.name, None, message))

    if not (target.curve and golden.curve):
        if choices.tag or choices.golden_tag:
            raise InvalidValueError("A tag is for comparing two runs or text logs.")
        return None
    tag = _chosen(target, choices.tag, golden.tags)
    golden_tag = _chosen(golden, choices.golden_tag or choices.tag, [tag or ""])
    if tag is None or golden_tag is None:
        lacking = golden if tag else target
        offer = f" Choose a tag, such as {min(lacking.tags)!r}." if lacking.tags else ""
        note(lacking, f"It has no scalar that is named like a loss.{offer}")
        return None
    ours, theirs = target.curve(tag), golden.curve(golden_tag)
    gaps += coverage.of_last_step(ours, theirs, choices.min_coverage)
    for side, own in ((target, ours), (golden, theirs)):
        gaps += coverage.of_parsing(side.name, own, choices.min_coverage)
        if own.dropped:
            what = "that a resume replaced, or that has no step"
            note(side, f"Left out {counted(own.dropped, 'value')}: each {what}.")
        if not own.is_stated:
            note(side, "It states no steps, so its values are paired in their order.")
    ours, theirs = curves.per_step(ours), curves.per_step(theirs)
    ours, theirs = curves.in_order(ours, theirs), curves.in_order(theirs, ours)
    shift = curves.likely_shift(ours, theirs) if choices.shift is None else choices.shift
    if shift and choices.shift is None:
        note(golden, f"Its step {theirs.step[0]} is taken to be the target's step {ours.step[0]}.")
    # A log that is read by a pattern has that for its tag, so either side's may be the telling one.
    name = tag if goal_of_name(tag) else golden_tag
    goal = Goal(choices.goal) if choices.goal else None
    direction = direction_of(name, goal, [slope_of(theirs.value)])
    tags = tag, golden_tag
    found = curves.curve_difference(ours, theirs, tags, choices.tolerance, shift, direction)
    if found is None:
        ranges = [f"{own.step[0]} to {own.step[-1]}" for own in (theirs, ours)]
        note(golden, f"None of its steps, {ranges[0]}, is among the target's, {ranges[1]}.")
    else:
        gaps += coverage.of_steps(found, ours, theirs, choices.min_coverage)
    return found


def _chosen(side: Side, wanted: str | None, preferred: Collection[str]) -> str | None:
    """The tag of this name, or else the training's longest curve with it in its name."""
    if wanted in side.tags:
        return wanted
    word = (wanted or "loss").lower()
    found = [tag for tag in side.tags if word in tag.lower() or side.kind == "log"]
    if not wanted and not found:
        found = list(filter(is_loss, side.tags))
    if wanted and not found:
        hint = suggestion(wanted, side.tags)
        raise NotFoundError(f"{side.name} has no scalar {wanted!r}.{hint}")

    def rank(tag: str) -> tuple[bool, bool, int, int]:
        is_aside = bool(_NOT_TRAINING.search(tag.lower().replace(word, "", 1)))
        return is_aside, tag not in preferred, -side.tags[tag], len(tag)

    return min(found, key=rank, default=None)
