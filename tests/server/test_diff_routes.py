"""The routes for what differs between two runs."""

import numpy as np
import pytest

from tests.server.test_routes import strict_json
from tests.support.events import write_run


@pytest.fixture
def client(tmp_path, client_for):
    golden = np.linspace(2, 1, 6000)
    target = golden * np.where(np.arange(1, 6001) >= 4321, 1.05, 1)
    target[100] = np.inf
    write_run(tmp_path / "base/a", {"seed": 1}, loss=target.tolist())
    write_run(tmp_path / "base/b", {"seed": 2}, loss=golden.tolist())
    (tmp_path / "base/a/train.log").write_text("step 1 loss 2 cost=5\nstep 2 loss 3 cost=6\n")
    (tmp_path / "secret.log").write_text("loss 1")
    return client_for(tmp_path / "base")


def asked(client, target, **more):
    return client.post("/api/diff", json={"target": target, "golden": {"run": "b"}, **more})


def test_figures_are_of_all_points_and_only_some_are_sent(client):
    found = strict_json(asked(client, {"run": "a"}).text)
    [curve] = found["curves"]
    assert (curve["figures"]["count"], curve["figures"]["parting_step"]) == (6000, 101)
    assert len(curve["step"]) < 4000
    assert curve["target"][curve["step"].index(101)] == "Infinity"
    assert [one["name"] for one in found["sections"][0]["changes"]] == ["seed"]
    [zoomed] = asked(client, {"run": "a"}, low=4320, high=4321).json["curves"]
    assert zoomed["relative"][zoomed["step"].index(4321)] == pytest.approx(0.05, 1e-4)


def test_a_runs_files(client):
    choices = client.get("/api/diff/choices?run=a").json
    assert choices == {"tags": ["loss"], "files": ["train.log"], "logs": ["train.log"]}
    log = {"run": "a", "file": "train.log"}
    assert asked(client, log).json["curves"][0]["target"] == [2, 3]
    assert asked(client, {**log, "pattern": r"cost=(\d)"}).json["curves"][0]["target"] == [5, 6]
    assert asked(client, {**log, "pattern": "("}).status_code == 400


def test_only_files_on_offer_are_read(client, tmp_path):
    for file in ("../../secret.log", str(tmp_path / "secret.log")):
        assert asked(client, {"run": "a", "file": file}).status_code == 404
