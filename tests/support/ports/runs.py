"""A few steps of one model in one framework, under our capture or under msprobe's."""

import json
import os
import sys
import zlib
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tests.support.ports import parts, scored_models, tuning_models
from tests.support.ports.kits import KITS

STEPS = 3
MODELS = {
    "gpt": (tuning_models.gpt, parts.tokens, "adam", 0.001),
    "resnet": (tuning_models.resnet, parts.pictures, "sgd", 0.02),
    "encoder": (tuning_models.encoder, parts.tokens, "sgd", 0.02),
    "vgg": (tuning_models.vgg, parts.pictures, "adam", 0.001),
    "llama": (scored_models.llama, parts.tokens, "adam", 0.0003),
    "densenet": (scored_models.densenet, parts.pictures, "sgd", 0.05),
}
"""Each with its batches, its optimizer and its learning rate."""


class Run(NamedTuple):
    model: str
    framework: str
    seed: int
    changes: tuple = ()
    level: str = "operator"
    ranks: int = 1


def _initial(run, name, shape):
    """The same in both frameworks, whatever they call the weight."""
    path, _, own = name.rpartition(".")
    is_bias = own in ("bias", "beta")
    chance = np.random.default_rng([run.seed, zlib.crc32(path.encode()), is_bias])
    values = chance.normal(size=shape).astype(np.float32)
    if len(shape) == 1:
        values = values * 0.05 + (not is_bias)
    else:
        values *= 0.02 if run.model in ("gpt", "llama") else np.prod(shape[1:]) ** -0.5
    if name.startswith("blocks.1.attention.value") and "transposed weight" in run.changes:
        values = values.T
    if name == "blocks.1.conv2.weight" and "flipped kernel" in run.changes:
        values = values[..., ::-1, ::-1]
    if "last digit" in run.changes:
        values = np.nextafter(values, chance.choice([-9, 9], shape).astype(np.float32))
    return values


def _torch_changes(run, network, during):
    """Gives the keyword arguments of a step, and the type of the pictures."""
    import torch

    has, choices = run.changes.__contains__, {}
    during.callback(torch.set_num_threads, torch.get_num_threads())
    torch.set_num_threads(4 if has("threads") else 1)
    during.enter_context(torch.backends.mkldnn.flags(not has("other kernels"), allow_tf32=None))
    if has("channels last"):
        network.to(memory_format=torch.channels_last)
    if has("autocast"):
        choices["around"] = partial(torch.autocast, "cpu", torch.bfloat16)
    if run.ranks > 1 and not has("no all-reduce"):
        reduce = torch.distributed.all_reduce
        choices["before_update"] = lambda: [reduce(one.grad) for one in network.parameters()]
    dtype = next(
        (getattr(torch, one) for one in ("bfloat16", "float64") if has(one)), torch.float32
    )
    network.to(dtype)
    return choices, lambda tensor: tensor.to(dtype) if tensor.is_floating_point() else tensor


def train(run, watch, rank=0):
    """`watch(network)` is a context that gives a context for each step."""
    kit, has = KITS[run.framework](), run.changes.__contains__
    build, batch, rule, rate = MODELS[run.model]
    network, chance = build(kit, run.changes), np.random.default_rng([run.seed, rank])
    kit.set_training(network, True)
    if has("frozen statistics"):
        kit.set_training(network.blocks[1].norm1, False)
    for name, weight in kit.weights(network):
        kit.assign(weight, _initial(run, name, tuple(weight.shape)))
    with ExitStack() as during:
        choices, typed = {}, lambda tensor: tensor
        if run.framework == "torch":
            choices, typed = _torch_changes(run, network, during)
        step = kit.trainer(network, rule, rate * (1 + has("learning rate") / 2), 0.1 * has("decay"))
        stepping = during.enter_context(watch(network))
        for _ in range(STEPS):
            given, labels = batch(chance)
            given = given[:, ::-1].copy() if has("channel order") else given
            inputs = [typed(kit.tensor(one)) for one in (given, labels)]
            with stepping():
                step(*inputs, **choices)


@contextmanager
def _ours(folder, has_tensors, level, network):
    import mindinsight as mi

    with mi.capture(network, folder, tensors=has_tensors, level=level):
        yield ExitStack


@contextmanager
def _msprobe(folder, has_tensors, _, network):
    from msprobe.pytorch import PrecisionDebugger

    task, config = "tensor" if has_tensors else "statistics", Path(f"{folder}.{os.getpid()}.json")
    own = {"task": task, "dump_path": str(folder), "level": "mix", "rank": [], "step": []}
    config.write_text(json.dumps({**own, task: {"scope": [], "list": [], "data_mode": ["all"]}}))
    debugger = PrecisionDebugger(config_path=str(config))

    @contextmanager
    def stepping():
        debugger.start(model=network)
        yield
        debugger.stop()
        debugger.step()

    yield stepping


def _as_rank(rank, run, watch, folder):
    from torch import distributed

    if run.ranks > 1:
        os.environ["GLOO_SOCKET_IFNAME"] = "lo"
        distributed.init_process_group(
            "gloo", f"file://{folder}.group", rank=rank, world_size=run.ranks
        )
    train(run, watch, rank)
    if run.ranks > 1:
        distributed.barrier()


def _dump(run, folder, has_tensors, tool):
    watch = partial(_ours if tool == "ours" else _msprobe, folder, has_tensors, run.level)
    if run.framework == "mindspore":
        return train(run, watch)
    import torch._dynamo  # Each optimizer imports it, so that is done once for all forks.

    fork = partial(torch.multiprocessing.start_processes, start_method="fork")
    return fork(_as_rank, (run, watch, folder), run.ranks)


def main(tool, has_tensors, *orders):
    """Each order is a run with its folder. PyTorch's come first, while forking is still safe."""
    orders = [(Run(*run), folder) for run, folder in map(json.loads, orders)]
    for is_mindspore, own in groupby(sorted(orders, key=_is_mindspore), _is_mindspore):
        if is_mindspore:
            quieten_mindspore()
        for run, folder in own:
            _dump(run, folder, has_tensors == "True", tool)


def _is_mindspore(order):
    return order[0].framework == "mindspore"


def quieten_mindspore():
    """Its threads spin while they wait, which makes small steps five times as costly."""
    import mindspore as ms

    ms.device_context.cpu.op_tuning.threads_num(1)
    ms.runtime.dispatch_threads_num(1)
    ms.runtime.launch_blocking()


if __name__ == "__main__":
    main(*sys.argv[1:])
