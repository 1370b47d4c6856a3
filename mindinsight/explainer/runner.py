"""Explaining a whole data set into a log that the page shows."""

from __future__ import annotations

import logging
import os
import time
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from mindinsight.collect.options import checked, destination
from mindinsight.core.errors import InvalidValueError
from mindinsight.core.progress import Report, reporting
from mindinsight.core.text import counted
from mindinsight.core.uploads import publish, staging_folder
from mindinsight.explainer.batches import Batch, batch_count, batches
from mindinsight.explainer.benchmarks.base import Benchmark, Exhibit
from mindinsight.explainer.benchmarks.localization import Localization
from mindinsight.explainer.benchmarks.tally import Tally
from mindinsight.explainer.counterfactuals import THRESHOLD, HierarchicalOcclusion
from mindinsight.explainer.inputs import Activation, examining, predictions
from mindinsight.explainer.methods.base import Method, Questions
from mindinsight.explainer.methods.noise import RandomMap
from mindinsight.explainer.uncertainty import MonteCarloDropout
from mindinsight.explainer.writing import LogWriter
from mindinsight.formats import explanation_log as log
from mindinsight.frameworks.adapter import adapter
from mindinsight.model.explanation import Prediction, SaliencyMap, Sample

_log = logging.getLogger("mindinsight")

_SCORING_SECONDS = 10


