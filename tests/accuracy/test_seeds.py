"""`seed_all`"""

import json
import os
import random
import sys

import mindspore as ms
import numpy as np
import pytest
import torch
from mindspore import dataset, nn, ops

from mindinsight.accuracy import seed_all
from tests.support.processes import checked

DRAWS = {
    "Python": random.random,
    "NumPy": np.random.rand,
    "PyTorch's weights": lambda: torch.nn.Linear(3, 3).weight,
    "PyTorch's loader": lambda: next(iter(torch.utils.data.DataLoader(range(99), 9, True))),
    "MindSpore's weights": lambda: nn.Dense(3, 3).weight.asnumpy(),
    "MindSpore's operators": lambda: ops.standard_normal((3,)).asnumpy(),
    "MindSpore's dropout": lambda: nn.Dropout(p=0.5).set_train()(ops.ones(64)).asnumpy(),
    "MindSpore's generator": lambda: np.array(ms.initial_seed()),
    "MindSpore's dataset": lambda: next(
        dataset.NumpySlicesDataset([*range(99)], shuffle=True)
        .batch(9)
        .create_tuple_iterator(output_numpy=True)
    )[0],
}
FOR_GOOD = """
import json, mindspore as ms, torch
from mindspore import nn, ops
from mindinsight.accuracy import seed_all

cell = nn.SequentialCell(nn.Dropout(p=0.5)).set_train()
layer = torch.nn.TransformerEncoderLayer(8, 2, dropout=0.5)
seed_all(mode=True, rm_dropout=True)
x, ones = torch.randn(5, 3, 8), ops.ones(64)
results = [cell(ones), ops.dropout(ones, 0.5)]
ms.set_context(mode=ms.GRAPH_MODE)
results.append(cell(ones))
print(json.dumps({
    "mindspore": [float(result.min()) for result in results],
    "torch": torch.equal(layer(x), layer(x)),
    "kernels": [torch.are_deterministic_algorithms_enabled(), ms.get_context("deterministic")],
}))
"""


@pytest.fixture(autouse=True)
def _restored(monkeypatch):
    monkeypatch.setenv("PYTHONHASHSEED", "0")


@pytest.mark.parametrize("source", DRAWS)
def test_a_seed_repeats_and_another_does_not(source):
    def drawn(seed):
        seed_all(seed)
        return np.array(torch.as_tensor(DRAWS[source]()).tolist()).tolist()

    assert drawn(5) == drawn(5) != drawn(6)
    assert os.environ["PYTHONHASHSEED"] == "6"


def test_a_seed_that_numpy_cannot_take():
    with pytest.raises(ValueError, match="from 0 to 4294967295"):
        seed_all(2**32)


def test_deterministic_kernels_and_no_dropout(tmp_path):
    (path := tmp_path / "train.py").write_text(FOR_GOOD)  # MindSpore compiles only from a file.
    found = json.loads(checked(path, command=[sys.executable]).stdout.splitlines()[-1])
    assert found == {"mindspore": [1, 1, 1], "torch": True, "kernels": [True, "ON"]}
