"""The only operators that are ever called, whatever a dump names, and the standard of each."""

from __future__ import annotations

import re

from mindinsight.model.dump import Invocation
from mindinsight.model.replay import Standard

_NAMESPACES = {
    "torch": ("Tensor", "Torch", "Functional", "Linalg", "Special"),
    "mindspore": ("Tensor", "Primitive", "Functional", "Mint", "MintFunctional"),
}
_CONVERSIONS = "astype bfloat16 bool cast double float half int long to typeas"
_NAMES: dict[Standard, str] = {
    "binary": _CONVERSIONS
    + """
        abs absolute adaptivemaxpool1d adaptivemaxpool2d adaptivemaxpool3d all amax amin and any
        argmax argmaxwithvalue argmin argminwithvalue argsort bitwiseand bitwisenot bitwiseor
        bitwisexor broadcastto cat ceil clamp clampmax clampmin clip clipbyvalue clone concat
        contiguous copy cummax cummin diag diagonal embedding eq equal expanddims fill flatten flip
        floor gather gatherd gathernd ge getitem greater greaterequal gt hardtanh indexselect invert
        isfinite isinf isnan le less lessequal logicaland logicalnot logicalor logicalxor lt
        maskedfill maskedselect max maximum maxpool maxpool1d maxpool2d maxpool3d min minimum
        nantonum ne neg negative nonzero notequal onehot or pad permute pixelshuffle pixelunshuffle
        reducemax reducemin relu relu6 repeat repeatinterleave reshape roll round select setitem
        sign slice sort split squeeze stack stridedslice swapaxes take takealongdim threshold tile
        topk transpose tril triu trunc unfold unsqueeze view where xor zero
    """,
    "absolute": """
        add biasadd div divide leakyrelu mul multiply prelu realdiv reciprocal rsqrt rsub square sub
        subtract truediv truedivide
    """,
    "ulp": "addbmm addmm addmv baddbmm batchmatmul bilinear bmm dense dot linear matmul mm mv",
    "thousandth": "conv1d conv2d",
    "benchmark": """
        acos acosh adaptiveavgpool1d adaptiveavgpool2d adaptiveavgpool3d addcdiv addcmul addn asin
        asinh atan atan2 atanh avgpool avgpool1d avgpool2d avgpool3d batchnorm bcewithlogitsloss
        binarycrossentropy binarycrossentropywithlogits cdist celu cholesky conv2dtranspose conv3d
        conv3dtranspose convtranspose1d convtranspose2d convtranspose3d cos cosh cosinesimilarity
        cross crossentropy cumprod cumsum det digamma einsum elu erf erfc erfinv exp exp2 expm1
        fastgelu floordiv floordivide fmod fold gelu glu gridsample groupnorm gru hardsigmoid
        hardswish hsigmoid hswish huberloss indexadd instancenorm interpolate inv inverse kldiv
        kldivloss l1loss l2normalize layernorm lerp lgamma log log10 log1p log2 logaddexp logdet
        logit logsigmoid logsoftmax logsumexp lstm mean mish mod mseloss multiheadattentionforward
        nanmean nansum nllloss norm normalize outer pairwisedistance pow prod reducemean reduceprod
        reducesum remainder rmsnorm scaleddotproductattention scatter scatteradd selu sigmoid
        sigmoidcrossentropywithlogits silu sin sinh smoothl1loss softmax
        softmaxcrossentropywithlogits softmin softplus softsign solve
        sparsesoftmaxcrossentropywithlogits sqrt std stdmean sum tan tanh tensordot trace var
        varmean vectornorm xlogy
    """,
}
_STANDARDS = {name: standard for standard, names in _NAMES.items() for name in names.split()}
_REFLECTED = re.compile(r"__[ri](add|sub|mul|matmul|(?:true|floor)?div|mod|pow|and|x?or)__")
_RANDOM = re.compile(r"\w*dropout\w*|rand\w*|bernoulli|multinomial|normal|uniform|rrelu|gumbel\w*")
_LOWERED = re.compile(r"conv\w+|einsum|prelu|\w+attention\w*")


def _plain(function: str) -> str:
    """`Tensor.__iadd__`, `Torch.add` and `Primitive.AddExt` are all `add`."""
    name = function.partition(".")[2]
    name = found[1] if (found := _REFLECTED.fullmatch(name)) else name
    return name.replace("_", "").lower().removesuffix("view" * (name != "view")).removesuffix("ext")


def is_known(invocation: Invocation) -> bool:
    namespace, _, name = invocation.function.partition(".")
    is_offered = namespace in _NAMESPACES[invocation.framework] and name.isascii()
    return is_offered and _plain(invocation.function) in _STANDARDS


def is_random(function: str) -> bool:
    return bool(_RANDOM.fullmatch(_plain(function)))


def is_conversion(function: str) -> bool:
    return _plain(function) in _CONVERSIONS.split()


def is_lowered(function: str) -> bool:
    """Whether autocast rounds its inputs to the type of its result."""
    return standard_of(function) == "ulp" or bool(_LOWERED.fullmatch(_plain(function)))


def is_scratch(function: str, slot: int) -> bool:
    """Such an output is working memory, which may hold anything."""
    return function == "Primitive.BatchNorm" and slot > 0


def standard_of(function: str) -> Standard:
    return _STANDARDS.get(_plain(function), "benchmark")
