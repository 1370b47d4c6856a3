"""One network of either framework, out of whatever a script hands over: none, one or several."""

from __future__ import annotations

import sys
from collections.abc import Callable
from types import FrameType
from typing import Any

from mindinsight.core.errors import InvalidValueError

_BASES = {"torch.nn": "Module", "mindspore.nn": "Cell"}


def is_instance(value: Any, module: str, name: str) -> bool:
    """Without importing the framework."""
    return isinstance(value, getattr(sys.modules.get(module), name, ()))


def is_torch(network: Any) -> bool:
    """Otherwise it is MindSpore's. Anything else raises."""
    if (package := _package_of(network)) is None:
        given = type(network).__name__
        raise TypeError(f"Expected a MindSpore cell or a PyTorch module, not {given}.")
    return package == "torch.nn"


def _package_of(value: Any) -> str | None:
    return next((name for name, base in _BASES.items() if is_instance(value, name, base)), None)


def listed(given: Any) -> list[Any]:
    networks = [] if given is None else list(given) if type(given) in (list, tuple) else [given]
    packages = set(map(_package_of, networks))
    if None in packages or len(packages) > 1:
        names = ", ".join(dict.fromkeys(type(one).__name__ for one in networks))
        raise TypeError(f"Expected MindSpore's cells or PyTorch's modules, not {names}.")
    return networks


def joined(networks: list[Any]) -> Any:
    """Several are named by their places."""
    if len(networks) == 1:
        return networks[0]
    if is_torch(networks[0]):
        return sys.modules["torch.nn"].ModuleList(networks)
    return sys.modules["mindspore.nn"].CellList(networks, auto_prefix=False)


def empty(frame: FrameType | None) -> Any:
    """Of the script's framework. If it has imported both, the networks in its variables tell."""
    packages: set[Any] = _BASES.keys() & sys.modules.keys()
    while len(packages) > 1 and frame:
        for variables in (frame.f_globals, frame.f_locals):
            packages = set(map(_package_of, variables.values())) - {None} or packages
        frame = frame.f_back
    if len(packages) != 1:
        raise InvalidValueError("It is not clear which framework trains. Pass the model to start.")
    [package] = packages
    return getattr(sys.modules[package], _BASES[package])()


def classes_of(network: Any) -> dict[str, str]:
    """The class of each of its modules, by that one's dotted name."""
    named = network.named_modules() if is_torch(network) else network.cells_and_names()
    return {name: type(module).__name__ for name, module in named}


def is_compiled(network: Any) -> bool:
    if is_torch(network):
        return False
    from mindinsight.frameworks.mindspore import compiles

    return compiles()


def when_optimized(given: Any, then: Callable[[Any, Any], None]) -> Callable[[], None]:
    """Calls `then(network, optimizer)` before the first update. The result ends the waiting.

    `given` is MindSpore's optimizer, or a PyTorch model whose optimizer is not known yet.
    """
    network = joined(listed([given] if given is None else given))
    if not is_torch(network):
        then(sys.modules["mindspore.nn"].Cell(), network)
        return lambda: None
    from torch.optim.optimizer import register_optimizer_step_pre_hook

    waiting = {id(weight) for weight in network.parameters()}

    def before(optimizer: Any, *_: Any) -> None:
        # A hook cannot remove itself while PyTorch goes through them.
        if any(id(one) in waiting for group in optimizer.param_groups for one in group["params"]):
            waiting.clear()
            then(network, optimizer)

    remove: Callable[[], None] = register_optimizer_step_pre_hook(before).remove
    return remove
