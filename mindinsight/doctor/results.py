"""What the doctor returns."""

from dataclasses import dataclass, field
from typing import Literal, Optional

from mindinsight.core.diagnostics import Diagnostic
from mindinsight.core.findings import Finding, Severity

Relation = Literal["coincides", "follows", "made"]
"""To the claim before: it `coincides` with that, `follows` from it, or names what `made` it."""
Source = Literal["curves", "layers", "profile", "job", "dump", "operators", "comparison", "plug-in"]
Reason = Literal[
    "unreadable", "failed", "loading", "no_curves", "no_loss", "moving_loss", "short_loss"
]
Need = Literal[
    "loss",
    "long_loss",
    "validation",
    "validation_loss",
    "learning_rate",
    "loss_scale",
    "gradient_norm",
    "memory",
    "timing",
    "gradients",
    "layer_gradients",
    "weights",
    "activations",
]


@dataclass(frozen=True)
class Symptom:
    """What a rule yields. Without a `link`, it leads to the chart of `tag`."""

    severity: Severity
    message: str
    advice: str = ""
    tag: Optional[str] = None
    step: Optional[int] = None
    name: Optional[str] = None
    link: str = ""


@dataclass(frozen=True)
class Claim(Finding):
    """A finding in its story. `id` stays the same while the run grows."""

    id: str = ""
    source: Source = "curves"
    relation: Optional[Relation] = None


@dataclass(frozen=True)
class Story:
    """Findings that belong together, the cause first. `rule` is that of the gravest."""

    rule: str
    severity: Severity
    claims: list[Claim]


@dataclass(frozen=True)
class Missing:
    """Evidence that would help, and the lines that record it."""

    what: Literal["loss", "learning_rate", "gradients", "dump", "profile"]
    reason: str
    code: str


@dataclass(frozen=True)
class Recognised:
    role: str
    tag: str


@dataclass(frozen=True)
class Omission:
    """Something that was not examined. `run` is None if it belongs to no run."""

    run: Optional[str]
    reason: Reason
    message: str


@dataclass(frozen=True)
class IdleRules:
    """Rules that had no data in so many `runs`. `description` says what they `need`."""

    rules: list[str]
    need: Need
    description: str
    runs: int


@dataclass(frozen=True)
class Coverage:
    """Of `total` runs, profiles and dumps, so many were `examined` in whole or in part.

    No findings mean that all is well only as far as this goes.
    """

    examined: int
    total: int
    omissions: list[Omission]
    archived: list[str]
    idle_rules: list[IdleRules]
    rules_off: list[str]


@dataclass(frozen=True)
class Account:
    """Of a run, or of a profile or a dump that lies in none. The gravest story comes first.

    `unread` names what was not looked into yet, which only the page leaves for later.
    `is_examined` is False if no rule had anything to read. `unmet_needs` are the data that some
    rules lacked.
    """

    run: str
    stories: list[Story]
    missing: list[Missing]
    dismissed: list[Claim]
    tags: list[Recognised]
    unread: list[str] = field(default_factory=list)
    is_examined: bool = True
    omissions: list[Omission] = field(default_factory=list)
    unmet_needs: list[Need] = field(default_factory=list)

    @property
    def findings(self) -> list[Claim]:
        return [claim for story in self.stories for claim in story.claims]

    @property
    def lacks_loss(self) -> bool:
        return any(one.what == "loss" for one in self.missing)

    @property
    def is_troubled(self) -> bool:
        return any(story.severity != "info" for story in self.stories)


@dataclass(frozen=True)
class Diagnosis:
    """The account with the gravest story comes first."""

    accounts: list[Account]
    diagnostics: list[Diagnostic]
    coverage: Coverage

    @property
    def outcome(self) -> Literal["passed", "failed", "incomplete", "nothing_examined"]:
        """The result as a check. It has `failed` if a finding is an error.

        It is `incomplete` if something could not be read or applied, or if no run has a loss.
        """
        if not self.coverage.examined:
            return "nothing_examined"
        if any(finding.severity == "error" for finding in self.findings):
            return "failed"
        reasons = [omission.reason for omission in self.coverage.omissions]
        if "unreadable" in reasons or "failed" in reasons:
            return "incomplete"
        return "incomplete" if reasons.count("no_loss") == self.coverage.examined else "passed"

    @property
    def findings(self) -> list[Claim]:
        return [claim for account in self.accounts for claim in account.findings]
