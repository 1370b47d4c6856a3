"""Our own file beside a MindSpore profile: the steps and the waits that its profiler leaves out."""

from pathlib import Path

from mindinsight.core.errors import FormatError
from mindinsight.formats.profiles import names
from mindinsight.formats.profiles.recording import Recording
from mindinsight.formats.text_files import whole_text
from mindinsight.formats.versions import versioned
from mindinsight.model.series import Array
from mindinsight.model.trace import (
    GARBAGE_COLLECTION,
    HOST,
    INPUT_WAIT,
    Curve,
    StepMarks,
    Track,
    Work,
)


def _shift(marks: StepMarks, starts: Array) -> int:
    """To the clock by which the most events lie among the steps."""
    if not marks.steps or not len(starts):
        return 0
    first, last = marks.steps[0][1], marks.steps[-1][2]
    inside = {
        offset: int(((starts >= first + offset) & (starts <= last + offset)).sum())
        for offset in (0, *marks.clock_offsets)
    }
    if not any(inside.values()):
        raise FormatError("none of the profile's events lies among its steps")
    return max(inside, key=inside.__getitem__)


def read_marks(path: Path, recording: Recording) -> None:
    """After the profiler's own files, whose clock it takes."""
    with recording.problems.reading(path):
        marks = versioned(whole_text(path), StepMarks, StepMarks().version)
        shift = _shift(marks, recording.slices["start"])
        steps = [] if recording.has(Work.STEP) else marks.steps
        ranges = [(names.step_label(number), start, end) for number, start, end in steps]
        ranges += [(names.host_label(INPUT_WAIT), *one) for one in marks.inputs]
        ranges += [(names.host_label(GARBAGE_COLLECTION), *one) for one in marks.collections]
        for label, start, end in ranges:
            recording.add(Track(HOST, "Training loop"), label, start + shift, end + shift)
        if marks.cpu:
            numbers = [float(number) for number, _, _ in marks.steps]
            recording.pipeline.curves.append(Curve("step_cpu", "Process", numbers, marks.cpu))
