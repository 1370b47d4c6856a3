"""The page's routes about profiles. Each import is a real process."""

import os
import threading
from collections import Counter

import psutil
import pytest

from mindinsight.core.jobs import Job
from tests.server.test_routes import ask
from tests.support.processes import eventually, serving
from tests.support.traces import US, Trace, training

NAME = {"name": "a/trace.json"}


@pytest.fixture
def client(client_for, tmp_path, workspace):
    training().save(tmp_path / NAME["name"])
    training(product=70).save(tmp_path / "b/trace.json")
    return client_for(tmp_path)


def until_over(client, **asked):
    def over():
        job = ask(client, "/api/profile/open", **asked)
        return job["state"] not in ("waiting", "running") and job

    return eventually(over)


def test_from_the_list_to_each_view(client):
    assert [one["name"] for one in ask(client, "/api/profiles")["profiles"]] == [
        "a/trace.json",
        "b/trace.json",
    ]
    facts = until_over(client, **NAME)["facts"]
    assert (facts["devices"][0]["name"], facts["steps"], len(facts["views"])) == (
        "V100",
        [1, 2, 3],
        8,
    )
    summary = ask(client, "/api/profile/summary", **NAME, first=2)
    assert (summary["overview"]["step_count"], summary["findings"][0]["rule"]) == (2, "input-bound")
    table = {
        **NAME,
        "table": "kernels",
        "search": "ATEN::MM",
        "sort": "total_ns",
        "ascending": True,
    }
    assert [row["name"] for row in ask(client, "/api/profile/table", **table)["rows"]] == [
        "h884gemm",
        "sgemm",
    ]
    assert (
        ask(client, "/api/profile/table.csv", **table)
        .text.splitlines()[1]
        .startswith("h884gemm,aten::mm,,3,45000")
    )
    [units] = ask(client, "/api/profile/table", **NAME, table="units")["rows"]
    assert (units["matrix_ns"], units["unused_ns"]) == (45 * US, 60 * US)
    assert ask(client, "/api/profile/modules", **NAME)["modules"][0]["name"] == "Net_0"
    memory = ask(client, "/api/profile/memory", **NAME, last=1)
    assert memory["curves"][0]["y"] == [5000, 5500, 1500, 1000]
    assert ask(client, "/api/profile/input", **NAME)["pipeline"]["wait_ns"] == 30 * US
    change = ask(client, "/api/profile/difference", **NAME, baseline="b/trace.json")
    assert change["step"]["change_ns"] == -50 * US
    assert len(client.get("/api/profile/export", query_string=NAME).json["traceEvents"]) > 50


def test_from_a_search_to_a_kernel_and_its_launch(client):
    tracks = ask(client, "/api/profile/tracks", **NAME)["tracks"]
    assert [one["name"] for one in tracks] == ["Stream 7", "Stream 9", "Reason", "Thread 1"]
    first = ask(client, "/api/profile/search", **NAME, text="SGEMM")
    last = ask(
        client,
        "/api/profile/search",
        **NAME,
        text="sgemm",
        after=first["slice"]["id"],
        backwards=True,
    )
    assert (first["count"], first["place"], last["place"], last["slice"]["start"]) == (
        3,
        0,
        2,
        196 * US,
    )
    kernel = ask(client, "/api/profile/slice", **NAME, id=last["slice"]["id"])
    assert (kernel["step"], kernel["scope"], kernel["shapes"]) == (
        3,
        "Net_0/Linear_0",
        "[64, 32], [32, 8]",
    )
    assert (kernel["launcher"]["start"], kernel["args"][0]["name"]) == (194 * US, "correlation")
    operator = ask(client, "/api/profile/slice", **NAME, id=kernel["owner"]["id"])
    assert operator["targets"] == [last["slice"]]
    window = {**NAME, "start": 160 * US, "end": 240 * US}
    assert (
        len(ask(client, "/api/profile/viewport", **window, pixels=99, arrows=True)["arrows"]) == 5
    )
    assert {"name": "sgemm", "kind": "kernel", "count": 1, "total_ns": 20 * US} in ask(
        client, "/api/profile/range", **window
    )["tallies"]
    assert (
        ask(client, "/api/profile/critical-path", **NAME, step=3)["segments"][0]["kind"] == "input"
    )


