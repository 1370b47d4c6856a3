"""Telling tensors and layers from other values, as far as the source shows it."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable
from enum import Enum, auto

import libcst as cst
import libcst.matchers as m

from mindinsight.converter.source.names import Names, is_torch
from mindinsight.converter.source.rules import FILLS, LAYERS, METHODS

MODULE = "torch.nn.Module"
_FORWARD = m.FunctionDef(m.Name("forward"))
_PARAMETERS = m.Call(m.Attribute(attr=m.Name("parameters")), args=[])
_PLAIN = (cst.BaseString, cst.BaseNumber, cst.BaseList, cst.BaseDict, cst.BaseSet, cst.Tuple)
_PLAIN_MAKERS = {"str", "list", "dict", "set", "tuple", "open", "int", "float", "len", "sorted"}
_PLAIN_PACKAGES = {"numpy", "pandas", "scipy", "os", "re", "math", "json", "pathlib", "PIL"}
_TO_PLAIN = {"numpy", "tolist", "item", "size", "dim", "numel", "shape", "ndim"}
_SETTINGS = {"args", "cfg", "config", "hparams"}
_TO_PAIR = {"max", "min", "sort", "topk"}
_TENSOR_ATTRIBUTES = {"weight", "bias", "data", "T", "mT"}


class Kind(Enum):
    TENSOR = auto()
    PAIR = auto()
    """Values and their indices."""
    LAYER = auto()
    PLAIN = auto()
    """Nothing of PyTorch's."""
    UNKNOWN = auto()