class ImageClassificationRunner:
    """Explains each image's true and predicted labels. It takes the arguments of MindSpore XAI's.

    >>> runner = ImageClassificationRunner("runs/why", (batches, names), network, nn.Softmax())
    >>> runner.register_saliency([GradCAM(network, "layer4")])
    >>> runner.run()

    Args:
        summary_dir: The folder to write into. A bucket gets the log when it is complete.
        data: A data set and the names of the classes. The data set is MindSpore's, or anything
            that yields batches: `(images)`, `(images, labels)` or `(images, labels, boxes)`.
        network: A MindSpore cell or a PyTorch module.
        activation_fn: Turns its outputs into probabilities: a softmax, or a sigmoid.
    """

    def __init__(
        self,
        summary_dir: str | os.PathLike[str],
        data: tuple[Any, Sequence[str]],
        network: Any,
        activation_fn: Activation | None,
    ) -> None:
        if not isinstance(data, (tuple, list)) or len(data) != 2:
            raise TypeError("data must be a pair: the data set, and the names of the classes.")
        self._folder = destination(summary_dir, None, None).folder
        self._dataset, self._labels = data[0], [checked("A class's name", n, str) for n in data[1]]
        self._adapter, self._activation = adapter(network), activation_fn
        self._methods: list[Method] = []
        self._benchmarks: list[Benchmark] = []
        self._occlusion: HierarchicalOcclusion | None = None
        self._dropout: MonteCarloDropout | None = None

    def register_saliency(
        self, explainers: Sequence[Method], benchmarkers: Sequence[Benchmark] | None = None
    ) -> None:
        """Each benchmark scores each method, and a random map."""
        methods = [*self._methods, *(checked("An explainer", one, Method) for one in explainers)]
        added = [checked("A benchmarker", one, Benchmark) for one in benchmarkers or ()]
        if not methods or any(one.network is not self._adapter.network for one in methods):
            raise InvalidValueError(
                "There must be an explainer, and each for the runner's network."
            )
        for one in added:
            if one.num_labels not in (None, count := len(self._labels)):
                raise InvalidValueError(f"{one.name} has {one.num_labels} labels, not {count}.")
        names = Counter([log.RANDOM, *(one.name for one in (*methods, *self._benchmarks, *added))])
        if twice := [name for name, count in names.items() if count > 1]:
            raise InvalidValueError(f"Two have the name {twice[0]}. Set the `name` of one of them.")
        self._methods, self._benchmarks = methods, self._benchmarks + added

    def register_hierarchical_occlusion(self) -> None:
        """Find counterfactuals for each predicted label."""
        self._occlusion = HierarchicalOcclusion(self._adapter.network, self._activation)

    def register_uncertainty(self, passes: int = 40) -> None:
        """Give each probability a 95 % interval, by Monte Carlo dropout."""
        self._dropout = MonteCarloDropout(self._adapter.network, self._activation, passes)

    def run(self, progress: Report | None = None) -> Path:
        """Goes through the data once, and gives the log's path. The page follows as it goes."""
        self._chance = RandomMap(self._adapter.network)
        self._tallies = {
            (method, benchmark): Tally(method.name, benchmark.name, len(self._labels))
            for method in (*self._methods, self._chance)
            for benchmark in self._benchmarks
        }
        self._unexplained = 0
        writer, first, scored = None, 0, time.monotonic()
        total = batch_count(self._dataset)
        with examining(self._adapter), reporting("Explaining", progress) as report:
            for done, batch in enumerate(batches(self._dataset, len(self._labels))):
                samples = self._predict(batch, first)
                writer = writer or self._begin(batch)
                questions = _questions(batch, samples)
                for number, method in enumerate(self._methods, 1):
                    self._explain(method, batch, questions, samples, writer)
                    report((done + number / (len(self._methods) + 1)) / (total or done + 2))
                self._finish(batch, questions, samples, writer)
                if self._tallies and time.monotonic() - scored > _SCORING_SECONDS:
                    scored = time.monotonic()
                    self._write_scores(writer, is_last=False)
                first += len(samples)
                report((done + 1) / (total or done + 2))
        if writer is None:
            raise InvalidValueError("The data set is empty.")
        self._write_scores(writer, is_last=True)
        if self._unexplained:
            lacking = counted(self._unexplained, "prediction")
            _log.warning("No counterfactual for %s: it stands with the image covered.", lacking)
        return publish(writer.path, self._staging, self._folder)

    def _begin(self, batch: Batch) -> LogWriter:
        if batch.boxes is None and any(isinstance(one, Localization) for one in self._benchmarks):
            raise InvalidValueError("Localization needs batches of (images, labels, boxes).")
        self._staging = staging_folder(self._folder)
        writer = LogWriter(self._staging)
        names = [one.name for one in self._methods], [one.name for one in self._benchmarks]
        writer.manifest(
            {
                "saliency_map": bool(self._methods),
                "benchmark": bool(self._benchmarks),
                "uncertainty": bool(self._dropout),
                "hierarchical_occlusion": bool(self._occlusion),
            }
        )
        writer.append(log.header_record(log.Header(self._labels, *names)))
        return writer

    def _predict(self, batch: Batch, first: int) -> list[Sample]:
        found = predictions(self._adapter, batch.images, self._activation)
        if found.shape[1] != len(self._labels):
            raise InvalidValueError(
                f"The network has {found.shape[1]} classes, but {len(self._labels)} have names."
            )
        if not ((found >= 0) & (found <= 1)).all():
            raise InvalidValueError(
                f"Expected probabilities, but the network and activation_fn give values from "
                f"{found.min():.3g} to {found.max():.3g}. Pass a softmax or a sigmoid."
            )
        spread = self._dropout(batch.images) if self._dropout else None
        figures = (found, spread.deviation, spread.low, spread.high) if spread else (found,)
        samples = []
        for row, probabilities in enumerate(found):
            true = batch.true_labels(row)
            predicted = np.flatnonzero(probabilities > THRESHOLD).tolist()
            samples.append(sample := Sample(first + row))
            for label in dict.fromkeys(true + (predicted or [int(probabilities.argmax())])):
                own = (float(figure[row, label]) for figure in figures)
                sample.predictions.append(
                    Prediction(label, label in true, label in predicted, *own)
                )
        return samples

    def _explain(
        self,
        method: Method,
        batch: Batch,
        questions: Questions,
        samples: list[Sample],
        writer: LogWriter,
    ) -> None:
        found = method.answer(questions)
        for place, (row, label) in enumerate(zip(questions.rows, questions.targets.tolist())):
            path = writer.saliency(samples[row].id, method.name, label, found.saliency[place])
            errors = found.completeness_error
            error = None if errors is None else float(errors[place])
            samples[row].maps.append(SaliencyMap(method.name, label, path, error))
        self._score(Exhibit(method, questions, found.saliency, _masks(batch, questions)))

    def _score(self, exhibit: Exhibit) -> None:
        for benchmark in self._benchmarks:
            tally = self._tallies[exhibit.method, benchmark]
            tally.add(exhibit.questions.targets, benchmark.scores(exhibit))

    def _finish(
        self, batch: Batch, questions: Questions, samples: list[Sample], writer: LogWriter
    ) -> None:
        if self._benchmarks:
            noise = self._chance.answer(questions).saliency
            self._score(Exhibit(self._chance, questions, noise, _masks(batch, questions)))
        for sample, image in zip(samples, batch.images):
            sample.image = writer.image(sample.id, image)
            for one in sample.predictions:
                if self._occlusion and one.is_predicted:
                    sample.counterfactuals += (found := self._occlusion(image, one.label))
                    self._unexplained += not found
            writer.append(log.sample_record(sample))

    def _write_scores(self, writer: LogWriter, is_last: bool) -> None:
        writer.append(log.scores_record([one.score() for one in self._tallies.values()], is_last))


def _questions(batch: Batch, samples: list[Sample]) -> Questions:
    pairs = [(row, one.label) for row, sample in enumerate(samples) for one in sample.predictions]
    return Questions(batch.images, *np.array(pairs).T)


def _masks(batch: Batch, questions: Questions) -> Any:
    if batch.boxes is None:
        return None
    return np.stack(list(map(batch.mask, questions.rows, questions.targets)))
