"""Traces that break other tools."""

import gzip
import json
import os
import pickle

import pytest

import mindinsight as mi
from tests.support.traces import US, Trace, by_name, messages, nsight_export, opened, snapshot


def three_operators():
    return Trace().operator("before", 0, 1).operator("NAME", 2, 1).operator("after", 4, 1).text()


def exported(profile, folder):
    profile.export(folder / "exported")
    return json.loads((folder / "exported").read_text())["traceEvents"]


@pytest.mark.parametrize(
    ("written", "read"),
    [
        (b"a\xff\x01b", "a\\xff\x01b"),
        (b"C:\\dir\\x", "C:\\dir\\x"),
        (b'say "hi" twice', 'say "hi" twice'),
        (b"two\nlines", "two\nlines"),
    ],
)
def test_a_broken_name_is_repaired_and_counted(tmp_path, written, read):
    text = three_operators().replace(b"NAME", written)
    profile = opened(tmp_path, text)
    assert set(by_name(profile.operators())) == {"before", read, "after"}
    [diagnostic] = profile.diagnostics
    assert diagnostic.message == "1 event was not valid JSON, and repaired."
    assert diagnostic.offset == text.rindex(b'{"ph"', 0, text.index(written))


def test_an_event_beyond_repair_costs_only_itself(tmp_path):
    profile = opened(tmp_path, three_operators().replace(b'"NAME",', b"? ! [,"))
    assert set(by_name(profile.operators())) == {"before", "after"}
    assert messages(profile) == "1 event was unreadable, and skipped."


