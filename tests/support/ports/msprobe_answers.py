"""Run in msprobe's environment: the first row that it marks, for each pair of dumps."""

import csv
import json
import multiprocessing
import sys
import tempfile
from pathlib import Path


def _compare(*arguments):
    """Its own command, in a copy of this process, which has imported all that it needs."""
    import msprobe.pytorch.compare.pt_compare  # noqa: F401
    from msprobe.msprobe import main as command

    sys.argv = ["msprobe", "compare", *map(str, arguments)]
    process = multiprocessing.get_context("fork").Process(target=command)
    process.start()
    process.join()


def first_marked(target, golden):
    """The step and the row's name, or None."""
    for step in range(len(list(target.glob("step*")))):
        with tempfile.TemporaryDirectory() as out:
            _compare("-tp", target / f"step{step}", "-gp", golden / f"step{step}", "-o", out)
            with open(min(Path(out).rglob("compare_result*.csv")), encoding="utf-8-sig") as file:
                for row in csv.DictReader(file):
                    if row["Result"] in ("warning", "error"):
                        return step, row["NPU Name"]
    return None


if __name__ == "__main__":
    output, *folders = map(Path, sys.argv[1:])
    output.write_text(json.dumps(list(map(first_marked, folders[::2], folders[1::2]))))
