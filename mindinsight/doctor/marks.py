"""Claims that were dismissed or sent, kept in the notebook with their training."""

from __future__ import annotations

import os
from collections.abc import Iterable
from contextlib import suppress

import msgspec

from mindinsight.core.findings import SEVERITIES, Severity
from mindinsight.doctor.claims import key_of
from mindinsight.doctor.results import Claim
from mindinsight.store.store import Store
from mindinsight.store.training_identity import Training

VERSION = 1


class Marked(msgspec.Struct):
    """Each claim's key, with how grave it was. One that has become graver counts as new."""

    claims: dict[str, Severity] = {}
    version: int = VERSION

    def __contains__(self, claim: Claim) -> bool:
        known = self.claims and self.claims.get(key_of(claim))
        return bool(known and SEVERITIES.index(known) >= SEVERITIES.index(claim.severity))

    def add(self, claim: Claim) -> None:
        self.claims[key_of(claim)] = claim.severity


class Marks:
    """`purpose` tells one set from another."""

    def __init__(self, store: Store, purpose: str) -> None:
        self._store, self._setting = store, f"doctor {purpose}"

    def of(self, names: Iterable[str]) -> dict[str, Marked]:
        """By the names of runs."""
        trainings = {name: training_named(self._store, name) for name in names}
        texts = self._store.notebook.run_settings(self._setting, trainings.values())
        return dict(zip(trainings, map(_decoded, texts)))

    def change(self, claim: Claim, is_marked: bool, training: Training | None = None) -> None:
        """Mark a claim or unmark it, by default for the training that has its run's name now."""

        def with_claim(texts: list[str]) -> str | None:
            marked = _decoded(texts)
            marked.add(claim)
            if not is_marked:
                del marked.claims[key_of(claim)]
            return msgspec.json.encode(marked).decode() if marked.claims else None

        training = training or training_named(self._store, claim.run or ".")
        self._store.notebook.change_run_setting(self._setting, training, with_claim)


def training_named(store: Store, name: str) -> Training:
    """The training of a run, or else a folder that holds only profiles or dumps."""
    if run := store.runs.get(name):
        return Training.of(run)
    return Training(os.fsencode(store.base_dir / name))


def _decoded(texts: list[str]) -> Marked:
    marked = Marked()
    for text in texts:
        with suppress(msgspec.DecodeError):
            marked.claims.update(msgspec.json.decode(text, type=Marked).claims)
    return marked
