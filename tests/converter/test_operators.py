"""ONNX's own cases. Making them takes a minute. The manual's table is checked against them."""

import os

import mindspore as ms
import pytest

from tests.support.node_cases import cases, refusal, table
from tests.support.processes import ROOT

TABLE = ROOT / "docs" / "converted-operators.md"
HEADING = "| Operator |"


@pytest.mark.acceptance
def test_every_case_passes_or_is_refused():
    """With REWRITE=1, it writes the table anew."""
    reasons = {name: list(map(refusal, own)) for name, own in cases().items()}
    assert sum("" in own for own in reasons.values()) >= 120
    expected = TABLE.read_text().partition(HEADING)[0] + table(reasons)
    if os.environ.get("REWRITE"):
        TABLE.write_text(expected)
    assert TABLE.read_text() == expected


@pytest.mark.acceptance
def test_a_case_of_each_operator_in_graph_mode():
    ms.set_context(mode=ms.GRAPH_MODE)
    try:
        passing = [name for name, own in cases().items() if "" in map(refusal, own)]
    finally:
        ms.set_context(mode=ms.PYNATIVE_MODE)
    assert len(passing) >= 120
