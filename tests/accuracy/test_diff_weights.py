"""Checkpoints that the frameworks themselves wrote. NumPy gives the expected figures."""

import argparse
import json
import os
import random
import tracemalloc

import mindspore as ms
import numpy as np
import pytest
import torch
from safetensors.torch import save_file

import mindinsight as mi
from mindinsight.accuracy import difference

CHANCE = np.random.default_rng(0)
WEIGHTS = {
    "fc.weight": CHANCE.normal(size=(600, 500)).astype(np.float32),
    "fc.bias": CHANCE.normal(size=600).astype(np.float16),
    "count": np.array(2**60 + 1),
    "mask": np.array([True, False]),
}


def tensors(arrays):
    return {name: torch.from_numpy(array.copy()) for name, array in arrays.items()}


def save_mindspore(arrays, path, **options):
    listed = [{"name": name, "data": ms.Tensor(array)} for name, array in arrays.items()]
    ms.save_checkpoint(listed, str(path), **options)


WRITERS = {
    "a.ckpt": save_mindspore,
    "checksum.ckpt": lambda arrays, path: save_mindspore(arrays, path, crc_check=True),
    "a.safetensors": lambda arrays, path: save_file(tensors(arrays), path, {"format": "pt"}),
    "a.pt": lambda arrays, path: torch.save(tensors(arrays), path),
    "lightning.ckpt": lambda arrays, path: torch.save({"state_dict": tensors(arrays)}, path),
    "old.pth": lambda arrays, path: torch.save(
        tensors(arrays), path, _use_new_zipfile_serialization=False
    ),
}


def pairs(folder, target, golden):
    torch.save(target, folder / "target.pt")
    torch.save(golden, folder / "golden.pt")
    return {one.name: one for one in difference(folder / "target.pt", folder / "golden.pt").tensors}


@pytest.mark.parametrize("name", WRITERS)
def test_each_format(tmp_path, name):
    golden = WEIGHTS["fc.weight"].astype(np.float64)
    changed = WEIGHTS["fc.weight"].copy()
    changed[300:] *= 1.25
    WRITERS[name]({**WEIGHTS, "fc.weight": changed, "count": np.array(2**60)}, tmp_path / name)
    save_file(tensors(WEIGHTS), tmp_path / "golden.safetensors")
    worst, *others = difference(tmp_path / name, tmp_path / "golden.safetensors").tensors
    assert [one.status for one in (worst, *others)] == ["differs", "differs", "same", "same"]
    assert (worst.golden_name, worst.shape, worst.unequal_share) == ("fc.weight", [600, 500], 0.5)
    norm = np.linalg.norm
    assert worst.max_absolute == abs(changed - golden).max()
    assert worst.relative_error == pytest.approx(norm(changed - golden) / norm(golden))
    assert worst.cosine == pytest.approx(
        (changed * golden).sum() / norm(changed * 1.0) / norm(golden), 1e-5
    )


def test_a_tensor_that_mindspore_cuts_into_slices(tmp_path, monkeypatch):
    monkeypatch.setattr(ms.train.serialization, "SLICE_SIZE", 100)
    save_mindspore(WEIGHTS, tmp_path / "a.ckpt", append_dict={"note": "héllo"})
    assert (tmp_path / "a.ckpt").read_bytes().count(b"fc.weight") > 5
    torch.save({**tensors(WEIGHTS), "note": "héllo"}, tmp_path / "b.pt")
    found = difference(tmp_path / "a.ckpt", tmp_path / "b.pt")
    assert (found.differs, len(found.tensors), found.settings.same) == ([], 4, 1)


def test_a_port_from_pytorch_to_mindspore(tmp_path):
    nn = torch.nn
    theirs = nn.Sequential(nn.Embedding(5, 4), nn.Conv1d(4, 3, 2), nn.BatchNorm1d(3))
    ours = ms.nn.SequentialCell(
        ms.nn.Embedding(5, 4), ms.nn.Conv1d(4, 3, 2, has_bias=True), ms.nn.BatchNorm1d(3)
    )
    for cell, module in zip(ours, theirs):
        for parameter, weight in zip(cell.trainable_params(), module.parameters()):
            parameter.set_data(ms.Tensor(weight.detach().numpy().reshape(parameter.shape)))
    theirs[2].running_var *= 2
    ms.save_checkpoint(ours, str(tmp_path / "a.ckpt"))
    torch.save({"model": nn.DataParallel(theirs).state_dict(), "epoch": 3}, tmp_path / "b.pt")
    found = difference(tmp_path / "a.ckpt", tmp_path / "b.pt").tensors
    assert [(one.name, one.status) for one in found if not one.agrees] == [
        ("2.moving_variance", "differs"),
        ("model.module.2.num_batches_tracked", "missing"),
    ]
    assert len(found) == 8


