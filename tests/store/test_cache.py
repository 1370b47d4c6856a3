"""The cache saves work, and whatever happens to it, no number is ever wrong."""

import os
import shutil

import numpy as np
import psutil
import pytest

import mindinsight as mi
from benchmarks.data import FILE_NAMES, records
from mindinsight.store.store import unloaded_store
from tests.support.comparisons import assert_matches_tensorboard
from tests.support.growing import TAGS, assert_whole, grow
from tests.support.processes import COMMAND, ROOT, checked, run, script


def bytes_read(action):
    if not hasattr(psutil.Process, "io_counters"):
        pytest.skip("This system does not count the bytes that a process reads.")
    before = psutil.Process().io_counters().read_chars
    action()
    return psutil.Process().io_counters().read_chars - before


def test_the_generated_files_are_what_tensorboard_reads(tmp_path):
    steps = np.array([0, 127, 128, 2**14, 2**40])
    content = records("tensorboard", TAGS, steps, np.random.default_rng(0).random((5, len(TAGS))))
    (tmp_path / FILE_NAMES["tensorboard"]).write_bytes(content)
    found = mi.open(tmp_path).runs["."]
    assert found.scalars(TAGS[0]).step.tolist() == steps.tolist()
    assert_matches_tensorboard(found)


def test_work_follows_the_new_bytes(tmp_path, workspace):
    path = grow(tmp_path, 0, 200_000)
    experiment = mi.open(tmp_path)
    assert path.stat().st_size > 25_000_000
    assert bytes_read(lambda: mi.open(tmp_path)) < 100_000
    assert bytes_read(experiment.reload) < 1000
    grow(tmp_path, 200_000, 200_010)
    assert bytes_read(experiment.reload) < 100_000
    assert_whole(experiment.runs["."], 200_010)


def test_many_small_appends_are_compacted(tmp_path, workspace):
    grow(tmp_path, 0, 100)
    store = unloaded_store(tmp_path)
    for start in range(100, 30_000, 100):
        grow(tmp_path, start, start + 100)
        store.search()
        store.load()
    assert len(store.run(".").snapshot.files[0].segments) <= 10
    assert bytes_read(lambda: mi.open(tmp_path)) < 400_000
    assert_whole(mi.open(tmp_path).runs["."], 30_000)


def test_a_reader_survives_compaction_by_another(tmp_path, workspace):
    grow(tmp_path, 0, 5000)
    earlier = mi.open(tmp_path).runs["."]
    grow(tmp_path, 5000, 50_000)
    mi.open(tmp_path)
    assert_whole(earlier, 50_000)


def damage(path, how, random):
    size = path.stat().st_size
    if how == "truncated":
        os.truncate(path, random.integers(size))
    elif how == "deleted":
        shutil.rmtree(path.parents[1])
    else:
        start, length = {
            "noise": (0, size),
            "one byte": (random.integers(size), 1),
            "catalogue": (random.integers(400), 1),
        }[how]
        with open(path, "r+b") as file:
            file.seek(start)
            old = np.frombuffer(file.read(length), np.uint8)
            file.seek(start)
            file.write(old ^ random.integers(1, 256, length, np.uint8))


@pytest.mark.parametrize("how", ["truncated", "noise", "one byte", "catalogue", "deleted"])
@pytest.mark.parametrize("is_running", [False, True])
def test_a_damaged_cache_is_rebuilt(tmp_path, workspace, how, is_running):
    grow(tmp_path, 0, 20_000)
    mi.open(tmp_path)
    grow(tmp_path, 20_000, 25_000)
    random = np.random.default_rng(0)
    for _ in range(10):
        experiment = mi.open(tmp_path)
        damage(next(workspace.rglob("*.index")), how, random)
        experiment = experiment if is_running else mi.open(tmp_path)
        assert_whole(experiment.runs["."], 25_000)
        assert experiment.diagnostics == []
    mi.open(tmp_path)  # Damage that a running reader never touched is mended by the next start.
    assert bytes_read(lambda: mi.open(tmp_path)) < 100_000


def test_kill_9_at_random_moments(tmp_path, workspace):
    result = script("from tests.support.killing import main; main()", tmp_path, cwd=ROOT)
    kills, torn = map(int, result.stdout.split())
    assert kills == 100
    assert torn > 0, "No kill came in the middle of a write, so this test shows nothing."


@pytest.mark.parametrize("trouble", ["full", "read-only"])
def test_a_workspace_that_cannot_be_written(tmp_path, workspace, trouble):
    for name in "abc":
        grow(tmp_path / name, 0, 10_000)
    expected = checked("export", tmp_path, "--workspace", workspace / "healthy").stdout
    if trouble == "full":
        result = run(
            *COMMAND, "export", tmp_path, command=["sh", "-c", 'ulimit -f 64 && exec "$@"', "sh"]
        )
    else:
        (workspace / "cache").touch()  # Permissions alone would not stop root.
        result = run("export", tmp_path)
    [message] = result.stderr.splitlines()
    assert f"{workspace / 'cache'}: The cache cannot be written" in message
    assert (result.returncode, result.stdout == expected) == (0, True)


def test_the_least_recently_used_goes_first(tmp_path, workspace):
    def use(name):
        store = unloaded_store(tmp_path / name, cache_size_mb=3)
        store.load()
        return store.run(".").snapshot.files[0].segments[0].data.path

    for name in "abc":
        grow(tmp_path / name, 0, 20_000)  # 1.3 MB in the cache.
    first, second = use("a"), use("b")
    os.utime(second, (0, 0))
    third = use("c")
    assert [path.exists() for path in (first, second, third)] == [True, False, True]
