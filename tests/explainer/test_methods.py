"""One suite for all methods, on models whose answer is known on paper."""

import tracemalloc

import numpy as np
import pytest
import torch
from torch import nn

from mindinsight import explainer as ex
from mindinsight.core.errors import InvalidValueError, NotFoundError
from mindinsight.frameworks.adapter import adapter
from tests.support.classifiers import convolutional, dense, noise, softmax, twin

WEIGHTS, IMAGES, TARGETS = noise(3, 2, 4, 6), noise(5, 2, 4, 6, seed=1), np.array([0, 2, 1, 1, 0])
W = WEIGHTS[TARGETS]
CAM = np.maximum((W.mean((2, 3), keepdims=True) * IMAGES).sum(1, keepdims=True), 0)
LINEAR = {
    "Gradient": (ex.Gradient, W),
    "Deconvolution": (ex.Deconvolution, W),
    "GuidedBackprop": (ex.GuidedBackprop, W),
    "GradCAM": (ex.GradCAM, CAM),
    "IntegratedGradients": (lambda n: ex.IntegratedGradients(n, 7, 0.5), W * (IMAGES - 0.5)),
    "Occlusion": (lambda n: ex.Occlusion(n, window=1), (W * IMAGES).sum(1, keepdims=True)),
    "SmoothGradient": (lambda n: ex.SmoothGrad(ex.Gradient(n), 40), W),
}
ALL = {
    "Gradient": ex.Gradient,
    "Deconvolution": ex.Deconvolution,
    "GuidedBackprop": ex.GuidedBackprop,
    "GradCAM": lambda net: ex.GradCAM(net, "last"),
    "IntegratedGradients": lambda net: ex.IntegratedGradients(net, 9),
    "Occlusion": lambda net: ex.Occlusion(net, window=(4, 5), stride=3),
    "RISE": lambda net: ex.RISE(net, masks=40),
    "SmoothOcclusion": lambda net: ex.SmoothGrad(ex.Occlusion(net, window=8), 3),
}
PICTURES = noise(3, 3, 12, 16)
each_method = pytest.mark.parametrize("name", ALL)


@pytest.mark.parametrize("name", LINEAR)
def test_a_linear_model(name, framework):
    make, expected = LINEAR[name]
    method = make(twin(dense(WEIGHTS.reshape(3, -1)), framework))
    assert method.name == name
    np.testing.assert_allclose(method.attribute(IMAGES, TARGETS).values, expected, atol=1e-5)
    maps = method(method.adapter.tensor(IMAGES), method.adapter.tensor(TARGETS, is_float=False))
    assert type(maps).__module__.startswith(framework)
    np.testing.assert_allclose(maps.numpy(), abs(expected).max(1, keepdims=True), atol=1e-5)


def test_rise_on_a_model_that_sees_one_pixel(framework):
    """With a cell for each pixel, the score is a mask's value, whose mean is 1/2.

    So far from that pixel a map is 1/4, and at it the mean square: more, but at most 1/2.
    """
    weights = np.zeros((1, 20, 20))
    weights[0, 5, 13] = 1
    method = ex.RISE(twin(dense(weights.reshape(1, -1)), framework), None, 500, masks=3000)
    [saliency] = method.attribute(np.ones((1, 1, 20, 20)), 0).saliency
    assert np.unravel_index(saliency.argmax(), (20, 20)) == (5, 13)
    assert 0.33 < saliency.max() < 0.5
    np.testing.assert_allclose(saliency[12:], 0.25, atol=0.02)


@pytest.mark.parametrize(
    ("method", "expected"),
    [
        (ex.Gradient, [2, -3, 0, 0]),
        (ex.GuidedBackprop, [2, 0, 0, 0]),
        (ex.Deconvolution, [2, 0, 5, 0]),
    ],
)
def test_what_a_relu_hands_back(method, expected, framework):
    network = twin(dense(np.eye(4), [[2, -3, 5, -7]]), framework)
    values = method(network).attribute([[[[1.0, 1, -1, -1]]]], 0).values
    assert values.ravel().tolist() == expected


@pytest.mark.parametrize("relu", [torch.relu, torch.Tensor.relu_, nn.ReLU(inplace=True)])
def test_every_way_to_write_a_relu(relu):
    class Net(nn.Module):
        def forward(self, x):
            return relu(x.flatten(1)) @ torch.tensor([[2.0], [-3], [5]])

    values = ex.Deconvolution(Net()).attribute([[[[1.0, 1, -1]]]], 0).values
    assert values.ravel().tolist() == [2, 0, 5]


def test_mindspores_relu_as_a_function_and_in_graph_mode():
    import mindspore as ms

    class Net(ms.nn.Cell):
        def construct(self, x):
            return ms.ops.relu(x.reshape(1, 3)) @ ms.Tensor([[2.0], [-3], [5]])

    ms.set_context(mode=ms.GRAPH_MODE)
    try:
        values = ex.Deconvolution(Net()).attribute([[[[1.0, 1, -1]]]], 0).values
        assert ms.get_context("mode") == ms.GRAPH_MODE
    finally:
        ms.set_context(mode=ms.PYNATIVE_MODE)
    assert values.ravel().tolist() == [2, 0, 5]
    assert ms.grad(Net())(ms.Tensor([1.0, 1, -1])).asnumpy().tolist() == [2, -3, 0]


