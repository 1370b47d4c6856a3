"""Two short trainings with their loss landscapes, and explanations of what one has learnt."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import Any

import mindspore as ms
from mindspore import dataset, nn

from mindinsight import explainer
from mindinsight.collect.collector import SummaryCollector
from mindinsight.demo.recipes import BATCH_SIZE, EXPLAINED
from mindinsight.demo.shapes import CLASSES, scenes
from mindinsight.landscape.summary_landscape import SummaryLandscape

_EPOCHS, _STEPS_PER_EPOCH, _SAMPLES = 8, 14, 40
_AT_ONCE = 128
_LANDSCAPE = {
    "unit": "epoch",
    "intervals": [list(range(1, _EPOCHS + 1))],
    "landscape_size": 15,
    "num_samples": 2 * BATCH_SIZE,
}


class SceneNet(nn.Cell):  # type: ignore[misc]
    """It finds a shape wherever that is."""

    def __init__(self) -> None:
        super().__init__()

        def block(inputs: int, outputs: int, side: int, stride: int) -> Any:
            options = {"has_bias": True, "weight_init": "he_normal", "bias_init": "zeros"}
            return nn.SequentialCell(nn.Conv2d(inputs, outputs, side, stride, **options), nn.ReLU())

        self.edges, self.parts = block(3, 8, 5, 2), block(8, 16, 3, 1)
        self.shapes = block(16, 32, 5, 2)
        self.pool, self.flatten = nn.MaxPool2d(8, 8), nn.Flatten()
        self.dropout, self.head = nn.Dropout(p=0.1), nn.Dense(32, len(CLASSES))

    def construct(self, x: Any) -> Any:
        features = self.shapes(self.parts(self.edges(x)))
        return self.head(self.dropout(self.flatten(self.pool(features))))


def train(folder: Path, is_adam: bool) -> Any:
    ms.set_seed(7)
    weights = (network := SceneNet()).trainable_params()
    optimizer = nn.Adam(weights, 0.006) if is_adam else nn.Momentum(weights, 0.04, 0.9)
    model = ms.Model(network, nn.CrossEntropyLoss(), optimizer)
    columns = scenes(BATCH_SIZE * _STEPS_PER_EPOCH, seed=1)[:2]
    data = dataset.NumpySlicesDataset(columns, ["image", "label"], shuffle=False).batch(BATCH_SIZE)
    wanted = {
        "collect_metric": True,
        "collect_train_lineage": True,
        "collect_landscape": _LANDSCAPE,
    }
    collector = SummaryCollector(folder, collect_specified_data=wanted, keep_default_action=False)
    model.train(_EPOCHS, data, callbacks=[collector])
    SummaryLandscape(folder).gen_landscapes_with_multi_process(lambda: (model, network, data, {}))
    return network


def explain(folder: Path, network: Any) -> None:
    softmax, count = nn.Softmax(), len(CLASSES)
    data = [scenes(_SAMPLES, seed=2)], CLASSES
    runner = explainer.ImageClassificationRunner(folder, data, network, softmax)
    runner.register_saliency(
        [
            explainer.Gradient(network, _AT_ONCE),
            explainer.GuidedBackprop(network, _AT_ONCE),
            explainer.IntegratedGradients(network, steps=16, baseline=0.1, batch_size=_AT_ONCE),
            explainer.GradCAM(network, "shapes", batch_size=_AT_ONCE),
            explainer.Occlusion(network, softmax, _AT_ONCE, window=5, stride=3),
        ],
        [
            explainer.Faithfulness(count, softmax, "DeletionAUC"),
            explainer.Faithfulness(count, softmax, "InsertionAUC"),
            explainer.Localization(count, tolerance=1),
            explainer.Localization(count, "IoSR"),
            explainer.ClassSensitivity(),
            explainer.WeightRandomization(),
        ],
    )
    runner.register_hierarchical_occlusion()
    runner.register_uncertainty()
    runner.run()


if __name__ == "__main__":
    ms.set_context(mode=ms.GRAPH_MODE)
    first, second = (Path(sys.argv[1], name) for name in EXPLAINED)
    explain(first, train(first, is_adam=True))
    train(second, is_adam=False)
