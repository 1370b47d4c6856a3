"""What a rewriting gathers on its way: remarks, and the imports and helpers that it needs."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass
from typing import cast

import libcst as cst

from mindinsight.converter.source.filling import Renamer, filled
from mindinsight.converter.source.forms import Binding, Form
from mindinsight.converter.source.rules.helpers import HELPERS

_IMPORTS = {
    "ms": "import mindspore",
    "nn": "from mindspore import nn",
    "ops": "from mindspore import ops",
    "initializer": "from mindspore.common import initializer",
}


@dataclass(frozen=True, order=True)
class Remark:
    """Something that was not converted, or that was but of which the user should know."""

    line: int
    """In the source."""
    name: str
    advice: str
    is_converted: bool


class Preamble:
    """The imports and functions at the top of the script, under names that are not `taken`."""

    def __init__(self, taken: Collection[str]) -> None:
        self._taken = taken
        self._modules: set[str] = set()
        self._functions: dict[str, cst.BaseStatement | None] = {}

    def name(self, wanted: str) -> str:
        """The script's name for a module or a helper, which the script then has."""
        if wanted in _IMPORTS:
            self._modules.add(wanted)
        elif wanted in HELPERS:
            self._define(wanted, HELPERS[wanted])
        elif wanted not in self._functions:
            return wanted
        return self._free(wanted)

    def expression(self, template: str) -> cst.BaseExpression:
        return filled(Form("", template), Binding(), self.name)

    def stand_in(self, path: str, form: Form) -> str | None:
        """A function that takes PyTorch's arguments, for where the call itself is out of sight."""
        if (signature := form.open_signature()) is None:
            return None
        name, result = f"torch_{path.rpartition('.')[2]}", form.template.replace("?", "")
        self._define(
            name,
            f'def {name}({signature}):\n    """Takes the arguments of {path}."""\n'
            f"    return {result}\n",
        )
        return self._free(name)

    def imports(self) -> list[cst.BaseStatement]:
        lines = []
        for wanted, line in _IMPORTS.items():
            if wanted in self._modules:
                name = self._free(wanted)
                lines.append(line if line.endswith(f" {name}") else f"{line} as {name}")
        text = "\n".join(lines).replace("import nn\nfrom mindspore import ", "import nn, ")
        return [cst.parse_statement(line) for line in text.splitlines()]

    def functions(self) -> list[cst.BaseStatement]:
        gap = [cst.EmptyLine(), cst.EmptyLine()]
        return [one.with_changes(leading_lines=gap) for one in self._functions.values() if one]

    def _define(self, name: str, text: str) -> None:
        if name not in self._functions:
            self._functions[name] = None  # Its own name is among those that are renamed.
            renamed = cst.parse_statement(text).visit(Renamer(self.name))
            self._functions[name] = cast(cst.BaseStatement, renamed)

    def _free(self, name: str) -> str:
        while name in self._taken:
            name += "_"
        return name
