"""What we ask of Hugging Face's Transformers."""

from __future__ import annotations

from typing import Any

try:
    from transformers import TrainerCallback
except ModuleNotFoundError as error:
    raise ImportError(
        "TransformersCollector needs the package transformers, which is not installed."
    ) from error

__all__ = ["TrainerCallback", "settings_of"]

# Each label would be a column of the run table.
_LABELS = ("id2label", "label2id")


def settings_of(arguments: Any, model: Any) -> dict[str, Any]:
    """The trainer's arguments without their tokens, and below `model` its configuration."""
    settings = {key: one for key, one in arguments.to_dict().items() if not key.endswith("_token")}
    config = getattr(model, "config", None)
    described = config.to_dict() if config is not None and hasattr(config, "to_dict") else {}
    if described := {key: value for key, value in described.items() if key not in _LABELS}:
        settings["model"] = described
    return {"network": type(model).__name__, **settings}
