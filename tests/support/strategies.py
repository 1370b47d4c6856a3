"""MindSpore's parallel_strategy files for a pipeline of two stages, constructed."""

import json


def _value(content):
    if isinstance(content, tuple):
        return {"dtype": "DT_TUPLE", "values": list(map(_value, content))}
    return {"dtype": "DT_INT64", "intVal": str(content)}


def _operator(number, kind, instance="", **attributes):
    return {
        "name": str(number),
        "opType": kind,
        "scope": "Default/network",
        "instanceName": instance,
        "input": [{"name": str(number - 1), "type": "DATA_EDGE"}] * (number > 1),
        "attribute": [{"name": key, "value": _value(own)} for key, own in attributes.items()],
    }


STAGES = [
    [
        _operator(1, "GetNext"),
        _operator(2, "MatMul", gen_strategy=((2, 1), (1, 1))),
        _operator(3, "AllGather", "redistribution_op_1"),
        _operator(4, "Send", sr_tag=0),
    ],
    [
        _operator(1, "Receive", sr_tag=0),
        _operator(2, "MatMul", gen_strategy=((1, 2), (2, 1))),
        _operator(3, "AllReduce", "forward_op_1"),
        _operator(4, "ReLU", gen_strategy=((1, 1),)),
    ],
]


def write_strategies(folder):
    folder.mkdir(parents=True, exist_ok=True)
    devices = [{"dim": [{"size": str(rank)} for rank in ranks]} for ranks in ((0, 1), (2, 3))]
    for rank in range(4):
        config = {
            "stageId": rank // 2,
            "parallelType": "semi_auto_parallel",
            "stageDevices": devices,
        }
        content = {"config": config, "graph": {"node": STAGES[rank // 2]}}
        (folder / f"parallel_strategy_{rank}.json").write_text(json.dumps(content))
    return folder
