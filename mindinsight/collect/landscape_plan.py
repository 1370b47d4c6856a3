"""`collect_landscape`: which weights a training keeps, and which landscapes are made of them.

The folder `ckpt_dir` is laid out as MindSpore's, so either can read what the other kept.
"""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal

import msgspec

from mindinsight.collect.options import checked, known_keys, positive
from mindinsight.core.errors import FormatError, InvalidValueError, NotFoundError
from mindinsight.core.files import write_whole
from mindinsight.core.output_folders import local_folder
from mindinsight.core.text import path_text
from mindinsight.formats.text_files import document
from mindinsight.frameworks import mindspore

FOLDER, _FILE = "ckpt_dir", "train_metadata.json"
SIZES, LEAST_POINTS = range(3, 257), 3
_KEYS = ["landscape_size", "unit", "num_samples", "create_landscape", "intervals"]


class Plan(msgspec.Struct):
    """The names are those in MindSpore's file."""

    epoch_group: dict[str, list[int]] = {}
    model_params_file_map: dict[str, str] = {}
    step_per_epoch: int = 1
    unit: Literal["step", "epoch"] = "step"
    num_samples: int = 2048
    landscape_size: int = 40
    create_landscape: dict[str, bool] = msgspec.field(
        default_factory=lambda: {"train": True, "result": True}
    )

    def changed(self, given: Mapping[str, Any] | None) -> Plan:
        """With the settings of a `collect_landscape`, and checked."""
        settings = known_keys("collect_landscape", given, _KEYS)
        if "intervals" in settings:
            intervals = checked("intervals", settings.pop("intervals"), list)
            settings["epoch_group"] = {str(place): one for place, one in enumerate(intervals)}
        if "create_landscape" in settings:
            kinds = known_keys(
                "create_landscape", settings["create_landscape"], ["train", "result"]
            )
            settings["create_landscape"] = {**self.create_landscape, **kinds}
        plan = msgspec.structs.replace(self, **settings)
        plan._check()
        return plan

    def _check(self) -> None:
        check_size("landscape_size", self.landscape_size)
        positive("num_samples", self.num_samples)
        if self.unit not in ("step", "epoch"):
            raise InvalidValueError(f"The unit must be 'step' or 'epoch', not {self.unit!r}.")
        for kind, is_wanted in self.create_landscape.items():
            checked(kind, is_wanted, bool)
        for interval in self.epoch_group.values() or [[]]:
            numbers = {
                positive(f"A {self.unit}", n) for n in checked("An interval", interval, list)
            }
            if len(numbers) < LEAST_POINTS:
                raise InvalidValueError(
                    f"collect_landscape needs intervals, each of at least {LEAST_POINTS} "
                    f"{self.unit}s, such as [[1, 2, 3, 4, 5]], not {interval}."
                )


def check_size(name: str, size: int) -> None:
    if checked(name, size, int) not in SIZES:
        raise InvalidValueError(f"{name} must be from {SIZES[0]} to {SIZES[-1]}, not {size}.")


def read_plan(run: Path) -> Plan:
    if not (path := run / FOLDER / _FILE).is_file():
        raise NotFoundError(
            f"{path_text(path)} does not exist. Train with a SummaryCollector whose "
            "collect_specified_data has collect_landscape."
        )
    try:
        return document(path, Plan)
    except (msgspec.DecodeError, FormatError, UnicodeError) as error:
        raise FormatError(f"{path_text(path)} cannot be read: {error}.") from None


class WeightKeeper:
    """Saves a network at the plan's steps or epochs. The plan on disk is right at any time."""

    def __init__(self, run: Path, settings: Mapping[str, Any]) -> None:
        self._folder = local_folder(run, "The weights of collect_landscape") / FOLDER
        self._plan = Plan().changed(settings)
        self._wanted = {number for one in self._plan.epoch_group.values() for number in one}

    def passed(self, unit: str, number: int, state: Any) -> None:
        if unit != self._plan.unit or number not in self._wanted:
            return
        self._folder.mkdir(parents=True, exist_ok=True)
        name = f"{type(state.network).__name__}_{number}_{unit}.ckpt"
        mindspore.save_weights(state.network, self._folder / name)
        try:  # A resumed training keeps what the first attempt saved.
            known = read_plan(self._folder.parent)
        except (NotFoundError, FormatError):
            known = self._plan
        files = known.model_params_file_map if known.unit == unit else {}
        self._plan.model_params_file_map = {**files, str(number): str(self._folder / name)}
        self._plan.step_per_epoch = state.batch_num
        write_whole(self._folder / _FILE, msgspec.json.encode(self._plan))

    @property
    def missing(self) -> list[str]:
        """The steps or epochs whose weights were not saved."""
        numbers = (
            n for n in sorted(self._wanted) if str(n) not in self._plan.model_params_file_map
        )
        return [f"{self._plan.unit} {number}" for number in numbers]
