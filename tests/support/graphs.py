"""Graphs made with ONNX's own library: ordinary ones of any size, and broken ones."""

import random
from itertools import count

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

UNARY = ("Relu", "Tanh", "Sigmoid", "Neg", "Abs", "Exp", "Softplus", "Erf")


def node(kind, inputs, output, name=None, **attributes):
    """`inputs` are separated by spaces. By default a node is named as its output is."""
    name = output if name is None else name
    return helper.make_node(kind, inputs.split(), output.split(), name, **attributes)


def value(name, shape=(1, 8), dtype=TensorProto.FLOAT):
    return helper.make_tensor_value_info(name, dtype, shape)


def model(nodes, weights=None, inputs=None, outputs=None, **options):
    """By default it takes `x`, and gives its last node's output."""
    stored = [numpy_helper.from_array(np.asarray(v), name) for name, v in (weights or {}).items()]
    results = [helper.make_empty_tensor_value_info(name) for name in outputs or nodes[-1].output]
    graph = helper.make_graph(nodes, "g", inputs or [value("x")], results, stored)
    return helper.make_model(graph, **options)


def saved(path, *arguments, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    onnx.save(model(*arguments, **options), path)
    return path


def chain(kinds, source="x", prefix="n"):
    names = [source, *(f"{prefix}{place}" for place in range(len(kinds)))]
    return [node(kind, names[place], names[place + 1]) for place, kind in enumerate(kinds)]


def irregular(size, has_scopes=True, seed=0):
    """Residual blocks of random operators. No two are alike, so none is folded as a repeat."""
    chance, nodes, latest = random.Random(seed), [], "x"
    for block in count():
        scope = f"stage{block // 100}/layer{block // 10 % 10}/block{block % 10}/" * has_scopes
        length = min(chance.randint(6, 12), size - len(nodes) - 1)
        if length < 0:
            return nodes
        prefix = f"{scope}b{block}_"
        nodes += chain(chance.choices(UNARY, k=length), latest, prefix)
        nodes.append(node("Add", f"{latest} {nodes[-1].output[0]}", latest := f"{prefix}sum"))
    raise AssertionError


def deep(levels):
    """A node in each of many scopes, each within the last."""
    paths = ["s/" * (level + 1) + "n" for level in range(levels)]
    return [
        node("Relu", f"v{level - 1}" if level else "x", f"v{level}", path)
        for level, path in enumerate(paths)
    ]


def tangle(size, seed=0):
    """Each node takes two at random from all before it."""
    chance, names = random.Random(seed), ["x", *(f"n{place}" for place in range(size))]
    return [
        node("Add", " ".join(names[chance.randint(0, place)] for _ in "ab"), names[place + 1])
        for place in range(size)
    ]


def write_hard_cases(folder):
    cases = {
        "cycle": [node("Add", "x c", "a"), node("Relu", "a", "b"), node("Identity", "b", "c")],
        "self-loop": [node("Add", "x a", "a")],
        "dangling": [node("Add", "x nowhere", "a")],
        "nameless": [
            node("Relu", "x", "a", ""),
            node("", "a", "b", ""),
            node("Neg", "b", "c", "/"),
        ],
        "duplicates": [node("Relu", "x", "a", "same"), node("Neg", "a", "a", "same")],
        "markup": [node("<b>Op</b>", "x", "a", "<img src=x onerror=alert(1)>/\x1b[31m")],
        "deep": deep(1000),
        "tangle": tangle(3000),
    }
    for name, nodes in cases.items():
        saved(folder / f"{name}.onnx", nodes)
    whole = model(irregular(100)).SerializeToString()
    (folder / "cut-off.onnx").write_bytes(whole[: len(whole) // 2])
    return list(cases)
