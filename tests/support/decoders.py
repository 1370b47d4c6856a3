"""What the frameworks' own decoders find in a folder: the answers that ours must match."""

import struct
from collections import defaultdict
from pathlib import Path

from mindspore.train import lineage_pb2, summary_pb2
from tensorboard.backend.event_processing.event_file_loader import EventFileLoader
from tensorboard.compat.tensorflow_stub.pywrap_tensorflow import masked_crc32c
from tensorboard.util.tensor_util import make_ndarray


def payloads(path):
    data, offset = Path(path).read_bytes(), 0
    while offset < len(data):
        length, length_checksum = struct.unpack_from("<QI", data, offset)
        payload = data[offset + 12 : offset + 12 + length]
        assert length_checksum == masked_crc32c(data[offset : offset + 8])
        if length < 5000:  # TensorBoard's checksum is plain Python, and slow.
            assert struct.unpack_from("<I", data, offset + 12 + length) == (masked_crc32c(payload),)
        yield payload
        offset += length + 16


def _strictly(message_class, folder, pattern):
    events = [
        message_class.FromString(payload)
        for path in sorted(Path(folder).glob(pattern))
        for payload in payloads(path)
    ]
    assert all(event.IsInitialized() for event in events)
    return events


def mindspore_events(folder):
    return _strictly(summary_pb2.Event, folder, "*_MS")


def mindspore_lineage(folder, field):
    events = _strictly(lineage_pb2.LineageEvent, folder, "*_lineage")
    return [getattr(event, field) for event in events if event.HasField(field)]


def mindspore_values(folder, field):
    """For each tag, (step, wall time, value) in the order written."""
    found = defaultdict(list)
    for event in mindspore_events(folder):
        for value in event.summary.value:
            if value.HasField(field):
                found[value.tag].append((event.step, event.wall_time, getattr(value, field)))
    return dict(found)


def tensorboard_values(folder, plugin):
    """The same for TensorBoard's files. Its loader turns every kind of value into a tensor."""
    found, plugins = defaultdict(list), {}
    for path in sorted(Path(folder).glob("*tfevents*")):
        for event in EventFileLoader(str(path)).Load():
            for value in event.summary.value:
                if plugins.setdefault(value.tag, value.metadata.plugin_data.plugin_name) == plugin:
                    found[value.tag].append(
                        (event.step, event.wall_time, make_ndarray(value.tensor))
                    )
    return dict(found)
