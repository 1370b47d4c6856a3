"""PyTorch's profiler, and its NVTX ranges for Nsight Systems."""

from __future__ import annotations

import os
import time
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import torch
from torch.optim.optimizer import register_optimizer_step_post_hook

from mindinsight.frameworks.profiling import Range, Wanted
from mindinsight.frameworks.torch_parallel import job_rank
from mindinsight.model.trace import GARBAGE_COLLECTION, INPUT_WAIT, KEY_NODE, MODULE_PREFIX

_NAMES = {"step": "ProfilerStep#{}", "input": INPUT_WAIT, "garbage": GARBAGE_COLLECTION}


def _entered(name: str) -> Any:
    recorded = torch.autograd.profiler.record_function(name)
    recorded.__enter__()
    return recorded


def _mark_modules(network: Any, undo: ExitStack) -> None:
    """Each call of a module becomes a range. Without a network, modules go by their classes."""
    names = {} if network is None else _module_names(network)
    ranges: list[tuple[Any, Any]] = []

    def before(module: Any, _: Any) -> None:
        if not torch.compiler.is_compiling():
            name = names.get(module, type(module).__name__)
            ranges.append((module, _entered(MODULE_PREFIX + name)))

    def after(module: Any, *_: Any) -> None:
        if not torch.compiler.is_compiling() and ranges and ranges[-1][0] is module:
            ranges.pop()[1].__exit__(None, None, None)

    hooks = torch.nn.modules.module
    undo.callback(hooks.register_module_forward_pre_hook(before).remove)
    undo.callback(hooks.register_module_forward_hook(after, always_call=True).remove)


def _module_names(network: Any) -> dict[Any, str]:
    """As MindSpore names its cells. A list of modules is never called, so it joins their names."""
    names = {network: type(network).__name__}

    def visit(module: Any, prefix: str) -> None:
        for name, child in module.named_children():
            if child not in names:
                names[child] = f"{prefix}{name}-{type(child).__name__}"
                is_list = isinstance(child, (torch.nn.ModuleList, torch.nn.ModuleDict))
                visit(child, f"{prefix}{name}." if is_list else "")

    visit(network, "")
    return names


class TorchProfiler:
    def __init__(self, wanted: Wanted) -> None:
        self._wanted, self._undo = wanted, ExitStack()
        self._ranges: dict[str, Any] = {}
        self._profile = torch.profiler.profile(
            record_shapes=wanted.shapes, profile_memory=wanted.memory, with_stack=wanted.stacks
        )

    def start(self) -> None:
        self._profile.start()
        if not self._wanted.stacks:  # With stacks, PyTorch marks the modules itself.
            _mark_modules(self._wanted.network, self._undo)

    def begin(self, sort: Range, step: int) -> None:
        self._ranges[sort] = _entered(_NAMES[sort].format(step))

    def end(self, sort: Range) -> None:
        if recorded := self._ranges.pop(sort, None):
            recorded.__exit__(None, None, None)

    def stop(self) -> Path:
        self._undo.close()
        for recorded in reversed(self._ranges.values()):
            recorded.__exit__(None, None, None)
        self._profile.stop()
        stamp = f"{time.strftime('%Y%m%d-%H%M%S')}-{os.getpid()}"
        path = self._wanted.folder / f"rank{job_rank() or 0}.{stamp}.pt.trace.json"
        self._profile.export_chrome_trace(str(path))
        return path


def emit_nvtx(network: Any) -> Callable[[], None] | None:
    """Returns what ends it. None if there is no CUDA device."""
    if not torch.cuda.is_available():
        return None
    undo, nvtx = ExitStack(), torch.cuda.nvtx
    undo.enter_context(torch.autograd.profiler.emit_nvtx(record_shapes=True))
    _mark_modules(network, undo)
    # A range with a handle may end inside the optimizer's own range, which a pushed one may not.
    step = [nvtx.range_start(KEY_NODE)]
    optimizers: list[int] = []

    def end_step(optimizer: Any, *_: Any) -> None:
        optimizers[:] = optimizers or [id(optimizer)]
        if optimizers == [id(optimizer)]:
            nvtx.range_end(step.pop())
            step.append(nvtx.range_start(KEY_NODE))

    undo.callback(register_optimizer_step_post_hook(end_step).remove)
    return undo.close
