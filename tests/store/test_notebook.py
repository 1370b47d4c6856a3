"""Names, notes and tags: kept in the workspace, shared, and never at the logs' cost."""

import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

import mindinsight as mi
from mindinsight.store import user_database


def files(folder):
    return {p: (p.stat().st_mtime_ns, p.is_file() and p.read_bytes()) for p in folder.rglob("*")}


def test_annotations_persist_and_leave_the_logs_alone(sweep):
    before = files(sweep)
    note = "'); DROP TABLE runs; --\n损失"
    run = mi.open(sweep).runs["adam/1"]
    run.annotate(label="<b>", color="#0072B2", note=note, add_tags=["base", "baseline"])
    run.annotate(remove_tags="base", add_tags="good")
    again = mi.open(sweep / "adam").runs["1"]
    assert again.annotation == mi.Annotation("<b>", "#0072B2", note, ("baseline", "good"))
    assert mi.open(sweep).table('tags contains "good"').runs == ["adam/1"]
    assert mi.open(sweep).table('tags contains "base"').runs == []
    assert files(sweep) == before


def test_archived_runs_leave_the_table(sweep):
    experiment = mi.open(sweep)
    experiment.runs["bare"].annotate(archived=True)
    assert "bare" not in experiment.table().runs
    assert experiment.table("archived", archived=True).runs == ["bare"]


def test_reading_creates_no_file(sweep, workspace):
    assert mi.open(sweep).runs["bare"].annotation == mi.Annotation()
    assert not (workspace / "notebook.sqlite").exists()


def test_a_folder_that_moved_finds_its_notes_but_a_copy_does_not(tmp_path, workspace):
    for name in "ab":
        with mi.SummaryRecord(tmp_path / "old" / name) as record:
            record.add_value("scalar", "loss", 1)
            record.record(1)
    mi.open(tmp_path / "old").runs["a"].annotate(note="mine")
    shutil.copytree(tmp_path / "old", tmp_path / "copy")
    assert mi.open(tmp_path / "copy").runs["a"].annotation.note == ""
    (tmp_path / "old").rename(tmp_path / "new")
    runs = mi.open(tmp_path / "new").runs
    assert [run.annotation.note for run in runs.values()] == ["mine", ""]
    runs["a"].annotate(note="")
    assert runs["a"].annotation.note == ""


def test_writers_at_the_same_time_lose_nothing(sweep):
    tags = [f"tag{number}" for number in range(16)]
    runs = [mi.open(sweep).runs["bare"] for _ in tags]
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda run, tag: run.annotate(add_tags=tag), runs, tags))
    assert sorted(runs[0].annotation.tags) == sorted(tags)


@pytest.mark.parametrize(
    "change",
    [{"color": "red"}, {"label": "x" * 201}, {"add_tags": "a,b"}, {"note": "\ud800"}, {"label": 3}],
    ids=ascii,
)
def test_bad_values_are_refused(sweep, change):
    run = mi.open(sweep).runs["bare"]
    with pytest.raises(ValueError, match=r"^A "):
        run.annotate(**change)
    assert run.annotation == mi.Annotation()


def newer(path):
    with closing(sqlite3.connect(path)) as database:
        database.execute("PRAGMA user_version = 99")


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [(lambda path: path.write_bytes(b"x" * 500), "not a database"), (newer, "upgrade MindInsight")],
)
def test_a_file_that_cannot_be_read_is_reported_and_left_as_it_is(sweep, workspace, spoil, cause):
    spoil(path := workspace / "notebook.sqlite")
    before, experiment = path.read_bytes(), mi.open(sweep)
    assert len(experiment.table()) == 5
    [problem] = experiment.diagnostics
    assert (problem.file, cause in problem.message) == (str(path), True)
    with pytest.raises(mi.WriteError, match=cause):
        experiment.runs["bare"].annotate(note="x")
    assert path.read_bytes() == before


def test_a_migration_keeps_what_is_there_and_happens_whole_or_not_at_all(
    sweep, workspace, monkeypatch
):
    mi.open(sweep).runs["bare"].annotate(note="kept")
    released, added = user_database.MIGRATIONS, "CREATE TABLE watchpoints (name TEXT)"
    monkeypatch.setattr(user_database, "MIGRATIONS", (*released, (added, "no SQL")))
    assert mi.open(sweep).runs["bare"].annotation.note == ""
    monkeypatch.setattr(user_database, "MIGRATIONS", (*released, (added,)))
    assert mi.open(sweep).runs["bare"].annotation.note == "kept"
    with closing(sqlite3.connect(workspace / "notebook.sqlite")) as database:
        assert database.execute("PRAGMA user_version").fetchone() == (len(released) + 1,)
