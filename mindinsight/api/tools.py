"""The tuner and the hardware monitor, from Python."""

from __future__ import annotations

import os

from mindinsight.lineage.studies import Study
from mindinsight.model.hardware import Hardware
from mindinsight.monitor.sampler import Sampler
from mindinsight.tuner.config import read_config
from mindinsight.tuner.search import Options, search


def tune(
    config: str | os.PathLike[str],
    iterations: int = 1,
    *,
    parallel: int = 1,
    keep_going: bool = False,
    seed: int | None = None,
    workspace: str | os.PathLike[str] | None = None,
) -> Study:
    """Do what `mindoptimizer` does, without printing. A trial that fails raises nothing."""
    return search(read_config(config), Options(iterations, parallel, keep_going, seed, workspace))


def hardware(seconds: float = 1) -> Hardware:
    """This machine's load over the next seconds."""
    return Sampler(".").look(seconds)
