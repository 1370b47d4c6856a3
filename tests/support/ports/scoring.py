"""How often a comparison names the planted fault: `python -m tests.support.ports.scoring`."""

import hashlib
import sys
import tempfile
from pathlib import Path

from mindinsight.accuracy import compare
from mindinsight.debugger.library import open_dump
from tests.support.ports import cases, runs


class Dumps:
    """Each run is made once."""

    def __init__(self, folder, has_tensors):
        self._folder, self.has_tensors = Path(folder), has_tensors

    def of(self, run):
        name = hashlib.sha256(repr((run, self.has_tensors)).encode()).hexdigest()[:12]
        folder = self._folder / f"{run.model}-{run.framework}-{name}"
        if not folder.exists():
            self._make(run, folder)
        return folder

    def _make(self, run, folder):
        runs.dump(run, folder, self.has_tensors)

    def compared(self, case):
        return compare(self.of(case.target), self.of(case.golden))


def is_at(place, call, step):
    """Whether a call of the step with this index is where a fault was planted."""
    if place == "update":
        return call.phase == "weight" and step == 1
    if place == "all_reduce":
        return call.type == place and step == 0
    return f"{call.scope}/".startswith(f"{place}/") and step == 0


def is_right(dumps, case, comparison):
    first = comparison.first_divergence
    if not (case.place and first):
        return not case.place and comparison.verdict == "same"
    dump = open_dump(dumps.of(case.golden if first.cause == "missing" else case.target), 2048)
    call = dump.frame(first.step, first.rank).by_name[first.name]
    return is_at(case.place, call, dump.steps.index(first.step))


def mistakes(dumps, chosen):
    """The cases that are misjudged, each with what was said."""
    results = ((case, dumps.compared(case)) for case in chosen)
    return {
        str(case): one.findings[0].message if one.findings else one.verdict
        for case, one in results
        if not is_right(dumps, case, one)
    }


def main(*seeds):
    """For setting margins, so it uses only the models that are not scored."""
    with tempfile.TemporaryDirectory() as folder:
        for seed in map(int, seeds or [0]):
            chosen = [*cases.faulty(cases.TUNED, seed), *cases.harmless(cases.TUNED, seed)]
            for has_tensors in (True, False):
                for name, said in mistakes(Dumps(folder, has_tensors), chosen).items():
                    print(
                        f"seed {seed}, {'tensors' if has_tensors else 'statistics'}: {name}: {said}"
                    )


if __name__ == "__main__":
    main(*sys.argv[1:])
