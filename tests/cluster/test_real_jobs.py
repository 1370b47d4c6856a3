"""Trainings on this machine's loopback, and the multi-rank profiles of other people."""

import csv
import json
import shutil
from collections import Counter

import pytest

import mindinsight as mi
from mindinsight.demo.job import Plan, record_job
from tests.support.jobs import rules
from tests.support.traces import US, messages

SLOW = pytest.mark.acceptance


@pytest.mark.parametrize(
    ("framework", "fault"),
    [
        ("torch", "work"),
        pytest.param("mindspore", "input", marks=SLOW),
        pytest.param("torch", "input", marks=SLOW),  # The demo has it too.
        pytest.param("mindspore", "work", marks=SLOW),
    ],
)
def test_a_planted_delay(tmp_path, framework, fault):
    assert record_job(tmp_path, Plan(framework, 3, 1, fault)) == ""
    job = mi.open_job(tmp_path)
    assert (job.ranks, job.stragglers()[0].rank, job.stragglers()[0].cause) == ([0, 1, 2], 1, fault)
    # They all have this machine's clock.
    assert all(abs(one.offset_ns) < 0.2 * job.step_ns for one in job.clocks())


def outputs(folder, name):
    return sorted(folder.glob(f"*/ASCEND_PROFILER_OUTPUT/{name}"))


@pytest.mark.parametrize("case", ["text-level0-2rank", "text-level1-2rank", "level2-4rank-partial"])
def test_heat_maps_agree_with_the_vendors_step_times(shared_data, case):
    job = mi.open_job(folder := shared_data / "ascend-pt" / case)
    files = outputs(folder, "step_trace_time.csv")
    rows = [next(csv.DictReader(path.read_text().splitlines())) for path in files]
    for figure, column in {"compute": "Computing", "communication": "Communication"}.items():
        theirs = sorted(float(row[column]) * US for row in rows)
        assert sorted(job.heat_map(figure)[:, 0]) == pytest.approx(theirs, rel=1e-3)


@pytest.mark.parametrize(
    ("case", "computing", "communication"),
    [
        ("db-level0-2rank", [8843.91, 8831.637], [89880.576, 93993.858]),
        ("db-level1-2rank", [8903.431, 8915.634], [102108.1, 98590.19]),
    ],
)
def test_databases(shared_data, case, computing, communication):
    job = mi.open_job(shared_data / "ascend-pt" / case)
    assert job.heat_map("compute")[:, 0] / US == pytest.approx(computing, rel=1e-3)
    assert job.heat_map("communication")[:, 0] / US == pytest.approx(communication, rel=1e-3)
    assert [one.shared for one in job.clocks()] == [4, 4]


def test_two_of_eight_ranks(shared_data):
    """Most of their time in collectives is a wait for the other six, as the vendor has it."""
    job = mi.open_job(folder := shared_data / "ascend-pt" / "text-level1-2rank")
    assert job.missing == [2, 3, 4, 5, 6, 7]
    totals = [
        json.loads(path.read_text())["step50"]["collective"]["Total Op Info"]
        for path in outputs(folder, "communication.json")
    ]
    transit = sum(one["Communication Time Info"]["Transit Time(ms)"] for one in totals) / 2
    assert sum(one.transfer_ns for one in job.collectives()) == pytest.approx(
        transit * 1e6, rel=0.01
    )
    assert "exposed-communication" not in rules(job)
    sizes = Counter()
    for path in outputs(folder, "communication_matrix.json"):
        for name, links in json.loads(path.read_text())["step50"]["collective"].items():
            for ends, link in links.items() if "total" in name else ():
                sizes[tuple(map(int, ends.split("-")))] += link["Transit Size(MB)"] * 1e6
    theirs = {ends: size for ends, size in sizes.items() if ends[0] != ends[1]}
    assert {(one.source, one.target): one.size for one in job.links()} == pytest.approx(theirs)


def test_a_pipeline_of_two_stages_on_ascend(shared_data):
    job = mi.open_job(shared_data / "ascend-pt" / "level2-4rank-partial")
    assert [one.ranks for one in job.stages()] == [[0, 1], [2, 3]]
    assert [one.ranks for one in job.groups()] == [[0, 1, 2, 3], [0, 1], [0, 2], [1, 3], [2, 3]]
    assert all(abs(one.offset_ns) < 50 * US for one in job.clocks())  # It was one machine.
    assert "unbalanced-stages" in rules(job)


def test_mindspores_pipeline(shared_data):
    job = mi.open_job(shared_data / "mindspore-profiler" / "ascend-cluster-4rank")
    stages = job.stages()
    assert [one.collective_share for one in stages] == pytest.approx(
        [0.6029851, 0.2343794], abs=1e-6
    )
    between = sum(one.bubble_ns for one in stages) / sum(one.step_ns for one in stages)
    assert between == pytest.approx(0.2582, abs=5e-5)
    assert (job.stragglers(), job.findings()[0].name) == ([], "stage 1")
    assert "Alignment unknown for ranks 2–3" in messages(job)


def test_two_of_128_ranks(shared_data):
    job = mi.open_job(shared_data / "kineto" / "sampled-2rank")
    assert (job.missing, [one.shared for one in job.clocks()]) == (list(range(2, 128)), [10, 10])


def test_two_processes_in_one_nsight_export(shared_data):
    job = mi.open_job(next(shared_data.glob("nsys-sqlite/*/mfu_2gpu_after.sqlite")))
    clock = job.clocks()[1]
    assert (clock.shared, abs(clock.offset_ns) < 50 * US) == (31, True)  # An export has one clock.


@pytest.mark.parametrize("milliseconds", [100, 4200])
def test_retransmission(shared_data, tmp_path, milliseconds):
    folder = shutil.copytree(shared_data / "ascend-pt" / "text-level1-2rank", tmp_path / "job")
    (path := outputs(folder, "communication.json")[0]).chmod(0o644)
    content = json.loads(path.read_text())
    first = next(iter(content["step50"]["collective"].values()))
    first["Communication Bandwidth Info"]["RDMA"]["Transit Time(ms)"] = milliseconds
    path.write_text(json.dumps(content))
    assert ("retransmission" in rules(mi.open_job(folder))) == (milliseconds > 4000)
