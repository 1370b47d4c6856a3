"""Names that two frameworks, or two tools, spell differently."""

from __future__ import annotations

import re
from functools import lru_cache

from mindinsight.accuracy.weight_names import translated
from mindinsight.graph.operators import Family, family, stem
from mindinsight.model.dump import GRADIENTS, Call

_SPELLINGS = {
    "add": "iadd radd biasadd tensoradd inplaceadd adds addscalar",
    "sub": "isub subtract",
    "mul": "imul rmul muls multiply inplacemul",
    "div": "truediv itruediv truedivide realdiv divide divs",
    "pow": "power powtensorscalar",
    "matmul": "mm bmm batchmatmul",
    "linear": "dense",
    "mean": "reducemean",
    "sum": "reducesum",
    "cat": "concat concatenate",
    "cast": "to astype type typeas float half bfloat16 double long int bool",
    "reshape": "view flatten",
    "transpose": "permute swapaxes",
    "embedding": "embeddinglookup",
    "logicalor": "or",
    "logicaland": "and",
    "batchnorm": "batchnorm1d batchnorm2d batchnorm3d",
    "crossentropy": "crossentropyloss softmaxcrossentropywithlogits",
    "attention": "scaleddotproductattention fusionattention flashattentionscore",
    "sequential": "sequentialcell",
}
_KINDS = {other: kind for kind, others in _SPELLINGS.items() for other in others.split()}
_IDLE = re.compile(
    "cast|reshape|transpose|contiguous|clone|copy|identity|detach|stopgradient|t|mt|array|"
    "(un)?squeeze|expand(dims|as)?|broadcastto|unflatten|getitem|(strided)?slice|split\\w*|chunk|"
    "unbind|unstack|narrow|select|transdata|dropout\\w*"
)
_WRAPPERS = re.compile(r"^(?:(?:Default|module|_orig_mod|_?network|_backbone)[./])+")
_MSPROBE_GRADIENT = re.compile(r"(?:Module|Cell)\.(?:(.*)\.)?\w+\.parameters_grad(?:\.\d+)?\.(.+)")


@lru_cache(4096)
def kind_of(spelled: str) -> str:
    name = stem(spelled.rpartition(".")[2].removeprefix("npu_"))
    return _KINDS.get(name, name)


@lru_cache(4096)
def is_idle(kind: str) -> bool:
    """Whether it only hands values on. Some tools record these, and others do not."""
    return bool(_IDLE.fullmatch(kind)) or family(kind) is Family.BOOKKEEPING


def bare_scope(scope: str) -> str:
    return _WRAPPERS.sub("", f"{scope}/")


def weight_of(call: Call) -> str:
    """The name of a weight, or of the weight that a gradient is for."""
    if found := _MSPROBE_GRADIENT.fullmatch(call.name):
        return f"{found[1] or ''}.{found[2]}".lstrip(".")
    return call.name.removeprefix(f"{GRADIENTS}/")


def bare_weight(name: str) -> str:
    return translated(_WRAPPERS.sub("", name))
