"""A small real training with a loader that sleeps. It runs under MindSpore 2.0 too."""

import sys
import time

import mindspore as ms

import mindinsight as mi
from tests.support.training import batches, build

SLEEP = 0.02
STEPS = (51, 55)
"""Late enough for the queues to have drained what they fetched while compiling."""


def slowly(x, y):
    """Far slower than a step, on a busy machine too."""
    time.sleep(4 * SLEEP)
    return x, y


if __name__ == "__main__":
    folder, mode, callback = sys.argv[1:]
    ms.set_context(mode=getattr(ms, mode))
    data = batches().repeat(20).map(slowly, ["x", "y"], num_parallel_workers=1)
    own = mi.ProfileCollector(folder, STEPS) if callback == "own" else mi.SummaryCollector(folder)
    build(0.01).train(1, data, callbacks=[own], dataset_sink_mode=False)
