"""What an operator's type says about it, in any framework's spelling."""

from __future__ import annotations

import re
from enum import Enum
from functools import lru_cache


class Family(str, Enum):
    """Operators that do the same sort of work."""

    CONVOLUTION = "convolution"
    PRODUCT = "product"
    ATTENTION = "attention"
    RECURRENT = "recurrent"
    EMBEDDING = "embedding"
    NORMALIZATION = "normalization"
    ACTIVATION = "activation"
    POOLING = "pooling"
    CAST = "cast"
    MOVEMENT = "movement"
    """It copies, fills or rearranges, and computes nothing."""
    STATE = "state"
    """It updates, saves or restores a variable."""
    BOOKKEEPING = "bookkeeping"
    """It only orders operators, packs values or reads a shape."""
    OTHER = "other"


def _any_of(words: str) -> str:
    return f"^({'|'.join(words.split())})$"


UNSIZED_PRODUCTS = "tensordot bilinear inner dot mv addmv addbmm kron cdist multidot"
"""Products for which there is no estimate."""

_PATTERNS = {
    Family.BOOKKEEPING: _any_of(
        "load depend controldepend updatestate (tuple|list)getitem make(tuple|list) return "
        "identityn? noop readvariableop (list|tuple)(construct|unpack) numtotensor "
        "(tensor|dynamic)?shapen? size scalarimplicit"
    ),
    Family.STATE: "^(resource)?(sparse)?apply|^assign|^save|^restore|^adam|^sgd$|isinitialized|"
    "isvariableinitialized",
    Family.CAST: _any_of("cast(like)? astype to tocopy type(as)? half float bfloat16 double"),
    Family.ATTENTION: "attention|^attn$",
    Family.CONVOLUTION: "conv(?!ert)",
    Family.PRODUCT: "matmul|"
    + _any_of("gemm b?mm addmm baddbmm linear dense einsum " + UNSIZED_PRODUCTS),
    Family.RECURRENT: _any_of("(lstm|gru|rnn)(cell|tanh|relu)?"),
    Family.EMBEDDING: "^embedding",
    Family.NORMALIZATION: "(batch|layer|group|instance|rms)norm|^lrn$",
    Family.ACTIVATION: _any_of(
        "(leaky|p|r)?relu6? (fast|quick|new)?gelu s?elu silu mish (hard|h)?(swish|sigmoid|tanh) "
        "(log)?softmax softplus activation"
    ),
    Family.POOLING: "pool",
    Family.MOVEMENT: _any_of(
        "reshape view(as)? (un)?flatten (un)?squeeze expand(dims|as)? transpose permute t mt "
        "swapaxes contiguous clone copy detach stopgradient transdata concat(enate)? cat stack "
        "(un)?pack unstack unbind split(withsize|tensor)? chunk (strided)?slice select narrow "
        "[gs]etitem gather(nd|elements)? indexselect tile repeat broadcastto pad fill "
        "(zeros|ones|full|empty)(like)? a?range call (stateful)?partitionedcall partial if switch "
        "constantofshape while loop scan merge enter exit nextiteration"
    ),
}
_SUFFIX = re.compile(r"(?<=[a-z\d])(Ext(View)?|V\d)D?$|(?<=[a-z])D$")
_REFLECTED = re.compile(r"__[ri]?(add|sub|mul|matmul|truediv|pow)__")


@lru_cache(maxsize=4096)
def stem(kind: str) -> str:
    """`aten::max_pool2d`, `MaxPool2d` and `MaxPool2DV2` all become `maxpool2d`."""
    name = _REFLECTED.sub(r"\1", kind.rpartition("::")[2])
    return _SUFFIX.sub("", name).replace("_", "").lower()


@lru_cache(maxsize=4096)
def family(kind: str) -> Family:
    if kind == "aten::Int":
        return Family.BOOKKEEPING
    name = stem(kind)
    return next((one for one, words in _PATTERNS.items() if re.search(words, name)), Family.OTHER)
