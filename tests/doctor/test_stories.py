"""Findings of several sources become one account, which claims no more than is known."""

import numpy as np
import pytest
import torch

import mindinsight as mi
from tests.support.curves import blown_up, falling, spiked, write


def stories(folder):
    [account] = mi.diagnose(folder).accounts
    return [[(one.relation, one.rule) for one in story.claims] for story in account.stories]


def test_the_cause_comes_first_and_only_coincides(tmp_path):
    assert stories(write(tmp_path, **blown_up())) == [
        [
            (None, "learning-rate-rise"),
            ("coincides", "gradient-growth"),
            ("coincides", "non-finite"),
        ]
    ]
    rate, gradient, loss = mi.diagnose(tmp_path).findings
    assert "to 0.1 at step 400, where it peaks" in rate.message
    assert (gradient.name, loss.step) == ("block2", 431)


def test_a_rate_that_rises_is_no_finding_by_itself(tmp_path):
    assert stories(write(tmp_path, loss=falling(450), lr=blown_up()["lr"])) == []


def test_what_follows_by_arithmetic(tmp_path):
    loss = 2 + np.random.default_rng(0).normal(0, 0.01, 300)
    assert stories(write(tmp_path, loss=loss, lr=np.zeros(300))) == [
        [(None, "zero-learning-rate"), ("follows", "no-learning")]
    ]


def test_what_is_far_apart_is_not_joined(tmp_path):
    loss = spiked(100)
    loss[550:] = np.nan
    assert stories(write(tmp_path, loss=loss)) == [[(None, "non-finite")], [(None, "loss-spike")]]


def account_of_a_root(folder, first, **choices):
    """Its sixth step takes the root of a negative number."""
    network = torch.nn.Linear(1, 1)
    optimizer = torch.optim.SGD(network.parameters(), 0)
    with mi.SummaryRecord(folder) as record, mi.capture(network, folder / "dump", **choices):
        for step in range(1, 9):
            room = network(torch.ones(1)) * 0 + 5.5 - step
            loss = room.sqrt().sum()
            loss.backward()
            optimizer.step()
            record.add_value("scalar", "loss", loss.item())
            record.record(first + step - 1)
    [account] = mi.diagnose(folder).accounts
    return account


@pytest.mark.parametrize("first", [0, 1])
def test_a_dump_names_the_operator_and_the_line(tmp_path, first):
    account = account_of_a_root(tmp_path, first)
    curve, dump = account.stories[0].claims
    assert (curve.source, dump.source, dump.relation) == ("curves", "dump", "made")
    assert (curve.step, dump.step) == (first + 5, 6)
    assert ("and the run from 0" in dump.message) == (first == 0)
    assert "sqrt" in dump.message
    assert "test_stories.py" in dump.message
    assert "dump" not in [one.what for one in account.missing]


def test_a_dump_that_ends_too_early_is_asked_for_again(tmp_path):
    missing = {one.what: one for one in account_of_a_root(tmp_path, 0, steps=[4, 5]).missing}
    assert "may end too early" in missing["dump"].reason
    assert "overwrite=True" in missing["dump"].code


def test_missing_evidence_comes_with_lines_that_compile(tmp_path):
    write(tmp_path / "nan", loss=blown_up()["loss"])
    write(tmp_path / "leak", loss=falling(), memory=1000 + np.arange(600))
    write(tmp_path / "nameless", objective=falling())
    write(tmp_path / "sound", loss=falling())
    missing = {one.run: one.missing for one in mi.diagnose(tmp_path).accounts}
    assert {run: [one.what for one in own] for run, own in missing.items()} == {
        "nan": ["dump", "gradients", "learning_rate"],
        "leak": ["profile"],
        "nameless": ["loss"],
        "sound": [],
    }
    for one in (one for own in missing.values() for one in own):
        compile(one.code, one.what, "exec")


def test_a_damaged_file_is_named_and_the_rest_is_judged(tmp_path):
    write(tmp_path / "run", loss=spiked())
    (tmp_path / "run/host.1.pt.trace.json").write_text('{"traceEvents": [{"ph": "X", "na')
    diagnosis = mi.diagnose(tmp_path)
    assert [one.rule for one in diagnosis.findings] == ["loss-spike"]
    assert "host.1.pt.trace.json" in str(diagnosis.diagnostics[0])
