"""The profiler's findings. A rule looks at the evidence, and yields a verdict if it has one."""

from __future__ import annotations

from mindinsight.core.findings import Finding
from mindinsight.profiler.advice import device, host, memory
from mindinsight.profiler.advice.evidence import Evidence
from mindinsight.profiler.profile import Excerpt

RULES = {
    "input-bound": host.input_bound,
    "launch-bound": host.launch_bound,
    "host-stall": host.host_stall,
    "host-sync": host.synchronisation,
    "garbage-collection": host.garbage_collection,
    "unstable-steps": host.unstable_steps,
    "dynamic-shapes": host.dynamic_shapes,
    "tensor-cores-unused": device.matrix_units_unused,
    "unaligned-shapes": device.unaligned_shapes,
    "ai-cpu": device.ai_cpu,
    "conversions": device.conversions,
    "small-kernels": device.small_kernels,
    "low-occupancy": device.low_occupancy,
    "exposed-communication": device.exposed_communication,
    "memory-underused": memory.underused,
    "memory-fragmented": memory.fragmented,
}

_WARNING_SHARE = 0.1


def findings(excerpt: Excerpt) -> list[Finding]:
    """The one with the most to win comes first. It is a warning from a tenth of the step."""
    evidence, found = Evidence(excerpt), []
    for name, rule in RULES.items():
        if verdict := rule(evidence):
            gain = verdict.gain_ns
            is_large = gain is None or gain >= _WARNING_SHARE * evidence.step_ns
            severity = "warning" if is_large and not verdict.is_hint else "info"
            place = excerpt.profile.rank, verdict.step, verdict.name
            found.append(Finding(name, severity, *verdict[:3], *place, gain))  # type: ignore[arg-type]
    return sorted(found, key=lambda one: (one.severity != "warning", -(one.gain_ns or 0)))
