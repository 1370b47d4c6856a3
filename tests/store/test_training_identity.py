"""Notes and the doctor's marks stay with the training that they were written for."""

import math
import os
import shutil
import sqlite3
import time
from contextlib import closing
from functools import partial

import pytest

import mindinsight as mi
from mindinsight.doctor.choices import Choices
from mindinsight.doctor.doctor import Doctor
from mindinsight.doctor.watching import Watch
from mindinsight.store.notebook import changed
from mindinsight.store.store import unloaded_store
from mindinsight.store.user_database import MIGRATIONS
from tests.support.events import EPOCH, TENSORBOARD
from tests.support.trainings_in_a_folder import set_trainings

pytestmark = pytest.mark.usefixtures("workspace")


def train(folder, created=0, losses=(3, 2, 1), first_step=1):
    """An event file whose name and wall times are those of a launch at `created` seconds."""
    points = [
        (step, loss, EPOCH + created + step / 1000) for step, loss in enumerate(losses, first_step)
    ]
    return TENSORBOARD.write(folder, points, created)


def annotate(store, name, **change):
    store.notebook.annotate([store.run(name)], partial(changed, **change))


def notes_of(store):
    annotations = store.notebook.annotations(store.runs.values())
    return {name: annotation.note for name, annotation in annotations.items()}


def notes_in(folder):
    store = unloaded_store(folder)
    store.load()
    return notes_of(store)


@pytest.mark.parametrize("has_the_same_name", [False, True])
def test_a_new_training_in_a_deleted_runs_folder_inherits_nothing(tmp_path, has_the_same_name):
    old_file = train(tmp_path / "run", losses=[3, math.nan])
    mi.dismiss(tmp_path, mi.diagnose(tmp_path).findings[0])
    assert mi.diagnose(tmp_path).findings == []
    mi.open(tmp_path).runs["run"].annotate(note="diverged", archived=True)
    shutil.rmtree(tmp_path / "run")
    new_file = train(tmp_path / "run", 100, [3, math.nan])
    if has_the_same_name:
        new_file.rename(old_file)
    assert mi.open(tmp_path).runs["run"].annotation == mi.Annotation()
    assert [finding.rule for finding in mi.diagnose(tmp_path).findings] == ["non-finite"]


def test_a_run_that_makes_way_for_a_new_one_keeps_its_note(tmp_path):
    train(tmp_path / "run")
    mi.open(tmp_path).runs["run"].annotate(note="old")
    (tmp_path / "run").rename(tmp_path / "kept")
    train(tmp_path / "run", 100)
    mi.open(tmp_path).runs["run"].annotate(note="new")
    assert notes_in(tmp_path) == {"kept": "old", "run": "new"}


def test_notes_and_marks_follow_a_training_whose_name_passes_on(tmp_path):
    first = train(tmp_path / "run", losses=[3, math.nan])
    store = set_trainings(unloaded_store(tmp_path), {"run": [first]})
    annotate(store, "run", note="first")
    Doctor(store).dismiss(Doctor(store).diagnose(Choices()).findings[0])

    second = train(tmp_path / "run", 100, [3, math.nan])
    set_trainings(store, {"run@1": [first], "run": [second]})
    assert notes_of(store) == {"run@1": "first"}
    assert [finding.run for finding in Doctor(store).diagnose(Choices()).findings] == ["run"]
    annotate(store, "run", note="second")
    assert notes_of(store) == {"run@1": "first", "run": "second"}


def test_a_watch_tells_the_same_finding_of_a_new_training(tmp_path):
    old_file = train(tmp_path / "run", losses=[3, math.nan])
    doctor = Doctor(unloaded_store(tmp_path))
    watch = Watch(doctor, Choices())
    assert [len(watch.look().findings) for _ in range(2)] == [1, 0]
    old_file.unlink()
    train(tmp_path / "run", 100, [3, math.nan])
    doctor.store.search()
    doctor.store.load()
    assert [len(watch.look().findings) for _ in range(2)] == [1, 0]


@pytest.mark.parametrize("created", [100, -100], ids=["later", "on a clock that is behind"])
def test_a_resumed_training_keeps_its_note_and_its_folder_its_views(tmp_path, created):
    first = train(tmp_path / "old/run")
    store = set_trainings(unloaded_store(tmp_path / "old"), {"run": [first]})
    annotate(store, "run", note="kept")
    store.notebook.save_view(store.base_dir, store.runs.values(), "mine", "/scalars")
    resumed = train(tmp_path / "old/run", created, first_step=3)
    assert notes_of(set_trainings(store, {"run": [first, resumed]})) == {"run": "kept"}

    moved = (tmp_path / "old").rename(tmp_path / "new")
    files = [moved / "run" / file.name for file in (first, resumed)]
    store = set_trainings(unloaded_store(moved), {"run": files})
    assert notes_of(store) == {"run": "kept"}
    assert store.notebook.views(store.base_dir, store.runs.values()) == {"mine": "/scalars"}


def test_a_note_survives_a_clock_that_is_set_back(tmp_path):
    file = train(tmp_path / "run")
    mi.open(tmp_path).runs["run"].annotate(note="kept")
    TENSORBOARD.append(file, [(4, {"accuracy": 0.5}, EPOCH - 3600)])
    assert notes_in(tmp_path) == {"run": "kept"}


