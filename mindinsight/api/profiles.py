"""Profiles, from Python."""

from __future__ import annotations

import os
import warnings
from collections.abc import Iterable
from pathlib import Path

from mindinsight.core.diagnostics import Diagnostic
from mindinsight.core.files import absolute
from mindinsight.core.findings import Finding
from mindinsight.core.text import counted
from mindinsight.profiler import library, operators, overview, perfetto, results, timeline
from mindinsight.profiler.advice import findings
from mindinsight.profiler.critical_path import critical_path
from mindinsight.profiler.difference import difference
from mindinsight.profiler.dlprof.files import write_reports
from mindinsight.profiler.inputs import input_pipeline
from mindinsight.profiler.memory import memory
from mindinsight.profiler.modules import modules
from mindinsight.profiler.profile import Excerpt, Imported


class Profile:
    """One rank's profile, or some of its steps. Times are nanoseconds from its start."""

    def __init__(self, excerpt: Excerpt) -> None:
        self._excerpt, imported = excerpt, excerpt.profile
        self.name: str = imported.name
        self.rank: int = imported.rank
        self.format: str = imported.header.format
        self.platform: str = imported.header.platform.value
        self.diagnostics: list[Diagnostic] = imported.diagnostics

    def __repr__(self) -> str:
        return f"<Profile {self.name!r} of {counted(len(self._excerpt.steps), 'step')}>"

    def between(self, first: int | None = None, last: int | None = None) -> Profile:
        """The steps from one number to another, both included."""
        return Profile(self._excerpt.profile.excerpt(first, last))

    def overview(self) -> results.Overview:
        return overview.overview(self._excerpt)

    def steps(self) -> list[results.ProfileStep]:
        return overview.steps(self._excerpt)

    def findings(self) -> list[Finding]:
        return findings(self._excerpt)

    def operators(self, by: str = "name") -> list[results.Operator]:
        """By `name`, `type`, `shape` or `stack`."""
        return operators.operators(self._excerpt, by)

    def kernels(self, by: str = "name") -> list[results.Kernel]:
        """By `name`, `type`, or name and launching `operator`."""
        return operators.kernels(self._excerpt, by)

    def hardware_counters(self) -> dict[str, dict[str, float]]:
        """For each kernel, each counter's mean over its calls."""
        return operators.hardware_counters(self._excerpt)

    def modules(self) -> list[results.Module]:
        return modules(self._excerpt)

    def idle(self) -> list[results.Tally]:
        """The gaps in the device's work, by their reasons."""
        return operators.idle_reasons(self._excerpt)

    def during(self, start_ns: int, end_ns: int) -> list[results.Tally]:
        """All that runs in a stretch of time, by name."""
        return timeline.range_tallies(self._excerpt.profile, start_ns, end_ns)

    def critical_path(self, step: int) -> list[results.Segment]:
        return critical_path(self._excerpt.profile, step)

    def memory(self, device: str | None = None, at_ns: int | None = None) -> results.Memory:
        """By default of the first device, at its peak."""
        return memory(self._excerpt, device, at_ns)

    def input_pipeline(self) -> results.InputPipeline:
        return input_pipeline(self._excerpt)

    def difference(self, baseline: Profile) -> results.ProfileDifference:
        """What changed on the way from another profile to this one."""
        return difference(baseline._excerpt, self._excerpt)

    def export(self, path: str | os.PathLike[str]) -> None:
        """Write the timeline as a Chrome trace, for Perfetto."""
        perfetto.export(self._excerpt, absolute(path), force=True)


def _readable(
    path: str | os.PathLike[str], workspace: str | os.PathLike[str] | None
) -> list[Imported]:
    profiles, failures = library.load_all(library.find(path, workspace), workspace)
    for failure in failures:
        warnings.warn(failure.message, stacklevel=3)
    return profiles


def open_profiles(
    path: str | os.PathLike[str], workspace: str | os.PathLike[str] | None = None
) -> list[Profile]:
    """All profiles in a file or below a folder. One that cannot be read gives a warning."""
    return [Profile(profile.whole) for profile in _readable(path, workspace)]


def open_profile(
    path: str | os.PathLike[str],
    rank: int | None = None,
    workspace: str | os.PathLike[str] | None = None,
) -> Profile:
    """The one profile in a file or below a folder. Where there are several, `rank` chooses.

    >>> open_profile("trace.json").findings()[0].rule
    'input-bound'
    """
    return Profile(library.only(_readable(path, workspace), rank, path).whole)


def write_dlprof_reports(
    profiles: Profile | Iterable[Profile],
    reports: str | Iterable[str] = "all",
    formats: str | Iterable[str] = "csv",
    output_path: str | os.PathLike[str] = ".",
    *,
    profile_name: str = "dlprof",
    key_node: str | None = None,
    iter_start: int = 0,
    iter_stop: int | None = None,
    force: bool = False,
) -> list[Path]:
    """Write DLProf's reports, with the arguments of its flags. Returns the files."""
    ranks = [
        one._excerpt.profile for one in ([profiles] if isinstance(profiles, Profile) else profiles)
    ]
    options = profile_name, key_node, iter_start, iter_stop, force
    return write_reports(ranks, reports, formats, output_path, *options)
