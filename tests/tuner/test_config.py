"""The YAML file of a study, and what a trial's script gets."""

import json

import pytest

import mindinsight as mi
from mindinsight.optimizer import HyperConfig
from mindinsight.tuner.config import read_config
from mindinsight.tuner.space import Choice, Range
from tests.support.processes import run
from tests.support.tuning import OPTIMIZER

GOOD = """\
command: python train.py --name "two words"
summary_base_dir: runs
tuner:
  name: gp
  args:
    method: ei
target:
  group: metric
  name: Accuracy
  goal: maximize
parameters:
  learning_rate:
    bounds: [1e-5, 0.1]
    type: float
  batch_size:
    choice: [64, 32]
  depth:
    bounds: [1, 5]
    type: int
    source: user_defined
"""


def test_a_file_in_the_old_form(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (path := tmp_path / "my study.yaml").write_text(GOOD.replace("\n", "\r\n"), "utf-8-sig")
    config = read_config(path)
    assert config.command == ("python", "train.py", "--name", "two words")
    assert (config.name, config.tuner, config.base_dir) == ("my study", "ei", tmp_path / "runs")
    assert config.space == {
        "learning_rate": Range(1e-5, 0.1),
        "batch_size": Choice((32, 64)),
        "depth": Range(1, 4, is_int=True),
    }
    assert config.user_defined == ("depth",)


def test_the_goal_is_told_by_the_name_or_asked_for(tmp_path):
    without_goal = GOOD.replace("  goal: maximize\n", "")
    (path := tmp_path / "study.yaml").write_text(without_goal)
    assert read_config(path).target.goal == "maximize"
    path.write_text(without_goal + "pruner: {name: median, tag: val/wer}")
    assert read_config(path).pruning.goal == "minimize"
    path.write_text(without_goal.replace("Accuracy", "zork"))
    with pytest.raises(ValueError, match="goal is missing, and the name 'zork' does not say"):
        read_config(path)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("command:", "comand:", "line 1: comand is no known key. Did you mean 'command'?"),
        ("summary_base_dir: runs\n", "", "summary_base_dir is missing"),
        ('"two words"', "> log", "line 1: command runs without a shell"),
        ('words"', "words", "line 1: command cannot be split"),
        ("runs", "obs://runs", "line 2: summary_base_dir must be a local folder"),
        ("name: gp", "name: grid", "line 4: tuner.name must be gp, tpe or random, not 'grid'"),
        ("name: gp", "name: tpe", "line 5: tuner.args is only for the tuner gp"),
        ("method: ei", "method: 3", "line 6: tuner.args.method must be ucb, pi or ei, not 3"),
        ("group: metric", "group: system_defined", "line 8: target.group must be metric"),
        ("maximize", "max", "line 10: target.goal must be minimize or maximize"),
        ("1e-5, 0.1", "0.1, 0.01", "line 13: parameters.learning_rate.bounds must be two rising"),
        ("1e-5, 0.1", "0, .inf", "parameters.learning_rate.bounds must be two rising"),
        ("1e-5, 0.1", "0, 1", "parameters.learning_rate.bounds must be above 0"),
        ("    type: float\n", "", "line 12: parameters.learning_rate.type is missing"),
        (
            "64, 32",
            "64, 1.5",
            "line 16: parameters.batch_size.choice must be a list of positive whole",
        ),
        (
            "choice: [64, 32]",
            "type: int",
            "line 15: parameters.batch_size needs either bounds or choice",
        ),
        ("[1, 5]", "[1.2, 1.8]", "parameters.depth.bounds must include a whole number"),
        ("user_defined", "system_defined", "line 20: parameters.depth.source must be user_defined"),
        ("  depth:", "  batch_size:", "line 17: parameters.batch_size is given twice"),
        ("  depth:", "  de pth:", "parameters.de pth is no valid name"),
        (
            "target:",
            "pruner: {name: median, min_runs: 0}\ntarget:",
            "pruner.min_runs must be a whole",
        ),
        ("  name: gp", "\tname: gp", "not valid YAML in line 4"),
        (GOOD, "", "describes no study"),
    ],
    ids=lambda value: value[:25],
)
def test_a_mistake_names_the_key(tmp_path, old, new, message):
    (path := tmp_path / "study.yaml").write_text(GOOD.replace(old, new))
    with pytest.raises(ValueError, match=r"study\.yaml") as caught:
        read_config(path)
    assert message in str(caught.value)


def test_the_command_line(tmp_path):
    assert run("--version", command=OPTIMIZER).stdout == f"mindoptimizer ({mi.__version__})\n"
    for arguments, message in [
        (["--config", tmp_path / "none.yaml"], "none.yaml cannot be read: No such file"),
        (["--config", "x", "--iter", "0"], "--iter"),
        (["--iter", "1"], "--config"),
    ]:
        result = run(*arguments, command=OPTIMIZER)
        assert (result.returncode, message in result.stderr) == (2, True)


def test_hyper_config(monkeypatch, tmp_path):
    with pytest.raises(ValueError, match="Run this script with mindoptimizer"):
        HyperConfig()
    given = {
        "params": {"a": 0},
        "summary_dir": str(tmp_path),
        "custom_lineage_data": {"a": 0, "b": 1},
    }
    monkeypatch.setenv("MINDINSIGHT_HYPER_CONFIG", json.dumps(given))
    config = mi.HyperConfig()
    assert (config.params.a, config.params["a"], config.summary_dir) == (0, 0, str(tmp_path))
    with pytest.raises(AttributeError, match="'b' is not tuned"):
        _ = config.params.b
    with mi.SummaryCollector(config.summary_dir, custom_lineage_data={"b": 2}) as collector:
        collector._submit()
    assert mi.open(tmp_path).runs["."].hyperparameters == {"a": 0, "b": 2}

    for text in ("{", "[]", '{"params": {}}'):
        monkeypatch.setenv("MINDINSIGHT_HYPER_CONFIG", text)
        with pytest.raises(ValueError, match="MINDINSIGHT_HYPER_CONFIG"):
            HyperConfig()
