"""The C scanners, fuzzed under AddressSanitizer and UndefinedBehaviorSanitizer."""

import os
import sys
import sysconfig

import pytest

from tests.support.processes import ROOT, checked, run

pytestmark = pytest.mark.acceptance

FORMATS = ROOT / "mindinsight" / "formats"
# Each scanner's source, its rounds, how much they must take in, and a check of bounds in it.
SCANNERS = {
    "_scan": (FORMATS / "_scan.c", 5000, 1_000_000, " || size > span_size(rest)"),
    "_figures": (FORMATS / "dumps" / "_figures.c", 20_000, 1_000_000, "fits && "),
    "_trace_scan": (
        FORMATS / "profiles" / "_trace_scan.c",
        1_000_000,
        200_000,
        " || scan->row_count == scan->most_rows",
    ),
}


def fuzz(folder, name, source, rounds):
    (folder / f"{name}.c").write_text(source)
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
        f"{name}.c",
        "-o",
        f"{name}.so",
        command=["gcc"],
        cwd=folder,
    )
    environment = {
        **os.environ,
        "LD_PRELOAD": checked("-print-file-name=libasan.so", command=["gcc"]).stdout.strip(),
        "ASAN_OPTIONS": "detect_leaks=0",  # Python frees little when it exits.
        "PYTHONMALLOC": "malloc",
    }
    call = f"from tests.support import fuzzing; fuzzing.fuzz{name}()"
    driver = ("-c", call, folder / f"{name}.so", rounds)
    return run(*driver, command=[sys.executable], env=environment, cwd=ROOT)


@pytest.mark.parametrize("name", SCANNERS)
def test_a_million_mutated_inputs(tmp_path, name):
    path, rounds, taken, _ = SCANNERS[name]
    result = fuzz(tmp_path, name, path.read_text(), rounds)
    assert result.returncode == 0, result.stderr
    assert int(result.stdout) > taken


@pytest.mark.parametrize("name", SCANNERS)
def test_the_fuzzer_finds_a_planted_fault(tmp_path, name):
    path, rounds, _, check = SCANNERS[name]
    assert check in path.read_text()
    faulty = path.read_text().replace(check, "")
    assert "AddressSanitizer" in fuzz(tmp_path, name, faulty, rounds).stderr
