"""A file whose `open()` blocks. A lease does that for real: the kernel makes others wait for it."""

import subprocess
import sys
from contextlib import contextmanager

import pytest

import mindinsight as mi
from mindinsight.model.series import Kind, SeriesKey
from mindinsight.store.follower import Follower
from mindinsight.store.store import unloaded_store
from tests.support.events import TENSORBOARD
from tests.support.launches import curve, launch
from tests.support.processes import eventually

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Only Linux has leases.")

HOLDER = """
import fcntl, signal, sys
signal.signal(signal.SIGIO, signal.SIG_IGN)
files = [open(path, "r+b") for path in sys.argv[1:]]
for file in files:
    fcntl.fcntl(file, fcntl.F_SETLEASE, fcntl.F_WRLCK)
print(flush=True)
sys.stdin.read()
"""


@contextmanager
def blocking(*paths):
    command = [sys.executable, "-c", HOLDER, *paths]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        assert holder.stdout.readline()
        yield


@pytest.fixture(autouse=True)
def _impatience(monkeypatch):
    for module in ("core.patience", "store.indexer"):
        monkeypatch.setattr(f"mindinsight.{module}.GIVE_UP_SECONDS", 0.3)
    monkeypatch.setattr("mindinsight.store.indexer._REPLACE_SECONDS", 0.1)


def test_a_server_follows_the_other_runs_and_reads_the_file_once_it_opens(tmp_path):
    growing = launch(tmp_path / "growing", curve(range(3)))
    stuck = [launch(tmp_path / f"stuck{number}", curve(range(5))) for number in range(5)]
    follower = Follower(store := unloaded_store(tmp_path))

    def counts():
        follower.catch_up_with_runs(patience=0.05)
        runs = [run for run in store.runs.values() if run.is_loaded]
        return {run.name: run.stats(SeriesKey(Kind.SCALAR, "loss")).count for run in runs}

    with blocking(*stuck):
        eventually(lambda: counts() == {"growing": 3} and len(store.diagnostics) == 5)
        assert {note.file for note in store.diagnostics} == set(map(str, stuck))
        assert store.progress() is None
        TENSORBOARD.append(growing, curve([3]))
        launch(tmp_path / "new", curve(range(2)))
        eventually(lambda: counts() == {"growing": 4, "new": 2})
    eventually(lambda: counts().get("stuck0") == 5 and not store.diagnostics)


@pytest.mark.parametrize(
    "name", ["hparams.yaml", "results.json", "dump.pkl", "events.out.tfevents.1"]
)
def test_python_names_the_file_and_gives_the_rest(tmp_path, name):
    launch(tmp_path / "good", curve(range(3)))
    (path := tmp_path / "other" / name).parent.mkdir()
    path.write_text("{}")
    with blocking(path):
        store = unloaded_store(tmp_path)
        store.load()
        assert store.find_profiles() == {}
        assert all(note.file.startswith(str(path.parent)) for note in store.diagnostics)
        assert "has not answered" in store.diagnostics[0].message
        assert len(mi.open(tmp_path).runs["good"].scalars("loss")) == 3
