import numpy as np
import pytest
from scipy.ndimage import gaussian_filter
from torch import nn

from mindinsight import explainer as ex
from mindinsight.core.errors import InvalidValueError
from mindinsight.explainer.inputs import predictions
from tests.support.classifiers import CUE, convolutional, cued, dense, noise, softmax, twin

# On a picture of ones, each pixel adds its weight to the score. They add up to 1.
SHARES = np.arange(16.0, 0, -1) / 136
ONES, TRUE_MAP = np.ones((1, 1, 4, 4), np.float32), SHARES.reshape(1, 1, 4, 4)
# The upper half is four groups of two pixels.
GAIN = np.mean([31, 31 + 27, 31 + 27 + 23, 31 + 27 + 23 + 19]) / 136


@pytest.mark.parametrize(
    ("metric", "saliency", "expected"),
    [
        ("NaiveFaithfulness", TRUE_MAP, 1),
        ("NaiveFaithfulness", 1 - TRUE_MAP, 0),
        ("DeletionAUC", TRUE_MAP, (1 + GAIN) / 2),
        ("InsertionAUC", TRUE_MAP, (1 + GAIN) / 2),
        ("InsertionAUC", -TRUE_MAP, (1 + np.mean([3, 10, 21, 36]) / 136) / 2),
    ],
)
def test_faithfulness(metric, saliency, expected, framework):
    method = ex.Gradient(twin(dense([SHARES.tolist()]), framework))
    scores = ex.Faithfulness(1, None, metric).evaluate(method, ONES, 0, saliency)
    assert scores == pytest.approx([expected], abs=1e-6)


def test_localization():
    images, mask, saliency = np.zeros((3, 3, 1, 30, 50))
    mask[:2, :, 2:6, 40:] = 1
    saliency[:, 0, 3, 26:41] = 0.6
    saliency[0, 0, 3, 26] = saliency[1, 0, 3, 25] = 1  # 14 and 15 pixels from the object
    method = ex.Gradient(dense([[0.0]]))
    game, share = (
        ex.Localization(1, m).evaluate(method, images, 0, saliency, mask)
        for m in ("PointingGame", "IoSR")
    )
    np.testing.assert_equal([game, share], [[1, 0, np.nan], [1 / 15, 1 / 16, np.nan]])
    with pytest.raises(InvalidValueError, match=r"mask of the shape \(3, 1, 30, 50\)"):
        ex.Localization(1).evaluate(method, images, 0, saliency, mask[0])
    with pytest.raises(InvalidValueError, match="Use one of: PointingGame, IoSR"):
        ex.Localization(1, "IoU")


def test_the_sensitivities_of_a_linear_model():
    weights, image = abs(noise(1, 2500)[0]), np.ones((1, 1, 50, 50), np.float32)
    network = dense(np.stack([weights, weights - weights.max()]))
    gradient, chance = ex.Gradient(network), ex.RandomMap(network)
    assert ex.Robustness(2, None).evaluate(gradient, image, 0) == [1]
    # Two uniform maps differ by a mean square of 1/6, and each has one of 1/3.
    assert ex.Robustness(2, None).evaluate(chance, image, 0) == pytest.approx(
        [np.exp(-(0.5**0.5))], abs=0.02
    )
    assert ex.ClassSensitivity().evaluate(gradient, image) == pytest.approx([1])
    assert ex.ClassSensitivity().evaluate(chance, image) == pytest.approx([0.5], abs=0.03)
    assert ex.WeightRandomization().evaluate(gradient, image, 0) > 0.9


def test_a_map_that_only_draws_the_image_fails_the_randomisation():
    method = ex.IntegratedGradients(dense(np.ones((1, 16))))
    assert ex.WeightRandomization().evaluate(method, noise(1, 1, 4, 4), 0) == pytest.approx([0])


