"""runs as a table, groups, importance and annotate: each gives what Python and the page do."""

import csv
import json

import pytest

import mindinsight as mi
from tests.server.test_routes import ask
from tests.support.processes import checked, run

WHERE = 'rate >= 0.001 and optimizer == "Adam"'


def printed(*arguments):
    return json.loads(checked(*arguments, "--json").stdout)


def test_one_table_on_three_fronts(sweep, client_for, tmp_path):
    table = mi.open(sweep).table(WHERE, "-best:acc", objective="acc")
    assert table.runs == ["adam/2", "adam/1", "adam/10"]
    options = ("runs", sweep, "--where", WHERE, "--sort", "-best:acc", "--objective", "acc")
    document = printed(*options)
    assert document["columns"] == table.columns
    command_rows = {one["name"]: one["values"] for one in document["runs"]}
    assert list(command_rows) == table.runs
    assert command_rows["adam/1"] == table.rows["adam/1"]
    assert command_rows["adam/10"]["last:loss"] == "NaN"

    choice = {"where": [WHERE], "sort": ["-best:acc"], "objective": "acc"}
    client = client_for(sweep)
    page_rows = ask(client, "/api/table/rows", **choice, columns=table.columns)["rows"]
    assert [(row["run"], row["values"]) for row in page_rows] == list(command_rows.items())
    table.to_csv(tmp_path / "table.csv")
    text = (tmp_path / "table.csv").read_text()
    assert (
        checked(*options, "--csv").stdout == ask(client, "/api/table/export", **choice).text == text
    )


def test_the_table_as_text(sweep):
    result = checked(
        "runs", sweep, "--sort", "loss", "--limit", 2, "--column", "rate", "--column", "best:*"
    )
    assert result.stdout.splitlines() == [
        "run     rate  best:acc  best:loss",
        "sgd/1   0.01         –       0.01",
        "adam/2  0.01     0.875        0.5",
    ]
    assert result.stderr.splitlines()[:2] == [
        "2 of 5 runs",
        "best:acc: higher is better, by its name. --minimize acc reverses that.",
    ]


def test_side_by_side_has_the_differences_first(sweep):
    columns = ("--column", "rate", "--column", "optimizer")
    result = checked("runs", sweep, "--run", "adam/2", "--run", "sgd/1", "--side-by-side", *columns)
    assert [line.split() for line in result.stdout.splitlines()] == [
        ["adam/2", "sgd/1"],
        ["≠", "optimizer", "Adam", "SGD"],
        ["rate", "0.01", "0.01"],
    ]


def test_a_mistake_in_a_filter_is_underlined(sweep):
    result = run("runs", sweep, "--where", "rate < 1 and optimiser == 2")
    assert (result.returncode, result.stdout) == (2, "")
    assert result.stderr.splitlines() == [
        "Error: There is no column 'optimiser'. Did you mean 'optimizer'?",
        "  rate < 1 and optimiser == 2",
        "               ^^^^^^^^^",
    ]


def test_groups(sweep, client_for):
    options = ("groups", sweep, "--by", "optimizer", "--where", "rate > 0")
    groups = printed(*options, "--metric", "best:loss")["groups"]
    assert [(one["name"], one["score"]["mean"]) for one in groups] == [
        ("optimizer=Adam", 2),
        ("optimizer=SGD", pytest.approx(0.01)),
    ]
    request = {"by": ["optimizer"], "where": ["rate > 0"], "metric": "best:loss"}
    client = client_for(sweep)
    assert ask(client, "/api/table/groups", **request)["groups"] == groups
    assert "1 of 3 went NaN or infinite" in checked(*options, "--metric", "best:loss").stdout

    text = checked(*options, "--tag", "loss").stdout
    rows = [row for row in csv.DictReader(text.splitlines()) if row["group"] == "optimizer=Adam"]
    assert [(r["x"], r["count"], r["mean"]) for r in rows] == [
        ("1", "3", "3.0"),
        ("2", "2", "1.25"),
        ("3", "2", "1.25"),
    ]
    members = {"groups": [{"name": g["name"], "runs": g["runs"]} for g in groups], "tags": ["loss"]}
    assert ask(client, "/api/scalars/bands/export", **members).text == text
    adam, _ = ask(client, "/api/scalars/bands", **members, middle="median", band="range")["bands"]
    assert (adam["middle"], adam["low"], adam["non_finite"]) == (
        [3, 1.25, 1.25],
        [2, 0.5, 1],
        [0, 1, 0],
    )


def test_importance(sweep, client_for):
    document = printed("importance", sweep, "--metric", "loss")
    assert document.pop("diagnostics") == []
    assert ask(client_for(sweep), "/api/table/importance", metric="loss") == document
    assert (document["metric"], document["runs"], document["non_finite"]) == ("last:loss", 5, 1)
    assert "too few to tell" in checked("importance", sweep, "--metric", "loss").stdout


def test_annotate(sweep):
    assert run("annotate", sweep, "--archive").returncode == 2
    checked("annotate", sweep, "--where", "loss is nan", "--add-tag", "diverged", "--archive")
    said = {"label": "", "color": "", "note": "", "tags": ["diverged"], "archived": True}
    assert printed("annotate", sweep)["runs"] == [{"name": "adam/10", **said}]
    assert len(printed("runs", sweep, "--table")["runs"]) == 4
    assert len(printed("runs", sweep)["runs"]) == 5
    checked("annotate", sweep, "--where", 'tags contains "diverged"', "--restore")
    assert len(printed("runs", sweep, "--table")["runs"]) == 5
