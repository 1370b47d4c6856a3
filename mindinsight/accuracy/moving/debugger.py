"""PrecisionDebugger: msprobe's calls, so that a script only changes its import."""

from __future__ import annotations

import atexit
import logging
import operator
import os
import re
import sys
from collections.abc import Sequence
from contextlib import ExitStack
from typing import Any, ClassVar

from mindinsight.accuracy.moving.config import GRADIENTS, Config, read_config
from mindinsight.collect.capturing import Capture
from mindinsight.collect.gradient_monitor import GradientMonitor
from mindinsight.collect.targets import own_rank
from mindinsight.core.errors import InvalidValueError
from mindinsight.core.text import path_text
from mindinsight.frameworks import networks

_log = logging.getLogger("mindinsight")


class PrecisionDebugger:
    """Takes msprobe's config.json, and writes a dump of ours.

    >>> debugger = PrecisionDebugger("config.json")
    >>> for batch in loader:
    ...     debugger.start(model)
    ...     train(batch)
    ...     debugger.stop()
    ...     debugger.step()

    As with msprobe, a process has one, which the class's own methods reach, and making it again
    with the same arguments changes nothing. With others, it ends and a new one begins.

    Args:
        config_path: The file. Without one, all steps' statistics go to `./dump_path`.
        task: Replaces the file's.
        dump_path: Replaces the file's.
        level: Replaces the file's.
        model: For when `start` is given none.
        step: Replaces the file's.
    """

    _session: ClassVar[_Session | None] = None

    def __init__(
        self,
        config_path: str | os.PathLike[str] | None = None,
        task: str | None = None,
        dump_path: str | os.PathLike[str] | None = None,
        level: str | None = None,
        model: Any = None,
        step: Sequence[int | str] | None = None,
    ) -> None:
        if isinstance(model, list) and all(isinstance(one, (int, str)) for one in model):
            model, step = None, model  # From 26 on, the steps come in this place.
        given = {"task": task, "dump_path": dump_path, "level": level, "step": step}
        arguments, session = (config_path, given), PrecisionDebugger._session
        if session is None or session.arguments != arguments:
            config = read_config(config_path, **given)
            self.close()
            session = PrecisionDebugger._session = _Session(config, arguments)
            atexit.register(session.close)
        if model is not None:
            session.model = model

    @classmethod
    def start(cls, model: Any = None, token_range: Any = None, rank_id: Any = None) -> None:
        """Capture from here on, if this step is chosen. `model` may be a list of them."""
        session = cls._current()
        if token_range is not None:
            session.warn("token_range has no effect. Call step() after each token, and set step.")
        if rank_id is not None:
            session.warn("rank_id has no effect. Set the variable RANK instead.")
        session.start(model, sys._getframe(1))

    @classmethod
    def stop(cls) -> None:
        """Write what this step has so far. Another `start` goes on with it."""
        cls._current().stop()

    @classmethod
    def forward_backward_dump_end(cls) -> None:
        """The same as `stop`."""
        cls.stop()

    @classmethod
    def step(cls) -> None:
        """Stop, and count a step. The first is 0."""
        cls.set_init_step(cls._current().number + 1)

    @classmethod
    def set_init_step(cls, step: int) -> None:
        """Give the present step this number, as after resuming from a checkpoint."""
        if operator.index(step) < 0:
            raise InvalidValueError(f"Steps count from 0, so there is no step {step}.")
        cls.stop()
        cls._current().number = operator.index(step)

    @classmethod
    def monitor(cls, model: Any) -> None:
        """For the task `grad_probe`. It takes PyTorch's model, or MindSpore's optimizer."""
        cls._current().monitor(model)

    @classmethod
    def save(cls, variable: Any, name: str, save_backward: bool = True) -> None:
        """It only warns."""
        cls._current().warn("save() has no effect. Use SummaryRecord.add_value('tensor', …).")

    @classmethod
    def register_custom_api(cls, module: Any, api: str, api_prefix: str | None = None) -> None:
        """It only warns."""
        cls._current().warn(
            f"{api} is captured as the operators that it calls. To see it as one call, put it into "
            "a module and use level L0."
        )

    restore_custom_api = register_custom_api

    @classmethod
    def close(cls) -> None:
        """Remove all hooks. The end of the process does that too."""
        session, PrecisionDebugger._session = PrecisionDebugger._session, None
        if session:
            atexit.unregister(session.close)
            session.close()

    @classmethod
    def _current(cls) -> _Session:
        if PrecisionDebugger._session is None:
            raise InvalidValueError("Create a PrecisionDebugger before calling its methods.")
        return PrecisionDebugger._session


