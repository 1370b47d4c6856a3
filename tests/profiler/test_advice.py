"""Each rule on a profile that has its fault, and on a twin that lacks only that."""

import pytest

from mindinsight.profiler.advice import RULES
from tests.support.traces import US, V100, Trace

STEP, STEPS = 10_000, 6


def steps(fill, length=lambda number: STEP):
    """`fill(trace, start, number)` gives each step its work."""
    trace, start = Trace(deviceProperties=[V100]), 0
    for number in range(STEPS):
        fill(trace.step(number + 1, start, length(number)), start, number)
        start += length(number)
    return trace


def busy(trace, start, length, operator="aten::add", kernel="add", shapes=None, **args):
    """The device works from 2 µs after the start for all the rest."""
    return trace.call(operator, kernel, start, start + 2, length - 2, shapes, **args)


def after_a_pause(name, pause):
    return steps(lambda trace, at, _: busy(trace.range(name, at, pause), at + pause, STEP - pause))


def input_bound(is_faulty):
    return after_a_pause("enumerate(DataLoader)#next", 4000 if is_faulty else 100)


def garbage_collection(is_faulty):
    return after_a_pause("Python GC", 4000 if is_faulty else 20)


def launch_bound(is_faulty):
    def fill(trace, at, _):
        for start in range(at, at + STEP, 1000):
            busy(trace, start, 600 if is_faulty else 1000)

    return steps(fill)


def host_stall(is_faulty):
    pause = 4000 if is_faulty else 100
    return after_a_pause("save_checkpoint", pause)


def host_sync(is_faulty):
    def fill(trace, at, _):
        for start in range(at, at + STEP, 1000):
            busy(trace, start, 600 if is_faulty else 1000)
            if is_faulty:
                trace.operator("aten::item", start + 10, 595)
                trace.add("cuda_runtime", "cudaStreamSynchronize", start + 11, 592)

    return steps(fill)


def unstable_steps(is_faulty):
    def length(number):
        return 3 * STEP if number == (3 if is_faulty else 0) else STEP

    return steps(lambda trace, at, number: busy(trace, at, length(number)), length)


def dynamic_shapes(is_faulty):
    def fill(trace, at, number):
        for part in range(4):
            busy(trace, at + part * 2500, 2500, shapes=[[8 + number * is_faulty, 8 + part]])

    return steps(fill)


def products(kernel, size):
    return steps(lambda trace, at, _: busy(trace, at, STEP, "aten::mm", kernel, [[64, size]] * 2))


def tensor_cores_unused(is_faulty):
    return products("volta_sgemm_64x64" if is_faulty else "volta_h884gemm_64x64", 64)


def unaligned_shapes(is_faulty):
    return products("volta_h884gemm_64x64", 50_257 if is_faulty else 50_304)


def ai_cpu(is_faulty):
    def fill(trace, at, _):
        for name, start, duration, unit in (
            ("MatMul", at, 6000, "AI_CORE"),
            ("IndexPut", at + 6000, 4000, "AI_CPU" if is_faulty else "AI_VECTOR_CORE"),
        ):
            trace.add("", name, start, duration, pid=0, tid=2, **{"Task Type": unit})

    trace = steps(fill)
    name = {"name": "process_name", "args": {"name": "Ascend Hardware"}}
    trace.events.append({"ph": "M", "pid": 0, **name})
    return trace


def conversions(is_faulty):
    def fill(trace, at, _):
        busy(trace, at, 4002, kernel="cudnn::nchwToNhwcKernel" if is_faulty else "relu")
        trace.call("aten::add", "add", at + 10, at + 4002, 5998)

    return steps(fill)


def small_kernels(is_faulty):
    def fill(trace, at, _):
        count = 800 if is_faulty else 80
        for place in range(count):
            trace.call(
                "aten::add", "add", at + 3 * place, at + 2 + 4000 // count * place, 4000 / count
            )
        trace.call("aten::add", "large", at + 3000, at + 4002, 5998)

    return steps(fill)


def low_occupancy(is_faulty):
    facts = {"blocks per SM": 0.25 if is_faulty else 4, "est. achieved occupancy %": 50}
    return steps(lambda trace, at, _: busy(trace, at, STEP, **facts))


