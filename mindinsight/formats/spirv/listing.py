"""A module as text: the source that it carries, or its disassembly."""

from __future__ import annotations

import struct
from collections.abc import Iterator
from dataclasses import dataclass, field

from mindinsight.formats.spirv.grammar import Form, grammar
from mindinsight.formats.spirv.module import Instruction, Module

_DEBUG_INFO = "NonSemantic.Shader.DebugInfo."
"""A version follows, from 100. Later ones only add instructions."""
_SOURCE, _SOURCE_CONTINUED, _LINE, _NO_LINE = 35, 102, 103, 104
_LONGEST_STRING = 120


@dataclass
class Sources:
    """`texts` are by file name. `lines` has the file and the line for an instruction's place."""

    texts: dict[str, str] = field(default_factory=dict)
    lines: dict[int, tuple[str, int]] = field(default_factory=dict)


def sources_of(module: Module) -> Sources:
    """From `OpLine` and `OpSource`, or from the newer debug information."""
    strings = {one.result: one.text(1)[0] for one in module.all("String")}
    debug = {
        one.result for one in module.all("ExtInstImport") if one.text(1)[0].startswith(_DEBUG_INFO)
    }
    numbers = {one.result: one.operands[2] for one in module.all("Constant")}
    found, file = Sources(), ""
    line: tuple[str, int] | None = None
    for place, one in enumerate(module.instructions):
        kind = one.operands[3] if one.name == "ExtInst" and one.operands[2] in debug else None
        first, second, *_ = *one.operands[4:], 0, 0
        if one.name == "Source" and len(one.operands) > 3:
            file = strings.get(one.operands[2], "")
            found.texts[file] = one.text(3)[0]
        elif kind == _SOURCE:
            strings[one.result] = file = strings.get(first, "")
            found.texts[file] = strings.get(second) or found.texts.get(file, "")
        elif one.name == "SourceContinued" or kind == _SOURCE_CONTINUED:
            found.texts[file] = found.texts.get(file, "") + (
                strings.get(first, "") if kind else one.text(0)[0]
            )
        elif one.name == "Line":
            line = strings.get(one.operands[0], ""), one.operands[1]
        elif kind == _LINE:
            line = strings.get(first, ""), numbers.get(second, 0)
        elif one.name in ("NoLine", "FunctionEnd") or kind == _NO_LINE:
            line = None
        elif line:  # Compilers leave a branch that begins a block under the line before it.
            found.lines[place] = line
    # For SPIR-V 1.0, glslang puts its options before the text, and then counts from 1 again.
    found.texts = {
        name: text.partition("#line 1\n")[2] if text.startswith("// OpModuleProcessed") else text
        for name, text in found.texts.items()
        if text
    }
    return found


class Disassembler:
    """As `spirv-dis --raw-id` writes it, but for long strings and extended instructions' names."""

    def __init__(self, module: Module) -> None:
        self._module = module

    def line(self, one: Instruction) -> str:
        form = grammar().instructions.get(grammar().opcodes.get(one.name, -1))
        words = list(self._operands(one, list(form.operands if form else ())))
        return " ".join([*[f"%{one.result} ="] * bool(one.result), f"Op{one.name}", *words])

    def _operands(self, one: Instruction, kinds: list[str]) -> Iterator[str]:
        place = 0
        while place < len(one.operands):
            kind = kinds[0] if kinds and kinds[0].endswith("*") else kinds.pop(0) if kinds else ""
            kind, word, place = kind.rstrip("?*"), one.operands[place], place + 1
            if kind == "LiteralString":
                text, place = one.text(place - 1)
                first = text.partition("\n")[0][:_LONGEST_STRING]
                yield f'"{first}{"…" * (first != text)}"'
            elif kind.startswith("Pair"):
                first, second = (
                    "IdRef" if is_id else ""
                    for is_id in (kind[4:6] == "Id", kind.endswith("IdRef"))
                )
                kinds[:0], place = [first, second], place - 1
            elif kind == "LiteralContextDependentNumber":
                yield self._number(one)
                return
            elif forms := _enumerants(kind, word):
                kinds[:0] = [parameter for form in forms for parameter in form.operands]
                yield "|".join(form.name for form in forms)
            elif kind != "IdResult":
                yield f"%{word}" if kind.startswith("Id") else str(word)

    def _number(self, one: Instruction) -> str:
        kind, data = (
            self._module.definitions.get(one.operands[0]),
            struct.pack(f"<{len(one.operands) - 2}I", *one.operands[2:]),
        )
        if (
            kind
            and kind.name == "TypeFloat"
            and (code := {16: "e", 32: "f", 64: "d"}.get(kind.operands[1]))
        ):
            return format(struct.unpack_from(f"<{code}", data.ljust(8, b"\0"))[0], ".9g")
        return str(
            int.from_bytes(data[:8], "little", signed=bool(kind and kind.operands[2:3] == (1,)))
        )


def _enumerants(kind: str, word: int) -> list[Form]:
    if flags := grammar().flags.get(kind):
        return [form for bit, form in flags.items() if bit & word or bit == word]
    return list(filter(None, [grammar().values.get(kind, {}).get(word)]))
