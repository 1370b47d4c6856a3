"""Small profiles whose answers follow from arithmetic. Times are microseconds."""

import json
import pickle
import sqlite3
from contextlib import closing

import mindinsight as mi

US = 1000
V100 = {"id": 0, "name": "V100", "totalGlobalMem": 16 * 10**9, "numSms": 80}


class Trace:
    """As PyTorch's profiler writes it."""

    def __init__(self, **header):
        self.header, self.events = {"schemaVersion": 1, **header}, []

    def add(self, category, name, start, duration, pid=1, tid=1, **args):
        where = {"pid": pid, "tid": tid, "ts": start, "dur": duration}
        self.events.append({"ph": "X", "cat": category, "name": name, **where, "args": args})
        return self

    def step(self, number, start, duration):
        return self.range(f"ProfilerStep#{number}", start, duration)

    def range(self, name, start, duration):
        return self.add("user_annotation", name, start, duration)

    def operator(self, name, start, duration, shapes=None, **args):
        return self.add("cpu_op", name, start, duration, **args, **{"Input Dims": shapes or []})

    def kernel(self, name, start, duration, launch=None, stream=7, category="kernel", **args):
        """`launch` is when the host's call begins. That takes a microsecond."""
        if launch is not None:
            args["correlation"] = len(self.events)
            self.add("cuda_runtime", "cudaLaunchKernel", launch, 1, correlation=len(self.events))
        return self.add(category, name, start, duration, pid=0, tid=stream, **args)

    def call(self, operator, kernel, at, start, duration, shapes=None, **args):
        """An operator of three microseconds that launches one kernel."""
        return self.operator(operator, at, 3, shapes).kernel(
            kernel, start, duration, at + 1, **args
        )

    def memory(self, time, size, address, allocated, reserved):
        args = {"Device Type": 1, "Device Id": 0, "Addr": address, "Bytes": size}
        args |= {"Total Allocated": allocated, "Total Reserved": reserved}
        where = {"pid": 1, "tid": 1, "ts": time}
        self.events.append({"ph": "i", "name": "[memory]", **where, "args": args})
        return self

    def text(self):
        return json.dumps({**self.header, "traceEvents": self.events}).encode()

    def save(self, path):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(self.text())
        return path

    def open(self, folder):
        return opened(folder, self.text())


def opened(folder, content, name="trace.json"):
    """Each call gets a file of its own."""
    path = folder / str(len(list(folder.iterdir()))) / name
    path.parent.mkdir()
    path.write_bytes(content)
    return mi.open_profile(path)


def training(loading=30, product=20):
    """Three steps. Each loads, runs a layer forward and backward, and reduces a gradient.

    After the loading:
        host     0 [forward 10]   10 [backward 10]   20 [reduce 5]
        device      5 [copy 1] 6 [product] [relu 4] [gradient 15]
                                                          [all-reduce 10, begun 5 before its end]
    """
    trace, length = Trace(deviceProperties=[V100]), loading + product + 30
    for number in range(3):
        start = number * length
        trace.step(number + 1, start, length)
        trace.range("enumerate(DataLoader)#_SingleProcessDataLoaderIter.__next__", start, loading)
        at, after = start + loading, start + loading + 6 + product
        trace.range("nn.Module: Net_0", at, 10).range("nn.Module: Linear_0", at + 3, 3)
        trace.call("aten::copy_", "Memcpy HtoD", at, at + 5, 1, category="gpu_memcpy")
        trace.call("aten::mm", "sgemm", at + 3, at + 6, product, [[64, 32], [32, 8]])
        trace.call("aten::relu", "relu_kernel", at + 7, after, 4, [[64, 8]])
        trace.operator("autograd::engine::evaluate_function: MmBackward0", at + 10, 10)
        trace.call("aten::mm", "h884gemm", at + 11, after + 4, 15, [[32, 64], [64, 8]])
        trace.call("c10d::allreduce_", "ncclKernel_AllReduce", at + 20, after + 14, 10, stream=9)
        trace.memory(at + 4, 4000, 16, 5000, 8000).memory(at + 8, 500, 32, 5500, 8000)
        trace.memory(at + 12, -4000, 16, 1500, 8000).memory(at + 21, -500, 32, 1000, 8000)
    return trace


def by_name(rows):
    return {row.name: row for row in rows}


def messages(profile):
    return " ".join(one.message for one in profile.diagnostics)


def write_files(folder, **files):
    """A name's last underscore stands for its dot."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in files.items():
        (folder / ".".join(name.rsplit("_", 1))).write_text(text)
    return folder


def nsight_export(path, ranges=(), graphs=()):
    """Two kernels of one process. Times are nanoseconds."""
    thread, process = (5 << 24) + 6, 5 << 24
    tables = {
        "StringIds(id, value)": [(1, "void gemm<1>()"), (2, "gemm"), (3, "cudaLaunchKernel_v7000")],
        "CUPTI_ACTIVITY_KIND_RUNTIME(start, end, globalTid, correlationId, nameId)": [
            (110, 120, thread, 1, 3),
            (510, 530, thread, 2, 3),
        ],
        "CUPTI_ACTIVITY_KIND_KERNEL(start, end, globalPid, deviceId, streamId, correlationId, "
        "demangledName, shortName, gridX, blockX)": [
            (200, 300, process, 0, 7, 1, 1, 2, 40, 128),
            (600, 900, process, 0, 7, 2, 1, 2, 40, 128),
        ],
        "CUPTI_ACTIVITY_KIND_GRAPH_TRACE(start, end, globalPid, deviceId, streamId, graphId)": [
            (start, end, process, 0, 7, 4) for start, end in graphs
        ],
        "NVTX_EVENTS(start, end, eventType, text, globalTid)": [
            (start, end, 59, text, thread) for text, start, end in ranges
        ],
    }
    with closing(sqlite3.connect(path)) as database, database:
        for table, rows in tables.items():
            if rows:
                database.execute(f"CREATE TABLE {table}")
                blanks = ", ".join("?" * len(rows[0]))
                database.executemany(f"INSERT INTO {table.split('(')[0]} VALUES ({blanks})", rows)
    return path


def snapshot(protocol=4):
    """As `torch.cuda.memory._dump_snapshot` writes it. 100 bytes were there before its trace."""

    def action(name, address, size, time, line=0):
        frames = [
            {"filename": "/lib/torch/nn/linear.py", "line": 1, "name": "forward"},
            {"filename": "/src/train.py", "line": line, "name": "main"},
        ]
        return {"action": name, "addr": address, "size": size, "time_us": time, "frames": frames}

    blocks = [
        {"size": 512, "requested_size": 100, "state": "active_allocated", "frames": []},
        {"size": 1024, "state": "inactive"},
        {"size": 512, "requested_size": 300, "state": "active_allocated", "frames": []},
    ]
    trace = [
        action("alloc", 512, 1000, 10, line=7),
        action("alloc", 1536, 300, 20, line=8),
        action("free_requested", 512, 1000, 30),
        action("free_completed", 512, 1000, 30),
    ]
    segment = {"device": 0, "address": 0, "total_size": 2048, "segment_type": "small"}
    content = {"segments": [{**segment, "blocks": blocks}], "device_traces": [trace]}
    return pickle.dumps(content, protocol)
