"""Real profiles, against the figures of the tools that made or first read them."""

import csv
import gzip
import json
import shutil
import sqlite3
from contextlib import closing
from dataclasses import astuple

import pytest

import mindinsight as mi
from tests.support.traces import US, by_name, messages

RESNET = "kineto/resnet50-workers0/worker0.1623143089861.pt.trace.json.gz"


@pytest.fixture(scope="module")
def upstream(shared_data):
    """The TensorBoard plug-in's overview, operators and kernels for the ResNet."""
    [path] = (shared_data / RESNET).parent.glob("*.txt")
    overview, _, operators, kernels, _ = map(json.loads, path.read_text().splitlines())
    return overview, operators["data"], kernels["data"]["rows"]


def test_the_resnet_is_input_bound(shared_data):
    finding = {one.rule: one for one in mi.open_profile(shared_data / RESNET).findings()}[
        "input-bound"
    ]
    assert (finding.severity, round(finding.gain_ns / US)) == ("warning", 59_262)
    assert "num_workers" in finding.advice


def test_the_resnets_steps(shared_data, upstream):
    profile = mi.open_profile(shared_data / RESNET)
    for step, row in zip(profile.steps(), upstream[0]["steps"]["rows"]):
        kernel, memcpy, memset, runtime, loader, cpu, other = row[1::2]
        expected = kernel, 0, 0, memcpy + memset, loader, runtime + cpu, other
        assert (step.step, astuple(step.split)) == (
            int(row[0]),
            tuple(US * one for one in expected),
        )
    overview = profile.overview()
    shares = overview.utilisation, overview.sm_efficiency, overview.occupancy
    assert (overview.step_count, round(overview.step_ns / US)) == (6, 177_592)
    assert shares == pytest.approx((0.5551, 0.5468, 0.4913), abs=1e-4)


def test_the_resnets_operators_and_kernels(shared_data, upstream):
    profile = mi.open_profile(shared_data / RESNET)
    operators, kernels = by_name(profile.operators()), by_name(profile.kernels())
    sides = [f"{side}_{sort}" for side in ("device", "host") for sort in ("self", "total")]
    for row in (row for row in upstream[1] if row["name"].startswith("aten::")):
        own = vars(operators[row["name"]])
        assert own["count"] == row["calls"], row
        assert [own[f"{side}_ns"] / US for side in sides] == [
            row[f"{one}_duration"] for one in sides
        ]
    assert len(kernels) == len(upstream[2])
    for name, _, calls, total, _, most, least, blocks, occupancy in upstream[2]:
        own = kernels[name]
        assert (own.count, own.total_ns, own.max_ns, own.min_ns) == (
            calls,
            total * US,
            most * US,
            least * US,
        )
        assert (own.blocks_per_sm, 100 * own.occupancy) == pytest.approx(
            (blocks, occupancy), abs=0.01
        )


@pytest.mark.parametrize(
    ("path", "rank", "count", "microseconds", "collectives"),
    [
        ("kineto/critical-path/alexnet", 0, 79, 10_692, 0),
        ("kineto/critical-path/end_to_end/simple_add/input", 0, 79, 10_728, 0),
        ("kineto/ddp-ns-resolution", 0, 4350, 468_153.602, 0),
        ("kineto/diff-pair", 3, 8568, 446_813, 60),
        ("kineto/diff-pair", 1, 9876, 801_858, 64),
        ("kineto/nccl-metadata", 0, 2700, 162_532.34, 21),
        (RESNET, 0, 8772, 591_532, 0),
        ("kineto/sampled-2rank", 0, 1154, 606_519, 10),
        ("kineto/sampled-2rank", 1, 1104, 651_026, 10),
        ("kineto/small-variants/amd_trace", 0, 14, 110.881, 0),
        ("kineto/small-variants/triton_example", 0, 1, 1.76, 0),
        ("ascend-pt/text-level1-2rank", 0, 191, 8873.736 + 105_991.876, 4),
        ("nsys-sqlite/before-after-2gpu/mfu_2gpu_before.sqlite", 0, 1993, 270_875.926, 33),
        ("nsys-sqlite/before-after-2gpu/mfu_2gpu_before.sqlite", 1, 2017, 264_324.724, 33),
        ("nsys-sqlite/before-after-2gpu/mfu_2gpu_after.sqlite", 0, 1793, 237_473.368, 31),
        ("nsys-sqlite/before-after-2gpu/mfu_2gpu_after.sqlite", 1, 1794, 251_362.038, 31),
    ],
)
def test_counted_kernels(shared_data, path, rank, count, microseconds, collectives):
    kernels = mi.open_profile(shared_data / path, rank).kernels()
    assert sum(one.count for one in kernels) == count
    assert sum(one.total_ns for one in kernels) == round(microseconds * US)
    assert sum(one.count for one in kernels if one.is_communication) == collectives


