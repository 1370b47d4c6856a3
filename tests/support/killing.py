"""Kills an indexing process 100 times, and checks the next start after each.

It forks, so it runs as a process of its own that has no threads.
"""

import os
import random
import shutil
import signal
import sys
import time
from pathlib import Path

import mindinsight as mi
from mindinsight.core.settings import workspace_path
from mindinsight.formats import event_scan
from mindinsight.store import event_index
from mindinsight.store.cache import Cache
from tests.support.growing import assert_whole, grow


def index_in_child(folder, seconds):
    """Returns whether the child was still at work when it was killed."""
    child = os.fork()
    if not child:
        mi.open(folder)
        os._exit(0)
    time.sleep(seconds)
    os.kill(child, signal.SIGKILL)
    return os.WIFSIGNALED(os.waitpid(child, 0)[1])


def is_torn(path):
    cache = Cache(workspace_path(), 0)
    stored = cache.path_for(path)
    segments = cache.load(stored)
    return stored.exists() and stored.stat().st_size != (segments[-1].stored_end if segments else 0)


def main():
    # Small batches give many segments, and so many moments at which a kill can hurt.
    event_scan.BATCH_BYTES = event_index.BATCH_BYTES = 1 << 20
    folder, chance = Path(sys.argv[1]).resolve() / "run", random.Random(0)
    kills = torn = steps = 0
    duration = 0.02
    while kills < 100 or (not torn and kills < 1000):
        if steps > 100_000:
            shutil.rmtree(folder)
            steps = 0
        # Each growth is larger than the last segment, or smaller: compaction, or appending.
        more = chance.choice([2000, 5000, 30_000])
        path = grow(folder, steps, steps + more)
        steps += more
        was_killed = index_in_child(folder, chance.uniform(0, duration))
        duration *= 1.05 if was_killed else 0.9
        kills += was_killed
        torn += is_torn(path)
        experiment = mi.open(folder)
        assert_whole(experiment.runs["."], steps)
        assert experiment.diagnostics == []
    print(min(kills, 100), torn)
