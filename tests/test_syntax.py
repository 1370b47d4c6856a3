"""What Python 3.9 refuses, and ruff lets through."""

import ast

from tests.support.processes import ROOT


def test_an_assignment_within_an_index_has_parentheses():
    bare = []
    for path in (ROOT / "mindinsight").rglob("*.py"):
        lines = (source := path.read_bytes()).splitlines()
        for node in ast.walk(ast.parse(source)):
            if isinstance(node, ast.Subscript) and isinstance(index := node.slice, ast.NamedExpr):
                before = lines[index.lineno - 1][: index.col_offset]
                bare += [(path.name, index.lineno)] * (not before.endswith(b"("))
    assert bare == []