def test_what_can_be_wrong(tmp_path):
    square, wide = torch.randn(1100, 1100), torch.randn(3, 5)
    golden = {"square": square, "wide": wide, "narrow": wide, "odd": wide, "shape": wide}
    target = {
        "square": square.T.contiguous(),
        "wide": wide.T.contiguous(),
        "narrow": wide.bfloat16(),
        "odd": wide.index_fill(1, torch.tensor([0]), torch.nan),
        "shape": wide[:2],
        "new": wide,
    }
    found = pairs(tmp_path, target, golden)
    assert {name: (one.status, one.is_transposed) for name, one in found.items()} == {
        "square": ("differs", True),
        "wide": ("same", True),
        "narrow": ("rounding", False),
        "odd": ("differs", False),
        "shape": ("shape", False),
        "new": ("extra", False),
    }
    assert (found["odd"].non_finite, found["odd"].max_absolute) == (3, 0)


def test_views_and_odd_tensors(tmp_path):
    base = torch.randn(1400, 800)
    views = {
        "turned": base.T,
        "column": base[5:, 7],
        "spread": base[0].expand(3, 800),
        "empty": base[:0],
        "complex": torch.randn(4, dtype=torch.complex64),
        "infinite": torch.tensor([torch.inf, torch.nan]),
    }
    found = pairs(tmp_path, views, {name: one.contiguous().clone() for name, one in views.items()})
    assert {name: one.status for name, one in found.items()} == dict.fromkeys(views, "same")


def test_a_whole_module_and_what_is_beside_the_weights(tmp_path):
    network = torch.nn.Sequential(torch.nn.Linear(2, 2), torch.nn.BatchNorm1d(2))
    for name, rate, model in (("a.pt", 0.1, network), ("b.pt", 0.2, network.state_dict())):
        torch.save({"model": model, "args": argparse.Namespace(rate=rate)}, tmp_path / name)
    found = difference(tmp_path / "a.pt", tmp_path / "b.pt")
    assert [one.status for one in found.tensors] == ["same"] * 7
    assert [(one.name, one.target) for one in found.settings.changes] == [("args.rate", 0.1)]


def test_no_pickle_is_run(tmp_path):
    class Maker:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "made"),)

    content = {"weight": torch.ones(2), "other": Maker()}
    assert pairs(tmp_path, content, content)["weight"].status == "same"
    assert not (tmp_path / "made").exists()


def test_shards(tmp_path):
    shards = {name: f"{number}.safetensors" for number, name in enumerate(WEIGHTS)}
    for name, file in shards.items():
        save_file(tensors({name: WEIGHTS[name]}), tmp_path / file)
    (index := tmp_path / "model.safetensors.index.json").write_text(
        json.dumps({"weight_map": shards})
    )
    torch.save(tensors(WEIGHTS), tmp_path / "b.pt")
    assert [one.status for one in difference(index, tmp_path / "b.pt").tensors] == ["same"] * 4
    index.write_text(json.dumps({"weight_map": {"a": "../0.safetensors"}}))
    with pytest.raises(mi.FormatError, match="no file beside it"):
        difference(index, tmp_path / "b.pt")


def test_memory_does_not_grow_with_a_tensor(tmp_path):
    torch.save({"large": torch.ones(4000, 4000)}, path := tmp_path / "a.pt")
    tracemalloc.start()
    difference(path, path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < path.stat().st_size / 3


@pytest.mark.parametrize("name", WRITERS)
def test_damage_gives_a_message(tmp_path, name):
    small = {key: array[:2, :2] if array.ndim == 2 else array for key, array in WEIGHTS.items()}
    WRITERS[name]({**small, "fc.bias": np.ones(2, np.float32)}, tmp_path / name)
    whole, chance, path = (tmp_path / name).read_bytes(), random.Random(0), tmp_path / f"bad-{name}"
    for content in (b"", b"text", whole[:-30]):
        path.write_bytes(content)
        with pytest.raises(mi.FormatError, match=f"bad-{name} cannot be read"):
            difference(path, tmp_path / name)
    refused = 0
    for _ in range(150):
        content = bytearray(whole)
        content[chance.randrange(len(content))] = chance.randrange(256)
        path.write_bytes(content)
        try:
            difference(path, tmp_path / name)
        except mi.MindInsightError:
            refused += 1
    assert refused
