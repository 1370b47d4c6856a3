"""What PyTorch's parallel trainings and its compiler put around a network."""

from __future__ import annotations

from typing import Any

import torch

_WRAPPERS = (torch.nn.DataParallel, torch.nn.parallel.DistributedDataParallel)


def unwrapped(network: Any) -> Any:
    while isinstance(network, _WRAPPERS) or hasattr(network, "_orig_mod"):
        [network] = network.children()
    return network


def job_rank() -> int | None:
    """None outside a distributed job."""
    is_job = torch.distributed.is_available() and torch.distributed.is_initialized()
    return torch.distributed.get_rank() if is_job else None
