"""Each analysis, on the training that tests/support/traces.py draws."""

import json
from dataclasses import astuple

import pytest

import mindinsight as mi
from tests.support.traces import US, Trace, by_name, nsight_export, training


@pytest.fixture
def profile(tmp_path):
    return training().open(tmp_path)


def micro(*times):
    return tuple(time / US for time in times)


def test_a_step_is_split_into_parts_that_add_up(profile):
    for step in profile.steps():
        assert micro(*astuple(step.split)) == (34, 5, 5, 1, 30, 5, 0)
        assert micro(step.duration_ns, step.compute_ns, step.communication_ns) == (80, 39, 10)
        assert micro(step.interval_ns, step.forward_backward_ns, step.tail_ns) == (36, 39, 5)
    overview = profile.overview()
    assert (overview.step_count, overview.utilisation) == (3, 44 / 80)
    assert (overview.overlap_share, overview.matrix_share) == (0.5, 15 / 39)


def test_a_step_lasts_until_its_kernels_end(tmp_path):
    trace = Trace().step(1, 0, 10).step(2, 10, 10)
    trace.call("aten::mm", "gemm", 1, 5, 25).call("aten::mm", "gemm", 11, 30, 25)
    steps = trace.open(tmp_path).steps()
    assert [micro(one.duration_ns, one.compute_ns) for one in steps] == [(30, 25), (25, 25)]


def test_sm_efficiency_and_occupancy(tmp_path):
    trace = Trace().step(1, 0, 100)
    for start, duration, blocks, occupancy in ((0, 40, 0.5, 10), (40, 20, 8, 70)):
        facts = {"blocks per SM": blocks, "est. achieved occupancy %": occupancy}
        trace.kernel("k", start, duration, **facts)
    overview = trace.open(tmp_path).overview()
    found = overview.utilisation, overview.sm_efficiency, overview.occupancy
    assert found == pytest.approx((0.6, 0.4, 0.3))


def test_operators(profile):
    found = by_name(profile.operators())
    product, backward = found["aten::mm"], found["autograd::engine::evaluate_function: MmBackward0"]
    assert (product.count, product.is_matrix_eligible) == (6, True)
    assert micro(product.host_total_ns, product.host_self_ns) == (18, 12)
    assert micro(product.device_self_ns, product.matrix_ns) == (105, 45)
    assert micro(backward.host_self_ns, backward.device_self_ns, backward.device_total_ns) == (
        21,
        0,
        45,
    )
    shapes = [one for one in profile.between(2, 2).operators("shape") if one.name == "aten::mm"]
    assert [(one.shapes, one.elements, one.device_self_ns / US) for one in shapes] == [
        ("[64, 32], [32, 8]", 2304, 20),
        ("[32, 64], [64, 8]", 2560, 15),
    ]


def test_operators_by_the_python_functions_around_them(tmp_path):
    trace = Trace().add("python_function", "train.py(1): main", 0, 30)
    trace.add("python_function", "model.py(9): forward", 1, 10)
    trace.operator("aten::mm", 2, 5, flops=100).operator("aten::mm", 20, 3, flops=100)
    profile = trace.open(tmp_path)
    assert [(one.stack, one.self_ns / US) for one in profile.operators("stack")] == [
        ("model.py(9): forward\ntrain.py(1): main", 5),
        ("train.py(1): main", 3),
    ]
    assert profile.operators()[0].flops == 200


def test_kernels_know_their_operators(profile):
    assert [
        (one.name, one.operators, one.total_ns / US, one.is_matrix_eligible, one.uses_matrix_unit)
        for one in profile.kernels()
    ] == [
        ("sgemm", ["aten::mm"], 60, True, False),
        ("h884gemm", ["aten::mm"], 45, True, True),
        ("ncclKernel_AllReduce", ["c10d::allreduce_"], 30, False, False),
        ("relu_kernel", ["aten::relu"], 12, False, False),
    ]


def test_modules_hold_what_their_operators_launch(profile):
    found = {one.path: one for one in profile.modules()}
    assert micro(found["Net_0"].host_ns, found["Net_0"].device_ns) == (30, 75)
    assert micro(found["Net_0/Linear_0"].device_ns, found["Net_0/aten::relu"].device_ns) == (60, 12)
    assert profile.modules()[found["Net_0/Linear_0"].parent].name == "Net_0"


def test_the_backward_pass_counts_with_its_module(tmp_path):
    trace = Trace().range("nn.Module: Linear_0", 0, 10).call("aten::mm", "gemm", 1, 5, 10)
    trace.operator("MmBackward0", 20, 10).call("aten::mm", "gemm", 21, 25, 30)
    for phase, time in (("s", 1), ("f", 20)):
        trace.events.append({"ph": phase, "cat": "fwdbwd", "id": 1, "pid": 1, "tid": 1, "ts": time})
    module = trace.open(tmp_path).modules()[0]
    assert (module.name, *micro(module.device_ns, module.backward_ns)) == ("Linear_0", 40, 30)


