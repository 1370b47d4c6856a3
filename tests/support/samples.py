"""A small sample of each format, in folders named `READER/SAMPLE` for `readers.read`."""

import gzip
import json
import shutil
from pathlib import Path

import numpy as np

from tests.support import traces
from tests.support.dumps import write_dump

STORED = Path(__file__).parents[1] / "formats" / "stored"

_COPIED = {
    "runs/ours": "version-1",
    "runs/graph": "version-2",
    "runs/landscape": "landscape-version-1",
    "runs/trial": "trial-version-1",
    "profiles/marks": "steps-version-1",
    "dump/ours": "dump-version-1",
    "gradients/ours": "gradients-version-1",
    "explanations/ours": "explanations-version-1",
    "shaders/ours": "shaders-version-1",
    "operators/ours": "operators-version-1",
}


def _tensor(**more):
    figures = {"Max": 2.5, "Min": -1.5, "Mean": 0.5, "Norm": 3.25}
    return {"type": "torch.Tensor", "dtype": "torch.float32", "shape": [2], **figures, **more}


_CALLS = {
    "Torch.log.0.forward": {"input_args": [_tensor()], "output": [_tensor(Max="nan")]},
    "Module.fc.Linear.forward.0": {"parameters": {"weight": _tensor()}, "output": [_tensor()]},
}
_STRATEGY = {
    "graph": {
        "parameters": [{"name": "x"}],
        "node": [{"name": "1", "opType": "ReLU", "scope": "Default/net", "input": [{"name": "x"}]}],
    },
    "config": {"stageId": 0, "stageDevices": [{"dim": [{"size": "0"}]}]},
}
_PIPELINE = {
    "op_info": [
        {"op_id": 0, "op_type": "MapOp", "metrics": {"output_queue": {"length": 4, "size": [1, 2]}}}
    ]
}
TEXTS = {
    "runs/lightning/hparams.yaml": "rate: 0.001\nnet:\n  name: résumé\n  sizes: [8, 4]\n",
    "profiles/kernels/kernel_details.csv": (
        "Step Id,Name,Type,Accelerator Core,Start Time(us),Duration(us),Input Shapes,mac_ratio\n"
        '1,MatMul1,MatMul,AI_CORE,1000.5,10.25,"8,4;4,2",0.75\n'
        "1,hcom_allReduce_1,hcom_allReduce_,HCCL,1020.5,1234.5,N/A,N/A\n"
        "2,Index2,Index,AI_CPU,3020.5,4.5,N/A,0.25\n"
    ),
    "profiles/blocks/operator_memory.csv": (
        "Name,Size(KB),Allocation Time(us),Release Time(us),Device Type\n"
        "aten::mm,1024.5,10.5,30.5,NPU:0\naten::relu,2.5,20.5,,NPU:0\n"
    ),
    "profiles/sums/aicore_intermediate_0_type.csv": (
        "op_type,total_time,execution_frequency\nMatMul,1234.5,1200\nReLU,0.25,3\n"
    ),
    "profiles/steps/step_trace_raw_0_detail_time.csv": (
        "step_num,start_point,end_point,fp_point,bp_point,stream_1_0_AllReduce-op1_start_point,"
        "stream_1_0_AllReduce-op1_end_point\n1,100,9000,200,7000,7100,8000\n"
        "2,9000,19000,9200,17000,17100,18000\n"
    ),
    "profiles/lines/cpu_op_execute_timestamp_0.txt": (
        "Default/MatMul-op1;HostCpuOps;1000,0.03,1 101000,0.03,1\n"
    ),
    "profiles/queues/dataset_iterator_profiling_0.txt": "0 0 1 2.5 9\n1 16 1 3 9\n0 2 1 4 9\n",
    "profiles/pipeline/pipeline_profiling_0.json": json.dumps(_PIPELINE, indent=1),
    "profiles/timeline/memory.json": "[[-1, 1, 512, 0], [1700000000000000, 2, 1024, 4]]\n",
    "profiles/trace/trace.json": traces.training().text().decode(),
    "dump/statistics/rank_0/net/0/0/statistic.csv": (
        "Op Type,Op Name,Task ID,Stream ID,Timestamp,IO,Slot,Data Type,Shape,Max Value,Min Value\n"
        'Log,Default/Log-op1,0,0,5,input,0,float32,"(2,3)",1.5,-1.25\n'
        'Log,Default/Log-op1,0,0,5,output,0,float32,"(2,3)",nan,nan\n'
    ),
    "dump/msprobe/step0/rank0/dump.json": json.dumps({"data": _CALLS}, indent=1),
    "dump/ptdbg/dump.pkl": (
        '["Torch_log_0_forward_input.0", 1, [], "torch.float32", [2], [1.5, -1.5, 0]]\n'
        '["Torch_log_0_forward_output", 1, [], "torch.float32", [2], [NaN, NaN, NaN]]\n'
    ),
    "gradients/monitor/grad_reduced_0-9.csv": (
        "name,step,scope,norm,max\na.weight,0,reduced,1.5,0.5\na.weight,1,reduced,1234.25,0.75\n"
    ),
    "graph/strategy/parallel_strategy_0.json": json.dumps(_STRATEGY, indent=1),
    "graph/text/graph.pbtxt": (
        'node {\n name: "x"\n op: "Placeholder"\n'
        ' attr { key: "dtype" value { type: DT_FLOAT } }\n}\n'
        'node {\n name: "a/y"\n op: "Relu"\n input: "x"\n}\n'
    ),
    "side/log/train.log": "epoch: 1 step: 1, loss is 2.5\nepoch: 1 step: 2, loss is 1.25\n",
    "side/json/config.json": '{\n "rate": 0.001,\n "net": {"name": "résumé", "sizes": [8, 4]}\n}\n',
    "side/yaml/config.yaml": "rate: 1e-3\nnet: &net\n  name: résumé\nother:\n  <<: *net\n",
    "side/packages/requirements.txt": "numpy==1.26.4\ntorch>=2.0 ; python_version > '3'\n",
    "operators/msprobe/accuracy_checking_details.csv": (
        "API Name,DEVICE Dtype,Shape,余弦相似度,最大绝对误差,Status,Message\n"
        'Torch.add.0.forward.output.0,torch.float16,"(2, 3)",0.75,0.25,error,far off\n'
    ),
    "study/plain/study.yaml": (
        "command: python train.py\nsummary_base_dir: /runs\ntuner:\n  name: random\n"
        "target:\n  group: metric\n  name: loss\n  goal: minimize\n"
        "parameters:\n  learning_rate:\n    bounds: [0.001, 0.1]\n    type: float\n"
    ),
    "mapping/plain/mapping.yaml": "names:\n  dense: fc\nignore: ['*.dropout']\n",
}


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def sample_of(base, name):
    """The folder that holds a file of `TEXTS`."""
    return base.joinpath(*name.split("/")[:2])


