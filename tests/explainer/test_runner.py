import io
import json

import numpy as np
import pytest
import torch
from PIL import Image
from torch import nn

import mindinsight as mi
from mindinsight import explainer as ex
from mindinsight.core.errors import InvalidValueError
from tests.support.classifiers import cued, softmax, twin
from tests.support.processes import checked, run

NAMES = ["red", "green", "=blue()"]
IMAGES, LABELS, BOXES = cued(10, seed=1002)
STATED = np.where(np.arange(10) < 2, (LABELS + 1) % 3, LABELS)
"""The first two labels are wrong."""


def loader(framework):
    if framework == "torch":
        rows = torch.utils.data.TensorDataset(*map(torch.tensor, (IMAGES, STATED, BOXES)))
        return torch.utils.data.DataLoader(rows, 4)
    from mindspore import dataset

    return dataset.NumpySlicesDataset((IMAGES, STATED, BOXES), shuffle=False).batch(4)


def test_a_whole_job(tmp_path, cue_finder, framework):
    network, activation, shares = twin(cue_finder, framework), softmax(framework), []
    runner = ex.ImageClassificationRunner(tmp_path, (loader(framework), NAMES), network, activation)
    methods = [ex.IntegratedGradients(network, 8), ex.GradCAM(network, "4")]
    benchmarks = [ex.Localization(3, tolerance=3), ex.ClassSensitivity()]
    runner.register_saliency(methods, benchmarks)
    runner.register_uncertainty(5)
    runner.register_hierarchical_occlusion()
    path = runner.run(shares.append)
    assert (shares == sorted(shares), shares[-1]) == (True, 1)
    [manifest] = tmp_path.glob(f"_explain_{path.name.split('.')[4]}/manifest.json")
    assert set(json.loads(manifest.read_text()).values()) == {True}

    log = mi.open(tmp_path).runs["."].explanations()
    overview, samples = log.overview, log.samples(log.select())
    assert (overview.sample_count, overview.is_finished, overview.diagnostics) == (10, True, [])
    assert log.select(outcomes=["FP"]) == log.select(outcomes=["FN"]) == [0, 1]
    expected = cue_finder(torch.tensor(IMAGES)).softmax(1)
    for sample in samples:
        assert {one.label for one in sample.predictions} == {LABELS[sample.id], STATED[sample.id]}
        for one in sample.predictions:
            assert one.probability == pytest.approx(expected[sample.id, one.label].item(), abs=1e-5)
            assert one.low <= one.high
    drawn = samples[5].maps[1]
    assert drawn.image.endswith(f"/heatmap/GradCAM/0/5_{LABELS[5]}.jpg")
    pixels = np.asarray(Image.open(io.BytesIO(log.picture(drawn.image).data))) / 255
    [saliency] = methods[1].attribute(IMAGES[[5]], LABELS[[5]]).saliency
    saliency = np.minimum(saliency, np.percentile(saliency, 99.5))
    np.testing.assert_allclose(pixels, (saliency - saliency.min()) / np.ptp(saliency), atol=0.04)
    assert samples[5].maps[0].completeness_error < 0.2
    assert [one.goal for one in samples[5].counterfactuals] == ["keep", "remove"]
    scores = {(one.method, one.benchmark): one for one in overview.scores}
    own, chance = (
        scores[m, "Localization/PointingGame"] for m in ("IntegratedGradients", "Random")
    )
    assert (own.count, own.total >= 0.8, chance.total <= 0.4) == (10, True, True)
    assert list(log.ranking())[-1] == "Random"
    assert log.ranking({"ClassSensitivity": 0})["Random"] == chance.total

    told = json.loads(checked("explain", tmp_path, "--outcome", "fp", "--json").stdout)
    assert [one["id"] for one in told["runs"][0]["samples"]] == [0, 1]
    text = checked("explain", tmp_path, "--sort", "uncertainty", "--top", 3).stdout
    assert "10 samples, 2 methods" in text
    assert "3 of 10 samples" in text


def test_images_without_labels(tmp_path):
    """No class is above one half, so the likeliest is explained."""
    network = nn.Sequential(nn.Flatten(), linear := nn.Linear(3 * 32 * 32, 3))
    linear.weight.data.zero_(), linear.bias.data.copy_(torch.tensor([0, 0.2, 0]))
    runner = ex.ImageClassificationRunner(
        tmp_path, (iter(IMAGES[:2]), NAMES), network, nn.Softmax(1)
    )
    runner.register_saliency([ex.Gradient(network)])
    runner.run()
    log = mi.open(tmp_path).runs["."].explanations()
    [sample] = log.samples([1])
    assert [(one.label, one.is_true, one.is_predicted) for one in sample.predictions] == [
        (1, False, False)
    ]
    assert ([one.label for one in sample.maps], log.overview.confusion) == ([1], [])


def test_a_method_that_is_no_better_than_chance_is_named(tmp_path, cue_finder):
    data, blind = ([cued(16, seed=1003)], NAMES), ex.RandomMap(cue_finder, seed=5)
    runner, blind.name = (
        ex.ImageClassificationRunner(tmp_path, data, cue_finder, nn.Softmax(1)),
        "Blind",
    )
    runner.register_saliency([blind, ex.GuidedBackprop(cue_finder)], [ex.Localization(3, "IoSR")])
    runner.run()
    findings = mi.open(tmp_path).runs["."].explanations().overview.findings
    assert [(one.rule, one.name) for one in findings] == [("no-better-than-random", "Blind")]


@pytest.mark.parametrize(
    ("data", "activation", "message"),
    [
        (([(IMAGES, LABELS)], NAMES), nn.Softmax(1), r"needs batches of \(images, labels, boxes\)"),
        (([(IMAGES, LABELS, BOXES)], NAMES), None, "Pass a softmax or a sigmoid"),
        (([(IMAGES, LABELS + 1, BOXES)], NAMES), None, "the label 3, but only 3 names"),
        (([(IMAGES, LABELS, BOXES[:, :3])], NAMES), None, r"boxes of the shape \(10, 1, 4\)"),
        (([(IMAGES, LABELS[:3])], NAMES), None, r"shape \(10,\) or \(10, L\)"),
        (([], NAMES), None, "is empty"),
    ],
)
def test_a_mistake_leaves_no_log(tmp_path, cue_finder, data, activation, message):
    runner = ex.ImageClassificationRunner(tmp_path, data, cue_finder, activation)
    runner.register_saliency([ex.Gradient(cue_finder)], [ex.Localization(3)])
    with pytest.raises(InvalidValueError, match=message):
        runner.run()
    assert list(tmp_path.iterdir()) == []


def test_nothing_to_show(tmp_path):
    result = run("explain", tmp_path)
    assert (result.returncode, "ends in _explain" in result.stderr) == (2, True)
