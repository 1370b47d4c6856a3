"""The page's routes. Each answer is also checked against the schema that OpenAPI gives for it."""

import json
import math
import shutil

import numpy as np
import pytest

import mindinsight as mi
from mindinsight.core.settings import ServerSettings
from mindinsight.server.app import ROUTES, create_app
from mindinsight.store.store import unloaded_store
from tests.support.events import MINDSPORE

ALL_ROUTES = [route for group in ROUTES.values() for route in group]
FEATURES = {"run": "theirs", "tag": "features"}


def strict_json(text):
    return json.loads(text, parse_constant=lambda name: pytest.fail(f"{name} is not JSON"))


def ask(client, path, **arguments):
    [route] = [route for route in ALL_ROUTES if route.path == path]
    answer = (
        client.post(path, json=arguments)
        if route.method == "POST"
        else client.get(path, query_string=arguments)
    )
    assert answer.status_code == 200, answer.text
    if isinstance(route.response, str):
        return answer
    body = strict_json(answer.text)
    assert route.response().validate(body) == {}
    return body


@pytest.fixture
def client(client_for, mindspore_runs):
    return client_for(mindspore_runs)


def test_runs_tags_and_details(client):
    assert ask(client, "/api/status")["is_loading"] is False
    assert [run["name"] for run in ask(client, "/api/runs")["runs"]] == ["theirs"]
    [tags] = ask(client, "/api/tags", runs={"theirs": None, "gone": None})["runs"]
    assert tags["tags"]["scalar"] == ["loss/auto", "mean_logit"]
    assert ask(client, "/api/tags", runs={"theirs": tags["digest"]})["runs"] == []
    details = ask(client, "/api/run", run="theirs")
    assert details["without_view"] == {}
    assert details["hyperparameters"]["batch_size"] == 8


def test_only_what_changed_is_sent(tmp_path):
    paths = {name: MINDSPORE.write(tmp_path / name, [(1, 1.0)]) for name in "abc"}
    store = unloaded_store(tmp_path)
    client = create_app(store, ServerSettings(str(tmp_path), "")).test_client()
    assert ask(client, "/api/status")["progress"]["runs_done"] == 0

    def changes(since):
        store.search()
        store.load()
        body = ask(client, "/api/runs", since=since)
        return body["revision"], body["is_complete"], sorted(run["name"] for run in body["runs"])

    revision, *first = changes(0)
    assert first == [True, ["a", "b", "c"]]
    assert changes(revision) == (revision, False, [])
    MINDSPORE.append(paths["b"], [(2, 1.0)])
    revision, *grown = changes(revision)
    assert grown == [False, ["b"]]
    shutil.rmtree(tmp_path / "a")
    assert changes(revision)[1:] == (True, ["b", "c"])


def test_a_run_is_live_until_its_writer_closes(tmp_path, client_for):
    def is_live():
        client = client_for(tmp_path)
        return (
            ask(client, "/api/runs")["runs"][0]["live_until"] > ask(client, "/api/status")["time"]
        )

    with mi.SummaryRecord(tmp_path):
        assert is_live()
    assert not is_live()


def test_non_finite_values(tmp_path, client_for):
    MINDSPORE.write(tmp_path, enumerate([1, math.nan, math.inf, -math.inf, 2]))
    [line] = ask(
        client_for(tmp_path), "/api/scalars/chart", runs=["."], tags=["loss"], smoothing=0.5
    )["lines"]
    assert line["value"] == [1, "NaN", "Infinity", "-Infinity", 2]
    assert line["smoothed"] == [1, "NaN", "Infinity", "-Infinity", pytest.approx(2.5 / 1.5)]
    assert [line["stats"][name] for name in ("min", "max", "non_finite")] == [1, 2, 3]


def test_scalar_figures_and_download(client):
    selection = {"runs": ["theirs"], "tags": ["loss/auto"]}
    [found] = ask(client, "/api/scalars/figures", **selection)["series"]
    assert (found["stats"]["count"], found["stats"]["superseded"]) == (7, 2)
    assert (
        len(ask(client, "/api/scalars/export", **selection, superseded=True).text.splitlines())
        == 10
    )


def test_images(client, mindspore_runs):
    series = {"run": "theirs", "tag": "seen"}
    entries = ask(client, "/api/entries", kind="image", **series)
    answer = ask(client, "/api/image", position=entries["standing"][-1], **series)
    *_, last = mi.open(mindspore_runs).runs["theirs"].images("seen")
    assert (answer.mimetype, answer.data) == ("image/png", last.value[0].data)


