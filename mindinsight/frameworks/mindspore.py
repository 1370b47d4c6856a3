"""What we ask of MindSpore. Its internals are known only here, and in `mindspore_watch`."""

from __future__ import annotations

import re
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

_OPERATOR_NAME = re.compile(r"(.+)\[:(\w+)\]", re.DOTALL)


def loaded_version() -> str | None:
    """MindSpore's version, if the training has imported it."""
    return getattr(sys.modules.get("mindspore"), "__version__", None)


def take_operator_values() -> dict[tuple[str, str], Any]:
    """Remove and return what the summary operators emitted, by kind and tag; the latest of each.

    Compiled graphs and eager calls each have a buffer. The eager one grows until it is emptied.
    """
    values: dict[tuple[str, str], Any] = {}
    compiled: Any = sys.modules.get("mindspore.train.summary.summary_record")
    if getattr(compiled, "SUMMARY_TENSOR_CACHE", None):
        for name, tensor in compiled._get_summary_tensor_data().items():
            if match := _OPERATOR_NAME.fullmatch(name):
                values[match[2].lower(), match[1]] = tensor
    eager = sys.modules.get("mindspore.ops.operations.debug_ops")
    if calls := getattr(eager, "SUMMARY_TENSOR_CACHE", None):
        for operator, tag, tensor in calls:
            values[operator.removesuffix("Summary").lower(), tag] = tensor
        calls.clear()
    return values


def compiled_graph(network: Any) -> bytes | None:
    """A cell's graph as a serialised model. There is none in PyNative mode."""
    graph: bytes | None = network.get_func_graph_proto()
    return graph


def compiles() -> bool:
    """Whether MindSpore is in graph mode."""
    import mindspore

    return bool(mindspore.get_context("mode") == mindspore.GRAPH_MODE)


def runs_on_cpu() -> bool:
    """Whether tensors are in host memory, so that reading one waits for no device."""
    import mindspore

    return bool(mindspore.get_context("device_target") == "CPU")


def save_weights(network: Any, path: Path) -> None:
    import mindspore

    named = [{"name": weight.name, "data": weight} for weight in network.get_parameters()]
    mindspore.save_checkpoint(named, str(path))


def without_training(network: Any) -> Any:
    """The cell within one that also takes its gradients and updates it."""
    from mindspore import nn

    return network.network if isinstance(network, nn.TrainOneStepCell) else network


def called_network(state: Any) -> Any:
    """The model's network, unless mixed precision has put a rewritten one in its place."""
    is_within = any(cell is state.network for _, cell in state.train_network.cells_and_names())
    return state.network if is_within else state.train_network


def find_optimizer(state: Any) -> Any:
    """The optimizer given to the model, or else the one inside a custom training cell."""
    if state.get("optimizer") is not None:
        return state.optimizer
    cells = (cell for _, cell in state.train_network.cells_and_names())
    return next((cell for cell in cells if _is_optimizer(cell)), None)


def _is_optimizer(cell: Any) -> bool:
    # MindSpore has two unrelated base classes of this name.
    return any(base.__name__ == "Optimizer" for base in type(cell).__mro__)


def find_loss_function(state: Any) -> Any:
    """The loss given to the model, or else the first one inside the network."""
    from mindspore import nn

    if state.get("loss_fn") is not None:
        return state.loss_fn
    cells = (cell for _, cell in state.train_network.cells_and_names())
    return next((cell for cell in cells if isinstance(cell, nn.LossBase)), None)


def learning_rate_reader(optimizer: Any) -> Callable[[], list[float]]:
    """A function that gives the rates which the last step used, one for each parameter group."""
    import mindspore

    if hasattr(optimizer, "param_groups"):
        return lambda: [float(group["lr"]) for group in optimizer.param_groups]
    sources = optimizer.learning_rate if optimizer.is_group_lr else [optimizer.learning_rate]
    distinct = list({id(source): source for source in sources}.values())

    def rate(source: Any) -> float:
        if isinstance(source, mindspore.Tensor):
            return float(source.asnumpy().item())
        step = max(int(optimizer.global_step.asnumpy().item()) - 1, 0)
        if type(source).__name__ == "_IteratorLearningRate":  # A list: no need to run a cell.
            table = source.learning_rate.asnumpy()
            return float(table[min(step, len(table) - 1)])
        return float(source(mindspore.Tensor([step], mindspore.int32)).asnumpy().item())

    return lambda: [rate(source) for source in distinct]


def dataset_pipeline(dataset: Any) -> dict[str, Any]:
    """A dataset's operations as nested dictionaries, the last operation outermost."""
    from mindspore import dataset as datasets

    pipeline: dict[str, Any] = datasets.serialize(dataset)
    return pipeline


def dataset_location(dataset: Any) -> str | None:
    """The folder or the first file that a pipeline reads, if it reads any."""
    for stage in _stages(dataset):
        for name in ("dataset_dir", "dataset_files", "dataset_file"):
            if place := getattr(stage, name, None):
                return str(place[0] if isinstance(place, (list, tuple)) else place)
    return None


def _stages(dataset: Any) -> Iterator[Any]:
    yield dataset
    for child in getattr(dataset, "children", ()):
        yield from _stages(child)


def latest_checkpoint(state: Any) -> str | None:
    """The file that a checkpoint callback of this training saved last."""
    paths = (getattr(callback, "latest_ckpt_file_name", None) for callback in state.list_callback)
    return next((str(path) for path in paths if path), None)
