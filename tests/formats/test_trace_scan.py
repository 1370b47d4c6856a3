"""The C scanner of traces gives what msgspec does, or else gives up."""

import gzip
import json
import random

import msgspec
import pytest

from mindinsight.formats.profiles.chrome_events import EventDecoder, compiled_scan
from tests.support.fuzzing import trace_text


def outcome(decode, text):
    try:
        events = decode(text)
    except (msgspec.DecodeError, UnicodeError):
        return None
    heads = [events.heads[place] for place in events.head]
    columns = (column.tolist() for column in (events.start, events.duration, events.link))
    return heads, *columns, list(map(events.text_of, range(len(heads))))


def test_both_agree_on_whole_and_damaged_lists():
    scan, chance, taken = compiled_scan(), random.Random(0), 0
    fast, reference = EventDecoder(scan), EventDecoder(None)
    for _ in range(30_000):
        text = trace_text(chance)
        taken += scan(text, ()) is not None
        assert outcome(fast, text) == outcome(reference, text), text
    assert 5000 < taken < 25_000


@pytest.mark.parametrize(
    ("time", "nanoseconds"),
    [
        ('"1715000000000000.130"', 1715000000000000130),
        ("1.2599999", 1260),
        ("0.0005", 0),
        ("0.0015", 2),
        ("1e-1", 100),
        ("-2", -2000),
    ],
)
@pytest.mark.parametrize("scan", [compiled_scan(), None], ids=["C", "msgspec"])
def test_times_are_exact(scan, time, nanoseconds):
    events = EventDecoder(scan)(f'[{{"ph": "X", "ts": {time}}}]'.encode())
    assert events.start.tolist() == [nanoseconds]


@pytest.mark.parametrize(
    "pattern",
    ["kineto/sampled-2rank/*0.json.gz", "ascend-pt/text-level1*/rank0*/*/trace_view.json"],
)
def test_it_takes_real_traces(shared_data, pattern):
    [path] = shared_data.glob(pattern)
    text = path.read_bytes()
    if path.suffix == ".gz":
        text = json.dumps(json.loads(gzip.decompress(text))["traceEvents"]).encode()
    assert compiled_scan()(text.strip(), ()) is not None
    assert outcome(EventDecoder(compiled_scan()), text) == outcome(EventDecoder(None), text)
