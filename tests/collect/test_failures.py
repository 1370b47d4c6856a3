"""Nothing that happens to the disk ends a training, and nothing recorded is left unwritten."""

import json
import shutil
import sys

import pytest

import mindinsight as mi
from mindinsight.store.store import unloaded_store
from tests.support.decoders import mindspore_values
from tests.support.processes import run, script


def record_steps(record, steps):
    for step in steps:
        record.add_value("scalar", "loss", step)
        record.record(step)
    record.flush()


def steps_in(folder):
    return [step for step, _, _ in mindspore_values(folder, "scalar_value")["loss"]]


# A limit on file sizes makes the kernel cut a write short and refuse the next, like a full disk.
FULL_DISK = """
import os, resource, sys, mindinsight as mi
record = mi.SummaryRecord(sys.argv[1])
for first, room in ((0, None), (10, 100), (20, 0), (30, None)):
    limit = resource.RLIM_INFINITY if room is None else os.path.getsize(record.log_dir) + room
    resource.setrlimit(resource.RLIMIT_FSIZE, (limit, resource.RLIM_INFINITY))
    for step in range(first, first + 10):
        record.add_value("scalar", "loss", step)
        record.record(step)
    record.flush()
print(record.lost)
"""


def test_a_full_disk(tmp_path):
    result = script(FULL_DISK, tmp_path)
    assert steps_in(tmp_path) == [*range(12), *range(30, 40)]
    assert result.stdout == "18\n"
    warning, count = result.stderr.splitlines()
    assert f"cannot record into {tmp_path}" in warning
    assert "lost 18 records" in count
    [diagnostic] = mi.open(tmp_path).diagnostics
    assert diagnostic.message.startswith("The training lost 18 records")


STAYS_FULL = """
import os, resource, sys, mindinsight as mi
record = mi.SummaryRecord(sys.argv[1])
for step in range(110):
    if step == 10:
        record.flush()
        size = os.path.getsize(record.log_dir)
        resource.setrlimit(resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))
    record.add_value("scalar", "loss", step)
    record.record(step)
"""


@pytest.mark.parametrize("ending", ["", "os.kill(os.getpid(), 9)"])
def test_a_disk_that_stays_full_leaves_a_diagnostic(tmp_path, ending):
    run("-c", STAYS_FULL + ending, tmp_path, command=[sys.executable])
    assert steps_in(tmp_path) == list(range(10))
    [diagnostic] = mi.open(tmp_path).diagnostics
    assert diagnostic.message == (
        "The training lost at least 100 records, so this file is cut short: File too large."
    )


def test_a_reader_that_follows_a_run_learns_that_it_is_cut_short(tmp_path):
    with mi.SummaryRecord(tmp_path, max_file_size=1 << 19) as record:
        record_steps(record, range(9_000))
        store = unloaded_store(tmp_path)
        store.load()
        assert store.all_diagnostics() == []
        for steps in (range(9_000, 13_000), range(13_000, 13_100)):
            record_steps(record, steps)
            store.search()
            store.load()
            [diagnostic] = store.all_diagnostics()
            assert f"at least {record.lost:,} records" in diagnostic.message


def test_a_deleted_folder_is_made_again(tmp_path, caplog):
    folder = tmp_path / "run"
    with mi.SummaryRecord(folder) as record:
        record_steps(record, range(3))
        shutil.rmtree(folder)
        record_steps(record, range(3, 5))
        assert (record.lost, len(caplog.messages)) == (4, 1)  # Three steps, and the origin.
    assert steps_in(folder) == [3, 4]


def test_a_folder_that_is_away_for_a_while(tmp_path, caplog):
    mount = tmp_path / "mount"
    with mi.SummaryRecord(mount / "run") as record:
        record_steps(record, [0])
        mount.rename(tmp_path / "away")
        mount.touch()  # Nothing can be created below a file.
        record_steps(record, [1])
        record_steps(record, [2])
        mount.unlink()
        (tmp_path / "away").rename(mount)
        record_steps(record, [3])
        assert (record.lost, len(caplog.messages)) == (2, 1)
    assert steps_in(mount / "run") == [0, 3]


def test_raise_exception(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(mi.WriteError, match="cannot record into"):
        mi.SummaryRecord(tmp_path / "file" / "run", raise_exception=True)
    with (
        mi.SummaryRecord(tmp_path, max_file_size=200, raise_exception=True) as record,
        pytest.raises(OSError, match="max_file_size"),
    ):
        record_steps(record, range(20))


def test_max_file_size(tmp_path, caplog):
    with mi.SummaryRecord(tmp_path, max_file_size=500) as record:
        record_steps(record, range(50))
    [path] = tmp_path.iterdir()
    assert 450 < path.stat().st_size <= 500
    assert steps_in(tmp_path) == list(range(50 - record.lost))
    assert "max_file_size of 500 bytes is reached" in caplog.messages[0]
    [diagnostic] = mi.open(tmp_path).diagnostics
    assert f"at least {record.lost} records" in diagnostic.message
    assert diagnostic.message.endswith("max_file_size of 500 bytes is reached.")


@pytest.mark.parametrize(
    "ending", ["", "raise RuntimeError", "sys.exit(3)", "raise KeyboardInterrupt"]
)
def test_everything_is_flushed_however_the_script_ends(tmp_path, ending):
    source = f"""
import sys, mindinsight as mi
record = mi.SummaryRecord(sys.argv[1])
for step in range(500):
    record.add_value("scalar", "loss", step)
    record.record(step)
{ending}
"""
    run("-c", source, tmp_path, command=[sys.executable], timeout=30)
    assert steps_in(tmp_path) == list(range(500))


FORKING = """
import multiprocessing, sys, mindinsight as mi
record = mi.SummaryRecord(sys.argv[1])
def work(tag):
    record.add_value("scalar", tag, 1)
    record.record(1)
work("parent")
children = [multiprocessing.get_context("fork").Process(target=work, args=[tag]) for tag in "ab"]
[child.start() for child in children]
[child.join() for child in children]
"""


def test_each_process_has_its_own_file(tmp_path):
    script(FORKING, tmp_path)
    assert len(list(tmp_path.iterdir())) == 3
    found = mindspore_values(tmp_path, "scalar_value")
    assert {tag: len(points) for tag, points in found.items()} == {"parent": 1, "a": 1, "b": 1}


def test_recording_loads_no_framework_and_no_server(tmp_path):
    source = """
import json, sys, mindinsight as mi
with mi.SummaryRecord(sys.argv[1]) as record:
    record.add_value("scalar", "loss", 1)
    record.record(1)
print(json.dumps([name.split(".")[0] for name in sys.modules]))
"""
    loaded = set(json.loads(script(source, tmp_path).stdout))
    assert {"numpy", "google"} <= loaded
    assert not loaded & {"mindspore", "torch", "flask", "pyarrow", "PIL", "click", "msgspec"}