def test_each_gap_has_its_reason(tmp_path):
    trace = Trace().step(1, 0, 1000).range("enumerate(DataLoader)#next", 0, 100)
    trace.call("aten::add", "a", 100, 102, 50)  # Waits for the batch.
    trace.call("aten::add", "b", 110, 160, 40)  # Launched in time.
    trace.operator("aten::slow", 150, 150).call("aten::add", "c", 300, 302, 98)
    trace.add("cuda_runtime", "cudaStreamSynchronize", 310, 91).call("aten::add", "d", 450, 452, 48)
    trace.range("Python GC", 500, 400).call("aten::add", "e", 900, 902, 98)
    assert {one.name: one.total_ns / US for one in trace.open(tmp_path).idle()} == {
        "input": 102,
        "queued": 8,
        "host": 102,
        "sync": 52,
        "garbage": 402,
    }


def test_the_critical_path_runs_from_the_host_to_the_device(profile):
    path = profile.critical_path(2)
    assert [one.start_ns for one in path[1:]] == [
        one.start_ns + one.duration_ns for one in path[:-1]
    ]
    assert micro(path[0].start_ns, sum(one.duration_ns for one in path)) == (80, 80)
    assert (path[0].kind, path[0].duration_ns / US) == ("input", 30)
    assert [one.name for one in path if one.kind in ("kernel", "collective")][:2] == [
        "sgemm",
        "relu_kernel",
    ]
    assert path[-1].name == "ncclKernel_AllReduce"


def test_the_critical_path_passes_over_work_that_nothing_waits_for(tmp_path):
    trace = Trace().step(1, 0, 300).call("aten::mm", "long", 0, 2, 198)
    trace.call("aten::add", "beside", 3, 5, 50, stream=9).operator("aten::ahead", 10, 100)
    trace.operator("aten::item", 110, 92).add("cuda_runtime", "cudaDeviceSynchronize", 111, 90)
    path = trace.operator("aten::after", 202, 98).open(tmp_path).critical_path(1)
    assert [one.name for one in path if one.name] == [
        "aten::mm",
        "long",
        "aten::item",
        "aten::after",
    ]


def test_what_is_alive_at_the_peak_and_later(profile):
    peak = profile.between(2, 2).memory()
    assert (peak.device, peak.capacity_bytes) == ("GPU 0", 16 * 10**9)
    assert (peak.peak_ns / US, peak.peak_bytes, peak.unexplained_bytes) == (118, 5500, 1000)
    assert [(one.name, one.bytes) for one in peak.alive] == [
        ("aten::mm", 4000),
        ("aten::relu", 500),
    ]
    later = profile.memory(at_ns=125 * US)
    assert (later.allocated_bytes, [one.name for one in later.alive]) == (1500, ["aten::relu"])
    assert astuple(by_name(later.operators)["aten::mm"]) == ("aten::mm", 3, 12_000, 0)
    with pytest.raises(mi.NotFoundError, match="Did you mean 'GPU 0'"):
        profile.memory("GPU0")


def test_a_difference_is_attributed(profile, tmp_path):
    change = training(loading=10, product=70).open(tmp_path).difference(profile)
    assert micro(change.step.old_ns, change.step.new_ns) == (80, 110)
    assert {one.name: one.change_ns / US for one in change.split if one.change_ns} == {
        "compute": 50,
        "input": -20,
    }
    firsts = (change.modules[0], change.operators[0], change.kernels[0])
    assert [(one.name, one.change_ns / US) for one in firsts] == [
        ("Net_0/Linear_0", 50),
        ("aten::mm", 50),
        ("sgemm", 50),
    ]


def test_a_range_counts_the_part_of_a_slice_that_is_inside(profile):
    found = by_name(profile.during(50 * US, 58 * US))
    assert micro(found["sgemm"].total_ns, found["relu_kernel"].total_ns) == (6, 2)


def test_an_export_has_the_chosen_steps(profile, tmp_path):
    profile.between(2, 3).export(tmp_path / "out.json")
    events = json.loads((tmp_path / "out.json").read_text())["traceEvents"]
    assert [(one["ts"], one["dur"]) for one in events if one["name"] == "sgemm"] == [
        (116, 20),
        (196, 20),
    ]
    assert sum(one["ph"] == "s" for one in events) == sum(one["ph"] == "f" for one in events) == 10


def test_nvtx_ranges_become_operators(tmp_path):
    ranges = [
        (f"aten::mm, seq = {n}, op_id = {n}, sizes = [[8, 4], [4, 2]]", start, start + 50)
        for n, start in enumerate((100, 500))
    ]
    [operator] = mi.open_profile(nsight_export(tmp_path / "a.sqlite", ranges)).operators("shape")
    assert (operator.name, operator.shapes, operator.count) == ("aten::mm", "[8, 4], [4, 2]", 2)
    assert (operator.host_self_ns, operator.device_self_ns) == (70, 400)


def test_mistakes_are_named(profile):
    with pytest.raises(mi.NotFoundError, match="Its steps are 1 to 3"):
        profile.between(7, 9)
    with pytest.raises(ValueError, match="Choose one of: name, type, shape, stack"):
        profile.operators("size")
