"""Finding runs, and following the folder as it changes."""

import os
import shutil

import pytest

import mindinsight as mi
from mindinsight.model.series import Kind
from mindinsight.store.store import unloaded_store
from tests.support.events import MINDSPORE, pairs

ONE = [(1, 1.0)]


def test_runs_at_any_depth_in_natural_order(tmp_path, fmt):
    names = [".", "a/" * 30 + "deep", "run2", "run10"]
    for name in names:
        fmt.write(tmp_path / name, ONE)
    (tmp_path / "empty").mkdir()
    (tmp_path / "summary.txt").write_text("not ours")
    assert list(mi.open(tmp_path).runs) == names


def test_no_cap_on_runs_or_tags(tmp_path):
    for run in range(1100):
        MINDSPORE.write(tmp_path / str(run), ONE)
    MINDSPORE.write(tmp_path / "wide", [(1, {f"t{tag}": tag for tag in range(2000)})])
    runs = mi.open(tmp_path).runs
    assert (len(runs), len(runs["wide"].tags())) == (1101, 2000)


def test_links(tmp_path, fmt):
    base = tmp_path / "base"
    for folder in ("base/real", "elsewhere", "beside"):
        fmt.write(tmp_path / folder, ONE)
    (base / "alias").symlink_to(base / "real")
    (base / "linked").symlink_to(tmp_path / "elsewhere")
    (base / "real" / "parent").symlink_to("..")
    (base / "above").symlink_to("..")
    (base / "loop").symlink_to("loop")
    experiment = mi.open(base)
    assert (list(experiment.runs), experiment.diagnostics) == (["linked", "real"], [])


def test_a_folder_that_may_not_be_read(tmp_path, fmt, monkeypatch):
    fmt.write(tmp_path / "open", ONE)
    fmt.write(tmp_path / "closed", ONE)
    scandir = os.scandir

    def refusing(path):  # Permissions alone would not stop root.
        if str(path).endswith("closed"):
            raise PermissionError(13, "Permission denied")
        return scandir(path)

    monkeypatch.setattr(os, "scandir", refusing)
    experiment = mi.open(tmp_path)
    assert list(experiment.runs) == ["open"]
    assert list(map(str, experiment.diagnostics)) == [
        f"{tmp_path / 'closed'}: The folder cannot be read: Permission denied."
    ]


def test_things_that_only_have_the_name_of_an_event_file(tmp_path, fmt):
    os.mkfifo(fmt.path(tmp_path / "pipe"))
    fmt.path(tmp_path / "folder").mkdir()
    fmt.path(tmp_path / "dangling").symlink_to("nowhere")
    experiment = mi.open(tmp_path)
    assert not experiment.runs
    reported = {diagnostic.file for diagnostic in experiment.diagnostics}
    assert reported == {str(fmt.path(tmp_path / name)) for name in ("dangling", "pipe")}


@pytest.mark.parametrize(
    "name", ["events.out.tfevents.1.host", "hparams.yaml", "model.onnx", "grad_summary_1.csv"]
)
def test_a_pipe_beside_a_run_is_reported(tmp_path, fmt, name):
    fmt.write(tmp_path, ONE)
    os.mkfifo(tmp_path / name)
    experiment = mi.open(tmp_path)
    assert pairs(experiment.runs["."].scalars("loss")) == ONE
    assert list(map(str, experiment.diagnostics)) == [
        f"{tmp_path / name}: The file cannot be read: it is a pipe, a socket or a device."
    ]


def test_a_folder_whose_name_is_not_utf_8(tmp_path, fmt):
    fmt.write(tmp_path / os.fsdecode(b"caf\xe9"), ONE)
    assert pairs(mi.open(tmp_path).runs["caf\\xe9"].scalars("loss")) == ONE


@pytest.mark.parametrize("count", [10, 20_000])
@pytest.mark.parametrize("change", ["renamed over", "same size", "cut", "deleted"])
def test_a_changed_file_shows_exactly_what_it_now_holds(tmp_path, fmt, change, count):
    path = fmt.path(tmp_path / "a")
    # Repeating records keeps this quick, and the order written shows them all.
    path.write_bytes(fmt.record(1, 1.0) * count)
    fmt.write(tmp_path / "a", [(5, {"other": 1.0})], created=1)
    experiment = mi.open(tmp_path)
    if change == "renamed over":
        (tmp_path / "new").write_bytes(fmt.record(1, 2.0) * 2 * count)
        os.replace(tmp_path / "new", path)
        expected = [2.0] * 2 * count
    elif change == "same size":
        with open(path, "r+b") as file:
            file.seek(len(fmt.record(1, 1.0)) * (count // 2))
            file.write(fmt.record(1, 2.0))
        expected = [1.0] * (count // 2) + [2.0] + [1.0] * (count // 2 - 1)
    elif change == "cut":
        os.truncate(path, len(fmt.record(1, 1.0)) * 4)
        expected = [1.0] * 4
    else:
        path.unlink()
        expected = []
    restarted = mi.open(tmp_path)
    experiment.reload()
    for run in (restarted.runs["a"], experiment.runs["a"]):
        assert run.tags() == (["loss", "other"] if expected else ["other"])
        assert not expected or run.scalars("loss", superseded=True).value.tolist() == expected


def test_a_value_whose_file_was_replaced_since_indexing(tmp_path):
    def write(text):
        shutil.rmtree(tmp_path / "new", ignore_errors=True)
        with mi.SummaryRecord(tmp_path / "new") as record:
            for step in (1, 2):
                record.add_value("text", "note", text * step)
                record.record(step)
        os.replace(record.log_dir, MINDSPORE.path(tmp_path / "a"))

    write("short")
    entries = mi.open(tmp_path).runs["a"].texts("note")
    write("much longer")
    assert [entry.value for entry in entries] == ["much longer", "much longer" * 2]


def test_the_users_folder_is_never_written_to(tmp_path, fmt):
    path = fmt.write(tmp_path / "a", ONE)
    before = path.stat().st_mtime_ns
    mi.open(tmp_path)
    assert (sorted(tmp_path.rglob("*")), path.stat().st_mtime_ns) == ([path.parent, path], before)


def test_preferred_runs_are_loaded_first(tmp_path, fmt, monkeypatch):
    monkeypatch.setattr("mindinsight.store.indexer._THREADS", 1)
    for age, name in enumerate("abcd"):
        os.utime(fmt.write(tmp_path / name, ONE), (0, 1000 - age))
    store = unloaded_store(tmp_path)
    assert store.progress()[:2] == (0, 4)
    store.prefer(["d", "c", "gone"])
    store.load()
    assert sorted(store.runs, key=lambda name: store.runs[name].revision) == ["d", "c", "a", "b"]
    assert store.progress() is None


def test_a_folder_that_is_away_just_while_it_is_read(tmp_path, fmt):
    base, away = tmp_path / "base", tmp_path / "away"
    fmt.write(base / "a", ONE)
    store = unloaded_store(base)
    base.rename(away)
    store.load()
    away.rename(base)
    store.search()
    store.load()
    assert (store.run("a").tags(Kind.SCALAR), store.all_diagnostics()) == (["loss"], [])
