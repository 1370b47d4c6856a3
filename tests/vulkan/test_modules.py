"""Reading and instrumenting SPIR-V, without a driver."""

import json

import numpy as np
import pytest

from mindinsight.core.errors import FormatError
from mindinsight.formats.spirv.module import read_module
from mindinsight.model.shaders import ANALYSES
from mindinsight.vulkan import instrument_file
from tests.support.processes import checked, run
from tests.support.spirv import exercise, mutated
from tests.support.vulkan import SOURCES

SHADERS = sorted(one.name for one in (SOURCES / "shaders").iterdir())
NEWER = ("rgen", "rmiss", "rchit", "rahit", "rint", "rcall", "mesh", "task")


@pytest.mark.parametrize("name", SHADERS)
@pytest.mark.parametrize(("target", "flag"), [("1.1", "-g"), ("1.2", "-Os"), ("1.3", "-gVS")])
def test_every_instrumented_module_is_valid(bench, tmp_path, name, target, flag):
    target = "vulkan1.2" if target == "1.1" and name.endswith(NEWER) else f"vulkan{target}"
    source = bench.shader(name, flag, "--target-env", target)
    for analyses in (["efficiency"], ANALYSES):
        layout = instrument_file(source, tmp_path / "made.spv", analyses=analyses)
        checked("--target-env", target, tmp_path / "made.spv", command=["spirv-val"])
        assert 0 < max(layout.blocks.values()) < layout.words


def test_the_command_on_a_file_alone(bench, tmp_path):
    arguments = ("vulkan", "instrument", bench.shader("branch.comp"), "-o", tmp_path / "made.spv")
    layout = json.loads(checked(*arguments, "--json").stdout)
    assert (layout["descriptor_set"], list(layout["blocks"].values())) == (1, [2, 6, 10])
    assert (
        "Bind 56 bytes of zeros to the binding 0 of the set 3"
        in checked(*arguments, "--set", 3).stdout
    )
    assert "has no entry point 'other', but: 'main'" in run(*arguments, "--entry", "other").stderr


def test_either_byte_order(bench):
    content = bench.shader("loop.comp").read_bytes()
    assert read_module(np.frombuffer(content, "<u4").astype(">u4").tobytes()) == read_module(
        content
    )


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda _: b"", "it is empty"),
        (lambda _: b"#version 460\n", "does not begin as SPIR-V does"),
        (lambda content: content[:-1], "not a header and whole words"),
        (lambda content: content[:24], "at byte 20, an instruction claims 2 words"),
        (lambda content: content[:20], "no entry point"),
        (lambda content: content[:12] + b"\xff" * 4 + content[16:], "the limit is 4,194,303"),
    ],
)
def test_a_malformed_file(bench, tmp_path, spoil, cause):
    (path := tmp_path / "bad.spv").write_bytes(spoil(bench.shader("loop.comp").read_bytes()))
    with pytest.raises(FormatError, match=f"bad.spv cannot be instrumented: .*{cause}"):
        instrument_file(path, tmp_path / "made.spv")
    assert not (tmp_path / "made.spv").exists()


@pytest.mark.parametrize("rounds", [150, pytest.param(8000, marks=pytest.mark.acceptance)])
@pytest.mark.parametrize("name", ["loop.comp", "stripes.frag", "bounce.rgen"])
def test_a_mutated_module_is_read_or_refused(bench, name, rounds):
    random, refused = np.random.default_rng(0), 0
    forms = [
        bench.shader(name, flag, "--target-env", "vulkan1.2").read_bytes()
        for flag in ("-g", "-gVS", "-Os")
    ]
    for number in range(rounds):
        try:
            exercise(mutated(forms[number % 3], random))
        except FormatError:
            refused += 1
    assert 0.1 < refused / rounds < 0.9
