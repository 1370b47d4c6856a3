"""An application behaves under the layer as it does without, and is counted whatever it does."""

import json
import re
import shutil
import signal
import subprocess

import pytest

from mindinsight import vulkan
from mindinsight.core.errors import InvalidValueError, MindInsightError, NotFoundError
from tests.support.processes import COMMAND, eventually
from tests.support.vulkan import (
    NO_RAY_TRACING,
    PRODUCT,
    RAY_SHADERS,
    VALIDATING,
    counted,
    plain,
    with_libraries,
)

BRANCH = ("compute", "branch.comp", 4)
WAYS = {
    BRANCH: 256,
    (*BRANCH, "submits=5"): 5 * 256,
    (*BRANCH, "threads=3", "devices=2", "submits=4"): 24 * 256,
    (*BRANCH, "inner=1", "calls=2", "submits=2"): 6 * 256,
    (*BRANCH, "overlap=1", "submits=2"): 4 * 256,
    (*BRANCH, "tidy=0"): 256,
    (*BRANCH, "spare=2"): 256,
    ("compute", "loop.comp", 4): 256,
    ("draw", "cover.vert", "stripes.frag", 32, "calls=2"): 2 * (3 + 1024),
    ("draw", "cover.vert", "mandelbrot.frag", 64): 3 + 4096,
    ("trace", *RAY_SHADERS, 16): 256 + 64 + 320 + 64,
}


def complaints(done):
    said = done.stdout + done.stderr
    assert re.search(rb'Insert(ed)? \w+ layer "?VK_LAYER_KHRONOS_validation', said)
    return set(re.findall(rb"Validation (?:Error|Warning): \[ (\S+)", said))


def unchanged(command, folder, *options):
    """The capture of a command that gives the same bits, and no more complaints, under us."""
    before = plain(command, **VALIDATING)
    if before.returncode == NO_RAY_TRACING:
        pytest.skip("This driver traces no rays. conda-forge's lavapipe does.")
    after = counted(command, folder, *options, **VALIDATING)
    assert (before.returncode, after.returncode) == (0, 0), after.stderr[-2000:]
    assert complaints(after) <= complaints(before)
    assert after.stdout == before.stdout
    return vulkan.Capture(folder)


def messages(capture):
    return " ".join(one.message for one in capture.summary.diagnostics)


@pytest.mark.parametrize("words", WAYS, ids=lambda words: " ".join(map(str, words)))
def test_the_same_results_and_every_invocation(bench, tmp_path, words):
    summary = unchanged(bench.command(*words), tmp_path).summary
    assert sum(one.invocations for one in summary.shaders) == WAYS[words]
    assert summary.diagnostics == []


def test_validation_would_complain(bench):
    too_wide = bench.command(*BRANCH[:2], 0, "local=100000")
    assert complaints(plain(too_wide, **VALIDATING))


def test_wgpu(bench, tmp_path):
    """5 × 5 groups of 8 × 8 multiply matrices of 36 × 36."""
    capture = unchanged(with_libraries(*PRODUCT), tmp_path)
    shader = capture.shader("compute")
    assert shader.summary.invocations == 40 * 40
    assert {one.name: one.count for one in shader.opcodes}["OpFMul"] == 36**3
    assert shader.summary.causes.early_exit > 0
    work = capture.heat_map(shader.maps[0].name)
    assert work[:36, :36].min() > 10 * max(work[36:].max(), work[:, 36:].max())


def test_vkcube(bench, tmp_path):
    if not shutil.which("xvfb-run"):
        pytest.skip("Xvfb is not installed.")
    command = ["xvfb-run", "-a", *with_libraries("vkcube", "--c", 6)]
    capture = unchanged(command, tmp_path, "--frames", "2:4")
    assert (capture.summary.frames, capture.summary.diagnostics) == (3, [])
    calls = capture.shader("vertex").calls
    assert [(one.frame, one.invocations) for one in calls] == [(2, 36), (3, 36), (4, 36)]
    shader = capture.shader("fragment")
    covered = capture.heat_map(shader.maps[0].name, "executions")
    assert covered.sum() == shader.summary.invocations
    assert (covered[0, 0], covered.max()) == (
        0,
        3 * shader.maps[0].cell_width * shader.maps[0].cell_height,
    )


