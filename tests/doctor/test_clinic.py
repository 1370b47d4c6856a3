"""Real trainings with planted faults, and healthy ones."""

import pytest

from tests.support.clinic import scoring, suite
from tests.support.clinic.models import SCORED, TUNED


def test_a_few_in_both_frameworks(tmp_path):
    kinds = ["high-rate", "no-zero-grad", "sorted-data", "left-out-layer", "warm-up", "resumed"]
    score = scoring.score(tmp_path, suite.cases(kinds, TUNED, [0]))
    assert (len(score.faulty), len(score.healthy)) == (8, 4)
    assert (score.missed, score.alarms("warning", "error")) == ({}, {})


@pytest.mark.acceptance
@pytest.mark.timeout(3600)
def test_the_score(tmp_path):
    """Of models and seeds that set no threshold."""
    seeds = range(20, 23)
    names = suite.healthy(SCORED, seeds) + suite.faulty(SCORED, seeds)
    score = scoring.score(tmp_path, names)
    print(score, "\nFrom curves alone:", scoring.score(tmp_path, names, scoring.CURVES_ONLY))
    assert len(score.missed) <= 0.1 * len(score.faulty)
    assert len(score.alarms("warning", "error")) <= 0.05 * len(score.healthy)
    assert score.alarms("error") == {}
