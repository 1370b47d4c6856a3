"""The losses that are known so far, on disk, so that an interrupted landscape can go on."""

from __future__ import annotations

import hashlib
from pathlib import Path

import numpy as np

from mindinsight.model.landscape import Plane
from mindinsight.model.series import Array

_VERSION = b"mindinsight landscape journal 1"
_ENTRY = np.dtype([("key", "<i8"), ("loss", "<f8")])
_CENTRE = -1


class Journal:
    """Its name comes from the plane and the points. If the loss at the centre is not what it
    was, the data or the loss has changed, and it begins anew.
    """

    def __init__(self, folder: Path, plane: Plane, points: Array, centre_loss: float) -> None:
        digest = hashlib.sha256(_VERSION + points.tobytes())
        for name, centre in plane.centre.items():
            for values in (centre, plane.first[name], plane.second[name]):
                digest.update(values.tobytes())
        folder.mkdir(parents=True, exist_ok=True)
        self.path = folder / f"landscape-{digest.hexdigest()[:16]}.partial"
        content = self.path.read_bytes() if self.path.exists() else b""
        entries = np.frombuffer(content, _ENTRY, len(content) // _ENTRY.itemsize)
        known: dict[int, float] = dict(entries.tolist())
        if not np.isclose(known.pop(_CENTRE, np.nan), centre_loss, rtol=1e-5, atol=0):
            known = {}
        self.known = {key: loss for key, loss in known.items() if 0 <= key < len(points)}
        self.path.write_bytes(
            np.array([(_CENTRE, centre_loss), *self.known.items()], _ENTRY).tobytes()
        )

    def add(self, key: int, loss: float) -> None:
        with open(self.path, "ab") as file:
            file.write(np.array([(key, loss)], _ENTRY).tobytes())