def test_mindspore_still_trains_after_a_wrong_target():
    import mindspore as ms

    with pytest.raises(InvalidValueError, match="not 4"):
        ex.Gradient(twin(convolutional(), "mindspore"))(PICTURES, 4)
    norm = ms.nn.LayerNorm((2,))
    gradient = ms.grad(lambda x: norm(x).sum())(ms.Tensor([[1.0, 3]]))
    np.testing.assert_allclose(gradient.asnumpy(), [[0, 0]], atol=1e-6)


def test_the_completeness_error():
    class Fourth(nn.Module):
        def forward(self, x):
            return x.flatten(1).pow(4).sum(1, keepdim=True)

    # One step takes the slope half way, 4 (x/2)³, which is half the mean. Two are exact.
    rough, exact = (ex.IntegratedGradients(Fourth(), n).attribute(IMAGES, 0) for n in (1, 2))
    np.testing.assert_allclose(rough.completeness_error, 0.5, atol=1e-5)
    np.testing.assert_allclose(exact.completeness_error, 0, atol=1e-5)


@each_method
def test_twins_give_the_same_maps(name):
    network = convolutional()
    ours, theirs = (
        ALL[name](n).attribute(PICTURES, [3, 0, 1]) for n in (network, twin(network, "mindspore"))
    )
    assert np.ptp(ours.values) > 1e-3
    np.testing.assert_allclose(theirs.values, ours.values, atol=1e-4 * abs(ours.values).max())


@each_method
def test_batches_and_several_targets_change_nothing(name):
    method, sizes, shares = ALL[name](network := convolutional()), [], []
    apart = [method(PICTURES[[row]], target) for row in range(3) for target in (row, 3)]
    method.batch_size = getattr(method, "_explainer", method).batch_size = 2
    network.register_forward_pre_hook(lambda _, inputs: sizes.append(len(inputs[0])))
    targets = [[0, 3], [1, 3], [2, 3]]
    np.testing.assert_allclose(
        method(PICTURES, targets), torch.cat(apart).view(3, 2, 12, 16), atol=1e-5
    )
    assert max(sizes) == 2
    method.attribute(PICTURES, targets, shares.append)
    assert shares == sorted(shares)
    assert 0 < shares[0] < shares[-1] == 1


@each_method
def test_the_network_is_left_as_it_was(name, framework):
    def condition():
        layers = own.layers().values()
        hooks = [
            key
            for one in layers
            for key, value in vars(one).items()
            if "hook" in key and isinstance(value, dict) and value
        ]
        weights = {key: value.tolist() for key, value in own.values().items()}
        return [one.training for one in layers], hooks, weights, torch.get_rng_state().tolist()

    own = adapter(network := twin(convolutional(), framework))
    for key, layer in own.layers().items():
        (layer.train if framework == "torch" else layer.set_train)(key != "second")
    before, method = condition(), ALL[name](network)
    ex.WeightRandomization().evaluate(method, PICTURES[:1], 0)
    ex.MonteCarloDropout(network, softmax(framework), 2)(PICTURES)
    with pytest.raises(InvalidValueError, match="has the classes 0 to 3, not 4"):
        method(PICTURES, 4)
    assert condition() == before
    assert framework != "torch" or all(weight.grad is None for weight in network.parameters())


@pytest.mark.parametrize("make", [ex.Occlusion, lambda net: ex.RISE(net, masks=1000)])
def test_memory_follows_the_batch_and_not_the_masks(make):
    method, image = make(dense(noise(2, 128 * 128))), noise(1, 1, 128, 128)
    tracemalloc.start()
    method(image, 0)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 100 * image.nbytes


def test_pictures():
    [[picture], _, _] = ex.Gradient(convolutional())(PICTURES, 0, ret="image")
    assert (picture.size, picture.mode) == ((16, 12), "RGB")


def test_a_wrong_layer_lists_the_layers(framework):
    network = twin(convolutional(), framework)
    with pytest.raises(
        NotFoundError, match=r"Did you mean 'second'.*are: first, norm, relu, pool,"
    ):
        ex.GradCAM(network, "secnod")
    with pytest.raises(InvalidValueError, match=r"but 'head' gives \(3, 4\)"):
        ex.GradCAM(network, "head")(PICTURES, 0)


@pytest.mark.parametrize(
    ("images", "targets", "message"),
    [
        (PICTURES[0], 0, r"\(N, channels, height, width\), not \(3, 12, 16\). For one image"),
        (PICTURES.transpose(0, 2, 3, 1), 0, r"expected \(N, 3, height, width\)"),
        (noise(1, 3, 20, 20), 0, r"shape \(1, 3, 20, 20\): .*384"),
        (PICTURES, [0, 1], r"shape \(3,\) or \(3, K\) for 3 images, not \(2,\)"),
        (PICTURES, -1, "integers from 0"),
        (PICTURES * np.nan, 0, "hold NaN"),
    ],
)
def test_wrong_input_says_what_was_expected(images, targets, message, framework):
    with pytest.raises(InvalidValueError, match=message):
        ex.Gradient(twin(convolutional(), framework))(images, targets)
