"""Faults are planted in simulated jobs, whose true cost a second simulation gives."""

import pytest

import mindinsight as mi
from tests.support.jobs import rank_trace, rules, save_ranks, simulated
from tests.support.simulator import MODELS, Fault, Plan, Simulation, cost
from tests.support.traces import US

ROUGH = {"steps": 12, "noise": 1, "skew": 2e7, "drift": 5e-5}
SHAPES = {
    "data": {"data": 8},
    "tensor": {"data": 4, "tensor": 2},
    "pipeline": {"data": 2, "tensor": 2, "stages": 2, "batches": 3},
}


@pytest.mark.parametrize("steps", [None, range(4, 8)], ids=["lasting", "passing"])
@pytest.mark.parametrize("cause", ["input", "host", "device", "work"])
@pytest.mark.parametrize("shape", SHAPES)
def test_rank_cause_steps_and_gain(tmp_path, shape, cause, steps):
    simulation = Simulation(Plan(**SHAPES[shape], **ROUGH, fault=Fault(3, cause, 0.2, steps)))
    job = mi.open_job(simulation.save(tmp_path))
    [found] = job.stragglers()
    assert (found.rank, found.cause, found.steps) == (3, cause, list(steps or range(1, 13)))
    assert found.gain_ns / US == pytest.approx(cost(simulation), rel=0.1)
    finding = job.findings()[0]
    assert (finding.rule, finding.rank, finding.name) == ("straggler", 3, cause)
    assert steps is None or job.between(8).stragglers() == []


@pytest.mark.parametrize("shape", SHAPES)
def test_a_healthy_job_gets_no_blame(tmp_path, shape):
    assert not {"straggler", "slow-link"} & set(
        rules(simulated(tmp_path, **SHAPES[shape], **ROUGH))
    )


def test_a_delay_that_the_bubble_hides_is_no_fault(tmp_path):
    simulation = Simulation(Plan(4, 1, 4, batches=4, **ROUGH, fault=Fault(7, "host", 0.1)))
    assert cost(simulation) < simulation.step / 1000
    assert mi.open_job(simulation.save(tmp_path)).stragglers() == []


def test_waiting_is_followed_through_two_groups(tmp_path):
    [found] = simulated(
        tmp_path, data=4, tensor=2, fault=Fault(5, "device", 0.3), **ROUGH
    ).stragglers()
    assert [(hop.awaited, hop.group) for hop in found.chain] == [(4, "[0, 2, 4, 6]"), (5, "[4–5]")]
    assert found.chain[1].wait_ns == pytest.approx(found.excess_ns, rel=0.1)


def test_two_that_hide_each_other_are_both_named(tmp_path):
    works = {rank: 15_000 if rank in (1, 4) else 10_000 for rank in range(8)}
    found = mi.open_job(save_ranks(tmp_path, works, steps=4)).stragglers()
    assert sorted((one.rank, one.gain_ns) for one in found) == [(1, 2500 * US), (4, 2500 * US)]


def test_a_slow_link(tmp_path):
    simulation = Simulation(Plan(4, 1, 4, batches=4, **ROUGH, fault=Fault(6, "link", 3)))
    job = mi.open_job(simulation.save(tmp_path))
    [found] = job.stragglers()
    assert (found.rank, found.cause) == (6, "link")
    assert found.gain_ns / US == pytest.approx(cost(simulation), rel=0.1)
    slow = [(one.source, one.target) for one in job.links() if one.is_slow]
    assert slow == [(2, 6), (6, 2), (6, 10), (10, 6)]
    assert {one.name: one.slowness for one in job.groups()}["[4–7]"] == pytest.approx(4, rel=0.1)


def test_a_slow_link_that_either_end_explains(tmp_path):
    job = simulated(tmp_path, stages=8, batches=8, **ROUGH, fault=Fault(0, "link", 9))
    [finding] = [one for one in job.findings() if one.rule in ("slow-link", "straggler")]
    assert (finding.rule, finding.name) == ("slow-link", "0 to 1")


def test_sizes_and_bandwidth(tmp_path):
    job = simulated(tmp_path, data=2, model="convolutions")
    [collective], size = job.collectives(), MODELS["convolutions"].gradient
    transfer = 20 + size / 20_000
    assert (collective.kind, collective.size, collective.count) == ("allreduce", size, 1)
    assert collective.transfer_ns == pytest.approx(transfer * US, abs=2)
    assert collective.bandwidth == pytest.approx(size / transfer * 1e6, rel=1e-4)


def test_the_stages_and_bubble_of_a_pipeline(tmp_path):
    job = simulated(tmp_path, data=2, stages=4, batches=8, steps=6)
    stages = job.between(2).stages()
    assert [one.ranks for one in stages] == [[0, 1], [2, 3], [4, 5], [6, 7]]
    assert {one.compute_ns for one in stages} == {(8 * 3 * 2 * 2700 + 200) * US}
    # The textbook's figure, which leaves out loading and transfers.
    assert [one.bubble_share for one in stages] == pytest.approx([3 / (8 + 3)] * 4, abs=0.03)
    first, _, second, *_ = job.journeys(3)
    sent = first.collectives[first.kinds.index("send")]
    assert (first.stage, second.stage, second.kinds[second.collectives.index(sent)]) == (
        0,
        1,
        "recv",
    )
    assert "unbalanced-stages" not in rules(job)


@pytest.mark.parametrize("is_overlapped", [True, False])
def test_communication_that_is_not_overlapped(tmp_path, is_overlapped):
    job = simulated(tmp_path, data=8, is_overlapped=is_overlapped)
    assert ("exposed-communication" in rules(job)) != is_overlapped


@pytest.mark.parametrize("size", [4096, 10**7])
def test_small_packets(tmp_path, size):
    for rank in range(2):
        trace = rank_trace(rank, 2, 1000, 1000, collective=None)
        for call in range(10):
            args = {"Collective name": "allreduce", "In msg nelems": size, "dtype": "Byte"}
            trace.kernel("ncclKernel_AllReduce", 1010 + 100 * call, 90, 2 + call, stream=9, **args)
        trace.save(tmp_path / f"{rank}.json")
    found = [one.gain_ns for one in mi.open_job(tmp_path).findings() if one.rule == "small-packets"]
    assert found == ([900 * US] if size == 4096 else [])
