"""A program as the text of a script, with the weights that go with it."""

from __future__ import annotations

import ast
from collections.abc import Sequence
from dataclasses import dataclass

import black

from mindinsight.converter.program.scopes import find_blocks
from mindinsight.converter.program.values import Program, Value, is_static
from mindinsight.converter.script.blocks import arrange
from mindinsight.converter.script.classes import Plan
from mindinsight.converter.script.names import helpers, identifier
from mindinsight.converter.script.steps import Unconverted, translate

_STYLE = black.Mode(line_length=100)


@dataclass
class Script:
    plan: Plan
    unconverted: list[Unconverted]
    weights: dict[str, Value]

    def text(self, checkpoints: Sequence[str]) -> str:
        """The names of the checkpoints must be ones that we made."""
        root, classes = self.plan.root, "\n\n".join(self.plan.source())
        own = [source for name, source in helpers().items() if name in _names(classes)]
        used = _names(body := "\n\n".join([*own, classes]))
        usage = [f"network = {self.plan.name}()"]
        usage += [f"mindspore.load_checkpoint({name!r}, network)" for name in checkpoints[:2]]
        usage += ["..."] * bool(checkpoints[2:])
        head = [
            f'"""{self.plan.name}, converted to MindSpore by MindConverter.',
            "",
            *(f"    {line}".replace("'", '"') for line in usage),
            "",
            *(f"Input {place}: {described(value)}" for place, value in enumerate(root.inputs, 1)),
            '"""',
            *["import math", ""] * ("math" in used),
            *["import mindspore as ms"] * ("ms" in used),
            f"from mindspore import nn{', ops' * ('ops' in used)}",
        ]
        return black.format_str("\n".join([*head, body]), mode=_STYLE)


def script_of(program: Program, name: str) -> Script:
    if not any(node.scope for node in program.nodes):
        find_blocks(program.nodes, list(program.outputs.values()))
    translation = translate(program)
    plan = Plan(
        arrange(translation.steps, program.inputs, translation.outputs), name, program.classes
    )
    return Script(plan, translation.unconverted, plan.weights()[0])


def described(value: Value) -> str:
    sizes = [str(size) if is_static(size) else "any" for size in value.shape or ()]
    return f"{identifier(value.name, 'input')}, {value.dtype} ({', '.join(sizes)})"


def _names(source: str) -> set[str]:
    return {node.id for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Name)}
