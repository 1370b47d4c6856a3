"""msprobe's tables. Those of its monitor are real, and the others are constructed."""

import csv
import math
import os

import numpy as np
import pytest

import mindinsight as mi
from mindinsight.accuracy import open_gradients
from mindinsight.store.gradient_folders import MOST_BYTES
from tests.support.gradients import write_grad_tool, write_norms, write_table

NAME = "grad_reduced_0-1.csv"
CLEAN = 'vpp_stage,name,step,norm,shape\n0,层.w,0,1.5,"[2, 3]"\n0,层.w,1,2.5,"[2, 3]"\n'


@pytest.mark.parametrize("pattern", ["v1/*/grad_reduced_*", "v2/*/weight_grad_*"])
def test_every_value_of_the_real_monitors(shared_data, pattern):
    paths = sorted((shared_data / "msprobe/gradient-monitor").glob(pattern))
    rows = [row for path in paths for row in csv.DictReader(path.read_text().splitlines())]
    rows = [row for row in rows if row.get("scope", "reduced") == "reduced"]
    names = [row.get("name") or row["module_name"] for row in rows]
    gradients = open_gradients(paths[0].parent)
    assert (gradients.parameters, gradients.steps.tolist()) == (names[:28], [0, 1, 2, 3, 4])
    for name, row in zip(names, rows):
        for column in ("norm", "max", "min", "mean"):
            value = gradients.curve(f"grad_{column}", name).value[int(row["step"])]
            assert value == float(row[column])


def test_the_grad_tools_shares_become_a_histogram(tmp_path):
    gradients = open_gradients(write_grad_tool(tmp_path, [{"w": np.array([-3.0, 0, 0, 4])}]))
    assert gradients.histogram("w", 7) == (0, [-3, 0, 4], [3, 1])
    assert (gradients.table[0].last_norm, gradients.curve("grad_zeros", "w").value) == (5, [0.5])


def test_stages_micro_steps_moments_and_nans(tmp_path):
    def row(stage, scope, norm, nans=0):
        place = {"vpp_stage": stage, "step": 0, "module_name": "w", "scope": scope}
        return {**place, "norm": norm, "nans": nans}

    rows = [row(0, "unreduced", 1), row(0, "unreduced", 2), row(1, "unreduced", 3, nans=1)]
    write_table(tmp_path / "weight_grad_step0-0.csv", rows)
    write_table(tmp_path / "optimizer_step0-0.csv", [row(0, "exp_avg_sq", 7)])
    gradients = open_gradients(tmp_path)
    assert gradients.curve("grad_norm", "w").value == [2]
    assert gradients.curve("moment2_norm", "w").value == [7]
    assert math.isnan(gradients.curve("grad_norm", "1:w").value[0])


@pytest.mark.parametrize(
    "data",
    [
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        CLEAN.replace(",", ";").replace(".5", ",5").encode(),
        f"Gradients of Monday\n\n{CLEAN}\n".encode(),
    ],
)
def test_as_people_save_them(tmp_path, data):
    (tmp_path / NAME).write_bytes(data)
    gradients = open_gradients(tmp_path)
    [row] = gradients.table
    assert (row.name, row.shape, row.median_norm, gradients.diagnostics) == ("层.w", [2, 3], 2, [])


def test_a_bad_row_or_file_costs_only_itself(tmp_path):
    (tmp_path / NAME).write_text(CLEAN + "0,w,2,much,[1]\n0,w", "utf-8")
    (tmp_path / "grad_reduced_3-3.csv").write_bytes(b"\0\1\2")
    gradients = open_gradients(tmp_path)
    rows, file = map(str, gradients.diagnostics)
    assert gradients.steps.tolist() == [0, 1]
    assert NAME in rows
    assert "line 4: 'much' is no number" in rows
    assert "grad_reduced_3-3.csv" in file


def test_folders_that_are_refused(tmp_path):
    with pytest.raises(mi.NotFoundError, match="It looked for runs"):
        open_gradients(tmp_path)
    (tmp_path / NAME).touch()
    with pytest.raises(mi.FormatError, match=f"{NAME}.*it is empty"):
        open_gradients(tmp_path)
    os.truncate(tmp_path / NAME, MOST_BYTES + 1)
    with pytest.raises(mi.MindInsightError, match="the limit is"):
        open_gradients(tmp_path)
    write_norms(tmp_path / "other", {"w": [1]})
    with pytest.raises(mi.MindInsightError, match="Give the folder of one"):
        open_gradients(tmp_path)