def write_samples(base):
    """Gives their folders."""
    for name, stored in _COPIED.items():
        shutil.copytree(STORED / stored, base / name)
    for name, text in TEXTS.items():
        write(base / name, text)
    write(base / "profiles/packed/trace.json.gz", gzip.compress(traces.training().text()))
    write(base / "profiles/snapshot/snapshot.pickle", traces.snapshot())
    traces.nsight_export(write(base / "profiles/nsight/report.sqlite", b""), [("step", 100, 950)])
    values = np.float32([[1, -2], [3, 4]])
    write_dump(base / "dump/mindspore", {"Add.add": values}, {"Add.add": values * np.inf})
    _write_with_frameworks(base)
    return sorted(base.glob("*/*"))


def _write_with_frameworks(base):
    import mindspore
    import torch

    from tests.support import events, graphs

    events.write_run(base / "runs/tensorboard", {"rate": 0.1}, loss=[3, 2, 1])
    nodes = [graphs.node("MatMul", "x w", "a/y"), graphs.node("Softmax", "a/y", "z", axis=1)]
    graphs.saved(base / "graph/onnx/model.onnx", nodes, {"w": np.ones((8, 2), np.float32)})
    state = {"fc.weight": torch.ones(2, 3).T, "epoch": 3}
    torch.save(state, write(base / "side/torch/last.pt", b""))
    torch.save(state, write(base / "side/old/last.pt", b""), _use_new_zipfile_serialization=False)
    weights = [{"name": "fc.weight", "data": mindspore.Tensor(np.ones((2, 3), np.float32))}]
    for ending in ("ckpt", "safetensors"):
        (folder := base / "side" / ending).mkdir()
        mindspore.save_checkpoint(weights, str(folder / f"last.{ending}"), format=ending)
        (folder / f"last.{ending}").chmod(0o600)