class _Session:
    def __init__(self, config: Config, arguments: object) -> None:
        self.arguments, self.number = arguments, 0
        self.model: Any = None
        self._config, self._said, self._ending = config, set[str](), ExitStack()
        self._capture: Capture | None = None
        self._captured: list[Any] = []
        self._begun: int | None = None
        self._is_running = self._is_monitoring = False
        if any(config.folder.glob("step*/*/dump.json")):
            raise InvalidValueError(
                f"{path_text(config.folder)} holds a dump of msprobe. Choose another dump_path; "
                "mindinsight compare can then compare the two."
            )
        for remark in config.remarks:
            self.warn(remark)

    def warn(self, message: str) -> None:
        """Each thing is said once."""
        if message not in self._said:
            self._said.add(message)
            _log.warning("PrecisionDebugger: %s", message)

    def start(self, model: Any, caller: Any) -> None:
        if self._is_running or not self._config.is_enabled or self._config.task == GRADIENTS:
            return
        models = networks.listed(self.model if model is None else model)
        if self._capture is None:
            self._capture, self._captured = self._opened(models, caller), models
        elif models and list(map(id, models)) != list(map(id, self._captured)):
            self.warn("Only the first start's model names the calls. Give it a list of all models.")
        if self._begun == self.number:
            self._capture.resume_step()
        else:
            self._capture.begin_step(self.number)
        self._begun, self._is_running = self.number, True

    def stop(self) -> None:
        if self._capture and self._is_running:
            self._capture.end_step()
            self._is_running = False

    def _opened(self, models: list[Any], caller: Any) -> Capture:
        network = networks.joined(models) if models else networks.empty(caller)
        if networks.is_compiled(network):
            self.warn("Graph mode shows only weights. For operators, use mindinsight.dump_config.")
        choices = self._config.choices(self._scopes(networks.classes_of(network)))
        (capture := Capture(network, self._config.folder, choices)).open()
        self._ending.callback(capture.close)
        return capture

    def _scopes(self, classes: dict[str, str]) -> list[str]:
        """Rather too much is captured than too little."""
        found = {name: self._config.modules_named(name, classes) for name in self._config.names}
        if unknown := [name for name, paths in found.items() if not paths]:
            self.warn(
                f"list and scope can only choose modules of the model, and {unknown[0]!r} is none. "
                "So every call is captured. To narrow that, name modules like 'Module.encoder.'."
            )
        paths = sorted({path for own in found.values() for path in own})
        return [] if unknown or "" in paths else paths

    def monitor(self, given: Any) -> None:
        config = self._config
        if config.task != GRADIENTS:
            self.warn(f"monitor() has no effect without the task {GRADIENTS}. See GradientMonitor.")
        elif config.is_enabled and not self._is_monitoring:
            self._is_monitoring = True
            self._ending.callback(networks.when_optimized(given, self._record_gradients))

    def _record_gradients(self, network: Any, optimizer: Any) -> None:
        config, rank = self._config, int(own_rank())
        if config.ranks is None or rank in config.ranks:
            match = "|".join(f"^{re.escape(name)}$" for name in config.parameters)
            # A monitor counts its steps from 1, and msprobe from 0.
            steps = None if config.steps is None else {step + 1 for step in config.steps}
            folder = config.folder / f"rank{rank}"
            monitor = GradientMonitor(network, optimizer, folder, 1, steps=steps, match=match)
            self._ending.enter_context(monitor).step = self.number + 1

    def close(self) -> None:
        self.stop()
        self._ending.close()