def test_a_viewport_merges_what_is_thin_and_loses_nothing(client_for, tmp_path):
    trace, lengths = Trace(), [1 + number % 3 for number in range(30_000)]
    for number, length in enumerate(lengths):
        trace.kernel(
            "spike" if number == 12_345 else "usual",
            number * 5,
            4.5 if number == 12_345 else length,
        )
    trace.save(tmp_path / "trace.json")
    client = client_for(tmp_path)
    [row] = (
        one["first_row"]
        for one in ask(client, "/api/profile/tracks", name="trace.json")["tracks"][:1]
    )

    def shown(start, end):
        asked = {"name": "trace.json", "start": start * US, "end": end * US, "pixels": 500}
        found = ask(client, "/api/profile/viewport", **asked, rows=[row])
        names = {label["id"]: label["name"] for label in found["labels"]}
        return found["rows"][0], Counter(names[label] for label in found["rows"][0]["label"])

    whole, names = shown(0, 150_000)
    assert (len(whole["start"]) <= 501, sum(whole["count"]), names["spike"]) == (True, 30_000, 1)
    assert sum(whole["total"]) == (sum(lengths) + 3.5) * US
    near, names = shown(61_700, 61_749)
    assert (near["start"], names["spike"]) == ([n * US for n in range(61_700, 61_750, 5)], 1)


@pytest.mark.parametrize(
    ("path", "asked", "status", "message"),
    [
        ("summary", {"name": "a/trace.jsn"}, 404, "Did you mean 'a/trace.json'?"),
        ("summary", {"name": "../a/trace.json"}, 404, "There is no profile"),
        ("summary", {**NAME, "first": 9}, 404, "Its steps are 1 to 3."),
        ("slice", {**NAME, "id": 10**9}, 404, "There is no slice"),
        ("table", {**NAME, "table": "kernels", "by": "stack"}, 400, "'stack' is no grouping"),
    ],
)
def test_mistakes(client, path, asked, status, message):
    answer = client.get(f"/api/profile/{path}", query_string=asked)
    assert (answer.status_code, message in answer.json["error_msg"]) == (status, True), answer.text


def test_an_import_that_fails_says_why(client_for, tmp_path):
    (tmp_path / "trace.json").write_text('{"traceEvents": []}')
    job = until_over(client_for(tmp_path), name="trace.json")
    assert job["state"] == "failed"
    assert job["error"].endswith("trace.json cannot be shown: it holds no events.")


def test_an_import_is_cancelled_and_begun_again(client):
    ask(client, "/api/profile/open", **NAME)
    ask(client, "/api/profile/cancel", **NAME)
    assert until_over(client, **NAME)["state"] == "cancelled"
    ask(client, "/api/profile/open", **NAME, again=True)
    assert until_over(client, **NAME)["state"] == "done"


def test_a_damaged_cache_is_rebuilt(client, client_for, tmp_path, workspace):
    expected = ask(client, "/api/profile/summary", **NAME)
    [cached] = (path for path in workspace.glob("cache/**/*") if path.is_file())
    content = bytearray(cached.read_bytes())
    content[len(content) // 3] ^= 1
    cached.write_bytes(content)
    assert ask(client_for(tmp_path), "/api/profile/summary", **NAME) == expected
    assert cached.read_bytes() != content


def test_a_running_server_sees_profiles_come_and_change(tmp_path, workspace):
    def step_length():
        return server.json("/api/profile/summary?name=trace.json")["overview"]["step_ns"] / US

    with serving(tmp_path) as server:
        eventually(lambda: server.json("/api/status")["profile_count"] == 0)
        training().save(tmp_path / "trace.json")
        eventually(lambda: server.json("/api/status")["profile_count"] == 1)
        assert step_length() == 80
        training(product=700).save(tmp_path / "trace.json")
        eventually(lambda: step_length() == 760)


def wait_forever(report):
    report(os.getpid())
    threading.Event().wait()


def test_a_job_that_is_killed_fails_and_frees_its_slot():
    slots = threading.Semaphore(1)
    first = Job(slots, wait_forever)
    process = psutil.Process(int(eventually(lambda: first.progress)))
    second = Job(slots, wait_forever)
    assert second.state == "waiting"
    process.kill()
    assert first.finished.wait(30)
    assert (first.state, "lack of memory" in first.error) == ("failed", True)
    process = psutil.Process(int(eventually(lambda: second.progress)))
    second.cancel()
    eventually(lambda: not process.is_running())
