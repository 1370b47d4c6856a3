"""Our maps beside Captum's, a pretrained network on photographs, and MindSpore XAI's messages."""

import os
import sys
import warnings

import numpy as np
import pytest
import torch

import mindinsight as mi
from mindinsight import explainer as ex
from tests.support import xai
from tests.support.classifiers import FRAMEWORKS, convolutional, noise, twin
from tests.support.processes import ROOT, checked, script

pytestmark = pytest.mark.acceptance

IMAGES, TARGETS = noise(3, 3, 12, 16), [3, 0, 1]
WINDOW = {"sliding_window_shapes": (3, 4, 5), "strides": (3, 3, 3)}
PAIRS = {
    "Saliency": (ex.Gradient, {"abs": False}),
    "Deconvolution": (ex.Deconvolution, {}),
    "GuidedBackprop": (ex.GuidedBackprop, {}),
    "IntegratedGradients": (
        lambda net: ex.IntegratedGradients(net, 20, 0.3),
        {"n_steps": 20, "baselines": 0.3},
    ),
    "Occlusion": (lambda net: ex.Occlusion(net, window=(4, 5), stride=3), WINDOW),
    "LayerGradCam": (lambda net: ex.GradCAM(net, "second"), {"relu_attributions": True}),
}


@pytest.mark.parametrize("framework", FRAMEWORKS)
@pytest.mark.parametrize("name", PAIRS)
def test_captum_gives_the_same(name, framework):
    from captum import attr

    network, (make, options) = convolutional().eval(), PAIRS[name]
    theirs = getattr(attr, name)(network, *[network.second] * name.startswith("Layer"))
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        expected = theirs.attribute(torch.tensor(IMAGES), target=TARGETS, **options)
    expected = attr.LayerAttribution.interpolate(expected, (12, 16), "bilinear").detach().numpy()
    ours = make(twin(network, framework)).attribute(IMAGES, TARGETS).values
    assert abs(ours - expected).max() < 1e-4 * min(abs(expected).max(), 1)


def test_resnet_50_on_photographs():
    """The log stays in .work/resnet-50, to be looked at."""
    from skimage import data, transform
    from transformers import AutoModelForImageClassification

    network = AutoModelForImageClassification.from_pretrained("microsoft/resnet-50")
    names = [network.config.id2label[number].split(",")[0] for number in range(1000)]
    photographs = [transform.resize(one, (224, 224)) for one in (data.chelsea(), data.coffee())]
    images = ((np.stack(photographs) - [0.485, 0.456, 0.406]) / [0.229, 0.224, 0.225]).transpose(
        0, 3, 1, 2
    )
    labels, cup = [names.index("Egyptian cat"), names.index("espresso")], [64, 10, 90, 110]
    batches = [(images.astype(np.float32), labels, [[20, 20, 160, 200], cup])]
    folder, softmax = ROOT / ".work" / "resnet-50", torch.nn.Softmax(1)
    runner = ex.ImageClassificationRunner(folder, (batches, names), network, softmax)
    methods = [
        ex.GradCAM(network, "resnet.encoder.stages.3"),
        ex.GuidedBackprop(network),
        ex.IntegratedGradients(network, 24, batch_size=8),
        ex.Occlusion(network, softmax, 8, window=64, stride=32),
    ]
    runner.register_saliency(methods, [ex.Localization(1000, "IoSR")])
    runner.run()
    log = mi.open(folder).runs["."].explanations()
    cat, coffee = (
        [names[p.label] for p in one.predictions if p.is_predicted] for one in log.samples([0, 1])
    )
    assert (cat[0] in ("Egyptian cat", "tabby", "tiger cat"), coffee) == (True, ["espresso"])
    ranking = log.ranking()
    assert ranking["GradCAM"] > ranking["Random"] + 0.2


def test_mindspore_xais_own_messages(tmp_path):
    """They wrote our stored log, and they read what we write."""
    pip = [sys.executable, "-m", "pip"]
    checked("install", "-q", "--no-deps", "--target", tmp_path, "mindspore-xai==1.5.0", command=pip)
    messages, stored = (
        tmp_path / "mindspore_xai/proto/summary_pb2.py",
        ROOT / "tests/formats/stored",
    )
    options = {"env": {**os.environ, "PROTOCOL_BUFFERS_PYTHON_IMPLEMENTATION": "python"}}
    checked(messages, tmp_path, command=[sys.executable, "-m", xai.__name__], cwd=ROOT, **options)
    assert (tmp_path / xai.LOG).read_bytes() == (stored / "explanations-xai" / xai.LOG).read_bytes()
    reader = """if True:
        import runpy, sys
        event, rest = runpy.run_path(sys.argv[1])["Event"], open(sys.argv[2], "rb").read()
        while size := int.from_bytes(rest[:8], "little"):
            print(event.FromString(rest[12 : 12 + size]))
            rest = rest[16 + size :]
    """
    [ours] = (stored / "explanations-version-1").glob("*_explain")
    text = script(reader, messages, ours, **options).stdout
    for line in (
        'label: "green"',
        "sample_id: 0",
        "predicted_prob_itl95_hi:",
        "hoc {",
        "total_score:",
    ):
        assert line in text
