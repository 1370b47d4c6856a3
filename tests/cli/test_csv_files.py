"""A CSV file with Chinese text opens in Excel, and what programs read stays as it was."""

import codecs
import os
import subprocess

import numpy as np
import pytest

import mindinsight as mi
from mindinsight.core.csv_files import write_csv
from tests.support.dumps import write_dump
from tests.support.events import write_run
from tests.support.processes import COMMAND, checked

ASCII = [b"run,tag\n", *[b"a,loss\n"] * 5000]
CHINESE = [*ASCII, "a,损失\n".encode(), b"b,loss\n"]


@pytest.mark.parametrize(("lines", "mark"), [(ASCII, b""), (CHINESE, codecs.BOM_UTF8)])
def test_a_file_gets_a_mark_if_it_needs_one(tmp_path, lines, mark):
    with open(tmp_path / "table.csv", "wb") as file:
        write_csv(file, lambda: iter(lines))
    assert (tmp_path / "table.csv").read_bytes() == mark + b"".join(lines)


def test_a_file_that_is_appended_to_keeps_what_it_has(tmp_path):
    (tmp_path / "table.csv").write_bytes(b"earlier\n")
    with open(tmp_path / "table.csv", "ab") as file:
        write_csv(file, lambda: CHINESE)
    assert (tmp_path / "table.csv").read_bytes() == b"earlier\n" + b"".join(CHINESE)


def test_a_pipe_gets_no_mark():
    reader, writer = os.pipe()
    with open(writer, "wb") as file:
        write_csv(file, lambda: CHINESE[-2:])
    with open(reader, "rb") as file:
        assert file.read() == b"".join(CHINESE[-2:])


@pytest.mark.parametrize(
    "command",
    [["export"], ["runs", "--csv"], ["groups", "--pattern", "(.)", "--tag", "损失"]],
    ids=str,
)
def test_a_command_marks_a_file_but_no_pipe(tmp_path, command):
    write_run(tmp_path / "run", 损失=[2, 1])
    with open(tmp_path / "table.csv", "wb") as file:
        subprocess.run([*COMMAND, *command, tmp_path], stdout=file, check=True)
    piped = checked(*command, tmp_path).stdout
    assert (tmp_path / "table.csv").read_bytes() == codecs.BOM_UTF8 + piped.encode()


def test_the_run_table_from_python(tmp_path):
    write_run(tmp_path / "训练", loss=1)
    mi.open(tmp_path).table().to_csv(tmp_path / "table.csv")
    assert (tmp_path / "table.csv").read_bytes().startswith(codecs.BOM_UTF8 + b"run,")


def test_the_table_of_a_comparison(tmp_path):
    dumps = [write_dump(tmp_path / name, {"Add.加": np.float32([1])}) for name in "ab"]
    checked("compare", *dumps, "-o", tmp_path / "table.csv")
    content = (tmp_path / "table.csv").read_bytes()
    assert content.startswith(codecs.BOM_UTF8 + b"NPU Name,")
    assert "加" in content.decode()
