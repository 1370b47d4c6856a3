"""The C scanner, fuzzed under AddressSanitizer and UndefinedBehaviorSanitizer."""

import os
import sys
import sysconfig

import pytest

from tests.support.processes import ROOT, checked, run

pytestmark = pytest.mark.acceptance

SOURCE = (ROOT / "mindinsight" / "formats" / "_scan.c").read_text()
BOUNDS_CHECK = " || size > span_size(rest)"


def fuzz(folder, source, rounds):
    (folder / "_scan.c").write_text(source)
    flags = [
        "-g",
        "-O1",
        "-shared",
        "-fPIC",
        "-fsanitize=address,undefined",
        "-fno-sanitize-recover=all",
    ]
    include = f"-I{sysconfig.get_path('include')}"
    checked(
        *flags,
        "-Wall",
        "-Werror",
        include,
        "_scan.c",
        "-o",
        "_scan.so",
        command=["gcc"],
        cwd=folder,
    )
    environment = {
        **os.environ,
        "LD_PRELOAD": checked("-print-file-name=libasan.so", command=["gcc"]).stdout.strip(),
        "ASAN_OPTIONS": "detect_leaks=0",  # Python frees little when it exits.
        "PYTHONMALLOC": "malloc",
    }
    driver = ("-c", "from tests.support.fuzzing import main; main()", folder / "_scan.so", rounds)
    return run(*driver, command=[sys.executable], env=environment, cwd=ROOT)


def test_a_million_mutated_inputs(tmp_path):
    result = fuzz(tmp_path, SOURCE, 5000)
    assert result.returncode == 0, result.stderr
    assert int(result.stdout) > 1_000_000


def test_the_fuzzer_finds_a_planted_fault(tmp_path):
    assert BOUNDS_CHECK in SOURCE
    assert "AddressSanitizer" in fuzz(tmp_path, SOURCE.replace(BOUNDS_CHECK, ""), 5000).stderr
