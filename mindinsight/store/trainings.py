"""Telling which launches in a folder are one training.

A launch that goes on from within a training's steps resumes it. One that starts over, or that
writes the same curves at the same time, is another training. The result depends only on what the
files hold, and where they leave a doubt it keeps launches apart, since that hides no point.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import islice, takewhile
from typing import Any, NamedTuple

import numpy as np

from mindinsight.model.series import SeriesKey
from mindinsight.store.event_index import EventIndex
from mindinsight.store.launch_order import in_true_order
from mindinsight.store.launches import Launch, seconds_between
from mindinsight.store.pieces import neighbors, pieces_of
from mindinsight.store.resumes import Resume
from mindinsight.store.segment import StaleIndexError

# A launch is compared with this many of the latest trainings, and by this many shared curves.
_MAX_CANDIDATES = 64
_MAX_SHARED = 16
_CLOCK_TOLERANCE_SECONDS = 1
_FIRST_STEPS = (0, 1)
"""A restart marker at one of these begins a new training, and resumes none."""


class Training:
    """Its launches in their true order, and how each of them resumed those before."""

    def __init__(self) -> None:
        self.launches: list[Launch] = []
        self.resumes: dict[EventIndex, Resume] = {}
        self.last_progress: Launch | None = None
        """The last launch that has curves. An evaluation counts only if there is no other."""
        self._first_with: dict[tuple[SeriesKey, bool], Launch] = {}
        self._last_with: dict[tuple[SeriesKey, bool], Launch] = {}

    @property
    def files(self) -> list[EventIndex]:
        return [file for launch in self.launches for file in launch.files]

    def add(self, launch: Launch, resume: Resume | None = None) -> None:
        self.launches.append(launch)
        if resume:
            self.resumes[launch.file] = resume
        has_steps = launch.has_steps
        for key in launch.curves:
            self._first_with.setdefault((key, has_steps), launch)
            self._last_with[key, has_steps] = launch
        is_trained = self.last_progress is not None and not self.last_progress.is_evaluation
        if launch.curves and not (launch.is_evaluation and is_trained):
            self.last_progress = launch

    def is_begun_with(self, launch: Launch) -> bool:
        """Whether all its curves are from the time of a launch, or it has none yet."""
        return all(known.overlaps(launch) for known in self.launches if known.curves)

    def shared_curves(self, launch: Launch) -> Iterator[_Shared]:
        has_steps = launch.has_steps
        for key in launch.curves:
            if last := self._last_with.get((key, has_steps)):
                yield _Shared(key, self._first_with[key, has_steps], last)

    def contradicts(self, launch: Launch) -> bool:
        """Whether a launch states other hyperparameters than the last launch that stated any."""
        stated = launch.hyperparameters
        earlier = (known.hyperparameters for known in reversed(self.launches) if stated)
        known: dict[Hashable, Any] = next(filter(None, earlier), {})
        return any(known.get(name, value) != value for name, value in stated.items())

    def give_up_preamble(self, launch: Launch) -> list[Launch]:
        """Remove the last launches that were written for another, which begins a new training.

        A script may write its hyperparameters or a note before it opens its main file. Scalars
        count only if this training began with the same ones, as with a baseline evaluation.
        """
        preamble: list[Launch] = []
        while self.last_progress and self.launches[-1] is not self.last_progress:
            first, last = self.launches[0], self.launches[-1]
            if last.scalars:
                is_preamble = (
                    first is not last and not first.curves and first.scalars == last.scalars
                )
            else:
                gap = seconds_between(last, launch)
                is_preamble = gap < seconds_between(self.last_progress, last)
            if last.curves or not is_preamble:
                break
            preamble.insert(0, self.launches.pop())
            if last.scalars:  # An earlier one is this training's own final evaluation.
                break
        return preamble


class _Shared(NamedTuple):
    """A curve of a launch, and the first and last launch of a training that have it too."""

    key: SeriesKey
    first: Launch
    last: Launch


class _Sequel(NamedTuple):
    """A training that a launch can go on from. Without a `resume`, it replaces nothing."""

    training: Training
    previous: Launch
    resume: Resume | None
    leaves_gap: bool = False


def trainings_of(launches: Sequence[Launch]) -> list[Training]:
    """The training that was launched last comes last."""
    trainings: list[Training] = []
    if len(launches) < 2:  # Most folders. This looks at no series.
        trainings.append(Training())
        trainings[0].launches += launches
        return trainings
    for launch in in_true_order(launches):
        place = _place(trainings[: -_MAX_CANDIDATES - 1 : -1], launch)
        training, resume = (
            (place.training, place.resume) if isinstance(place, _Sequel) else (place, None)
        )
        if training is None:
            training = Training()
            training.launches += trainings[-1].give_up_preamble(launch) if trainings else []
            trainings.append(training)
        training.add(launch, resume)
        if training.last_progress is launch and training is not trainings[-1]:
            trainings.remove(training)
            trainings.append(training)
    return trainings


def written_together(trainings: Sequence[Training]) -> list[list[Training]]:
    """The groups of trainings whose curves were written at the same time."""
    launches = [(launch, training) for training in trainings for launch in training.launches]
    launches = [pair for pair in launches if len(trainings) > 1 and pair[0].curves]
    launches.sort(key=lambda pair: pair[0].file.first_wall_time)
    groups: list[dict[Training, None]] = []
    longest = None
    for launch, training in launches:
        if longest is None or not launch.overlaps(longest):
            groups.append({})
            longest = launch
        longest = max(longest, launch, key=lambda known: known.file.last_wall_time)
        groups[-1][training] = None
    return [list(group) for group in groups if len(group) > 1]


def _place(candidates: Sequence[Training], launch: Launch) -> _Sequel | Training | None:
    """What a launch goes on from, or the training that it only adds to. None if it is a new one."""
    if launch.opening_marker in _FIRST_STEPS:
        return _host(
            [training for training in candidates[:1] if training.is_begun_with(launch)], launch
        )
    if launch.is_evaluation and (evaluated := _evaluated_training(candidates, launch)):
        # Beside a resumed training, it is resumed too. Afterwards, it only adds values.
        is_beside = evaluated.last_progress and launch.overlaps(evaluated.last_progress)
        return (_sequel(evaluated, launch) if is_beside else None) or evaluated
    return _best_sequel(candidates, launch) or _host(candidates, launch)


def _latest_job(candidates: Sequence[Training]) -> list[Training]:
    """The latest training, and the other ranks that were written together with it."""
    latest = candidates[0].last_progress if candidates else None
    ranks = takewhile(
        lambda rank: latest and rank.last_progress and rank.last_progress.overlaps(latest),
        candidates[1:],
    )
    return [*candidates[:1], *ranks]


def _evaluated_training(candidates: Sequence[Training], launch: Launch) -> Training | None:
    trainings = [
        training
        for training in _latest_job(candidates)
        if training.last_progress
        and not training.last_progress.is_evaluation
        and not training.contradicts(launch)
    ]
    return max(
        trainings, key=lambda training: _likeness(training.launches[-1], launch), default=None
    )


def _likeness(previous: Launch, launch: Launch) -> tuple[bool, int]:
    """Of a job's ranks, a launch belongs to that with its name, or else to that with its tags."""
    return previous.writer == launch.writer, -len(previous.scalars ^ launch.scalars)