def test_the_exit_status_is_the_applications(bench, tmp_path):
    assert counted(bench.command(*BRANCH, "status=42"), tmp_path).returncode == 42
    assert vulkan.Capture(tmp_path).summary.status == 42


def test_an_application_that_is_stopped_leaves_what_it_did(bench, tmp_path):
    endless = map(str, bench.command(*BRANCH, "submits=100000000"))
    with subprocess.Popen([*COMMAND, "vulkan", "run", "-o", tmp_path, "--", *endless]) as process:
        eventually(
            lambda: (tmp_path / "calls.bin").exists() and (tmp_path / "calls.bin").stat().st_size
        )
        process.terminate()
    assert process.returncode == 128 + signal.SIGTERM
    assert vulkan.Capture(tmp_path).shader("compute").summary.simt_efficiency == 0.75


@pytest.mark.parametrize("layout", ["every_set=1", "spare=1"])
def test_what_cannot_be_instrumented_runs_as_it_is(bench, tmp_path, layout):
    capture = unchanged(bench.command(*BRANCH, layout), tmp_path)
    assert capture.summary.shaders == []
    assert "runs as it is: its layout has no descriptor set or storage buffers" in messages(capture)


def test_a_library_that_says_so_in_the_newer_flags_runs_as_it_is(bench, tmp_path):
    capture = unchanged(bench.command("trace", *RAY_SHADERS, 16, "linked=1"), tmp_path)
    assert messages(capture).count("runs as it is: it is a pipeline library") == 2


def test_a_full_buffer_is_reported(bench, tmp_path):
    capture = unchanged(bench.command(*BRANCH, "calls=200"), tmp_path, "--buffer-size", 0.01)
    assert 0 < capture.summary.calls < 200
    assert "the buffer was full, so calls were not counted" in messages(capture)


@pytest.mark.parametrize(
    ("options", "stages"),
    [
        (("--shaders", "fragment"), ["fragment"]),
        (("--pipelines", "compute,ray-tracing"), []),
        (("--pipelines", "1", "--analyses", "efficiency"), ["fragment", "vertex"]),
        (("--frames", "1:"), []),
    ],
)
def test_choosing(captured, options, stages):
    shaders = captured("draw", "cover.vert", "stripes.frag", 32, options=options).summary.shaders
    assert sorted(one.stage for one in shaders) == stages
    assert all((one.causes is None) == ("--analyses" in options) for one in shaders)


def test_a_program_without_vulkan(bench, tmp_path):
    assert "made no Vulkan device" in messages(vulkan.run(["true"], tmp_path))
    with pytest.raises(InvalidValueError, match="replace it with --overwrite"):
        vulkan.run(["false"], tmp_path)
    assert vulkan.run(["false"], tmp_path, overwrite=True).summary.status == 1


def test_a_folder_of_the_users_is_never_emptied(bench, tmp_path):
    (tmp_path / "shaders").mkdir()
    (own := tmp_path / "shaders/mine.json").write_text(json.dumps(1))
    with pytest.raises(InvalidValueError, match="not ours"):
        vulkan.run(["true"], tmp_path, overwrite=True)
    assert own.exists()


def test_wrong_arguments(tmp_path):
    with pytest.raises(NotFoundError, match="no program 'no-such-program'"):
        vulkan.run(["no-such-program"], tmp_path)
    with pytest.raises(InvalidValueError, match=r"'efficency' is no analysis.*efficiency"):
        vulkan.run(["true"], tmp_path, analyses=["efficency"])


@pytest.mark.parametrize(
    ("compiler", "advice"),
    [("no-such-cc", "apt install gcc"), ("cc -nostdinc -isystem {}", "apt install libvulkan-dev")],
)
def test_what_is_missing_for_the_layer(tmp_path, workspace, monkeypatch, compiler, advice):
    for name in ("pthread", "stdbool", "stddef", "stdint", "stdio", "stdlib", "string"):
        (tmp_path / f"{name}.h").touch()
    monkeypatch.setenv("CC", compiler.format(tmp_path))
    for name in ("VULKAN_SDK", "CONDA_PREFIX"):
        monkeypatch.delenv(name, raising=False)
    with pytest.raises(MindInsightError, match=advice):
        vulkan.run(["true"], tmp_path)
