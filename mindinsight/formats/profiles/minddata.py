"""What MindSpore's dataset engine records of itself: queues, waits and the CPU's load."""

import json
from collections import defaultdict
from pathlib import Path
from statistics import fmean
from typing import Optional

import msgspec

from mindinsight.formats.profiles.recording import Recording
from mindinsight.formats.text_files import document
from mindinsight.formats.text_tables import Row, each_line, each_row
from mindinsight.formats.times import MICROSECOND, MILLISECOND, nanoseconds
from mindinsight.model.trace import Curve, DatasetOperator

_TIMES = {"0": "Fetching", "1": "Pushing", "2": "Batch"}
_QUEUES = "operator_queues"


class _Queue(msgspec.Struct):
    length: float = 0
    size: list[float] = []


class _Load(msgspec.Struct):
    user_utilization: list[float] = []
    sys_utilization: list[float] = []
    io_utilization: list[float] = []
    output_queue: _Queue = msgspec.field(default_factory=_Queue)

    @property
    def total(self) -> list[float]:
        return [user + system for user, system in zip(self.user_utilization, self.sys_utilization)]


class _Operator(msgspec.Struct):
    op_id: int
    op_type: str = ""
    num_workers: int = 1
    children: Optional[list[int]] = None
    metrics: Optional[_Load] = None


class _Samples(msgspec.Struct):
    op_info: list[_Operator] = []
    sampling_interval: float = 0
    device_info: Optional[_Load] = None
    process_info: Optional[_Load] = None
    time_stamp: list[float] = []


def _sampled(chart: str, name: str, values: list[float], interval_ms: float) -> Curve:
    return Curve(chart, name, [n * (interval_ms or 1) / 1000 for n in range(len(values))], values)


def _add_operator(
    recording: Recording, operator: DatasetOperator, queue: _Queue, interval_ms: float
) -> None:
    operator.type = operator.type.removesuffix("Op")
    operator.fill = [min(size / queue.length, 1) for size in queue.size if queue.length > 0]
    recording.pipeline.operators.append(operator)
    if operator.fill:
        name, percent = f"{operator.type} {operator.id}", [100 * one for one in operator.fill]
        recording.pipeline.curves.append(_sampled(_QUEUES, name, percent, interval_ms))


def read_pipeline(path: Path, recording: Recording) -> None:
    with recording.problems.reading(path):
        samples = document(path, _Samples)
        for one in samples.op_info:
            operator = DatasetOperator(one.op_id, one.op_type, one.num_workers, one.children or [])
            queue = (one.metrics or _Load()).output_queue
            _add_operator(recording, operator, queue, samples.sampling_interval)


def read_pipeline_table(path: Path, recording: Recording) -> None:
    def take(row: Row) -> None:
        try:
            sizes = msgspec.convert(json.loads(row.text("output_queue_size") or "[]"), list[float])
            children = msgspec.convert(json.loads(row.text("children_id") or "[]"), list[int])
        except msgspec.ValidationError as error:
            raise ValueError(error) from None
        number, workers = row.integer("op_id") or 0, row.integer("num_workers") or 1
        operator = DatasetOperator(number, row.text("op_type"), workers, children)
        queue = _Queue(row.number("output_queue_length") or 0, sizes)
        _add_operator(recording, operator, queue, row.number("sample_interval") or 0)

    each_row(path, recording.problems, ["op_id"], take)


def read_load(path: Path, recording: Recording) -> None:
    """After the operators, to which it adds their share of the CPU."""
    with recording.problems.reading(path):
        samples = document(path, _Samples)
        machine, process = samples.device_info or _Load(), samples.process_info or _Load()
        loads = {"Machine": machine.total, "Process": process.total, "I/O": machine.io_utilization}
        operators = {operator.id: operator for operator in recording.pipeline.operators}
        for one in samples.op_info:
            if one.op_id in operators and one.metrics and one.metrics.total:
                operator = operators[one.op_id]
                operator.cpu_percent = fmean(one.metrics.total)
                loads[f"{operator.type} {operator.id}"] = one.metrics.total
        recording.pipeline.curves += [
            _sampled("cpu", name, load, samples.sampling_interval)
            for name, load in loads.items()
            if load
        ]
        _set_times(recording.pipeline.curves, samples.time_stamp)


def _set_times(curves: list[Curve], stamps_ms: list[float]) -> None:
    """The sampler falls far behind its interval, and only this file has its true times.

    It also pads some series with zeros.
    """
    times = [(stamp - stamps_ms[0]) / 1000 for stamp in stamps_ms]
    for curve in curves if times else ():
        if curve.chart == "cpu" or (curve.chart == _QUEUES and len(curve.y) <= len(times) + 1):
            curve.y = curve.y[: len(times)]
            curve.x = times[: len(curve.y)]


def read_batches(path: Path, recording: Recording) -> None:
    """The host's queue. Each line is a time or a size, its sort, the batch, and the value."""
    points: dict[tuple[str, str], list[tuple[float, float]]] = defaultdict(list)

    def take(line: str) -> None:
        is_size, sort, batch, value = line.split()[:4]
        if is_size == "1":
            fill = 100 * int(value) / max(int(sort), 1)
            points["batch_queues", "Host queue"].append((int(batch), fill))
        elif sort in _TIMES:
            milliseconds = nanoseconds(value, MILLISECOND) / MILLISECOND
            points["batch_times", _TIMES[sort]].append((int(batch), milliseconds))

    each_line(path, recording.problems, take)
    _add_curves(recording, points)
    # A sending thread waits beside the training. Only an iterator makes the training itself wait.
    if path.name.startswith("dataset_iterator") and (waits := points[("batch_times", "Fetching")]):
        recording.pipeline.wait_ns = round(fmean(wait for _, wait in waits) * MILLISECOND)


def read_get_next(path: Path, recording: Recording) -> None:
    """The device's queue: each `GetNext` with its start, its end and the batches in stock."""
    unit = 1 if "getnext" in path.name else MICROSECOND
    waits: list[tuple[float, float]] = []
    sizes: list[tuple[float, float]] = []

    def take(line: str) -> None:
        name, *values = line.split()
        if name.startswith("GetNext"):
            wait = nanoseconds(values[1], unit) - nanoseconds(values[0], unit)
            sizes.extend((len(waits) + 1, int(size)) for size in values[2:3])
            waits.append((len(waits) + 1, wait / MILLISECOND))

    each_line(path, recording.problems, take)
    curves = {("batch_times", "GetNext"): waits, ("device_queue", "Device queue"): sizes}
    _add_curves(recording, curves)
    if waits:
        recording.pipeline.wait_ns = round(fmean(wait for _, wait in waits) * MILLISECOND)


def _add_curves(
    recording: Recording, points: dict[tuple[str, str], list[tuple[float, float]]]
) -> None:
    for (chart, name), own in points.items():
        if own:
            x, y = zip(*sorted(own))
            recording.pipeline.curves.append(Curve(chart, name, list(x), list(y)))