def _best_sequel(candidates: Iterable[Training], launch: Launch) -> _Sequel | None:
    """The latest training whose steps lead up to the launch, or else the latest that it is past."""
    curves = islice(launch.curves.values(), _MAX_SHARED)
    if launch.opening_marker is None and all(stretch.is_from_zero for stretch in curves):
        return None
    best = with_gap = None
    for sequel in filter(None, (_sequel(training, launch) for training in candidates)):
        if sequel.leaves_gap:
            with_gap = with_gap or sequel
        elif best is None:
            best = sequel
        elif not sequel.previous.overlaps(best.previous):
            break
        elif _likeness(sequel.previous, launch) >= _likeness(best.previous, launch):
            best = sequel  # Ranks that are alike are resumed in the order of their creation.
    return best or with_gap


def _sequel(training: Training, launch: Launch) -> _Sequel | None:
    shared = list(islice(training.shared_curves(launch), _MAX_SHARED))
    if not shared:
        return None
    lead = _lead(shared, launch)
    if lead is None:
        previous = shared[0].last
        is_marked = launch.opening_marker is not None and not launch.overlaps(previous)
        return _Sequel(training, previous, None) if is_marked else None
    key, _, previous = lead
    earlier, later = previous.curves[key], launch.curves[key]
    if launch.overlaps(previous) and later.start <= earlier.end:
        if later.starts_over(earlier):
            return None
        if not _has_step(previous, key, later.start):  # Two writers that take turns.
            return _Sequel(training, previous, None)
        if _is_fork(previous, launch, key):
            return None
    resume = Resume(key, later.start, previous.file, previous.is_main_curve(key))
    return _Sequel(training, previous, resume, not earlier.reaches(later))


