"""Files that a release wrote open whole. They are never made anew: a new version adds a folder."""

from pathlib import Path

import mindinsight as mi
from tests.support.events import pairs


def test_version_1():
    run = mi.open(Path(__file__).with_name("stored")).runs["version-1"]
    assert run.diagnostics == []
    assert run.hyperparameters == {"seed": 7, "net.depth": 4}
    assert pairs(run.scalars("loss")) == [(3, 0.5)]
    assert next(run.texts("note")).value == "损失"
    assert next(run.tensors("exact")).value.values.tolist() == [2**62 + 1, -1]
    spread = next(run.histograms("spread")).value
    assert (spread.count[0], spread.count[-1], spread.statistics.nan) == (1, 2, 1)
    [picture] = next(run.images("picture")).value
    assert (picture.media_type, picture.width, picture.height) == ("image/png", 5, 2)
