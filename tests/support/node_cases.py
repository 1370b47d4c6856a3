"""ONNX's own cases for each operator, converted and run. As a program, it prints what fails."""

import importlib.util
import sys
import tempfile
import warnings
from collections import defaultdict
from functools import cache
from pathlib import Path

import numpy as np
import onnx
from onnx import numpy_helper

from mindinsight.converter.operators import OPERATORS
from mindinsight.converter.program.building import build
from mindinsight.converter.program.patterns import simplify
from mindinsight.converter.script.text import script_of

RANDOM = ("Bernoulli", "RandomUniformLike")
"""Their cases expect the numbers of one generator."""
_SCRATCH = tempfile.TemporaryDirectory()


@cache
def cases():
    """Those of a single operator, by its name."""
    from onnx.backend.test.case.node import collect_testcases

    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        found, by_operator = collect_testcases(), defaultdict(list)
    for case in found:
        [node, *others] = case.model.graph.node
        if (
            not others
            and not node.domain
            and "_expanded" not in case.name
            and node.op_type not in RANDOM
        ):
            by_operator[node.op_type].append(case)
    return dict(sorted(by_operator.items()))


def _array(value):
    return numpy_helper.to_array(value) if isinstance(value, onnx.TensorProto) else value


def _network(text):
    """Graph mode reads a cell's source, so that must be a file that stays."""
    path = Path(tempfile.mkdtemp(dir=_SCRATCH.name)) / "case.py"
    path.write_text(text)
    spec = importlib.util.spec_from_file_location(path.parent.name, path)
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module.Case()


def _attempt(case, fed):
    """The first `fed` inputs are passed, and the others are constants, as a model has them."""
    import mindspore as ms

    model, (inputs, expected) = onnx.ModelProto(), case.data_sets[0]
    model.CopyFrom(case.model)
    inputs, names = list(map(_array, inputs)), [one.name for one in model.graph.input]
    if not all(
        isinstance(one, (np.ndarray, np.generic)) for one in [*inputs, *map(_array, expected)]
    ):
        return "sequences and optionals are not converted"
    constants = zip(map(np.asarray, inputs[fed:]), names[fed:])
    model.graph.initializer.extend(numpy_helper.from_array(*pair) for pair in constants)
    outputs = [one.name for one in model.graph.output]
    simplify(program := build(model, Path(), OPERATORS, dict.fromkeys(names[:fed]), outputs))
    script = script_of(program, "Case")
    if script.unconverted:
        return script.unconverted[0].reason
    network = _network(text := script.text([]))
    weights = {
        name: ms.Parameter(ms.Tensor(value.array), name) for name, value in script.weights.items()
    }
    assert not weights or ms.load_param_into_net(network, weights, strict_load=True) == ([], []), (
        text
    )
    try:
        results = network(*(ms.Tensor(np.asarray(one)) for one in inputs[:fed]))
        results = results if isinstance(results, tuple) else [results]
        for result, wanted in zip(results, map(np.asarray, map(_array, expected))):
            assert (result.shape, result.asnumpy().dtype) == (wanted.shape, wanted.dtype), (
                result,
                wanted,
            )
            tolerance = 2e-3 if wanted.dtype == np.float16 else 1e-6
            np.testing.assert_allclose(
                result.asnumpy(), wanted, max(case.rtol, tolerance), tolerance
            )
    except Exception as error:
        raise AssertionError(f"{case.name}: {text[text.rindex('class ') :]}{error}") from error
    return ""


def refusal(case):
    """Why it is refused, or nothing if it passes. A wrong result raises an error.

    It is tried with all inputs passed, and with only the first. Neither may be wrong.
    """
    count = len(case.model.graph.input)
    reasons = [_attempt(case, fed) for fed in sorted({count, min(count, 1)})]
    return reasons[0] if all(reasons) else ""


def table(reasons):
    """`reasons` has a list for each operator."""
    lines = ["| Operator | Cases passed | Why the others are refused |", "|---|---|---|"]
    for name, own in reasons.items():
        causes = {"other types of element" if "tensors of" in one else one for one in own if one}
        if not all(own):
            lines.append(
                f"| `{name}` | {own.count('')} of {len(own)} | {'; '.join(sorted(causes))} |"
            )
    missing = ", ".join(f"`{name}`" for name, own in reasons.items() if all(own))
    return "\n".join(
        [
            *lines,
            "",
            f"That is {len(lines) - 2} operators. Every case of these is refused: {missing}.",
            "",
        ]
    )


if __name__ == "__main__":
    passing = 0
    for name in sys.argv[1:] or cases():
        found, faults = [], []
        for one in cases()[name]:
            try:
                found.append(refusal(one))
            except Exception as fault:  # noqa: BLE001 - all are listed
                faults.append(f"{one.name} {fault!r}")
        passing += "" in found
        if faults or "" not in found:
            print(
                f"{name}: {len(faults)} fail",
                *(one[:700] for one in faults[:2]),
                set(found),
                flush=True,
            )
    print(passing, "operators pass")
