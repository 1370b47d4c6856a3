"""Loading and running a converted script, whose last cell class is the model."""

from __future__ import annotations

import sys
import traceback
from collections.abc import Mapping, Sequence
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from typing import Any, NamedTuple

from mindinsight.core.errors import InvalidValueError, reason
from mindinsight.core.text import listed
from mindinsight.frameworks.trace import source_lines
from mindinsight.model.series import Array


class Seen(NamedTuple):
    """One call of a cell."""

    name: str
    type: str
    inputs: list[Array]
    outputs: list[Array]
    lines: tuple[str, ...] = ()


def network_of(script: Path) -> Any:
    from mindspore import nn

    sys.dont_write_bytecode = True
    specification: Any = spec_from_file_location(f"converted_{script.stem}", script)
    sys.modules[specification.name] = module = module_from_spec(specification)
    specification.loader.exec_module(module)
    own = [
        one for one in vars(module).values() if getattr(one, "__module__", "") == module.__name__
    ]
    if not (cells := [one for one in own if isinstance(one, type) and issubclass(one, nn.Cell)]):
        raise InvalidValueError("it defines no Cell")
    return cells[-1]()


def parameter_shapes(script: Path) -> dict[str, tuple[int, ...]]:
    """In the order in which the script declares them."""
    return {one.name: tuple(one.shape) for one in network_of(script).get_parameters()}


def loaded(
    script: Path, checkpoints: Sequence[Path], names: Mapping[str, str] | None = None
) -> Any:
    """`names` has the script's name for any that the checkpoints have otherwise."""
    import mindspore as ms

    network = network_of(script)
    missing = {one.name: one for one in network.get_parameters()}
    for path in checkpoints:
        for name, weight in ms.load_checkpoint(str(path)).items():
            if (own := missing.pop((names or {}).get(name, name), None)) is not None:
                own.set_data(weight)
    if missing:
        raise InvalidValueError(f"its checkpoint lacks {listed(list(missing))}")
    return network.set_train(False)


def _arrays(value: Any) -> list[Array]:
    if isinstance(value, (tuple, list)):
        return [array for item in value for array in _arrays(item)]
    return [value.asnumpy().copy()] if hasattr(value, "asnumpy") else []


def _called(network: Any, script: Path, inputs: Sequence[Array]) -> list[Array] | str:
    import mindspore as ms

    try:
        return _arrays(network(*map(ms.Tensor, inputs)))
    except Exception as error:  # noqa: BLE001 - MindSpore raises many types
        frames = [
            one for one in traceback.extract_tb(error.__traceback__) if one.filename == str(script)
        ]
        place = f" at its line {frames[-1].lineno}" if frames else ""
        return f"{type(error).__name__}{place}: {reason(error).strip().splitlines()[0][:300]}"


def run_script(
    script: Path,
    checkpoints: Sequence[Path],
    batches: Sequence[Sequence[Array]],
    modes: Sequence[str],
    names: Mapping[str, str] | None = None,
) -> dict[str, list[Any]]:
    """For each mode and batch the outputs, or why there are none. Only the first is compiled."""
    import mindspore as ms

    # Otherwise an operator fails in the background, and a later line gets the blame.
    ms.set_context(pynative_synchronize=True)
    network, results = loaded(script, checkpoints, names), {}
    for mode in modes:
        ms.set_context(mode=ms.GRAPH_MODE if mode == "graph" else ms.PYNATIVE_MODE)
        results[mode] = [
            _called(network, script, one) for one in (batches[:1] if mode == "graph" else batches)
        ]
    return results


def watch_script(script: Path, checkpoints: Sequence[Path], inputs: Sequence[Array]) -> list[Seen]:
    """Each cell's call, in the order in which they end."""
    network, seen = loaded(script, checkpoints), []
    for name, cell in network.cells_and_names():

        def note(own: Any, given: Any, result: Any, name: str = name) -> None:
            lines = [one for one in source_lines(sys._getframe()) if one.startswith(f"{script}:")]
            seen.append(Seen(name, type(own).__name__, _arrays(given), _arrays(result), (*lines,)))

        cell.register_forward_hook(note)
    _called(network, script, inputs)
    return seen
