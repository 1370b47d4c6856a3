"""`mindinsight gradients`"""

import json
import math

from tests.cli.test_server_commands import one_error
from tests.support.gradients import random_gradients, record_gradients, turned, write_norms
from tests.support.processes import checked, run


def test_msprobes_monitors(shared_data):
    result = run("gradients", shared_data / "msprobe/gradient-monitor", "--top", 2)
    text = " ".join(result.stdout.split())
    assert (result.returncode, result.stderr) == (1, "")
    assert "v2/rank_0: msprobe, 28 parameters, 5 steps from 0 to 4" in text
    assert text.count("warning") == text.count("warning gradient-spike At step 3 ") == 2


def test_rank_by_rank(tmp_path):
    steps = random_gradients()
    for rank, own in enumerate([steps, turned(steps, "b.weight", 2, 5)]):
        record_gradients(tmp_path / f"port/rank{rank}", own)
        record_gradients(tmp_path / f"golden/rank{rank}", steps)
    arguments = "gradients", tmp_path / "port", "--against", tmp_path / "golden"
    found = json.loads(checked(*arguments, "--json").stdout)
    assert [(one["rule"], one["step"]) for one in found["findings"]] == [("directions-part", 3)]
    assert [one["similarity"]["parameters"][0]["least"] for one in found["runs"]] == [1, 0.5]
    assert "Equal signs: 100.0% at step 1, 76.2% at step 6" in checked(*arguments).stdout


def test_a_folder_that_cannot_be_read_leaves_the_others(tmp_path):
    write_norms(tmp_path / "good", {"w": [1, math.nan]})
    (tmp_path / "grad_summary_0.csv").write_text("a,b\n")
    found = json.loads(run("gradients", tmp_path, "--json").stdout)
    assert [one["rule"] for one in found["findings"]] == ["non-finite"]
    assert "no column 'param_name'" in found["diagnostics"][0]["message"]


def test_nothing_to_read(tmp_path):
    assert "There are no gradients in" in one_error(run("gradients", tmp_path), 2)


def test_a_check_of_only_a_part_does_not_pass(tmp_path):
    steps = random_gradients()
    record_gradients(tmp_path / "port", steps[:2])
    record_gradients(tmp_path / "golden", steps)
    result = run("gradients", tmp_path / "port", "--against", tmp_path / "golden")
    assert (result.returncode, "has 2 steps" in result.stderr) == (1, True)
    (tmp_path / "grad_summary_0.csv").write_text("a,b\n")
    result = run("gradients", tmp_path)
    assert (result.returncode, "did not cover everything" in result.stderr) == (1, True)
