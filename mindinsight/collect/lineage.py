"""Describing a MindSpore training or evaluation from the state that its callbacks see."""

from __future__ import annotations

import json
import os
from typing import Any

from mindinsight.collect.values import plain
from mindinsight.formats import lineage_encoding
from mindinsight.frameworks import mindspore


def train_lineage(
    state: Any, epochs: int, learning_rate: float | None, loss: float | None
) -> bytes:
    checkpoint = mindspore.latest_checkpoint(state)
    checkpoint = os.path.realpath(checkpoint) if checkpoint else None
    hyper_parameters = {
        "optimizer": _name(mindspore.find_optimizer(state)),
        "learning_rate": learning_rate,
        "loss_function": _name(mindspore.find_loss_function(state)),
        "epoch": epochs,
        "parallel_mode": state.parallel_mode,
        "device_num": state.device_number,
        "batch_size": _batch_size(state.train_dataset),
    }
    return lineage_encoding.train(
        {
            "hyper_parameters": hyper_parameters,
            "dataset": _dataset(state.train_dataset),
            "algorithm": {"network": _name(state.network), "loss": loss},
            "checkpoint": {
                "path": json.dumps({"ckpt": checkpoint}),
                "size": os.path.getsize(checkpoint)
                if checkpoint and os.path.exists(checkpoint)
                else 0,
            },
        }
    )


def evaluation_lineage(state: Any) -> bytes:
    return lineage_encoding.evaluation(plain(state.metrics), _dataset(state.valid_dataset))


def _name(thing: Any) -> str | None:
    return None if thing is None else getattr(thing, "__name__", type(thing).__name__)


def _batch_size(dataset: Any) -> int | None:
    size: int = dataset.get_batch_size()
    return size if size > 0 else None  # MindSpore says -1 when a function chooses it.


def _dataset(dataset: Any) -> dict[str, Any]:
    location = mindspore.dataset_location(dataset)
    samples = dataset.get_dataset_size() * (_batch_size(dataset) or 0)
    return {
        "path": os.path.dirname(location) if location and os.path.isfile(location) else location,
        "size": samples if 0 < samples < 2**31 else None,
    }
