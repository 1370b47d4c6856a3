"""The seed that a training gave its framework, and giving one to all that draws random numbers."""

from __future__ import annotations

import operator
import os
import random
import sys
from importlib import import_module
from importlib.util import find_spec
from typing import Any

import numpy as np

from mindinsight.core.errors import InvalidValueError

_FUNCTIONS = ("dropout", "dropout1d", "dropout2d", "dropout3d")
DROPOUTS = {
    "torch.nn.functional": (*_FUNCTIONS, "alpha_dropout", "feature_alpha_dropout"),
    "mindspore.ops": _FUNCTIONS,
    "mindspore.mint.nn.functional": _FUNCTIONS,
}
DROPOUT_CELLS = ("Dropout", "Dropout1d", "Dropout2d", "Dropout3d", "DropoutExt")


def global_seed() -> int | None:
    """MindSpore's if one was set, and otherwise PyTorch's, which always has one."""
    for module, function in (("mindspore", "get_seed"), ("torch", "initial_seed")):
        read = getattr(sys.modules.get(module), function, None)
        if read and (seed := read()) is not None:
            return int(seed)
    return None


def seed_all(seed: int = 1234, mode: bool = False, rm_dropout: bool = False) -> None:
    """Make a training repeatable: seed Python, NumPy, and MindSpore or PyTorch.

    It seeds the frameworks that have been imported. If none has, it imports those installed.

    Args:
        seed: From 0 to 2³² − 1.
        mode: Also choose deterministic kernels and collectives, which may be slower.
        rm_dropout: Make dropout do nothing from now on. Its masks differ between devices and
            frameworks, whatever the seed is.
    """
    if not 0 <= (seed := operator.index(seed)) < 2**32:
        raise InvalidValueError(f"The seed must be from 0 to {2**32 - 1}, not {seed}.")
    seeders = {"torch": _seed_torch, "mindspore": _seed_mindspore}
    imported = [name for name in seeders if sys.modules.get(name)]
    os.environ["PYTHONHASHSEED"] = str(seed)  # For the processes that this one starts.
    if mode:
        os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")
        os.environ["HCCL_DETERMINISTIC"] = "true"
    for name in imported or filter(find_spec, seeders):
        seeders[name](import_module(name), seed, mode, rm_dropout)
    random.seed(seed)
    np.random.seed(seed)


def _seed_torch(torch: Any, seed: int, is_deterministic: bool, has_no_dropout: bool) -> None:
    torch.manual_seed(seed)  # Of every device too.
    if is_deterministic:
        torch.use_deterministic_algorithms(True)
        torch.backends.cudnn.deterministic, torch.backends.cudnn.benchmark = True, False
    if has_no_dropout:
        _remove_dropout("torch.nn.functional")
        attention = torch.nn.functional.scaled_dot_product_attention

        def plain_attention(*args: Any, dropout_p: float = 0, **kwargs: Any) -> Any:
            return attention(*args[:4], *[0.0] * (len(args) > 4), *args[5:], **kwargs)

        torch.nn.functional.scaled_dot_product_attention = plain_attention


def _seed_mindspore(ms: Any, seed: int, is_deterministic: bool, has_no_dropout: bool) -> None:
    ms.set_seed(seed)
    import_module("mindspore.dataset").config.set_seed(seed)
    if hasattr(ms, "manual_seed"):  # The generator of `mint`, from MindSpore 2.3 on.
        ms.manual_seed(seed)
    if is_deterministic and hasattr(ms, "set_deterministic"):
        ms.set_deterministic(True)
    elif is_deterministic:
        ms.set_context(deterministic="ON")
    if has_no_dropout:
        _remove_dropout("mindspore.ops")
        _remove_dropout("mindspore.mint.nn.functional")
        for cell in filter(None, (getattr(ms.nn, name, None) for name in DROPOUT_CELLS)):
            cell.construct = _construct


def _remove_dropout(module: str) -> None:
    for name in DROPOUTS[module]:
        if hasattr(sys.modules.get(module), name):
            setattr(sys.modules[module], name, _unchanged)


def _unchanged(input: Any, *args: Any, **kwargs: Any) -> Any:  # noqa: A002 - the frameworks' name
    return input


def _construct(self: Any, x: Any) -> Any:
    return x
