"""PyTorch's `add_hparams` writes into a folder below the curves, which it names by the time."""

from __future__ import annotations

import bisect
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from mindinsight.formats.event_names import Dialect, creation_order

if TYPE_CHECKING:
    from mindinsight.store.discovery import EventFile

_TIME_STAMP = re.compile(r"\d{10}\.\d{1,7}")
_HEADER_BYTES = 100
"""A TensorBoard file that holds only its header is no larger."""


def join_hparams_folders(runs: dict[str, tuple[str, dict[str, EventFile]]]) -> None:
    """Where such folders describe the trainings above them, make their files those trainings'.

    `runs` has each folder's path and files, by its name. A script that calls `add_hparams` several
    times tries several settings, so its folders stay runs of their own.
    """
    below: dict[str, list[str]] = defaultdict(list)
    for name, (_, files) in runs.items():
        parent, _, stamp = name.rpartition("/")
        is_tensorboard = (file.name.dialect is Dialect.TENSORBOARD for file in files.values())
        if _TIME_STAMP.fullmatch(stamp) and all(is_tensorboard):
            below[parent or "."].append(name)
    for parent, names in below.items():
        if parent not in runs or any(name in below for name in names):
            continue
        files = runs[parent][1]
        if len(names) == 1 or _is_one_for_each_launch(files, [runs[name][1] for name in names]):
            for name in names:
                stamp = name.rpartition("/")[2]
                files.update({f"{stamp}/{n}": file for n, file in runs.pop(name)[1].items()})


def _is_one_for_each_launch(
    files: Mapping[str, EventFile], folders: Sequence[Mapping[str, EventFile]]
) -> bool:
    launches = {
        name: file for name, file in files.items() if file.name.dialect is Dialect.TENSORBOARD
    }
    if all(file.size <= _HEADER_BYTES for file in launches.values()):
        return False  # There are no curves to describe.
    starts = sorted(map(creation_order, launches))
    owners = {bisect.bisect_right(starts, min(map(creation_order, folder))) for folder in folders}
    return len(owners) == len(folders) and 0 not in owners
