"""MindSpore's own configuration for dumping a compiled graph."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable
from pathlib import Path

from mindinsight.core.errors import InvalidValueError
from mindinsight.core.files import absolute
from mindinsight.core.output_folders import local_folder

_MOST_DEVICES = 8


def dump_config(
    folder: str | os.PathLike[str],
    steps: Iterable[int] | None = None,
    *,
    tensors: bool = True,
    operators: Iterable[str] = (),
    only_overflows: bool = False,
) -> Path:
    """Have MindSpore dump the operators of graph mode. Call it before importing MindSpore.

    It writes the file, names it in MINDSPORE_DUMP_CONFIG, and returns its path.

    Args:
        folder: Where the dump goes.
        steps: Only these. MindSpore counts them from 0.
        tensors: Without them it writes statistics, which it cannot do on a CPU.
        operators: Only these, by their full names or their types.
        only_overflows: Only the operators that overflow. That needs an Ascend.
    """
    chosen, kernels = None if steps is None else sorted(set(steps)), list(operators)
    if chosen is not None and (not chosen or chosen[0] < 0):
        raise InvalidValueError("steps must have some step, and none below 0.")
    root = absolute(local_folder(folder, "A dump"))
    common = {
        "dump_mode": int(bool(kernels)),
        "path": str(root),
        "net_name": "network",
        "iteration": "all" if chosen is None else "|".join(map(str, chosen)),
        "saved_data": "tensor" if tensors else "statistic",
        "input_output": 0,
        "kernels": kernels,
        "support_device": list(range(_MOST_DEVICES)),
        "op_debug_mode": 3 * only_overflows,
    }
    whole = {
        "common_dump_settings": common,
        "e2e_dump_settings": {"enable": True, "trans_flag": True},
    }
    root.mkdir(parents=True, exist_ok=True)
    (path := root / "mindspore_dump_config.json").write_text(json.dumps(whole, indent=2))
    os.environ["MINDSPORE_DUMP_CONFIG"] = str(path)
    return path
