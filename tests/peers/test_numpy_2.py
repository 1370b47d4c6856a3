"""MindSpore holds the main environment at NumPy 1, so these tests also run under NumPy 2."""

import os
import sys

import pytest

from tests.support.processes import ROOT, checked, script

pytestmark = pytest.mark.acceptance

NUMERICAL = [
    "tests/summary",
    "tests/formats/test_values.py",
    "tests/formats/test_damage.py",
    "tests/store/test_repeated_steps.py",
    "tests/store/test_resumes.py",
    "tests/store/test_index_agreement.py",
    "tests/server/test_mutated_values.py",
    "tests/collect/test_record.py",
]


def test_under_numpy_2(tmp_path):
    checked("-m", "pip", "install", "--target", tmp_path, "numpy>=2", command=[sys.executable])
    environment = {**os.environ, "PYTHONPATH": str(tmp_path)}
    assert script("import numpy; print(numpy.__version__)", env=environment).stdout.startswith("2.")
    checked("-m", "pytest", "-q", *NUMERICAL, command=[sys.executable], env=environment, cwd=ROOT)
