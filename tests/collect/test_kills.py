"""Scalars outlive their training, and a file system that hangs does not stall it."""

import fcntl
import math
import os
import signal
import sys
import time
from contextlib import contextmanager

import numpy as np
import psutil
import pytest

import mindinsight as mi
from mindinsight.collect import recorder
from tests.support.decoders import mindspore_values
from tests.support.processes import ROOT, eventually, run, script

ADD_SCALARS = """
import math, os, signal, sys, psutil, mindinsight as mi
writer = mi.SummaryWriter(sys.argv[1])
writer.add_hparams({"rate": 0.1}, {})
for step in range(3000):
    writer.add_scalar("loss", step if step < 2999 else math.nan, step)
"""
ENDINGS = {
    "kill": "os.kill(os.getpid(), signal.SIGKILL)",
    "terminate": "os.kill(os.getpid(), signal.SIGTERM)",
    "abort": "import resource; resource.setrlimit(resource.RLIMIT_CORE, (0, 0)); os.abort()",
    "group": "os.killpg(0, signal.SIGKILL)",
    "tree": "[p.kill() for p in [*psutil.Process().children(True), psutil.Process()]]",
}

# Each is killed after the call that records its last step.
KILLED = "import os, sys, mindinsight as mi\ndie = lambda: os.kill(os.getpid(), 9)\n"
TRAININGS = {
    "record": """
record = mi.SummaryRecord(sys.argv[1])
for step in range(4):
    record.add_value("histogram", "weights", range(9))
    record.add_value("scalar", "loss", step)
    record.record(step)
die()
""",
    "collector": """
import mindspore as ms, numpy as np
data = ms.dataset.NumpySlicesDataset(np.float32([1, 2, np.nan, 4]), ["loss"], shuffle=False)
end = lambda context: context.original_args().cur_step_num == 3 and die()
callbacks = [mi.SummaryCollector(sys.argv[1]), ms.LambdaCallback(on_train_step_end=end)]
ms.Model(ms.nn.Identity()).train(1, data, callbacks=callbacks)
""",
    "monitor": """
import torch
from mindinsight.accuracy import GradientMonitor
layer = torch.nn.Linear(2, 1)
optimizer = torch.optim.SGD(layer.parameters(), 0.1)
monitor = GradientMonitor(layer, optimizer, sys.argv[1], every=1)
for _ in range(3):
    layer(torch.ones(2)).sum().backward()
    optimizer.step()
die()
""",
    "lightning": """
from tests.collect.test_lightning import Regression, lightning, loader, trainer
class Killer(lightning.Callback):
    def on_train_batch_end(self, trainer, *_):
        trainer.global_step == 4 and die()
collector = mi.LightningCollector(sys.argv[1])
trainer(sys.argv[1], collector, Killer(), log_every_n_steps=1).fit(Regression(), loader(), loader())
""",
    "transformers": """
from pathlib import Path
from tests.collect.test_transformers import TrainerCallback, trainer
class Killer(TrainerCallback):
    def on_log(self, args, state, *_, **__):
        state.global_step == 3 and die()
trainer(Path(sys.argv[1]), mi.TransformersCollector(sys.argv[1]), Killer(), logging_steps=1).train()
""",
}
SLOW = pytest.mark.acceptance


def killed(source, folder):
    result = run("-c", source, folder, command=[sys.executable], cwd=ROOT, start_new_session=True)
    assert result.returncode < 0, result.stderr


def steps_in(folder, tag="loss"):
    return [step for step, _, _ in mindspore_values(folder, "scalar_value").get(tag, [])]


def add_steps(writer, steps):
    for step in steps:
        writer.add_scalar("loss", step, step)


def writer_processes():
    """Those of this process, which they name in their arguments."""
    commands = {process: process.info["cmdline"] for process in psutil.process_iter(["cmdline"])}
    return {
        process
        for process, command in commands.items()
        if command and str(os.getpid()) in command and "writer_process" in "".join(command)
    }


