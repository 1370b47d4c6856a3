"""SummaryWriter: the methods of PyTorch's, without PyTorch or TensorBoard."""

from __future__ import annotations

import atexit
import filecmp
import os
import re
import socket
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from mindinsight.collect import pictures
from mindinsight.collect.graphs import NetworkGraph
from mindinsight.collect.journal import Journal
from mindinsight.core import buckets
from mindinsight.core.copies import copy_file, keep_previous
from mindinsight.core.files import is_remote
from mindinsight.core.output_folders import writable_folder


def _unrecorded(what: str, why: str) -> Callable[..., None]:
    def method(self: SummaryWriter, *args: Any, **kwargs: Any) -> None:
        self._journal.omit(what, why)

    method.__doc__ = f"Records nothing, and says so: {why}."
    return method


def _plain_name(text: str) -> str:
    return re.sub(r"[^\w.-]", "_", text)


class SummaryWriter:
    """Stands in for `torch.utils.tensorboard.SummaryWriter`. No `add_*` method ever raises.

    >>> with SummaryWriter("runs/a") as writer:
    ...     writer.add_scalar("loss", 0.31, global_step=1)

    What cannot be recorded gives one warning, is counted in `lost`, and shows among the run's
    diagnostics. A value without a step follows the last of its tag.

    Args:
        log_dir: The run's folder, or its s3:// or obs:// URL. By default a new folder in `runs`.
        comment: The end of that folder's name, after the time and the host.
        purge_step: Replace what the folder holds from this step on, whatever its tag.
        max_queue: Ignored.
        flush_secs: Ignored: scalars are written at once, and arrays within about 0.2 s.
        filename_suffix: A part of the event file's name.
    """

    def __init__(
        self,
        log_dir: str | os.PathLike[str] | None = None,
        comment: str = "",
        purge_step: int | None = None,
        max_queue: int = 10,
        flush_secs: float = 120,
        filename_suffix: str = "",
    ) -> None:
        default = f"{time.strftime('%b%d_%H-%M-%S')}_{socket.gethostname()}{comment}"
        self.log_dir = os.fspath(log_dir or os.path.join("runs", default))
        self._purge_step = purge_step
        folder = writable_folder(self.log_dir)
        self._journal = self._begun(Journal(folder, _plain_name(filename_suffix)))
        self._below: dict[str, Journal] = {}
        self._settings = 0
        atexit.register(self.close)

    def __enter__(self) -> SummaryWriter:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    @property
    def lost(self) -> int:
        """How many values were left out, or could not be written."""
        return sum(journal.lost for journal in self._journals)

    def get_logdir(self) -> str:
        return self.log_dir

    def add_scalar(
        self,
        tag: str,
        scalar_value: Any,
        global_step: int | None = None,
        walltime: float | None = None,
        new_style: bool = False,
        double_precision: bool = False,
    ) -> None:
        """It is stored as float32, also with `double_precision`."""
        self._journal.add("scalar", tag, scalar_value, global_step, walltime)

    def add_scalars(
        self,
        main_tag: str,
        tag_scalar_dict: Mapping[str, Any],
        global_step: int | None = None,
        walltime: float | None = None,
    ) -> None:
        """Each goes into a run of its own below this one, so they share the chart `main_tag`."""
        with self._journal.attempting(f"the scalars {main_tag!r}"):
            for key, value in tag_scalar_dict.items():
                run = self._run(f"{main_tag}_{key}")
                run.add("scalar", main_tag, value, global_step, walltime)

    def add_hparams(
        self,
        hparam_dict: Mapping[str, Any],
        metric_dict: Mapping[str, Any],
        hparam_domain_discrete: Any = None,
        run_name: str | None = None,
        global_step: int | None = None,
    ) -> None:
        """The first without a `run_name` are this run's. Others make a run below it."""
        with self._journal.attempting("the hyper-parameters"):
            if not run_name:
                self._settings += 1
                run_name = f"hparams-{self._settings}" if self._settings > 1 else None
            run = self._run(run_name) if run_name and run_name.strip("./") else self._journal
            run.add("config", "hparams", hparam_dict)
            for tag, value in metric_dict.items():
                run.add("scalar", tag, value, global_step)

    def add_histogram(
        self,
        tag: str,
        values: Any,
        global_step: int | None = None,
        bins: Any = "tensorflow",
        walltime: float | None = None,
        max_bins: int | None = None,
    ) -> None:
        """It has 64 equal buckets, whatever `bins` says, and counts of NaN and infinities."""
        self._journal.add("histogram", tag, values, global_step, walltime)

    def add_tensor(
        self, tag: str, tensor: Any, global_step: int | None = None, walltime: float | None = None
    ) -> None:
        self._journal.add("tensor", tag, tensor, global_step, walltime)

    def add_text(
        self,
        tag: str,
        text_string: str,
        global_step: int | None = None,
        walltime: float | None = None,
    ) -> None:
        self._journal.add("text", tag, text_string, global_step, walltime)

    def add_image(
        self,
        tag: str,
        img_tensor: Any,
        global_step: int | None = None,
        walltime: float | None = None,
        dataformats: str = "CHW",
    ) -> None:
        self.add_images(tag, img_tensor, global_step, walltime, dataformats)

    def add_images(
        self,
        tag: str,
        img_tensor: Any,
        global_step: int | None = None,
        walltime: float | None = None,
        dataformats: str = "NCHW",
    ) -> None:
        with self._journal.attempting(f"the image {tag!r}"):
            batch = pictures.batch(img_tensor, dataformats)
            self._journal.add("image", tag, batch, global_step, walltime)

    def add_image_with_boxes(
        self,
        tag: str,
        img_tensor: Any,
        box_tensor: Any,
        global_step: int | None = None,
        walltime: float | None = None,
        rescale: float = 1,
        dataformats: str = "CHW",
        labels: Sequence[str] | str | None = None,
    ) -> None:
        with self._journal.attempting(f"the image {tag!r}"):
            names = [labels] if isinstance(labels, str) else labels
            batch = pictures.batch(img_tensor, dataformats)
            self.add_images(
                tag, pictures.with_boxes(batch, box_tensor, names, rescale), global_step, walltime
            )

    def add_figure(
        self,
        tag: str,
        figure: Any,
        global_step: int | None = None,
        close: bool = True,
        walltime: float | None = None,
    ) -> None:
        with self._journal.attempting(f"the image {tag!r}"):
            self.add_images(tag, pictures.drawn(figure, close), global_step, walltime)

    def add_graph(
        self,
        model: Any,
        input_to_model: Any = None,
        verbose: bool = False,
        use_strict_trace: bool = True,
    ) -> None:
        """Calls the model once, in evaluation mode. A list or a tuple holds several arguments."""
        with self._journal.attempting("the graph"):
            graph = NetworkGraph(model)
            graph.run(tuple(input_to_model) if isinstance(input_to_model, list) else input_to_model)
            self._journal.add("graph", "graph", graph.take())

    def add_onnx_graph(self, prototxt: str | os.PathLike[str]) -> None:
        """Copies the model's file into the run's folder."""
        with self._journal.attempting(f"the graph in {prototxt}"):
            copy = self._journal.folder / Path(prototxt).with_suffix(".onnx").name
            if is_remote(copy):
                buckets.upload(Path(prototxt), copy)
            elif not (copy.exists() and filecmp.cmp(prototxt, copy, shallow=False)):
                keep_previous(copy)
                copy_file(Path(prototxt), copy)

    add_audio = _unrecorded("audio", "MindInsight plays no sound")
    add_video = _unrecorded("video", "MindInsight plays no videos, but add_images shows frames")
    add_embedding = _unrecorded("an embedding", "there is no projector, but add_tensor keeps it")
    add_mesh = _unrecorded("a mesh", "MindInsight draws no meshes")
    add_histogram_raw = _unrecorded("a raw histogram", "give add_histogram the values")
    add_pr_curve = add_pr_curve_raw = _unrecorded(
        "a precision-recall curve", "there is no view of it, but add_figure shows your own plot"
    )
    add_custom_scalars = add_custom_scalars_multilinechart = add_custom_scalars_marginchart = (
        _unrecorded("a layout of charts", "arrange them in the page, and save the view")
    )

    def flush(self) -> None:
        """Return when everything recorded so far is in the files."""
        for journal in self._journals:
            journal.flush()

    def close(self) -> None:
        """Flush, and mark the run as finished. This also happens when Python exits."""
        atexit.unregister(self.close)
        for journal in self._journals:
            journal.finish()

    @property
    def _journals(self) -> list[Journal]:
        return [self._journal, *self._below.values()]

    def _run(self, name: str) -> Journal:
        name = _plain_name(name).strip(".") or "_"
        if name not in self._below:
            journal = Journal(self._journal.folder / name, parent=self._journal)
            self._below[name] = self._begun(journal)
        return self._below[name]

    def _begun(self, journal: Journal) -> Journal:
        if self._purge_step is not None:
            journal.restart(self._purge_step)
        return journal
