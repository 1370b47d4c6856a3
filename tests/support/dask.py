"""A Dask cluster on this machine's loopback, started with Dask's own commands."""

import os
import subprocess
import sys
import tempfile
from contextlib import ExitStack, contextmanager
from types import SimpleNamespace

from tests.support.processes import ROOT, free_port

LOCAL = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")


@contextmanager
def dask_cluster(count):
    import distributed

    address = f"tcp://127.0.0.1:{(port := free_port())}"
    with ExitStack() as stack:
        scratch = stack.enter_context(tempfile.TemporaryDirectory())

        def start(*arguments):
            command = [sys.executable, "-m", "dask", *arguments, *LOCAL]
            process = subprocess.Popen(command, stderr=subprocess.DEVNULL, cwd=ROOT)
            stack.callback(process.wait)
            stack.callback(process.kill)
            return process

        start("scheduler", "--port", str(port))
        worker = ("worker", address, "--nthreads", "1", "--no-nanny", "--local-directory", scratch)
        workers = [start(*worker) for _ in range(count)]
        client = stack.enter_context(distributed.Client(address, timeout=60, set_as_default=False))
        if count:
            client.wait_for_workers(count, 60)
        client.get_task_stream()  # The scheduler records from now on.
        yield SimpleNamespace(address=address, client=client, workers=workers)


def die_once(path):
    """Ends its process unless it has done so before. Where it cannot note that, it always does."""
    if path.exists():
        return path.name
    if path.parent.exists():
        path.touch()
    os._exit(9)