class Kinds:
    def __init__(self, names: Names) -> None:
        self._names = names
        self._kinds: dict[cst.CSTNode, Kind | None] = {}
        self._attributes: dict[str, list[cst.BaseExpression]] = defaultdict(list)
        self.own_methods: set[str] = set()
        self.has_networks = False
        for node in names.nodes:
            if isinstance(node, cst.ClassDef):
                self.has_networks |= self.is_network(node)
                methods = (one for one in node.body.body if isinstance(one, cst.FunctionDef))
                self.own_methods |= {one.name.value for one in methods}
            elif isinstance(node, cst.AssignTarget) and isinstance(node.target, cst.Attribute):
                value = cst.ensure_type(names.parent(node), cst.Assign).value
                self._attributes[node.target.attr.value].append(value)

    def is_network(self, definition: cst.CSTNode) -> bool:
        """Whether it is a class that derives from one of PyTorch's layers."""
        bases = [one.value for one in getattr(definition, "bases", ())]
        is_known = any(self._is_layer_class(base, definition) for base in bases)
        return is_known or self.has_foreign_base(definition)

    def has_foreign_base(self, definition: cst.CSTNode) -> bool:
        """Whether it has a `forward` and a base from another file, which is then likely a layer."""
        if not isinstance(definition, cst.ClassDef):
            return False
        paths = filter(None, (self._names.path(one.value) for one in definition.bases))
        is_foreign = any(path.partition(".")[0] not in ("abc", "torch") for path in paths)
        return is_foreign and any(m.matches(one, _FORWARD) for one in definition.body.body)

    def is_in_forward(self, node: cst.CSTNode) -> bool:
        return any(m.matches(one, _FORWARD) for one in self._names.ancestors(node))

    def is_own_attribute(self, name: str) -> bool:
        return name in self._attributes

    def of(self, node: cst.CSTNode) -> Kind:
        return self._of(node) or Kind.UNKNOWN

    def layer_types(self, node: cst.BaseExpression) -> set[str | None]:
        """The classes of PyTorch that it may be an instance of. None stands for any other."""
        for ancestor in (path := [node, *self._names.ancestors(node)]):
            if isinstance(ancestor, cst.If) and ancestor.body in path:
                test = m.Call(
                    m.Name("isinstance"), [m.Arg(m.MatchIfTrue(node.deep_equals)), m.Arg()]
                )
                checks = [cst.ensure_type(one, cst.Call) for one in m.findall(ancestor.test, test)]
                if classes := [one for check in checks for one in _members(check.args[1].value)]:
                    return set(map(self._names.path, classes))
        values: list[cst.BaseExpression | None] = []
        if isinstance(node, cst.Attribute):
            values += self._attributes.get(node.attr.value, [])
        elif isinstance(node, cst.Name):
            values += map(self._assigned, self._names.bindings(node))
        made = (self._names.path(one.func) if isinstance(one, cst.Call) else None for one in values)
        return set(made) or {None}

    def _of(self, node: cst.CSTNode) -> Kind | None:
        """None while the node is being worked out, as `x` is in `x = x.t()`."""
        if node not in self._kinds:
            self._kinds[node] = None
            self._kinds[node] = self._inferred(node)
        return self._kinds[node]

    def _inferred(self, node: cst.CSTNode) -> Kind | None:
        if isinstance(node, _PLAIN) or (isinstance(node, cst.Name) and node.value in _SETTINGS):
            return Kind.PLAIN
        if path := self._names.path(node):
            return Kind.UNKNOWN if is_torch(path) else Kind.PLAIN
        if isinstance(node, cst.Name):
            return _agreed(map(self._bound, self._names.bindings(node)))
        if isinstance(node, cst.Call):
            return self._result(node.func)
        if isinstance(node, cst.Attribute):
            return self._attribute(node)
        return self._derived(node)

    def _derived(self, node: cst.CSTNode) -> Kind | None:
        if isinstance(node, cst.BinaryOperation):
            kinds = [self._of(node.left), self._of(node.right)]
            return (
                Kind.TENSOR if Kind.TENSOR in kinds else None if None in kinds else _agreed(kinds)
            )
        if isinstance(node, cst.Comparison):
            return self._of(node.left)
        if isinstance(node, cst.UnaryOperation):
            return self._of(node.expression)
        return self._item(node.value) if isinstance(node, cst.Subscript) else Kind.UNKNOWN

    def _item(self, container: cst.BaseExpression) -> Kind | None:
        kind = self._of(container)
        if kind is Kind.PLAIN:  # A list may hold tensors.
            return Kind.UNKNOWN
        return Kind.TENSOR if kind is Kind.PAIR else kind

    def _attribute(self, node: cst.Attribute) -> Kind | None:
        owner, name = self._of(node.value), node.attr.value
        if owner is Kind.PAIR or (owner is not Kind.PLAIN and name in _TENSOR_ATTRIBUTES):
            is_unsure = owner is Kind.UNKNOWN and name == "data" and not self._is_filled(node)
            return owner if is_unsure else Kind.TENSOR
        if name in _SETTINGS:
            return Kind.PLAIN
        if name in self._attributes:
            return _agreed(map(self._of, self._attributes[name]))
        return Kind.PLAIN if name in _TO_PLAIN else Kind.UNKNOWN

    def _is_filled(self, node: cst.Attribute) -> bool:
        """Whether a method or a function of PyTorch's changes it in place."""
        user = self._names.parent(node)
        if isinstance(user, cst.Arg) and isinstance(call := self._names.parent(user), cst.Call):
            return (self._names.path(call.func) or "").startswith("torch.nn.init.")
        method = user.attr.value if isinstance(user, cst.Attribute) else ""
        return method in FILLS or (method.endswith("_") and method[:-1] in METHODS)

    def _result(self, function: cst.BaseExpression) -> Kind | None:
        if self._is_layer_class(function):
            return Kind.LAYER
        if path := self._names.path(function):
            if path.partition(".")[0] in _PLAIN_PACKAGES:
                return Kind.PLAIN
            owner, _, name = path.rpartition(".")
            if owner in ("torch", "torch.nn", "torch.nn.functional") and name != "load":
                return Kind.PAIR if name in _TO_PAIR else Kind.TENSOR
            return Kind.UNKNOWN
        if isinstance(function, cst.Name) and function.value in _PLAIN_MAKERS:
            return Kind.PLAIN
        if isinstance(function, cst.Name) and self._is_own_class(function):
            return Kind.PLAIN
        if self._of(function) is Kind.LAYER:
            return Kind.TENSOR
        return self._returned(function) if isinstance(function, cst.Attribute) else Kind.UNKNOWN

    def _returned(self, method: cst.Attribute) -> Kind | None:
        owner, name = self._of(method.value), method.attr.value
        if owner is Kind.PLAIN:
            return Kind.UNKNOWN if name in ("get", "pop") else owner
        if owner is Kind.LAYER:
            return owner if name in ("to", "cuda", "cpu", "eval", "train") else Kind.UNKNOWN
        if name in _TO_PLAIN or name in _TO_PAIR:
            return Kind.PLAIN if name in _TO_PLAIN else Kind.PAIR
        is_tensor = owner is Kind.PAIR or (owner is Kind.UNKNOWN and is_distinctive(name))
        return Kind.TENSOR if is_tensor else owner

    def _bound(self, binding: cst.CSTNode) -> Kind | None:
        if isinstance(binding, cst.Param):
            return self._parameter(binding)
        if value := self._assigned(binding):
            return self._of(value)
        holder = self._names.parent(binding)
        if isinstance(holder, cst.AugAssign):
            return None
        if isinstance(holder, (cst.For, cst.CompFor)) and m.matches(holder.iter, _PARAMETERS):
            return Kind.TENSOR
        unpacked = self._names.parent(holder) if isinstance(holder, cst.Element) else None
        value = self._assigned(unpacked) if unpacked else None
        return self._item(value) if value else Kind.UNKNOWN

    def _assigned(self, target: cst.CSTNode) -> cst.BaseExpression | None:
        parent = self._names.parent(target)
        statement = self._names.parent(parent) if isinstance(parent, cst.AssignTarget) else parent
        return statement.value if isinstance(statement, (cst.Assign, cst.AnnAssign)) else None

    def _parameter(self, parameter: cst.Param) -> Kind:
        hint = parameter.annotation.annotation if parameter.annotation else None
        if hint and re.fullmatch(r"torch\.\w*Tensor", self._names.path(hint) or ""):
            return Kind.TENSOR
        if hint and (self._names.path(hint) == "numpy.ndarray" or _is_plain_type(hint)):
            return Kind.PLAIN
        _, function, *outer = self._names.ancestors(parameter)
        owner = outer[1] if len(outer) > 1 and isinstance(outer[1], cst.ClassDef) else None
        if owner and parameter.name.value == "self":
            return Kind.LAYER if self.is_network(owner) else Kind.PLAIN
        is_input = m.matches(function, _FORWARD) and not parameter.star
        return Kind.TENSOR if is_input else Kind.UNKNOWN

    def _is_own_class(self, name: cst.Name) -> bool:
        """One without bases, which therefore is no layer."""
        return any(m.matches(one, m.ClassDef(bases=[])) for one in self._names.bindings(name))

    def _is_layer_class(self, node: cst.BaseExpression, heir: cst.CSTNode | None = None) -> bool:
        if path := self._names.path(node):
            return path == MODULE or path in LAYERS
        bindings = self._names.bindings(node) if isinstance(node, cst.Name) else []
        earlier = [b for b in bindings if not heir or self._names.line(b) < self._names.line(heir)]
        return any(map(self.is_network, earlier))


_SHARED_WITH_NUMPY = (
    "all any argmax argmin argsort clip cumsum dot flatten item max mean min prod repeat reshape "
    "round sort squeeze std sum swapaxes tolist transpose var"
)
_COMMON_WORDS = "add clone copy div eq expand flip float gather log norm select split sub to type"


def is_distinctive(method: str) -> bool:
    """Whether a value that has this method is most likely a tensor."""
    return method in METHODS and method not in f"{_SHARED_WITH_NUMPY} {_COMMON_WORDS}".split()


def _agreed(kinds: Iterable[Kind | None]) -> Kind | None:
    found = set(kinds)
    if found == {None}:
        return None
    found.discard(None)
    if found <= {Kind.TENSOR, Kind.PAIR} and len(found) == 2:
        return Kind.TENSOR
    return found.pop() if len(found) == 1 else Kind.UNKNOWN


def _is_plain_type(hint: cst.BaseExpression) -> bool:
    return isinstance(hint, cst.Name) and hint.value in _PLAIN_MAKERS


def _members(classes: cst.BaseExpression) -> list[cst.BaseExpression]:
    return [one.value for one in classes.elements] if isinstance(classes, cst.Tuple) else [classes]
