"""Getting a network's graph: MindSpore's compiled one, or else the trace of a call."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from mindinsight.core.errors import InvalidValueError
from mindinsight.formats.graphs.anf_encoding import encode_model
from mindinsight.frameworks import mindspore
from mindinsight.frameworks.networks import is_instance
from mindinsight.frameworks.watch import Watch, watch


class NetworkGraph:
    """Watches for the network's next call, unless MindSpore compiles it."""

    def __init__(self, network: Any) -> None:
        self.network = network
        self._is_cell = is_instance(network, "mindspore.nn", "Cell")
        self._watch: Watch | None = None
        if not self._is_cell or not mindspore.compiles():
            self._watch = watch(mindspore.without_training(network) if self._is_cell else network)

    @property
    def is_ready(self) -> bool:
        return bool(self._watch and self._watch.is_over) or self._compiled() is not None

    def run(self, inputs: Any) -> None:
        """Call the network: with a tuple of arguments, a mapping of them, or else one."""
        args, kwargs = inputs if isinstance(inputs, tuple) else (inputs,), {}
        if isinstance(inputs, Mapping):
            args, kwargs = (), dict(inputs)
        try:
            if self._watch:
                self._watch.run(args, kwargs)
            else:
                self.network.compile(*args, **kwargs)
        finally:
            self.cancel()

    def take(self) -> bytes:
        """As a serialised model. Raises ValueError, with the cause, if there is none."""
        self.cancel()
        if compiled := self._compiled():
            return compiled
        if self._watch is None:
            raise InvalidValueError("it was not compiled")
        return encode_model(self._watch.graph())

    def cancel(self) -> None:
        if self._watch:
            self._watch.cancel()

    def _compiled(self) -> bytes | None:
        return (self._is_cell and mindspore.compiled_graph(self.network)) or None
