"""Names and operands of SPIR-V's instructions. `build/spirv_grammar.py` makes the table."""

from __future__ import annotations

import json
from functools import cache
from pathlib import Path
from typing import NamedTuple


class Form(NamedTuple):
    """An instruction or an enumerant. A kind of operand may end in `?` or `*`."""

    name: str
    operands: tuple[str, ...]


class Grammar(NamedTuple):
    instructions: dict[int, Form]
    opcodes: dict[str, int]
    values: dict[str, dict[int, Form]]
    flags: dict[str, dict[int, Form]]

    def number(self, kind: str, name: str) -> int:
        return next(number for number, form in self.values[kind].items() if form.name == name)

    def name(self, kind: str, number: int) -> str:
        return self.values[kind].get(number, Form(str(number), ())).name


def _forms(table: dict[str, str]) -> dict[int, Form]:
    return {int(n): Form(text.split()[0], tuple(text.split()[1:])) for n, text in table.items()}


@cache
def grammar() -> Grammar:
    table = json.loads(Path(__file__).with_suffix(".json").read_bytes())
    instructions = _forms(table["instructions"])
    enums = (
        {kind: _forms(one) for kind, one in table[key].items()} for key in ("ValueEnum", "BitEnum")
    )
    return Grammar(instructions, {form.name: n for n, form in instructions.items()}, *enums)
