"""What a training script needs in order to be tuned by `mindoptimizer`."""

from mindinsight.optimizer.hyper_config import HyperConfig

__all__ = ["HyperConfig"]