@pytest.mark.parametrize("pack", [bytes, gzip.compress], ids=["plain", "gzip"])
def test_a_file_that_is_cut_short(tmp_path, pack):
    trace = Trace()
    for number in range(20_000):
        trace.operator(f"op{number % 7}", number * 2, 1)
    whole = pack(trace.text())
    profile = opened(tmp_path, whole[: len(whole) * 3 // 4])
    assert 13_000 < sum(one.count for one in profile.operators()) < 17_000
    assert "The file is cut short." in messages(profile)


def test_damaged_compression_costs_only_what_follows(tmp_path):
    trace = Trace()
    for number in range(20_000):
        trace.operator("op", number * 2, 1)
    half = trace.text()[: len(trace.text()) // 2]
    profile = opened(tmp_path, gzip.compress(half) + b"\x1f\x8bno more gzip")
    assert 9_000 < profile.operators()[0].count < 11_000
    assert "its compressed data is damaged" in messages(profile)


def test_a_trailing_comma(tmp_path):
    profile = opened(tmp_path, three_operators().replace(b"}}]}", b"}},]}"))
    assert len(profile.operators()) == 3


def test_long_times_and_large_flow_numbers_stay_apart(tmp_path):
    trace, times = Trace(), ["1715000000000000.130", "1715000000000000.230"]
    for place, time in enumerate(times):
        trace.operator(f"source {place}", time, 0.1).operator(f"target {place}", time, 0.1, tid=2)
        inside = time.replace("30", "80")
        for phase, thread in (("s", 1), ("f", 2)):
            where = {"pid": 1, "tid": thread, "ts": inside}
            trace.events.append({"ph": phase, "cat": "x", "id": 2**53 + place, **where})
    events = exported(trace.open(tmp_path), tmp_path)
    slices = {one["name"]: (one["ts"], one["dur"]) for one in events if one["ph"] == "X"}
    assert (slices["source 0"], slices["source 1"]) == ((0, 0.1), (0.1, 0.1))
    assert sorted(one["ts"] for one in events if one["ph"] == "s") == [0, 0.1]


def test_overlapping_kernels_are_both_there_and_count_once(tmp_path):
    profile = Trace().kernel("a", 0, 10).kernel("b", 8, 7).open(tmp_path)
    assert [(one.name, one.total_ns) for one in profile.during(0, 15 * US)] == [
        ("a", 10 * US),
        ("b", 7 * US),
    ]
    assert profile.steps()[0].compute_ns == 15 * US
    assert (profile.overview().suspect_ns, profile.diagnostics) == (0, [])


def test_a_kernel_that_outlasts_ten_later_ones_is_suspect(tmp_path):
    trace = Trace().kernel("stuck", 0, 5000)
    for number in range(10):
        trace.kernel("usual", 10 + number * 10, 5)
    profile = trace.open(tmp_path)
    overview = profile.overview()
    assert (overview.kernel_ns, overview.suspect_ns) == (5050 * US, 5000 * US)
    assert by_name(profile.kernels())["stuck"].suspect_ns == 5000 * US
    assert profile.steps()[0].compute_ns == 50 * US
    assert "5.05 ms with that, and to 50 µs without. It is 'stuck'." in messages(profile)


def test_a_kernel_at_time_zero_is_left_out_of_the_span(tmp_path):
    today = 1_715_000_000_000_000
    profile = Trace().kernel("lost", 0, 5).kernel("a", today, 10).kernel("b", today + 20, 10)
    profile = profile.open(tmp_path)
    assert [(one.duration_ns, one.compute_ns) for one in profile.steps()] == [(30 * US, 20 * US)]
    assert "1 event was far from all others in time" in messages(profile)


def test_what_is_drawn_over_a_collective_is_no_work(tmp_path):
    trace = Trace().kernel("ncclKernel_AllReduce", 0, 10)
    trace.kernel("nccl:all_reduce", 0, 10, category="gpu_user_annotation")
    profile = trace.kernel("Stream Sync", 0, 10, category="cuda_sync").open(tmp_path)
    [step] = profile.steps()
    assert (step.compute_ns, step.communication_ns) == (0, 10 * US)
    assert profile.overview().kernel_ns == 10 * US


@pytest.mark.parametrize(
    "name", ["ncclKernel_X", "ncclDevKernel_X", "nccldevkernel_x", "hcom_allReduce__1", "HcclSend"]
)
def test_every_spelling_of_a_collective(tmp_path, name):
    profile = Trace().kernel("gemm", 0, 6).kernel(name, 4, 8, stream=9).open(tmp_path)
    [step] = profile.steps()
    assert (step.compute_ns, step.communication_ns, step.overlap_ns) == (6 * US, 8 * US, 2 * US)
    assert profile.overview().overlap_share == 0.25


def test_gloo_communicates_on_the_host(tmp_path):
    profile = Trace().operator("aten::mm", 0, 6).range("gloo:all_reduce", 6, 8).open(tmp_path)
    assert profile.steps()[0].communication_ns == 8 * US


def test_without_a_collective_there_is_no_overlap_to_speak_of(tmp_path):
    assert Trace().kernel("gemm", 0, 6).open(tmp_path).overview().overlap_share is None


def test_steps_without_a_rank(tmp_path):
    profile = Trace().step(4, 0, 10).step(5, 10, 10).step(6, 20, 15).open(tmp_path)
    assert profile.rank == 0
    assert [(one.step, one.duration_ns // US) for one in profile.steps()] == [
        (4, 10),
        (5, 10),
        (6, 15),
    ]


def test_without_markers_all_is_one_step(tmp_path):
    [step] = opened(tmp_path, three_operators()).steps()
    assert (step.start_ns, step.duration_ns, step.compute_ns) == (0, 5 * US, 3 * US)


def test_an_export_without_nvtx_still_has_its_kernels(tmp_path):
    profile = mi.open_profile(nsight_export(tmp_path / "report.sqlite"))
    [kernel] = profile.kernels()
    assert (kernel.name, kernel.count, kernel.total_ns) == ("void gemm<1>()", 2, 400)
    assert "It has no NVTX ranges" in messages(profile)
    [report] = mi.write_dlprof_reports(profile, "kernel", "json", tmp_path)
    [row] = json.loads(report.read_text())["Kernel Report"]
    assert (row["Total GPU Time (ns)"], row["Total API Time (ns)"]) == (400, 30)


def test_a_replayed_cuda_graph_is_not_idle_time(tmp_path):
    export = nsight_export(tmp_path / "a.sqlite", [("step", 100, 3000)], [(1000, 2500)])
    profile = mi.open_profile(export)
    times = {one.name: one.total_ns for one in profile.kernels()}
    assert times == {"CUDA graph 4": 1500, "void gemm<1>()": 400}
    assert "--cuda-graph-trace=node" in messages(profile)


@pytest.mark.parametrize("protocol", [2, 4, 5])
def test_a_memory_snapshot(tmp_path, protocol):
    memory = opened(tmp_path, snapshot(protocol), "snapshot.pickle").memory()
    assert (memory.peak_bytes, memory.peak_reserved_bytes) == (1400, 2048)
    assert [(one.name, one.bytes) for one in memory.alive] == [
        ("train.py(7): main", 1000),
        ("train.py(8): main", 300),
        ("", 100),
    ]


def test_a_snapshot_runs_no_code(tmp_path):
    class Intruder:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "made"),)

    content = pickle.dumps({"device_traces": [], "segments": Intruder()})
    with pytest.raises(mi.FormatError, match=r"snapshot\.pickle.*would run posix\.mkdir"):
        opened(tmp_path, content, "snapshot.pickle")
    assert not (tmp_path / "made").exists()
