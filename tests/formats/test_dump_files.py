"""Other tools' dumps, and the files of tensors in them."""

import json
import math
import os
import pickle
import random
import shutil
import zipfile

import ml_dtypes
import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

import mindinsight as mi
from mindinsight.debugger import DumpAnalyzer, library
from mindinsight.formats.dumps import figures
from tests.support.dumps import step_folder, tensor_path, write_dump, write_npy
from tests.support.faults import captured


def values(folder):
    return {one.node.name: one.value() for one in DumpAnalyzer(folder).select_tensors("")}


def messages(folder):
    return " ".join(one.message for one in DumpAnalyzer(folder).diagnostics)


def write_msprobe(root, **described):
    (folder := root / "step0" / "rank0" / "dump_tensor_data").mkdir(parents=True, exist_ok=True)
    usual = {"type": "torch.Tensor", "dtype": "torch.float32", "shape": [1]}
    data = {
        f"Torch.{name}.0.forward": {"output": [{**usual, **one}]} for name, one in described.items()
    }
    (folder.parent / "dump.json").write_text(json.dumps({"data": data}))
    return folder


@given(
    st.sampled_from([0, 1, 1023, 1024, 5000, figures.PIECE + 7]),
    st.sampled_from([np.float32, np.float16, ml_dtypes.bfloat16, np.int16, np.float64]),
    st.sampled_from([1e-30, 1, 1000, 1e30]),
    st.lists(st.sampled_from([0, math.nan, math.inf, -math.inf]), max_size=3),
)
def test_figures_in_c_and_in_numpy(size, dtype, scale, odd):
    assert figures.sums_of
    array = np.random.default_rng(size).normal(size=size) * scale
    array[: len(odd)] = odd[:size]
    with np.errstate(all="ignore"):
        array = array.astype(dtype)
    wide = array.astype(np.float64)
    finite, fast = wide[np.isfinite(wide)], figures.figures_of(figures.pieces_of(array))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(figures, "sums_of", None)
        slow = figures.figures_of(figures.pieces_of(array))
    for own in (fast, slow):
        assert (own.nan, own.negative_infinity, own.zeros) == (
            np.isnan(wide).sum(),
            (wide == -np.inf).sum(),
            (wide == 0).sum(),
        )
        if len(finite):
            norm = np.linalg.norm(finite)
            assert (own.min, own.max) == (finite.min(), finite.max())
            assert (own.abs_mean, own.norm) == pytest.approx((np.abs(finite).mean(), norm), 1e-5, 0)
            assert (own.mean, *own.sketch) == pytest.approx(
                (finite.mean(), *slow.sketch), 0, 1e-5 * norm
            )


def test_types_that_numpy_lacks(tmp_path):
    """Case D1."""
    folder = step_folder(tmp_path)
    write_npy(tensor_path(folder, "brain"), "|V2", (3,), np.uint16([0, 0x3F80, 0x4000]).tobytes())
    write_npy(tensor_path(folder, "tiny", time=2), "<f1", (2,), bytes([0x3C, 0x40]))
    found = {name: array.astype(float).tolist() for name, array in values(tmp_path).items()}
    assert found == {"brain": [0, 1, 2], "tiny": [1, 2]}
    assert "'|V2' is taken to be bfloat16" in messages(tmp_path)
    assert "'<f1' is taken to be float8_e5m2" in messages(tmp_path)


def test_tensors_without_figures_or_elements(tmp_path):
    """Case D5."""
    nothing = dict.fromkeys(("Max", "Min", "Mean", "Norm"))
    folder = write_msprobe(
        tmp_path,
        flags={"dtype": "torch.bool", **nothing},
        empty={"shape": [0, 3], "data_name": "empty.pt", **nothing},
        lone={"shape": [], "data_name": "lone.pt"},
        half={"dtype": "torch.float16", "data_name": "half.pt"},
    )
    for name, tensor in {
        "empty": torch.ones(0, 3),
        "lone": torch.tensor(2.0),
        "half": torch.tensor([6e4]),
    }.items():
        torch.save(tensor, folder / f"{name}.pt")
    assert [one if one is None else one.shape for one in values(tmp_path).values()] == [
        None,
        (0, 3),
        (),
        (1,),
    ]
    assert [one.rule for one in DumpAnalyzer(tmp_path).findings()] == ["near-float16-limit"]
    assert messages(tmp_path) == ""


@pytest.mark.parametrize(
    "tensor",
    [
        torch.arange(24.0).reshape(2, 3, 4).permute(2, 0, 1)[1:],
        torch.arange(3.0).expand(2, 3),
        torch.arange(4).bfloat16(),
        torch.arange(4).to(torch.float8_e4m3fn),
        torch.nn.Parameter(torch.ones(2, dtype=torch.float64)),
        torch.tensor([True, False]),
    ],
)
def test_what_torch_saves(tmp_path, tensor):
    torch.save(tensor, write_msprobe(tmp_path, add={"data_name": "a.pt"}) / "a.pt")
    [found] = values(tmp_path).values()
    np.testing.assert_array_equal(found.astype(float), tensor.detach().double())


