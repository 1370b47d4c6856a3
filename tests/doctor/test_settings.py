"""Tuning and dismissing, and the rules of plug-ins."""

import shutil
import sys

import numpy as np
import pytest

import mindinsight as mi
from tests.support.curves import falling, spiked, told, write
from tests.support.events import TENSORBOARD

pytestmark = pytest.mark.usefixtures("workspace")
SPIKE = [("loss-spike", 300)]


def test_a_rule_is_tuned_or_switched_off(tmp_path):
    write(tmp_path, loss=spiked())
    assert told(tmp_path, limits={"loss-spike.share": 10}) == SPIKE
    assert told(tmp_path, limits={"loss-spike.share": 100}) == []
    assert told(tmp_path, off="loss-spike") == []


def test_a_tag_is_set(tmp_path):
    write(tmp_path, objective=spiked(), loss=spiked(200))
    assert told(tmp_path, tags={"loss": "objective"}) == SPIKE
    assert told(tmp_path, tags={"loss": ""}) == []
    [note] = mi.diagnose(tmp_path, tags={"loss": "objectve"}).diagnostics
    assert "objective" in note.message


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"off": "loss-spikes"}, "no rule 'loss-spikes'.*loss-spike"),
        ({"limits": {"excess": 1}}, "is named like"),
        ({"limits": {"loss-spike.height": 1}}, "Its limits are: excess, share"),
        ({"limits": {"loss-spike.excess": float("nan")}}, "must be a positive number"),
        ({"tags": {"cost": "loss"}}, "is no role"),
        ({"runs": "b"}, "no run 'b'"),
    ],
)
def test_what_is_refused(tmp_path, options, words):
    with pytest.raises(mi.MindInsightError, match=words):
        mi.diagnose(write(tmp_path, loss=1), **options)


def test_a_dismissed_finding_stays_so_while_its_run_grows_and_moves(tmp_path):
    write(tmp_path / "a/run", loss=spiked())
    [finding] = mi.diagnose(tmp_path / "a").findings
    mi.dismiss(tmp_path / "a", finding)
    assert mi.diagnose(tmp_path / "a").accounts[0].dismissed == [finding]
    later = falling()[-100:] * np.where(np.arange(100) == 50, 500, 1)
    TENSORBOARD.append(TENSORBOARD.path(tmp_path / "a/run"), enumerate(later, 601))
    shutil.move(tmp_path / "a", tmp_path / "b")
    assert told(tmp_path) == [("loss-spike", 651)]
    mi.dismiss(tmp_path / "b", finding, undo=True)
    assert sorted(told(tmp_path)) == [*SPIKE, ("loss-spike", 651)]


def test_one_that_becomes_graver_is_shown_again(tmp_path):
    write(tmp_path, loss=[*falling(300), *np.geomspace(0.3, 2, 100)])
    [finding] = mi.diagnose(tmp_path).findings
    mi.dismiss(tmp_path, finding)
    assert (finding.severity, told(tmp_path)) == ("warning", [])
    TENSORBOARD.append(TENSORBOARD.path(tmp_path), enumerate(np.linspace(2, 9, 100), 401))
    assert [(one.id, one.severity) for one in mi.diagnose(tmp_path).findings] == [
        (finding.id, "error")
    ]


RULES = """
from mindinsight import Symptom

def ends_high(run, *, above=0.1):
    loss = run.scalars(tag := run.tag_of("loss"))
    if loss.value[-1] > above:
        yield Symptom("warning", f"Rate {run.hyperparameters['rate']}", tag=tag, step=loss.step[-1])

def fails(run):
    return 1 / 0

def babbles(run):
    yield "no symptom"
"""


@pytest.fixture
def install(tmp_path_factory, monkeypatch):
    """Makes functions of `RULES` the entry points of an installed package."""

    def make(*names):
        site = tmp_path_factory.mktemp("site")
        (site / "house_rules.py").write_text(RULES)
        (info := site / "house_rules-1.dist-info").mkdir()
        (info / "METADATA").write_text("Name: house-rules\nVersion: 1\n")
        lines = (f"{name} = house_rules:{name.replace('-', '_')}\n" for name in names)
        (info / "entry_points.txt").write_text("[mindinsight.rules]\n" + "".join(lines))
        monkeypatch.syspath_prepend(site)

    yield make
    sys.modules.pop("house_rules", None)


def test_a_plug_in(tmp_path, install):
    install("ends-high")
    [found] = mi.diagnose(write(tmp_path, {"rate": 0.5}, loss=falling())).findings
    assert (found.rule, found.message, found.step) == ("ends-high", "Rate 0.5", 600)
    assert found.link.startswith("/scalars?")
    assert told(tmp_path, limits={"ends-high.above": 1}) == []


def test_broken_plug_ins_are_named_and_the_other_rules_apply(tmp_path, install):
    install("fails", "babbles", "absent")
    diagnosis = mi.diagnose(write(tmp_path, loss=spiked()))
    assert [one.rule for one in diagnosis.findings] == ["loss-spike"]
    absent, babbles, fails = (one.message for one in diagnosis.diagnostics)
    assert "'absent' is left out" in absent
    assert "'babbles' failed" in babbles
    assert "'fails' failed with ZeroDivisionError" in fails
