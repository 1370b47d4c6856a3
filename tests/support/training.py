"""A small real training, recorded by MindSpore's collector or by ours.

It runs under MindSpore 2.0 too, and imports MindInsight only if asked to.
"""

import argparse
import json

import mindspore as ms
import numpy as np
from mindspore import dataset, nn, ops

EPOCHS, STEPS_PER_EPOCH, BATCH = 2, 6, 8
RATES = [0.01 * (step + 1) for step in range(EPOCHS * STEPS_PER_EPOCH)]


class Net(nn.Cell):
    def __init__(self):
        super().__init__()
        self.conv = nn.Conv2d(1, 2, 3, has_bias=True)
        self.flatten, self.dense = nn.Flatten(), nn.Dense(2 * 8 * 8, 3)
        self.scalar, self.tensor = ops.ScalarSummary(), ops.TensorSummary()
        self.histogram, self.image = ops.HistogramSummary(), ops.ImageSummary()

    def construct(self, x):
        self.image("seen", x)
        features = self.conv(x)
        logits = self.dense(self.flatten(features))
        self.scalar("mean_logit", logits.mean())
        self.tensor("features", features)
        self.histogram("logit_spread", logits)
        return logits


class Witness(ms.Callback):
    """Notes the true loss of each step, without any collector."""

    def __init__(self):
        self.losses = []

    def on_train_step_end(self, run_context):
        self.losses.append(float(run_context.original_args().net_outputs.asnumpy()))


def batches():
    random = np.random.default_rng(0)
    count = STEPS_PER_EPOCH * BATCH
    columns = random.random((count, 1, 8, 8), np.float32), random.integers(0, 3, count, np.int32)
    return dataset.NumpySlicesDataset(columns, ["x", "y"], shuffle=False).batch(BATCH)


def build(rate=RATES, metrics=("accuracy",)):
    ms.set_seed(1)
    network = Net()
    optimizer = nn.Momentum(network.trainable_params(), rate, 0.9)
    return ms.Model(network, nn.CrossEntropyLoss(), optimizer, metrics=set(metrics))


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("folder")
    parser.add_argument("--theirs", action="store_true")
    parser.add_argument("--pynative", action="store_true")
    parser.add_argument("--sink", action="store_true")
    given = parser.parse_args()

    ms.set_context(mode=ms.PYNATIVE_MODE if given.pynative else ms.GRAPH_MODE)
    collector = (ms if given.theirs else __import__("mindinsight")).SummaryCollector(
        given.folder,
        collect_freq=2,
        custom_lineage_data={"note": "small", "width": 2},
    )
    model, witness = build(0.05 if given.theirs else RATES), Witness()
    model.train(EPOCHS, batches(), callbacks=[collector, witness], dataset_sink_mode=given.sink)
    metrics = model.eval(batches(), callbacks=[collector], dataset_sink_mode=given.sink)
    print(json.dumps({"losses": witness.losses, "accuracy": float(metrics["accuracy"])}))


if __name__ == "__main__":
    main()
