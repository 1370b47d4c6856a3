"""Pairing the names of two checkpoints."""

from mindinsight.accuracy.weight_names import partners


def test_a_prefix_before_names_of_which_some_look_wrapped():
    golden = ["model.embed.weight", "model.norm.weight", "lm_head.weight"]
    expected = {f"state_dict.m.{name}": name for name in golden}
    assert partners(expected, golden) == expected
