"""Putting a call's arguments into a template, in the layout that the call had."""

# LibCST finds a visitor's methods by the names of its node classes.
# ruff: noqa: N802

from __future__ import annotations

import ast
import re
from collections.abc import Callable, Sequence
from typing import cast

import libcst as cst

from mindinsight.converter.source.forms import OPTIONAL, Binding, Form, code, literal

_ATOMS = (cst.Name, cst.Attribute, cst.Call, cst.Subscript, cst.List, cst.BaseString)
_NUMBERS = {"int": int, "float": float}
_COMMA = cst.Comma(whitespace_after=cst.SimpleWhitespace(" "))


class Renamer(cst.CSTTransformer):
    """Replaces free names, but neither attributes nor keywords."""

    def __init__(self, rename: Callable[[str], str]) -> None:
        self._rename = rename
        self._labels: set[cst.Name | None] = set()

    def visit_Attribute(self, node: cst.Attribute) -> None:
        self._labels.add(node.attr)

    def visit_Arg(self, node: cst.Arg) -> None:
        self._labels.add(node.keyword)

    def leave_Name(self, original_node: cst.Name, updated_node: cst.Name) -> cst.BaseExpression:
        return updated_node if original_node in self._labels else self.free(updated_node)

    def free(self, name: cst.Name) -> cst.BaseExpression:
        return name.with_changes(value=self._rename(name.value))


class _Filler(Renamer):
    def __init__(self, form: Form, binding: Binding, rename: Callable[[str], str]) -> None:
        super().__init__(rename)
        self._form, self._binding = form, binding

    def free(self, name: cst.Name) -> cst.BaseExpression:
        own = name.value.removesuffix(OPTIONAL)
        if own in self._binding.given:
            return self._binding.given[own].value
        if own in self._form.parameters:
            return self._form.parameters[own].default or name
        return name if own == self._form.starred else super().free(name)

    def leave_Arg(
        self, original_node: cst.Arg, updated_node: cst.Arg
    ) -> cst.Arg | cst.FlattenSentinel[cst.Arg] | cst.RemovalSentinel:
        if original_node.star and self._form.starred:
            return cst.FlattenSentinel(self._binding.rest)
        names = re.findall(r"\w+", code(original_node.value))
        optional = [name.removesuffix(OPTIONAL) for name in names if name.endswith(OPTIONAL)]
        is_droppable = original_node.keyword or isinstance(original_node.value, cst.Name)
        if is_droppable and any(name not in self._binding.given for name in optional):
            return cst.RemoveFromParent()
        value = updated_node.value
        given = self._binding.given
        source = next((given[name] for name in (*optional, *names) if name in given), None)
        return updated_node.with_changes(
            value=parenthesised(value) if isinstance(value, cst.GeneratorExp) else value,
            comma=source.comma if source else cst.MaybeSentinel.DEFAULT,
        )

    def leave_Call(self, original_node: cst.Call, updated_node: cst.Call) -> cst.BaseExpression:
        if original_node is self._form.expression:
            return updated_node
        call = updated_node.with_changes(args=[_bare(one) for one in updated_node.args])
        return _simplified(code(original_node.func), call)

    def leave_Attribute(
        self, original_node: cst.Attribute, updated_node: cst.Attribute
    ) -> cst.Attribute:
        return updated_node.with_changes(value=parenthesised(updated_node.value))

    def leave_BinaryOperation(
        self, original_node: cst.BinaryOperation, updated_node: cst.BinaryOperation
    ) -> cst.BaseExpression:
        left, right = literal(updated_node.left), literal(updated_node.right)
        is_subtraction = isinstance(updated_node.operator, cst.Subtract)
        if is_subtraction and isinstance(left, (int, float)) and isinstance(right, (int, float)):
            return cst.parse_expression(repr(round(left - right, 12)))
        return updated_node.with_changes(
            left=parenthesised(updated_node.left), right=parenthesised(updated_node.right)
        )


