"""A copy of a user's file is as private as the file, and replaces nothing that the user made."""

import os
import runpy
import stat
import tempfile
from pathlib import Path

import numpy as np
import pytest
import torch

import mindinsight as mi
from mindinsight.converter import convert_source
from mindinsight.formats.dumps.own import source_path

SOURCE = """
import torch

class Net(torch.nn.Module):
    def forward(self, x):
        return torch.relu(x)
"""


@pytest.fixture
def project():
    """Everyone may enter it, unlike pytest's own folders."""
    umask = os.umask(0o022)
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        os.chmod(folder, 0o755)
        yield Path(folder)
    os.umask(umask)


@pytest.mark.parametrize(
    ("folder_mode", "file_mode", "expected"),
    [(0o755, 0o600, 0o600), (0o755, 0o640, 0o640), (0o755, 0o644, 0o644), (0o700, 0o644, 0o600)],
    ids=oct,
)
def test_copies_are_as_private_as_their_source(project, tmp_path, folder_mode, file_mode, expected):
    (source := project / "net.py").write_text(SOURCE)
    source.chmod(file_mode)
    project.chmod(folder_mode)
    network = runpy.run_path(str(source))["Net"]()
    with mi.capture(network, tmp_path / "dump"):
        network(torch.ones(1))
    conversion = convert_source(source, tmp_path)
    with mi.SummaryWriter(tmp_path) as writer:
        writer.add_onnx_graph(source)
    in_dump = source_path(tmp_path / "dump", str(source))
    copies = [in_dump, conversion.script, conversion.report, tmp_path / "net.onnx"]
    assert [stat.S_IMODE(path.stat().st_mode) for path in copies] == [expected] * 4
    assert in_dump.read_text() == SOURCE


def test_a_second_conversion_keeps_an_edited_script(project, tmp_path):
    (source := project / "net.py").write_text(SOURCE)
    converted = convert_source(source, tmp_path).script.read_text()
    convert_source(source, tmp_path).script.write_text("# edited")
    assert convert_source(source, tmp_path).script.read_text() == converted
    assert [path.read_text() for path in tmp_path.glob("net.previous-*.py")] == ["# edited"]


def test_a_second_model_or_tensor_of_one_name_keeps_the_first(project, tmp_path):
    with mi.SummaryWriter(tmp_path) as writer:
        for content in ("first", "second", "second"):
            (project / "net.onnx").write_text(content)
            writer.add_onnx_graph(project / "net.onnx")
    models = {path.name: path.read_text() for path in tmp_path.glob("*.onnx")}
    assert models == {"net.onnx": "second", "net.previous-1.onnx": "first"}
    with mi.SummaryRecord(tmp_path, export_options={"tensor_format": "npy"}) as record:
        for value in (1, 2):
            record.add_value("tensor", "x", [value])
            record.record(1)
    assert sorted(np.load(path).item() for path in tmp_path.rglob("*.npy")) == [1, 2]