def exposed_communication(is_faulty):
    def fill(trace, at, _):
        busy(trace, at, 6000 if is_faulty else STEP)
        trace.call("c10d::allreduce_", "ncclKernel_AllReduce", at + 10, at + 6000, 4000, stream=9)

    return steps(fill)


def with_memory(allocated, reserved):
    sizes = allocated * 10**9, reserved * 10**9
    return steps(lambda trace, at, _: busy(trace, at, STEP)).memory(1, 512, 8, *sizes)


def memory_underused(is_faulty):
    return with_memory(2, 2) if is_faulty else with_memory(14, 14)


def memory_fragmented(is_faulty):
    return with_memory(6 if is_faulty else 13, 14)


# What mending the fault wins in a step, in µs, and what the finding names.
EXPECTED = {
    "input-bound": (4000, "enumerate(DataLoader)#next"),
    "launch-bound": (4020 - 400 / STEPS, None),  # Nothing is launched after the last gap.
    "host-stall": (4002, "save_checkpoint"),
    "host-sync": (4020, "aten::item"),
    "garbage-collection": (4000, None),
    "unstable-steps": (20_000 / STEPS, None),
    "dynamic-shapes": (10_000, "aten::add"),
    "tensor-cores-unused": (9998, "aten::mm"),
    "unaligned-shapes": (9998, "aten::mm"),
    "ai-cpu": (4000, "IndexPut"),
    "conversions": (4000, "nchwToNhwc"),
    "small-kernels": (4000, "aten::add"),
    "low-occupancy": (7498, "add"),
    "exposed-communication": (4000, "ncclKernel_AllReduce"),
    "memory-underused": (2, "GPU 0"),
    "memory-fragmented": (0, "GPU 0"),
}


def findings(rule, is_faulty, folder):
    profile = globals()[rule.replace("-", "_")](is_faulty).open(folder)
    return {one.rule: one for one in profile.findings()}


@pytest.mark.parametrize("rule", RULES)
def test_a_fault_is_found_alone_with_what_it_costs(rule, tmp_path):
    found, (gain, name) = findings(rule, True, tmp_path), EXPECTED[rule]
    assert list(found) == [rule]
    assert (found[rule].gain_ns, found[rule].name) == (pytest.approx(gain * US, abs=3 * US), name)
    assert found[rule].link.startswith("/profile?profile.name=trace.json&profile.view=")


@pytest.mark.parametrize("rule", RULES)
def test_its_healthy_twin_has_no_finding(rule, tmp_path):
    assert findings(rule, False, tmp_path) == {}


def test_a_pause_in_which_nothing_is_recorded_is_placed(tmp_path):
    trace = steps(
        lambda trace, at, _: trace.operator("aten::mm", at, 500).operator("step", at + 500, 500)
    )
    [finding] = trace.open(tmp_path).findings()
    assert (finding.rule, finding.gain_ns) == ("host-stall", 9000 * US)
    assert finding.message.endswith("The longest takes 9 ms, and follows step.")


def test_a_pause_that_few_steps_have_is_not_sought_in_a_usual_one(tmp_path):
    trace = steps(
        lambda trace, at, _: trace.operator("aten::mm", at, STEP - 10),
        lambda number: STEP * (9 if number == 3 else 1) - 10 * (number == 3),
    )
    [message] = [one.message for one in trace.open(tmp_path).findings() if one.rule == "host-stall"]
    assert message.endswith("The longest pause of step 4 takes 80 ms, and follows aten::mm.")


def test_a_wait_in_a_few_steps_points_to_the_loaders_start(tmp_path):
    def fill(trace, at, number):
        pause = 10 if number % 3 else 8000
        busy(trace.range("enumerate(DataLoader)#next", at, pause), at + pause, STEP - pause)

    assert "persistent_workers" in steps(fill).open(tmp_path).findings()[0].advice


def test_findings_are_of_the_chosen_steps(tmp_path):
    profile = unstable_steps(True).open(tmp_path)
    [finding] = profile.findings()
    assert finding.step == 4
    assert "Step 4 took 30 ms. It spent most of the difference computing." in finding.message
    assert profile.between(4, 6).findings() == []