def test_a_planted_cue_is_found_and_ranked_above_random(cue_finder):
    images, labels, boxes = cued(12, seed=1000)
    masks, probabilities = np.zeros((12, 1, 32, 32)), nn.Softmax(1)
    for mask, (left, top, _, _) in zip(masks, boxes):
        mask[:, top : top + CUE, left : left + CUE] = 1
    benchmarks = [ex.Localization(3, tolerance=3), ex.Localization(3, "IoSR")]
    benchmarks += [
        ex.Faithfulness(3, probabilities, m)
        for m in ("NaiveFaithfulness", "DeletionAUC", "InsertionAUC")
    ]

    def scores(method):
        maps = method(images, labels)
        return np.array(
            [one.evaluate(method, images, labels, maps, masks).mean() for one in benchmarks]
        )

    chance = scores(ex.RandomMap(cue_finder))
    for method in (
        ex.Gradient(cue_finder),
        ex.GuidedBackprop(cue_finder),
        ex.GradCAM(cue_finder, "4"),
        ex.IntegratedGradients(cue_finder, 8),
        ex.Occlusion(cue_finder, probabilities, 128, window=6, stride=2),
        ex.RISE(cue_finder, probabilities, 128, masks=400),
        ex.SmoothGrad(ex.Gradient(cue_finder), 8, 0.05),
    ):
        own = scores(method)
        assert own[0] > 0.6, (method.name, own, chance)
        assert (own > chance).all(), (method.name, own, chance)


def test_counterfactuals_do_what_they_say(cue_finder, framework):
    (image,), (label,), ((left, top, _, _),) = cued(1, seed=1001)
    network, activation = twin(cue_finder, framework), softmax(framework)
    keep, remove = ex.HierarchicalOcclusion(network, activation)(image, label)
    assert (keep.goal, remove.goal) == ("keep", "remove")
    is_blurred = keep.cover == "gaussian:1"
    cover = (
        gaussian_filter(image, (0, 1, 1), mode="nearest")
        if is_blurred
        else np.median(image, (1, 2), keepdims=True)
    )
    for found in (keep, remove):
        areas = []
        for layer in found.layers:
            region = np.zeros((32, 32), bool)
            for x, y, width, height in layer.boxes:
                region[y : y + height, x : x + width] = True
            shown = np.where(region == (found is keep), image, cover)
            probability = predictions(ex.Gradient(network).adapter, shown[None], activation)[
                0, label
            ]
            assert probability == pytest.approx(layer.probability, abs=1e-5)
            assert (probability > 0.5) == (found is keep)
            assert region[top : top + CUE, left : left + CUE].any()
            areas.append(region.sum())
        assert areas == sorted(set(areas), reverse=True)
        assert areas[-1] <= 3 * 8 * 8
    with pytest.raises(InvalidValueError, match="is not predicted"):
        ex.HierarchicalOcclusion(network, activation)(image, (label + 1) % 3)


@pytest.mark.parametrize("has_dropout", [True, False])
def test_uncertainty_is_that_of_the_binomial_distribution(has_dropout, framework):
    """100 ones are each kept with the probability q and scaled by 1/q, and then summed."""
    flatten, linear = dense(np.ones((1, 100)))
    kept, layers = (
        (0.5, [flatten, nn.Dropout(0.5), linear]) if has_dropout else (0.8, [flatten, linear])
    )
    found = ex.MonteCarloDropout(twin(nn.Sequential(*layers), framework), None, 200)(
        np.ones((8, 1, 10, 10))
    )
    deviation = (100 * (1 - kept) / kept) ** 0.5
    assert found.mean.mean() == pytest.approx(100, abs=1)
    assert found.deviation.mean() == pytest.approx(deviation, rel=0.06)
    assert (found.high - found.low).mean() == pytest.approx(2 * 1.96 * deviation, rel=0.1)


def test_uncertainty_needs_somewhere_to_drop():
    with pytest.raises(InvalidValueError, match="dropout or a linear layer"):
        ex.MonteCarloDropout(convolutional()[:3], None)
