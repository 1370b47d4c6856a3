"""A real training that attaches to a server's debugger. It prints each step that it has done."""

import os
import subprocess
import sys
import time
from contextlib import contextmanager

import mindinsight as mi
from tests.support.faults import batches, torch_training
from tests.support.processes import ROOT, free_port, serving


@contextmanager
def debugger(folder):
    port = free_port()
    with serving(folder, "--enable-debugger", "true", "--debugger-port", port) as server:
        server.debugger_port = port
        yield server


@contextmanager
def attached(server, folder, steps, poisoned=0):
    """The batch of step `poisoned` has a NaN."""
    environment = {
        **os.environ,
        "ENABLE_MS_DEBUGGER": "1",
        "MS_DEBUGGER_PORT": str(server.debugger_port),
    }
    command = [sys.executable, "-m", __name__, str(folder), str(steps), str(poisoned)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, env=environment, cwd=ROOT, **pipes) as process:
        try:
            yield process
        finally:
            process.kill()


def main(folder, steps, poisoned):
    network, train = torch_training()
    data = batches(50)
    with mi.SummaryRecord(f"{folder}/run") as record, mi.capture(network) as capture:
        for step in capture.batches(range(1, int(steps) + 1)):
            batch = data[step % len(data)].copy()
            batch[0, 2, 3] *= float("nan") if step == int(poisoned) else 1
            record.add_value("scalar", "loss", train(batch))
            record.add_value("scalar", "count", step)
            record.record(step)
            record.flush()
            print(step, flush=True)
            time.sleep(0.02)


if __name__ == "__main__":
    main(*sys.argv[1:])
