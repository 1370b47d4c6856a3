"""Names from a model as names in Python. Nothing else of a model's text gets into a script."""

from __future__ import annotations

import builtins
import keyword
import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path

_LONGEST = 48
_MODULES = ("ms", "nn", "ops", "math", "self")
# What a Cell has already, and a layer would hide.
CELL_ATTRIBUTES = frozenset(
    [
        "add_flags",
        "apply",
        "arguments_key",
        "auto_prefix",
        "bprop",
        "bprop_debug",
        "buffers",
        "cast",
        "cast_inputs",
        "cell_id",
        "cell_init_args",
        "cell_list",
        "cell_type",
        "cells",
        "cells_and_names",
        "children",
        "compile",
        "compile_cache",
        "construct",
        "exist_names",
        "exist_objs",
        "extend_repr",
        "flatten_weights",
        "forward",
        "get_flags",
        "get_inputs",
        "get_parameters",
        "get_scope",
        "grad_ops_label",
        "has_bprop",
        "jit_config_dict",
        "load_state_dict",
        "mixed_precision_type",
        "name_cells",
        "offload",
        "param_prefix",
        "parameter_layout_dict",
        "parameters_and_names",
        "parameters_dict",
        "phase",
        "phase_cache",
        "pipeline_segment",
        "pipeline_stage",
        "place",
        "pynative",
        "recompute",
        "requires_grad",
        "run_construct",
        "saved_dynamic_shape",
        "set_grad",
        "set_inputs",
        "set_train",
        "shard",
        "state_dict",
        "to_float",
        "trainable_params",
        "training",
        "untrainable_params",
    ]
)


@cache
def helpers() -> dict[str, str]:
    """The functions that a script gets if it calls them, by name."""
    source = Path(__file__).with_name("helpers.py.txt").read_text()
    return {re.split(r"\W", one)[1]: one for one in re.split(r"\n\n\n", source.strip())}


def identifier(text: str, fallback: str) -> str:
    name = re.sub(r"_+", "_", re.sub(r"[^A-Za-z0-9]", "_", text)).strip("_")[:_LONGEST].rstrip("_")
    return f"{fallback}_{name}".rstrip("_") if not name or name[0].isdigit() else name


def class_name(text: str) -> str:
    words = identifier(text, "model").split("_")
    return "".join(word[0].upper() + word[1:] for word in words)


class Names:
    """Hands out each name once."""

    def __init__(self, taken: Iterable[str] = ()) -> None:
        self._taken = {*keyword.kwlist, *taken}

    @staticmethod
    def of_variables() -> Names:
        return Names({*_MODULES, *helpers(), *vars(builtins)})

    def new(self, text: str, fallback: str = "x", joint: str = "_") -> str:
        name = base = identifier(text, fallback)
        number = 1
        while name in self._taken:
            name = f"{base}{joint}{(number := number + 1)}"
        self._taken.add(name)
        return name
