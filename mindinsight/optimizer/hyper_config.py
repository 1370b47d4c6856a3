"""The settings of one trial, which `mindoptimizer` hands to its command in the environment."""

from __future__ import annotations

import json
import os
from typing import Any

from mindinsight.core.errors import InvalidValueError

VARIABLE = "MINDINSIGHT_HYPER_CONFIG"


class Parameters(dict[str, Any]):
    """A dictionary whose items are also attributes."""

    def __getattr__(self, name: str) -> Any:
        if name not in self:
            raise AttributeError(f"{name!r} is not tuned. The parameters are: {', '.join(self)}.")
        return self[name]

    def __setattr__(self, name: str, value: Any) -> None:
        self[name] = value


class HyperConfig:
    """The values that this trial is to try, and the folder that it is to record into.

    >>> config = HyperConfig()
    >>> optimizer = nn.Adam(net.trainable_params(), config.params.learning_rate)
    >>> model.train(5, data, callbacks=[SummaryCollector(config.summary_dir)])
    """

    def __init__(self) -> None:
        if VARIABLE not in os.environ:
            raise InvalidValueError(f"{VARIABLE} is not set. Run this script with mindoptimizer.")
        try:
            self._given = json.loads(os.environ[VARIABLE])
        except (ValueError, RecursionError) as error:
            raise InvalidValueError(f"{VARIABLE} is not valid JSON: {error}.") from None
        for key, kind, what in (("params", dict, "an object"), ("summary_dir", str, "text")):
            if not isinstance(self._given, dict) or not isinstance(self._given.get(key), kind):
                raise InvalidValueError(f"{VARIABLE} must hold {key!r} as {what}.")

    @property
    def params(self) -> Parameters:
        return Parameters(self._given["params"])

    @property
    def summary_dir(self) -> str:
        return os.path.realpath(str(self._given["summary_dir"]))

    @property
    def custom_lineage_data(self) -> dict[str, Any] | None:
        """The parameters that MindSpore's lineage has no field for."""
        values: dict[str, Any] | None = self._given.get("custom_lineage_data")
        return values

    @property
    def slot(self) -> int:
        """From 0, and different for trials that run at the same time: a device to choose."""
        return int(self._given.get("slot", 0))