@pytest.mark.parametrize("ending", ENDINGS)
def test_the_last_scalar_survives(tmp_path, ending):
    killed(ADD_SCALARS + ENDINGS[ending], tmp_path)
    points = mindspore_values(tmp_path, "scalar_value")["loss"]
    np.testing.assert_array_equal([value for _, _, value in points], [*range(2999), math.nan])
    experiment = mi.open(tmp_path)
    assert (experiment.runs["."].hyperparameters, experiment.diagnostics) == ({"rate": 0.1}, [])


@pytest.mark.parametrize(
    ("name", "tag", "steps"),
    [
        ("record", "loss", [0, 1, 2, 3]),
        ("collector", "loss/auto", [1, 3]),
        ("monitor", "grad_norm/weight", [1, 2, 3]),
        pytest.param("lightning", "loss/auto", [0, 1, 2, 3], marks=SLOW),
        pytest.param("transformers", "train/loss", [1, 2, 3], marks=SLOW),
    ],
)
def test_each_recorder_survives_a_kill(tmp_path, name, tag, steps):
    killed(KILLED + TRAININGS[name], tmp_path)
    assert steps_in(tmp_path, tag) == steps


def take_lease(descriptor):
    try:
        return fcntl.fcntl(descriptor, fcntl.F_SETLEASE, fcntl.F_WRLCK) == 0
    except BlockingIOError:  # The writer has the file open.
        return False


@contextmanager
def hanging(folder):
    """While we hold a lease on the event file, the kernel blocks everyone who opens it."""
    [path] = folder.glob("*_MS")
    handler = signal.signal(signal.SIGIO, signal.SIG_IGN)
    descriptor = os.open(path, os.O_RDONLY)
    try:
        eventually(lambda: take_lease(descriptor))
        yield path
    finally:
        os.close(descriptor)
        signal.signal(signal.SIGIO, handler)


def test_a_file_system_that_begins_to_hang_stalls_nothing_and_loses_nothing(tmp_path):
    with mi.SummaryWriter(tmp_path) as writer:
        add_steps(writer, range(10))
        writer.flush()
        with hanging(tmp_path) as path:
            size, began = path.stat().st_size, time.monotonic()
            add_steps(writer, range(10, 30_000))  # More than a pipe holds.
            writer.add_tensor("large", np.zeros(9), 1)
            assert time.monotonic() - began < 4
            assert path.stat().st_size == size
    run = mi.open(tmp_path).runs["."]
    assert run.scalars("loss").step.tolist() == list(range(30_000))
    assert (run.tags("tensor"), writer.lost) == (["large"], 0)


def test_a_kill_while_the_file_system_hangs(tmp_path):
    source = """
import fcntl, os, signal, sys, mindinsight as mi
record = mi.SummaryRecord(sys.argv[1])
signal.signal(signal.SIGIO, signal.SIG_IGN)
fcntl.fcntl(os.open(record.log_dir, os.O_RDONLY), fcntl.F_SETLEASE, fcntl.F_WRLCK)
for step in range(100):
    record.add_value("scalar", "loss", step)
    record.record(step)
os.kill(os.getpid(), 9)
"""
    killed(source, tmp_path)
    assert steps_in(tmp_path) == list(range(100))


