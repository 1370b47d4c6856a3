"""runs, export and parse_summary."""

import csv
import io
import json
import math
import re
import subprocess

import pyarrow.parquet
import pytest

import mindinsight as mi
from tests.support.decoders import mindspore_values
from tests.support.events import EPOCH, MINDSPORE
from tests.support.processes import COMMAND, checked, run

NAMES = ["a,b", "1e+3", "x[16, 16]", "损失", "50%", "<b>", "=1+1", 'say "hi"']


def rows(text):
    return list(csv.reader(io.StringIO(text)))


@pytest.fixture
def folder(tmp_path):
    MINDSPORE.write(tmp_path / "runs/a", [(1, 3.0), (2, 9.0)])
    MINDSPORE.write(tmp_path / "runs/a", [(2, 0.5), (3, math.nan)], created=2)
    MINDSPORE.write(tmp_path / "runs/b/c", [(1, {"loss": 2.0, "other": -math.inf})])
    return tmp_path / "runs"


def test_runs_as_json(folder):
    damaged = MINDSPORE.path(folder / "a", 1)
    damaged.write_text("no events here")
    result = checked("runs", folder, "--json")
    document = json.loads(result.stdout)
    first, second = document["runs"]
    assert (first["name"], second["name"], first["hyperparameters"]) == ("a", "b/c", {})
    assert {"count": 3, "last": "NaN", "min": 0.5, "max": 3, "superseded": 1}.items() <= first[
        "scalars"
    ]["loss"].items()
    assert {"last": "-Infinity", "min": None, "max": None}.items() <= second["scalars"][
        "other"
    ].items()
    assert [(d["file"], d["offset"]) for d in document["diagnostics"]] == [(str(damaged), 0)]


def test_runs_as_text(mindspore_runs):
    text = checked("runs", mindspore_runs).stdout
    assert re.search(r"loss/auto +7 .* 2 written twice", text)
    assert "learning_rate=0.05" in text


def test_names_cannot_drive_the_terminal(tmp_path):
    MINDSPORE.write(tmp_path / "\x1b[2J", [(1, {"\x1b]0;title\x07": 1.0})])
    text = checked("runs", tmp_path).stdout
    assert "\\x1b[2J" in text
    assert "\x1b" not in text


def test_export_as_csv(folder):
    result = checked("export", folder)
    assert result.stderr == "Left out 1 superseded point. --superseded gives all points.\n"
    assert rows(result.stdout) == [
        ["run", "tag", "step", "wall_time", "value"],
        ["a", "loss", "1", f"{EPOCH + 1}.0", "3.0"],
        ["a", "loss", "2", f"{EPOCH + 2}.0", "0.5"],
        ["a", "loss", "3", f"{EPOCH + 3}.0", "NaN"],
        ["b/c", "loss", "1", f"{EPOCH + 1}.0", "2.0"],
        ["b/c", "other", "1", f"{EPOCH + 1}.0", "-Infinity"],
    ]
    chosen = checked("export", folder, "--run", "a", "--tag", "loss", "--superseded").stdout
    assert [row[4] for row in rows(chosen)[1:]] == ["3.0", "9.0", "0.5", "NaN"]


def test_every_format_holds_every_point(tmp_path):
    with mi.SummaryRecord(tmp_path / "runs") as record:
        for step in range(100_000):
            record.add_value("scalar", "loss", 1000 if step == 777 else 1)
            record.record(step)
    for ending in ("csv", "json", "parquet"):
        checked("export", tmp_path / "runs", "-o", tmp_path / f"out.{ending}")
    table = pyarrow.parquet.read_table(tmp_path / "out.parquet").to_pylist()
    assert [(row["step"], row["value"]) for row in table] == [
        (s, 1000 if s == 777 else 1) for s in range(100_000)
    ]
    assert json.loads((tmp_path / "out.json").read_text()) == table
    as_text = [[row["run"], row["tag"], *map(repr, list(row.values())[2:])] for row in table]
    assert rows((tmp_path / "out.csv").read_text())[1:] == as_text

    early = subprocess.Popen(
        [*COMMAND, "export", tmp_path / "runs"], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    )
    early.stdout.close()
    assert (early.stderr.read(), early.wait()) == (b"", 0)


def test_names_stay_text(tmp_path):
    for name in NAMES:
        MINDSPORE.write(tmp_path / name, [(1, {name: 1.0})])
    exported = json.loads(checked("export", tmp_path, "--format", "json").stdout)
    assert sorted((row["run"], row["tag"]) for row in exported) == sorted(zip(NAMES, NAMES))
    text = checked("export", tmp_path).stdout
    assert sorted(row[0] for row in rows(text)[1:]) == sorted(
        name.replace("=", "'=") for name in NAMES
    )
    assert '"1e+3","1e+3",' in text


@pytest.mark.parametrize("command", ["runs", "export"])
@pytest.mark.parametrize(
    ("case", "message"),
    [
        ("missing", "does not exist"),
        ("empty", "There are no event files in"),
        ("file", "is a file; give the folder"),
        ("junk", "byte 0: This is not an event file"),
    ],
)
def test_nothing_readable_gives_one_message(tmp_path, command, case, message):
    (tmp_path / "empty").mkdir()
    (tmp_path / "file").touch()
    MINDSPORE.path(tmp_path / "junk").write_text("step,loss\n1,0.5\n")
    result = run(command, tmp_path / case)
    [line] = result.stderr.splitlines()
    assert (result.returncode, result.stdout) == (2, "")
    assert str(tmp_path / case) in line
    assert message in line


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--run", "b/d"], "There is no run 'b/d'. Did you mean 'b/c'?"),
        (["--tag", "los"], "There is no scalar tag 'los'. Did you mean 'loss'?"),
        (["-o", "/no/such/folder.csv"], "/no/such/folder.csv: No such file or directory."),
    ],
)
def test_export_errors(folder, arguments, message):
    result = run("export", folder, *arguments)
    assert (result.returncode, result.stderr) == (2, f"Error: {message}\n")


def test_parse_summary(mindspore_runs, tmp_path):
    checked("parse_summary", "--summary-dir", mindspore_runs / "theirs", "--output", tmp_path)
    [output] = tmp_path.iterdir()
    assert re.fullmatch(r"output_\d{8}_\d{6}_\d{6}", output.name)
    header, *points = rows((output / "scalar.csv").read_text())
    assert header == ["tag", "step", "wall_time (unit: seconds)", "value"]
    expected = mindspore_values(mindspore_runs / "theirs", "scalar_value")
    assert points == [
        [tag, *map(repr, point)] for tag in sorted(expected) for point in expected[tag]
    ]
    step, _, image = mindspore_values(mindspore_runs / "theirs", "image")["input_data/auto"][-1]
    assert (output / f"image/input_data%2Fauto_{step}.png").read_bytes() == image.encoded_image


@pytest.mark.parametrize("name", ["missing", "."])
def test_parse_summary_only_warns_without_input(tmp_path, name):
    result = checked("parse_summary", "--summary-dir", name, cwd=tmp_path)
    assert result.stderr.startswith("Warning:")
    assert not list(tmp_path.iterdir())
