"""What the recorders note about how a training was started."""

import os
import platform
import shlex
import socket
import sys

import mindspore
import numpy as np

import mindinsight as mi
from tests.support.processes import checked
from tests.support.training import batches, build

TRAINING = """
import sys, torch, mindinsight as mi
with mi.SummaryRecord(sys.argv[1]) as record:
    torch.manual_seed(2**60 + 1)
    record.add_value("scalar", "loss", 1)
    record.record(1)
"""


def test_a_script_in_a_repository(tmp_path):
    def git(*arguments):
        identity = ("-c", "user.name=test", "-c", "user.email=test@example.invalid")
        return checked(*identity, "-C", project, *arguments, command=["git"]).stdout.strip()

    def origin(run):
        environment = {**os.environ, "SOME_VARIABLE": "hush-1"}
        arguments = [path, tmp_path / "runs" / run, "--api-key", "hush-2", "two words"]
        checked(*arguments, command=[sys.executable], env=environment, cwd=tmp_path)
        return mi.open(tmp_path / "runs").runs[run].origin

    (project := tmp_path / "project").mkdir()
    (path := project / "train.py").write_text(TRAINING)
    git("init", "-qb", "trunk")
    git("add", ".")
    git("commit", "-qm", "First")
    clean = origin("clean")
    assert clean["git"] == {"commit": git("rev-parse", "HEAD"), "branch": "trunk", "dirty": False}
    assert shlex.split(clean["command"])[-3:] == ["--api-key", "***", "two words"]
    assert (clean["seed"], clean["host"]) == (2**60 + 1, socket.gethostname())
    assert (clean["folder"], clean["python"]) == (str(tmp_path), platform.python_version())
    assert clean["packages"]["numpy"] == np.__version__
    assert "torch" in clean["packages"]
    assert not {"json", "mindspore"} & set(clean["packages"])

    path.write_text(TRAINING + "# changed\n")
    assert origin("dirty")["git"]["dirty"] is True
    assert mi.open(tmp_path / "runs").table("origin:git.dirty").runs == ["dirty"]
    assert not any(b"hush" in file.read_bytes() for file in (tmp_path / "runs").glob("*/*"))


def test_the_collector_and_the_switches(tmp_path):
    collectors = {"on": None, "off": {"collect_origin": False}}
    for name, switches in collectors.items():
        collector = mi.SummaryCollector(tmp_path / name, collect_specified_data=switches)
        build().train(1, batches(), callbacks=[collector])
    with mi.SummaryRecord(tmp_path / "record", collect_origin=False) as record:
        record.add_value("scalar", "loss", 1)
        record.record(1)
    runs = mi.open(tmp_path).runs
    assert runs["on"].origin["seed"] == 1
    assert runs["on"].origin["packages"]["mindspore"] == mindspore.__version__
    assert runs["off"].origin == runs["record"].origin == {}
