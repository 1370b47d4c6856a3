"""All trainings of some models and seeds. `python -m … FOLDER CASE…` trains those named."""

import ctypes
import os
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from mindinsight.demo.processes import avoid_slow_kernels
from tests.support.clinic import classifiers, others
from tests.support.clinic.learners import LEARNERS
from tests.support.clinic.models import TUNED
from tests.support.clinic.plans import FAULTS, HABITS
from tests.support.ports.runs import quieten_mindspore
from tests.support.processes import ROOT, checked

_PROCESSES = 3
"""Some trainings mostly sleep."""


def cases(kinds, models, seeds):
    """Named `KIND/FRAMEWORK-MODEL-SEED`. The models take turns."""
    return [
        f"{kind}/{framework}-{models[seed % len(models)]}-{seed}"
        for kind in kinds
        for framework in (["torch"] if kind in others.OTHERS else LEARNERS)
        for seed in seeds
    ]


def healthy(models, seeds):
    return cases([*HABITS, *others.OTHERS], models, seeds)


def faulty(models, seeds):
    return cases(FAULTS, models, seeds)


def trained(folder, names):
    """Train those that the folder lacks."""
    lacking = [name for name in names if not (folder / name).exists()]
    shares = filter(None, (lacking[start::_PROCESSES] for start in range(_PROCESSES)))
    command = sys.executable, "-m", __name__
    with ThreadPoolExecutor(_PROCESSES) as pool:
        list(pool.map(lambda share: checked(folder, *share, command=command, cwd=ROOT), shares))
    return folder


def _train(folder, name):
    kind, _, rest = name.partition("/")
    framework, model, seed = rest.split("-")
    if kind in others.OTHERS:
        others.train(folder, kind, 32 if model in TUNED else 56, int(seed))
    else:
        plan = HABITS[kind] if kind in HABITS else FAULTS[kind][0]
        classifiers.train(folder, framework, model, plan, int(seed))


if __name__ == "__main__":
    avoid_slow_kernels()
    quieten_mindspore()
    for case in sys.argv[2:]:
        ctypes.CDLL(None).malloc_trim(0)  # Or a leak would only fill what the last one freed.
        try:
            _train(Path(sys.argv[1], case), case)
        except BaseException:
            shutil.rmtree(Path(sys.argv[1], case), ignore_errors=True)
            raise
    os._exit(0)  # Without closing the records of the trainings that hang.
