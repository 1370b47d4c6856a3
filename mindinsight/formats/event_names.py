"""What the name of a run's file says about it."""

from __future__ import annotations

import re
from enum import Enum
from typing import NamedTuple

_TENSORBOARD = re.compile(r"tfevents(?:\.(\d+))?")
_MINDSPORE = re.compile(r"summary\.(\d+)")
# After the time come the rank, if stated, and the host. Process ids, counters and suffixes follow.
_MACHINE = re.compile(r"(?:tfevents|summary)\.\d+\.((?:\d+\.)?[^._]*)")
STRATEGY = re.compile(r"parallel_strategy_\d+\.json")
_MODEL = re.compile(
    rf".*\.(onnx|mindir|pb)|(graph|saved_model)\.pbtxt|{STRATEGY.pattern}",
    re.IGNORECASE | re.DOTALL,
)
# Profiles, test data and the companions of a SavedModel have the same ending as a graph.
_NO_MODEL = re.compile(
    r"(.*memory_usage.*|.*\.(xplane|\w+_stats|input_pipeline|overview_page)|(in|out)put_\d+|"
    r"fingerprint|keras_metadata)\.pb|\._.*"
)


class Dialect(Enum):
    """Which messages the records of a file hold, or which document it is."""

    MINDSPORE = "MindSpore"
    LINEAGE = "MindSpore lineage"
    TENSORBOARD = "TensorBoard"
    HPARAMS = "Lightning hyper-parameters"
    TRIAL = "mindoptimizer trial"
    MODEL = "Model"
    EXPLANATION = "Explanations"
    SHADERS = "Vulkan capture"


_SUFFIXES = {"lineage": Dialect.LINEAGE, "explain": Dialect.EXPLANATION}
HPARAMS_FILE, TRIAL_FILE, SHADERS_FILE = "hparams.yaml", "mindoptimizer.json", "vulkan-capture.json"
DOCUMENTS = {HPARAMS_FILE: Dialect.HPARAMS, TRIAL_FILE: Dialect.TRIAL}
"""Small files that are read whole, and not record by record."""
ON_DEMAND = (Dialect.MODEL, Dialect.EXPLANATION, Dialect.SHADERS)
"""Files that are read only when they are looked at."""
UNINDEXED = (*DOCUMENTS.values(), *ON_DEMAND)


class EventName(NamedTuple):
    """The dialect of a file, and the second at which it was created (0 if not stated)."""

    dialect: Dialect
    created: int


def parse_name(name: str) -> EventName | None:
    """Recognise an event file, a document or a model by its name."""
    if name in DOCUMENTS:
        return EventName(DOCUMENTS[name], 0)
    if name == SHADERS_FILE:
        return EventName(Dialect.SHADERS, 0)
    if match := _MINDSPORE.search(name):
        dialect = _SUFFIXES.get(name.rpartition("_")[2], Dialect.MINDSPORE)
    elif match := _TENSORBOARD.search(name):
        dialect = Dialect.TENSORBOARD
    else:
        is_model = _MODEL.fullmatch(name) and not _NO_MODEL.fullmatch(name)
        return EventName(Dialect.MODEL, 0) if is_model else None
    return EventName(dialect, int((match.group(1) or "0")[:10]))


def creation_order(name: str) -> tuple[int, ...]:
    """A sort key for event files: the second of creation, and then the writer's own counter."""
    return tuple(map(int, re.findall(r"[0-9]{1,18}", name)))


def distinctive_part(name: str) -> str:
    """An event file's name from its time on. A copy's name may have more before and after it."""
    match = _MINDSPORE.search(name) or _TENSORBOARD.search(name)
    return name[match.start() :] if match else name


def writer_of(name: str) -> str:
    """The rank and the host, as far as an event file's name states them."""
    match = _MACHINE.search(name)
    return match[1] if match else ""
