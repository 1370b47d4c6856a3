"""Records with right checksums and mutated values reach every decoder, and break no route."""

import random
from pathlib import Path

import numpy as np
import pytest
from tensorboard.util.tensor_util import make_tensor_proto

from tests.server.test_legacy import PREFIX
from tests.server.test_routes import strict_json
from tests.support.decoders import payloads
from tests.support.events import TENSORBOARD, frame, tensorboard_record

STORED = Path(__file__).parents[1] / "formats" / "stored" / "version-1"
ODD_BYTES = [0, 1, 0x7F, 0x80, 0xF0, 0xFF]


def tensorboard_payloads():
    tensors = {
        "histograms": np.array([[0.0, 1, 5], [1, 2, 3]]),
        "images": [b"2", b"2", b"png"],
        "text": [b"a", b"b"],
        "scalars": np.float64(2),
        "": np.ones((2, 2), np.float16),
    }
    records = [
        tensorboard_record(
            tag=f"t{name}",
            tensor=make_tensor_proto(values),
            metadata={"plugin_data": {"plugin_name": name}},
        )
        for name, values in tensors.items()
    ]
    histogram = {"min": 0.5, "max": 2, "sum": 3, "bucket_limit": [1, 2], "bucket": [1, 1]}
    return [record[12:-4] for record in (*records, tensorboard_record(tag="h", histo=histogram))]


def addresses(run, tags):
    yield "/api/run", {"run": run}
    for kind, names in tags.items():
        for tag in names:
            series, old = {"run": run, "tag": tag}, {"train_id": run, "tag": f"{tag}/{kind}"}
            yield from {
                "scalar": [(f"{PREFIX}scalar/metadata", old)],
                "text": [("/api/texts", series)],
                "image": [(f"{PREFIX}image/metadata", old)],
                "histogram": [
                    ("/api/distribution", {**series, "kind": kind}),
                    (f"{PREFIX}histograms", old),
                ],
                "tensor": [
                    ("/api/distribution", {**series, "kind": kind}),
                    ("/api/tensor", {**series, "position": 0}),
                    (f"{PREFIX}tensors", {**old, "detail": "histogram"}),
                ],
            }[kind]


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_no_route_fails(tmp_path, client_for):
    sources = [(TENSORBOARD.path(tmp_path).name, tensorboard_payloads())]
    sources += [(path.name, list(payloads(path))) for path in sorted(STORED.iterdir())]
    chance = random.Random(0)
    for run in range(600):
        name, originals = chance.choice(sources[:1] + sources)
        (tmp_path / str(run)).mkdir()
        with open(tmp_path / str(run) / name, "wb") as file:
            for payload in map(bytearray, originals):
                for _ in range(chance.randrange(1, 4)):
                    start = chance.randrange(len(payload))
                    payload[start : start + 2] = chance.choices([*ODD_BYTES, payload[start]], k=2)
                file.write(frame(bytes(payload)))

    client, asked = client_for(tmp_path), 0
    for found in client.post("/api/tags", json={"runs": dict.fromkeys(map(str, range(600)))}).json[
        "runs"
    ]:
        for path, query in addresses(found["run"], found["tags"]):
            answer = client.get(path, query_string=query)
            assert answer.status_code == 200, (path, query, answer.text)
            strict_json(answer.text)
            asked += 1
    assert asked > 1000
