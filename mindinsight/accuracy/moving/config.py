"""msprobe's config.json, from 1.x to 26.x, as the choices of a capture."""

from __future__ import annotations

import os
import re
import shlex
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from mindinsight.collect.capturing import Choices
from mindinsight.core.errors import FormatError, InvalidValueError, reason
from mindinsight.core.files import expanded
from mindinsight.core.output_folders import local_folder
from mindinsight.core.text import path_text, suggestion
from mindinsight.formats.configurations import read_settings
from mindinsight.store.documents import small_file

GRADIENTS = "grad_probe"

_MOST_NUMBERS = 1_000_000
_RANGE = re.compile(r"(\d{1,15})(?:\s*-\s*(\d{1,15}))?")


class _Task(NamedTuple):
    """`then` is the command that does the rest of the task, once there is a dump."""

    tensors: bool = True
    then: str = ""
    keep_last: int | None = None


_TASKS = {
    "statistics": _Task(tensors=False),
    "tensor": _Task(),
    "structure": _Task(False, "compare {} GOLDEN"),
    "diff_check": _Task(True, "compare {} GOLDEN"),
    "overflow_check": _Task(keep_last=1),
    "nan_check": _Task(keep_last=1),
    "run_ut": _Task(then="replay {}"),
    "acc_check": _Task(then="replay {}"),
    "free_benchmark": _Task(then="perturb {}"),
    GRADIENTS: _Task(False, "gradients {}"),
}
_LEVELS = ("L0", "L1", "mix")
_DEVICE = "Use mindinsight.dump_config for the kernels of a compiled graph, or else level L1."
_REFUSED = {
    ("task", "exception_dump"): f"A crashed kernel's data stays on the device. {_DEVICE}",
    ("level", "L2"): _DEVICE,
    ("level", "debug"): "Record single tensors with SummaryRecord.add_value, or use level L1.",
    ("enable_dataloader", True): "Call start(), stop() and step() around each batch instead.",
}
_READ = ("task", "dump_path", "rank", "step", "level", "enable_dataloader", "list", "scope")


class _Unused(NamedTuple):
    """A key without effect. With one of the `harmless` values, or an empty one, nothing is lost."""

    instead: str
    harmless: tuple[Any, ...] = ()


_REPLAY = "mindinsight replay has --only, --skip and --scripts."
_PERTURB = "mindinsight perturb has --mode, --device, --only and --steps."
_EVERY_CALL = "Every call is captured. To narrow that, name modules in list."
_UNUSED = {
    "async_dump": _Unused("Each tensor is measured at once. Fewer steps, or level L0, cost less."),
    "bounds": _Unused("Histograms choose their own buckets.", ([-1, 0, 1],)),
    "check_mode": _Unused("An Ascend's own records need mindinsight.dump_config.", ("all",)),
    "custom_op_namespaces": _Unused("Operators of torch.ops are captured without it."),
    "data_mode": _Unused("Inputs and outputs of both passes are captured.", (["all"],)),
    "error_data_path": _Unused(_REPLAY, ("./",)),
    "extra_info": _Unused("", (True,)),
    "file_format": _Unused("DumpAnalyzer gives each tensor as a NumPy array.", ("npy",)),
    "grad_level": _Unused("Figures, histograms and directions are all recorded.", ("L1", "L2")),
    "load": _Unused("No input is replaced. mindinsight compare allows for the inputs' errors."),
    "overflow_nums": _Unused("The whole of the first step that overflows is written.", (1,)),
    "precision": _Unused("", ("low", "high")),
    "risk_level": _Unused(_EVERY_CALL, ("ALL",)),
    "slice": _Unused("Whole tensors are captured. To narrow that, name modules in list."),
    "summary_mode": _Unused("Each tensor gets statistics and a checksum.", ("statistics", "md5")),
    **dict.fromkeys(("request_id", "tensor_list", "diff_nums"), _Unused(_EVERY_CALL)),
    **dict.fromkeys(("white_list", "black_list"), _Unused(_REPLAY)),
    **dict.fromkeys(("pert_mode", "fuzz_device", "fuzz_level", "fuzz_stage"), _Unused(_PERTURB)),
    **dict.fromkeys(("if_preheat", "preheat_step", "max_sample"), _Unused(_PERTURB)),
    "handler_type": _Unused("The training's own results are never replaced.", ("check",)),
}


@dataclass(frozen=True)
class Config:
    """`names` are those in `list` and `scope`. `remarks` say what is not done as msprobe does."""

    task: str
    folder: Path
    level: str
    is_enabled: bool
    steps: frozenset[int] | None
    ranks: frozenset[int] | None
    names: list[str]
    parameters: list[str]
    remarks: list[str]

    def choices(self, scopes: list[str]) -> Choices:
        task = _TASKS[self.task]
        return Choices(
            tensors=task.tensors,
            level="module" if self.level == "L0" else "operator",
            steps=self.steps,
            ranks=self.ranks,
            scopes=scopes,
            keep_last=task.keep_last,
            overwrite="keep",
            live=False,
            auto_step=False,
        )

    def modules_named(self, name: str, classes: Mapping[str, str]) -> list[str]:
        """The modules whose names in msprobe hold this text. `classes` has each one's class."""
        own = re.sub(r"^(?:Module|Cell)\.", "", name)
        if own == name and self.level != "L0":  # It may mean operators too.
            return []
        start, own = "^" * (own != name), re.sub(r"\.(?:for|back)ward(?:\.\d*)?$", ".", own)
        return [
            path
            for path, kind in classes.items()
            if start + own in f"^{path}.{kind}.".replace("^.", "^")
        ]


