"""Pairs of runs, each with the place of its fault, or with none."""

from itertools import cycle
from typing import NamedTuple

from tests.support.ports.runs import Run

SCORED, TUNED = ("llama", "densenet"), ("gpt", "resnet", "encoder", "vgg")
"""Transformers and convolutional networks in turn."""

_OF_TRANSFORMERS = {
    "epsilon": "blocks/1/norm2",
    "tanh gelu": "blocks/1/act",
    "other activation": "blocks/1/act",
    "transposed weight": "blocks/1/attention/value",
    "no scale": "blocks/1/attention/scores",
    "wrong scale": "blocks/1/attention/scores",
    "mask": "blocks/1/attention/weights",
    "softmax axis": "blocks/1/attention/weights",
    "half accumulation": "blocks/1/down",
    "no bias": "blocks/1/down",
    "no residual": "blocks/1/join",
    "label smoothing": "loss",
    "learning rate": "update",
}
_OF_CONVOLUTIONS = {
    "epsilon": "blocks/1/norm1",
    "frozen statistics": "blocks/1/norm1",
    "same padding": "blocks/1/conv1",
    "reflected padding": "blocks/1/conv1",
    "leaky": "blocks/1/act",
    "flipped kernel": "blocks/1/conv2",
    "average pool": "shrink",
    "channel order": "stem",
    "half accumulation": "head",
    "loss summed": "loss",
    "wrong gradient": "Gradients/(blocks/1/act|Damped)",
    "cut gradient": "Gradients/blocks/1/(join|skip)",
    "decay": "update",
}
_ONLY_IN_TORCH = ("half accumulation",)
_IN_TORCH = ("threads", "other kernels", "autocast", "bfloat16", "float64")


class Case(NamedTuple):
    """`place` is a pattern of the fault's scope, or `update` if it lies between the steps."""

    target: Run
    golden: Run
    place: str = ""

    def __str__(self):
        target, golden = self.target, self.golden
        changes = [one for one in target.changes if one != "last digit"] or target.changes
        level = " by modules" * (target.level == "module")
        sides = f"{target.framework} against {golden.framework}"
        return f"{target.model}{level}: {', '.join(changes) or 'port'} ({sides})"


def faulty(models, seed):
    """Within one framework, the target's weights also differ in their last digit."""
    for model, faults in zip(models, cycle((_OF_TRANSFORMERS, _OF_CONVOLUTIONS))):
        torch, mindspore = (Run(model, one, seed) for one in ("torch", "mindspore"))
        for fault, place in faults.items():
            yield Case(torch._replace(changes=(fault, "last digit")), torch, place)
            if fault not in _ONLY_IN_TORCH:
                yield Case(mindspore._replace(changes=(fault, "last digit")), mindspore, place)
                yield Case(mindspore._replace(changes=(fault,)), torch, place)
        job = torch._replace(ranks=2)
        yield Case(job._replace(changes=("no all-reduce", "last digit")), job, "all_reduce")


def harmless(models, seed):
    own_changes = ("summation order", "fused attention"), ("channels last",)
    for model, changes in zip(models, cycle(own_changes)):
        torch, mindspore = (Run(model, one, seed) for one in ("torch", "mindspore"))
        yield from (Case(torch._replace(changes=(one,)), torch) for one in (*_IN_TORCH, *changes))
        for run in (torch, mindspore, torch._replace(ranks=2)):
            yield Case(run._replace(changes=("last digit",)), run)
        yield Case(mindspore, torch)
        yield Case(torch, mindspore)
        yield Case(mindspore._replace(level="module"), torch._replace(level="module"))
