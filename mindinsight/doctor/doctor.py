"""Diagnosing the runs of a store."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable, Collection, Iterable
from functools import cached_property
from typing import Literal

from mindinsight.core.diagnostics import Diagnostic
from mindinsight.core.errors import NotFoundError, RunNotFoundError
from mindinsight.core.text import natural_order, path_text, suggestion
from mindinsight.doctor import claims as making
from mindinsight.doctor import coverage
from mindinsight.doctor.attachments import Attachment, Attachments, Shelves
from mindinsight.doctor.catalogue import Catalogue
from mindinsight.doctor.choices import Choices
from mindinsight.doctor.examination import Examination
from mindinsight.doctor.marks import Marked, Marks
from mindinsight.doctor.missing import missing
from mindinsight.doctor.results import Account, Claim, Diagnosis
from mindinsight.doctor.roles import validation_partners
from mindinsight.doctor.stories import Timeline, gravity, stories
from mindinsight.model.series import Kind
from mindinsight.store.ownership import by_folder, contemporary
from mindinsight.store.run import Run
from mindinsight.store.store import Store

Imports = Literal["wait", "start", "if troubled"]
"""What is done about profiles and dumps that are not imported: the page cannot wait for them, and
its home page starts only those of runs whose curves show a fault."""

_ORIGINS = ("non-finite", "operator-overflow")


class Doctor:
    """It remembers what it has seen, so asking again costs only what has changed since."""

    def __init__(
        self, store: Store, shelves: Shelves | None = None, clock: Callable[[], float] = time.time
    ) -> None:
        self.store, self.shelves, self._clock = store, shelves or Shelves.of(store), clock
        self._attachments = Attachments(store, self.shelves)
        self._dismissed = Marks(store, "dismissed")
        self._examinations: dict[str, Examination] = {}
        self._lock = threading.Lock()

    @cached_property
    def catalogue(self) -> Catalogue:
        return Catalogue()

    def diagnose(
        self,
        choices: Choices,
        names: Collection[str] | None = None,
        imports: Imports = "wait",
        pace: Callable[[list[str]], Iterable[str]] = iter,
    ) -> Diagnosis:
        """By default of all but the archived. `pace` gets the names, and may leave some out."""
        with self._lock:
            runs, notes = self.store.runs, list(self.catalogue.diagnostics)
            attached = self._attachments.by_owner(self._golden(choices, notes))
            omissions = coverage.of_rules(notes)
            self._examinations = {
                n: e for n, e in self._examinations.items() if e.run is runs.get(n)
            }
            archived = self._archived() if names is None else []
            chosen = self._chosen(names, {*runs, *attached}.difference(archived))
            dismissed, partners = self._dismissed.of(chosen), _validation_runs(runs.values())
            validations, accounts = set(partners.values()), []
            for name in pace(chosen):
                found, examination = [], None
                if (run := runs.get(name)) and run.is_loaded:
                    examination = self._examination(name, choices)
                    partner = runs.get(partners.get(name, ""))
                    found = examination.update(partner, name in validations, self._clock())
                    notes += examination.diagnostics
                own = attached.get(name, [])
                found = [one for one in found if one.rule not in choices.off]
                shown = [one for one in found if one not in dismissed[name]]
                more, unread = self._attached(name, own, _waits(imports, shown))
                failures = list(filter(None, map(self._attachments.failure, own)))
                notes += failures
                kept = found + [one for one in more if one.rule not in choices.off]
                account = _account(name, kept, dismissed[name], examination, own, unread)
                is_loading = run is not None and examination is None
                accounts.append(
                    coverage.of_account(account, examination, is_loading, len(own), failures)
                )
        accounts.sort(key=lambda one: -gravity(one.stories[0]) if one.stories else 1)
        if names is None:
            omissions += coverage.of_folder(self.store)
        covered = coverage.coverage_of(accounts, omissions, archived, choices.off)
        return Diagnosis(accounts, notes + self._unknown_tags(choices), covered)

    def has_seen(self, name: str) -> bool:
        return name in self._examinations or name not in self.store.runs

    def dismiss(self, claim: Claim, is_dismissed: bool = True) -> None:
        self._dismissed.change(claim, is_dismissed)

    def _chosen(self, names: Collection[str] | None, known: set[str]) -> list[str]:
        for name in (name for name in names or () if name not in known):
            where = path_text(self.store.base_dir)
            raise RunNotFoundError(f"There is no run {name!r} in {where}.{suggestion(name, known)}")
        return sorted(known if names is None else set(names), key=natural_order)

    def _archived(self) -> list[str]:
        annotations = self.store.notebook.annotations(self.store.runs.values())
        archived = (name for name, annotation in annotations.items() if annotation.archived)
        return sorted(archived, key=natural_order)

    def _examination(self, name: str, choices: Choices) -> Examination:
        known = self._examinations.get(name)
        if not known or known.choices != choices:
            known = Examination(self.store.runs[name], choices, self.catalogue)
            self._examinations[name] = known
        return known

    def _attached(
        self, name: str, own: list[Attachment], waits: bool | None
    ) -> tuple[list[Claim], list[str]]:
        """Where several profiles or dumps have the same finding, the gravest tells it."""
        found: dict[str, Claim] = {}
        unread = []
        for attachment in own:
            findings = self._attachments.findings(attachment, waits)
            unread += [attachment.label or attachment.name] * (findings is None)
            for source, finding in findings or ():
                claim = making.of_finding(finding, name, source)
                found[claim.id] = max(found.get(claim.id, claim), claim, key=_weight)
        return list(found.values()), unread

    def _golden(self, choices: Choices, notes: list[Diagnostic]) -> str:
        try:
            return choices.golden and self._attachments.golden_dump(choices.golden)
        except NotFoundError as error:
            notes.append(self._note(f"Nothing is compared with the golden run. {error}"))
            return choices.golden

    def _unknown_tags(self, choices: Choices) -> list[Diagnostic]:
        runs = self.store.runs.values() if any(choices.tags.values()) else ()
        known = {tag for run in runs for tag in run.tags(Kind.SCALAR)}
        return [
            self._note(f"No run has the scalar {tag!r}, set as {role}.{suggestion(tag, known)}")
            for role, tag in choices.tags.items()
            if tag and tag not in known
        ]

    def _note(self, message: str) -> Diagnostic:
        return Diagnostic(path_text(self.store.base_dir), None, message)


def _validation_runs(runs: Iterable[Run]) -> dict[str, str]:
    """Each training's name with that of the run which holds its validation, in another folder."""
    folders = by_folder(runs)
    return {
        contemporary(validation, folders[training]).name: validation.name
        for training, partner in validation_partners(folders).items()
        for validation in sorted(folders[partner], key=lambda run: run.created)
    }