def test_the_plug_ins_counters_are_read_and_change_no_figure(shared_data, tmp_path):
    def samples(path):
        events = json.loads(path.read_text())["traceEvents"]
        return [sum(one["args"].values()) for one in events if one["ph"] == "C"].count(0.125)

    folder = shared_data / "kineto/gpu-metrics"
    counted, plain = mi.open_profiles(folder)
    counted.export(tmp_path / "out.json")
    assert counted.overview() == plain.overview()
    assert samples(tmp_path / "out.json") == samples(folder / "gpu_metrics_expected.json") > 20


def test_mtia(shared_data):
    """The published figure is from times that were cut to whole microseconds."""
    profile = mi.open_profile(shared_data / "kineto/mtia")
    [step], product = profile.steps(), by_name(profile.operators())["aten::mm"]
    assert product.device_total_ns == product.device_self_ns  # It calls itself.
    assert step.compute_ns / US == pytest.approx(7_305_596, rel=0.001)


def test_a_raw_memory_timeline(shared_data):
    [path] = shared_data.glob("kineto/small-variants/memory_analysis/*")
    levels, level = {}, 0
    for time, _, size, _ in json.loads(gzip.decompress(path.read_bytes())):
        levels[time] = level = level + size
    assert mi.open_profile(path).memory().peak_bytes == max(levels.values())


def vendors_steps(folder):
    if path := next(folder.glob("*/step_trace_time.csv"), None):
        return [
            {k.lower(): v for k, v in row.items()}
            for row in csv.DictReader(path.read_text().splitlines())
        ]
    address = f"{next(folder.glob('*/analysis.db')).as_uri()}?immutable=1"
    with closing(sqlite3.connect(address, uri=True)) as database:
        database.row_factory = sqlite3.Row
        return list(map(dict, database.execute("SELECT * FROM StepTraceTime")))


@pytest.mark.parametrize("rank", [0, 1])
@pytest.mark.parametrize("level", ["text-level0", "text-level1", "db-level0", "db-level1"])
def test_ascend_steps_from_the_trace_alone(shared_data, tmp_path, level, rank):
    folder = shared_data / f"ascend-pt/{level}-2rank/rank{rank}_ascend_pt"
    [trace] = [*folder.glob("*/trace_view.json"), *folder.glob("*/ascend_pytorch_profiler*.db")]
    shutil.copy(trace, tmp_path)
    [step], [theirs] = mi.open_profile(tmp_path).steps(), vendors_steps(folder)
    busy = step.compute_ns + step.communication_ns - step.overlap_ns
    ours = {
        "computing": step.compute_ns,
        "communication": step.communication_ns,
        "overlapped": step.overlap_ns,
        "stage": step.active_ns,
        "free": step.active_ns - busy,
        "preparing": step.preparing_ns,
    }
    assert step.step == int(theirs["step"])
    assert ours == pytest.approx({name: float(theirs[name]) * US for name in ours}, rel=0.001)


