import json
import os
import pty
import signal
import subprocess
import sys

import pytest

from mindinsight.cli.mindwizard import main
from mindinsight.core.version import VERSION
from tests.support.processes import ROOT, checked, run

WIZARD = (sys.executable, "-m", "mindinsight.cli.mindwizard")


@pytest.fixture
def wizard(tmp_path):
    return lambda *arguments, answers="": run(
        *arguments, command=WIZARD, cwd=tmp_path, input=answers
    )


def choices(result):
    assert result.returncode == 0, result.stderr
    return [json.loads(result.stdout)[key] for key in ("network", "optimizer", "dataset")]


def test_the_prompts_are_numbered_and_alphabetical(wizard):
    result = wizard("p", "--json", answers="3\n1\n1\n2\n")
    assert choices(result) == ["resnet50", "Adam", "ImageNet"]
    assert [line.strip() for line in result.stderr.splitlines() if line != "> "] == [
        *("Select a network:", "1: alexnet", "2: lenet", "3: resnet50"),
        *("Select a loss function:", "1: SoftmaxCrossEntropyWithLogits (default)"),
        *("Select an optimizer:", "1: Adam", "2: Momentum (default)", "3: SGD"),
        *("Select a dataset for resnet50:", "1: Cifar10 (default)", "2: ImageNet"),
    ]


def test_names_and_defaults_are_answers_and_anything_else_is_asked_again(wizard):
    result = wizard("p", "--json", answers="\n0\n4\nvgg\nLeNet\n\n\n\n")
    assert choices(result) == ["lenet", "Momentum", "MNIST"]
    assert result.stderr.count("Answer with 1 or 2 or 3.") == 4


def test_a_flag_replaces_its_prompt(wizard):
    result = wizard("p", "--json", "--optimizer", "sgd", answers="1\n1\n2\n")
    assert choices(result) == ["alexnet", "SGD", "ImageNet"]


def test_with_a_network_nothing_is_asked(wizard, tmp_path):
    result = wizard("p", "--json", "--network", "alexnet")
    assert (choices(result), result.stderr) == (["alexnet", "Momentum", "Cifar10"], "")
    assert json.loads(result.stdout)["folder"] == str(tmp_path / "p")


def test_it_says_what_to_do_next(wizard):
    assert "  cd p\n  python train.py --epochs 2\n" in wizard("p", "--network", "lenet").stdout


@pytest.mark.parametrize(
    ("shell", "subject"),
    [('"$@" <&-', "a network"), ('"$@" </dev/null', "a network"), ('echo 2 | "$@"', "a loss")],
)
def test_input_that_ends_early(tmp_path, shell, subject):
    result = run(*WIZARD, "p", command=("sh", "-c", shell, "sh"), cwd=tmp_path)
    assert result.returncode == 1
    assert f"Error: The input ended before {subject}" in result.stderr
    assert "--network" in result.stderr
    assert list(tmp_path.iterdir()) == []


def test_ctrl_c_in_a_terminal(tmp_path):
    ours, theirs = pty.openpty()
    command = [*WIZARD, "p"]
    with subprocess.Popen(command, cwd=tmp_path, stdin=theirs, stderr=subprocess.PIPE) as process:
        assert process.stderr.readline() == b"Select a network:\n"
        process.send_signal(signal.SIGINT)
        assert process.stderr.read().endswith(b"Aborted!\n")
    os.close(ours)
    os.close(theirs)
    assert (process.returncode, list(tmp_path.iterdir())) == (1, [])


@pytest.mark.parametrize(("name", "message"), [("a b", "cannot name"), ("mine", "not an empty")])
def test_a_bad_target_is_refused_before_any_prompt(wizard, tmp_path, name, message):
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine/train.py").write_text("mine")
    result = wizard(name, answers="2\n\n\n\n")
    assert (result.returncode, result.stdout) == (1, "")
    assert message in result.stderr
    assert "Select" not in result.stderr
    assert [path.read_text() for path in tmp_path.glob("*/*")] == ["mine"]


def test_flags_that_do_not_go_together(wizard, tmp_path):
    result = wizard("p", "--network", "lenet", "--dataset", "ImageNet")
    assert (result.returncode, list(tmp_path.iterdir())) == (2, [])
    assert "'ImageNet' is not a dataset for lenet" in result.stderr


def test_version():
    assert checked("--version", command=WIZARD).stdout == f"mindwizard ({VERSION})\n"


def test_the_manual_has_each_flag():
    manual = (ROOT / "docs/wizard.md").read_text()
    flags = [flag for option in main.params for flag in option.opts if flag.startswith("--")]
    assert [flag for flag in flags if f"`{flag}" not in manual] == []
