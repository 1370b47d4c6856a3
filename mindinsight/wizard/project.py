"""Creating a project."""

from __future__ import annotations

import os
from dataclasses import dataclass
from pathlib import Path

from mindinsight.wizard.choices import NETWORK, NETWORKS, questions_after
from mindinsight.wizard.folder import fill, free_folder
from mindinsight.wizard.rendering import render


@dataclass(frozen=True)
class Project:
    """What was written. `files` are relative to `folder`, where `first_run` is a quick training."""

    folder: Path
    network: str
    loss: str
    optimizer: str
    dataset: str
    files: tuple[str, ...]
    first_run: str


def create_project(
    name: str,
    network: str,
    *,
    loss: str | None = None,
    optimizer: str | None = None,
    dataset: str | None = None,
    parent: str | os.PathLike[str] = ".",
) -> Project:
    """Write a MindSpore project that trains, evaluates and records. This needs no MindSpore.

    >>> create_project("digits", "lenet", optimizer="Adam")

    Args:
        name: The project's folder, which must be new or empty.
        network: `alexnet`, `lenet` or `resnet50`. Case does not matter in any of the choices.
        loss: `SoftmaxCrossEntropyWithLogits`.
        optimizer: `Adam`, `Momentum` (the default) or `SGD`.
        dataset: `MNIST` for LeNet; `Cifar10` (the default) or `ImageNet` for the others.
        parent: The existing folder in which the project goes.

    Raises:
        FolderError: The name is not allowed, or the folder is taken or cannot be written.
        InvalidValueError: A choice is unknown, or does not suit the network.
    """
    folder = free_folder(name, parent)
    network = NETWORK.resolve(network)
    given = {"loss": loss, "optimizer": optimizer, "dataset": dataset}
    chosen = {one.key: one.resolve(given[one.key]) for one in questions_after(network)}
    files = render(name, network, **chosen)
    fill(folder, files)
    first_run = f"python train.py {NETWORKS[network].first_run}"
    return Project(folder, network, **chosen, files=tuple(files), first_run=first_run)
