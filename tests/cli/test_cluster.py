import json

import pytest

from tests.support.jobs import save_ranks
from tests.support.processes import checked, run
from tests.support.simulator import Fault, Plan, Simulation


@pytest.fixture
def job(tmp_path):
    return save_ranks(tmp_path / "job", {0: 20_000, 1: 30_000, 2: 20_000, 4: 20_000}, steps=4)


def test_the_text(job):
    lines = checked("cluster", job, "--top", 2).stdout.splitlines()
    assert lines[:2] == ["job  (4 ranks, 4 steps of 31 ms in the mean)", "Missing: rank 3"]
    assert "warning straggler: up to 10 ms a step" in lines
    assert [line.split()[:5] for line in lines[-3:-1]] == [
        ["1", "31", "ms", "30", "ms"],
        ["0", "31", "ms", "20", "ms"],
    ]


def test_the_documented_json(job):
    found = json.loads(checked("cluster", job, "--json", "--steps", "2:4").stdout)
    [own], [finding] = found["jobs"], found["findings"]
    assert (own["missing"], own["steps"], own["step_ns"]) == ([3], [2, 3, 4], 31_020_000)
    assert [one["wait_ns"] for one in own["ranks"]] == [10**7, 0, 10**7, 10**7]
    assert (finding["rule"], finding["rank"], finding["name"]) == ("straggler", 1, "device")
    assert finding["link"].startswith(
        "/profile?profile.job=job&profile.view=overview&profile.steps=2~4"
    )


def test_profile_names_the_straggler_too(job):
    findings = json.loads(checked("profile", job, "--json").stdout)["findings"]
    assert [one["rank"] for one in findings if one["rule"] == "straggler"] == [1]


def test_each_table_and_the_chain(tmp_path):
    plan = Plan(2, 2, 2, batches=3, skew=1e6, fault=Fault(7, "work", 0.3))
    folder = Simulation(plan).save(tmp_path)
    assert "The waiting leads to rank 7:" in checked("cluster", folder).stdout
    tables = ["ranks", "clocks", "collectives", "groups", "links", "stages"]
    text = checked("cluster", folder, *(f"--show={one}" for one in tables)).stdout
    assert [part.split()[0] for part in text.split("\n\n")[1:]] == tables


def test_one_job_that_fails_leaves_the_others(job):
    for rank in range(2):
        (path := job.parent / "empty" / f"rank{rank}.json").parent.mkdir(exist_ok=True)
        path.write_text('{"traceEvents": [')
    both, alone = run("cluster", job.parent), run("cluster", job.parent / "empty")
    assert (both.returncode, "Rank 1 holds" in both.stdout, alone.returncode) == (0, True, 2)
    assert "The job empty cannot be shown" in both.stderr
