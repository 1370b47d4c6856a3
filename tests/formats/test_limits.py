"""Small files that stand for huge ones are refused, in a process with little memory and time."""

import gzip
import json
import os
import pickle

import pytest

from tests.support.processes import ROOT, script
from tests.support.samples import TEXTS, sample_of, write

CAPPED = """
import json, pathlib, resource, sys
import psutil
from mindinsight import MindInsightError, open_graph, open_profiles
from tests.support import readers

most = psutil.Process().memory_info().data + (1 << 30)
resource.setrlimit(resource.RLIMIT_DATA, (most, most))
resource.setrlimit(resource.RLIMIT_CPU, (90, 90))
told = []
for folder in sys.argv[1:]:
    try:
        told.append(repr(readers.read(pathlib.Path(folder))))
    except MindInsightError as error:
        told.append(str(error))
print(json.dumps(told))
"""
LAUGHS = "a0: &a0 [1, 1]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60))
SNAPSHOT = b"\x80\x04\x8c\x0ddevice_traces"
TABLE = TEXTS["profiles/sums/aicore_intermediate_0_type.csv"]
TIMELINE = b"[[-1, 1, 512, 0]"


def repeated_actions():
    actions = [{"action": "alloc", "size": 1, "addr": 1}] * 50_000
    return pickle.dumps({"segments": [], "device_traces": [actions] * 50_000})


CASES = {
    "runs/aliases/hparams.yaml": (LAUGHS, "100,000 values"),
    "side/deep-yaml/a.yaml": ("a: " + "[" * 100_000, "nest"),
    "side/deep-json/a.json": ("[" * 100_000, "nested too deeply"),
    "side/number/a.json": ('{"a": 1' + "0" * 100_000 + "}", "too long"),
    "side/large/a.json": (" " * (5 << 20), "4 MiB"),
    "side/header/a.safetensors": (b"\xff" * 7 + b"\x0f{}", "a.safetensors"),
    "graph/deep/graph.pbtxt": ("node { " + "attr { value { func { " * 20_000, "graph.pbtxt"),
    "profiles/packed/memory.json.gz": (
        gzip.compress(TIMELINE) + gzip.compress(b" " * (1 << 24)) * 500,
        "200 times its size",
    ),
    "profiles/wide/aicore_intermediate_0_type.csv": (
        TABLE.replace("\n", ",a" * 200_000 + "\n", 1),
        "100,000 columns",
    ),
    "profiles/memo/a.pickle": (SNAPSHOT + b"r\xff\xff\xff\x7f.", "a.pickle"),
    "profiles/zeros/a.pickle": (SNAPSHOT + b"\x96" + (1 << 36).to_bytes(8, "little"), "byte array"),
    "profiles/tuples/a.pickle": (SNAPSHOT + b"}N" + b"2\x86" * 80 + b"Ns.", "10,000 others"),
    "profiles/repeats/a.pickle": (repeated_actions(), "repeats its entries"),
}


@pytest.fixture(scope="module")
def told(tmp_path_factory):
    base = tmp_path_factory.mktemp("limits")
    for name, (content, _) in CASES.items():
        write(base / name, content)
    result = script(CAPPED, *(sample_of(base, name) for name in CASES), cwd=ROOT)
    return dict(zip(CASES, json.loads(result.stdout)))


@pytest.mark.parametrize("name", CASES)
def test_the_cause_is_named(told, name):
    assert CASES[name][1] in told[name]


@pytest.mark.parametrize("name", ["side/log/train.log", "side/torch/a.pt", "graph/onnx/a.onnx"])
def test_a_pipe_is_not_waited_for(tmp_path, name):
    (tmp_path / name).parent.mkdir(parents=True)
    os.mkfifo(tmp_path / name)
    [message] = json.loads(script(CAPPED, sample_of(tmp_path, name), cwd=ROOT, timeout=120).stdout)
    assert os.path.basename(name) in message
