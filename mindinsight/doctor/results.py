"""What the doctor returns."""

from dataclasses import dataclass, field
from typing import Literal, Optional

from mindinsight.core.diagnostics import Diagnostic
from mindinsight.core.findings import Finding, Severity

Relation = Literal["coincides", "follows", "made"]
"""To the claim before: it `coincides` with that, `follows` from it, or names what `made` it."""
Source = Literal["curves", "layers", "profile", "job", "dump", "operators", "comparison", "plug-in"]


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
class Account:
    """Of a run, or of a profile or a dump that lies in none. The gravest story comes first.

    `unread` names what was not looked into yet, which only the page leaves for later.
    """

    run: str
    stories: list[Story]
    missing: list[Missing]
    dismissed: list[Claim]
    tags: list[Recognised]
    unread: list[str] = field(default_factory=list)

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

    @property
    def findings(self) -> list[Claim]:
        return [claim for account in self.accounts for claim in account.findings]
