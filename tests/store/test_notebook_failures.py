"""A locked, damaged or missing notebook is reported, delays no read, and unarchives no run."""

import json
import shutil
import sqlite3
import time
from contextlib import closing, contextmanager

import pytest
from click.testing import CliRunner

import mindinsight as mi
from mindinsight.cli import main
from tests.server.test_routes import ask


@contextmanager
def locked(path):
    with closing(sqlite3.connect(path)) as other:
        other.execute("BEGIN EXCLUSIVE")
        yield


def overwritten(damage):
    @contextmanager
    def spoil(path):
        content = path.read_bytes()
        path.write_bytes(damage(content))
        yield
        assert path.read_bytes() == damage(content)
        path.write_bytes(content)

    return spoil


@contextmanager
def missing(path):
    moved = path.rename(path.with_name("elsewhere"))
    yield
    assert not path.exists()
    moved.rename(path)


FAULTS = {
    "missing": missing,
    "locked": locked,
    "not a database": overwritten(lambda content: b"x" * 500),
    "malformed": overwritten(lambda content: content[:4096] + b"\xff" * (len(content) - 4096)),
    "empty": overwritten(lambda content: b""),
}


@pytest.fixture
def notebook(sweep, workspace):
    """Its file. The run with a NaN is archived."""
    mi.open(sweep).runs["adam/10"].annotate(archived=True, note="diverged")
    return workspace / "notebook.sqlite"


@pytest.mark.parametrize("cause", FAULTS)
@pytest.mark.parametrize("starts_first", [True, False], ids=["running server", "new server"])
def test_the_server_says_so_and_serves_the_rest(sweep, notebook, client_for, cause, starts_first):
    client = client_for(sweep)
    if starts_first:
        assert ask(client, "/api/status")["diagnostics"] == []
    with FAULTS[cause](notebook):
        began = time.monotonic()
        statuses = [ask(client, "/api/status") for _ in range(20)]
        assert time.monotonic() - began < 1.5
        [problem] = statuses[0]["diagnostics"]
        assert (problem["file"], cause in problem["message"]) == (str(notebook), True)
        stored = ask(client, "/api/notebook")
        assert (stored["is_readable"], stored["annotations"][0]["note"]) == (False, "diverged")
        assert ask(client, "/api/table/rows")["total"] == 4
        assert ask(client, "/api/doctor")["count"] == 4
        assert ask(client, "/api/watchpoints")["watchpoints"]
    assert ask(client, "/api/status")["diagnostics"] == []


@pytest.mark.parametrize(
    ("cause", "has_backup"),
    [*((cause, True) for cause in FAULTS), ("locked", False), ("not a database", False)],
)
@pytest.mark.parametrize("command", [["runs", "--table"], ["doctor"]], ids=" ".join)
def test_commands_say_so(sweep, notebook, cause, has_backup, command):
    if not has_backup:
        notebook.with_name("notebook.backup.sqlite").unlink()
    with FAULTS[cause](notebook):
        output = CliRunner().invoke(main, [*command, str(sweep)]).output
    assert cause in output
    is_examined = "adam/10" in output and "adam/10: Archived" not in output
    assert is_examined == (not has_backup)
    assert ("Archived runs are therefore shown" in output) == (not has_backup)


def test_the_advice_repairs_a_damaged_notebook(sweep, notebook):
    notebook.write_bytes(b"")
    with pytest.raises(mi.WriteError, match="empty"):
        mi.open(sweep).runs["bare"].annotate(note="new")
    [problem] = mi.open(sweep).diagnostics
    backup = notebook.with_name("notebook.backup.sqlite")
    assert f"replace it with {backup}" in problem.message
    assert backup.stat().st_mode & 0o777 == 0o600
    shutil.copy(backup, notebook)
    experiment = mi.open(sweep)
    experiment.runs["bare"].annotate(note="new")
    assert (experiment.runs["adam/10"].annotation.note, experiment.diagnostics) == ("diverged", [])


@pytest.mark.parametrize("restore", [shutil.copy, shutil.move])
def test_a_missing_notebook_does_not_cost_its_backup(sweep, notebook, restore):
    backup = notebook.with_name("notebook.backup.sqlite")
    saved = backup.read_bytes()
    notebook.unlink()
    experiment = mi.open(sweep)
    with pytest.raises(mi.WriteError, match=r"missing\. To restore .* To start afresh"):
        experiment.runs["bare"].annotate(note="new")
    assert (notebook.exists(), backup.read_bytes()) == (False, saved)
    assert f"copy {backup} to notebook.sqlite" in experiment.diagnostics[0].message
    restore(backup, notebook)
    experiment.runs["bare"].annotate(note="new")
    assert (experiment.runs["adam/10"].annotation.note, experiment.diagnostics) == ("diverged", [])


def test_the_notebook_alone_moves_to_another_workspace(sweep, notebook, tmp_path_factory):
    new_workspace = tmp_path_factory.mktemp("moved")
    shutil.move(notebook, new_workspace)
    experiment = mi.open(sweep, new_workspace)
    experiment.runs["bare"].annotate(note="new")
    assert (experiment.runs["adam/10"].annotation.note, experiment.diagnostics) == ("diverged", [])


def test_deleting_the_notebook_and_its_backup_starts_afresh(sweep, notebook):
    experiment = mi.open(sweep)
    assert len(experiment.table()) == 4
    notebook.unlink()
    notebook.with_name("notebook.backup.sqlite").unlink()
    experiment.runs["bare"].annotate(note="new")
    assert (len(experiment.table()), experiment.diagnostics) == (5, [])


def test_one_damaged_row_is_reported_and_the_others_are_served(sweep, notebook, client_for):
    client = client_for(sweep)
    ask(client, "/api/notebook/annotate", runs=["bare"], note="spoiled")
    ask(client, "/api/watchpoints/save", watchpoints=[])
    with closing(sqlite3.connect(notebook)) as database, database:
        database.execute("UPDATE runs SET tags = '[' WHERE note = 'spoiled'")
        database.execute("UPDATE settings SET json = '['")
    listing = json.loads(CliRunner().invoke(main, ["runs", str(sweep), "--table", "--json"]).output)
    assert len(listing["runs"]) == 4
    assert "Left out 2 damaged rows" in listing["diagnostics"][0]["message"]
    assert ask(client_for(sweep), "/api/watchpoints")["watchpoints"]
