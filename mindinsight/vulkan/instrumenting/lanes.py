"""What a shader can learn of its subgroup, and adding to the layer's buffer."""

from __future__ import annotations

from dataclasses import dataclass
from functools import reduce

from mindinsight.vulkan.instrumenting.editor import Editor, named

RAY_STAGES = (
    "RayGenerationKHR",
    "IntersectionKHR",
    "AnyHitKHR",
    "ClosestHitKHR",
    "MissKHR",
    "CallableKHR",
)
_VOLATILE_ACCESS, _RELAXED = 1, 0


@dataclass(frozen=True)
class Target:
    """What a shader is instrumented for. Our two buffers are the bindings 0 and 1 of the set.

    A stage for which a device promises no subgroup operations may still have the older ballot.
    """

    descriptor_set: int
    widest_subgroup: int = 128
    has_old_ballot_only: bool = False


class Lanes:
    def __init__(self, editor: Editor, target: Target) -> None:
        self._editor, self._target = editor, target
        self._mask = editor.type("Vector", editor.uint, 4)
        self._has_memory_model = editor.module.has("VulkanMemoryModel")
        self._scope = editor.constant(
            named("Scope", "QueueFamily" if self._has_memory_model else "Device")
        )
        if target.has_old_ballot_only:
            editor.require("SubgroupBallotKHR", "SPV_KHR_shader_ballot")
        else:
            editor.require("GroupNonUniformBallot")

    def built_in(self, name: str, kind: int) -> int:
        editor = self._editor
        variable, own = editor.built_in(name, kind)
        access: list[int] = []
        if name.startswith("Subgroup") and editor.entry.stage == "Fragment":
            editor.decorate(variable, "Flat")
        # A ray's invocation may move to another subgroup whenever it traces or calls.
        if name.startswith("Subgroup") and editor.entry.stage in RAY_STAGES:
            if self._has_memory_model:
                access.append(_VOLATILE_ACCESS)
            else:
                editor.decorate(variable, "Volatile")
        value = editor.get("Load", own, variable, *access)
        return value if own == kind else editor.get("Bitcast", kind, value)

    def survey(self) -> tuple[int, int]:
        """How many lanes are active, and whether this is the first of them.

        A fragment's helpers are not active: they only make derivatives, and cannot write.
        """
        editor, is_real = self._editor, self._is_real()
        if self._target.has_old_ballot_only:
            ballot = editor.get("SubgroupBallotKHR", self._mask, is_real)
        else:
            ballot = editor.get("GroupNonUniformBallot", self._mask, self._subgroup, is_real)
        earlier = editor.get(
            "BitwiseAnd", self._mask, ballot, self.built_in("SubgroupLtMask", self._mask)
        )
        places = range(-(-self._target.widest_subgroup // 32))
        counts = (
            editor.number("BitCount", editor.number("CompositeExtract", ballot, n)) for n in places
        )
        active = reduce(lambda a, b: editor.number("IAdd", a, b), counts)
        before = reduce(
            lambda a, b: editor.number("BitwiseOr", a, b),
            (editor.number("CompositeExtract", earlier, n) for n in places),
        )
        return active, editor.test(
            "LogicalAnd", is_real, editor.test("IEqual", before, editor.constant(0))
        )

    def of_first(self, value: int) -> int:
        """The first active lane's."""
        if self._target.has_old_ballot_only:
            return self._editor.number("SubgroupFirstInvocationKHR", value)
        return self._editor.number("GroupNonUniformBroadcastFirst", self._subgroup, value)

    def word(self, buffer: int, place: int) -> int:
        editor = self._editor
        return editor.get(
            "AccessChain",
            editor.pointer("StorageBuffer", editor.uint),
            buffer,
            editor.constant(0),
            place,
        )

    def atomic(self, name: str, buffer: int, place: int, value: int) -> int:
        """Gives what the word was before."""
        return self._editor.number(
            f"Atomic{name}",
            self.word(buffer, place),
            self._scope,
            self._editor.constant(_RELAXED),
            value,
        )

    @property
    def _subgroup(self) -> int:
        return self._editor.constant(named("Scope", "Subgroup"))

    def _is_real(self) -> int:
        editor = self._editor
        if editor.entry.stage != "Fragment":
            return editor.constant(True)
        if editor.module.has("DemoteToHelperInvocation"):
            editor.require("DemoteToHelperInvocation", "SPV_EXT_demote_to_helper_invocation")
            return editor.test("LogicalNot", editor.test("IsHelperInvocationEXT"))
        return editor.test("LogicalNot", self.built_in("HelperInvocation", editor.bool))
