"""Naming what wastes most."""

from __future__ import annotations

from collections.abc import Iterator

from mindinsight.core.findings import Finding, Severity
from mindinsight.core.links import tab_link
from mindinsight.vulkan.analyses.results import Branch, ShaderSummary, SiteCompaction

_LEAST_SHARE, _GRAVE_SHARE = 0.02, 0.1
"""Of all the lanes that the application's shaders took."""
_LEAST_GAIN = 0.2
_ADVICE = {
    "divergent-branch": (
        "Arrange the data so that neighbouring invocations decide alike, or give each side a "
        "dispatch of its own."
    ),
    "divergent-loop": (
        "Give neighbouring invocations about as many rounds: sort the work by its length, or cut "
        "long items up."
    ),
    "unfilled-subgroups": (
        "Make the workgroup a multiple of the subgroup. For fragments, draw fewer and larger "
        "triangles."
    ),
    "divergent-calls": (
        "Neighbouring rays go to different shaders. Sort them by direction or material, or merge "
        "those shaders."
    ),
    "ray-compaction": "Queue the rays that go on, and trace them in a pass of their own.",
}


def findings_of(
    shader: ShaderSummary,
    branches: list[Branch],
    compaction: list[SiteCompaction],
    total: int,
    capture: str,
) -> Iterator[Finding]:
    title = f"the {shader.stage} shader {shader.name}"

    def finding(rule: str, idle: int, message: str, **place: object) -> Iterator[Finding]:
        link = tab_link("shaders", capture=capture, shader=shader.id, **place)
        severity: Severity = "warning" if idle >= _GRAVE_SHARE * total else "info"
        if idle >= _LEAST_SHARE * total:
            yield Finding(rule, severity, message, _ADVICE[rule], link, name=shader.id)

    def of_all(idle: int) -> str:
        return f"{idle / total:.0%} of all the application's lanes"

    for one in branches[:1]:
        kind = "loop" if one.is_loop else "branch"
        place = f"{'line' if one.file else 'instruction'} {one.line}"
        message = (
            f"The {kind} at {place} of {title}, `{one.text[:100]}`, leaves "
            f"{of_all(one.idle_lanes)} idle."
        )
        yield from finding(f"divergent-{kind}", one.idle_lanes, message, line=one.line)
    if causes := shader.causes:
        absent = causes.unfilled + causes.indirect_call
        message = (
            f"Subgroups enter {title} with {shader.invocations / max(shader.entries, 1):.1f} of "
            f"{shader.subgroup_size} lanes, which leaves {of_all(absent)} idle."
        )
        rule = "divergent-calls" if causes.indirect_call else "unfilled-subgroups"
        yield from finding(rule, absent, message)
    best = max(compaction, key=lambda one: (one.occupied - one.required, -one.window), default=None)
    if best and best.required <= (1 - _LEAST_GAIN) * best.occupied:
        message = (
            f"At the call site {best.site} of {title}, {best.active:,} rays take "
            f"{best.occupied:,} lanes. "
            f"Repacking each {best.window} subgroups would need {best.required:,}."
        )
        yield from finding(
            "ray-compaction", round(_LEAST_SHARE * total + 0.5), message, panel="rays"
        )
