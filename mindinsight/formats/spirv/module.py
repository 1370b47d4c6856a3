"""A module's bytes as instructions, and back."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from mindinsight.core.errors import FormatError
from mindinsight.core.text import decoded
from mindinsight.formats.spirv.grammar import grammar

MOST_BYTES, MOST_IDS = 64 << 20, 0x3FFFFF
_MAGIC, _HEADER_WORDS, _NEWEST = 0x07230203, 5, 0x10600


class Instruction(NamedTuple):
    """`name` is without `Op`. One that the grammar lacks is named by its number."""

    name: str
    operands: tuple[int, ...]
    result: int | None = None

    @staticmethod
    def of(name: str, *operands: int | str) -> Instruction:
        words = (
            word for one in operands for word in (_words(one) if isinstance(one, str) else [one])
        )
        return _instruction(grammar().opcodes[name], tuple(words))

    def text(self, start: int) -> tuple[str, int]:
        """The string at an operand, and the place of the next."""
        data = np.array(self.operands[start:], "<u4").tobytes().partition(b"\0")[0]
        return decoded(data), start + len(data) // 4 + 1


def _words(text: str) -> list[int]:
    data = text.encode()
    return list(np.frombuffer(data + bytes(4 - len(data) % 4), "<u4").tolist())


def _instruction(opcode: int, operands: tuple[int, ...]) -> Instruction:
    if (form := grammar().instructions.get(opcode)) is None:
        return Instruction(str(opcode), operands)
    if len(operands) < (needed := sum(kind[-1] not in "?*" for kind in form.operands)):
        raise FormatError(f"Op{form.name} has {len(operands)} operands, and needs {needed}")
    has_result = "IdResult" in form.operands[:2]
    return Instruction(
        form.name, operands, operands[form.operands.index("IdResult")] if has_result else None
    )


class Entry(NamedTuple):
    """`stage` is an execution model, such as `GLCompute`."""

    stage: str
    function: int
    name: str
    interface: tuple[int, ...]


@dataclass
class Module:
    version: int
    bound: int
    instructions: list[Instruction]

    def all(self, *names: str) -> Iterator[Instruction]:
        return (one for one in self.instructions if one.name in names)

    @cached_property
    def definitions(self) -> dict[int, Instruction]:
        return {one.result: one for one in self.instructions if one.result is not None}

    def definition(self, result: int, *names: str) -> Instruction:
        found = self.definitions.get(result)
        if found is None or (names and found.name not in names):
            raise FormatError(f"%{result} is {f'no Op{names[0]}' if found else 'never defined'}")
        return found

    @cached_property
    def entries(self) -> list[Entry]:
        entries = []
        for one in self.all("EntryPoint"):
            name, rest = one.text(2)
            stage = grammar().name("ExecutionModel", one.operands[0])
            entries.append(Entry(stage, one.operands[1], name, one.operands[rest:]))
        return entries

    def decorated(self, decoration: str) -> Iterator[tuple[int, ...]]:
        """Each target with the decoration's operands."""
        number = grammar().number("Decoration", decoration)
        return (
            (one.operands[0], *one.operands[2:])
            for one in self.all("Decorate")
            if one.operands[1] == number
        )

    def built_in(self, name: str) -> int | None:
        wanted = (grammar().number("BuiltIn", name),)
        return next((one[0] for one in self.decorated("BuiltIn") if one[1:] == wanted), None)

    def has(self, capability: str) -> bool:
        number = grammar().number("Capability", capability)
        return any(one.operands[0] == number for one in self.all("Capability"))


def read_module(data: bytes) -> Module:
    """Raises FormatError, with the cause as the end of a sentence."""
    if len(data) > MOST_BYTES:
        raise FormatError(f"it is larger than {MOST_BYTES >> 20} MiB")
    order = {_MAGIC.to_bytes(4, "little"): "<u4", _MAGIC.to_bytes(4, "big"): ">u4"}.get(data[:4])
    if order is None:
        raise FormatError("it does not begin as SPIR-V does" if data else "it is empty")
    if len(data) % 4 or len(data) < 4 * _HEADER_WORDS:
        raise FormatError(f"its {len(data):,} bytes are not a header and whole words")
    words = np.frombuffer(data, order).tolist()
    if not 0x10000 <= words[1] <= _NEWEST or words[1] & 0xFF:
        raise FormatError(
            f"its version {words[1] >> 16}.{words[1] >> 8 & 255} is not from 1.0 to 1.6"
        )
    if words[3] > MOST_IDS:
        raise FormatError(f"it claims {words[3]:,} ids, and the limit is {MOST_IDS:,}")
    return Module(words[1], words[3], list(_instructions(words)))


def _instructions(words: Sequence[int]) -> Iterator[Instruction]:
    place, defined = _HEADER_WORDS, set[int]()
    while place < len(words):
        count, opcode = divmod(words[place], 1 << 16)
        try:
            if not count or place + count > len(words):
                raise FormatError(
                    f"an instruction claims {count:,} words, of {len(words) - place:,} left"
                )
            yield (one := _instruction(opcode, tuple(words[place + 1 : place + count])))
            if one.result is not None and (one.result in defined or not 0 < one.result < words[3]):
                raise FormatError(f"the id {one.result} is defined twice, or is out of bounds")
        except FormatError as error:
            raise FormatError(f"at byte {4 * place:,}, {error}") from None
        defined.add(one.result or 0)
        place += count


def module_bytes(version: int, bound: int, instructions: Iterable[Instruction]) -> bytes:
    words = [_MAGIC, version, 0, bound, 0]
    for one in instructions:
        if len(one.operands) >= 0xFFFF:
            raise FormatError(f"Op{one.name} would be too long")
        opcode = int(one.name) if one.name.isdigit() else grammar().opcodes[one.name]
        words += [len(one.operands) + 1 << 16 | opcode, *one.operands]
    return np.array(words, "<u4").tobytes()
