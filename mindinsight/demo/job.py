"""A data-parallel training on this machine's loopback, in which one rank is slow.

Each rank is a process that runs this file.
"""

from __future__ import annotations

import json
import os
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np

from mindinsight.collect.profiling import ProfileRecord
from mindinsight.core.jobs import importing_environment
from mindinsight.demo.recipes import BATCH_SIZE
from mindinsight.demo.shapes import CLASSES, SIDE, shapes

_STEPS = (5, 16)
_DELAY_SECONDS, _LONGEST_SECONDS = 0.06, 180
_WIDTH, _MORE_PRODUCTS = 64, 12
_LOOPBACK = "127.0.0.1"


class Plan(NamedTuple):
    """The `slow` rank has a slow disk, or more to compute."""

    framework: Literal["mindspore", "torch"]
    ranks: int
    slow: int
    fault: Literal["input", "work"]


def record_job(folder: Path, plan: Plan) -> str:
    """Says what went wrong, if anything did."""
    with socket.socket() as probe:
        probe.bind((_LOOPBACK, 0))
        port = str(probe.getsockname()[1])
    own = [__file__, str(folder), json.dumps(plan)]
    shared = {**importing_environment(), "OMP_NUM_THREADS": "1"}
    if plan.framework == "torch":
        shared |= {"MASTER_ADDR": _LOOPBACK, "MASTER_PORT": port, "WORLD_SIZE": str(plan.ranks)}
        shared |= {"GLOO_SOCKET_IFNAME": socket.if_nameindex()[0][1]}
        starts = [
            ([sys.executable, *own], {**shared, "RANK": str(rank)}) for rank in range(plan.ranks)
        ]
    else:
        # It starts each rank with the first `python` that it finds.
        shared["PATH"] = os.pathsep.join([os.path.dirname(sys.executable), shared.get("PATH", "")])
        msrun = [sys.executable, "-m", "mindspore.parallel.cluster.run", "--join=True"]
        msrun += [f"--{name}={plan.ranks}" for name in ("worker_num", "local_worker_num")]
        starts = [([*msrun, f"--master_addr={_LOOPBACK}", f"--master_port={port}", *own], shared)]
    with ExitStack() as stack:
        scratch = stack.enter_context(tempfile.TemporaryDirectory())
        log = stack.enter_context(tempfile.TemporaryFile())
        processes = [
            subprocess.Popen(command, env=environment, cwd=scratch, stdout=log, stderr=log)
            for command, environment in starts
        ]
        for process in processes:
            stack.callback(process.send_signal, signal.SIGINT)  # msrun then ends its ranks.
        with suppress(subprocess.TimeoutExpired):
            if not any(process.wait(_LONGEST_SECONDS) for process in processes):
                return ""
        log.seek(0)
        return log.read().decode(errors="replace").strip() or "Its ranks did not end."


def _batches(is_slow: bool) -> Iterator[tuple[Any, Any]]:
    pictures, labels = shapes(BATCH_SIZE, seed=1)
    for _ in range(_STEPS[1]):
        time.sleep(_DELAY_SECONDS * is_slow)
        yield pictures.reshape(BATCH_SIZE, -1), labels


def _torch_step(plan: Plan) -> tuple[int, Callable[[Any, Any], None]]:
    import torch
    from torch import distributed, nn

    distributed.init_process_group("gloo")
    layers = nn.Linear(3 * SIDE**2, _WIDTH), nn.ReLU(), nn.Linear(_WIDTH, len(CLASSES))
    network = nn.parallel.DistributedDataParallel(nn.Sequential(*layers))
    optimizer, extra = torch.optim.SGD(network.parameters(), 0.01), torch.rand(600, 600)
    rank = distributed.get_rank()

    def step(pictures: Any, labels: Any) -> None:
        optimizer.zero_grad()
        for _ in range(_MORE_PRODUCTS * (plan[2:] == (rank, "work"))):
            torch.mm(extra, extra)
        scores = network(torch.from_numpy(pictures))
        nn.functional.cross_entropy(scores, torch.from_numpy(labels).long()).backward()
        optimizer.step()

    return rank, step


def _mindspore_step(plan: Plan) -> tuple[int, Callable[[Any, Any], None]]:
    import mindspore as ms
    from mindspore import communication, nn, ops

    ms.set_context(mode=ms.GRAPH_MODE)
    communication.init("mccl")
    rank = communication.get_rank()
    layers = nn.Dense(3 * SIDE**2, _WIDTH), nn.ReLU(), nn.Dense(_WIDTH, len(CLASSES))
    network = nn.WithLossCell(nn.SequentialCell(*layers), nn.CrossEntropyLoss())
    optimizer, total = nn.SGD(network.trainable_params(), 0.01), ops.AllReduce()
    gradients_of = ms.grad(network, None, optimizer.parameters)
    extra = ms.Tensor(np.eye(600, dtype=np.float32))
    products = _MORE_PRODUCTS * (plan[2:] == (rank, "work"))

    def train(pictures: Any, labels: Any, square: Any) -> Any:
        for _ in range(products):
            square = ops.matmul(square, square)
        gradients = gradients_of(pictures * square[0, 0], labels)
        return optimizer(tuple([total(one) / plan.ranks for one in gradients]))

    compiled = ms.jit(train)

    def step(pictures: Any, labels: Any) -> None:
        compiled(ms.Tensor(pictures), ms.Tensor(labels, ms.int32), extra)

    return rank, step


def _train(folder: Path, plan: Plan) -> None:
    rank, step = (_torch_step if plan.framework == "torch" else _mindspore_step)(plan)
    with ProfileRecord(folder, _STEPS) as profile:
        for batch in profile.batches(_batches(plan[2:] == (rank, "input"))):
            step(*batch)


if __name__ == "__main__":
    _train(Path(sys.argv[1]), Plan(*json.loads(sys.argv[2])))