def test_ranks_without_a_timeline_have_the_vendors_steps(shared_data):
    folder = shared_data / "ascend-pt/level2-4rank-partial"
    for rank, profile in enumerate(mi.open_profiles(folder)):
        [step], [theirs] = profile.steps(), vendors_steps(folder / f"rank_{rank}_ascend_pt")
        expected = [float(theirs[name]) * US for name in ("computing", "communication")]
        assert profile.rank == rank
        assert [step.compute_ns, step.communication_ns] == pytest.approx(expected, rel=0.001)


def test_ascends_counters_and_memory(shared_data):
    folder = shared_data / "ascend-pt/text-level1-2rank/rank0_ascend_pt"
    profile = mi.open_profile(folder)

    def rows(name):
        return list(csv.DictReader(next(folder.glob(f"*/{name}.csv")).read_text().splitlines()))

    [row] = [row for row in rows("kernel_details") if row["Name"] == "Conv2D1"]
    assert profile.hardware_counters()["Conv2D1"]["aic_mac_ratio"] == float(row["aic_mac_ratio"])
    assert by_name(profile.kernels())["Conv2D1"].uses_matrix_unit
    peak = max(float(row["Total Allocated(MB)"] or 0) for row in rows("memory_record"))
    assert profile.memory().peak_bytes == pytest.approx(peak * 2**20)


@pytest.mark.parametrize("level", ["db-level0", "db-level1", "text-level0", "text-level1"])
def test_the_cube_units_show_at_every_level(shared_data, level):
    profile = mi.open_profile(shared_data / f"ascend-pt/{level}-2rank", 0)
    assert 0.3 < profile.overview().matrix_share < 0.35


def test_an_export_of_some_steps_has_only_those(shared_data, tmp_path):
    mi.open_profile(shared_data / RESNET).between(6, 7).export(tmp_path / "some.json")
    assert [one.step for one in mi.open_profile(tmp_path).steps()] == [6, 7]


def test_an_old_mindspore_profile(shared_data):
    profile = mi.open_profile(shared_data / "mindspore-profiler/ascend-run1")
    later = profile.between(2).overview()  # MindSpore's own mean leaves out the first step.
    times = later.step_ns, later.interval_ns, later.forward_backward_ns, later.tail_ns
    assert len(profile.steps()) == 322
    assert [time / 1e6 for time in times] == pytest.approx(
        [205.3809, 0.2038, 118.054, 87.1231], abs=1e-4
    )
    product = by_name(profile.operators("type"))["MatMul"]
    assert (product.count, product.total_ns) == (25, 2_807_820)


def test_raw_slices_name_the_command_that_parses_them(shared_data):
    with pytest.raises(mi.FormatError, match=r"run `msprof --export=on --output=\S+JOB3`"):
        mi.open_profile(shared_data / "mindspore-profiler/ascend-raw-job/JOB3")


def test_times_that_a_spreadsheet_rounded_are_not_believed(shared_data):
    profile = mi.open_profile(shared_data / "ascend-pt/old-2rank-with-cluster-output", 1)
    assert "30 rows were skipped. The first is line 2: a spreadsheet has rounded" in messages(
        profile
    )


@pytest.mark.filterwarnings("ignore:.*raw slices")
@pytest.mark.parametrize(
    ("folder", "count"),
    [("kineto", 23), ("ascend-pt", 18), ("mindspore-profiler", 19), ("nsys-sqlite", 4)],
)
def test_every_profile_opens_and_its_parts_add_up(shared_data, folder, count):
    profiles = mi.open_profiles(shared_data / folder)
    assert len(profiles) == count
    for profile in profiles:
        for step in filter(lambda step: step.split, profile.steps()):
            assert min(astuple(step.split)) >= 0, profile
            assert sum(astuple(step.split)) == step.duration_ns
        length = profile.overview().step_ns
        assert all(0 <= (one.gain_ns or 0) <= (length or 0) for one in profile.findings()), profile
        assert not any(one.change_ns for one in profile.difference(profile).operators)
