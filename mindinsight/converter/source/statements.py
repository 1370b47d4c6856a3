"""The rewriting of whole statements: imports go, the preamble comes, and remarks are marked."""

# LibCST finds a visitor's methods by the names of its node classes.
# ruff: noqa: N802

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import Union, cast

import libcst as cst
import libcst.matchers as m

from mindinsight.converter.source.forms import code
from mindinsight.converter.source.names import Names, imported, is_torch
from mindinsight.converter.source.script import Preamble, Remark

MARK = "# TODO(mindconverter):"
_Left = Union[cst.CSTNode, cst.RemovalSentinel, cst.FlattenSentinel[cst.CSTNode]]
_IMPORT = m.Import() | m.ImportFrom()
_OPENING = m.SimpleStatementLine([m.AtLeastN(_IMPORT | m.Expr(m.SimpleString()), n=1)])


class StatementRewriter(cst.CSTTransformer):
    def __init__(self, names: Names) -> None:
        self.names, self.preamble = names, Preamble(names.taken)
        self.remarks: set[Remark] = set()
        self.converted = 0
        self._marks: dict[cst.CSTNode, list[str]] = {}
        self._remains: dict[cst.CSTNode, list[cst.EmptyLine]] = {}

    def note(self, node: cst.CSTNode, name: str, advice: str) -> None:
        self.remarks.add(Remark(self.names.line(node), name, advice, is_converted=True))

    def refuse(self, node: cst.CSTNode, name: str, advice: str) -> None:
        self.remarks.add(Remark(self.names.line(node), name, advice, is_converted=False))
        self._mark(node, f"{MARK} {name}: {advice}")

    def keep_comments(self, original: cst.CSTNode, before: cst.CSTNode, after: cst.CSTNode) -> None:
        """Those that lost their place within an expression go above its statement."""
        for comment in Counter(_comments(before)) - Counter(_comments(after)):
            self._mark(original, comment)

    def _mark(self, node: cst.CSTNode, comment: str) -> None:
        path = (node, *self.names.ancestors(node))
        statement = next(one for one in path if isinstance(one, cst.BaseStatement))
        # An `elif` has no line of its own to put a comment on.
        while isinstance(parent := self.names.parent(statement), cst.If):
            statement = parent
        self._marks.setdefault(statement, []).append(comment)

    def on_leave(self, original_node: cst.CSTNode, updated_node: cst.CSTNode) -> _Left:  # type: ignore[override]
        result: _Left = super().on_leave(original_node, updated_node)
        if not isinstance(result, (cst.SimpleStatementLine, cst.BaseCompoundStatement)):
            return result
        marks = dict.fromkeys(self._marks.pop(original_node, ()))
        lines = [*result.leading_lines, *(cst.EmptyLine(comment=cst.Comment(m)) for m in marks)]
        if isinstance(result, cst.SimpleStatementLine) and not result.body:
            comment = result.trailing_whitespace.comment
            lines += [cst.EmptyLine(comment=comment)] if comment else []
            placeholder = cst.SimpleStatementLine([cst.Pass()])
            self._remains[placeholder] = lines
            return placeholder
        return result.with_changes(leading_lines=lines)

    def visit_Import(self, node: cst.Import) -> bool:
        return False

    def visit_ImportFrom(self, node: cst.ImportFrom) -> bool:
        return False

    def leave_Import(
        self, original_node: cst.Import, updated_node: cst.Import
    ) -> cst.Import | cst.RemovalSentinel:
        kept = [one for one in updated_node.names if not is_torch(one.evaluated_name)]
        if len(kept) == len(updated_node.names):
            return updated_node
        if not kept:
            return cst.RemoveFromParent()
        kept[-1] = kept[-1].with_changes(comma=cst.MaybeSentinel.DEFAULT)
        return updated_node.with_changes(names=kept)

    def leave_ImportFrom(
        self, original_node: cst.ImportFrom, updated_node: cst.ImportFrom
    ) -> cst.ImportFrom | cst.RemovalSentinel:
        if not _imports_torch(original_node):
            return updated_node
        self.keep_comments(original_node, original_node, cst.Pass())
        return cst.RemoveFromParent()

    def leave_IndentedBlock(
        self, original_node: cst.IndentedBlock, updated_node: cst.IndentedBlock
    ) -> cst.IndentedBlock:
        is_empty = all(one in self._remains for one in updated_node.body)
        body = self._without_placeholders(updated_node.body)
        return updated_node.with_changes(body=[*body, *updated_node.body[:is_empty]])

    def leave_Module(self, original_node: cst.Module, updated_node: cst.Module) -> cst.Module:
        old, body = original_node.body, list[cst.BaseStatement](updated_node.body)
        end = next((i for i, one in enumerate(old) if not m.matches(one, _OPENING)), len(old))
        start = next((i for i in range(end) if _imports_torch(old[i])), end)
        if functions := self.preamble.functions():
            body[end:] = [*functions, *map(_set_apart, body[end : end + 1]), *body[end + 1 :]]
        after_comments = start + (start < end and body[start] in self._remains)
        body[after_comments:after_comments] = self.preamble.imports()
        return updated_node.with_changes(body=self._without_placeholders(body))

    def _without_placeholders(self, body: Sequence[cst.BaseStatement]) -> list[cst.BaseStatement]:
        """Of a statement that is gone, the comments and blank lines stay."""
        lines = [line for one in body for line in self._remains.get(one, [one])]
        return cast("list[cst.BaseStatement]", lines)


def _imports_torch(node: cst.CSTNode) -> bool:
    statements = cast("Sequence[cst.Import | cst.ImportFrom]", m.findall(node, _IMPORT))
    return any(is_torch(path) for one in statements for _, path in imported(one))


def _comments(node: cst.CSTNode) -> list[str]:
    found = m.findall(node, m.Comment()) if "#" in code(node) else ()
    return [cst.ensure_type(one, cst.Comment).value for one in found]


def _set_apart(statement: cst.BaseStatement) -> cst.BaseStatement:
    lines = list(getattr(statement, "leading_lines", ()))
    blank = sum(line.comment is None for line in lines[:2])
    return statement.with_changes(leading_lines=[cst.EmptyLine(indent=False)] * (2 - blank) + lines)
