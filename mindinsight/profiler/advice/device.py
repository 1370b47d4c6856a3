"""Rules about the kernels that the device runs."""

from __future__ import annotations

import re

from mindinsight.core.text import counted, duration_text
from mindinsight.formats.profiles.names import AI_CPU
from mindinsight.model.trace import Label, Work
from mindinsight.profiler.advice.evidence import CHEAP_TO_MEND, Evidence, Verdict, greatest, short
from mindinsight.profiler.matrix_units import is_eligible, uses_unit
from mindinsight.profiler.operators import could_use_unit, dimensions, listed
from mindinsight.profiler.overview import mean_split
from mindinsight.profiler.reasons import Reason

_CONVERSION = re.compile(
    r"^(?:TransData|Cast|Transpose)D?$|(?:^|_)(?:TransData|Cast)(?:_|\d|$)|"
    r"nchwToNhwc|nhwcToNchw|tensorTransform|direct_copy_kernel|(?:float|bfloat)16_copy_kernel"
)
_SMALL_NS = 10_000
_MANY_KERNELS = 100
_LOW_OCCUPANCY = 0.2
_PICTURE_CHANNELS = 4
_EXPOSED = 0.1


def matrix_units_unused(evidence: Evidence) -> Verdict | None:
    unit, eligible = (
        evidence.excerpt.profile.matrix_unit,
        list(filter(could_use_unit, evidence.kernels)),
    )
    # An operator that reaches the units also runs helpers, which never could.
    reaching = {row.operator for row in eligible if uses_unit(row.label)}
    rows = [row for row in eligible if row.operator not in reaching]
    if not unit or not evidence.exceeds(time := evidence.time(rows)):
        return None
    name = greatest(rows)
    advice = "Train in mixed precision: torch.autocast, or amp_level in MindSpore."
    return Verdict(
        f"Operators that could use the {unit} run without them for {evidence.of_step(time)}, most "
        f"of it in {short(name)}.",
        advice + ("" if evidence.is_ascend else " From the A100 on, allowing TF32 does too."),
        evidence.link("kernels", kernels="units"),
        time,
        name,
    )


def _unaligned(operator: Label, multiple: int) -> int | None:
    """A size that a product of matrices sums over or yields, and that is no multiple."""
    shapes = [shape for shape in dimensions(operator.shapes) if len(shape) >= 2]
    name = (operator.type or operator.name).lower()
    if re.search("attention|lstm|gru|rnn", name):  # Their last sizes are not those of a matrix.
        return None
    if "conv" in name:
        # Ascend's kernels have their inputs in formats that are padded already.
        sizes = [] if operator.unit else [shape[1] for shape in shapes]
        sizes = [size for size in sizes if size > _PICTURE_CHANNELS]
    else:
        sizes = [size for shape in shapes for size in shape[-2:] if size > 1]
    return next((size for size in sizes if size % multiple), None)


def unaligned_shapes(evidence: Evidence) -> Verdict | None:
    unit, multiple = evidence.excerpt.profile.matrix_unit, 16 if evidence.is_ascend else 8
    judged = [(row, row.label if row.label.type else row.operator) for row in evidence.kernels]
    odd = [(row, one) for row, one in judged if is_eligible(one) and _unaligned(one, multiple)]
    if not unit or not evidence.exceeds(time := evidence.time(row for row, _ in odd)):
        return None
    _, worst = max(odd, key=lambda pair: pair[0].total)
    return Verdict(
        f"Products of matrices with a size that is no multiple of {multiple} take "
        f"{evidence.of_step(time)}. The largest is {short(worst.name)}, which has "
        f"{_unaligned(worst, multiple)} in {worst.shapes[:80]}.",
        f"The {unit} work on tiles. Pad the batch, the channels, the hidden sizes and the "
        f"vocabulary to multiples of {multiple}.",
        evidence.link("operators", by="shape"),
        time,
        worst.name,
    )


def ai_cpu(evidence: Evidence) -> Verdict | None:
    """Older versions of MindSpore have these operators only in their sums."""
    excerpt = evidence.excerpt
    every = evidence.kernels
    if is_reported := bool(
        excerpt.reported_by("name") and excerpt.of(excerpt.sums("name"), Work.KERNEL).size
    ):
        every = listed(excerpt, excerpt.sums("name"), Work.KERNEL)
    # GetNext waits for the input, and a mask is drawn beside the computation.
    rows = [row for row in every if row.label.unit == AI_CPU]
    rows = [row for row in rows if not re.search("GetNext|InitData|GenMask", row.label.name)]
    share = sum(row.total for row in rows) / max(sum(row.total for row in every), 1)
    if share <= CHEAP_TO_MEND:
        return None
    name = greatest(rows, lambda row: row.label.type or row.label.name)
    return Verdict(
        f"Operators on the AI CPU take {share:.0%} of the kernels' time, most of it in "
        f"{short(name)}.",
        "The AI Core lacks these operators for some data types, often int64 and float64. Cast "
        "their inputs to int32 or float32, or use an equivalent operator.",
        evidence.link("kernels", search=AI_CPU),
        None if is_reported else evidence.time(rows),
        name,
    )


