"""How often a tool names the planted fault. As a script, it lists our mistakes for some seeds."""

import hashlib
import json
import re
import sys
import tempfile
from pathlib import Path

from mindinsight.accuracy import compare
from mindinsight.debugger.library import open_dump
from tests.support.environments import msprobe
from tests.support.ports import cases, msprobe_answers, runs
from tests.support.processes import ROOT, checked


class Ours:
    """Makes each run's dump once, and judges pairs of them."""

    tool = "ours"

    def __init__(self, folder, has_tensors):
        self._folder, self._has_tensors = Path(folder), has_tensors

    def python(self):
        return sys.executable

    def folder_of(self, run):
        name = hashlib.sha256(repr((run, self._has_tensors)).encode()).hexdigest()[:12]
        return self._folder / f"{run.model}-{run.framework}-{name}"

    def record(self, chosen):
        folders = {
            run: self.folder_of(run) for case in chosen for run in (case.target, case.golden)
        }
        orders = [
            json.dumps([run, str(path)]) for run, path in folders.items() if not path.exists()
        ]
        self._folder.mkdir(exist_ok=True)
        command = self.python(), "-m", runs.__name__
        checked(self.tool, self._has_tensors, *orders, command=command, cwd=ROOT, timeout=1500)

    def mistakes(self, chosen):
        """The cases that are misjudged, each with what was said."""
        self.record(chosen)
        answers = zip(chosen, self.answers(chosen))
        return {str(case): said for case, (place, said) in answers if not _is_right(case, place)}

    def answers(self, chosen):
        return map(self.answer, chosen)

    def answer(self, case):
        """The call that is blamed with its step's index, or None if all agrees; and the words."""
        comparison = compare(self.folder_of(case.target), self.folder_of(case.golden))
        if not (first := comparison.first_divergence):
            return None if comparison.verdict == "same" else (None, None), comparison.verdict
        run = case.golden if first.cause == "missing" else case.target
        dump = open_dump(self.folder_of(run), 2048)
        call = dump.frame(first.step, first.rank).by_name[first.name]
        return (call, dump.steps.index(first.step)), first.message


class Msprobe(Ours):
    """Its answer is the first row that it marks as a warning or an error."""

    tool = "msprobe"

    def python(self):
        return msprobe()

    def answers(self, chosen):
        folders = [self.folder_of(run) for case in chosen for run in (case.target, case.golden)]
        command, output = (msprobe(), "-m", msprobe_answers.__name__), self._folder / "answers.json"
        checked(output, *folders, command=command, cwd=ROOT)
        for target, marked in zip(folders[::2], json.loads(output.read_text())):
            if marked is None:
                yield None, "same"
                continue
            step, name = marked
            calls = open_dump(target, 2048).frame(step, 0).calls
            yield (
                (next((one for one in calls if name.startswith(f"{one.name}.")), None), step),
                name,
            )


def _is_right(case, place):
    if not (case.place and place and place[0]):
        return not case.place and place is None
    call, step = place
    if case.place == "update":
        # msprobe also records the optimizer's own calls.
        is_optimizers = call.type in ("add", "addcdiv") and not call.scope and step == 0
        return is_optimizers or (call.phase == "weight" and step == 1)
    if case.place == "all_reduce":
        return call.type == case.place and step == 0
    return bool(re.match(f"{case.place}/", f"{call.scope}/")) and step == 0


def main(*seeds):
    """It is for setting margins, so it uses only the models that are not scored."""
    for seed in map(int, seeds):
        chosen = [*cases.faulty(cases.TUNED, seed), *cases.harmless(cases.TUNED, seed)]
        for has_tensors in (True, False):
            with tempfile.TemporaryDirectory() as folder:
                for name, said in Ours(folder, has_tensors).mistakes(chosen).items():
                    print(
                        f"Seed {seed}, {'tensors' if has_tensors else 'statistics'}. {name}: {said}"
                    )


if __name__ == "__main__":
    main(*sys.argv[1:])
