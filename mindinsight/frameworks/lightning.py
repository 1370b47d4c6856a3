"""What we ask of Lightning, which comes as two packages whose classes do not mix."""

from __future__ import annotations

import sys
from importlib import import_module
from importlib.util import find_spec
from typing import Any

_PACKAGES = {"lightning": "lightning.pytorch", "pytorch_lightning": "pytorch_lightning"}


def _package() -> Any:
    """The one that the script has imported, or else one that is installed."""
    names = [name for name in _PACKAGES if name in sys.modules] or [*filter(find_spec, _PACKAGES)]
    if not names:
        raise ImportError("LightningCollector needs the package lightning, which is not installed.")
    return import_module(_PACKAGES[names[0]])


Callback: Any = _package().Callback
Logger: Any = _package().loggers.Logger


def no_experiment() -> Any:
    """Takes any call, and does nothing."""
    return _package().loggers.logger.DummyLogger().experiment


def learning_rates(trainer: Any) -> list[Any]:
    """Of each group of each optimizer. A tensor is copied, since a scheduler may overwrite it."""
    groups = [group for optimizer in trainer.optimizers for group in optimizer.param_groups]
    rates = [group["lr"] for group in groups if group.get("lr") is not None]
    return [rate.clone() if hasattr(rate, "clone") else rate for rate in rates]


def loss_of(trainer: Any, outputs: Any) -> Any:
    """What `training_step` returned, before Lightning divided it for accumulation. Or None."""
    loss = outputs.get("loss") if isinstance(outputs, dict) else outputs
    return None if loss is None else loss.detach() * trainer.accumulate_grad_batches
