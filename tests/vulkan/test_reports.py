"""The command's report, VulkanVision's files, the routes, and captures that are damaged."""

import csv
import json
import shutil

import numpy as np
import pytest
from PIL import Image

from mindinsight.core.errors import FormatError, NotFoundError
from mindinsight.vulkan import Capture, write_csv
from tests.support.processes import checked, run
from tests.support.vulkan import RAY_SHADERS

BRANCH = ("compute", "branch.comp", 4, "calls=2")


def rows(path):
    return list(csv.reader(path.read_text().splitlines()))


@pytest.fixture
def folder(captured, tmp_path):
    return shutil.copytree(captured(*BRANCH).folder, tmp_path / "capture")


def test_text_and_json(captured, folder):
    other = captured("compute", "exit.comp", 4).folder
    text = checked(
        "vulkan", "report", folder, "--shader", "branch.comp", "--baseline", other
    ).stdout
    words = [line.split() for line in text.splitlines()]
    assert ["192", "25.0%", "7", "results[id]"] in [one[:4] for one in words]
    [row] = [one for one in words if one[:1] == ["branch.comp"]]
    assert (row[3], row[-3]) == ("75.0%", "66.7%")
    report = json.loads(checked("vulkan", "report", folder, "--json").stdout)
    assert (report["calls"], report["shaders"][0]["invocations"]) == (2, 768)
    assert "Did you mean" in run("vulkan", "report", folder, "--shader", "brunch.comp").stderr


def test_the_files_of_vulkanvision(captured, folder, tmp_path):
    checked("vulkan", "report", folder, "--csv", tmp_path)
    assert rows(tmp_path / "compute_frame0_simt_efficiency.csv")[1:] == [
        ["0", "0.75"],
        ["1", "0.75"],
    ]
    assert ["OpUMod", "512"] in rows(tmp_path / "compute1_frame0_dyn_opcode_counts.csv")
    hotspots = {
        name: set(cells) for name, *cells in rows(tmp_path / "compute0_frame0_hotspots.csv")
    }
    assert (hotspots["dyn exe count"], hotspots["simt efficiency"]) == (
        {"256", "64"},
        {"1.0", "0.25"},
    )

    write_csv(captured("trace", *RAY_SHADERS, 16), tmp_path)
    paths = rows(tmp_path / "rt0_frame0_thread_paths.csv")
    assert paths == [["path", "count"], ["1", "192"], ["1 2 2", "64"]]
    assert ["2", "4", "128", "128"] in rows(tmp_path / "rt0_frame0_thread_compaction.csv")
    assert ["miss sky.rmiss", "320"] in rows(tmp_path / "rt0_frame0_dyn_shader_counts.csv")
    picture = np.asarray(Image.open(tmp_path / "rt0_frame0_shader_execution_heatmap.ppm"))
    assert picture[0, :4, 0].tolist() == [255, 102, 102, 102]


def test_the_routes(folder, client_for):
    client = client_for(folder.parent)
    [shader] = client.get("/api/shaders?run=capture").json["shaders"]
    shown = client.get(f"/api/shader?run=capture&shader={shader['id']}").json
    assert [one["call"] for one in shown["details"]["calls"]] == [1, 0]
    name = shown["details"]["maps"][0]["name"]
    cells = client.get(f"/api/shader/map?run=capture&name={name}&plane=executions").json
    assert cells == {"columns": 256, "cells": [1] * 256}
    assert client.get("/api/shader?run=capture&shader=none").status_code == 404
    assert client.get("/api/shader/map?run=capture&name=../calls.bin").status_code in (400, 422)


def test_a_download_has_the_calls_that_the_page_leaves_out(folder, client_for, monkeypatch):
    monkeypatch.setattr("mindinsight.server.shader_routes._MOST_CALLS", 1)
    client = client_for(folder.parent)
    [shader] = client.get("/api/shaders?run=capture").json["shaders"]
    address = f"/api/shader?run=capture&shader={shader['id']}&complete="
    answers = [client.get(address + complete).json for complete in ("false", "true")]
    assert [len(answer["details"]["calls"]) for answer in answers] == [1, 2]


def test_calls_that_are_cut_short(folder):
    (folder / "calls.bin").write_bytes((folder / "calls.bin").read_bytes()[:-3])
    summary = Capture(folder).summary
    assert (summary.calls, summary.shaders[0].invocations) == (1, 256)
    assert "cut short" in summary.diagnostics[0].message


def test_counters_that_are_negative(folder):
    (folder / "calls.bin").write_bytes((folder / "calls.bin").read_bytes()[:-32] + b"\xff" * 32)
    assert "counters are negative" in Capture(folder).summary.diagnostics[0].message


def test_a_shader_that_is_not_the_counted_one(folder, bench):
    shutil.copy(bench.shader("loop.comp"), next((folder / "shaders").iterdir()))
    summary = Capture(folder).summary
    assert summary.shaders == []
    assert "not the shader that was counted" in summary.diagnostics[0].message


def test_a_manifest_that_cannot_be_read(folder, tmp_path):
    [path] = folder.glob("*.json")
    for content, cause in (
        (b"{", "cannot be read"),
        (b'{"version": 2}', "upgrade MindInsight"),
        (b"\x1f\x8b{}{}", "compressed data is damaged"),
    ):
        path.write_bytes(content)
        with pytest.raises(FormatError, match=cause):
            Capture(folder)
    with pytest.raises(NotFoundError, match="vulkan run"):
        Capture(tmp_path)