def read_config(path: str | os.PathLike[str] | None, **given: Any) -> Config:
    """What is `given` replaces the file's keys. Without a file, msprobe's defaults hold."""
    name = "PrecisionDebugger" if path is None else path_text(path)
    try:
        settings = {} if path is None else read_settings(small_file(expanded(path)), is_json=True)
    except (OSError, FormatError) as error:
        raise FormatError(f"{name} cannot be read: {reason(error).rstrip('.')}.") from None
    try:
        return _config({**settings, **{k: v for k, v in given.items() if v is not None}})
    except InvalidValueError as error:
        raise InvalidValueError(f"{name}: {error}") from None


def _config(settings: dict[str, Any]) -> Config:
    for (key, value), instead in _REFUSED.items():
        if settings.get(key) == value:
            raise InvalidValueError(f"{key} cannot be {value!r} here. {instead}")
    task = _one_of("task", settings.get("task") or "statistics", tuple(_TASKS))
    level = _one_of("level", settings.get("level") or "L1", _LEVELS)
    common = {key: value for key, value in settings.items() if key not in _TASKS}
    common.pop("exception_dump", None)
    keys = {**common, **_typed(settings, task, dict, "an object")}
    dump_path = _typed(keys, "dump_path", (str, os.PathLike), "a path") or "dump_path"
    folder = local_folder(dump_path, "A dump")
    names = [*_texts(keys, "list"), *_one_module(_texts(keys, "scope"))]
    parameters, is_enabled = _texts(keys, "param_list"), keys.get("dump_enable") is not False
    steps, ranks = _numbers(keys, "step"), _numbers(keys, "rank")
    remarks = list(_remarks(keys, task, level, folder))
    return Config(task, folder, level, is_enabled, steps, ranks, names, parameters, remarks)


def _remarks(keys: dict[str, Any], task: str, level: str, folder: Path) -> Iterator[str]:
    if then := _TASKS[task].then:
        command = then.format(shlex.quote(path_text(folder)))
        yield f"The task {task} only records here. Afterwards run: mindinsight {command}"
    if level == "mix":
        yield "Level mix captures operators, each under its module. L0 captures the modules."
    if task == GRADIENTS and keys.get("step"):
        yield "step has no effect: every step is recorded. GradientMonitor(every=N) records fewer."
    if keys.get("dump_enable") is not None:
        yield "dump_enable is read only once. To capture on demand, use capture(live=True)."
    unused: dict[str, list[str]] = {}
    for key, value in keys.items():
        if key in (*_READ, "dump_enable", "param_list"):
            continue
        if key not in _UNUSED:
            yield f"{key!r} is not known, and has no effect.{suggestion(key, [*_READ, *_UNUSED])}"
        elif value and value not in _UNUSED[key].harmless:
            unused.setdefault(_UNUSED[key].instead, []).append(key)
    for instead, own in unused.items():
        yield f"{', '.join(own)} {'have' if own[1:] else 'has'} no effect. {instead}".strip()


def _one_of(key: str, value: Any, known: tuple[str, ...]) -> str:
    if value not in known:
        raise InvalidValueError(f"{key} is one of {', '.join(known)}, not {value!r}.")
    return str(value)


def _typed(keys: dict[str, Any], key: str, kind: Any, what: str) -> Any:
    """One that is not there is empty."""
    if (value := keys.get(key)) is not None and not isinstance(value, kind):
        raise InvalidValueError(f"{key} must be {what}, not {value!r}.")
    return value or {}


def _texts(keys: dict[str, Any], key: str) -> list[str]:
    return [str(text) for text in _typed(keys, key, list, "a list of names")]


def _one_module(ends: list[str]) -> list[str]:
    """A scope's two ends, as one name. It names a module only if both do so alike."""
    modules = dict.fromkeys(re.sub(r"\.(?:for|back)ward\.\d+$", ".forward", end) for end in ends)
    return [" to ".join(ends) if len(modules) > 1 else module for module in list(modules)[:1]]


def _numbers(keys: dict[str, Any], key: str) -> frozenset[int] | None:
    """None is all of them."""
    found: set[int] = set()
    for item in _typed(keys, key, (list, tuple, range), 'a list, like [0, "4-6"]'):
        ends = _RANGE.fullmatch(str(item).strip())
        if not (own := ends and range(int(ends[1]), int(ends[2] or ends[1]) + 1)):
            raise InvalidValueError(f'{key} takes numbers and ranges like "4-6", not {item!r}.')
        if len(found) + len(own) > _MOST_NUMBERS:
            raise InvalidValueError(f"{key} names over {_MOST_NUMBERS:,}. Leave it empty for all.")
        found.update(own)
    return frozenset(found) or None
