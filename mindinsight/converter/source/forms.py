"""The language of the rules: a PyTorch signature, and the MindSpore expression that equals it.

A signature is written as in Python. An annotation narrows a form down to calls whose argument is
a literal: of a type (`padding: int`), or among some values (`mode: {'nearest', 'area'}`). One that
is annotated with `Any` makes no difference to the numbers. Any other parameter that the template
leaves out must have its default, so that no argument is ever dropped unseen.

In a template, `stride=stride?` is left out if the call does not give a stride.
A form without a template refuses the calls that it fits, and its note says why.
"""

from __future__ import annotations

import ast
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import libcst as cst

OPTIONAL = "__if_given"
UNKNOWN = object()
_TYPES = {one.__name__: one for one in (int, float, tuple, str)}
_NUMPY_SPELLINGS = {"axis": "dim", "keepdims": "keepdim"}


class MismatchError(Exception):
    """Says why a form does not fit a call."""


def code(node: cst.CSTNode) -> str:
    return cst.Module([]).code_for_node(node)


def literal(node: cst.BaseExpression) -> object:
    """The value of an expression, or `UNKNOWN` if only running it would tell."""
    try:
        return ast.literal_eval(f"({code(node)})")
    except (ValueError, SyntaxError, TypeError):
        return UNKNOWN


@dataclass(frozen=True)
class Binding:
    """The arguments of a call by parameter. `rest` is what a starred parameter takes."""

    given: dict[str, cst.Arg] = field(default_factory=dict)
    rest: list[cst.Arg] = field(default_factory=list)


@dataclass(frozen=True)
class Form:
    signature: str
    template: str
    note: str = ""
    """What the user should know though the call was converted."""

    @cached_property
    def _parameters(self) -> cst.Parameters:
        definition = cst.parse_statement(f"def form({self.signature}): pass")
        return cst.ensure_type(definition, cst.FunctionDef).params

    @cached_property
    def parameters(self) -> dict[str, cst.Param]:
        named = (*self._parameters.params, *self._parameters.kwonly_params)
        return {one.name.value: one for one in named}

    @cached_property
    def starred(self) -> str | None:
        star = self._parameters.star_arg
        return star.name.value if isinstance(star, cst.Param) else None

    @cached_property
    def expression(self) -> cst.BaseExpression:
        return cst.parse_expression(self.template.replace("?", OPTIONAL))

    @cached_property
    def used(self) -> set[str]:
        return set(re.findall(r"(?<![.\w'])\w+\b(?!=)", self.template))

    def bind(self, arguments: Sequence[cst.Arg]) -> Binding:
        binding, waiting = Binding(), [one.name.value for one in self._parameters.params]
        for argument in arguments:
            if argument.keyword:
                binding.given[self._named(argument.keyword.value)] = argument
            elif waiting and not argument.star:
                binding.given[waiting.pop(0)] = argument
            elif self.starred and not waiting and argument.star != "**":
                binding.rest.append(argument)
            else:
                raise MismatchError(
                    "its arguments are unpacked" if argument.star else "it has too many arguments"
                )
        for name, parameter in self.parameters.items():
            self._check(name, parameter, binding.given)
        return binding

    def open_signature(self) -> str | None:
        """The parameters that may have any value, as those of a function. None if it cannot be."""
        parts, is_positional = [], True
        for name, parameter in self.parameters.items():
            is_open = _condition(parameter) == "Any" or (
                name in self.used and not parameter.annotation
            )
            if not is_open and (name in self.used or not parameter.default):
                return None
            if is_open:
                default = f"={code(parameter.default)}" if parameter.default else ""
                parts += ["*"] * (not is_positional and "*" not in parts) + [name + default]
            is_positional &= is_open
        return None if self.starred else ", ".join(parts)

    def _named(self, keyword: str) -> str:
        for name in (keyword, _NUMPY_SPELLINGS.get(keyword)):
            if name in self.parameters:
                return name
        raise MismatchError(f"its argument {keyword} has no counterpart")

    def _check(self, name: str, parameter: cst.Param, given: Mapping[str, cst.Arg]) -> None:
        node = given[name].value if name in given else parameter.default
        if node is None:
            raise MismatchError(f"it lacks the argument {name}")
        condition = _condition(parameter)
        if condition == "Any" or (not condition and name in self.used):
            return
        value = literal(node)
        if condition in _TYPES:
            fits = type(value) is _TYPES[condition]
        elif condition:
            fits = value in list(ast.literal_eval(condition))
        else:
            fits = parameter.default is not None and value == literal(parameter.default)
        if not fits:
            shown = " ".join(code(node).split())[:60]
            verdict = "may have" if value is UNKNOWN else "has"
            raise MismatchError(f"{name}={shown} {verdict} no counterpart")


def one_form(signature: str, template: str) -> list[Form]:
    return [Form(signature, template)]


def _condition(parameter: cst.Param) -> str:
    return code(parameter.annotation.annotation) if parameter.annotation else ""


def choose(forms: Sequence[Form], arguments: Sequence[cst.Arg]) -> tuple[Form, Binding]:
    """The first form that fits. The last one is the most general, so its refusal counts."""
    for form in forms[:-1]:
        try:
            binding = form.bind(arguments)
        except MismatchError:
            continue
        if not form.template:
            raise MismatchError(form.note)
        return form, binding
    return forms[-1], forms[-1].bind(arguments)
