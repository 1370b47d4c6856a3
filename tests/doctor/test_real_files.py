"""Other people's logs, profiles and dumps."""

import pytest

import mindinsight as mi


def test_the_real_logs_are_healthy_and_their_tags_are_recognised(shared_data):
    """Each loss there falls, or has too few points to tell."""
    diagnosis = mi.diagnose(shared_data / "tfevents")
    assert (diagnosis.findings, diagnosis.diagnostics) == ([], [])
    assert {one.run: [own.tag for own in one.tags] for one in diagnosis.accounts if one.tags} == {
        "keras-2021/train": ["epoch_loss", "epoch_loss"],
        "rl-dqn-2022": ["update/loss"],
        "tf1-2016": ["loss", "loss", "global_step/sec"],
    }


@pytest.mark.parametrize(
    ("folder", "expected"),
    [
        ("kineto/resnet50-workers0", ("profile", "input-bound")),
        ("msprobe/planted-nan", ("dump", "non-finite")),
    ],
)
def test_other_analyses_are_asked(shared_data, folder, expected):
    assert expected in [
        (one.source, one.rule) for one in mi.diagnose(shared_data / folder).findings
    ]
