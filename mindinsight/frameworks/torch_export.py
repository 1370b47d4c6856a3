"""A PyTorch module as an ONNX file, with all that makes a script readable and trainable."""

from __future__ import annotations

import inspect
import warnings
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import torch

from mindinsight.core.errors import FormatError, InvalidValueError, reason
from mindinsight.core.text import listed
from mindinsight.frameworks.adapter import adapter
from mindinsight.model.series import Array

WRAPPED = "exported_model."
"""What the names of the weights begin with."""
_OPSET = 17


def load_script(path: Path) -> Any:
    try:
        return torch.jit.load(path, map_location="cpu").eval()
    except (RuntimeError, UnicodeDecodeError) as error:
        raise FormatError(f"PyTorch cannot load it ({_first_line(error)})") from None


def _first_line(error: BaseException) -> str:
    return reason(error).strip().splitlines()[0][:300]


def _tensors(result: Any) -> Iterator[Any]:
    if isinstance(result, torch.Tensor):
        yield result
    elif isinstance(result, (Mapping, list, tuple)):
        for item in result.values() if isinstance(result, Mapping) else result:
            yield from _tensors(item)


class _Plain(torch.nn.Module):  # type: ignore[misc]
    """Tensors in and tensors out, whatever keywords and containers the module has."""

    def __init__(self, module: Any, keywords: list[str]) -> None:
        super().__init__()
        self.exported_model, self.keywords = module, keywords

    def forward(self, *inputs: Any) -> tuple[Any, ...]:
        named = dict(zip(self.keywords, inputs))
        return tuple(_tensors(self.exported_model(*([] if named else inputs), **named)))


class Exported:
    """It writes the file. The module is left as it was."""

    def __init__(
        self, module: Any, arguments: Any, path: Path, open_axes: Mapping[str, Any]
    ) -> None:
        if not isinstance(module, torch.nn.Module):
            raise TypeError(f"Expected a PyTorch module, not {type(module).__name__}.")
        is_named, self._adapter = isinstance(arguments, Mapping), adapter(module)
        tensors = (
            [*arguments.values()]
            if is_named
            else arguments
            if isinstance(arguments, (list, tuple))
            else [arguments]
        )
        if not tensors or not all(isinstance(one, (torch.Tensor, np.ndarray)) for one in tensors):
            raise TypeError("dummy_inputs must be a tensor, a tuple of them, or a mapping by name.")
        names = list(arguments) if is_named else _argument_names(module, len(tensors))
        self.examples = dict(zip(names, map(self._adapter.array, tensors)))
        self._open_axes = {name: self._named(name, axes) for name, axes in open_axes.items()}
        self._is_script = isinstance(module, torch.jit.ScriptModule)
        self._plain = _Plain(module, names if is_named else [])
        self.classes = {
            tuple(name.split(".")): getattr(one, "original_name", type(one).__name__)
            for name, one in (module if self._is_script else self._plain).named_modules()
        }
        self.run(self.examples)
        with warnings.catch_warnings(), self._adapter.evaluating():
            warnings.simplefilter("ignore")
            self._export(path)

    def run(self, feeds: Mapping[str, Array]) -> list[Array]:
        given = {**self.examples, **feeds}
        try:
            with self._adapter.evaluating():
                return list(map(self._adapter.array, self._plain(*self._inputs(given))))
        except (RuntimeError, TypeError, ValueError, IndexError) as error:
            shapes = ", ".join(str(one.shape) for one in given.values())
            cause = reason(error).strip().splitlines()[-1][:300]
            raise InvalidValueError(
                f"The model fails on inputs of the shape {shapes}: {cause}"
            ) from error

    def _named(self, name: str, axes: Any) -> dict[int, str]:
        """Axes that come as a list each get a name of their own."""
        if name not in self.examples:
            known = listed(list(self.examples))
            raise InvalidValueError(f"dynamic_axes names {name!r}, but the inputs are {known}.")
        rank = self.examples[name].ndim
        if wrong := [axis for axis in axes if not -rank <= axis < rank]:
            raise InvalidValueError(f"dynamic_axes: the input {name!r} has no axis {wrong[0]}.")
        given = axes if isinstance(axes, Mapping) else {}
        return {axis % rank: given.get(axis, f"{name}_{axis % rank}") for axis in axes}

    def _inputs(self, arrays: Mapping[str, Array]) -> tuple[Any, ...]:
        return tuple(self._adapter.tensor(one, is_float=False) for one in arrays.values())

    def _has_batches(self) -> bool:
        """Whether twice the rows in give twice the rows out."""
        with suppress(InvalidValueError, ValueError):
            doubled = {name: np.concatenate([one, one]) for name, one in self.examples.items()}
            return 2 * len(self.run(self.examples)[0]) == len(self.run(doubled)[0])
        return False

    def _export(self, path: Path) -> None:
        """The older exporter takes seconds where the newer takes minutes, so it is tried first."""
        module = self._plain.exported_model if self._is_script else self._plain
        given = module, self._inputs(self.examples), str(path)
        names = list(self.examples)
        batch = {0: "batch"} if self._has_batches() else {}
        axes = {name: own for name in names if (own := batch | self._open_axes.get(name, {}))}
        has_both = "dynamo" in inspect.signature(torch.onnx.export).parameters
        dropouts = [one for one in module.modules() if isinstance(one, torch.nn.Dropout)]
        self._plain.training = False
        try:
            with torch.random.fork_rng([]):
                for dropout in dropouts:
                    dropout.training = True
                torch.onnx.export(
                    *given,
                    input_names=names,
                    dynamic_axes=axes or None,
                    opset_version=_OPSET,
                    do_constant_folding=False,  # It would merge batch normalisation away.
                    training=torch.onnx.TrainingMode.PRESERVE,
                    **({"dynamo": False} if has_both else {}),
                )
        except Exception as error:  # noqa: BLE001 - the exporter raises many types
            for dropout in dropouts:
                dropout.training = False
            try:
                torch.onnx.export(
                    *given,
                    input_names=names,
                    dynamic_axes=axes if self._open_axes else None,
                    dynamo=True,
                    optimize=False,
                    verbose=False,
                )
            except Exception:  # noqa: BLE001
                raise FormatError(f"PyTorch cannot export it ({_first_line(error)})") from error


def _argument_names(module: Any, count: int) -> list[str]:
    names = []
    with suppress(TypeError, ValueError):
        parameters = inspect.signature(module.forward).parameters.values()
        names = [one.name for one in parameters if one.kind is one.POSITIONAL_OR_KEYWORD]
    return names[:count] if len(names) >= count else [f"input_{n + 1}" for n in range(count)]