def parenthesised(node: cst.BaseExpression) -> cst.BaseExpression:
    """Safe to use as an operand."""
    if node.lpar or isinstance(node, (*_ATOMS, cst.BaseNumber)):
        return node
    return node.with_changes(lpar=[cst.LeftParen()], rpar=[cst.RightParen()])


def filled(
    form: Form, binding: Binding, rename: Callable[[str], str], like: cst.Call | None = None
) -> cst.BaseExpression:
    """`rename` gives the script's name for a module or helper that the template uses."""
    result = cast(cst.BaseExpression, form.expression.visit(_Filler(form, binding, rename)))
    if like is None:
        return result
    if isinstance(form.expression, cst.Call) and isinstance(result, cst.Call):
        result = _laid_out(result, like)
    if not like.lpar and not _stands_alone(result) and _stands_alone(like):
        return result.with_changes(lpar=[cst.LeftParen()], rpar=[cst.RightParen()])
    return result.with_changes(lpar=[*like.lpar, *result.lpar], rpar=[*result.rpar, *like.rpar])


def _simplified(function: str, call: cst.Call) -> cst.BaseExpression:
    """Without a template's conversion that these arguments turn out not to need."""
    values = [one.value for one in call.args]
    if not values or any(one.star for one in call.args):
        return call
    if function in _NUMBERS and isinstance(number := literal(values[0]), (int, float)):
        is_right = type(number) is _NUMBERS[function]
        return values[0] if is_right else cst.parse_expression(repr(_NUMBERS[function](number)))
    if function == "as_shape" and (len(values) > 1 or isinstance(values[0], cst.Integer)):
        return cst.Tuple([cst.Element(one) for one in values])
    ready = {"as_shape": cst.Tuple, "list": cst.BaseList}.get(function, ())
    return values[0] if isinstance(values[0], ready) else call


def _stands_alone(node: cst.BaseExpression) -> bool:
    """Whether all its line breaks are within brackets."""
    try:
        return "\n" not in code(node) or bool(ast.parse(code(node), mode="eval"))
    except SyntaxError:
        return False


def _bare(argument: cst.Arg) -> cst.Arg:
    return argument.with_changes(
        comma=cst.MaybeSentinel.DEFAULT, whitespace_after_arg=cst.SimpleWhitespace("")
    )


def _laid_out(call: cst.Call, like: cst.Call) -> cst.Call:
    """Each argument keeps the line break and the comment that followed it."""
    if isinstance(call.func, cst.Attribute) and isinstance(like.func, cst.Attribute):
        is_same_receiver = call.func.value is like.func.value
        call = call.with_deep_changes(call.func, dot=like.func.dot) if is_same_receiver else call
    if not call.args or not like.args:
        return call.with_changes(args=[_bare(one) for one in call.args])
    unused = [one.comma for one in like.args[:-1]]
    usual, last, arguments = _usual_comma(like.args), like.args[-1], []
    for argument in call.args[:-1]:
        own = next((comma for comma in unused if comma is argument.comma), usual)
        unused = [comma for comma in unused if comma is not own]
        arguments.append(_bare(argument).with_changes(comma=own))
    end = call.args[-1].with_changes(
        comma=last.comma, whitespace_after_arg=last.whitespace_after_arg
    )
    return call.with_changes(
        args=[*arguments, end], whitespace_before_args=like.whitespace_before_args
    )


def _usual_comma(arguments: Sequence[cst.Arg]) -> cst.Comma:
    """A line break if each argument has a line of its own."""
    gaps = [one.comma.whitespace_after for one in arguments if isinstance(one.comma, cst.Comma)]
    gaps = gaps[: len(arguments) - 1]
    if not gaps or not all(isinstance(gap, cst.ParenthesizedWhitespace) for gap in gaps):
        return _COMMA
    bare = gaps[0].with_changes(first_line=cst.TrailingWhitespace(), empty_lines=[])
    return cst.Comma(whitespace_after=bare)
