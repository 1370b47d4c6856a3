"""The series of a run that belong to one layer each."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import cached_property

import numpy as np

from mindinsight.accuracy.gradients.sources import LAYOUT
from mindinsight.core.text import listed
from mindinsight.doctor import links, roles
from mindinsight.doctor.results import Symptom
from mindinsight.doctor.vitals import Vitals
from mindinsight.model.series import Kind, SeriesKey
from mindinsight.model.values import Histogram

_GRADIENT = re.compile(r"\b(grads?|gradients?)\b")
_WEIGHT = re.compile(r"\b(weights?|kernel|bias|biases|gamma|beta|embedding|param(eter)?s?)\b")
_ACTIVATION = re.compile(r"\b(acts?|activations?|re ?lu|tanh|sigmoid|outputs?)\b")
_LAYER_NORM = re.compile(r"grad_(?:[\d.]+_|inf_)?norm[/_](?!total|(?:step|epoch|auto|train)$)(.+)")
_AROUND_NAME = re.compile(
    r"^(?:grads?|gradients?|activations?|weights|weight_norm)/|/(?:auto|grads?|gradients?)$"
)
LEAST_STEPS = 3


class Layers:
    """As a point, a histogram is its greatest magnitude."""

    def __init__(self, vitals: Vitals) -> None:
        self.vitals, self.run = vitals, vitals.run
        self.is_monitored = self.run.has(LAYOUT)
        self.gradients: list[SeriesKey] = []
        self.weights: list[SeriesKey] = []
        self.activations: list[SeriesKey] = []
        for tag in self.run.tags(Kind.HISTOGRAM):
            text, key = roles.words(tag), SeriesKey(Kind.HISTOGRAM, tag)
            if _GRADIENT.search(text):
                self.gradients.append(key)
            elif _WEIGHT.search(text):
                self.weights.append(key)
            elif _ACTIVATION.search(text):
                self.activations.append(key)

    @cached_property
    def gradient_sizes(self) -> list[SeriesKey]:
        """Norms if there are any, and else the histograms."""
        tags = filter(_LAYER_NORM.fullmatch, self.run.tags(Kind.SCALAR))
        return [SeriesKey(Kind.SCALAR, tag) for tag in tags] or self.gradients

    @property
    def total_gradient(self) -> SeriesKey | None:
        """The norm of all gradients. One layer's may have its role, for lack of that."""
        place = self.vitals.place("gradient_norm")
        is_total = place and not _LAYER_NORM.fullmatch(place[1])
        return SeriesKey(Kind.SCALAR, place[1]) if place and is_total else None

    def symptom(self, key: SeriesKey, step: int | None, message: str, advice: str) -> Symptom:
        link = (
            links.histogram(self.run.name, key.tag)
            if key.kind is Kind.HISTOGRAM
            else links.chart([self.run.name], [key.tag], is_log=True)
        )
        return Symptom("warning", message, advice, key.tag, step, name_of(key), link)

    def lasting(self, key: SeriesKey, holds: Callable[[Histogram], bool]) -> int | None:
        """The step since which something holds, if it does in the last few histograms."""
        history = self.run.history(key)
        places = np.flatnonzero(np.isfinite(history.current.value))

        def holds_at(index: int) -> bool:
            return holds(self.run.content(key, int(history.positions[places[index]])))

        if len(places) < LEAST_STEPS or not all(map(holds_at, range(-1, -1 - LEAST_STEPS, -1))):
            return None
        low, high = 0, len(places) - LEAST_STEPS
        while low < high:
            middle = (low + high) // 2
            low, high = (low, middle) if holds_at(middle) else (middle + 1, high)
        return int(history.x[places[low]])

    def last(self, key: SeriesKey) -> Histogram:
        history = self.run.history(key)
        place = history.positions[np.isfinite(history.current.value)][-1]
        histogram: Histogram = self.run.content(key, int(place))
        return histogram


def name_of(key: SeriesKey) -> str:
    found = _LAYER_NORM.fullmatch(key.tag)
    return found[1] if found else _AROUND_NAME.sub("", key.tag) or key.tag


def others(keys: list[SeriesKey]) -> str:
    return f" The same holds for {listed(list(map(name_of, keys)))}." if keys else ""