def test_nothing_in_a_dump_runs_or_leads_outside(tmp_path):
    class Trap:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "sprung"),)

    torch.save(torch.ones(1), tmp_path / "outside.pt")
    files = {"a": "a.pt", "b": "b.npy", "c": "../../../outside.pt"}
    folder = write_msprobe(tmp_path, **{name: {"data_name": file} for name, file in files.items()})
    with zipfile.ZipFile(folder / "a.pt", "w") as archive:
        archive.writestr("a/data.pkl", pickle.dumps(Trap(), 2))
    np.save(folder / "b.npy", np.array([Trap()]))
    assert list(values(tmp_path).values()) == [None] * 3
    assert not (tmp_path / "sprung").exists()
    assert all(words in messages(tmp_path) for words in ("mkdir", "no numbers", "outside its step"))


def test_msprobes_tensors_are_pytorchs(shared_data):
    folder = shared_data / "msprobe/planted-nan/bad"
    outputs = {path.name.partition(".output.0")[0]: path for path in folder.rglob("*.output.0.pt")}
    found = {one.node.name: one for one in DumpAnalyzer(folder).select_tensors("", slots=0)}
    assert len(outputs) > 10
    for name, path in outputs.items():
        np.testing.assert_array_equal(found[name].value(), torch.load(path).detach())


def test_every_shared_dump_opens(shared_data):
    dumps = [
        one
        for name in ("msprobe", "mindspore-dump")
        for one in library.find(shared_data / name, 64)
    ]
    frames = {dump.name: list(library.loaded(dump).frames()) for dump in dumps}
    assert {dump.format for dump in dumps} == {"MindSpore", "msprobe"}
    assert [len(frame.calls) >= 760 for frame in frames["gpu-dump-2step"]] == [True, True]
    assert len(frames["mindspore-vs-pytorch/mindspore_data"][0].calls) == 13


def test_old_bin_files_are_as_their_names_say(shared_data):
    folder = shared_data / "mindspore-dump/gpu-bin-2021"
    read = {
        dump.array(frame, value).tobytes()
        for dump in library.find(folder, 64)
        for frame in dump.frames()
        for call in frame.calls
        for _, value in call.values()
        if value.stored
    }
    assert read
    assert read <= {path.read_bytes() for path in folder.rglob("*.bin")}


HEADER = "Op Type,Op Name,Task ID,Stream ID,Timestamp,IO,Slot,Data Size,Data Type,Shape,Max Value,Min Value,Avg Value,L2Norm Value"  # noqa: E501


def test_statistics_several_graphs_and_changing_shapes(tmp_path):
    rows = 'Log,Default/Log-op1,0,0,5,input,0,8,float32,"(2)",1,-1,0,1.4\nLog,Default/Log-op1,0,0,5,output,0,8,float32,"(2)",nan,nan,nan,nan\nLog,bad'  # noqa: E501
    write_dump(tmp_path, {"Add.add": np.ones(2)}, {"Add.add": np.ones((3, 1))})
    (step_folder(tmp_path, 1, graph=4) / "statistic.csv").write_text(
        f"\ufeff{HEADER}\n{rows}", newline="\r\n"
    )
    analyzer = DumpAnalyzer(tmp_path)
    assert [one.value().shape for one in analyzer.select_tensors("add")] == [(2,), (3, 1)]
    assert analyzer.select_nodes("Log")[0].root_graph_id == 4
    first = analyzer.first_non_finite()
    assert (first.name, first.step, first.tensors[1].nan) == ("Default/Log-op1", 1, -1)
    assert "negative number, -1" in first.cause
    assert [one.file.endswith("statistic.csv") for one in analyzer.diagnostics] == [True]


def test_a_damaged_file_leaves_the_rest(tmp_path):
    write_dump(tmp_path, {"Add.cut": np.ones(99), "Add.whole": np.ones(1)})
    os.truncate(tensor_path(step_folder(tmp_path), "cut"), 200)
    assert values(tmp_path) == {"cut": None, "whole": 1}
    assert "cut short" in messages(tmp_path)


def test_a_newer_version(tmp_path):
    captured(tmp_path, None, "torch", 1)
    (tmp_path / "step1.rank0.calls").write_text('{"version": 2, "else": 1}')
    with pytest.raises(mi.FormatError, match="upgrade MindInsight"):
        DumpAnalyzer(tmp_path)


def test_mutated_files_never_crash(tmp_path):
    chance, whole = random.Random(0), tmp_path / "whole"
    captured(whole / "own", "log", "torch", 2, tensors=True, scopes=["last"])
    write_dump(whole / "mindspore", {"Add.add": np.ones((2, 2), np.float32)})
    torch.save(
        torch.ones(2, 2).T, write_msprobe(whole / "msprobe", add={"data_name": "a.pt"}) / "a.pt"
    )
    files = [
        path.relative_to(whole)
        for end in ("calls", "npy", "pt", "json")
        for path in whole.rglob(f"*.{end}")
    ]
    opened = 0
    for number in range(200):
        name = chance.choice(files)
        folder = shutil.copytree(whole / name.parts[0], tmp_path / str(number) / name.parts[0])
        content = bytearray((whole / name).read_bytes())
        for _ in range(2):
            content[chance.randrange(len(content))] = chance.choice(b'\0\xff-09["')
        (folder.parent / name).write_bytes(content)
        try:
            DumpAnalyzer(folder).findings(), values(folder)
            opened += 1
        except mi.MindInsightError:
            pass
    assert opened > 100
