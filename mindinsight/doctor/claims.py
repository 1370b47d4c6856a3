"""Making claims of what rules and other analyses found."""

from __future__ import annotations

import hashlib
from dataclasses import replace

from mindinsight.core.findings import Finding
from mindinsight.doctor import links
from mindinsight.doctor.results import Claim, Source, Symptom

_EVENTS = ("loss-spike", "resume-jump", "gradient-spike", "layer-spike", "stalled")
"""Each of these is new at another step. The steps of other findings move as a run grows."""


def of_symptom(symptom: Symptom, rule: str, run: str, source: Source) -> Claim:
    link = symptom.link or links.chart([run], [symptom.tag] if symptom.tag else [])
    own = {**vars(symptom), "link": link}
    return of_finding(Finding(rule, **own), run, source)


def of_finding(finding: Finding, run: str, source: Source) -> Claim:
    claim = Claim(**{**vars(finding), "run": run, "source": source})
    return replace(claim, id=_digest(run, key_of(claim))[:8])


def key_of(claim: Claim) -> str:
    """Tells it from the other claims of its run, whatever that is called."""
    place = (claim.tag, claim.name) if claim.source == "plug-in" else claim.rank
    return _digest(claim.rule, claim.source, place, claim.step if claim.rule in _EVENTS else None)


def _digest(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:16]
