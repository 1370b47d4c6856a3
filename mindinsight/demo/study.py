"""The demo's study, which tunes the script in `trial.py`."""

from __future__ import annotations

import json
import os
import shlex
import subprocess
import sys
from pathlib import Path

TRIALS = 12

_CONFIG = """\
command: {command}
summary_base_dir: {folder}
tuner:
  name: gp
target:
  name: accuracy
  group: metric
  goal: maximize
parameters:
  learning_rate: {{bounds: [0.001, 1], type: float, log: true}}
  momentum: {{bounds: [0, 0.95], type: float}}
  width: {{choice: [16, 32, 64, 128]}}
"""


def start(base_dir: Path, workspace: Path) -> subprocess.Popen[bytes]:
    """Run `mindoptimizer` in the background."""
    options = [
        "--config",
        _write_config(base_dir),
        "--iter",
        TRIALS,
        "--seed",
        1,
        "--workspace",
        workspace,
    ]
    command = [sys.executable, "-m", "mindinsight.cli.mindoptimizer", *map(str, options)]
    # More threads would only fight with the other trainings.
    environment = {**os.environ, "OMP_NUM_THREADS": "1"}
    return subprocess.Popen(
        command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, env=environment
    )


def _write_config(base_dir: Path) -> Path:
    folder = base_dir / "tuning"
    folder.mkdir(exist_ok=True)
    command = shlex.join([sys.executable, "-m", "mindinsight.demo.trial"])
    quoted = {"command": command, "folder": str(folder)}
    text = _CONFIG.format(
        **{key: json.dumps(value, ensure_ascii=False) for key, value in quoted.items()}
    )
    path = folder / "shapes.yaml"
    path.write_text(text, encoding="utf-8")
    return path
