"""Records the models in every form: `python -m tests.support.models torch|mindspore FOLDER`."""

import sys
from pathlib import Path

import numpy as np

import mindinsight as mi


def torch_forms(folder):
    import torch
    from torch.utils.tensorboard import SummaryWriter

    from tests.support.torch_models import examples

    for name, (network, inputs) in examples().items():
        with mi.SummaryRecord(folder / "torch-traced" / name) as record:
            record.add_graph(network, inputs)
        with SummaryWriter(folder / "torch-add-graph" / name) as writer:
            writer.add_graph(network, inputs)
        for form, is_new in (("torch-onnx", True), ("torch-old-onnx", False)):
            (own := folder / form / name).mkdir(parents=True)
            torch.onnx.export(network.eval(), inputs, own / "model.onnx", dynamo=is_new)


def mindspore_forms(folder):
    import mindspore as ms
    from mindspore import nn

    from mindinsight.demo.networks import examples

    class Squares(nn.LossBase):
        def construct(self, scores, _):
            return scores.square().mean()

    for form, mode in (("ms-traced", ms.PYNATIVE_MODE), ("ms-compiled", ms.GRAPH_MODE)):
        ms.set_context(mode=mode)
        for name, (network, batch) in examples().items():
            small = batch.asnumpy()[..., :64, :64]
            data = ms.dataset.NumpySlicesDataset((small, np.zeros(len(small))), ["x", "y"])
            model = ms.Model(network, Squares(), nn.Momentum(network.trainable_params(), 0.1, 0.9))
            collector = mi.SummaryCollector(folder / form / name.removesuffix("50"))
            model.train(1, data.batch(len(small)), callbacks=[collector])
    for name, (network, batch) in examples().items():
        path = folder / "mindir" / name.removesuffix("50") / "model"
        ms.export(network, batch, file_name=str(path), file_format="MINDIR")


if __name__ == "__main__":
    {"torch": torch_forms, "mindspore": mindspore_forms}[sys.argv[1]](Path(sys.argv[2]))
