"""Adding types, variables, functions and instructions to a module."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count

from mindinsight.core.errors import FormatError
from mindinsight.formats.spirv.grammar import grammar
from mindinsight.formats.spirv.module import MOST_IDS, Entry, Instruction, Module, module_bytes

_WITH_SUBGROUPS, _LISTING_ALL_GLOBALS = 0x10300, 0x10400
_BEFORE_TYPES = {
    *("Capability", "Extension", "ExtInstImport", "MemoryModel"),
    *("EntryPoint", "ExecutionMode", "ExecutionModeId"),
    *("String", "SourceExtension", "Source", "SourceContinued", "ModuleProcessed"),
    *("Name", "MemberName", "Decorate", "MemberDecorate", "DecorateId", "DecorateString"),
    *("MemberDecorateString", "DecorationGroup", "GroupDecorate", "GroupMemberDecorate"),
}


def named(kind: str, name: str) -> int:
    return grammar().number(kind, name)


class Editor:
    """The module is not changed. `result` gives a new one, with this entry point alone."""

    def __init__(self, module: Module, entry: Entry) -> None:
        self.module, self.entry, self._ids = module, entry, count(module.bound)
        self._needs: list[Instruction] = []
        self._decorations: list[Instruction] = []
        self._globals: list[Instruction] = []
        self._functions: list[Instruction] = []
        self._inserted: dict[int, list[Instruction]] = defaultdict(list)
        self._code = self._functions
        self._interface = dict.fromkeys(entry.interface)
        # A second declaration of a scalar, a vector or a function's type is invalid.
        kinds = module.all(
            "TypeVoid", "TypeBool", "TypeInt", "TypeFloat", "TypeVector", "TypeFunction"
        )
        self._known = {(one.name, *one.operands[1:]): one.operands[0] for one in kinds}
        self.void, self.bool, self.uint = (
            self.type("Void"),
            self.type("Bool"),
            self.type("Int", 32, 0),
        )

    def new_id(self) -> int:
        return next(self._ids)

    def require(self, capability: str, extension: str = "") -> None:
        wanted = [Instruction.of("Capability", named("Capability", capability))]
        wanted += [Instruction.of("Extension", extension)] * bool(extension)
        present = [*self.module.all("Capability", "Extension"), *self._needs]
        self._needs += [one for one in wanted if one not in present]

    def decorate(self, target: int, decoration: str, *operands: int) -> None:
        one = Instruction.of("Decorate", target, named("Decoration", decoration), *operands)
        if one not in self._decorations and (target, *operands) not in self.module.decorated(
            decoration
        ):
            self._decorations.append(one)

    def type(self, name: str, *operands: int) -> int:
        key = (f"Type{name}", *operands)
        if key not in self._known:
            self._known[key] = self.new_id()
            self._globals.append(Instruction.of(f"Type{name}", self._known[key], *operands))
        return self._known[key]

    def pointer(self, storage: str, kind: int) -> int:
        return self.type("Pointer", named("StorageClass", storage), kind)

    def constant(self, value: int | bool) -> int:
        if (key := (f"Constant {value}",)) not in self._known:
            self._known[key] = result = self.new_id()
            if isinstance(value, bool):
                self._globals.append(Instruction.of(f"Constant{value}", self.bool, result))
            else:
                self._globals.append(Instruction.of("Constant", self.uint, result, value))
        return self._known[key]

    def variable(self, storage: str, kind: int, *initial: int) -> int:
        pointer, result = self.pointer(storage, kind), self.new_id()
        self._globals.append(
            Instruction.of("Variable", pointer, result, named("StorageClass", storage), *initial)
        )
        if storage == "Input" or self.module.version >= _LISTING_ALL_GLOBALS:
            self._interface[result] = None
        return result

    def private(self) -> int:
        """A number of each invocation's own, which begins as 0."""
        return self.variable("Private", self.uint, self.constant(0))

    def words(self, descriptor_set: int, binding: int) -> int:
        """A buffer of numbers."""
        is_first = ("TypeRuntimeArray", self.uint) not in self._known
        block = self.type("Struct", array := self.type("RuntimeArray", self.uint))
        if is_first:
            self.decorate(array, "ArrayStride", 4)
            self.decorate(block, "Block")
            self._decorations.append(
                Instruction.of("MemberDecorate", block, 0, named("Decoration", "Offset"), 0)
            )
        self.decorate(
            buffer := self.variable("StorageBuffer", block), "DescriptorSet", descriptor_set
        )
        self.decorate(buffer, "Binding", binding)
        return buffer

    def built_in(self, name: str, kind: int) -> tuple[int, int]:
        """The variable and its type. The module's own may be signed where `kind` is not."""
        wanted = named("BuiltIn", name)
        own = [one[0] for one in self.module.decorated("BuiltIn") if one[1:] == (wanted,)]
        if variable := next((one for one in own if one in self._interface), None):
            pointer = self.module.definition(variable, "Variable").operands[0]
            return variable, self.module.definition(pointer, "TypePointer").operands[2]
        if (key := (f"BuiltIn {name}",)) not in self._known:
            self._known[key] = self.variable("Input", kind)
            self.decorate(self._known[key], "BuiltIn", wanted)
        return self._known[key], kind

    def do(self, name: str, *operands: int) -> None:
        self._code.append(Instruction.of(name, *operands))

    def get(self, name: str, kind: int, *operands: int) -> int:
        self.do(name, kind, result := self.new_id(), *operands)
        return result

    def number(self, name: str, *operands: int) -> int:
        return self.get(name, self.uint, *operands)

    def test(self, name: str, *operands: int) -> int:
        return self.get(name, self.bool, *operands)

    def call(self, function: int, *arguments: int) -> None:
        self.get("FunctionCall", self.void, function, *arguments)

    @contextmanager
    def before(self, place: int) -> Iterator[None]:
        """Code goes before one of the module's instructions. It must not branch."""
        self._code = self._inserted[place]
        yield
        self._code = self._functions

    @contextmanager
    def function(self, result: int, parameters: int = 0) -> Iterator[list[int]]:
        """It takes numbers, and gives nothing."""
        self.do(
            "Function",
            self.void,
            result,
            0,
            self.type("Function", self.void, *[self.uint] * parameters),
        )
        given = [self.number("FunctionParameter") for _ in range(parameters)]
        self.do("Label", self.new_id())
        yield given
        self.do("Return")
        self.do("FunctionEnd")

    @contextmanager
    def when(self, condition: int) -> Iterator[None]:
        then, after = self.new_id(), self.new_id()
        self.do("SelectionMerge", after, 0)
        self.do("BranchConditional", condition, then, after)
        self.do("Label", then)
        yield
        self.do("Branch", after)
        self.do("Label", after)

    def result(self) -> bytes:
        old = self.module.instructions
        names = [one.name for one in old]
        stage = named("ExecutionModel", self.entry.stage)
        entry = Instruction.of(
            "EntryPoint", stage, self.entry.function, self.entry.name, *self._interface
        )
        inserted = defaultdict(list, {place: list(code) for place, code in self._inserted.items()})
        after_capabilities = next(n for n, name in enumerate(names) if name != "Capability")
        inserted[after_capabilities] += sorted(self._needs, key=lambda one: one.name)
        inserted[names.index("EntryPoint")].append(entry)
        inserted[next(n for n, name in enumerate(names) if name not in _BEFORE_TYPES)] += (
            self._decorations
        )
        inserted[names.index("Function")] += self._globals
        new = [
            one
            for place, own in enumerate(old)
            for one in (*inserted.get(place, ()), *[own] * self._keeps(own))
        ]
        if (bound := self.new_id()) > MOST_IDS:
            raise FormatError("it would have too many ids")
        return module_bytes(
            max(self.module.version, _WITH_SUBGROUPS), bound, [*new, *self._functions]
        )

    def _keeps(self, one: Instruction) -> bool:
        is_mode = one.name.startswith("ExecutionMode")
        return one.operands[0] == self.entry.function if is_mode else one.name != "EntryPoint"
