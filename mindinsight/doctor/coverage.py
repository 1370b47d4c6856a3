"""What a diagnosis examined, and what it did not."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from mindinsight.core.diagnostics import Diagnostic
from mindinsight.doctor.examination import Examination
from mindinsight.doctor.needs import MIN_LOSS_POINTS, REQUIREMENTS, rules_of
from mindinsight.doctor.results import Account, Coverage, IdleRules, Omission
from mindinsight.store.store import Store


def of_account(
    account: Account,
    examination: Examination | None,
    is_loading: bool,
    attachments: int,
    failures: Sequence[Diagnostic],
) -> Account:
    """The account with its coverage. `failures` are those of its profiles, dumps and tables."""
    omissions = list(_of_run(examination)) if examination else []
    omissions += [Omission(account.run, "unreadable", str(failure)) for failure in failures]
    if is_loading or account.unread:
        omissions.append(Omission(account.run, "loading", "Not all of it has been read yet."))
    has_curves = examination is not None and examination.has_curves
    has_attachment = attachments > len(failures) + len(account.unread)
    return replace(
        account,
        is_examined=has_curves or has_attachment or bool(account.stories or account.dismissed),
        omissions=omissions,
        unmet_needs=examination.unmet_needs if examination else [],
    )


def _of_run(examination: Examination) -> Iterator[Omission]:
    """Why a run's findings, or their absence, are not the whole truth about it."""
    name, needs = examination.run.name, examination.unmet_needs
    for file in examination.run.snapshot.files:
        for diagnostic in file.diagnostics()[:1]:
            yield Omission(name, "unreadable", str(diagnostic))
    for diagnostic in examination.diagnostics:
        yield Omission(name, "failed", diagnostic.message)
    if not examination.has_curves:
        yield Omission(name, "no_curves", "It has no scalar or histogram with two or more points.")
    elif examination.is_validation:  # Its training's loss is in another run.
        return
    elif not any(tag.role == "loss" for tag in examination.tags):
        if examination.choices.tags.get("loss") != "":  # The user has not said that there is none.
            message = "No scalar is named like a training loss. Name it with --tag loss=TAG."
            yield Omission(name, "no_loss", message)
    elif not examination.must_fall:
        yield Omission(
            name,
            "moving_loss",
            "It looks like reinforcement learning or a GAN, whose loss need not fall, so the loss "
            "was not judged. --tag loss=TAG judges it all the same.",
        )
    elif "long_loss" in needs:
        message = f"Its loss has fewer than {MIN_LOSS_POINTS} finite points, too few for a trend."
        yield Omission(name, "short_loss", message)


def of_folder(store: Store) -> list[Omission]:
    """The folders and files that the search could not look into."""
    unrelated = store.cache.failure, store.notebook.failure
    problems = (diagnostic for diagnostic in store.diagnostics if diagnostic not in unrelated)
    return [Omission(None, "unreadable", str(diagnostic)) for diagnostic in problems]


def of_rules(failures: Sequence[Diagnostic]) -> list[Omission]:
    """Plug-ins that did not load, and a golden run that was not found."""
    return [Omission(None, "failed", failure.message) for failure in failures]


def coverage_of(
    accounts: Sequence[Account],
    omissions: Sequence[Omission],
    archived: list[str],
    off: Collection[str],
) -> Coverage:
    """`omissions` are those that belong to no account."""
    runs_in_need = Counter(need for account in accounts for need in account.unmet_needs)
    idle = [
        IdleRules(rules_of(need, off), need, requirement.text, runs_in_need[need])
        for need, requirement in REQUIREMENTS.items()
        if runs_in_need[need] and rules_of(need, off)
    ]
    return Coverage(
        examined=sum(account.is_examined for account in accounts),
        total=len(accounts) + len(archived),
        omissions=[*omissions, *(one for account in accounts for one in account.omissions)],
        archived=archived,
        idle_rules=idle,
        rules_off=sorted(off),
    )
