"""The rewriting of PyTorch's own names, as classes, functions and constants."""

# LibCST finds a visitor's methods by the names of its node classes.
# ruff: noqa: N802

from __future__ import annotations

from collections.abc import Sequence

import libcst as cst
import libcst.matchers as m

from mindinsight.converter.source.filling import filled
from mindinsight.converter.source.forms import Form, MismatchError, choose
from mindinsight.converter.source.names import is_torch
from mindinsight.converter.source.rules import CALLS, CONSTANTS, LAYERS, TYPES, advice
from mindinsight.converter.source.statements import StatementRewriter

_CLASS_CHECK = m.Call(m.Name("isinstance") | m.Name("issubclass"))
_CONTAINERS = {"torch.nn.Sequential", "torch.nn.ModuleList"}


class NameRewriter(StatementRewriter):
    """What it refuses gets its full name, so that it never means MindSpore's namesake."""

    def applied(
        self,
        forms: Sequence[Form],
        name: str,
        original: cst.Call,
        call: cst.Call,
        receiver: cst.BaseExpression | None = None,
    ) -> cst.BaseExpression:
        """Raises `MismatchError` if no form fits."""
        form, binding = choose(forms, [cst.Arg(receiver), *call.args] if receiver else call.args)
        if form.note == advice.IN_PLACE and self.is_dropped(original):
            raise MismatchError("only the change in place has an effect")
        result = filled(form, binding, self.preamble.name, call)
        self.keep_comments(original, call, result)
        if form.note:
            self.note(original, name, form.note)
        return result

    def is_dropped(self, call: cst.Call) -> bool:
        return isinstance(self.names.parent(call), cst.Expr)

    def function_call(self, path: str, original: cst.Call, call: cst.Call) -> cst.BaseExpression:
        if path not in CALLS:
            self.refuse(original, path, advice.about(path))
            return call.with_changes(func=cst.parse_expression(path))
        try:
            result = self.applied(CALLS[path], path, original, call)
        except MismatchError as mismatch:
            is_unpacked = any(one.star for one in call.args)
            if not (name := is_unpacked and self.preamble.stand_in(path, CALLS[path][-1])):
                self.refuse(original, path, advice.about(path, str(mismatch)))
                return call.with_changes(func=cst.parse_expression(path))
            result = call.with_changes(func=cst.Name(name))
        self.converted += 1
        return result

    def reference(
        self, path: str, original: cst.BaseExpression, updated: cst.BaseExpression
    ) -> cst.BaseExpression:
        """A name that is not called here."""
        parent = self.names.parent(original)
        is_called = isinstance(parent, cst.Call) and parent.func is original
        if is_called or isinstance(parent, cst.Attribute):
            return updated
        if template := self._template(path, original):
            self.converted += 1
        else:
            is_base = self._is_base(original)
            self.refuse(original, path, advice.SUBCLASS if is_base else advice.about(path))
        result = self.preamble.expression(template) if template else cst.parse_expression(path)
        return result.with_changes(lpar=updated.lpar, rpar=updated.rpar)

    def leave_Name(self, original_node: cst.Name, updated_node: cst.Name) -> cst.BaseExpression:
        if (path := self.names.path(original_node)) and is_torch(path):
            return self.reference(path, original_node, updated_node)
        if self.names.is_ambiguous(original_node):
            self.refuse(original_node, original_node.value, advice.AMBIGUOUS)
        return updated_node

    def _template(self, path: str, node: cst.BaseExpression) -> str | None:
        if path in CONSTANTS:
            return CONSTANTS[path]
        if path in TYPES and self._is_type(node):
            return TYPES[path]
        if path not in CALLS or (self._is_base(node) and path not in _CONTAINERS):
            return None
        forms = [one for one in CALLS[path] if one.template]
        if self._is_type(node) or self._is_base(node):
            return forms[0].template.partition("(")[0] if path in LAYERS else None
        return self.preamble.stand_in(path, forms[-1])

    def _is_base(self, node: cst.CSTNode) -> bool:
        parent = self.names.parent(node)
        return isinstance(parent, cst.Arg) and isinstance(self.names.parent(parent), cst.ClassDef)

    def _is_type(self, node: cst.CSTNode) -> bool:
        """Whether a class is looked at, and not passed on to be called."""
        inner = (cst.Element, cst.Tuple, cst.Arg, cst.ComparisonTarget)
        ancestors = list(self.names.ancestors(node))
        user = next(one for one in ancestors if not isinstance(one, inner))
        if isinstance(user, cst.Comparison):
            return m.matches(
                user.left, m.Call(m.Name("type")) | m.Attribute(attr=m.Name("__class__"))
            )
        is_hint = any(isinstance(one, cst.Annotation) for one in ancestors)
        return is_hint or m.matches(user, _CLASS_CHECK)
