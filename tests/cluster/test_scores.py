"""How often the verdict is right. The thresholds were set on seeds below 300, and other models."""

import shutil
import statistics

import pytest

import mindinsight as mi
from tests.support.jobs import rules
from tests.support.simulator import Simulation, cost, drawn
from tests.support.traces import US

pytestmark = pytest.mark.acceptance

MODELS = ["transformer", "recommender"]


def jobs(folder, seeds, **options):
    for seed in seeds:
        simulation = Simulation(drawn(seed, MODELS, **options))
        yield simulation, mi.open_job(simulation.save(folder / str(seed)))
        shutil.rmtree(folder / str(seed))


def test_faults_are_found(tmp_path):
    named, causes, errors = 0, 0, []
    for simulation, job in jobs(tmp_path, range(10_000, 10_300)):
        fault, found = simulation.plan.fault, job.stragglers()
        if found and found[0].rank == fault.rank:
            named, causes = named + 1, causes + (found[0].cause == fault.cause)
            errors.append(abs(found[0].gain_ns / US / cost(simulation) - 1))
        else:
            print("Missed:", simulation.plan)
    close = sum(error <= 0.1 for error in errors)
    print(f"Of 300: {named} ranks, {causes} causes, {close} gains within 10 %.")
    print(f"The gain's error: median {statistics.median(errors):.1%}, at most {max(errors):.1%}.")
    assert min(named, causes) >= 297
    assert close >= 0.95 * named


def test_healthy_jobs_are_left_alone(tmp_path):
    healthy = jobs(tmp_path, range(20_000, 20_200), is_healthy=True)
    blamed = sum(bool({"straggler", "slow-link"} & set(rules(job))) for _, job in healthy)
    print(f"Of 200 healthy jobs, {blamed} got any blame.")
    assert blamed <= 2
