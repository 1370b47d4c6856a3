"""Running a study's trials. All its state is in its folder, so it survives any interruption."""

from __future__ import annotations

import hashlib
import math
import os
import random
import time
from collections.abc import Callable
from dataclasses import dataclass
from importlib.util import find_spec

from filelock import FileLock, Timeout
from msgspec.structs import replace

from mindinsight.core.errors import InvalidValueError, MindInsightError
from mindinsight.core.secrets import masked
from mindinsight.core.text import counted, path_text
from mindinsight.formats.event_names import Dialect
from mindinsight.formats.trial_record import Plan, State, Trial, write_trial
from mindinsight.lineage.studies import Study, studies
from mindinsight.store.store import unloaded_store
from mindinsight.tuner.config import METHODS, Config
from mindinsight.tuner.evidence import Evidence
from mindinsight.tuner.space import Point
from mindinsight.tuner.trial import RunningTrial, exit_reason

_POLL_SECONDS = 0.05
_PRUNING_SECONDS = 0.5


def _ignore(*_: object) -> None:
    pass


@dataclass(frozen=True)
class Options:
    """How to search, and whom to tell. `on_trial` hears of each trial's start and end."""

    iterations: int = 1
    parallel: int = 1
    keep_going: bool = False
    seed: int | None = None
    workspace: str | os.PathLike[str] | None = None
    on_message: Callable[[str], None] = _ignore
    on_trial: Callable[[str, Trial], None] = _ignore
    on_output: Callable[[bytes], None] | None = None


def search(config: Config, options: Options) -> Study:
    """Run trials until the budget is spent, or one fails. Returns the whole study so far."""
    if options.iterations < 1 or options.parallel < 1:
        raise InvalidValueError("The numbers of iterations and of parallel trials start at 1.")
    if find_spec("optuna") is None:
        raise MindInsightError("Tuning needs Optuna. Install MindInsight with its [tune] extra.")
    config.base_dir.mkdir(parents=True, exist_ok=True)
    digest = hashlib.sha256(config.name.encode()).hexdigest()[:12]
    try:
        with FileLock(config.base_dir / f".mindoptimizer-{digest}.lock", timeout=0):
            return _Search(config, options).run()
    except Timeout:
        raise MindInsightError(
            f"The study {config.name!r} is already running in {path_text(config.base_dir)}. "
            "Use --parallel for several trials at once."
        ) from None


class _Search:
    def __init__(self, config: Config, options: Options) -> None:
        self._config, self._options = config, options
        self._store = unloaded_store(config.base_dir, options.workspace)
        self._running: list[RunningTrial] = []
        self._has_failed = False
        self._next_pruning = 0.0

        earlier = self._study()
        self._number = max((trial.number for trial in earlier.trials.values()), default=0)
        self._repeats = self._interrupted(earlier)
        self._left = options.iterations
        plan = earlier.plan if earlier.trials else None
        if plan and plan.iterations == options.iterations and earlier.ended < plan.planned:
            self._left = plan.planned - earlier.ended
            options.on_message(
                f"Resuming: {self._left} of {counted(plan.iterations, 'trial')} left."
            )
        self._plan = Plan(
            name=config.name,
            tuner=f"gp ({config.tuner})" if config.tuner in METHODS else config.tuner,
            target=config.target.name,
            goal=config.target.goal,
            iterations=options.iterations,
            planned=earlier.ended + self._left,
        )

    def run(self) -> Study:
        if runs := len(self._store.runs):
            usable = len(self._evidence().observations(self._options.keep_going))
            self._options.on_message(
                f"Learning from {usable:,} of the {counted(runs, 'run')} in the folder: those "
                "with the target, and with every parameter in range."
            )
        try:
            while self._running or self._may_start():
                while self._may_start():
                    self._start()
                time.sleep(_POLL_SECONDS)
                self._watch()
        finally:
            for trial in list(self._running):
                trial.stop()
                self._end(trial, State.INTERRUPTED)
        return self._study()

    def _may_start(self) -> bool:
        has_room = len(self._running) < self._options.parallel
        return has_room and self._left > 0 and (self._options.keep_going or not self._has_failed)

    def _start(self) -> None:
        self._number, self._left = self._number + 1, self._left - 1
        parameters = self._repeats.pop(0) if self._repeats else self._suggestion()
        record = Trial(
            study=self._plan,
            number=self._number,
            parameters=parameters,
            state=State.RUNNING,
            began=time.time(),
        )
        slot = min(set(range(len(self._running) + 1)) - {other.slot for other in self._running})
        self._running.append(trial := RunningTrial(self._config, record, slot))
        trial.announce()
        self._options.on_trial(trial.folder.name, record)

    def _suggestion(self) -> Point:
        from mindinsight.tuner.suggestions import suggest  # It needs Optuna.

        seed = self._options.seed
        own = random.Random(None if seed is None else f"{seed} {self._number}").getrandbits(32)
        known = self._evidence().observations(self._options.keep_going)
        pending = [trial.record.parameters for trial in self._running]
        return suggest(self._config.space, self._config.tuner, known, pending, own)

    def _watch(self) -> None:
        for trial in list(self._running):
            status = trial.status()
            if self._options.on_output and (output := trial.new_output()):
                self._options.on_output(output)
            if status is not None:
                self._conclude(trial, status)
        rule = self._config.pruning
        if rule and self._running and time.monotonic() > self._next_pruning:
            began, evidence = time.monotonic(), self._evidence()
            for trial in list(self._running):
                if (why := evidence.hopeless(trial.folder.name, rule)) and trial.status() is None:
                    trial.stop()
                    self._end(trial, State.PRUNED, reason=why)
            # A large folder is looked at less often, so that it costs a tenth of a core at most.
            self._next_pruning = began + max(_PRUNING_SECONDS, 10 * (time.monotonic() - began))

    def _conclude(self, trial: RunningTrial, status: int) -> None:
        trial.announce()  # A script may have emptied its folder.
        evidence, name = self._evidence(), trial.folder.name
        value = evidence.value(name)
        if status or value is None:
            self._has_failed = True
            why = exit_reason(status) if status else evidence.lack(name)
            self._end(trial, State.FAILED, reason=why, output=masked(trial.last_output()))
        elif math.isfinite(value):
            self._end(trial, State.COMPLETE, value=value)
        else:
            self._end(trial, State.COMPLETE, reason=f"{self._plan.target} is not finite.")

    def _end(self, trial: RunningTrial, state: State, **fields: object) -> None:
        self._running.remove(trial)
        trial.end(state, **fields)
        self._options.on_trial(trial.folder.name, trial.record)

    def _evidence(self) -> Evidence:
        return Evidence(self._store, self._config)

    def _study(self) -> Study:
        self._store.search()
        self._store.load()
        own = (run for run in self._store.runs.values() if "/" not in run.name)
        return next((s for s in studies(own) if s.name == self._config.name), Study({}))

    def _interrupted(self, study: Study) -> list[Point]:
        """The points to try again. We hold the lock, so no trial of this study is running."""
        points: list[Point] = []
        for name, trial in study.trials.items():
            run = self._store.run(name)
            if run.document(Dialect.TRIAL).state is State.RUNNING:
                write_trial(run.path, replace(trial, state=State.INTERRUPTED))
            points = [point for point in points if point != trial.parameters]
            if trial.state in (State.RUNNING, State.INTERRUPTED):
                points.append(trial.parameters)
        space = self._config.space
        return [
            point
            for point in points
            if point.keys() == space.keys()
            and all(space[name].admitted(point[name]) is not None for name in space)
        ]
