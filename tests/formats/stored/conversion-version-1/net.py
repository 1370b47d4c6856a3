"""Net, converted to MindSpore by MindConverter.

    network = Net()
    mindspore.load_checkpoint("net.ckpt", network)

Input 1: x, float32 (1, 2)
"""

from mindspore import nn


class Net(nn.Cell):
    def __init__(self):
        super().__init__()
        self.fc = nn.Dense(2, 2)

    def construct(self, x):
        return self.fc(x)
