"""Each reader, with the analyses behind it, on a file of a usual size and on one ten times as long.

The peer is the same reader on the smaller file. Names differ from entry to entry wherever they
may, since a search through all that came before would hide behind repeated ones.
"""

from __future__ import annotations

import json
import pickle
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from benchmarks.report import Result
from tests.support import graphs, traces
from tests.support.processes import ROOT, script
from tests.support.samples import TEXTS, sample_of, write

_MOST_GROWTH = 15

_MEASURE = """
import pathlib, sys, time
from tests.support import readers

def peak():
    return int(pathlib.Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0])

warming, measured = map(pathlib.Path, sys.argv[1:])
readers.read(warming)
before, began = peak(), time.process_time()
found = readers.read(measured)
print(time.process_time() - began, peak() - before)
assert "skipped" not in repr(found)
"""

Content = Callable[[int], "str | bytes"]


class Case(NamedTuple):
    title: str
    path: str
    usual: int
    content: Content


def _lines(title: str, path: str, usual: int, line: Callable[[int], str]) -> Case:
    """A table keeps the header of its sample."""
    header = [TEXTS[path].splitlines()[0]] if path.endswith(".csv") else []
    return Case(title, path, usual, lambda size: _joined([*header, *map(line, range(size))]))


def _joined(lines: Iterable[str]) -> str:
    return "".join(f"{line}\n" for line in lines)


def _trace(size: int) -> bytes:
    trace = traces.Trace(deviceProperties=[traces.V100])
    for step in range(size // 100):
        trace.step(step, step * 1000, 1000)
    for n in range(size):
        trace.call(f"aten::op{n}", f"kernel{n}", n * 10, n * 10 + 3, 5, [[n, 8]])
        trace.memory(n * 10, 8, n * 8, n * 8, n * 8)
    return trace.text()


def _snapshot(size: int) -> bytes:
    def action(name: str, n: int) -> dict[str, object]:
        frames = [{"filename": "/src/train.py", "line": n, "name": "main"}]
        return {"action": name, "addr": n * 8, "size": 8, "time_us": n, "frames": frames}

    actions = [action("alloc", n) for n in range(size)]
    return pickle.dumps({"segments": [], "device_traces": [actions]})


def _calls(size: int) -> str:
    tensor = {"type": "torch.Tensor", "dtype": "torch.float32", "shape": [2], "Max": 1, "Min": 0}
    call = {"input_args": [tensor], "output": [tensor]}
    return json.dumps({"data": {f"Torch.log.{n}.forward": call for n in range(size)}})


def _strategy(size: int) -> str:
    nodes = [
        {
            "name": f"n{n + 1}",
            "opType": "ReLU",
            "scope": f"Default/b{n // 10}",
            "input": [{"name": f"n{n}"}],
        }
        for n in range(size)
    ]
    return json.dumps({"graph": {"parameters": [{"name": "n0"}], "node": nodes}})


def _onnx(size: int) -> bytes:
    return graphs.model(graphs.irregular(size)).SerializeToString()


CASES = (
    Case("a PyTorch trace", "profiles/trace/trace.json", 10_000, _trace),
    Case("a memory snapshot", "profiles/snapshot/snapshot.pickle", 10_000, _snapshot),
    _lines(
        "Ascend's table of kernels",
        "profiles/kernels/kernel_details.csv",
        10_000,
        lambda n: f'{n // 100},MatMul{n},MatMul,AI_CORE,{n * 10}.5,4.25,"8,{n};4,2",0.75',
    ),
    _lines(
        "Ascend's table of memory",
        "profiles/blocks/operator_memory.csv",
        10_000,
        lambda n: f"aten::op{n},1024.5,{n}.5,{2 * n + 1}.5,NPU:0",
    ),
    _lines(
        "MindSpore's step trace",
        "profiles/steps/step_trace_raw_0_detail_time.csv",
        5_000,
        lambda n: ",".join(map(str, [n, *(n * 100 + at for at in (1, 99, 2, 70, 71, 80))])),
    ),
    _lines(
        "MindSpore's CPU timeline",
        "profiles/lines/cpu_op_execute_timestamp_0.txt",
        10_000,
        lambda n: f"Default/MatMul-op{n};HostCpuOps;{n * 100_000},0.03,1",
    ),
    _lines(
        "MindSpore's dump statistics",
        "dump/statistics/rank_0/net/0/0/statistic.csv",
        5_000,
        lambda n: f'Log,Default/Log-op{n},0,0,{n},output,0,float32,"(2,3)",1.5,-1.25',
    ),
    Case("msprobe's dump", "dump/msprobe/step0/rank0/dump.json", 5_000, _calls),
    _lines(
        "ptdbg's dump",
        "dump/ptdbg/dump.pkl",
        5_000,
        lambda n: f'["Torch_log_{n}_forward_output", 1, [], "torch.float32", [2], [1, 0, 0]]',
    ),
    _lines(
        "msprobe's gradients",
        "gradients/monitor/grad_reduced_0-9.csv",
        10_000,
        lambda n: f"layer{n // 20}.weight,{n % 20},reduced,1.5,0.5",
    ),
    _lines(
        "msprobe's checks of operators",
        "operators/msprobe/accuracy_checking_details.csv",
        5_000,
        lambda n: f'Torch.add.{n}.forward.output.0,torch.float16,"(2, 3)",0.75,0.25,error,far off',
    ),
    Case("an ONNX graph", "graph/onnx/model.onnx", 3_000, _onnx),
    Case("a parallel strategy", "graph/strategy/parallel_strategy_0.json", 3_000, _strategy),
    _lines(
        "TensorFlow's graph as text",
        "graph/text/graph.pbtxt",
        3_000,
        lambda n: f'node {{ name: "b{n // 10}/n{n}" op: "Relu" input: "b0/n0" }}',
    ),
    _lines(
        "a training's log",
        "side/log/train.log",
        20_000,
        lambda n: f"epoch: 1 step: {n}, loss is 2.5",
    ),
    _lines("settings in YAML", "side/yaml/config.yaml", 3_000, lambda n: f"rate{n}: 0.5"),
)


def _cost(scratch: Path, case: Case, size: int) -> tuple[float, float]:
    """Seconds of processor time, and megabytes added to the peak, in a new process."""
    bases = [scratch / f"{size}-warming", scratch / str(size)]
    for base, entries in zip(bases, (100, size)):
        write(base / case.path, case.content(entries))
    samples = (sample_of(base, case.path) for base in bases)
    seconds, kilobytes = map(float, script(_MEASURE, *samples, cwd=ROOT).stdout.split())
    return seconds, kilobytes / 1000


def readers(scratch: Path) -> Iterator[Result]:
    for case in CASES:
        usual, large = (_cost(scratch, case, size) for size in (case.usual, 10 * case.usual))
        work = f"Ten times {case.usual:,} entries of {case.title}"
        for figure, unit, ours, peer in zip(("time", "memory"), ("s", "MB"), large, usual):
            yield Result(f"{work}, {figure}", unit, ours, peer, limit=_MOST_GROWTH * peer)
