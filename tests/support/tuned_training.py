"""A script for MindInsight 2.3's mindoptimizer, as its users wrote them."""

import mindspore as ms
import numpy as np
from mindspore import dataset, nn

from mindinsight.optimizer import HyperConfig

if __name__ == "__main__":
    config = HyperConfig()
    ms.set_seed(1)
    x = np.random.default_rng(0).normal(size=(64, 4)).astype(np.float32)
    data = dataset.NumpySlicesDataset((x, x.sum(axis=1, keepdims=True)), ["x", "y"], shuffle=False)
    network = nn.Dense(4, 1)
    optimizer = nn.Momentum(
        network.trainable_params(), config.params.learning_rate, config.params.momentum
    )
    switches = {"collect_metric": True, "collect_train_lineage": True}
    collector = ms.SummaryCollector(config.summary_dir, 1, 1, switches, keep_default_action=False)
    model = ms.Model(network, nn.MSELoss(), optimizer)
    model.train(2, data.batch(config.params.batch_size), callbacks=[collector])
