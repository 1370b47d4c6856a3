"""A project's loaders, on small files in the real formats."""

import os
import shutil

import numpy as np
import pytest

from tests.wizard.samples import CIFAR_RECORDS, TEST_LABELS, TRAIN_LABELS, WRITERS, brightness

IMAGES, LABELS = "train-images-idx3-ubyte", "train-labels-idx1-ubyte"


@pytest.fixture
def project(imported, dataset):
    return imported("lenet" if dataset == "MNIST" else "resnet50", dataset=dataset)


@pytest.fixture
def folder(tmp_path, dataset):
    return WRITERS[dataset](tmp_path / "my data")


def first_batch(data):
    return next(data.create_tuple_iterator(num_epochs=1, output_numpy=True))


@pytest.mark.parametrize(
    ("dataset", "shape", "classes", "count"),
    [
        ("MNIST", (1, 28, 28), 10, len(TRAIN_LABELS)),
        ("Cifar10", (3, 32, 32), 10, CIFAR_RECORDS),
        ("ImageNet", (3, 224, 224), 3, len(TRAIN_LABELS)),
    ],
)
def test_real_formats(project, folder, shape, classes, count):
    config = project.settings("--data-dir", folder, "--batch-size", 3)
    assert project.dataset.count_classes(config) == classes
    for training in (True, False):
        project.dataset.check_data(config, training)
        images, labels = first_batch(project.dataset.create_dataset(config, training))
        assert (images.shape, images.dtype, labels.dtype) == ((3, *shape), np.float32, np.int32)
        centres = images[:, :, shape[1] // 2, shape[2] // 2]
        pixels = (centres * project.dataset.DEVIATION + project.dataset.MEAN) * 255
        assert np.abs(pixels - brightness(labels)[:, None]).max() < 2
    assert labels.tolist() == TEST_LABELS
    share = project.dataset.create_dataset(config, True, rank=1, ranks=2)
    assert share.get_dataset_size() == count // 2 // 3


@pytest.mark.parametrize(("dataset", "side"), [("MNIST", 28), ("Cifar10", 32), ("ImageNet", 224)])
def test_generated_data(project, side):
    config = project.settings("--batch-size", 10)
    images, labels = first_batch(project.dataset.create_dataset(config, training=False))
    assert (images.shape[2:], labels.tolist()) == ((side, side), list(range(10)))
    seen, held_out = (project.dataset.generated.GeneratedImages(1, 8, 1, one) for one in (1, 0))
    assert not np.array_equal(seen[0][0], held_out[0][0])


def removing(name):
    return lambda folder: (shutil.rmtree if (folder / name).is_dir() else os.remove)(folder / name)


def cutting(name, size):
    return lambda folder: os.truncate(folder / name, size)


def copying(source, target):
    return lambda folder: shutil.copy(folder / source, folder / target)


@pytest.mark.parametrize(
    ("dataset", "training", "damage", "message"),
    [
        ("MNIST", True, removing("."), "is not a folder. MNIST is four unpacked files"),
        ("MNIST", True, removing(LABELS), f"{LABELS} is missing"),
        ("MNIST", False, removing("t10k-images-idx3-ubyte"), "t10k-images-idx3-ubyte is missing"),
        ("MNIST", True, cutting(IMAGES, 3), "is cut short"),
        ("MNIST", True, cutting(IMAGES, 16 + 28 * 28), "is cut short"),
        ("MNIST", True, copying(IMAGES, LABELS), "is not from MNIST"),
        ("MNIST", True, copying("t10k-labels-idx1-ubyte", LABELS), "8 train images, but 3 labels"),
        ("MNIST", True, copying(IMAGES, f"{IMAGES}.gz"), "gz out of its folder"),
        ("Cifar10", True, removing("data_batch_1.bin"), "has no data_batch_.*binary version"),
        ("Cifar10", False, cutting("test_batch.bin", 3073), "does not hold 10,000 images"),
        ("ImageNet", True, removing("train"), "no classes in .*train"),
        ("ImageNet", False, removing("val"), "no classes in .*val"),
        ("ImageNet", False, removing("train/n00000002"), "n00000002, which train/ lacks"),
    ],
)
def test_a_wrong_folder_is_explained(project, folder, training, damage, message):
    damage(folder)
    with pytest.raises(project.Error, match=message):
        project.dataset.check_data(project.settings("--data-dir", folder), training)
