"""Two ranks over gloo. In step 2, rank 1 makes a NaN in its backward pass."""

import os
import sys

import torch
from torch import distributed, nn

import mindinsight as mi


def train(rank, folder, port):
    os.environ["GLOO_SOCKET_IFNAME"] = "lo"
    distributed.init_process_group("gloo", f"tcp://127.0.0.1:{port}", rank=rank, world_size=2)
    network = nn.parallel.DistributedDataParallel(nn.Linear(8, 8))
    optimizer = torch.optim.SGD(network.parameters(), 0.01)
    with mi.capture(network, folder):
        for step in (1, 2, 3):
            optimizer.zero_grad()
            (network(torch.ones(8)) * 0 + ((rank, step) != (1, 2))).sqrt().sum().backward()
            optimizer.step()
    distributed.destroy_process_group()


if __name__ == "__main__":
    torch.multiprocessing.start_processes(train, tuple(sys.argv[1:]), 2, start_method="fork")
