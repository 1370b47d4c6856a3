"""Each tuner beats random search at an equal budget, by the median of ten seeds."""

import inspect
import json
import os
import statistics
from concurrent.futures import ThreadPoolExecutor

import pytest

from mindinsight.tuner.space import Observation, Range
from mindinsight.tuner.suggestions import suggest
from tests.support.processes import checked
from tests.support.tuning import OPTIMIZER, PROBLEMS, branin, hartmann, study_file

pytestmark = pytest.mark.acceptance

SEEDS = range(10)


def test_the_functions_have_their_published_minima():
    assert branin(3.14159, 2.275) == pytest.approx(0.397887, abs=1e-5)
    best = (0.20169, 0.150011, 0.476874, 0.275332, 0.311652, 0.6573)
    assert hartmann(**{f"x{i}": x for i, x in enumerate(best)}) == pytest.approx(-3.32237, abs=1e-5)


@pytest.mark.parametrize("problem", PROBLEMS)
def test_every_tuner(problem):
    function, bounds, budget = PROBLEMS[problem]
    space = {name: Range(*ends) for name, ends in bounds.items()}

    def best(tuner, seed):
        known = []
        for number in range(budget):
            point = suggest(space, tuner, known, [], 1000 * seed + number)
            known.append(Observation(point, function(**point)))
        return min(one.loss for one in known)

    tuners = ("random", "tpe", "ucb", "ei", "pi")
    medians = {tuner: statistics.median(best(tuner, seed) for seed in SEEDS) for tuner in tuners}
    print(problem, medians)
    assert [tuner for tuner in tuners[1:] if medians[tuner] >= medians["random"]] == []


@pytest.mark.parametrize("problem", PROBLEMS)
def test_the_command_with_its_default_tuner(tmp_path, problem):
    function, bounds, budget = PROBLEMS[problem]
    script = f"import math\n{inspect.getsource(function)}\nlog({function.__name__}(**params))"
    parameters = {name: {"bounds": list(ends), "type": "float"} for name, ends in bounds.items()}

    def best(tuner, seed):
        (folder := tmp_path / f"{tuner}{seed}").mkdir()
        path = study_file(folder, script, tuner={"name": tuner}, parameters=parameters)
        options = ("--config", path, "--iter", budget, "--seed", seed, "--json")
        result = checked(*options, command=OPTIMIZER, env={**os.environ, "OMP_NUM_THREADS": "1"})
        return min(trial["value"] for trial in json.loads(result.stdout)["trials"])

    with ThreadPoolExecutor(2) as pool:
        gp, random = (statistics.median(pool.map(best, [t] * 10, SEEDS)) for t in ("gp", "random"))
    print(problem, {"gp": gp, "random": random})
    assert gp < random
