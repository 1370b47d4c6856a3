"""The routes of the doctor and the report."""

import pytest

import mindinsight as mi
from tests.doctor.test_report import data_of
from tests.server.test_routes import ask
from tests.support.curves import blown_up, falling, spiked, write
from tests.support.processes import eventually


@pytest.fixture
def client(tmp_path, workspace, client_for):
    write(tmp_path / "blown", **blown_up())
    write(tmp_path / "sound", loss=falling())
    write(tmp_path / "nameless", objective=spiked())
    return client_for(tmp_path)


def diagnosis(client, **arguments):
    def complete():
        return (found := ask(client, "/api/doctor", **arguments))["is_complete"] and found

    return eventually(complete)


def claims(client):
    stories = (story for one in diagnosis(client)["accounts"] for story in one["stories"])
    return [claim for story in stories for claim in story["claims"]]


def test_the_page_is_told_what_python_is(client, tmp_path):
    assert claims(client) == [vars(one) for one in mi.diagnose(tmp_path).findings]
    found = diagnosis(client)
    assert (found["count"], found["without_loss"], len(found["accounts"])) == (3, ["nameless"], 1)
    assert [one["run"] for one in diagnosis(client, runs=["sound", "gone"])["accounts"]] == [
        "sound"
    ]


def test_dismissing(client):
    first, *others = every = claims(client)
    ask(client, "/api/doctor/dismiss", run="blown", id=first["id"])
    assert [one["id"] for one in claims(client)] == [one["id"] for one in others]
    ask(client, "/api/doctor/dismiss", run="blown", id=first["id"], is_dismissed=False)
    assert claims(client) == every
    assert client.post("/api/doctor/dismiss", json={"run": "blown", "id": "x"}).status_code == 404


def test_settings_hold_for_python_too(client, tmp_path):
    choices = {"off": ["non-finite"], "limits": {"gradient-growth.factor": 1e6}}
    ask(client, "/api/doctor/save", **choices, tags={"loss": "objective"})
    rules = {one["name"]: one for one in ask(client, "/api/doctor/settings")["rules"]}
    assert rules["non-finite"]["is_on"] is False
    assert rules["gradient-growth"]["limits"] == [{"name": "factor", "value": 1e6, "default": 30}]
    assert [one.run for one in mi.diagnose(tmp_path).findings] == ["nameless"]
    assert client.post("/api/doctor/save", json={"off": ["none"]}).status_code == 400


def test_the_report(client):
    view = {"runs": ["sound"], "charts": [["loss"]], "zoom": [100, 200], "smoothing": 0.5}
    data, file = ask(client, "/api/report", **view), ask(client, "/api/report.html", **view)
    assert file.headers["Content-Disposition"].startswith("attachment")
    assert {**data_of(file.text), "made": 0} == {**data, "made": 0}
    assert (data["zoom"], len(data["charts"][0]["lines"][0]["smoothed"])) == ([100, 200], 600)
