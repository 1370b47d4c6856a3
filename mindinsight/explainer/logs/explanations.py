"""A log of explanations, as the page, the command and Python ask it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path, PurePosixPath

import numpy as np

from mindinsight.core.errors import FormatError, InvalidValueError, NotFoundError, reason
from mindinsight.core.files import is_file, is_inside, opened
from mindinsight.core.text import path_text, suggestion
from mindinsight.explainer.logs import confusion
from mindinsight.explainer.logs.findings import findings
from mindinsight.explainer.logs.index import LogIndex
from mindinsight.explainer.logs.results import (
    NOTHING,
    ORDERS,
    OUTCOMES,
    Confusion,
    LabelCounts,
    LogOverview,
    Order,
    Outcome,
)
from mindinsight.model.explanation import MethodScore, Sample
from mindinsight.model.series import Array
from mindinsight.model.values import Image

_MOST_PICTURE_BYTES = 64 << 20


class Explanations:
    """One log, as it was when it was opened."""

    def __init__(self, run: str, index: LogIndex) -> None:
        self.run, self.path, self._index = run, index.path, index

    def __repr__(self) -> str:
        return f"<Explanations {self.run!r}, samples: {len(self._index.offsets)}>"

    @cached_property
    def overview(self) -> LogOverview:
        """Its labels, methods, scores, confusion matrix and findings."""
        index, rows = self._index, self._index.rows
        counts = (
            np.bincount(rows["label"][self._has(outcome)], minlength=len(index.labels)).tolist()
            for outcome in OUTCOMES[:3]
        )
        labels = list(map(LabelCounts, index.labels, *counts))
        cells, sizes = np.unique(self._pairs[:, 1:], axis=0, return_counts=True)
        scores = [self._completed(one, labels) for one in index.scores.values()]
        overview = LogOverview(
            len(index.offsets),
            len(index.counterfactuals),
            bool(np.isfinite(rows["deviation"]).any()),
            index.is_finished if index.header.format_version else None,
            labels,
            index.method_names,
            list(dict.fromkeys([*index.header.benchmarks, *(one.benchmark for one in scores)])),
            scores,
            list(map(Confusion, *cells.T.tolist(), sizes.tolist())),
            [],
            index.diagnostics,
        )
        overview.findings += findings(overview, self.run, path_text(self.path.name))
        return overview

    def select(
        self,
        label: int | str | None = None,
        outcomes: Sequence[Outcome] = (),
        order: Order = "id",
        *,
        descending: bool = False,
        confusion: tuple[int, int] | None = None,
        with_counterfactuals: bool = False,
    ) -> list[int]:
        """The ids of the samples that pass, in order. Those without the figure come last.

        Args:
            label: A name or a number. Without it, any label may have the outcome.
            outcomes: Of `TP`, `FP`, `FN` and `TN`. By default a label is true or predicted.
            order: A sample's `confidence` or `uncertainty` is the highest of the labels that pass.
            confusion: A true and a predicted label, with -1 for none.
        """
        ids, rows = self._index.ids, self._index.rows
        passing = self._passing(None if label is None else self.number_of(label), outcomes)
        wanted = np.isin(ids, rows["sample"][passing]) | (label is None and not outcomes)
        if "TN" in outcomes:
            wanted |= ~np.isin(ids, rows["sample"][self._passing(self.number_of(label), ())])
        if confusion is not None:
            wanted &= np.isin(ids, self._pairs[(self._pairs[:, 1:] == confusion).all(axis=1), 0])
        if with_counterfactuals:
            wanted &= np.isin(ids, list(self._index.counterfactuals))
        if order not in ORDERS:
            raise InvalidValueError(f"The order must be one of {', '.join(ORDERS)}, not {order!r}.")
        keys = ids.astype(np.float64)
        if order != "id":
            # A true negative has no figure of its own, so all its labels count.
            own = rows[passing | ~np.isin(rows["sample"], rows["sample"][passing])]
            figures = own["probability" if order == "confidence" else "deviation"]
            keys[:] = np.nan
            np.fmax.at(keys, np.searchsorted(ids, own["sample"]), figures)
        places = np.argsort(-keys[wanted] if descending else keys[wanted], kind="stable")
        return list(ids[wanted][places].tolist())

    def samples(self, ids: Sequence[int]) -> list[Sample]:
        if missing := [one for one in ids if one not in self._index.offsets]:
            raise NotFoundError(f"{path_text(self.path)} has no sample {missing[0]}.")
        return self._index.samples(list(ids))

    def picture(self, path: str) -> Image:
        """The bytes of a sample's or a map's `image`. No other file of the machine is read."""
        folder, parts = self.path.parent, PurePosixPath(path.replace("\\", "/")).parts
        if ".." in parts or not is_inside(file := Path(folder, *parts), folder):
            raise InvalidValueError(f"The picture {path!r} is outside {path_text(folder)}.")
        if not is_file(file):
            raise NotFoundError(f"The picture {path_text(file)} is missing.")
        try:
            with opened(file) as source:
                image = Image(source.read(_MOST_PICTURE_BYTES + 1), 0, 0)
        except OSError as error:
            raise FormatError(f"{path_text(file)} cannot be read: {reason(error)}.") from None
        if len(image.data) > _MOST_PICTURE_BYTES or not image.media_type.startswith("image/"):
            raise FormatError(f"{path_text(file)} is no JPEG, PNG or GIF of up to 64 MiB.")
        return image

    def ranking(self, weights: Mapping[str, float] | None = None) -> dict[str, float]:
        """Each method's weighted mean score, the best first. A weight is 1 unless it is given."""
        benchmarks, weights = self.overview.benchmarks, weights or {}
        for name, weight in weights.items():
            if name not in benchmarks:
                raise NotFoundError(
                    f"There is no benchmark {name!r}.{suggestion(name, benchmarks)}"
                )
            if not 0 <= weight < np.inf:
                raise InvalidValueError(f"The weight of {name} must be 0 or more, not {weight}.")
        sums: dict[str, Array] = {}
        for one in self.overview.scores:
            if one.total is not None and (weight := weights.get(one.benchmark, 1)):
                sums[one.method] = sums.get(one.method, 0) + np.array([one.total, 1]) * weight
        means = {method: float(total / weight) for method, (total, weight) in sums.items()}
        return dict(sorted(means.items(), key=lambda item: -item[1]))

    def number_of(self, label: int | str | None) -> int:
        labels = self._index.labels
        if label is None:
            raise InvalidValueError("A true negative is one of some label. Choose the label.")
        if isinstance(label, str) and label in labels:
            return labels.index(label)
        if (text := str(label)).isdecimal() and len(text) < 10 and int(text) < len(labels):
            return int(text)
        raise NotFoundError(f"There is no label {label!r}.{suggestion(text, labels)}")

    @cached_property
    def _pairs(self) -> Array:
        pairs = confusion.pairs(self._index)
        is_labelled = (pairs[:, 1] != NOTHING).any()
        return pairs if is_labelled else pairs[:0]

    def _has(self, outcome: Outcome) -> Array:
        if outcome not in OUTCOMES:
            raise InvalidValueError(f"An outcome is one of {', '.join(OUTCOMES)}, not {outcome!r}.")
        rows, is_true, is_predicted = self._index.rows, outcome in ("TP", "FN"), outcome[1] == "P"
        return np.asarray((rows["is_true"] == is_true) & (rows["is_predicted"] == is_predicted))

    def _passing(self, label: int | None, outcomes: Sequence[Outcome]) -> Array:
        passing = np.any([self._has(one) for one in outcomes or OUTCOMES[:3]], axis=0)
        return np.asarray(
            passing if label is None else passing & (self._index.rows["label"] == label)
        )

    def _completed(self, score: MethodScore, labels: list[LabelCounts]) -> MethodScore:
        """MindSpore XAI writes 0 for a label that it never met."""
        if self._index.header.format_version:
            return score
        is_met = (one.true_positives + one.false_positives + one.false_negatives for one in labels)
        by_label = [value if met else None for value, met in zip(score.by_label, is_met)]
        return replace(score, by_label=by_label)