def _lead(shared: Sequence[_Shared], launch: Launch) -> _Shared | None:
    """The curve by which a launch goes on from a training. None if the launch starts over."""
    # A step that starts again in each epoch says nothing about the launch, if other curves do.
    telling = [curve for curve in shared if not curve.last.file.steps(curve.key).counts_again]
    going_on, starting_over = [], []
    for curve in telling or shared:
        if launch.curves[curve.key].starts_over(curve.first.curves[curve.key]):
            starting_over.append(launch.curves[curve.key])
        else:
            going_on.append(curve)
    if not going_on:
        return None
    key, _, previous = going_on[0]
    lead = launch.curves[key]
    for other in starting_over:
        if abs(other.end - lead.end) > other.interval + lead.interval:  # It is on another axis.
            if not previous.is_main_curve(key):
                return None
        elif other.start + other.interval < lead.start:
            return None  # The lead merely begins late, as a loss does after a buffer is filled.
    return going_on[0]


def _has_step(launch: Launch, key: SeriesKey, step: int) -> bool:
    steps = launch.file.steps(key)
    if steps.min_rise == steps.max_rise and not steps.descents:
        return steps.first <= step <= steps.last and (step - steps.first) % steps.min_rise == 0
    try:
        _, following = neighbors(pieces_of([launch.file], key), step)
    except StaleIndexError:  # The file has just changed, and is indexed again anyway.
        return False
    return following is not None and following.step == step


def _is_fork(previous: Launch, launch: Launch, key: SeriesKey) -> bool:
    """Whether a launch began from a step that another had passed, and that other is still ahead.

    Then both were running. Otherwise, their times overlap because a clock is behind.
    """
    steps, later = previous.file.steps(key), launch.curves[key]
    passed_at = np.interp(
        later.start, (steps.first, steps.highest), (steps.first_time, steps.last_time)
    )
    began_at = launch.file.steps(key).first_time
    return bool(began_at > passed_at + _CLOCK_TOLERANCE_SECONDS and steps.highest >= later.end)


def _host(candidates: Sequence[Training], launch: Launch) -> Training | None:
    """The training that a launch adds other series or results to. None if it is a new training."""

    def shares_curves(training: Training) -> bool:
        return any(training.shared_curves(launch))

    hosts = _latest_job(candidates) if launch.file.segments else candidates[:1]
    hosts = [host for host in hosts if not shares_curves(host) and not host.contradicts(launch)]
    if hosts and any(map(shares_curves, candidates)):
        # It starts another training over. So it can only be a second writer of a new one.
        hosts = [h for h in hosts if not h.last_progress or h.last_progress.overlaps(launch)]
    return max(hosts, key=lambda host: host.launches[-1].writer == launch.writer, default=None)
