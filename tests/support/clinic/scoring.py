"""How often the doctor is right. `python -m tests.support.clinic.scoring FOLDER` lists its mistakes
on the models that are not scored, which it first trains into that folder.
"""

import sys
import time
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from mindinsight.doctor.catalogue import OF_LAYERS
from mindinsight.doctor.choices import Choices
from mindinsight.doctor.doctor import Doctor
from mindinsight.store.store import unloaded_store
from tests.support.clinic import suite
from tests.support.clinic.models import TUNED
from tests.support.clinic.plans import FAULTS

_OF_MONITOR = ("gradient-spike", "layer-spike", "large-update", "small-update", "gradients-add-up")
CURVES_ONLY = Choices([*(rule.name for rule in OF_LAYERS), *_OF_MONITOR])


class Score(NamedTuple):
    """Each training's findings by its name."""

    faulty: dict
    healthy: dict

    @property
    def missed(self):
        return {
            name: found
            for name, found in self.faulty.items()
            if not found or found[0].rule not in FAULTS[name.partition("/")[0]][1]
        }

    def alarms(self, *severities):
        grave = {
            name: [one for one in found if one.severity in severities]
            for name, found in self.healthy.items()
        }
        return {name: found for name, found in grave.items() if found}

    def __str__(self):
        missed, alarms = self.missed, self.alarms("warning", "error")
        lines = [
            f"Top finding right in {len(self.faulty) - len(missed)} of {len(self.faulty)}. "
            f"Of {len(self.healthy)} healthy runs, {len(alarms)} have a warning or an error, and "
            f"{len(self.alarms('error'))} an error."
        ]
        for name, found in {**missed, **alarms}.items():
            lines.append(f"  {name}: {[one.rule for one in found]} {found and found[0].message}")
        tops = {name: found[0].rule for name, found in self.faulty.items() if found}
        right = Counter(rule for name, rule in tops.items() if name not in missed)
        wrong = Counter(rule for name, rule in tops.items() if name in missed)
        false = Counter(rule for own in alarms.values() for rule in {one.rule for one in own})
        lines.append("Rule: on top and right, on top and wrong, warnings in healthy runs")
        for rule in sorted({*right, *wrong, *false}):
            lines.append(f"  {rule}: {right[rule]}, {wrong[rule]}, {false[rule]}")
        return "\n".join(lines)


def score(folder, names, choices=None):
    """As of an hour later, by when a training that hangs has been silent for long enough."""
    store = unloaded_store(suite.trained(folder, names))
    store.load()
    doctor = Doctor(store, clock=lambda: time.time() + 3600)
    diagnosis = doctor.diagnose(choices or Choices(), names)
    assert diagnosis.diagnostics == []
    found = {account.run: account.findings for account in diagnosis.accounts}
    faulty = {name: found.pop(name) for name in names if name.partition("/")[0] in FAULTS}
    return Score(faulty, found)


if __name__ == "__main__":
    every = suite.healthy(TUNED, range(len(TUNED))) + suite.faulty(TUNED, range(len(TUNED)))
    print(score(Path(sys.argv[1]), every))
