"""The rewriting of methods and attributes, whose owner's type the source may not tell."""

# LibCST finds a visitor's methods by the names of its node classes.
# ruff: noqa: N802

from __future__ import annotations

import libcst as cst
import libcst.matchers as m

from mindinsight.converter.source.filling import filled
from mindinsight.converter.source.forms import Binding, Form, MismatchError, code
from mindinsight.converter.source.kinds import Kind, Kinds, is_distinctive
from mindinsight.converter.source.names import Names, is_torch
from mindinsight.converter.source.references import NameRewriter
from mindinsight.converter.source.rules import FILLS, LAYER_METHODS, LAYERS, METHODS, advice, layers

_SUPER = m.Call(m.Name("super"))
_DIM = m.Arg(keyword=m.Name("dim"))
_OVERWRITE = Form("target, value", "overwrite(target, value)")
_OF_FLOATS = set("efg%")
_PLAIN_METHODS = {name for one in (str, list, dict, set) for name in dir(one)}


class Rewriter(NameRewriter):
    def __init__(self, names: Names) -> None:
        super().__init__(names)
        self._kinds = Kinds(names)

    def leave_ClassDef(
        self, original_node: cst.ClassDef, updated_node: cst.ClassDef
    ) -> cst.ClassDef:
        is_first = not any(one.advice == advice.MODE for one in self.remarks)
        if is_first and self._kinds.is_network(original_node):
            self.note(original_node, original_node.name.value, advice.MODE)
        return updated_node

    def leave_FunctionDef(
        self, original_node: cst.FunctionDef, updated_node: cst.FunctionDef
    ) -> cst.FunctionDef:
        name, block = original_node.name.value, self.names.parent(original_node)
        owner = block and self.names.parent(block)
        if name not in layers.RENAMED_METHODS or not (owner and self._kinds.is_network(owner)):
            return updated_node
        if self._kinds.has_foreign_base(owner):
            self.note(original_node, name, advice.FOREIGN_BASE)
        self.converted += 1
        return updated_node.with_changes(name=cst.Name(layers.RENAMED_METHODS[name]))

    def leave_Call(self, original_node: cst.Call, updated_node: cst.Call) -> cst.BaseExpression:
        if (path := self.names.path(original_node.func)) and is_torch(path):
            return self.function_call(path, original_node, updated_node)
        if not isinstance(method := original_node.func, cst.Attribute):
            return updated_node
        result = self._method_call(method, original_node, updated_node)
        self.converted += result is not updated_node and code(result) != code(updated_node)
        return result

    def _method_call(
        self, method: cst.Attribute, original: cst.Call, call: cst.Call
    ) -> cst.BaseExpression:
        name, kind = method.attr.value, self._receiver_kind(method)
        if self.is_dropped(original) and self._kinds.layer_types(method) <= LAYERS.keys():
            self.refuse(original, name, advice.DROPPED)
        is_own = name in self._kinds.own_methods - {"train"} or self._kinds.is_own_attribute(name)
        is_replaced = not isinstance(call.func, cst.Attribute)
        if kind is Kind.PLAIN or is_replaced or (is_own and kind is not Kind.TENSOR):
            return call
        is_of_tensors = name in FILLS or name.removesuffix("_") in METHODS
        is_layer = kind is Kind.LAYER or (kind is Kind.UNKNOWN and not is_of_tensors)
        label = f"{'Module' if is_layer else 'Tensor'}.{name}"
        try:
            if is_layer and name in LAYER_METHODS:
                return self._layer_call(name, kind, original, call)
            if is_of_tensors and not is_layer:
                return self._tensor_call(name, kind, original, call)
        except MismatchError as mismatch:
            if kind is not Kind.UNKNOWN or name not in _PLAIN_METHODS:
                self.refuse(original, label, advice.about(label, str(mismatch)))
            return call
        self._refuse_unknown(name, kind, original)
        return call

    def _receiver_kind(self, method: cst.Attribute) -> Kind:
        if m.matches(method.value, _SUPER):
            is_within_network = any(map(self._kinds.is_network, self.names.ancestors(method)))
            return Kind.LAYER if is_within_network else Kind.PLAIN
        kind = self._kinds.of(method.value)
        return Kind.TENSOR if kind is Kind.PAIR else kind

    def _refuse_unknown(self, name: str, kind: Kind, call: cst.Call) -> None:
        is_likely = _is_in_place(name) or any(m.matches(one, _DIM) for one in call.args)
        is_tensor = kind is Kind.TENSOR or (kind is Kind.UNKNOWN and is_likely)
        if name in advice.METHODS:
            self.refuse(call, name, advice.METHODS[name])
        elif kind is Kind.LAYER and name in ("half", "float", "double", "bfloat16"):
            self.refuse(call, f"Module.{name}", advice.PRECISION)
        elif is_tensor and name not in _PLAIN_METHODS:
            self.refuse(call, f"Tensor.{name}", advice.UNCHECKED)

    def _layer_call(
        self, name: str, kind: Kind, original: cst.Call, call: cst.Call
    ) -> cst.BaseExpression:
        label = f"Module.{name}"
        result = self.applied(LAYER_METHODS[name], label, original, call, _receiver(call))
        if kind is Kind.UNKNOWN and name in ("train", "children", "modules"):
            self.note(original, label, advice.ASSUMED_LAYER)
        return result

    def _tensor_call(
        self, name: str, kind: Kind, original: cst.Call, call: cst.Call
    ) -> cst.BaseExpression:
        label, pure, receiver = f"Tensor.{name}", name.removesuffix("_"), _receiver(call)
        if name in FILLS:
            return self.applied(FILLS[name], label, original, call, receiver)
        is_sure = kind is Kind.TENSOR or is_distinctive(pure) or pure != name or name == "to"
        is_sure |= any(m.matches(one, _DIM) for one in call.args)
        is_text = any(isinstance(one.value, cst.BaseString) for one in call.args)
        if not is_sure and (is_text or self.is_dropped(original)):
            return call  # As in `names.sort()`, `seen.add(x)` and `line.split(",")`.
        result = self.applied(METHODS[pure], label, original, call, receiver)
        if not is_sure and code(result) != code(call) and not self._kinds.is_in_forward(original):
            self.note(original, label, advice.ASSUMED)
        target = _receiver(original)
        is_temporary = isinstance(target, (cst.Call, cst.BinaryOperation))
        if pure == name or (is_temporary and not self.is_dropped(original)):
            return result
        if pure in advice.RESHAPING or m.findall(target, m.Call()):
            raise MismatchError("the change cannot be made in place")
        given = {"target": cst.Arg(receiver.deep_clone()), "value": cst.Arg(result)}
        return filled(_OVERWRITE, Binding(given), self.preamble.name)

    def leave_Attribute(
        self, original_node: cst.Attribute, updated_node: cst.Attribute
    ) -> cst.BaseExpression:
        if path := self.names.path(original_node):
            return (
                self.reference(path, original_node, updated_node)
                if is_torch(path)
                else updated_node
            )
        name, owner = original_node.attr.value, original_node.value
        kind = self._kinds.of(owner)
        if name == "forward" and (kind is not Kind.PLAIN or m.matches(owner, _SUPER)):
            is_ours = self._kinds.has_networks or "forward" not in self._kinds.own_methods
            return updated_node.with_changes(attr=cst.Name("construct" if is_ours else name))
        if name in layers.RENAMED_ATTRIBUTES and kind is not Kind.PLAIN:
            return self._layer_attribute(original_node, updated_node)
        if kind is Kind.PAIR and name in ("values", "indices"):
            return self._around(f"owner[{int(name == 'indices')}]", updated_node)
        may_be_data = name == "data" and kind in (Kind.TENSOR, Kind.UNKNOWN)
        if may_be_data and self._kinds.of(original_node) is Kind.TENSOR:
            return self._data(original_node, updated_node)
        if name in advice.ATTRIBUTES and kind is Kind.TENSOR:
            self.refuse(original_node, f"Tensor.{name}", advice.ATTRIBUTES[name])
        return updated_node

    def leave_FormattedStringExpression(
        self,
        original_node: cst.FormattedStringExpression,
        updated_node: cst.FormattedStringExpression,
    ) -> cst.FormattedStringExpression:
        """MindSpore's tensors take no format, such as `.4f`."""
        ending = "".join(map(code, original_node.format_spec or ()))[-1:]
        if ending not in _OF_FLOATS or self._kinds.of(original_node.expression) is not Kind.TENSOR:
            return updated_node
        self.converted += 1
        number = cst.Call(cst.Name("float"), [cst.Arg(updated_node.expression)])
        return updated_node.with_changes(expression=number)

    def _data(self, original: cst.Attribute, updated: cst.Attribute) -> cst.BaseExpression:
        """To write to `.data` is to write to the tensor, and to read it is to detach it."""
        ancestors = self.names.ancestors(original)
        user = next(one for one in ancestors if not isinstance(one, cst.Subscript))
        is_target = isinstance(user, cst.AugAssign) and user.value is not original
        if is_target or isinstance(user, cst.AssignTarget):
            is_whole = user is self.names.parent(original)
            return self._around("owner[...]" if is_whole else "owner", updated)
        is_written = isinstance(user, cst.Attribute) and _is_in_place(user.attr.value)
        if isinstance(user, cst.Arg) and isinstance(call := self.names.parent(user), cst.Call):
            is_written = _is_in_place(self.names.path(call.func) or "")
        return self._around("owner" if is_written else "ops.stop_gradient(owner)", updated)

    def _layer_attribute(
        self, original: cst.Attribute, updated: cst.Attribute
    ) -> cst.BaseExpression:
        name, renamed = original.attr.value, layers.RENAMED_ATTRIBUTES[original.attr.value]
        if m.matches(original.value, m.Name("self")):
            return updated
        types = self._kinds.layer_types(original.value)
        found = {renamed.get((one or "").rpartition(".")[2], name) for one in types}
        if None not in types and len(found) == 1:
            return self._around(f"owner.{found.pop()}", updated) if found != {name} else updated
        if isinstance(self.names.parent(original), (cst.AssignTarget, cst.AugAssign)):
            self.note(original, f"Module.{name}", advice.renamed(renamed))
            return updated
        choices = ", ".join(map(repr, [name, *dict.fromkeys(renamed.values())]))
        return self._around(f"first_attribute(owner, {choices})", updated)

    def _around(self, template: str, attribute: cst.Attribute) -> cst.BaseExpression:
        self.converted += 1
        binding = Binding({"owner": cst.Arg(attribute.value)})
        like = cst.Call(attribute.value, lpar=attribute.lpar, rpar=attribute.rpar)
        return filled(Form("owner", template), binding, self.preamble.name, like)


def _is_in_place(name: str) -> bool:
    return name.endswith("_") and not name.endswith("__")


def _receiver(call: cst.Call) -> cst.BaseExpression:
    return cst.ensure_type(call.func, cst.Attribute).value
