"""Two ranks over gloo, which call each kind of collective. Rank r begins with [r + 1, r + 1]."""

import os
import sys

import torch
from torch import distributed, nn

import mindinsight as mi


def communicate(rank, folder, port):
    os.environ["GLOO_SOCKET_IFNAME"] = "lo"
    distributed.init_process_group("gloo", f"tcp://127.0.0.1:{port}", rank=rank, world_size=2)
    summed, shared, own, awaited, unused = (torch.full([2], rank + 1.0) for _ in range(5))
    parts, half = [torch.zeros(2), torch.zeros(2)], torch.zeros(1)
    with mi.capture(nn.Identity(), folder, tensors=True):
        distributed.all_reduce(summed.data)
        summed.data /= 2
        summed.neg()
        distributed.broadcast(shared, src=1)
        distributed.all_gather(parts, own)
        distributed.reduce_scatter(half, list(own.chunk(2)))
        work = distributed.all_reduce(awaited, distributed.ReduceOp.MAX, async_op=True)
        own.square()
        work.wait()
        awaited.neg()
        distributed.all_reduce(unused, async_op=True).wait()
    distributed.destroy_process_group()


if __name__ == "__main__":
    torch.multiprocessing.start_processes(communicate, tuple(sys.argv[1:]), 2, start_method="fork")
