"""A real scheduler with two workers, on this machine's loopback."""

import json
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

import mindinsight as mi
from mindinsight.core.workers import WorkerError, mapped
from tests.support.dask import dask_cluster, die_once
from tests.support.growing import assert_whole, grow
from tests.support.processes import checked, eventually, free_port, run, serving
from tests.support.simulator import Fault, Plan, Simulation


@pytest.fixture(scope="module")
def cluster():
    with dask_cluster(2) as running:
        yield running


@pytest.fixture(scope="module")
def ranks(tmp_path_factory):
    plan = Plan(16, 2, 2, steps=10, batches=3, noise=1, skew=1e6, fault=Fault(9, "device", 0.2))
    return Simulation(plan).save(tmp_path_factory.mktemp("ranks"))


def tasks_done(cluster):
    return len(cluster.client.get_task_stream())


def test_results_equal_those_of_the_local_pool(cluster, ranks, tmp_path):
    before = tasks_done(cluster)
    local, spread = (
        checked("cluster", ranks, "--json", "--workspace", tmp_path / str(len(more)), *more).stdout
        for more in ((), ("--scheduler", cluster.address))
    )
    assert (spread, tasks_done(cluster) - before) == (local, 64)
    assert json.loads(spread)["findings"][0]["rank"] == 9
    kept, given = (sum(f.stat().st_size for f in p.rglob("*.*")) for p in (tmp_path / "2", ranks))
    assert kept < given / 4  # Only summaries came back.


def test_event_files_are_indexed_there(cluster, tmp_path):
    for name in "abc":
        grow(tmp_path / name, 0, 20_000)
    before = tasks_done(cluster)
    experiment = mi.open(tmp_path, scheduler=cluster.address)
    assert (tasks_done(cluster) - before, experiment.diagnostics) == (3, [])
    for name in "abc":
        assert_whole(experiment.runs[name], 20_000)


def test_a_server_summarises_there(cluster, ranks):
    before = tasks_done(cluster)
    with serving(ranks, "--scheduler", cluster.address) as server:
        eventually(lambda: server.json("/api/profiles")["jobs"])
        assert server.json(f"/api/job/summary?name={ranks.name}")["stragglers"][0]["rank"] == 9
    assert tasks_done(cluster) - before == 64


def test_a_worker_that_is_killed_costs_a_retry(ranks, tmp_path):
    with dask_cluster(2) as own, ThreadPoolExecutor() as pool:
        victim = psutil.Process(own.workers[0].pid)
        victim.suspend()  # So that it holds tasks which it has not done.
        opening = pool.submit(mi.open_job, ranks, None, tmp_path, scheduler=own.address)
        eventually(lambda: all(own.client.processing().values()))
        victim.kill()
        job = opening.result(60)
        assert len(own.client.nthreads()) == 1
    assert (job.diagnostics, job.stragglers()) == ([], mi.open_job(ranks).stragglers())


def test_so_does_a_local_one(tmp_path):
    results = dict(mapped(die_once, [tmp_path / "a", tmp_path / "b", tmp_path / "no" / "c"]))
    assert [results[0], results[1], type(results[2])] == ["a", "b", WorkerError]


def test_a_scheduler_that_is_not_there(ranks, monkeypatch):
    monkeypatch.setattr("mindinsight.core.workers._CONNECT_SECONDS", 0.3)
    address = f"tcp://127.0.0.1:{free_port()}"
    with pytest.raises(mi.MindInsightError, match=f"scheduler at {address} cannot be reached"):
        mi.open_job(ranks, scheduler=address)
    failed = run("cluster", ranks, "--scheduler", "tcp://127.0.0.1:port")
    assert (failed.returncode, "is no scheduler's address" in failed.stderr) == (2, True)


def test_a_scheduler_without_workers(ranks, monkeypatch):
    monkeypatch.setattr("mindinsight.core.workers._CONNECT_SECONDS", 2)
    with dask_cluster(0) as empty, pytest.raises(mi.MindInsightError, match="has no worker"):
        mi.open_job(ranks, scheduler=empty.address)
