"""Jobs for tests: simulated ones, and tiny ones whose answers follow from arithmetic."""

import mindinsight as mi
from tests.support.simulator import Plan, Simulation
from tests.support.traces import V100, Trace


def simulated(folder, **plan):
    return mi.open_job(Simulation(Plan(**plan)).save(folder))


def rank_trace(rank, size, work, longest, ahead=0, steps=1, collective="ncclKernel_AllReduce"):
    """Each step computes for `work` µs, and reduces until 1,000 µs after the `longest` rank has."""
    trace = Trace(deviceProperties=[V100], distributedInfo={"rank": rank, "world_size": size})
    for number in range(steps):
        start = ahead + number * (longest + 1020)
        trace.step(number + 1, start, longest + 1020).kernel("gemm", start + 10, work, start)
        if collective:
            trace.kernel(collective, start + 10 + work, longest - work + 1000, start + 2, stream=9)
    return trace


def save_ranks(folder, works, **options):
    """`works` has each rank's time of computing."""
    for rank, work in works.items():
        trace = rank_trace(rank, max(works) + 1, work, max(works.values()), **options)
        trace.save(folder / f"rank{rank}.json")
    return folder


def rules(job):
    return [finding.rule for finding in job.findings()]
