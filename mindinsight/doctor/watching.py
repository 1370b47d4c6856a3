"""Following runs, and telling each finding once."""

from __future__ import annotations

import time
from collections.abc import Iterator
from typing import NamedTuple

from mindinsight.core.diagnostics import Diagnostic
from mindinsight.doctor.choices import Choices
from mindinsight.doctor.doctor import Doctor
from mindinsight.doctor.marks import Marked, training_named
from mindinsight.doctor.results import Claim, Diagnosis
from mindinsight.store.follower import Follower


class Round(NamedTuple):
    """All that holds now, and what of it was not told before."""

    diagnosis: Diagnosis
    findings: list[Claim]
    diagnostics: list[Diagnostic]


class Watch:
    """Of the runs with these names, now or later. No names means all."""

    def __init__(self, doctor: Doctor, choices: Choices, names: tuple[str, ...] = ()) -> None:
        self._doctor, self._choices, self._names = doctor, choices, names
        self._follower = Follower(doctor.store)
        self._told: dict[str, Marked] = {}
        self._noted: set[Diagnostic] = set()

    def look(self) -> Round:
        store = self._doctor.store
        self._follower.catch_up()
        names = [name for name in self._names if name in store.runs] if self._names else None
        diagnosis, new = self._doctor.diagnose(self._choices, names), []
        for account in diagnosis.accounts:
            told = self._told_of(account.run)
            new += (own := [claim for claim in account.findings if claim not in told])
            for claim in own:
                told.add(claim)
        notes = (*diagnosis.diagnostics, *store.all_diagnostics())
        self._noted.update(fresh := [one for one in notes if one not in self._noted])
        return Round(diagnosis, new, fresh)

    def _told_of(self, name: str) -> Marked:
        """What was told of a training, also under the names and ids that it had before."""
        training = training_named(self._doctor.store, name)
        told = Marked()
        for earlier_id in training.ids & self._told.keys():
            told.claims.update(self._told.pop(earlier_id).claims)
        self._told[training.id] = told
        return told

    def rounds(self, interval: float) -> Iterator[Round]:
        while True:
            yield self.look()
            time.sleep(interval)
