"""Faults planted in real trainings. The margins were set on other models and seeds than these."""

import pytest

from tests.support.ports import cases
from tests.support.ports.scoring import Msprobe, Ours

SEED = 78
FAULTY, HARMLESS = (list(own(cases.SCORED, SEED)) for own in (cases.faulty, cases.harmless))
BOTH = pytest.mark.parametrize("has_tensors", [True, False], ids=["tensors", "statistics"])
FEW = (
    "gpt: epsilon (mindspore against torch)",
    "gpt: half accumulation (torch against torch)",
    "gpt: bfloat16 (torch against torch)",
    "gpt: port (mindspore against torch)",
    "resnet: wrong gradient (mindspore against torch)",
    "resnet: no all-reduce (torch against torch)",
    "resnet: port (mindspore against torch)",
)


def test_some_of_the_suite(tmp_path):
    every = [*cases.faulty(cases.TUNED, 0), *cases.harmless(cases.TUNED, 0)]
    chosen = [case for case in every if str(case) in FEW]
    assert len(chosen) == len(FEW)
    assert Ours(tmp_path, has_tensors=True).mistakes(chosen) == {}


def right(tool, faulty, harmless):
    """Prints the score. Gives the share of faults that are placed right, and the false alarms."""
    missed, alarms = tool.mistakes(faulty), tool.mistakes(harmless)
    print(f"\n{tool.tool}: {len(faulty) - len(missed)} of {len(faulty)} faults placed right,")
    print(f"{len(alarms)} false alarms in {len(harmless)}")
    for name, said in {**missed, **alarms}.items():
        print(f"  {name}: {said}")
    return 1 - len(missed) / len(faulty), len(alarms)


@pytest.mark.acceptance
@BOTH
def test_the_score(tmp_path, has_tensors):
    share, alarms = right(Ours(tmp_path, has_tensors), FAULTY, HARMLESS)
    assert share >= (0.95 if has_tensors else 0.85)
    assert alarms == 0


@pytest.mark.acceptance
@BOTH
def test_beside_msprobe(tmp_path, has_tensors):
    """It cannot capture MindSpore on a CPU."""
    chosen = [
        [case for case in own if case.target.framework == case.golden.framework == "torch"]
        for own in (FAULTY, HARMLESS)
    ]
    ours, theirs = (
        right(tool(tmp_path / tool.tool, has_tensors), *chosen) for tool in (Ours, Msprobe)
    )
    assert ours[0] > theirs[0]
    assert ours[1] <= theirs[1]
