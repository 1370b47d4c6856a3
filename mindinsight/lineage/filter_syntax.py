"""Parsing the run table's filter language. A filter is never run as code.

filter     = clause {"or" clause}
clause     = factor {"and" factor}
factor     = "not" factor | "(" filter ")" | comparison
comparison = operand [{relation operand} | "is" ["not"] ("missing" | literal)
                      | ["not"] ("in" (list | operand) | ("contains" | "matches") operand)]
"""

from __future__ import annotations

import math
import re
from collections.abc import Callable
from typing import Any, NamedTuple, Union

from mindinsight.core.errors import FilterError
from mindinsight.lineage.cells import MISSING

MOST_CHARACTERS = 100_000
MOST_DEPTH = 50

RELATIONS = ("==", "!=", "<", "<=", ">", ">=")
_WORDS = ("and", "or", "not", "in", "is", "contains", "matches")
_LITERALS = {
    "true": True,
    "false": False,
    "null": None,
    "none": None,
    "nan": math.nan,
    "inf": math.inf,
    "-inf": -math.inf,
}
_SYNONYMS = {"=": "==", "&&": "and", "&": "and", "||": "or", "|": "or", "!": "not", "<>": "!="}
_TOKEN = re.compile(
    r"""(?P<text>"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|“[^”]*”)
      | (?P<name>`(?:[^`]|``)*`)
      | (?P<number>[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)(?![\w./:@-])
      | (?P<word>[\w@-][\w./:@-]*)
      | (?P<sign>[=!<>]=|<>|&&|\|\||[=!<>&|()\[\],])
      | (?P<stray>\S)""",
    re.VERBOSE | re.DOTALL,
)


class Token(NamedTuple):
    """`kind` is `column`, `literal` or `end`, or else the word or the sign itself."""

    kind: str
    value: Any
    start: int
    end: int


class Comparison(NamedTuple):
    """`relation` is one of RELATIONS, `in`, `contains` or `matches`. Only `in` has many rights."""

    left: Token
    relation: str
    rights: tuple[Token, ...]


class Logic(NamedTuple):
    """`word` is `and`, `or` or `not`."""

    word: str
    parts: tuple[Node, ...]


Node = Union[Comparison, Logic]


def parse(text: str) -> Node:
    """The tree of a filter, or a FilterError that points at its mistake."""
    if len(text) > MOST_CHARACTERS:
        raise FilterError(f"A filter may have {MOST_CHARACTERS:,} characters.", text[:80], 0, 80)
    parser = _Parser(text)
    tree = parser.filter()
    parser.expect("end", "'and' or 'or'")
    return tree


def _token(match: re.Match[str]) -> Token:
    sort, written = match.lastgroup, match.group()
    if sort == "stray":
        is_quote = written in "\"'`“"
        message = "This quote is never closed." if is_quote else f"{written!r} means nothing here."
        hint = "" if is_quote else " Put an unusual column name in `backticks`."
        raise FilterError(message + hint, match.string, *match.span())
    if sort == "text":  # Other backslashes stay, since regular expressions need them.
        return Token("literal", re.sub(r"\\([\\\"'])", r"\1", written[1:-1]), *match.span())
    if sort == "name":
        return Token("column", written[1:-1].replace("``", "`"), *match.span())
    if sort == "number":
        is_whole = re.fullmatch(r"[-+]?\d{1,30}", written)
        return Token("literal", int(written) if is_whole else float(written), *match.span())
    if sort == "sign" or written.lower() in _WORDS:
        return Token(_SYNONYMS.get(written, written.lower()), written, *match.span())
    if written.lower() in _LITERALS:
        return Token("literal", _LITERALS[written.lower()], *match.span())
    return Token("column", written, *match.span())


class _Parser:
    def __init__(self, text: str) -> None:
        self._text = text
        tokens = [*map(_token, _TOKEN.finditer(text)), Token("end", "", len(text), len(text))]
        self._ahead = tokens[::-1]
        self._depth = 0

    def filter(self) -> Node:
        return self._joined("or", lambda: self._joined("and", self._factor))

    def expect(self, kind: str, what: str) -> Token:
        if token := self._take(kind):
            return token
        raise self._unexpected(what)

    def _take(self, *kinds: str) -> Token | None:
        return self._ahead.pop() if self._ahead[-1].kind in kinds else None

    def _unexpected(self, what: str) -> FilterError:
        kind, _, start, end = self._ahead[-1]
        found = "the filter ends here" if kind == "end" else f"found {self._text[start:end]}"
        return FilterError(f"Expected {what}, but {found}.", self._text, start, end)

    def _joined(self, word: str, part: Callable[[], Node]) -> Node:
        parts = [part()]
        while self._take(word):
            parts.append(part())
        return parts[0] if len(parts) == 1 else Logic(word, tuple(parts))

    def _factor(self) -> Node:
        opening = self._take("not", "(")
        if not opening:
            return self._comparison()
        self._depth += 1
        if self._depth > MOST_DEPTH:
            message = f"A filter may be nested {MOST_DEPTH} levels deep."
            raise FilterError(message, self._text, opening.start, opening.end)
        if opening.kind == "not":
            node: Node = Logic("not", (self._factor(),))
        else:
            node = self.filter()
            self.expect(")", "')'")
        self._depth -= 1
        return node

    def _comparison(self) -> Node:
        left = self._operand("a column")
        if self._take("is"):
            is_negated = self._take("not")
            node = Comparison(left, "==", (self._state(),))
        elif self._ahead[-1].kind in RELATIONS:
            return self._chain(left)
        else:
            is_negated = self._take("not")
            node = self._membership(left, is_required=bool(is_negated))
        return Logic("not", (node,)) if is_negated else node

    def _chain(self, left: Token) -> Node:
        """`0.001 < rate < 0.1` is two comparisons."""
        links = []
        while relation := self._take(*RELATIONS):
            right = self._operand("a value")
            links.append(Comparison(left, relation.kind, (right,)))
            left = right
        return links[0] if len(links) == 1 else Logic("and", tuple(links))

    def _state(self) -> Token:
        token = self._ahead[-1]
        if token.kind == "column" and token.value.lower() == "missing":
            return self._ahead.pop()._replace(kind="literal", value=MISSING)
        return self.expect("literal", "'missing' or a value")

    def _membership(self, left: Token, is_required: bool) -> Comparison:
        if relation := self._take("contains", "matches"):
            return Comparison(left, relation.kind, (self.expect("literal", "text in quotes"),))
        if self._take("in"):
            if not (opening := self._take("[", "(")):
                return Comparison(self._operand("a list, such as [1, 2]"), "contains", (left,))
            closing = "]" if opening.kind == "[" else ")"
            items = [self._operand("a value")]
            while self._take(",") and self._ahead[-1].kind != closing:
                items.append(self._operand("a value"))
            self.expect(closing, f"',' or {closing!r}")
            return Comparison(left, "in", tuple(items))
        if is_required or self._ahead[-1].kind not in ("and", "or", ")", "end"):
            raise self._unexpected("a comparison, such as ==, <, in or contains")
        return Comparison(left, "is true", ())

    def _operand(self, what: str) -> Token:
        if token := self._take("column", "literal"):
            return token
        raise self._unexpected(what)
