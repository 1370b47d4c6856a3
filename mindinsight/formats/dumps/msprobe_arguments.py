"""The arguments of a forward call in msprobe's dump.json."""

from __future__ import annotations

from itertools import count
from typing import Any

from mindinsight.model.arguments import DTYPE, OPAQUE, TENSOR, VARIABLE, encoded
from mindinsight.model.dump import Framework, Invocation, dtype_name


def is_tensor(told: dict[str, Any]) -> bool:
    return "shape" in told and "dtype" in told


def invocation_of(name: str, entry: dict[str, Any], tensor_type: str) -> Invocation | None:
    """A primitive's name has its variable too, as in `Primitive.norm.RmsNorm.0.forward`."""
    slots, parts = count(), name.split(".")

    def argument(told: Any) -> Any:
        if isinstance(told, list):
            return [argument(item) for item in told]
        if not isinstance(told, dict) or not isinstance(sort := told.get("type"), str):
            return None if told is None else {OPAQUE: "dict"}
        if is_tensor(told):
            return {VARIABLE if told.get("requires_grad", True) else TENSOR: next(slots)}
        return _setting(sort, told["value"]) if "value" in told else {OPAQUE: sort}

    args, kwargs = entry.get("input_args"), entry.get("input_kwargs") or {}
    if not (isinstance(args, list) and isinstance(kwargs, dict)):
        return None
    framework: Framework = "mindspore" if tensor_type.startswith("mindspore") else "torch"
    function = f"{parts[0]}.{parts[-3] if parts[0] == 'Primitive' else '.'.join(parts[1:-2])}"
    positional = argument(args)
    return Invocation(framework, function, positional, {k: argument(v) for k, v in kwargs.items()})


def _setting(sort: str, value: Any) -> Any:
    if sort.endswith(".dtype"):
        return {DTYPE: dtype_name(str(value))}
    if sort == "ellipsis":
        return encoded(...)
    if isinstance(value, list):
        return encoded(slice(*value) if sort == "slice" and len(value) == 3 else tuple(value))
    # Of an object, such as a device, it has only the text.
    return {OPAQUE: sort} if isinstance(value, str) and sort != "str" else encoded(value)
