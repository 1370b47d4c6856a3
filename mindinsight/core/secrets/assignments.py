"""Masking named values within a text: `name=value`, `name: value`, JSON and rows of tables."""

from __future__ import annotations

import re
from collections.abc import Iterator

from mindinsight.core.secrets.forms import MASK
from mindinsight.core.secrets.names import (
    NameKind,
    is_password,
    is_secret,
    is_secret_in_text,
    kind_of,
)

_Span = tuple[int, int]

_ASSIGNMENT = re.compile(
    r"""
    (?<![\w.-]) (?P<name>[\w.-]{1,100})
    (?: (?P<equals> (?:["']\])? \ * = (?!=) \ * )
      | (?P<json> ["'] \ ? : \ * )
      | (?P<colon> [*`]{0,2} \ * [:\uff1a] (?:\*\*(?=\ ))? \ * )
      | (?P<cell> [*`]{0,2} (?: \ * \| \ * | \t ) )
      # Kubernetes' {"name": "HF_TOKEN", "value": "…"}, also as YAML
      | (?P<pair> (?: ["'],\s{0,40}["'] | ["']?\n\ {1,40} ) value ["']? : \ * )
      # A printed list of arguments
      | (?P<item> ["'] , \ ? (?=["'](?!--)) )
    )
    """,
    re.VERBOSE,
)
_LINE_START = re.compile(r"(?:\A|\n)[ \t>#*`-]*\Z")
_ARTICLE = re.compile(r"\b(?:the|a|your|my|his|her|our|their) \Z", re.IGNORECASE)
_TABLE_HEADER = re.compile(r"[^\n]{0,500}\n[ |:]*-[ |:-]*(?:\n|\Z)")

_QUOTED = re.compile(r"""(["'])((?:\\.|(?!\1)[^\\\n])*)\1(?!\w)""")
_CONTAINER = re.compile(r"[\[{]([^\[\]{}]{0,2000})[\]}]")
_NESTED_START = re.compile(r"""[\[{][\s\d"'\[\]{}]""")
_YAML_ITEM = re.compile(r"""\n *- +["']?([\w+/=.-]+)["']?$""", re.MULTILINE)
_STRING_OR_KEY = re.compile(rf"{_QUOTED.pattern}(?P<key>\ ?:)?")
# Punctuation may be part of a password. It ends one only before the next name or a space.
# Chinese commas, full stops and semicolons always end one.
_CHARACTER = r"""(?:(?!
    [,;&][\w. -]{1,40}[=:] | [,;|)\]}"'](?:\s|$) | [)\]}"'][,;)\]}] | ,["'] | <br
)[^\s\uff0c\u3002\uff1b])"""
_WORD = re.compile(rf"{_CHARACTER}*", re.VERBOSE)
_WORDS = re.compile(
    rf"{_CHARACTER}* (?:\ +(?![-|&<>\#]|[\w.+~]{{1,100}}\ ?[=:]){_CHARACTER}+)*", re.VERBOSE
)
_CELL = re.compile(r"(?:\ *[^\s|])*")
_CODE = re.compile(r"[a-z_][\w.]*[(\[]|(?:args|self|cfg|config)\.\w|str\b")
_JUDGED_LENGTH = 64  # Of a value without quotes. Judging all of each could take quadratic time.


def masked_assignments(text: str, is_setting: bool) -> str:
    """The text with `***` for each value whose name shows that it is a secret.

    Args:
        text: Any text. The time is linear in its length.
        is_setting: Whether it is a config's value. Other text may be prose or a generated sample,
            in which a name such as `token` proves nothing.
    """
    parts, copied = [], 0
    for assignment in _ASSIGNMENT.finditer(text):
        if assignment.start() >= copied and kind_of(assignment["name"]) is not NameKind.PLAIN:
            for start, end in _secret_spans(text, assignment, is_setting):
                parts += [text[copied:start], MASK]
                copied = end
    return "".join(parts) + text[copied:]


