"""Runs that share their base folder with a data set of small JSON files."""

import time

import pytest

from benchmarks.tools import MindInsight
from mindinsight.formats.profiles import sources
from mindinsight.store import profile_finder
from mindinsight.store.follower import Follower
from mindinsight.store.store import unloaded_store
from tests.support.launches import curve, launch


def write_samples(base, count, per_folder):
    for number in range(count):
        folder = base / "data" / str(number // per_folder) if per_folder else base
        if not number % (per_folder or count):
            folder.mkdir(parents=True, exist_ok=True)
        (folder / f"sample{number}.json").write_text('{"label": 1}')


@pytest.mark.acceptance
@pytest.mark.parametrize("per_folder", [0, 300_000, 100, 3], ids=["in the base", *"abc"])
def test_a_new_run_shows_within_ten_seconds(tmp_path, workspace, per_folder):
    write_samples(tmp_path, 300_000, per_folder)
    launch(tmp_path / "runs" / "old", curve(range(3)))
    with MindInsight(tmp_path, workspace) as server:
        server.wait_for_step(["runs/old"], "loss", 2)
        for name in ("runs/new", "another/place", "runs/third"):
            launch(tmp_path / name, curve(range(5)))
            began = time.monotonic()
            server.wait_for_step([name], "loss", 4)
            assert time.monotonic() - began < 10


def test_a_new_run_does_not_wait_for_the_next_full_search(tmp_path, monkeypatch):
    monkeypatch.setattr("mindinsight.store.follower._SEARCH_FRACTION", 1e-12)
    monkeypatch.setattr("mindinsight.store.discovery._SETTLED_NS", 0)
    monkeypatch.setattr("mindinsight.store.discovery._MAX_LIKELY_FOLDERS", 3)
    launch(tmp_path / "z" / "z" / "old", curve(range(3)))
    write_samples(tmp_path, 20, 1)
    store = unloaded_store(tmp_path)
    (follower := Follower(store)).catch_up_with_runs()
    assert not store.has_new_entries()
    time.sleep(0.02)  # Time stamps are no finer than the kernel's tick.
    launch(tmp_path / "z" / "z" / "new", curve(range(3)))
    follower.catch_up_with_runs()
    assert store.run("z/z/new").is_loaded


def test_settled_files_are_opened_once(tmp_path, monkeypatch):
    opened = []
    monkeypatch.setattr(profile_finder, "_SETTLED_SECONDS", 0)
    monkeypatch.setattr(
        profile_finder, "recognised", lambda path: opened.append(path) or sources.recognised(path)
    )
    write_samples(tmp_path, 5, 0)
    time.sleep(0.02)
    store = unloaded_store(tmp_path)
    assert store.find_profiles() == {}
    time.sleep(0.02)
    (tmp_path / "sample0.json").write_text('{"traceEvents": []}')
    store.search()
    assert list(store.find_profiles()) == ["sample0.json"]
    assert len(opened) == 6
