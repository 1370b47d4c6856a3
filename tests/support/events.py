"""Making event files with the frameworks' own classes, so that no test relies on our writer."""

import struct
from pathlib import Path

from mindspore.train import summary_pb2 as mindspore_pb
from tensorboard.compat.proto import event_pb2, summary_pb2
from tensorboard.compat.tensorflow_stub.pywrap_tensorflow import masked_crc32c
from tensorboard.plugins.hparams.summary_v2 import hparams_pb

from mindinsight.store.store import unloaded_store

EPOCH = 1_700_000_000


def frame(payload):
    length = struct.pack("<Q", len(payload))
    checksums = [struct.pack("<I", masked_crc32c(part)) for part in (length, payload)]
    return length + checksums[0] + payload + checksums[1]


class Format:
    """One of the two formats. `record` gives bytes; `write` and `append` go to a file."""

    def __init__(self, name, pattern):
        self.name, self._pattern = name, pattern

    def __repr__(self):
        return self.name

    def path(self, folder, created=0):
        Path(folder).mkdir(parents=True, exist_ok=True)
        return Path(folder) / self._pattern.format(EPOCH + created)

    def record(self, step, values, wall_time=None):
        """`values` is a number, for the tag `loss`, or a dictionary by tag."""
        values = values if isinstance(values, dict) else {"loss": values}
        wall_time = EPOCH + step % 10**6 if wall_time is None else wall_time
        if self is TENSORBOARD:
            event = event_pb2.Event(wall_time=wall_time, step=step)
            for tag, value in values.items():
                event.summary.value.add(tag=tag, simple_value=value)
        else:
            event = mindspore_pb.Event(wall_time=wall_time, step=step)
            for tag, value in values.items():
                event.summary.value.add(tag=tag, scalar_value=value)
        return frame(event.SerializeToString())

    def records(self, points):
        return b"".join(self.record(*point) for point in points)

    def write(self, folder, points, created=0):
        path = self.path(folder, created)
        path.write_bytes(self.records(points))
        return path

    def append(self, path, points):
        with open(path, "ab") as file:
            file.write(self.records(points))


MINDSPORE = Format("mindspore", "events.out.events.summary.{}.0.host_MS")
TENSORBOARD = Format("tensorboard", "events.out.tfevents.{}.host")


def tensorboard_record(step=0, **fields):
    """A record with any TensorBoard value, given as the fields of `Summary.Value`."""
    summary = summary_pb2.Summary(value=[summary_pb2.Summary.Value(**fields)])
    return frame(event_pb2.Event(wall_time=EPOCH, step=step, summary=summary).SerializeToString())


def restart_marker(step):
    event = event_pb2.Event(wall_time=EPOCH, step=step, session_log={"status": "START"})
    return frame(event.SerializeToString())


def pairs(points):
    return list(zip(points.step.tolist(), points.value.tolist()))


def stored(folder):
    """The run in a folder, as the analyses see it."""
    store = unloaded_store(folder)
    store.load()
    return store.run(".")


def write_run(folder, settings=None, **scalars):
    """A TensorBoard run with HParams. Each scalar is one value, or a list of them from step 1."""
    start = hparams_pb(settings or {}, start_time_secs=EPOCH)
    head = frame(event_pb2.Event(wall_time=EPOCH, summary=start).SerializeToString())
    series = {tag: v if isinstance(v, list) else [v] for tag, v in scalars.items()}
    points = [(i + 1, {tag: v}) for tag, values in series.items() for i, v in enumerate(values)]
    TENSORBOARD.path(folder).write_bytes((head if settings else b"") + TENSORBOARD.records(points))
