"""The routes for the run table and the notebook."""

import pytest

from tests.server.test_routes import ALL_ROUTES, ask
from tests.support.events import TENSORBOARD, write_run

WRITES = [(route.method, route.path) for route in ALL_ROUTES if route.writes]


def test_columns_and_a_page_of_rows(sweep, client_for):
    client = client_for(sweep)
    answer = ask(client, "/api/table/columns", where=['optimizer == "Adam"'])
    columns = {column["name"]: column for column in answer["columns"]}
    assert [columns[name]["differs"] for name in ("optimizer", "rate")] == [False, True]
    assert [columns[name]["goal"] for name in ("best:acc", "best:loss")] == ["maximize", "minimize"]
    assert not columns["odd name"]["is_filled"]
    page = ask(client, "/api/table/rows", sort=["-rate"], columns=["rate"], offset=3, limit=5)
    assert page == {
        "total": 5,
        "rows": [{"run": "adam/1", "values": {"rate": 0.001}}, {"run": "bare", "values": {}}],
    }


def test_a_mistake_has_its_place(sweep, client_for):
    answer = client_for(sweep).post("/api/table/rows", json={"where": ["augment", "rate <"]})
    assert (answer.status_code, answer.json["mistake"]) == (
        400,
        {"filter": "rate <", "start": 6, "end": 6},
    )


def test_of_very_many_columns_the_rest_can_be_searched(tmp_path, client_for):
    TENSORBOARD.write(tmp_path, [(1, {f"tag{number}": 1.0 for number in range(1000)})])
    (tmp_path / "hparams.yaml").write_text(f"seed: {2**60 + 1}")
    client = client_for(tmp_path)
    answer = ask(client, "/api/table/columns")
    assert (len(answer["columns"]), answer["total"]) == (2000, 3007)
    assert len(ask(client, "/api/table/columns", search="TAG999")["columns"]) == 3
    [row] = ask(client, "/api/table/rows", columns=["seed"])["rows"]
    assert row["values"] == {"seed": str(2**60 + 1)}  # JavaScript would round the number.


def test_what_one_server_writes_shows_in_another(sweep, client_for):
    writer, reader = client_for(sweep), client_for(sweep, is_read_only=True)
    before = ask(reader, "/api/status")["notebook_revision"]
    assert ask(reader, "/api/table/rows")["total"] == 5
    ask(writer, "/api/notebook/annotate", runs=["bare", "sgd/1"], archived=True, add_tags=["old"])
    ask(writer, "/api/notebook/save-view", name="a", address="/scalars")
    ask(writer, "/api/notebook/save-view", name="a", address="/compare")
    assert ask(reader, "/api/status")["notebook_revision"] != before
    assert ask(reader, "/api/table/rows")["total"] == 3
    assert ask(reader, "/api/notebook")["views"] == [{"name": "a", "address": "/compare"}]
    assert ask(client_for(sweep / "adam"), "/api/notebook")["views"] == []
    assert ask(writer, "/api/notebook/delete-view", name="a")["views"] == []


@pytest.mark.parametrize(
    ("path", "body", "status"),
    [
        ("annotate", {"runs": ["bare", "gone"], "note": "x"}, 404),
        ("annotate", {"runs": ["bare"], "color": "red;background:url(x)"}, 400),
        ("save-view", {"name": "a", "address": "javascript:alert(1)"}, 400),
        ("save-view", {"name": "a", "address": "//elsewhere.example"}, 400),
        ("save-view", {"name": " ", "address": "/"}, 400),
        ("delete-view", {"name": "none"}, 404),
    ],
)
def test_bad_writes_change_nothing(sweep, client_for, path, body, status):
    client = client_for(sweep)
    assert client.post(f"/api/notebook/{path}", json=body).status_code == status
    found = ask(client, "/api/notebook")
    assert (found["annotations"], found["views"]) == ([], [])


@pytest.mark.parametrize(
    ("options", "headers", "is_refused"),
    [
        ({"is_read_only": True}, {}, True),
        ({}, {"Sec-Fetch-Site": "cross-site"}, True),
        ({}, {"Sec-Fetch-Site": "same-site", "Origin": "http://localhost:3000"}, True),
        ({}, {"Origin": "http://localhost:3000"}, True),
        ({}, {"Origin": "null"}, True),
        ({}, {"Origin": "http://localhost"}, False),
        ({}, {"Sec-Fetch-Site": "same-origin", "Origin": "https://proxy.example"}, False),
        ({}, {}, False),
    ],
)
def test_who_may_write(tmp_path, workspace, client_for, options, headers, is_refused):
    write_run(tmp_path, loss=1)
    client = client_for(tmp_path, **options)
    assert len(WRITES) == 9
    for method, path in WRITES:
        status = client.open(path, method=method, json=[], headers=headers).status_code
        assert status == (403 if is_refused else 400)
