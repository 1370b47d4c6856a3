"""Our own file beside a MindSpore profile: the steps and the waits that its profiler leaves out."""

from pathlib import Path

import numpy as np

from mindinsight.core.errors import FormatError
from mindinsight.formats.profiles import names
from mindinsight.formats.profiles.json_stream import document
from mindinsight.formats.profiles.recording import Recording
from mindinsight.model.trace import (
    GARBAGE_COLLECTION,
    HOST,
    INPUT_WAIT,
    Curve,
    StepMarks,
    Track,
    Work,
)


def read_marks(path: Path, recording: Recording) -> None:
    """After the profiler's own files, whose clock it takes."""
    with recording.problems.reading(path):
        marks = document(path, StepMarks)
        if marks.version > StepMarks().version:
            raise FormatError(f"it has version {marks.version}, and needs a newer MindInsight")
        shift, starts = 0, recording.slices["start"]
        if marks.steps and len(starts):
            late = int(np.median(starts)) - marks.steps[0][1]
            shift = min((0, marks.uptime_offset), key=lambda offset: abs(late - offset))
        steps = [] if recording.has(Work.STEP) else marks.steps
        ranges = [(names.step_label(number), start, end) for number, start, end in steps]
        ranges += [(names.host_label(INPUT_WAIT), *one) for one in marks.inputs]
        ranges += [(names.host_label(GARBAGE_COLLECTION), *one) for one in marks.collections]
        for label, start, end in ranges:
            recording.add(Track(HOST, "Training loop"), label, start + shift, end + shift)
        if marks.cpu:
            numbers = [float(number) for number, _, _ in marks.steps]
            recording.pipeline.curves.append(Curve("step_cpu", "Process", numbers, marks.cpu))
