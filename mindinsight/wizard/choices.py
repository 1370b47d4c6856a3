"""What there is to choose from, and the settings with which each choice starts."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from mindinsight.core.errors import InvalidValueError
from mindinsight.core.text import listed


class Recipe(NamedTuple):
    """A project's default settings. `sgd_rate` is the learning rate of Momentum and SGD."""

    image_size: int
    epochs: int
    batch_size: int
    sgd_rate: float
    weight_decay: float


class Network(NamedTuple):
    """`recipes` has one for each dataset that the network takes, the default first.

    `first_run` holds the flags with which a training on generated data ends soon on a CPU.
    """

    title: str
    class_name: str
    smallest_image: int
    adam_rate: float
    first_run: str
    recipes: Mapping[str, Recipe]


_FEW_STEPS = "--epochs 1 --batch-size 8 --generated-samples 32"

NETWORKS = {
    "alexnet": Network(
        title="AlexNet",
        class_name="AlexNet",
        smallest_image=63,
        adam_rate=1e-4,
        first_run=_FEW_STEPS,
        recipes={
            "Cifar10": Recipe(64, epochs=30, batch_size=64, sgd_rate=0.01, weight_decay=5e-4),
            "ImageNet": Recipe(224, epochs=90, batch_size=128, sgd_rate=0.01, weight_decay=5e-4),
        },
    ),
    "lenet": Network(
        title="LeNet-5",
        class_name="LeNet5",
        smallest_image=28,
        adam_rate=1e-3,
        first_run="--epochs 2",
        recipes={"MNIST": Recipe(28, epochs=10, batch_size=32, sgd_rate=0.01, weight_decay=0.0)},
    ),
    "resnet50": Network(
        title="ResNet-50",
        class_name="ResNet50",
        smallest_image=32,
        adam_rate=1e-3,
        first_run=_FEW_STEPS,
        recipes={
            "Cifar10": Recipe(32, epochs=90, batch_size=64, sgd_rate=0.025, weight_decay=5e-4),
            "ImageNet": Recipe(224, epochs=90, batch_size=64, sgd_rate=0.025, weight_decay=1e-4),
        },
    ),
}
LOSSES = ("SoftmaxCrossEntropyWithLogits",)
OPTIMIZERS = ("Adam", "Momentum", "SGD")
DATASETS = ("Cifar10", "ImageNet", "MNIST")


class Question(NamedTuple):
    """`key` names both the argument of `create_project` and the command's flag."""

    key: str
    subject: str
    options: tuple[str, ...]
    default: str | None

    def resolve(self, answer: str | None) -> str:
        """The option that `answer` names, in any case. None stands for the default."""
        wanted = self.default if answer is None else answer
        for option in self.options:
            if option.lower() == str(wanted).lower():
                return option
        raise InvalidValueError(
            f"{answer!r} is not {self.subject}. There is a choice of {listed(self.options)}."
        )


NETWORK = Question("network", "a network", tuple(NETWORKS), None)


def questions_after(network: str) -> list[Question]:
    """What is left to choose once the network is known, in the order of asking."""
    datasets = tuple(NETWORKS[network].recipes)
    return [
        Question("loss", "a loss function", LOSSES, LOSSES[0]),
        Question("optimizer", "an optimizer", OPTIMIZERS, "Momentum"),
        Question("dataset", f"a dataset for {network}", datasets, datasets[0]),
    ]
