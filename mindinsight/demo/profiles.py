"""The demo's profiles. Each framework trains in a process of its own: `python -m` this module."""

from __future__ import annotations

import importlib.util
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from mindinsight.collect.profiling import ProfileRecord
from mindinsight.collect.record import SummaryRecord
from mindinsight.demo.job import Plan, record_job
from mindinsight.demo.processes import run_module
from mindinsight.demo.recipes import BATCH_SIZE, PROFILES, SLOW_LOADER, SLOW_RANK
from mindinsight.demo.shapes import CLASSES, SIDE, shapes

_STEPS = (25, 36)
"""Late enough for the dataset's queues to have drained what they fetched while compiling."""
_DECODING_SECONDS = 0.005


def record_all(base_dir: Path) -> Iterator[str]:
    """Yields what the user should know."""
    for name, framework in PROFILES.items():
        if importlib.util.find_spec(framework) is None:
            yield f"The demo has no profile {name!r}, since that needs the [{framework}] extra."
            continue
        if failure := run_module(__name__, name, base_dir / name):
            yield f"The demo's profile {name!r} failed: {failure}"
    plan = Plan("torch" if importlib.util.find_spec("torch") else "mindspore", 4, 2, "input")
    if failure := record_job(base_dir / SLOW_RANK, plan):
        yield f"The demo's job {SLOW_RANK!r} failed: {failure[-300:]}"


def _decode(picture: Any) -> Any:
    """Stands for reading a picture from a slow disk."""
    time.sleep(_DECODING_SECONDS)
    return picture


def _train_mindspore(folder: Path, is_slow: bool) -> None:
    import mindspore as ms
    from mindspore import dataset, nn

    from mindinsight.collect.profile_collector import ProfileCollector

    ms.set_context(mode=ms.GRAPH_MODE)
    network = nn.SequentialCell(
        nn.Flatten(),
        nn.SequentialCell(nn.Dense(3 * SIDE**2, 512), nn.BatchNorm1d(512), nn.ReLU()),
        nn.SequentialCell(nn.Dense(512, 128), nn.BatchNorm1d(128), nn.ReLU()),
        nn.Dense(128, len(CLASSES)),
    )
    pictures, labels = shapes(BATCH_SIZE * (_STEPS[1] + 4), seed=1)
    data = dataset.NumpySlicesDataset((pictures, labels), ["image", "label"])
    data = data.map(_decode, "image", num_parallel_workers=1) if is_slow else data
    model = ms.Model(network, nn.CrossEntropyLoss(), nn.Adam(network.trainable_params()))
    model.train(1, data.batch(BATCH_SIZE), callbacks=[ProfileCollector(folder, _STEPS)])


def _train_torch(folder: Path) -> None:
    import torch
    from torch import nn

    class Classifier(nn.Module):  # type: ignore[misc]
        def __init__(self) -> None:
            super().__init__()
            self.patches = nn.Conv2d(3, 64, 4, stride=4)
            self.blocks = nn.ModuleList(
                nn.TransformerEncoderLayer(64, 4, 256, batch_first=True) for _ in range(2)
            )
            self.head = nn.Linear(64, len(CLASSES))

        def forward(self, pictures: Any) -> Any:
            tokens = self.patches(pictures).flatten(2).transpose(1, 2)
            for block in self.blocks:
                tokens = block(tokens)
            return self.head(tokens.mean(1))

    pictures, labels = shapes(BATCH_SIZE * _STEPS[1], seed=1)
    samples = list(zip(pictures, labels.astype(np.int64)))
    loader = torch.utils.data.DataLoader(samples, BATCH_SIZE)
    network = Classifier()
    optimizer = torch.optim.AdamW(network.parameters())
    with ProfileRecord(folder, _STEPS, network) as profile:
        for batch, classes in profile.batches(loader):
            optimizer.zero_grad()
            nn.functional.cross_entropy(network(batch), classes).backward()
            optimizer.step()
    with SummaryRecord(folder) as record:
        record.add_graph(network, torch.from_numpy(pictures[:BATCH_SIZE]))
        record.record(0)


if __name__ == "__main__":
    if PROFILES[sys.argv[1]] == "torch":
        _train_torch(Path(sys.argv[2]))
    else:
        _train_mindspore(Path(sys.argv[2]), is_slow=sys.argv[1] == SLOW_LOADER)
