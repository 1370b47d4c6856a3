"""Matching collectives, and putting the ranks on one clock."""

import pytest

import mindinsight as mi
from tests.support.jobs import rank_trace, rules, save_ranks, simulated
from tests.support.simulator import Plan, Simulation
from tests.support.traces import US, messages

AHEAD = 11_560_000


def late_and_ahead(folder, **options):
    rank_trace(0, 2, 20_000, 21_600, **options).save(folder / "a.json")
    rank_trace(1, 2, 21_600, 21_600, AHEAD, **options).save(folder / "b.json")
    return mi.open_job(folder)


@pytest.mark.parametrize("steps", [1, 5])
def test_an_offset_is_told_from_a_late_arrival(tmp_path, steps):
    job = late_and_ahead(tmp_path, steps=steps)
    first, second = job.clocks()
    assert (first.offset_ns, first.late_ns) == (0, 0)
    assert (second.offset_ns, second.late_ns) == (AHEAD * US, 1600 * US)
    [straggler] = job.stragglers()
    assert (straggler.rank, straggler.cause, straggler.gain_ns) == (1, "device", 1600 * US)
    [collective] = job.collectives()
    assert (collective.wait_ns, collective.transfer_ns) == (800 * US, 1000 * US)
    assert ("few steps" in job.findings()[0].advice) == (steps == 1)


def test_one_collective_leaves_its_own_length_of_doubt(tmp_path):
    assert late_and_ahead(tmp_path).clocks()[1].uncertainty_ns == 1000 * US


def test_without_a_shared_collective_nothing_is_claimed(tmp_path):
    job = late_and_ahead(tmp_path, steps=5, collective=None)
    assert "Alignment unknown for rank 1" in messages(job)
    assert (job.clocks()[1].offset_ns, rules(job)) == (None, ["no-comparison"])


def test_offsets_and_drifts_through_several_groups(tmp_path):
    plan = Plan(2, 2, 4, steps=12, batches=4, noise=1, skew=2e7, drift=5e-5)
    simulation = Simulation(plan)
    job = mi.open_job(simulation.save(tmp_path))
    zero = plan.clock(0)
    for clock in job.clocks()[1:]:
        ahead, drift = plan.clock(clock.rank)
        assert 0 < clock.uncertainty_ns < 20 * US
        assert abs(clock.offset_ns - (ahead - zero[0]) * US) < 3 * clock.uncertainty_ns
        assert clock.drift_ppm == pytest.approx((drift - zero[1]) * 1e6, abs=4)
    assert job.diagnostics == []


def test_ranks_are_in_numeric_order_and_the_absent_are_listed(tmp_path):
    job = mi.open_job(save_ranks(tmp_path, {10: 900, 2: 700, 0: 500, 1: 600}, steps=2))
    assert (job.ranks, job.missing) == ([0, 1, 2, 10], [3, 4, 5, 6, 7, 8, 9])
    assert job.heat_map("compute").tolist() == [[work * US] * 2 for work in (500, 600, 700, 900)]
    assert job.heat_map("wait")[:, 0].tolist() == [wait * US for wait in (400, 300, 200, 0)]
    assert "There is no profile of ranks 3–9" in messages(job)
    assert "exposed-communication" not in [one.rule for one in job.findings()]


def test_a_broken_rank_is_named_and_the_rest_load(tmp_path):
    save_ranks(tmp_path, {0: 500, 1: 500, 2: 500}, steps=2)
    broken = tmp_path / "rank1.json"
    broken.write_bytes(broken.read_bytes().partition(b'"traceEvents"')[0] + b'"traceEvents": [')
    job = mi.open_job(tmp_path)
    assert (job.ranks, job.missing) == ([0, 2], [1])
    assert job.diagnostics[0].file == str(broken)


def test_ranks_that_recorded_different_steps(tmp_path):
    rank_trace(0, 2, 500, 500, steps=4).save(tmp_path / "a.json")
    rank_trace(1, 2, 500, 500, AHEAD, steps=2).save(tmp_path / "b.json")
    job = mi.open_job(tmp_path)
    assert (job.steps, job.clocks()[1].offset_ns, job.stragglers()) == (
        [1, 2, 3, 4],
        AHEAD * US,
        [],
    )
    assert str(job.heat_map("compute")[1, 2]) == "nan"
    assert job.between(3).rank_means()[1].compute_ns is None
    with pytest.raises(mi.NotFoundError, match="Its steps are 1 to 4"):
        job.between(9)


def test_jobs_are_told_apart(tmp_path):
    simulation = Simulation(Plan(4))
    simulation.save(tmp_path / "machines" / "node0", [0, 1])
    simulation.save(tmp_path / "machines" / "node1", [2, 3])
    for name in ("try1", "try2"):
        simulation.save(tmp_path / "tries" / name)
    assert mi.open_job(tmp_path, "machines").ranks == [0, 1, 2, 3]
    with pytest.raises(mi.MindInsightError, match="'machines', 'tries/try1', 'tries/try2'"):
        mi.open_job(tmp_path)
    with pytest.raises(mi.NotFoundError, match="no folder has the profiles of two ranks"):
        simulated(tmp_path / "alone")


@pytest.mark.parametrize(
    ("lead", "kept", "remark"),
    [
        (1, slice(None), "have other numbers"),
        (100, slice(None), "have other numbers"),
        (0, slice(0, 20), "are not those of most"),
        (0, slice(15, None), "are not those of most"),
    ],
)
def test_one_odd_rank_leaves_the_gain_as_it_is(tmp_path, lead, kept, remark):
    save_ranks(tmp_path, {0: 9000, 1: 9000, 2: 15_000, 3: 9000}, steps=8)
    odd = rank_trace(1, 4, 9000, 15_000, steps=8)
    odd.events = odd.events[kept]
    for event in (one for one in odd.events if "#" in one["name"]):
        event["name"] = f"ProfilerStep#{int(event['name'][-1]) + lead}"
    odd.save(tmp_path / "rank1.json")
    job = mi.open_job(tmp_path)
    assert [(one.rank, one.gain_ns) for one in job.stragglers()] == [(2, 6000 * US)]
    assert f"The steps of rank 1 {remark}" in messages(job)


def test_a_rank_that_only_begins_late(tmp_path):
    for rank in range(3):
        is_late = rank == 2
        trace = rank_trace(rank, 3, 9000, 9000 if is_late else 59_000, is_late * 50_000)
        trace.save(tmp_path / f"{rank}.json")
    [finding] = mi.open_job(tmp_path).findings()
    assert (finding.rule, "for rank 2" in finding.message) == ("waiting", True)
