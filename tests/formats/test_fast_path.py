"""The compiled scanner and protobuf agree, whatever the bytes."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from tensorboard.compat.proto import event_pb2

from mindinsight.formats.event_names import Dialect
from mindinsight.formats.event_scan import compiled_scanner
from tests.support.decoders import payloads
from tests.support.events import MINDSPORE, TENSORBOARD, frame, restart_marker, tensorboard_record
from tests.support.scans import scanned

DIALECTS = {MINDSPORE: Dialect.MINDSPORE, TENSORBOARD: Dialect.TENSORBOARD}

steps = st.integers(-(2**63), 2**63 - 1) | st.integers(0, 300)
numbers = st.floats(width=32)
tags = st.sampled_from(["loss", "a", "", "损失", "x" * 200]) | st.text(max_size=3)


def as_tensor(step, tag, value, plugin):
    tensor = {"dtype": "DT_FLOAT", "tensor_shape": {}, "float_val": [value]}
    metadata = plugin and {"plugin_data": {"plugin_name": plugin}}
    return tensorboard_record(step, tag=tag, tensor=tensor, metadata=metadata)


def records(fmt):
    plain = st.builds(fmt.record, steps, st.dictionaries(tags, numbers, max_size=3), st.floats())
    tensors = st.builds(as_tensor, steps, tags, numbers, st.sampled_from(["scalars", "text", None]))
    return st.one_of(plain, plain, tensors, st.builds(restart_marker, steps))


@st.composite
def mutated(draw, source):
    data = bytearray(draw(source))
    for _ in range(draw(st.integers(1, 3))):
        start = draw(st.integers(0, len(data)))
        data[start : start + draw(st.integers(0, 2))] = draw(st.binary(max_size=2))
    return bytes(data)


def files(fmt):
    # A mutated payload gets right checksums, so that it reaches the parsers.
    reframed = mutated(records(fmt).map(lambda record: record[12:-4])).map(frame)
    parts = st.one_of(records(fmt), reframed, mutated(records(fmt)), st.just(bytes(20)))
    return st.lists(parts, max_size=12).map(b"".join)


@settings(max_examples=300)
@given(data=st.data(), window=st.sampled_from([16, 100, 1 << 19]))
def test_both_paths_agree(fmt, data, window):
    content = data.draw(files(fmt))
    assert scanned(content, DIALECTS[fmt], True, window) == scanned(content, DIALECTS[fmt], False)


def test_both_paths_agree_across_batches_and_many_tags(fmt, monkeypatch):
    monkeypatch.setattr("mindinsight.formats.event_scan.BATCH_BYTES", 5000)
    content = fmt.records((step, {f"tag{step % 700}": step}) for step in range(2000))
    compiled = scanned(content, DIALECTS[fmt], True, window=999)
    assert len(compiled[0]) == 700
    assert compiled == scanned(content, DIALECTS[fmt], False)


@pytest.mark.parametrize(
    ("dialect", "record"),
    [
        (Dialect.MINDSPORE, MINDSPORE.record(-1, {"a": 1, "b": 2})),
        (Dialect.TENSORBOARD, TENSORBOARD.record(0, 1.0)),
        (Dialect.TENSORBOARD, as_tensor(5, "a", 1.0, "scalars")),
    ],
)
def test_the_scanner_really_takes_common_records(dialect, record):
    assert compiled_scanner(dialect).scan(record * 3, 0, 0) == 3 * len(record)


def test_the_scanner_takes_the_scalars_of_real_keras(shared_data):
    [path] = (shared_data / "tfevents" / "keras-2021" / "validation").iterdir()
    found = [frame(p) for p in payloads(path) if event_pb2.Event.FromString(p).HasField("summary")]
    assert found
    assert [compiled_scanner(Dialect.TENSORBOARD).scan(r, 0, 0) for r in found] == list(
        map(len, found)
    )