def claim_in(diagnosis: Diagnosis, wanted: str) -> Claim:
    """By its id, be it dismissed."""
    every = (*diagnosis.findings, *(one for own in diagnosis.accounts for one in own.dismissed))
    if claim := next((one for one in every if one.id == wanted), None):
        return claim
    raise NotFoundError(f"There is no finding with the id {wanted!r}.")


def _weight(claim: Claim) -> tuple[int, int]:
    return gravity(claim), claim.gain_ns or 0


def _waits(imports: Imports, found: list[Claim]) -> bool | None:
    if imports == "if troubled" and not any(map(gravity, found)):
        return None
    return imports == "wait"


def _account(
    name: str,
    found: list[Claim],
    dismissed: Marked,
    examination: Examination | None,
    attached: list[Attachment],
    unread: list[str],
) -> Account:
    shown = [one for one in found if one not in dismissed]
    told = stories(shown, examination.timeline if examination else Timeline())
    tags, lacking = examination.tags if examination else [], []
    if examination and examination.run.tags(Kind.SCALAR) and not examination.is_validation:
        has = {one.role for one in tags} | {one.source for one in attached}
        has |= {"gradients"} if examination.has_gradients else set()
        has |= {"profile"} if "job" in has else set()
        is_unread = any(one.source == "dump" and one.name in unread for one in attached)
        if is_unread or any(one.source == "dump" and one.rule in _ORIGINS for one in found):
            has |= {"origin"}
        is_collected = any(one.tag == "loss/auto" for one in tags)
        lacking = list(missing(shown, has, is_collected))
    return Account(name, told, lacking, [one for one in found if one in dismissed], tags, unread)
