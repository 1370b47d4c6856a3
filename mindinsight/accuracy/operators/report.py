"""The results of a replay or a perturbation, and where they are kept."""

from __future__ import annotations

import hashlib
import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from mindinsight.accuracy.operators.devices import compared
from mindinsight.accuracy.operators.findings import findings_of, severity_order
from mindinsight.accuracy.operators.known import standard_of
from mindinsight.core.diagnostics import Diagnostic
from mindinsight.core.errors import FormatError
from mindinsight.core.files import expanded
from mindinsight.core.findings import Finding
from mindinsight.core.text import counted, path_text
from mindinsight.formats import msprobe_checks
from mindinsight.formats.dumps.places import Root, places_of
from mindinsight.formats.operator_reports import REPORT_VERSION, SUFFIX, read_report
from mindinsight.formats.problems import Problems
from mindinsight.model.replay import (
    STATUSES,
    DeviceComparison,
    Obstacle,
    ReportFacts,
    Status,
    TriedCall,
)


@dataclass(frozen=True)
class OperatorReport:
    """What `replay` and `perturb` return. `calls` are in the dump's order, and `path` has them."""

    path: Path
    facts: ReportFacts
    calls: list[TriedCall]
    diagnostics: Sequence[Diagnostic] = ()
    scripts: list[Path] = field(default_factory=list)

    @property
    def ranked(self) -> list[TriedCall]:
        """The calls, the worst first."""
        return sorted(self.calls, key=severity_order)

    @property
    def counts(self) -> dict[Status, int]:
        return {one: sum(call.status == one for call in self.calls) for one in STATUSES}

    @property
    def obstacles(self) -> dict[Obstacle, int]:
        """How many calls were left out, for each reason."""
        return dict(Counter(call.obstacle for call in self.calls if call.obstacle).most_common())

    @property
    def gaps(self) -> list[str]:
        """What should have been checked, and was not. Calls that cannot be replayed are no gap."""
        gaps = [str(diagnostic) for diagnostic in self.diagnostics]
        if (missing := self.facts.count - len(self.calls)) > 0:
            gaps.append(f"The results lack {counted(missing, 'call')}. --resume checks the rest.")
        if failed := self.obstacles.get("failed"):
            gaps.append(f"{counted(failed, 'call')} failed to run. --skip leaves out such calls.")
        return gaps

    @property
    def findings(self) -> list[Finding]:
        return findings_of(self.calls, {"report": self.path.name.removesuffix(SUFFIX)})

    def against(self, golden: OperatorReport) -> DeviceComparison:
        """This device's errors beside those of one that is trusted."""
        return compared(self.calls, golden.calls)

    def write_csv(self, folder: str | os.PathLike[str]) -> list[Path]:
        """The two files of msprobe's run_ut, with its verdicts."""
        return msprobe_checks.write_checks(expanded(folder), self.calls, standard_of)


def open_operator_report(path: str | os.PathLike[str]) -> OperatorReport:
    """Read stored results: ours, or msprobe's accuracy_checking_details. It needs no framework."""
    problems = Problems(file := expanded(path))
    if file.suffix.lower() != ".csv":
        facts, calls = read_report(file, problems)
    elif calls := msprobe_checks.read_checks(file, problems):
        facts = ReportFacts(REPORT_VERSION, "replay", "", "", "", [], len(calls))
    else:
        cause = next(iter(problems.diagnostics), f"{path_text(file)} has no call that was checked.")
        raise FormatError(str(cause))
    return OperatorReport(file, facts, calls, problems.diagnostics)


def state_of(dump: Root) -> str:
    """It changes with the dump's files."""
    states = [(key, place.state) for key, place in places_of(dump).items()]
    return hashlib.sha256(ascii(states).encode()).hexdigest()[:16]


def kept_folder(workspace: Path, dump: Path) -> Path:
    """Where a dump's results go by default, since its own folder is the user's."""
    digest = hashlib.sha256(os.fsencode(os.path.realpath(dump))).hexdigest()[:16]
    return workspace / "operators" / digest


def reports_of(workspace: Path, dump: Path) -> dict[str, Path]:
    """By name. Those in the dump's folder may have come with it from another machine."""
    folders = {kept_folder(workspace, dump): "", dump: "./"}
    return {
        prefix + path_text(path.name.removesuffix(SUFFIX)): path
        for folder, prefix in folders.items()
        for path in sorted(folder.glob(f"*{SUFFIX}"), reverse=True)
        if path.is_file() and not path.is_symlink()
    }
