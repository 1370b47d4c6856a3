"""The processes in which the demo trains."""

from __future__ import annotations

import os
import subprocess
import sys

from mindinsight.core.jobs import IMPORT_ROOT


def run_module(name: str, *arguments: object) -> str:
    """Says what went wrong, if anything did."""
    command = [sys.executable, "-m", name, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, cwd=IMPORT_ROOT, check=False)
    return (done.stderr.strip()[-300:] or f"status {done.returncode}") if done.returncode else ""


def avoid_slow_kernels() -> None:
    """With AVX-512, MindSpore takes a convolution's gradient many times as slowly as without.

    It must be called before the first operator runs, and holds for child processes too.
    """
    os.environ.setdefault("DNNL_MAX_CPU_ISA", "AVX2")