def test_tensors(client, mindspore_runs):
    whole = next(mi.open(mindspore_runs).runs["theirs"].tensors("features")).value.values
    body = ask(client, "/api/tensor", position=0, slice="0, 1, :, 2:5", **FEATURES)
    np.testing.assert_array_equal(np.reshape(body["cells"], (8, 3)), whole[0, 1, :, 2:5])
    assert (body["columns"], body["shape"]) == ([2, 3, 4], [8, 2, 8, 8])
    assert body["slice_figures"]["max"] == whole[0, 1, :, 2:5].max()
    assert body["figures"]["mean"] == pytest.approx(whole.mean(dtype=float))
    first = ask(client, "/api/distribution", kind="tensor", **FEATURES)["steps"][0]
    assert sum(first["counts"]) == pytest.approx(whole.size, abs=0.1)


@pytest.mark.parametrize(
    "array", [np.float32(3), np.empty((0, 2, 2)), np.array([True]), np.array([np.nan])]
)
def test_odd_tensors(tmp_path, client_for, array):
    with mi.SummaryRecord(tmp_path) as record:
        record.add_value("tensor", "t", array)
        record.record(0)
    client = client_for(tmp_path)
    assert len(ask(client, "/api/tensor", run=".", tag="t", position=0)["cells"]) == array.size
    assert len(ask(client, "/api/distribution", run=".", tag="t", kind="tensor")["steps"]) == 1


def test_text_is_paged_latest_first(tmp_path, client_for):
    for entries in ([(1, "a"), (2, "b")], [(2, "c"), (3, "d")]):
        with mi.SummaryRecord(tmp_path) as record:
            for step, text in entries:
                record.add_value("text", "t", text)
                record.record(step)
    body = ask(client_for(tmp_path), "/api/texts", run=".", tag="t", skip=1, limit=2)
    assert [(e["text"], e["is_superseded"]) for e in body["entries"]] == [("c", False), ("b", True)]


@pytest.mark.parametrize(
    ("address", "status", "code", "message"),
    [
        ("/api/run", 400, "50540003", "run: Missing"),
        ("/api/run?run=../..", 404, "50545005", "There is no run '../..'"),
        ("/api/runs?since=x", 400, "50540001", "since: Not a valid integer"),
        ("/api/runs?typo=1", 400, "50540002", "typo: Unknown field"),
        ("/api/image?run=theirs&tag=seen&position=99", 404, "50540002", "has no entry 99"),
        ("/api/image?run=theirs&tag=none&position=0", 404, "50540002", "no image series 'none'"),
        (
            "/api/tensor?run=theirs&tag=features&position=0&slice=9,0",
            400,
            "50540002",
            "index 9 is outside",
        ),
        ("/api/nothing", 404, "50545001", "404 Not Found"),
        ("/api/tags", 405, "50545002", "405 Method Not Allowed"),
    ],
)
def test_errors(client, address, status, code, message):
    answer = client.get(address)
    assert (answer.status_code, answer.json["error_code"]) == (status, code)
    assert message in answer.json["error_msg"]


@pytest.mark.parametrize(
    "body",
    [
        "[1]",
        "{",
        '{"runs": [], "tags": [], "low": 2, "high": 1}',
        '{"runs": [], "tags": [], "low": NaN}',
    ],
)
def test_a_bad_body_is_a_client_error(client, body):
    assert (
        client.post("/api/scalars/chart", data=body, content_type="application/json").status_code
        == 400
    )


def test_openapi_describes_every_route(client):
    paths = client.get("/api/openapi.json").json["paths"]
    served = {rule.rule for rule in client.application.url_map.iter_rules()}
    assert set(paths) == served - {"/", "/assets/<name>"}
    assert all(operation["summary"] for path in paths.values() for operation in path.values())


def test_large_integers_reach_the_page_exactly(tmp_path, client_for):
    with mi.SummaryRecord(tmp_path) as record:
        record.add_value("tensor", "t", np.array([5, 2**55 + 6]))
        record.record(0)
    cells = ask(client_for(tmp_path), "/api/tensor", run=".", tag="t", position=0)["cells"]
    assert cells == [5, "36028797018963974"]
