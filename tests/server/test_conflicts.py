"""A write that states what it has read replaces nothing else. Other writes work as they did."""

import pytest

from mindinsight.core.settings import ServerSettings
from mindinsight.server.app import create_app
from mindinsight.store.store import unloaded_store
from tests.server.test_routes import ask
from tests.store.test_training_identity import train
from tests.support.events import TENSORBOARD
from tests.support.trainings_in_a_folder import set_trainings

ANNOTATE = "/api/notebook/annotate"
pytestmark = pytest.mark.usefixtures("workspace")


def client_of(store):
    settings = ServerSettings(str(store.base_dir), str(store.cache.workspace))
    return create_app(store, settings).test_client()


def notes_in(answer):
    return {annotation["run"]: annotation["note"] for annotation in answer["annotations"]}


def test_a_note_that_was_changed_elsewhere_is_not_replaced(sweep, client_for):
    first, second = client_for(sweep), client_for(sweep)
    write = {"runs": ["bare"], "expected": {"note": ""}}
    ask(first, ANNOTATE, **write, note="first")
    ask(first, ANNOTATE, **write, note="first")  # A retry whose first answer was lost.
    refusal = second.post(ANNOTATE, json={**write, "note": "second"})
    assert (refusal.status_code, refusal.json["stored"]) == (409, {"note": "first"})
    answer = ask(second, ANNOTATE, runs=["bare"], label="other field", expected={"label": ""})
    assert notes_in(answer) == {"bare": "first"}
    assert notes_in(ask(second, ANNOTATE, runs=["bare"], note="forced")) == {"bare": "forced"}


def test_a_view_that_was_changed_elsewhere_is_neither_replaced_nor_deleted(sweep, client_for):
    client = client_for(sweep)
    ask(client, "/api/notebook/save-view", name="a", address="/scalars", expected_address="")
    for path, change in (
        ("save-view", {"address": "/compare", "expected_address": ""}),
        ("delete-view", {"expected_address": "/compare"}),
    ):
        assert client.post(f"/api/notebook/{path}", json={"name": "a", **change}).status_code == 409
    assert ask(client, "/api/notebook")["views"] == [{"name": "a", "address": "/scalars"}]


@pytest.mark.parametrize(
    ("read", "save", "first", "second"),
    [
        ("watchpoints", "watchpoints/save", {"watchpoints": []}, {"watchpoints": None}),
        ("doctor/settings", "doctor/save", {"off": ["plateau"]}, {"tags": {"loss": "acc"}}),
    ],
)
def test_whole_documents(sweep, client_for, read, save, first, second):
    client, read, save = client_for(sweep), f"/api/{read}", f"/api/{save}"
    version = ask(client, read)["version"]
    ask(client, ANNOTATE, runs=["bare"], note="Another write is no conflict.")
    saved = ask(client, save, **first, expected_version=version)
    assert client.post(save, json={**second, "expected_version": version}).status_code == 409
    assert ask(client, read) == saved
    assert ask(client, save, **second) != saved


def test_a_write_finds_its_training_after_the_name_has_passed(tmp_path):
    first = train(tmp_path / "run", losses=[])
    store = set_trainings(unloaded_store(tmp_path), {"run": [first]})
    client = client_of(store)
    write = {"runs": ["run"], "training_ids": [ask(client, "/api/notebook")["training_ids"]["run"]]}

    TENSORBOARD.append(first, [(1, 3.0)])
    second = train(tmp_path / "run", 100)
    set_trainings(store, {"run@1": [first], "run": [second]})
    answer = ask(client, ANNOTATE, **write, note="for the first")
    assert (answer["runs"], notes_in(answer)) == (["run@1"], {"run@1": "for the first"})

    set_trainings(store, {"run": [second]})
    assert client.post(ANNOTATE, json={**write, "note": "late"}).status_code == 404
    assert client.post(ANNOTATE, json={**write, "training_ids": []}).status_code == 400
    assert notes_in(ask(client, "/api/notebook")) == {}


def test_a_write_to_a_server_that_has_just_started(tmp_path, client_for):
    train(tmp_path / "run")
    training_id = ask(client_for(tmp_path), "/api/notebook")["training_ids"]["run"]
    restarted = client_of(unloaded_store(tmp_path))
    answer = ask(restarted, ANNOTATE, runs=["run"], training_ids=[training_id], note="a draft")
    assert notes_in(answer) == {"run": "a draft"}
