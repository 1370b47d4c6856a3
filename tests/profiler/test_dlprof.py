import csv
import json

import pytest

import mindinsight as mi
from tests.support.traces import US, Trace, training


@pytest.fixture
def profile(tmp_path):
    return training().open(tmp_path)


def report(profile, name, folder, **options):
    [path] = mi.write_dlprof_reports(profile, name, "json", folder, force=True, **options)
    blocks = json.loads(path.read_text())
    return blocks if name == "summary" else next(iter(blocks.values()))


def test_the_files_have_dlprofs_names_and_a_title_above_the_header(profile, tmp_path):
    paths = mi.write_dlprof_reports(profile, "all", "csv,json", tmp_path / "out", profile_name="a")
    names = [
        "summary",
        "detailed",
        "kernel",
        "iteration",
        "tensor_core",
        "op_type",
        "group_op",
        "expert_systems",
    ]
    assert [path.name for path in paths] == [
        f"a_{one}.{form}" for one in names for form in ("csv", "json")
    ]
    for table, document in zip(paths[2::2], paths[3::2]):
        title, *lines = table.read_text().splitlines()
        rows = json.loads(document.read_text())[title]
        texts = [{k: "" if v is None else str(v) for k, v in row.items()} for row in rows]
        assert list(csv.DictReader(lines)) == texts != []
    with pytest.raises(OSError, match=r"a_kernel\.csv exists"):
        mi.write_dlprof_reports(profile, "kernel", "csv", tmp_path / "out", profile_name="a")


def test_the_summary(profile, tmp_path):
    blocks = report(profile, "summary", tmp_path)
    assert blocks["Summary Report"] == [
        {
            "Wall Clock Time (ns)": 240 * US,
            "Tensor Core Kernel Utilization %": round(100 * 15 / 49, 2),
            "GPU Utilization %": 55,
            "Tensor Core Kernel Duration %": 18.75,
            "Non-Tensor Core Kernel Duration %": 36.25,
            "Memory Duration %": 1.25,
            "Dataloader Duration %": 37.5,
            "IO Duration %": 0,
            "CPU Duration %": 6.25,
            "Other Duration %": 0,
        }
    ]
    assert [(row["GPU Time (ns)"] / US, row["Count"]) for row in blocks["All Ops"]] == [
        (147, 5),
        (45, 1),
        (60, 1),
        (42, 3),
    ]


def test_operators_kernels_and_groups(profile, tmp_path):
    first = report(profile, "detail", tmp_path)[0]
    assert (first["Op Name"], first["TC Eligible"], first["Using TC"]) == (
        "Net_0/Linear_0/aten::mm",
        "yes",
        "no",
    )
    times = [first[f"Avg. {name} (ns)"] / US for name in ("CPU Time", "GPU Time", "CPU Overhead")]
    assert (first["No. Calls"], times) == (3, [3, 20, 2])
    backward = report(profile, "kernel", tmp_path)[1]
    assert (backward["Kernel Name"], backward["Direction"], backward["Uses TC"]) == (
        "h884gemm",
        "bprop",
        "yes",
    )
    assert [row["TC Utilization (%)"] for row in report(profile, "tensor", tmp_path)] == [
        0,
        100,
        0,
        0,
    ]
    groups = {
        row["Name"]: row["Total GPU Time (ns)"] / US
        for row in report(profile, "group_node", tmp_path)
    }
    assert groups == {"/": 147, "/Net_0": 72, "/Net_0/Linear_0": 60}


def test_iterations_are_steps_or_end_with_the_key_node(profile, tmp_path):
    def launches(**options):
        rows = report(profile, "iteration", tmp_path, iter_start=1, iter_stop=1, **options)
        return [(row["Kernel Name"], row["GPU Start Time (ns)"] / US) for row in rows]

    assert launches()[::3] == [("sgemm", 116), ("ncclKernel_AllReduce", 150)]
    assert launches(key_node="aten::relu")[::3] == [("h884gemm", 60), ("relu_kernel", 136)]
    problems = report(profile, "expert_systems", tmp_path, key_node="missing")
    assert "'missing' was not found" in problems[-1]["Problem"]
    with pytest.raises(ValueError, match="Its iterations are 0 to 2"):
        report(profile, "kernel", tmp_path, iter_start=3)


def test_a_name_does_not_become_a_formula(tmp_path):
    profile = Trace().kernel("=cmd()", 0, 1).open(tmp_path)
    [path] = mi.write_dlprof_reports(profile, "kernel", "csv", tmp_path)
    assert path.read_text().splitlines()[2].startswith("'=cmd(),")


@pytest.mark.parametrize(
    "path",
    [
        "nsys-sqlite/before-after-2gpu/mfu_2gpu_before.sqlite",
        "ascend-pt/db-level1-2rank",
        "mindspore-profiler/ascend-marey",
    ],
)
def test_every_kernel_of_a_real_profile_is_reported_once(shared_data, tmp_path, path):
    profiles = mi.open_profiles(shared_data / path)
    assert len(mi.write_dlprof_reports(profiles, "all", "csv", tmp_path)) == 8
    reported = sum(row["Total GPU Time (ns)"] for row in report(profiles, "kernel", tmp_path))
    assert reported == sum(one.total_ns for profile in profiles for one in profile.kernels())
