"""What the name of a run's file says about it."""

from __future__ import annotations

import re
from enum import Enum
from typing import NamedTuple

_TENSORBOARD = re.compile(r"tfevents(?:\.(\d+))?")
_MINDSPORE = re.compile(r"summary\.(\d+)")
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
TRIAL_FILE, SHADERS_FILE = "mindoptimizer.json", "vulkan-capture.json"
DOCUMENTS = {"hparams.yaml": Dialect.HPARAMS, TRIAL_FILE: Dialect.TRIAL}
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
