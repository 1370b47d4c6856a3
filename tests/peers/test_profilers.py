"""Holistic Trace Analysis on the same traces, and the real Nsight Systems."""

import gzip
import json
import math
import os
import shutil
import sys
from pathlib import Path

import pytest

import mindinsight as mi
from tests.support.environments import from_conda_forge, holistic_trace_analysis, kept
from tests.support.processes import run, script
from tests.support.traces import US

pytestmark = pytest.mark.acceptance

BREAKDOWN = """
import json, sys
from hta.trace_analysis import TraceAnalysis
analysis = TraceAnalysis(trace_dir=sys.argv[1], include_last_profiler_step=True)
[row] = analysis.get_temporal_breakdown(visualize=False).to_dict("records")
[overlap] = analysis.get_comm_comp_overlap(visualize=False)["comp_comm_overlap_pctg"]
print(json.dumps({**row, "overlap": overlap}))
"""


def as_hta_sees_it(trace):
    """It cuts events inward to whole microseconds, and drops work whose launch was not recorded."""
    events = [one for one in trace["traceEvents"] if "dur" in one]
    for event in events:
        start, end = math.ceil(event["ts"]), math.floor(event["ts"] + event["dur"])
        event.update(ts=start, dur=max(end - start, 0))
    calls = [one for one in events if one["cat"] in ("cuda_runtime", "cuda_driver")]
    launched = {None, *(one["args"]["correlation"] for one in calls)}
    kept = [one for one in events if one.get("args", {}).get("correlation") in launched]
    return {**trace, "traceEvents": kept}


@pytest.mark.parametrize(
    ("pattern", "is_adapted"),
    [
        ("diff-pair/control/*", False),
        ("sampled-2rank/*-0.*", False),
        ("sampled-2rank/*-1.*", False),
        ("diff-pair/test/*", True),
        ("nccl-metadata/*", True),
        ("ddp-ns-resolution/*", True),
    ],
)
def test_the_breakdown_agrees_with_hta(shared_data, tmp_path, pattern, is_adapted):
    path = Path(shutil.copy(next((shared_data / "kineto").glob(pattern)), tmp_path))
    printed = script(BREAKDOWN, tmp_path, python=holistic_trace_analysis()).stdout
    theirs = json.loads(printed.splitlines()[-1])
    if is_adapted:
        path.write_text(json.dumps(as_hta_sees_it(json.loads(gzip.decompress(path.read_bytes())))))
    profile = mi.open_profile(path)
    splits, overlap = [step.split for step in profile.steps()], profile.overview().overlap_share
    compute = sum(one.compute + one.overlap for one in splits) / US
    others = sum(one.communication + one.copy for one in splits) / US
    expected = theirs["compute_time(us)"], theirs["non_compute_time(us)"]
    assert (compute, others) == pytest.approx(expected, abs=0.001 * sum(expected))
    percent = math.nan if overlap is None else 100 * overlap
    assert percent == pytest.approx(theirs["overlap"], abs=0.05, nan_ok=True)


MARKED = """
import nvtx, time
for step in range(3):
    with nvtx.annotate(f"step {step}"), nvtx.annotate("work"):
        time.sleep(0.05)
raise SystemExit(3)
"""


def test_nsight_systems_records_a_command(tmp_path):
    """Without a GPU it records only the ranges. conda-forge ships it inside Nsight Compute."""
    [nsys] = from_conda_forge("nsight", "nsight-compute=2025.3.1.4").glob("*/host/target-*/nsys")
    python = kept("nvtx", sys.executable, "nvtx")
    environment = {**os.environ, "PATH": f"{nsys.parent}{os.pathsep}{os.environ['PATH']}"}
    options = ("--json", "--reports", "all", "--output_path", "out")
    result = run(
        "profile", "run", *options, "--", python, "-c", MARKED, cwd=tmp_path, env=environment
    )
    assert result.returncode == 3, result.stderr
    [rank] = json.loads(result.stdout)["ranks"]
    assert [step["step"] for step in rank["steps"]] == [0, 1, 2]
    assert (rank["operators"][0]["name"], rank["operators"][0]["count"]) == ("work", 3)
    assert rank["operators"][0]["total_ns"] >= 150e6
    assert len(list(tmp_path.glob("out/dlprof_*.csv"))) == 8
