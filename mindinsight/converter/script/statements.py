"""The lines of a `construct`: short expressions joined, variables named, and repeats as loops."""

from __future__ import annotations

import ast
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from mindinsight.converter.operators.call import THING, Step
from mindinsight.converter.program.values import Value
from mindinsight.converter.script.blocks import Block, Member, members_of
from mindinsight.converter.script.names import Names

_MOST_OPERATORS, _LONGEST_LOOP = 3, 40
_ENTRY = re.compile(r"self\.(\w+)\[(\d+)\]")
_ROLES = {"ScaledAttention": "context", "Softmax": "weights", "MatMul": "product"}


def construct(
    block: Block,
    arguments: Sequence[str],
    members: Mapping[Member, str],
    lengths: Mapping[str, int],
) -> list[str]:
    """`members` has the Python for each, and `lengths` those of the lists among them."""
    variables = _Variables(block, arguments)
    inlined = _inlined(block)
    pending: dict[Value, tuple[str, list[Value], str]] = {}
    lines, last = [], ""
    for step in block.body:
        reads: list[Value] = []
        hints = [members[one] for one in members_of(step)]

        def spelled(
            found: re.Match[str],
            step: Step = step,
            reads: list[Value] = reads,
            hints: list[str] = hints,
        ) -> str:
            thing = step.things[int(found[1])]
            if not isinstance(thing, Value):
                return members[thing]
            if thing not in pending:
                reads.append(thing)
                return variables.names[thing]
            code, inner, hint = pending.pop(thing)
            reads.extend(inner)
            hints.append(hint)
            return f"({code})"

        code = ast.unparse(ast.parse(THING.sub(spelled, step.code), mode="eval"))
        hint = next(filter(None, hints), "")
        if step in inlined:
            pending[step.outputs[0]] = code, reads, hint
            continue
        targets = variables.assign(step, reads, re.sub(r"^self\.|\[.*", "", hint))
        lines.append(f"{step.target.format(*targets)} = {(last := code)}")
    results = ", ".join(variables.names[value] for value in block.outputs)
    rolled = list(_rolled(lines, lengths, variables.fresh.new("layer")))
    if rolled and rolled[-1] == f"{results} = {last}":
        return [*rolled[:-1], f"return {last}"]
    return [*rolled, f"return {results}"]


def _inlined(block: Block) -> set[Step]:
    """A step that only the next one reads becomes part of that, while the line stays short."""
    reads = Counter([*block.outputs, *(value for step in block.body for value in step.reads)])
    inlined, size, calls = set(), 1, 0
    for step, following in zip(block.body, block.body[1:]):
        calls += len(members_of(step))
        is_private = step.target == "{}" and reads[step.outputs[0]] == 1
        called = (one for own in (step, following) for one in members_of(own))
        is_whole_call = any(isinstance(one, Block) for one in called) and not re.fullmatch(
            r"\w+\[[^(]*", step.code
        )
        is_short = (
            size < _MOST_OPERATORS
            and calls + len(members_of(following)) <= 2
            and len(step.code) + len(following.code) < 85
        )
        if (
            is_private
            and step.outputs[0] in following.reads
            and is_short
            and not is_whole_call
            and "unsupported(" not in step.code + following.code
        ):
            inlined.add(step)
            size += 1
        else:
            size, calls = 1, 0
    return inlined


class _Variables:
    """A result takes the name of an input that is no longer needed, as in `x = self.conv(x)`."""

    def __init__(self, block: Block, arguments: Sequence[str]) -> None:
        self.fresh = Names.of_variables()
        self.names = {value: self.fresh.new(name) for value, name in zip(block.inputs, arguments)}
        self._left = Counter(
            [*block.outputs, *(value for step in block.body for value in step.reads)]
        )
        self._kept = {name for name in self.names.values() if name not in ("x", "y", "z")}
        self._spare: list[str] = []

    def assign(self, step: Step, reads: list[Value], hint: str) -> list[str]:
        self._left.subtract(reads)
        ended = [self.names[one] for one in dict.fromkeys(reads) if not self._left[one]]
        ended = sorted(
            (name for name in ended if name not in self._kept), key=lambda name: name != "x"
        )
        role = _ROLES.get(step.node.type, "")
        for value in step.outputs:
            if not self._left[value]:
                self.names[value] = "_"
            elif ended:
                self.names[value] = ended.pop(0)
            else:
                self.names[value] = self._free(hint if len(step.outputs) == 1 else "", role)
        self._spare += ended
        return [self.names[value] for value in step.outputs]

    def _free(self, hint: str, role: str) -> str:
        used = set(self.names.values())
        if "x" not in used or "x" in self._spare:
            return self._reused("x")
        is_telling = re.search(
            r"(?i)^[qkv](_|$)|query|key|value|shortcut|downsample|embedding", hint
        )
        return self._reused(hint if is_telling else role or "y")

    def _reused(self, base: str) -> str:
        name = next((one for one in self._spare if re.fullmatch(rf"{base}(_\d+)?", one)), None)
        if name is None:
            return self.fresh.new(base)
        self._spare.remove(name)
        return name


def _rolled(lines: list[str], lengths: Mapping[str, int], entry: str) -> Iterator[str]:
    start = 0
    while start < len(lines):
        found = _ENTRY.search(lines[start])
        if found and found[2] == "0" and (count := lengths[found[1]]) > 1:
            expected = [
                lines[start].replace(found[0], f"self.{found[1]}[{n}]") for n in range(count)
            ]
            if lines[start : start + count] == expected:
                yield from (
                    f"for {entry} in self.{found[1]}:",
                    "    " + lines[start].replace(found[0], entry),
                )
                start += count
                continue
        size, count = max(_repeats(lines, start), key=lambda pair: pair[0] * (pair[1] - 1))
        if count > 2:
            yield f"for _ in range({count}):"
            yield from (f"    {line}" for line in lines[start : start + size])
            start += size * count
        else:
            yield lines[start]
            start += 1


def _repeats(lines: list[str], start: int) -> Iterator[tuple[int, int]]:
    """For each length of a group of lines, how often it comes in a row."""
    for size in range(1, min(_LONGEST_LOOP, len(lines) - start) + 1):
        count, group = 1, lines[start : start + size]
        while lines[start + size * count : start + size * (count + 1)] == group:
            count += 1
        yield size, count
