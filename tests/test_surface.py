"""A program that was written against a release keeps working."""

import json

import pytest

from tests.support.surface import PINNED, breaks, surface


def test_nothing_that_was_promised_is_broken_and_all_is_promised():
    pinned, now = json.loads(PINNED.read_text()), surface()
    assert list(breaks(pinned, now)) == []
    assert now == pinned, "Promise the additions with: python -m tests.support.surface --pin"


@pytest.mark.parametrize(
    ("now", "complaint"),
    [
        ("a [b] [d] * [c] [e]", None),
        ("[a] [b] [c]", None),
        ("a [b]", "f lost [c]"),
        ("a b * [c]", "f requires b"),
        ("a [b] * [c] d", "f requires d"),
        ("a [d] [b] * [c]", "f takes its arguments in another order"),
        ("a * [b] [c]", "f takes its arguments in another order"),
    ],
)
def test_what_counts_as_a_break(now, complaint):
    old = {"Python": {"f": ["a", "[b]", "*", "[c]"]}}
    assert list(breaks(old, {"Python": {"f": now.split()}})) == [complaint] * bool(complaint)
    assert list(breaks(old, {"Python": {}})) == ["f is gone"]
