"""Data and networks. No threshold may be set by looking at the findings for the scored ones."""

from functools import cache
from typing import NamedTuple

import numpy as np
from sklearn.datasets import load_digits, make_classification

from mindinsight.demo.shapes import shapes

TUNED = ("dense", "narrow", "convolutional", "tabular", "pictures", "normalised")
SCORED = ("wide", "deep", "filters")


class Model(NamedTuple):
    """`channels` are those of a convolution that comes before the hidden layers."""

    data: str
    widths: tuple
    optimizer: str
    rate: float
    channels: int = 0
    is_normalised: bool = False


MODELS = {
    "dense": Model("digits", (64, 64), "adam", 0.003),
    "narrow": Model("digits", (24, 24, 24), "adam", 0.005),
    "convolutional": Model("digits", (32,), "sgd", 0.05, channels=6),
    "tabular": Model("table", (48, 32), "sgd", 0.03),
    "pictures": Model("shapes", (48,), "adam", 0.004, channels=8),
    "normalised": Model("digits", (96, 48), "adam", 0.002, is_normalised=True),
    "wide": Model("digits", (128, 40), "sgd", 0.04),
    "deep": Model("table", (64, 48, 32), "adam", 0.003, is_normalised=True),
    "filters": Model("shapes", (64, 32), "adam", 0.003, channels=6),
}


@cache
def data(name):
    """Inputs and labels, in a random order."""
    if name == "shapes":
        inputs, labels = shapes(2400, seed=5)
    elif name == "table":
        inputs, labels = make_classification(
            2400, 20, n_informative=10, n_classes=5, class_sep=2, flip_y=0, random_state=0
        )
        inputs /= inputs.std(0)
    else:
        inputs, labels = load_digits(return_X_y=True)
        inputs = inputs.reshape(-1, 1, 8, 8) / 16
    order = np.random.default_rng(0).permutation(len(labels))
    return inputs[order].astype(np.float32), labels[order].astype(np.int64)


def layers(model, activation="relu", extra_depth=0):
    """Each one's name, kind and sizes."""
    inputs, labels = data(model.data)
    size = inputs[0].size
    if model.channels:
        yield "conv", "conv", (inputs.shape[1], model.channels)
        yield f"conv_{activation}", activation, ()
        yield "pool", "pool", ()
        size = model.channels * (inputs.shape[2] // 2) ** 2
    yield "flatten", "flatten", ()
    for number, width in enumerate(model.widths + model.widths[-1:] * extra_depth):
        yield f"hidden{number}", "linear", (size, width)
        if model.is_normalised and not extra_depth:
            yield f"norm{number}", "norm", (width,)
        yield f"hidden{number}_{activation}", activation, ()
        size = width
    yield "head", "linear", (size, int(labels.max()) + 1)
