"""The trials that `mindoptimizer` has run, study by study."""

from __future__ import annotations

import time
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from msgspec.structs import asdict, replace

from mindinsight.core.secrets import masked
from mindinsight.formats.event_names import TRIAL_FILE, Dialect
from mindinsight.formats.trial_record import Plan, State, Trial
from mindinsight.store.run import LIVE_SECONDS, Run

ENDED = (State.COMPLETE, State.PRUNED, State.FAILED)
"""The trials that count toward a study's budget."""


@dataclass(frozen=True)
class Study:
    """A study's trials by run name, in the order begun."""

    trials: dict[str, Trial]

    @property
    def plan(self) -> Plan:
        """That of its latest trial."""
        return list(self.trials.values())[-1].study

    @property
    def name(self) -> str:
        return self.plan.name

    @property
    def ended(self) -> int:
        return sum(trial.state in ENDED for trial in self.trials.values())

    @property
    def best(self) -> str | None:
        """The name of the best complete trial's run."""
        scores = {
            name: self.plan.goal.sign * trial.value
            for name, trial in self.trials.items()
            if trial.state is State.COMPLETE and trial.value is not None
        }
        return min(scores, key=scores.__getitem__, default=None)

    def described(self) -> dict[str, Any]:
        """As the page and `mindoptimizer --json` get it."""
        trials = [{"run": name, **masked(asdict(trial))} for name, trial in self.trials.items()]
        for trial in trials:
            del trial["study"], trial["version"]
        return {**asdict(self.plan), "ended": self.ended, "best": self.best, "trials": trials}


def studies(runs: Iterable[Run]) -> list[Study]:
    """The latest first. Each folder that holds trials has studies of its own."""
    found: dict[tuple[str, str], dict[str, Trial]] = {}
    trials = [(run, trial) for run in runs if (trial := trial_of(run))]
    for run, trial in sorted(trials, key=lambda pair: pair[1].number):
        found.setdefault((run.name.rpartition("/")[0], trial.study.name), {})[run.name] = trial
    latest_first = sorted(found.values(), key=lambda one: -max(t.began for t in one.values()))
    return [Study(one) for one in latest_first]


def trial_of(run: Run) -> Trial | None:
    """A tuner keeps touching a running trial's record. If that has stopped, it was killed."""
    trial: Trial | None = run.document(Dialect.TRIAL)
    file = run.listing.get(TRIAL_FILE)
    if (
        trial
        and file
        and trial.state is State.RUNNING
        and time.time() - file.modified > LIVE_SECONDS
    ):
        return replace(trial, state=State.INTERRUPTED)
    return trial
