"""Landscapes from the weights that a SummaryCollector kept."""

from __future__ import annotations

import os
import shutil
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path, PureWindowsPath
from typing import Any

from mindinsight.collect.landscape_plan import FOLDER, Plan, read_plan
from mindinsight.collect.options import checked
from mindinsight.core.errors import InvalidValueError, NotFoundError
from mindinsight.core.files import absolute
from mindinsight.core.output_folders import local_folder, writable_folder
from mindinsight.core.progress import Report, reporting
from mindinsight.core.text import listed, path_text
from mindinsight.landscape.crew import Crew, Meter, Subject
from mindinsight.landscape.surveying import Surveyor
from mindinsight.landscape.weights import Kept
from mindinsight.model.landscape import Landscape

Callback = Callable[[], tuple[Any, Any, Any, Any]]


class SummaryLandscape:
    """It takes the arguments of MindSpore's own, and also reads what that one's collector kept."""

    def __init__(self, summary_dir: str | os.PathLike[str]) -> None:
        self._folder = absolute(local_folder(summary_dir, "The weights of collect_landscape"))

    def clean_ckpt(self) -> None:
        """Delete the weights that the collector kept."""
        shutil.rmtree(self._folder / FOLDER, ignore_errors=True)

    def gen_landscapes_with_multi_process(
        self,
        callback_fn: Callback,
        collect_landscape: Mapping[str, Any] | None = None,
        device_ids: Sequence[int] | None = None,
        output: str | os.PathLike[str] | None = None,
        *,
        progress: Report | None = None,
    ) -> list[Landscape]:
        """One landscape for each interval, and one around its last weights. It can be interrupted.

        Args:
            callback_fn: Gives a `Model`, its network, a data set, and metrics, which are not used.
            collect_landscape: Changes to what the collector was given.
            device_ids: A process for each. On the CPU only their number matters.
            output: The folder to write into, if not the run's.
            progress: Gets the share that is done, in place of a bar.
        """
        from mindinsight.frameworks import mindspore_losses

        folder = writable_folder(output or self._folder)
        kept = read_plan(self._folder)
        plan = kept.changed(collect_landscape)
        if plan.unit != kept.unit:
            raise InvalidValueError(f"The weights were kept by {kept.unit}, not by {plan.unit}.")
        files = self._files(plan)
        own, *others = (checked("A device's id", one, int) for one in device_ids or [0])
        if device_ids:
            mindspore_losses.use_device(own)
        model, network, dataset = _called(callback_fn)
        batches = mindspore_losses.first_batches(dataset, plan.num_samples)
        intervals = [sorted(set(one)) for one in plan.epoch_group.values()]
        wanted = [(one[-1], one) for one in intervals if plan.create_landscape.get("train")]
        wanted += [(intervals[-1][-1], [])] * bool(plan.create_landscape.get("result"))
        helpers = [partial(_subject, callback_fn, batches, device) for device in others]
        landscapes = []
        with (
            Meter(Subject(network, mindspore_losses.MeanLoss(model, batches), True)) as meter,
            Crew(meter, helpers) as crew,
            reporting("Landscapes", progress) as report,
        ):
            weights = {number: Kept(file, meter.adapter, "") for number, file in files.items()}
            surveyor = Surveyor(crew, plan.landscape_size, folder)
            for done, (end, numbers) in enumerate(wanted):
                path = {number: weights[number] for number in numbers}
                advance = partial(_advance, report, done, len(wanted))
                made = surveyor.survey(
                    weights[end], path, "pca" if path else "random", None, advance
                )
                landscapes.append(
                    replace(made, unit=plan.unit, steps_per_epoch=plan.step_per_epoch)
                )
        surveyor.write(landscapes)
        return landscapes

    def _files(self, plan: Plan) -> dict[int, Path]:
        """By their names alone, since the folder may have moved."""
        folder, files = self._folder / FOLDER, plan.model_params_file_map
        numbers = sorted({number for one in plan.epoch_group.values() for number in one})
        if missing := [str(number) for number in numbers if str(number) not in files]:
            raise NotFoundError(
                f"{path_text(folder)} has no weights of the {plan.unit} {listed(missing)}. "
                f"It has those of: {', '.join(files) or 'none'}."
            )
        return {number: folder / PureWindowsPath(files[str(number)]).name for number in numbers}


def _advance(report: Report, done: int, count: int, share: float) -> None:
    report((done + share) / count)


def _called(callback: Callback) -> tuple[Any, Any, Any]:
    given: Any = callback()
    if not isinstance(given, (tuple, list)) or len(given) != 4:
        raise TypeError("callback_fn must give a model, its network, a data set and metrics.")
    return given[0], given[1], given[2]


def _subject(callback: Callback, batches: list[Any], device: int) -> Subject:
    from mindinsight.frameworks import mindspore_losses

    mindspore_losses.use_device(device)
    model, network, _ = _called(callback)
    return Subject(network, mindspore_losses.MeanLoss(model, batches), True)
