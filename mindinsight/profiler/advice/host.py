"""Rules about the host: what keeps the device waiting, and what makes steps differ."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from mindinsight.core.text import counted, duration_text
from mindinsight.model.trace import Work
from mindinsight.profiler.advice.evidence import CHEAP_TO_MEND, Evidence, Verdict, greatest, short
from mindinsight.profiler.inputs import input_pipeline
from mindinsight.profiler.operators import listed
from mindinsight.profiler.overview import overview
from mindinsight.profiler.reasons import Reason
from mindinsight.profiler.results import DatasetStage
from mindinsight.profiler.sums import reduced

_LAUNCH_BOUND = 0.15
_FEWEST_STEPS = 4
_SLOW_STEP = 1.25
_FEWEST_SHAPES = 3


def input_bound(evidence: Evidence) -> Verdict | None:
    pipeline = input_pipeline(evidence.excerpt)
    wait, stage = pipeline.wait_ns, pipeline.bottleneck
    if wait is None and stage:  # A step trace's interval is the most that it can have waited.
        wait = overview(evidence.excerpt).interval_ns
    if wait is not None and evidence.step_ns:
        if len(steps := evidence.excerpt.split_steps) and not steps["compute"].any():
            return None  # The loader only said that it had no more.
        if not evidence.exceeds(wait := min(wait, evidence.step_ns)):
            return None
        message = f"The training waits for its next batch for {evidence.of_step(wait)}."
    elif stage and all(one.fill is None or one.fill < 0.5 for one in pipeline.stages[:1]):
        message, wait = "The input pipeline's last queues run dry.", None
    else:
        return None
    names = [one.name for one in pipeline.waits]
    loader = next((name for name in names if "DataLoader" in name), None)
    if stage:
        message += f" The bottleneck is {stage}{_place_of(stage, pipeline.stages)}" + (
            ", the source, unless that had reached the end of its data."
            if stage == pipeline.stages[-1].name
            else ": its queue is empty while those before it are full."
        )
        advice = f"Give {stage} more num_parallel_workers, or do its work once, before training."
    elif loader and "SingleProcess" in loader:
        message += " The DataLoader has no workers, so it loads while nothing else runs."
        advice = "Set the DataLoader's num_workers above 0, and pin_memory=True for a GPU."
    elif (
        len(waits := evidence.excerpt.split_steps["input"]) > 2
        and np.median(waits) < waits.mean() / 4
    ):
        message += " A few steps have most of it."
        advice = "If they begin epochs, keep the loader's workers alive: persistent_workers=True."
    else:
        advice = "Give the loader more workers, prefetch further, or decode the data beforehand."
    return Verdict(message, advice, evidence.link("input"), wait, stage or loader)


def _place_of(name: str, stages: Sequence[DatasetStage]) -> str:
    """MindSpore numbers the stages from the end, and a script has them from the source."""
    kind = name.rpartition(" ")[0]
    alike = [one.name for one in reversed(stages) if one.name.rpartition(" ")[0] == kind]
    if len(alike) < 2:
        return ""
    return f" (from the source, number {alike.index(name) + 1} of the {len(alike)} {kind} stages)"


def launch_bound(evidence: Evidence) -> Verdict | None:
    if not evidence.exceeds(late := evidence.idle[Reason.HOST], _LAUNCH_BOUND) or evidence.stall:
        return None
    calls = evidence.calls(evidence.kernels)
    mean = duration_text(evidence.time(evidence.kernels) / max(calls, 1))
    compiler = "graph mode" if evidence.is_mindspore else "torch.compile or a captured graph"
    return Verdict(
        f"The device idles for {evidence.of_step(late)} until the host launches more work. A step "
        f"has {counted(calls, 'kernel')} of {mean} in the mean.",
        f"Launch fewer and larger kernels: use {compiler}, or a larger batch. Recording call "
        "stacks and shapes also slows the host, so check again without them.",
        evidence.link("timeline", panel="idle"),
        late,
    )


def host_stall(evidence: Evidence) -> Verdict | None:
    has_device, time = evidence.excerpt.profile.has_device, evidence.host_idle_ns
    if not evidence.exceeds(time, _LAUNCH_BOUND) or not (stall := evidence.stall):
        return None
    whose = "The device waits for the host" if has_device else "No operator runs"
    where = f"follows {short(stall.after)}" if stall.after else "begins the step"
    advice = "Find what the script does there, with stacks=True or a range around its parts."
    if stall.during:
        where, advice = f"is spent in {short(stall.during)}", "Move that out of the step."
    if stall.during.startswith("<built-in") and stall.caller:
        where += f", for {short(stall.caller)}"
    pauses = "a few pauses. The longest"
    if not stall.is_usual:
        pauses = f"a few steps. The longest pause of step {stall.step}"
    return Verdict(
        f"{whose} for {evidence.of_step(time)}, most of it in {pauses} takes "
        f"{duration_text(stall.end - stall.start)}, and {where}.",
        f"{advice} Logging, saving and plain Python are usual causes, and in a first step, "
        "starting up.",
        evidence.link("timeline", range=f"{stall.start}~{stall.end}", panel="range"),
        time,
        stall.during or stall.after or None,
    )


def synchronisation(evidence: Evidence) -> Verdict | None:
    syncs = listed(evidence.excerpt, evidence.excerpt.stepped, Work.SYNC)
    if not evidence.exceeds(drained := evidence.idle[Reason.SYNC]) or evidence.calls(syncs) < 2:
        return None
    name = greatest(syncs)
    return Verdict(
        f"The host waits for the device {evidence.calls(syncs):,} times in a step, longest in "
        f"{short(name)}. After these waits the device idles for {evidence.of_step(drained)}.",
        "Keep values on the device inside a step. Avoid .item(), .cpu(), .asnumpy(), printing a "
        "tensor and branching on one, and copy from pinned memory without blocking.",
        evidence.link("timeline", search=greatest(syncs, lambda row: row.label.name)),
        drained,
        name,
    )


def garbage_collection(evidence: Evidence) -> Verdict | None:
    pauses = listed(evidence.excerpt, evidence.excerpt.stepped, Work.GARBAGE)
    if not evidence.exceeds(time := evidence.time(pauses), CHEAP_TO_MEND):
        return None
    return Verdict(
        f"Python's garbage collector stops the host for {evidence.of_step(time)}. The longest "
        f"pause is {duration_text(max(row.most for row in pauses))}.",
        "Call gc.freeze() once the model is built, or gc.disable() and collect between epochs.",
        evidence.link("timeline", search=pauses[0].label.name),
        time,
    )


def unstable_steps(evidence: Evidence) -> Verdict | None:
    """The first step is left out, since it also warms up."""
    steps = evidence.excerpt.steps[1:]
    if len(steps) < _FEWEST_STEPS:
        return None
    lengths = steps["end"] - steps["start"]
    median = float(np.median(lengths))
    is_slow = lengths > _SLOW_STEP * median
    excess = round((lengths - median)[is_slow].sum() / (len(steps) + 1))
    if excess <= 0.05 * lengths.mean():
        return None
    worst = steps[lengths.argmax()]
    message = (
        f"{is_slow.sum()} of {len(steps)} steps after the first took over a quarter longer than "
        f"their median of {duration_text(median)}. "
        f"Step {worst['number']} took {duration_text(lengths.max())}."
    )
    parts = {"computing": "compute", "communicating": "communication", "waiting for input": "input"}
    parts |= {"copying": "copy", "on the host": "host"}
    extra = {name: worst[part] - np.median(steps[part]) for name, part in parts.items()}
    advice = (
        "Compare the slow step with a usual one. Look for logging, checkpoints, recompiling, "
        "uneven batches and other programs on the machine."
    )
    most = max(extra, key=extra.__getitem__)
    if extra[most] > (lengths.max() - median) / 2:
        message += f" It spent most of the difference {most}."
        if parts[most] == "input":
            advice = "Mend the input first. Workers that are too slow give their batches in bursts."
    return Verdict(message, advice, evidence.link("steps"), excess, step=int(worst["number"]))


def dynamic_shapes(evidence: Evidence) -> Verdict | None:
    """A model has many shapes in one step. They are dynamic if later steps bring new ones."""
    excerpt = evidence.excerpt
    rows = excerpt.of(excerpt.by_step, Work.OPERATOR, Work.KERNEL)
    has_shapes = np.array([bool(label.shapes) for label in excerpt.labels], bool)
    rows = reduced(rows[has_shapes[rows["label"]]], "label", "step")
    first_seen: dict[str, dict[str, int]] = defaultdict(dict)
    for number, step in rows[["label", "step"]].tolist():
        label = excerpt.labels[number]
        seen = first_seen[label.name]
        seen[label.shapes] = min(seen.get(label.shapes, step), step)
    varying = {
        name for name, seen in first_seen.items() if len(set(seen.values())) >= _FEWEST_SHAPES
    }
    chosen = rows[
        np.array([label.name in varying for label in excerpt.labels], bool)[rows["label"]]
    ]
    calls = listed(excerpt, excerpt.stepped, Work.OPERATOR, Work.KERNEL)
    calls = [row for row in calls if row.label.name in varying]
    time = min(excerpt.per_step((chosen["own"] + chosen["device_own"]).sum()), evidence.step_ns)
    if not evidence.exceeds(time):
        return None
    name = greatest(calls, lambda row: row.label.name)
    return Verdict(
        f"New input shapes keep coming for {counted(len(varying), 'operator')}, "
        f"{len(first_seen[name])} different ones for {short(name)}. Those calls take "
        f"{evidence.of_step(time)}.",
        "Each new shape may compile or tune a kernel, and splits the allocator's blocks. Pad or "
        "bucket the inputs to a few sizes, or declare the dimension dynamic to the compiler.",
        evidence.link("operators", by="shape", search=name),
        time,
        name,
        is_hint=True,
    )