def test_a_long_hang_ends_each_wait_and_costs_only_arrays(tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(recorder, "_MAX_BACKLOG_BYTES", 1 << 15)
    monkeypatch.setattr(recorder, "_FLUSH_PATIENCE", 0.5)
    with mi.SummaryWriter(tmp_path) as writer, hanging(tmp_path):
        began = time.monotonic()
        for step in range(20):
            writer.add_scalar("loss", step, step)
            writer.add_tensor("large", np.ones(1 << 12, np.float32), step)
            writer.flush()
        assert time.monotonic() - began < 4  # Twenty waits would take 10 s.
    run = mi.open(tmp_path).runs["."]
    assert run.scalars("loss").step.tolist() == list(range(20))
    assert 0 < writer.lost == 20 - len(list(run.tensors("large")))
    assert "the file system does not answer" in caplog.messages[0]
    assert f"lost {writer.lost} records" in run.diagnostics[0].message


def test_a_backlog_loses_nothing_while_the_file_system_works(tmp_path, monkeypatch):
    monkeypatch.setattr(recorder, "_MAX_BACKLOG_BYTES", 1 << 15)
    with mi.SummaryWriter(tmp_path) as writer:
        for step in range(20):
            writer.add_tensor("large", np.ones(1 << 12, np.float32), step)
    assert len(list(mi.open(tmp_path).runs["."].tensors("large"))) == 20


def test_one_process_serves_a_writer_until_it_is_closed(tmp_path):
    others = writer_processes()
    with mi.SummaryWriter(tmp_path) as writer:
        writer.add_scalars("loss", {"a": 1, "b": 2}, 1)
        [process] = writer_processes() - others
    eventually(lambda: process not in writer_processes())
    for step in (1, 2):
        add_steps(writer, [step])
        writer.close()
    assert (steps_in(tmp_path), len(list(tmp_path.glob("*_MS")))) == ([1, 2], 1)


def test_the_writer_ignores_a_schedulers_signals_and_is_replaced_if_killed(tmp_path):
    others = writer_processes()
    with mi.SummaryWriter(tmp_path) as writer:
        [process] = writer_processes() - others
        process.terminate()
        add_steps(writer, [1])
        writer.flush()
        assert writer_processes() - others == {process}
        process.kill()
        eventually(lambda: not process.is_running() or process.num_threads() == 1)
        eventually(lambda: process not in writer_processes())
        add_steps(writer, [2])
    assert (steps_in(tmp_path), len(list(tmp_path.iterdir()))) == ([1, 2], 1)


def test_what_a_killed_writer_still_held_is_reported(tmp_path):
    others = writer_processes()
    with mi.SummaryWriter(tmp_path) as writer:
        add_steps(writer, [0])
        writer.flush()
        [process] = writer_processes() - others
        with hanging(tmp_path):
            add_steps(writer, [1, 2, 3])
            process.kill()
            writer.flush()
        add_steps(writer, [4])
    assert (steps_in(tmp_path), writer.lost) == ([0, 4], 3)
    [diagnostic] = mi.open(tmp_path).diagnostics
    assert "lost 3 records before this point: its writer process died" in diagnostic.message


def test_a_thread_writes_where_no_process_can_start(tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(sys, "executable", str(tmp_path / "missing"))
    with mi.SummaryWriter(tmp_path) as writer:
        add_steps(writer, range(5))
    assert steps_in(tmp_path) == list(range(5))
    assert "cannot start its writer process" in caplog.messages[0]


def test_a_signal_handler_may_record_during_any_call(tmp_path):
    source = """
import signal, sys, mindinsight as mi
writer, calls = mi.SummaryWriter(sys.argv[1]), []
def handler(*_):
    calls.append(writer.add_scalar("handler", 1, len(calls)))
    writer.flush()
    signal.setitimer(signal.ITIMER_REAL, 0.001)
writer.add_scalar("first", 1, 0)
signal.signal(signal.SIGALRM, handler)
handler()
for step in range(30):
    writer.add_text("long", "x" * 2_000_000, step)
signal.signal(signal.SIGALRM, signal.SIG_IGN)
print(len(calls))
"""
    calls = int(script(source, tmp_path, timeout=60).stdout)
    run = mi.open(tmp_path).runs["."]
    assert (len(run.scalars("handler").step), run.diagnostics) == (calls, [])
    assert [len(text.value) for text in run.texts("long")] == [2_000_000] * 30
