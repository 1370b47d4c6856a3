"""Every kind of project, and small datasets in the real formats.

In each dataset, an image's brightness tells its label.
"""

import struct

import numpy as np
from PIL import Image

from mindinsight.wizard.choices import NETWORKS, OPTIMIZERS

PROJECTS = [
    (network, dataset, optimizer)
    for network, facts in NETWORKS.items()
    for dataset in facts.recipes
    for optimizer in OPTIMIZERS
]
TRAIN_LABELS, TEST_LABELS = [0, 1, 2, 0, 1, 2, 1, 2], [1, 2, 2]
CIFAR_RECORDS = 10_000  # MindSpore reads no file with fewer.


def brightness(label):
    return 100 * label


def write_mnist(folder):
    folder.mkdir()
    for prefix, labels in (("train", TRAIN_LABELS), ("t10k", TEST_LABELS)):
        images = b"".join(bytes([brightness(label)]) * 28 * 28 for label in labels)
        header = struct.pack(">4I", 2051, len(labels), 28, 28)
        (folder / f"{prefix}-images-idx3-ubyte").write_bytes(header + images)
        header = struct.pack(">2I", 2049, len(labels))
        (folder / f"{prefix}-labels-idx1-ubyte").write_bytes(header + bytes(labels))
    return folder


def write_cifar10(folder):
    """After the first few, the images are black and of class 0."""
    folder.mkdir()
    for name, labels in (("data_batch_1.bin", TRAIN_LABELS), ("test_batch.bin", TEST_LABELS)):
        with (folder / name).open("wb") as file:
            file.writelines(bytes([label] + [brightness(label)] * 3072) for label in labels)
            file.truncate(CIFAR_RECORDS * 3073)
    return folder


def write_imagenet(folder):
    """Some images are grey, and val/ lacks the first class."""
    for split, labels in (("train", TRAIN_LABELS), ("val", TEST_LABELS)):
        for index, label in enumerate(labels):
            path = folder / split / f"n{label:08}" / f"{index}.JPEG"
            path.parent.mkdir(parents=True, exist_ok=True)
            image = Image.fromarray(np.full((40 + index, 50), brightness(label), np.uint8))
            image.convert("RGB" if index % 2 else "L").save(path)
            path.with_name("notes.txt").write_text("Not an image.")
    return folder


WRITERS = {"MNIST": write_mnist, "Cifar10": write_cifar10, "ImageNet": write_imagenet}
