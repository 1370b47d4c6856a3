"""Seeded event files, written with NumPy so that a hundred million records take a minute.

Each point is a record of its own, as TensorBoard's writers make them. Folders are kept in
.work/bench for the next run.
"""

from __future__ import annotations

import io
import shutil
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from tensorboard.compat.proto import event_pb2
from tensorboard.plugins.hparams.summary_v2 import hparams_pb

from mindinsight.formats.records import frame

FOLDER = Path(__file__).resolve().parents[1] / ".work" / "bench"
EPOCH = 1_700_000_000
SPIKE = 1000.0
SWEEP_STEPS = 10
FILE_NAMES = {
    "tensorboard": f"events.out.tfevents.{EPOCH}.host",
    "mindspore": f"events.out.events.summary.{EPOCH}.0.host_MS",
}
_SCALAR_KEYS = {"tensorboard": 0x15, "mindspore": 0x1D}
_RECORDS_AT_ONCE = 1 << 16

Bytes = NDArray[np.uint8]


def tag_names(count: int) -> list[str]:
    """Names of one length, a hundred to a group."""
    groups = len(str((count - 1) // 100))
    return [f"g{tag // 100:0{groups}}/tag{tag % 100:02}" for tag in range(count)]


def _masked_crc(rows: Bytes) -> Bytes:
    table = np.arange(256, dtype=np.uint32)
    for _ in range(8):
        table = (table >> 1) ^ (np.uint32(0x82F63B78) * (table & 1))
    crc = np.full(len(rows), 0xFFFFFFFF, np.uint32)
    for column in np.ascontiguousarray(rows.T):
        crc = table.take(crc.astype(np.uint8) ^ column) ^ (crc >> 8)
    return _raw(((~crc >> 15) | (~crc << 17)) + np.uint32(0xA282EAD8), "<u4")


def _raw(values: NDArray[Any], dtype: str) -> Bytes:
    return values.astype(dtype).view(np.uint8).reshape(len(values), -1)


def records(
    dialect: str,
    tags: Sequence[str],
    steps: NDArray[Any],
    values: NDArray[Any],
    times: NDArray[Any] | None = None,
) -> bytes:
    """A record for each of the rising steps and each tag. `values` has a row for each step."""
    times = EPOCH + steps / 10 if times is None else times
    names = np.frombuffer("".join(tags).encode(), np.uint8).reshape(len(tags), -1)
    length, parts = names.shape[1], []
    widths = 1 + np.searchsorted(128 ** np.arange(1, 9), steps, "right")
    for width in np.unique(widths):
        step = np.repeat(steps[widths == width], len(tags))
        varint = (step[:, None] >> 7 * np.arange(width) & 0x7F).astype(np.uint8)
        varint[:, :-1] |= 0x80
        fields = [
            *([0x09], _raw(np.repeat(times[widths == width], len(tags)), "<f8"), [0x10], varint),
            [0x2A, length + 9, 0x0A, length + 7, 0x0A, length],
            np.tile(names, (len(step) // len(tags), 1)),
            *([_SCALAR_KEYS[dialect]], _raw(values[widths == width].ravel(), "<f4")),
        ]
        payloads = _side_by_side(fields, len(step))
        header = list(frame(payloads[0].tobytes())[:12])
        parts.append(_side_by_side([header, payloads, _masked_crc(payloads)], len(step)).tobytes())
    return b"".join(parts)


def _side_by_side(fields: list[Any], count: int) -> Bytes:
    arrays = [np.asarray(field, np.uint8) for field in fields]
    return np.hstack([np.broadcast_to(array, (count, array.shape[-1])) for array in arrays])


def _kept(name: str, write: Callable[[Path], None]) -> Path:
    folder, scratch = FOLDER / name, FOLDER / "unfinished"
    if not folder.exists():
        shutil.rmtree(scratch, ignore_errors=True)
        write(scratch)
        scratch.rename(folder)
    return folder


def run_names(count: int) -> list[str]:
    return [f"run{run}" for run in range(count)]


def write_scalars(folder: Path, dialect: str, runs: int, tags: int, steps: int) -> None:
    """Noisy falling curves. The first tag of each run has one spike."""
    names, stride = tag_names(tags), max(_RECORDS_AT_ONCE // tags, 1)
    for seed, run in enumerate(run_names(runs)):
        random = np.random.default_rng(seed)
        spike = random.integers(steps // 10, steps - steps // 10)
        (folder / run).mkdir(parents=True)
        with open(folder / run / FILE_NAMES[dialect], "wb") as file:
            for start in range(0, steps, stride):
                step = np.arange(start, min(start + stride, steps))
                values = np.exp(-3 * step / steps)[:, None] + random.normal(
                    0, 0.05, (len(step), tags)
                )
                values[step == spike, 0] = SPIKE
                file.write(records(dialect, names, step, values))


def scalars(dialect: str, runs: int, tags: int, steps: int) -> Path:
    name = f"{dialect}-{runs}x{tags}x{steps}"
    return _kept(name, lambda folder: write_scalars(folder, dialect, runs, tags, steps))


def parameter_names(count: int) -> list[str]:
    return ["optimizer", *(f"p{number}" for number in range(1, count))]


def sweep(runs: int, parameters: int, metrics: int) -> Path:
    """Runs with TensorBoard's HParams: one word, and otherwise numbers from 0 to 1."""

    def write(folder: Path) -> None:
        random, steps = np.random.default_rng(0), np.arange(SWEEP_STEPS)
        for run in run_names(runs):
            values = [str(random.choice(["Adam", "SGD"])), *random.random(parameters - 1).tolist()]
            start = hparams_pb(
                dict(zip(parameter_names(parameters), values)), start_time_secs=EPOCH
            )
            head = frame(event_pb2.Event(wall_time=EPOCH, summary=start).SerializeToString())
            curves = random.random((SWEEP_STEPS, metrics)) + values[1]
            (folder / run).mkdir(parents=True)
            path = folder / run / FILE_NAMES["tensorboard"]
            path.write_bytes(head + records("tensorboard", tag_names(metrics), steps, curves))

    return _kept(f"sweep-{runs}x{parameters}x{metrics}", write)


def images(count: int) -> Path:
    """One run with a megabyte of noise as a PNG at each step."""

    def write(folder: Path) -> None:
        png = io.BytesIO()
        noise = np.random.default_rng(0).integers(0, 256, (577, 577, 3), np.uint8)
        Image.fromarray(noise).save(png, "PNG")
        image = {
            "height": 577,
            "width": 577,
            "colorspace": 3,
            "encoded_image_string": png.getvalue(),
        }
        (folder / "run0").mkdir(parents=True)
        with open(folder / "run0" / FILE_NAMES["tensorboard"], "wb") as file:
            for step in range(count):
                summary = {"value": [{"tag": "noise", "image": image}]}
                event = event_pb2.Event(wall_time=EPOCH + step, step=step, summary=summary)
                file.write(frame(event.SerializeToString()))

    return _kept(f"images-{count}", write)


def warm(folder: Path) -> Path:
    """Read a folder once, so that neither tool pays for the disk."""
    for path in folder.glob("*/events*"):
        read_through(path)
    return folder


def read_through(path: Path) -> None:
    buffer = bytearray(1 << 20)
    with open(path, "rb", buffering=0) as file:
        while file.readinto(buffer):
            pass
