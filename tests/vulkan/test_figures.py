"""Figures that are worked out on paper, from tests/vulkan/shaders.

Those of compute shaders hold for any subgroup whose size is a multiple of 8, up to 64.
"""

import numpy as np
import pytest

from tests.support.processes import checked
from tests.support.vulkan import RAY_SHADERS

DRAW, TRACE = ("draw", "cover.vert", "stripes.frag", 32), ("trace", *RAY_SHADERS, 16)


def lines(shader):
    return {one.number: (one.count, one.simt_efficiency) for one in shader.source if one.count}


def test_a_branch_that_a_quarter_takes(captured):
    capture = captured("compute", "branch.comp", 4)
    shader, [device] = capture.shader("branch.comp"), capture.summary.devices
    own = shader.summary
    assert (own.invocations, own.subgroup_size) == (256, device.subgroup_size)
    assert own.simt_efficiency == (1 + 1 / 4 + 1) / 3
    assert [(one.count, one.simt_efficiency) for one in shader.blocks] == [
        (256, 1),
        (64, 0.25),
        (256, 1),
    ]
    assert (lines(shader)[5], lines(shader)[7]) == ((256, 1), (64, 0.25))
    opcodes = {one.name: one.count for one in shader.opcodes}
    assert (opcodes["OpUMod"], opcodes["OpExtInst"], opcodes["OpFMul"]) == (256, 3 * 64, 64)
    assert own.idle_lanes == own.causes.control_flow == 192 * shader.blocks[1].instructions
    assert own.entries == own.exits == 256 // device.subgroup_size
    [finding] = capture.summary.findings
    assert "line 6 of the compute shader branch.comp, `if (id % 4 == 0) {`" in finding.message
    assert capture.summary.diagnostics == []


def test_the_disassembly_is_that_of_khronos(captured, bench):
    shader = captured("compute", "loop.comp", 4).shader("compute")
    theirs = checked("--raw-id", bench.shader("loop.comp"), command=["spirv-dis"]).stdout
    known = {" ".join(line.split()) for line in theirs.splitlines()}
    ours = [" ".join(line.text.split()) for line in shader.disassembly]
    assert len(ours) > 40
    assert [line for line in ours if line not in known] == []


def test_a_loop_with_a_call(captured):
    """Of 8 lanes, 8 to 1 pass the loop's head and its test, and 7 to 1 its other three blocks."""
    capture = captured("compute", "loop.comp", 4)
    shader = capture.shader("compute")
    lanes, runs = 8 + 2 * 36 + 3 * 28 + 8 + 4 + 8, 1 + 2 * 8 + 3 * 7 + 3
    assert shader.summary.simt_efficiency == pytest.approx(lanes / (8 * runs), abs=1e-12)
    assert lines(shader)[5] == lines(shader)[10] == (32 * 28, 0.5)
    assert lines(shader)[13] == (128, 0.5)
    assert [(one.line, one.is_loop) for one in shader.branches] == [(9, True), (12, False)]
    assert sum(one.idle_lanes for one in shader.branches) == shader.summary.idle_lanes
    assert capture.summary.findings[0].rule == "divergent-loop"
    [row] = capture.heat_map(shader.maps[0].name).astype(int)
    assert row.sum() == shader.summary.instructions
    assert len(set(np.diff(row[:8:2]))) == 1
    np.testing.assert_array_equal(row, np.tile(row[:8], 32))


def test_an_early_exit(captured):
    shader = captured("compute", "exit.comp", 4).shader("compute")
    own, [_, leaving, staying] = shader.summary, shader.blocks
    assert own.simt_efficiency == pytest.approx((1 + 6 / 8 + 2 / 8) / 3)
    assert own.causes.control_flow == 64 * leaving.instructions
    assert own.causes.early_exit == 192 * staying.instructions
    assert own.exits == 2 * own.entries


def test_a_workgroup_that_does_not_fill_a_subgroup(captured):
    capture = captured("compute", "branch.comp", 6, "local=2")
    own = capture.shader("compute").summary
    assert (own.invocations, own.entries) == (12, 6)
    assert f"with 2.0 of {own.subgroup_size} lanes" in capture.summary.findings[0].message


@pytest.mark.parametrize("flags", [["-Os"], ["-gVS"], ["--target-env", "vulkan1.0"]])
def test_other_ways_to_compile(captured, bench, flags):
    shader = captured("compute", bench.shader("loop.comp", *flags), 4).shader("compute")
    assert {one.name: one.count for one in shader.opcodes}["OpFMul"] == 32 * 28
    assert lines(shader).get(10) == ((32 * 28, 0.5) if flags == ["-gVS"] else None)
    assert shader.branches[0].is_loop


def test_each_dispatch_has_its_own_figures(captured):
    calls = captured("compute", "branch.comp", 4, "calls=3").shader("compute").calls
    assert [(one.call, one.invocations, one.simt_efficiency) for one in calls] == [
        (0, 256, 0.75),
        (1, 512, 0.75),
        (2, 256, 0.75),
    ]


@pytest.mark.acceptance
def test_a_count_above_32_bits(captured):
    options = ("--analyses", "counts")
    shader = captured("compute", "long.comp", 2048, options=options).shader("compute")
    assert lines(shader)[7] == (2048 * 64 * 32768, 1) == (2**32, 1)


def test_fragments(captured):
    """The triangle covers all 32 × 32 pixels. The last 8 rows are discarded."""
    capture = captured(*DRAW)
    shader = capture.shader("fragment")
    assert capture.shader("vertex").summary.invocations == 3
    counts = lines(shader)
    assert [counts[line][0] for line in (4, 6, 9)] == [1024, 512, 256]
    assert counts[6][1] == pytest.approx(counts[4][1] / 2, rel=0.1)
    assert counts[4][1] == 1024 / (shader.summary.entries * shader.summary.subgroup_size)
    name = shader.maps[0].name
    np.testing.assert_array_equal(capture.heat_map(name, "executions"), np.ones((32, 32)))
    work = capture.heat_map(name)[:24].astype(int)
    assert set((work[:, ::2] - work[:, 1::2]).ravel()) == {shader.blocks[1].instructions}
    assert capture.heat_map(name, "subgroups").sum() == shader.summary.entries


def test_rays(captured):
    """Every fourth of 256 rays hits. It then misses twice, and calls the callable shader."""
    capture = captured(*TRACE)
    own = {one.stage: one for one in capture.summary.shaders}
    counts = {stage: one.invocations for stage, one in own.items()}
    assert counts == {"ray-generation": 256, "closest-hit": 64, "miss": 192 + 128, "callable": 64}
    shader, hit = capture.shader("ray-generation"), own["closest-hit"]
    assert shader.summary.simt_efficiency == pytest.approx((2 + 12 / 4) / 14)
    assert (hit.simt_efficiency, hit.causes.indirect_call) == (0.25, 3 * hit.instructions)
    assert [(one.path, one.count) for one in shader.paths] == [("1", 192), ("1 2 2", 64)]
    second = {
        one.window: (one.line, one.active, one.required)
        for one in shader.compaction
        if one.site == 2
    }
    assert [second[window] for window in (1, 2, 4, 8)] == [
        (14, 128, lanes) for lanes in (512, 256, 128, 128)
    ]
    assert "ray-compaction" in [one.rule for one in capture.summary.findings]
    executions = capture.heat_map(shader.maps[0].name, "executions")
    np.testing.assert_array_equal(executions, np.tile([5, 2, 2, 2], (16, 4)))
