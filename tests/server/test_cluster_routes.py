"""The page's routes about jobs, and the timeline of several ranks."""

import pytest

from tests.server.test_routes import ask
from tests.support.jobs import rank_trace
from tests.support.processes import eventually
from tests.support.simulator import Fault, Plan, Simulation
from tests.support.traces import US

PAIR = {"name": "pair", "ranks": [0, 1]}


@pytest.fixture
def client(client_for, tmp_path, workspace):
    Simulation(Plan(2, 2, 2, batches=3, fault=Fault(7, "work", 0.3))).save(tmp_path / "pipeline")
    rank_trace(0, 2, 2000, 3000, steps=3).save(tmp_path / "pair" / "a.json")
    rank_trace(1, 2, 3000, 3000, 11_560_000, steps=3).save(tmp_path / "pair" / "b.json")
    return client_for(tmp_path)


def test_from_the_list_to_each_view(client, workspace):
    job = {"name": "pipeline"}
    listed = ask(client, "/api/profiles")["jobs"]
    assert [(one["name"], len(one["profiles"])) for one in listed] == [("pair", 2), ("pipeline", 8)]
    facts = eventually(lambda: ask(client, "/api/job/open", **job)["facts"])
    assert (facts["profiles"][7], len(facts["views"])) == ("pipeline/rank7.pt.trace.json", 5)
    assert "memory" not in facts["figures"]
    assert ask(client, "/api/job/summary", **job)["stragglers"][0]["rank"] == 7
    heat = ask(client, "/api/job/heat-map", **job, figure="memory", first=7)
    assert (heat["steps"], heat["values"]) == ([7, 8], [[None, None]] * 8)
    assert len(ask(client, "/api/job/clocks", **job)["clocks"]) == 8
    exchanges = ask(client, "/api/job/communication", **job)
    assert (len(exchanges["groups"]), len(exchanges["links"])) == (12, 8)
    assert len(ask(client, "/api/job/stages", **job)["stages"]) == 2
    assert len(ask(client, "/api/job/journeys", **job, step=2)["journeys"]) == 8
    # No rank's detail was imported for any of this.
    assert not [path for path in workspace.rglob("*.index") if path.read_bytes()[:2] == b"PK"]


def test_a_merged_timeline_is_on_one_clock(client):
    layout = ask(client, "/api/profile/tracks", **PAIR)
    streams = [one for one in layout["tracks"] if one["name"].lower() == "stream 9"]
    assert [one["group"][:6] for one in streams] == ["Rank 0", "Rank 1"]
    rows = [one["first_row"] for one in streams]
    view = {"start": 0, "end": layout["span"], "pixels": 1000, "rows": rows}
    first, second = ask(client, "/api/profile/viewport", **PAIR, **view)["rows"]
    assert first["end"] == second["end"] == [(4010 + 4020 * step) * US for step in range(3)]
    assert [late - early for early, late in zip(first["start"], second["start"])] == [1000 * US] * 3
    chosen = ask(client, "/api/profile/slice", **PAIR, id=second["id"][0])
    assert (chosen["start"], chosen["row"]) == (3010 * US, rows[1])
    hit = ask(client, "/api/profile/search", **PAIR, text="allreduce", after=first["id"][0])
    assert (hit["count"], hit["place"], hit["slice"]["id"]) == (6, 1, second["id"][0])
    tallies = ask(client, "/api/profile/range", **PAIR, start=0, end=4020 * US)["tallies"]
    assert {one["name"]: one["total_ns"] for one in tallies}["Rank 1 · gemm"] == 3000 * US


def test_a_rank_that_arrives_later_joins_its_job(client_for, tmp_path, workspace):
    simulation = Simulation(Plan(3))
    for ranks, missing in (([0, 1], [2]), ([2], [])):
        client = client_for(simulation.save(tmp_path, ranks))
        ask(client, "/api/job/summary", name=tmp_path.name)
        assert ask(client, "/api/job/open", name=tmp_path.name)["facts"]["missing"] == missing


@pytest.mark.parametrize(
    ("path", "asked", "text"),
    [
        ("/api/job/summary", {"name": "pare"}, "There is no job 'pare'"),
        ("/api/job/summary", {"name": "pair", "first": 9}, "Its steps are 1 to 3"),
        ("/api/profile/tracks", {"name": "pair", "ranks": [5]}, "pair has no rank 5"),
        ("/api/profile/slice", {**PAIR, "id": 2**40}, "There is no slice"),
    ],
)
def test_what_is_not_there(client, path, asked, text):
    answer = client.get(path, query_string=asked)
    assert (answer.status_code, text in answer.text) == (404, True), answer.text