def test_two_runs_that_turn_out_to_be_one_lose_neither_note(tmp_path):
    files = [train(tmp_path / "run"), train(tmp_path / "run", 100, first_step=3)]
    store = set_trainings(unloaded_store(tmp_path), {"run@1": files[:1], "run": files[1:]})
    long_a, long_b = "a" * 9000, "b" * 9000
    annotate(store, "run@1", label="Base", note=long_a, add_tags=["x"], archived=True)
    annotate(store, "run", label="Again", note=long_b, add_tags=["x", "y"], color="#0072b2")

    runs = set_trainings(store, {"run": files}).runs.values()
    both = f"{long_a}\n\nAgain\n{long_b}"
    assert store.notebook.annotations(runs) == {
        "run": mi.Annotation("Base", "#0072b2", both, ("x", "y"), archived=False)
    }
    annotate(store, "run", remove_tags=["x"])
    assert store.notebook.annotations(runs)["run"].tags == ("y",)
    assert notes_of(store) == {"run": both}
    with pytest.raises(ValueError, match="at most 10,000"):
        annotate(store, "run", note=both + "more")
    annotate(store, "run", note="")
    assert notes_of(store) == {"run": ""}


def test_a_note_that_is_written_before_the_first_value(tmp_path):
    file = train(tmp_path / "run", losses=[])
    mi.open(tmp_path).runs["run"].annotate(note="early")
    TENSORBOARD.append(file, [(1, 3.0)])
    assert notes_in(tmp_path) == {"run": "early"}
    (tmp_path / "run").rename(tmp_path / "renamed")
    assert notes_in(tmp_path) == {"renamed": "early"}


def test_a_run_without_a_value_leaves_nothing_to_one_that_began_in_the_same_second(tmp_path):
    assert train(tmp_path / "crashed", losses=[]).name == train(tmp_path / "fine").name
    mi.open(tmp_path).runs["crashed"].annotate(archived=True)
    shutil.rmtree(tmp_path / "crashed")
    assert mi.open(tmp_path).table().runs == ["fine"]


def test_a_run_that_is_not_loaded_yet(tmp_path):
    first = train(tmp_path / "run")
    mi.open(tmp_path).runs["run"].annotate(note="first")
    assert notes_of(unloaded_store(tmp_path)) == {"run": "first"}

    second = train(tmp_path / "run", 100)
    store = unloaded_store(tmp_path)
    annotate(store, "run", note="second")
    set_trainings(store, {"run@1": [first], "run": [second]})
    assert notes_of(store) == {"run@1": "first", "run": "second"}


def export_model(folder, seconds):
    folder.mkdir(exist_ok=True)
    (folder / "model.onnx").write_bytes(b"\x08\x07")
    os.utime(folder / "model.onnx", (seconds, seconds))


def test_a_run_that_has_only_a_model(tmp_path):
    export_model(tmp_path / "a", EPOCH)
    export_model(tmp_path / "b", EPOCH + 1)
    mi.open(tmp_path).runs["a"].annotate(note="exported")
    (tmp_path / "a").rename(tmp_path / "moved")
    assert notes_in(tmp_path) == {"moved": "exported"}
    (tmp_path / "moved").rename(tmp_path / "a")
    file = train(tmp_path / "a")
    assert notes_in(tmp_path) == {"a": "exported"}
    file.unlink()
    export_model(tmp_path / "a", EPOCH + 50)
    assert notes_in(tmp_path) == {"a": "exported"}

    shutil.rmtree(tmp_path / "a")
    export_model(tmp_path / "a", EPOCH + 100)
    train(tmp_path / "a", 100)
    assert notes_in(tmp_path) == {}


def notebook_of_version_2(workspace, markers):
    """Each folder gets its own name as its note."""
    with closing(sqlite3.connect(workspace / "notebook.sqlite")) as database, database:
        for statement in (*MIGRATIONS[0], *MIGRATIONS[1], "PRAGMA user_version = 2"):
            database.execute(statement)
        for folder, marker in markers.items():
            row = (os.fsencode(folder), marker, folder.name)
            database.execute("INSERT INTO runs VALUES (?, ?, '', '', ?, '[]', 0)", row)


def test_every_kind_of_marker_of_version_2_is_migrated(tmp_path, workspace):
    name = train(tmp_path / "plain").name
    train(tmp_path / "empty then")
    train(tmp_path / "not loaded then")
    export_model(tmp_path / "model", EPOCH)
    markers = {
        "plain": f"{EPOCH + 0.001} {name}",
        "empty then": f"inf {name}",
        "not loaded then": "",
        "model": "",
    }
    notebook_of_version_2(workspace, {tmp_path / run: text for run, text in markers.items()})
    assert notes_in(tmp_path) == {run: run for run in markers}

    for run in markers:
        shutil.rmtree(tmp_path / run)
        train(tmp_path / run, int(time.time()) + 1 - EPOCH)
    assert notes_in(tmp_path) == {}


def test_version_2_opens_while_it_cannot_be_written(tmp_path, workspace):
    export_model(tmp_path / "model", EPOCH)
    notebook_of_version_2(workspace, {tmp_path / "model": ""})
    with closing(sqlite3.connect(workspace / "notebook.sqlite")) as other:
        other.execute("BEGIN IMMEDIATE")
        experiment = mi.open(tmp_path)
        assert (experiment.runs["model"].annotation.note, experiment.diagnostics) == ("model", [])
