"""The file in which `mindoptimizer` describes a trial, in the trial's own folder."""

# msgspec evaluates the annotations, and Python 3.9 cannot evaluate `int | None`.
# ruff: noqa: UP045
from __future__ import annotations

from enum import Enum
from pathlib import Path
from typing import Optional, Union

import msgspec

from mindinsight.core.errors import FormatError
from mindinsight.core.files import write_whole
from mindinsight.formats.event_names import TRIAL_FILE
from mindinsight.formats.parse_errors import parse_failure
from mindinsight.formats.text_files import text_of
from mindinsight.formats.versions import versioned
from mindinsight.model.goal import Goal

FORMAT_VERSION = 1

Setting = Union[bool, int, float, str]


class State(str, Enum):
    """What became of a trial."""

    RUNNING = "running"
    COMPLETE = "complete"
    PRUNED = "pruned"
    FAILED = "failed"
    INTERRUPTED = "interrupted"


class Plan(msgspec.Struct, frozen=True):
    """What the call of `mindoptimizer` that began a trial set out to do."""

    name: str
    """The study's."""
    tuner: str
    target: str
    goal: Goal
    iterations: int
    """Its `--iter`."""
    planned: int
    """How many of the study's trials will have ended when the call is done."""


class Trial(msgspec.Struct, frozen=True, kw_only=True):
    """`value` is None until the trial ends, and if the target was no finite number."""

    version: int = FORMAT_VERSION
    study: Plan
    number: int
    parameters: dict[str, Setting]
    state: State
    began: float
    ended: Optional[float] = None
    value: Optional[float] = None
    reason: str = ""
    output: str = ""
    """The end of what a failed trial printed."""


def read_trial(data: bytes) -> Trial:
    try:
        return versioned(text_of(data), Trial, FORMAT_VERSION)
    except (msgspec.DecodeError, RecursionError) as error:
        raise FormatError(f"it describes no trial ({parse_failure(error)})") from None


def write_trial(folder: Path, trial: Trial) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    write_whole(folder / TRIAL_FILE, msgspec.json.format(msgspec.json.encode(trial)) + b"\n")
