"""Some of the demo's trainings need a process of their own."""

from __future__ import annotations

import subprocess
import sys

from mindinsight.core.jobs import IMPORT_ROOT


def run_module(name: str, *arguments: object) -> str:
    """Says what went wrong, if anything did."""
    command = [sys.executable, "-m", name, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, cwd=IMPORT_ROOT, check=False)
    return (done.stderr.strip()[-300:] or f"status {done.returncode}") if done.returncode else ""
