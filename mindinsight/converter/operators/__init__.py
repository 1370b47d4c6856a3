"""One small function for each operator of ONNX, which gives its line of MindSpore."""

from mindinsight.converter.operators import (
    arithmetic,
    convolutions,
    indexing,
    layers,
    recurrent,
    reductions,
    shapes,
)

OPERATORS = {
    name: function
    for module in (arithmetic, convolutions, indexing, layers, recurrent, reductions, shapes)
    for name, function in module.operator.functions.items()
}
