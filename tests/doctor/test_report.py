"""What a report holds. `tests/browser/test_doctor.py` opens one."""

import json
import re

import numpy as np
import pytest

import mindinsight as mi
from benchmarks.data import records
from tests.support.curves import blown_up, falling, write
from tests.support.events import TENSORBOARD
from tests.support.launches import curve, launch


def data_of(document):
    return json.loads(re.search(r'<script id="data"[^>]*>(.*?)</script>', document)[1])


def reported(folder, path, *arguments, **options):
    mi.write_report(folder, path / "report.html", *arguments, **options)
    return data_of((path / "report.html").read_text())


def test_findings_charts_and_the_settings_that_differ(tmp_path):
    write(tmp_path / "a", {"rate": 0.1, "depth": 3, "api_token": "one"}, **blown_up())
    write(tmp_path / "b", {"rate": 0.2, "depth": 3, "api_token": "two"}, loss=falling())
    data = reported(tmp_path, tmp_path)
    assert [len(one["stories"]) for one in data["accounts"]] == [1, 0]
    assert [chart["tags"] for chart in data["charts"]][:2] == [["loss"], ["lr"]]
    assert data["charts"][0]["lines"][0]["value"][-1] == "NaN"
    cells = dict(zip(data["columns"], data["runs"][1]["cells"]))
    assert (cells["rate"], "api_token" in cells, "depth" in cells) == ("0.2", False, False)


def test_a_long_line_is_reduced_and_keeps_its_extremes(tmp_path):
    values = falling(300_000).astype(np.float32)
    values[[123_456, 234_567]] = 99, -99
    content = records("tensorboard", ["score"], np.arange(len(values)), values[:, None])
    TENSORBOARD.path(tmp_path).write_bytes(content)
    [line] = reported(tmp_path, tmp_path)["charts"][0]["lines"]
    assert (line["count"], len(line["step"]) < 50_000) == (300_000, True)
    assert {(123_456, 99), (234_567, -99)} <= set(zip(line["step"], line["value"]))


def test_a_profile(tmp_path, shared_data):
    folder = shared_data / "kineto/critical-path/alexnet"
    [profile] = reported(folder, tmp_path)["profiles"]
    assert profile["operators"][0]["step_ns"] > profile["operators"][-1]["step_ns"] > 0


def test_too_many_charts_are_refused(tmp_path):
    write(tmp_path, loss=1)
    with pytest.raises(mi.MindInsightError, match="at most 200 charts"):
        reported(tmp_path, tmp_path, charts=["loss"] * 201)


def test_a_report_of_groups_has_their_bands(tmp_path):
    for name, rate, level in (("a", 0.1, 1), ("b", 0.1, 3), ("c", 0.2, 10)):
        write(tmp_path / name, {"rate": rate}, loss=np.full(5, level))
    data = reported(tmp_path, tmp_path, by="rate")
    [chart] = data["charts"]
    assert (data["groups"], chart["lines"]) == (["rate=0.1", "rate=0.2"], [])
    assert [(band["runs"], band["middle"][0]) for band in chart["bands"]] == [(2, 2), (1, 10)]
    assert chart["bands"][0]["high"][0] == pytest.approx(2 + np.std([1, 3], ddof=1))


def test_a_report_shows_a_nan_that_a_resume_replaced(tmp_path):
    launch(tmp_path, [*curve(range(20)), (20, np.nan)])
    launch(tmp_path, curve(range(10, 30)), at=100)
    data = reported(tmp_path, tmp_path)
    [line] = data["charts"][0]["lines"]
    assert (line["non_finite"], line["replaced"]["value"][-1]) == (1, "NaN")
    assert "recovered" in json.dumps(data["accounts"])