def _secret_spans(text: str, assignment: re.Match[str], is_setting: bool) -> Iterator[_Span]:
    name, start = assignment["name"], assignment.end()
    if assignment["item"] and not name.startswith("-"):
        return
    if assignment["cell"] and not _is_table_row(text, assignment):
        return
    if spans := list(_delimited_values(text, start)):
        yield from (
            span for span in spans if _is_secret(text, assignment, text[slice(*span)], is_setting)
        )
    elif not text.startswith(MASK, start) and not _NESTED_START.match(text, start):
        word = _match(_CELL if assignment["cell"] else _WORD, text, start, start + _JUDGED_LENGTH)
        is_code = not is_setting and _is_code(name, word[0])
        if not is_code and _is_secret(text, assignment, word[0], is_setting):
            yield _match(_value_pattern(text, assignment), text, start, len(text)).span()


def _is_code(name: str, value: str) -> bool:
    """As in a generated `self.password = password` or `api_key=os.getenv(…)`."""
    return value == name.rpartition(".")[2] or bool(_CODE.match(value))


def _is_secret(text: str, assignment: re.Match[str], value: str, is_setting: bool) -> bool:
    name = assignment["name"]
    is_in_sentence = bool(assignment["colon"]) and not _starts_line(text, assignment)
    are_words = name.isalpha() and value.rstrip(".!?").isalpha()
    if is_in_sentence and are_words and _ARTICLE.search(_text_before(text, assignment)):
        return False  # "Enter your password: then click OK."
    if (is_setting or name.startswith("--")) and not is_in_sentence:
        return is_secret(name, value)
    return is_secret_in_text(name, value, may_be_prose=bool(assignment["colon"]))


def _delimited_values(text: str, start: int) -> Iterator[_Span]:
    """A string in quotes, or the items of a list or a dictionary."""
    if quoted := _QUOTED.match(text, start):
        yield quoted.span(2)
    elif container := _CONTAINER.match(text, start):
        strings = list(_STRING_OR_KEY.finditer(text, *container.span(1)))
        yield from (string.span(2) for string in strings if not string["key"])
        if not strings and re.search("[A-Za-z]", container[1]):  # ODBC's `Pwd={a;b}`
            yield container.span(1)
    elif text.endswith(":", 0, start):
        while item := _YAML_ITEM.match(text, start):
            yield item.span(1)
            start = item.end()


def _value_pattern(text: str, assignment: re.Match[str]) -> re.Pattern[str]:
    """How far a secret without quotes goes."""
    name, start = assignment["name"], assignment.start()
    if assignment["cell"]:
        return _CELL
    if assignment["colon"]:
        return _WORDS if _starts_line(text, assignment) else _WORD
    if name.startswith("-"):  # An argument ends at a space, unless it is in quotes.
        return _WORDS if text.endswith(("'", '"'), 0, start) else _WORD
    return _WORDS if is_password(name) else _WORD


def _is_table_row(text: str, assignment: re.Match[str]) -> bool:
    """In a table's header, the next cell is another name."""
    if assignment["cell"].endswith("\t"):
        return _starts_line(text, assignment)
    is_whole_cell = _text_before(text, assignment).rstrip(" *`")[-1:] in ("", "\n", "|")
    return is_whole_cell and not _TABLE_HEADER.match(text, assignment.end())


def _starts_line(text: str, assignment: re.Match[str]) -> bool:
    return bool(_LINE_START.search(_text_before(text, assignment)))


def _text_before(text: str, assignment: re.Match[str]) -> str:
    return text[max(assignment.start() - _JUDGED_LENGTH, 0) : assignment.start()]


def _match(pattern: re.Pattern[str], text: str, start: int, end: int) -> re.Match[str]:
    match = pattern.match(text, start, end)
    assert match  # The patterns of values all match empty text.
    return match
