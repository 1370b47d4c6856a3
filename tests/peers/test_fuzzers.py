"""atheris on the readers, and schemathesis on the routes. A find becomes a test of its own."""

import os
import re
import sys

import pytest
from hypothesis import HealthCheck, Phase, given, settings

from mindinsight.server.app import openapi
from tests.server.test_routes import ALL_ROUTES
from tests.support import readers
from tests.support.processes import ROOT, run
from tests.support.samples import write_samples

pytestmark = pytest.mark.acceptance

SECONDS = int(os.environ.get("FUZZ_SECONDS", "40"))
DUMPS = ["dump/ours", "dump/mindspore", "dump/msprobe"]
PAIR = '["dump/ours","dump/ours"]'
# Made-up names end at "not found", so in one pass the requests name things that exist.
NAMES = {
    "/api/profile": ["profiles/trace/trace.json", "profiles/kernels", "profiles/snapshot"],
    "/api/dump": DUMPS,
    "/api/comparison": [PAIR],
    "/api/operators": DUMPS,
}
RUNS = ["runs/ours", "runs/graph", "runs/landscape", "gradients/ours", "explanations/ours"]
KNOWN = {
    "run": [*RUNS, "shaders/ours", "graph/onnx"],
    "train_id": [f"./{name}" for name in RUNS],
    "step": [0, 1, 2],
    "rank": [0],
    "position": [0],
}


@pytest.fixture(scope="module")
def samples(tmp_path_factory):
    write_samples(base := tmp_path_factory.mktemp("samples"))
    return base


@pytest.mark.parametrize("reader", readers.READERS)
def test_a_reader(samples, tmp_path, reader):
    for sample in (samples / reader).iterdir():
        assert readers.read(sample)
    (finds := tmp_path / "finds").mkdir()
    # A child inherits its parent's peak of memory, which libFuzzer would hold against its limit.
    command = [
        "sh",
        "-c",
        '"$@"; exit',
        "sh",
        sys.executable,
        "-m",
        "tests.support.fuzzing_readers",
    ]
    result = run(samples / reader, finds, SECONDS, command=command, cwd=ROOT, errors="replace")
    assert [path.read_text() for path in finds.glob("*/traceback")] == []
    assert result.returncode == 0, result.stderr[-3000:]
    assert int(re.search(r"Done (\d+) runs", result.stderr)[1]) > 100


def with_known_names(value, known):
    """A part of a request, with real values under the names that have some."""
    if isinstance(value, list):
        return [with_known_names(item, known) for item in value]
    if not isinstance(value, dict):
        return value
    return {
        key: known[key][len(ascii(value)) % len(known[key])]
        if key in known
        else with_known_names(item, known)
        for key, item in value.items()
    }


@pytest.fixture(scope="module")
def served(samples, client_for):
    client = client_for(samples)
    found = client.post("/api/tags", json={"runs": dict.fromkeys(RUNS)}).json["runs"]
    tags = {tag for one in found for names in one["tags"].values() for tag in names}
    return client, {**KNOWN, "tag": sorted(tags)}


@pytest.mark.parametrize("route", ALL_ROUTES, ids=lambda route: f"{route.method} {route.path}")
def test_a_route(served, route):
    import schemathesis

    client, known = served
    if names := NAMES.get("/".join(route.path.split("/")[:3])):
        known = {**known, "name": names}
    operation = schemathesis.openapi.from_dict(openapi())[route.path][route.method]
    valid, invalid = (
        operation.as_strategy(generation_mode=one) for one in schemathesis.GenerationMode
    )

    @settings(max_examples=40, phases=[Phase.generate], suppress_health_check=list(HealthCheck))
    @given(valid | invalid)
    def send(case):
        is_query = route.method == "GET"
        drawn = dict(case.query or {}) if is_query else case.body
        for request in (drawn, with_known_names(drawn, known)):
            body = {"json": request} if isinstance(request, (dict, list)) else {"data": b"\xff"}
            sent = {"query_string": request} if is_query else body
            answer = client.open(route.path, method=route.method, **sent)
            assert answer.status_code < 500, (request, answer.text)
            answer.get_data()

    send()
