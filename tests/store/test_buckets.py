"""Runs, profiles and graphs in object storage."""

import json
import time

import pytest

import mindinsight as mi
from tests.support.buckets import KEY, SECRET, s3_server
from tests.support.events import MINDSPORE, TENSORBOARD
from tests.support.graphs import chain, model
from tests.support.growing import assert_whole, grow
from tests.support.jobs import save_ranks
from tests.support.processes import checked, eventually, run, serving
from tests.support.traces import training

NAME = "events.out.events.summary.1700000000.0.host_MS"


@pytest.fixture(scope="module")
def server():
    with s3_server() as running:
        yield running


@pytest.fixture
def s3(server, monkeypatch, workspace):
    for name, value in server.environment.items():
        monkeypatch.setenv(name, value)
    server.requests.clear()
    server.failures, server.refuses, server.breaks_off = 0, False, False
    return server


def upload(s3, folder, prefix):
    for path in (path for path in folder.rglob("*") if path.is_file()):
        s3.put(f"{prefix}/{path.relative_to(folder)}", path.read_bytes())


def listings(s3):
    return [query for method, _, query, _ in s3.requests if "list-type" in query]


@pytest.mark.acceptance
def test_more_objects_than_one_listing_holds(s3):
    for number in range(1020):
        s3.put(f"many/a/checkpoint-{number}", b"")
    for name in ("a", "z/last"):
        s3.put(f"many/{name}/{NAME}", MINDSPORE.records([(1, 0.5), (2, 0.25)]))
    s3.put("many/b/events.out.tfevents.1700000000.host", TENSORBOARD.records([(7, 3.0)]))
    s3.put(f"many-more/{NAME}", MINDSPORE.records([(1, 9.0)]))
    experiment = mi.open("s3://runs/many")
    values = {run.name: run.scalars("loss").value.tolist() for run in experiment.runs.values()}
    assert values == {"a": [0.5, 0.25], "b": [3.0], "z/last": [0.5, 0.25]}
    assert sum("continuation-token" in query for query in listings(s3)) == 1


def test_only_new_bytes_are_read_and_only_while_somebody_watches(s3, tmp_path):
    old = (path := grow(tmp_path / "a", 0, 30_000)).stat().st_size
    upload(s3, tmp_path, "live")
    with serving("s3://runs/live") as page:
        tag = mi.open(tmp_path).runs["a"].tags()[0]
        eventually(lambda: page.stats("a", tag).get("count") == 30_000)
        time.sleep(1)  # The last request is good for one more listing.
        grow(tmp_path / "a", 30_000, 31_000)
        upload(s3, tmp_path, "live")
        s3.requests.clear()
        time.sleep(1)
        assert s3.requests == []
        eventually(lambda: page.stats("a", tag).get("count") == 31_000)
    ranges = [span[6:].split("-") for method, _, query, span in s3.requests if span]
    assert not [one for one in s3.requests if one[0] == "GET" and not any(one[2:])]
    new = path.stat().st_size - old
    assert new <= sum(int(last) + 1 - int(first) for first, last in ranges) < new + old / 20
    assert_whole(mi.open("s3://runs/live").runs["a"], 31_000)


def test_a_busy_service_is_asked_again(s3):
    s3.put(f"busy/{NAME}", MINDSPORE.records([(1, 0.5)]))
    s3.failures = 2
    assert mi.open("s3://runs/busy").runs["."].scalars("loss").value.tolist() == [0.5]
    assert s3.failures == 0


def test_profiles_jobs_and_graphs(s3, tmp_path):
    save_ranks(tmp_path / "job", {0: 5000, 1: 9000, 2: 5000}, steps=3)
    training().save(tmp_path / "alone" / "trace.json")
    (tmp_path / "model.onnx").write_bytes(model(chain(["Relu"] * 3)).SerializeToString())
    upload(s3, tmp_path, "all")
    assert mi.open_job("s3://runs/all/job").stragglers() == mi.open_job(tmp_path).stragglers()
    there, here = (mi.open_profile(f"{base}/alone") for base in ("s3://runs/all", tmp_path))
    assert there.kernels() == here.kernels() != []
    assert mi.open_graph("s3://runs/all/model.onnx").node_count == 3


def test_obs(s3, monkeypatch):
    s3.put(f"huawei/a/{NAME}", MINDSPORE.records([(1, 0.5)]))
    endpoint = s3.environment["AWS_ENDPOINT_URL"]
    for name in ("AWS_ENDPOINT_URL", "OBS_ENDPOINT", "S3_ENDPOINT"):
        monkeypatch.delenv(name, raising=False)
    assert "needs its region's address in OBS_ENDPOINT" in run("runs", "obs://runs/huawei").stderr
    monkeypatch.setenv("OBS_ENDPOINT", endpoint)
    listed = json.loads(checked("runs", "obs://runs/huawei", "--json").stdout)
    assert [one["name"] for one in listed["runs"]] == ["a"]


@pytest.mark.parametrize(
    ("url", "refuses", "cause"),
    [
        ("s3://nowhere/x", False, "there is no such bucket or object"),
        ("s3://runs/x", True, "the storage refused the credentials"),
        (f"s3://{KEY}:{SECRET}@runs/x", False, "A URL may name only a bucket and a folder"),
    ],
)
def test_errors_name_the_cause_and_no_credentials(s3, url, refuses, cause):
    s3.refuses = refuses
    failed = run("runs", url)
    assert (failed.returncode > 0, cause in failed.stderr) == (True, True), failed.stderr
    assert not any(secret in failed.stdout + failed.stderr for secret in (KEY, SECRET))


def test_an_answer_that_breaks_off(s3):
    s3.put(f"broken/a/{NAME}", MINDSPORE.records([(1, 0.5)]))
    s3.breaks_off = True
    [problem] = mi.open("s3://runs/broken").runs["a"].diagnostics
    assert "the storage broke off its answer" in problem.message


def test_an_outage_keeps_the_runs(s3, workspace):
    s3.put(f"outage/a/{NAME}", MINDSPORE.records([(1, 0.5)]))
    with serving("s3://runs/outage") as page:
        eventually(page.stats)
        s3.refuses = True
        [problem] = eventually(lambda: page.json("/api/status")["diagnostics"])
        assert (problem["file"], page.stats()["count"]) == ("s3://runs/outage", 1)
        shown = page.fetch("/api/status") + page.output.encode()
    shown += b"".join(path.read_bytes() for path in workspace.rglob("*") if path.is_file())
    assert not any(secret.encode() in shown for secret in (KEY, SECRET))
