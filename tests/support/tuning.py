"""Studies for the tests of the tuner, and the standard functions that tuners are judged by."""

import math
import shlex
import sys

import yaml

OPTIMIZER = (sys.executable, "-m", "mindinsight.cli.mindoptimizer")
PRELUDE = """
import os, sys, time
import mindinsight as mi
from mindinsight.optimizer import HyperConfig
config = HyperConfig()
params, record = config.params, mi.SummaryRecord(config.summary_dir, collect_origin=False)
def log(value, step=1, tag="loss"):
    record.add_value("scalar", tag, value)
    record.record(step)
    record.flush()
"""


def study_file(folder, script="log((params.x - 0.3) ** 2)", **keys):
    """A study that runs some Python after PRELUDE. The keys replace those of its YAML."""
    (folder / "trial.py").write_text(PRELUDE + script)
    config = {
        "command": shlex.join([sys.executable, str(folder / "trial.py")]),
        "summary_base_dir": str(folder / "runs"),
        "tuner": {"name": "gp"},
        "target": {"name": "loss"},
        "parameters": {"x": {"bounds": [0, 1], "type": "float"}},
        **keys,
    }
    (folder / "study.yaml").write_text(yaml.safe_dump(config, sort_keys=False))
    return folder / "study.yaml"


def branin(x0, x1):
    """Its least value is 0.397887."""
    valley = x1 - 5.1 / (4 * math.pi**2) * x0**2 + 5 / math.pi * x0 - 6
    return valley**2 + 10 * (1 - 1 / (8 * math.pi)) * math.cos(x0) + 10


def hartmann(**point):
    """In six dimensions. Its least value is -3.32237."""
    wells = (
        (1.0, (10, 3, 17, 3.5, 1.7, 8), (1312, 1696, 5569, 124, 8283, 5886)),
        (1.2, (0.05, 10, 17, 0.1, 8, 14), (2329, 4135, 8307, 3736, 1004, 9991)),
        (3.0, (3, 3.5, 1.7, 10, 17, 8), (2348, 1451, 3522, 2883, 3047, 6650)),
        (3.2, (17, 8, 0.05, 10, 0.1, 14), (4047, 8828, 8732, 5743, 1091, 381)),
    )
    return -sum(
        depth * math.exp(-sum(a[i] * (point[f"x{i}"] - p[i] / 1e4) ** 2 for i in range(6)))
        for depth, a, p in wells
    )


# Each function with its bounds and its budget of trials.
PROBLEMS = {
    "branin": (branin, {"x0": (-5, 10), "x1": (0, 15)}, 25),
    "hartmann": (hartmann, {f"x{i}": (0, 1) for i in range(6)}, 40),
}
