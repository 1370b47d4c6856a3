"""Writing a log and its pictures, laid out as MindSpore XAI does."""

from __future__ import annotations

import json
import re
import socket
import time
from collections.abc import Mapping
from itertools import count
from pathlib import Path

from PIL import Image

from mindinsight.core.text import file_stem
from mindinsight.explainer import pictures
from mindinsight.model.series import Array

_SAMPLES_A_FOLDER, _QUALITY = 1000, 95


class LogWriter:
    """A sample's pictures are written before its record, so a reader never misses one."""

    def __init__(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        for second in count(int(time.time())):
            try:
                (folder / f"_explain_{second}").mkdir()
                break
            except FileExistsError:
                continue
        host = re.sub(r"[^\w.-]", "_", socket.gethostname())
        self._folder, self._pictures = folder, f"_explain_{second}"
        self.path = folder / f"events.out.events.summary.{second}.0.{host}_explain"

    def append(self, records: bytes) -> None:
        with open(self.path, "ab") as file:
            file.write(records)

    def image(self, sample: int, image: Array) -> str:
        return self._save("origin_images", sample, "", pictures.picture(image))

    def saliency(self, sample: int, method: str, label: int, saliency: Array) -> str:
        picture = Image.fromarray(pictures.heat_levels(saliency))
        return self._save(f"heatmap/{file_stem(method)}", sample, f"_{label}", picture)

    def manifest(self, contents: Mapping[str, bool]) -> None:
        (self._folder / self._pictures / "manifest.json").write_text(json.dumps(contents))

    def _save(self, kind: str, sample: int, suffix: str, picture: Image.Image) -> str:
        name = f"{self._pictures}/{kind}/{sample - sample % _SAMPLES_A_FOLDER}/{sample}{suffix}.jpg"
        (path := self._folder / name).parent.mkdir(parents=True, exist_ok=True)
        picture.save(path, quality=_QUALITY, subsampling=0)
        return name
