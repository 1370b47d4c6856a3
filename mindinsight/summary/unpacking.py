"""Unpacking a run into a CSV file and pictures, in the layout of `parse_summary`."""

from __future__ import annotations

from pathlib import Path

from mindinsight.core.text import file_stem
from mindinsight.model.series import Kind, SeriesKey
from mindinsight.store.run import Run
from mindinsight.summary.export import csv_lines, select

_EXTENSIONS = {"image/jpeg": "jpg", "image/gif": "gif"}


def unpack(run: Run, folder: Path) -> tuple[int, int]:
    """Write all points as written, and each step's last picture. Returns how many of each."""
    folder.mkdir(parents=True, exist_ok=True)
    points = pictures = 0
    with open(folder / "scalar.csv", "wb") as table:
        table.write(b"tag,step,wall_time (unit: seconds),value\n")
        for series in select([run], (), superseded=True):
            table.writelines(csv_lines([series.tag], series.points.columns))
            points += len(series.points)
    (folder / "image").mkdir(exist_ok=True)
    for tag in run.tags(Kind.IMAGE):
        key = SeriesKey(Kind.IMAGE, tag)
        latest = {step: at for at, step in enumerate(run.history(key).written.step.tolist())}
        for step, images in zip(latest, run.contents(key, latest.values())):
            for number, image in enumerate(images):
                stem = f"{file_stem(tag)}_{step}" + (f".{number}" if number else "")
                extension = _EXTENSIONS.get(image.media_type, "png")
                (folder / "image" / f"{stem}.{extension}").write_bytes(image.data)
                pictures += 1
    return points, pictures