def _conversion(kernel: Label) -> str:
    """The word that shows it to be one."""
    found = _CONVERSION.search(kernel.type or kernel.name)
    return found[0].strip("_0123456789") if found else ""


def conversions(evidence: Evidence) -> Verdict | None:
    rows = [row for row in evidence.kernels if _conversion(row.label)]
    time, computing = evidence.time(rows), evidence.time(evidence.kernels)
    if time <= 0.1 * computing or not evidence.exceeds(time, CHEAP_TO_MEND):
        return None
    name = greatest(rows, lambda row: row.label.type or _conversion(row.label))
    owned = [row for row in rows if row.owner]
    needed = f", and {short(greatest(owned))} needs the most" if owned else ""
    layout = "one format" if evidence.is_ascend else "torch.channels_last for convolutions"
    return Verdict(
        f"Casts and changes of layout take {evidence.of_step(time)}, which is "
        f"{time / computing:.0%} of the kernels' time. Most of it is {short(name)}{needed}.",
        f"Keep tensors in one data type from layer to layer, and use {layout}.",
        evidence.link("kernels", search=name),
        time,
        name,
    )


def small_kernels(evidence: Evidence) -> Verdict | None:
    """Fusing saves their time, and their share of the gaps between kernels that are queued."""
    rows = [row for row in evidence.kernels if row.total < _SMALL_NS * row.calls]
    calls, every = evidence.calls(rows), evidence.calls(evidence.kernels)
    if calls < max(_MANY_KERNELS, every / 3):
        return None
    gaps = min(evidence.idle[Reason.QUEUED] * calls // every, calls * _SMALL_NS)
    if not evidence.exceeds(time := evidence.time(rows) + gaps, 2 * CHEAP_TO_MEND):
        return None
    name = greatest(rows, lambda row: row.label.type or row.operator.name)
    fuser = (
        "graph kernel fusion" if evidence.is_mindspore else "torch.compile, and a fused optimizer"
    )
    return Verdict(
        f"{calls:,} of a step's {counted(every, 'kernel')} run for under "
        f"{duration_text(_SMALL_NS)}, most of the time in {short(name)}. With the gaps between "
        f"them they take {evidence.of_step(time)}.",
        f"Fuse them: use {fuser}.",
        evidence.link("kernels", sort="count"),
        time,
        name,
    )


def low_occupancy(evidence: Evidence) -> Verdict | None:
    """Products of matrices use few warps on purpose, so only too few blocks count for them."""

    def usage(label: Label, is_product: bool) -> float:
        low = not is_product and 0 < (label.occupancy or 1) < _LOW_OCCUPANCY
        return min(label.blocks_per_sm or 1, (label.occupancy or 1) if low else 1, 1)

    rated = [(row, usage(row.label, could_use_unit(row))) for row in evidence.kernels]
    rated = [(row, share) for row, share in rated if share < 0.5]
    gain = evidence.excerpt.per_step(sum(row.total * (1 - share) for row, share in rated))
    if not evidence.exceeds(gain):
        return None
    rows = [row for row, _ in rated]
    name = greatest(rows, lambda row: row.label.name)
    return Verdict(
        f"Kernels that leave most of the device's warps or multiprocessors empty take "
        f"{evidence.of_step(evidence.time(rows))}, most of it in {short(name)}.",
        "Give them more to do at once: a larger batch, or small calls batched into one. In a "
        "kernel of your own, use more blocks, or fewer registers and less shared memory.",
        evidence.link("kernels", search=name[:100]),
        min(gain, evidence.step_ns),
        name,
    )


def exposed_communication(evidence: Evidence) -> Verdict | None:
    """One rank cannot tell a slow link from a wait for another rank."""
    excerpt, split = evidence.excerpt, mean_split(evidence.excerpt)
    if not split or not evidence.exceeds(split.communication, _EXPOSED):
        return None
    rows = listed(excerpt, excerpt.stepped, Work.COLLECTIVE, Work.HOST_COLLECTIVE)
    name = greatest(rows, lambda row: row.label.name) if rows else None
    hidden = split.overlap / (split.overlap + split.communication)
    return Verdict(
        f"Nothing computes during communication for {evidence.of_step(split.communication)}. "
        f"{hidden:.0%} of the communication is overlapped."
        + (f" The longest is {short(name)}." if name else ""),
        "This includes waiting for slower ranks, so look at their steps first. If they are alike, "
        "overlap the collectives with the backward pass, or send less, or less often.",
        evidence.link("timeline", search=name[:100]) if name else evidence.link("steps"),
        split.communication,
        name,
    )
