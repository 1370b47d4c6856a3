"""Each command's example is one that it accepts, and a real shell completes it."""

import os
import re
import shlex
import sys

import click
import pytest

from tests.support.processes import checked
from tests.support.surface import commands

COMMANDS = dict(commands())


@pytest.mark.parametrize("name", COMMANDS)
def test_an_example_uses_only_flags_that_exist(name):
    example = re.search(rf"Example: ({re.escape(name)}\b.*)", COMMANDS[name].help, re.S)[1]
    words = shlex.split(example.split("\n\n")[0].partition(" -- ")[0])
    called = max((one for one in COMMANDS if words[: len(one.split())] == one.split()), key=len)
    options = [one for one in COMMANDS[called].params if isinstance(one, click.Option)]
    flags = {word.partition("=")[0] for word in words if re.match("--|-[a-z]{1,2}$", word)}
    assert flags <= {flag for one in options for flag in (*one.opts, *one.secondary_opts)}


@pytest.mark.parametrize(
    ("line", "offered"),
    [
        ("mindinsight doc", ["doctor"]),
        ("mindinsight start --read", ["--read-only"]),
        ("mindinsight export . --format p", ["parquet"]),
        ("mindwizard --netw", ["--network"]),
    ],
)
def test_bash_completes(tmp_path, line, offered):
    (tmp_path / "script").write_text(checked("completion", "bash").stdout)
    program, *rest = line.split()
    typing = f"COMP_WORDS=({line}); COMP_CWORD={len(rest)}; _{program}_completion {program}"
    path = os.path.dirname(sys.executable) + os.pathsep + os.environ["PATH"]
    source = f'. ./script; {typing}; echo "${{COMPREPLY[@]}}"'
    result = checked("-c", source, command=["bash"], cwd=tmp_path, env={**os.environ, "PATH": path})
    assert result.stdout.split() == offered
