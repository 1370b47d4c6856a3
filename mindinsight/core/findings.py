"""What an analysis concludes."""

from dataclasses import dataclass
from typing import Literal, Optional, get_args

Severity = Literal["info", "warning", "error"]
SEVERITIES: tuple[Severity, ...] = get_args(Severity)
"""From the mildest to the gravest."""


@dataclass(frozen=True)
class Finding:
    """What is wrong, with its evidence, and what to try. `link` is the page's address after its #.

    `gain_ns` is the most that a step can win if the fault is wholly removed. The gains of several
    findings may cover the same time, so they do not add up.
    """

    rule: str
    severity: Severity
    message: str
    advice: str
    link: str
    rank: Optional[int] = None
    step: Optional[int] = None
    name: Optional[str] = None
    gain_ns: Optional[int] = None
    run: Optional[str] = None
    tag: Optional[str] = None
