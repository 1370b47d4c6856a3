"""Dumps that msprobe wrote, with known answers and with its own results."""

import csv
import json
import math

import pytest

from mindinsight.accuracy import compare
from tests.support.processes import run

PLANTED = {
    "planted-epsilon-tensors": "Functional.layer_norm.1.forward",
    "planted-epsilon-statistics": "Functional.layer_norm.2.forward",
    "planted-nan": "Tensor.__add__.1.forward",
}
BY_ELEMENTS = (
    *("Cosine", "EucDist", "MaxAbsErr", "MaxRelativeErr"),
    *("One Thousandth Err Ratio", "Five Thousandths Err Ratio"),
)
BY_STATISTICS = (
    *("Max diff", "Min diff", "Mean diff", "L2norm diff"),
    *("MaxRelativeErr", "MinRelativeErr", "MeanRelativeErr", "NormRelativeErr"),
)


@pytest.fixture
def data(shared_data):
    return shared_data / "msprobe"


def compared(folder):
    return compare(folder / ("other" if folder.name == "rounding-only" else "bad"), folder / "good")


def rows_in(path):
    with open(path, encoding="utf-8-sig", newline="") as file:
        return {row["NPU Name"]: row for row in csv.DictReader(file)}


@pytest.mark.parametrize(("name", "call"), PLANTED.items())
def test_a_planted_fault_is_named(data, name, call):
    first = compared(data / name).first_divergence
    assert (first.name, first.golden_name, first.step) == (call, call, 0)


def test_only_the_faulty_call_makes_an_error(data):
    calls = compared(data / "planted-epsilon-tensors").calls(0)
    makers = [one.name for one in calls if one.verdict == "makes" and one.phase == "forward"]
    assert makers[0] == PLANTED["planted-epsilon-tensors"]
    assert all("layer_norm.1" in name or "ln2" in name for name in makers)
    assert sum(one.verdict == "passes" for one in calls) > 10


def test_rounding_is_the_same(data):
    comparison = compared(data / "rounding-only")
    assert (comparison.verdict, comparison.coverage, comparison.findings) == ("same", 1, [])
    assert any(row["error"] for row in comparison.rows())


@pytest.mark.parametrize("name", [*PLANTED, "rounding-only"])
def test_the_columns_equal_msprobes(data, tmp_path, name):
    compared(data / name).save(tmp_path / "ours.csv")
    ours, theirs = rows_in(tmp_path / "ours.csv"), rows_in(*(data / name / "result").glob("*.csv"))
    shared = [key for key in theirs if key in ours]
    columns = BY_ELEMENTS if "Cosine" in theirs[shared[0]] else BY_STATISTICS
    count = 0
    for key in shared:
        assert ours[key]["Result"] == theirs[key]["Result"], key
        for column in columns:
            try:
                expected = float(theirs[key][column].removesuffix("%"))
            except ValueError:
                continue
            if math.isfinite(expected):
                found, count = float(ours[key][column].removesuffix("%")), count + 1
                assert found == pytest.approx(expected, rel=1e-3, abs=1e-6), (key, column)
    assert count > 2 * len(shared) > 200


def test_the_other_folders_open(data):
    gpu, older = data / "gpu-dump-2step", data / "ptdbg-compare-2023"
    assert [one.verdict for one in compare(gpu, gpu).steps] == ["same", "same"]
    assert compare(gpu / "step1", gpu / "step0").verdict == "differs"
    told = rows_in(older / "compare_result_20230703104808.csv").values()
    rows = list(compare(older / "npu_test.pkl", older).rows())
    assert [row["max"] for row in rows] == [float(row["NPU max"]) for row in told]


def test_mindspore_against_pytorch(data):
    folder = data / "mindspore-vs-pytorch"
    calls = compare(folder / "mindspore_data", folder / "pytorch_data").calls(0)
    equal = {one.name: one.golden_name for one in calls if one.verdict == "equal"}
    assert (
        equal.items()
        >= {
            "Mint.logical_or.0.forward": "Tensor.__or__.0.forward",
            "Primitive.norm.RmsNorm.0.forward": "NPU.npu_rms_norm.0.forward",
            "Mint.cos.0.forward": "Torch.cos.0.forward",
            "Functional.flash_attention_score.0.backward": "NPU.npu_fusion_attention.0.backward",
        }.items()
    )


@pytest.mark.parametrize("flag", ["-tp", "-i"])
def test_msprobes_flags(data, tmp_path, flag):
    folder = data / "planted-epsilon-statistics"
    target, golden = (str(*(folder / side).rglob("dump.json")) for side in ("bad", "good"))
    (tmp_path / "in.json").write_text(json.dumps({"npu_path": target, "bench_path": golden}))
    given = ("-tp", target, "-gp", golden) if flag == "-tp" else ("-i", tmp_path / "in.json")
    done = run("compare", *given, "-o", tmp_path / "out")
    assert done.returncode == 1
    assert f"{PLANTED[folder.name]} gives another result" in done.stdout
    [written] = (tmp_path / "out").glob("compare_result_*")
    assert written.suffix == (".csv" if flag == "-tp" else ".xlsx")
