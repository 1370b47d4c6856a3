"""From a PyTorch source file to a MindSpore script and a report."""

from __future__ import annotations

import ast
import codecs
import io
import os
import tokenize
import warnings
from dataclasses import dataclass
from pathlib import Path

import libcst as cst

from mindinsight.converter.source.names import Names
from mindinsight.converter.source.rewriter import Rewriter
from mindinsight.converter.source.rules import CALLS, CONSTANTS
from mindinsight.converter.source.script import Remark
from mindinsight.converter.source.statements import MARK
from mindinsight.core.copies import create_like, keep_previous
from mindinsight.core.errors import (
    FormatError,
    InvalidValueError,
    NotFoundError,
    TooLargeError,
    WriteError,
    reason,
)
from mindinsight.core.files import expanded
from mindinsight.core.text import counted, path_text, size_text

__all__ = ["Remark", "SourceConversion", "convert_source", "rewrite"]

_LARGEST = 1_000_000
_DEEPEST = 100
"""Levels of syntax. LibCST recurses, and its parser does not survive running out of stack."""


@dataclass(frozen=True)
class SourceConversion:
    script: Path
    report: Path
    converted: int
    """How many names, calls and attributes were rewritten."""
    remarks: list[Remark]

    @property
    def is_complete(self) -> bool:
        return all(remark.is_converted for remark in self.remarks)


def convert_source(
    path: str | os.PathLike[str],
    output_dir: str | os.PathLike[str] = "output",
    report_dir: str | os.PathLike[str] | None = None,
) -> SourceConversion:
    """Write the script and the report for a PyTorch source file, which is never run."""
    source = expanded(path)
    script = expanded(output_dir) / f"{source.stem}.py"
    report = (
        expanded(output_dir if report_dir is None else report_dir) / f"report_of_{source.stem}.txt"
    )
    text, encoding = _decoded(_read(source), source)
    if any(target.exists() and target.samefile(source) for target in (script, report)):
        raise InvalidValueError(
            f"The output would overwrite {path_text(source)}. Choose another output folder."
        )
    code, converted, remarks = rewrite(text, path_text(source))
    conversion = SourceConversion(script, report, converted, remarks)
    _write(script, code.encode(encoding), source, keeps_previous=True)
    _write(report, _report(source, conversion).encode(), source)
    return conversion


def rewrite(text: str, name: str = "The source") -> tuple[str, int, list[Remark]]:
    """The script's text, the number of changes, and the remarks by line."""
    try:
        _check_syntax(text, name)
        wrapper = cst.MetadataWrapper(cst.parse_module(text), unsafe_skip_copy=True)
        known = {*CALLS, *CONSTANTS, "torch.nn", "torch.nn.functional", "torch.nn.init"}
        rewriter = Rewriter(Names(wrapper, known))
        code = wrapper.module.visit(rewriter).code
    except cst.ParserSyntaxError as error:
        raise FormatError(f"{name} cannot be parsed at line {error.raw_line}.") from None
    except (RecursionError, MemoryError):
        raise TooLargeError(f"{name} has an expression that is nested too deeply.") from None
    return code, rewriter.converted, sorted(rewriter.remarks)


def _check_syntax(text: str, name: str) -> None:
    """Python's own parser says best what is wrong."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            level: list[ast.AST] = [ast.parse(text)]
    except SyntaxError as error:
        raise FormatError(
            f"{name} has a syntax error in line {error.lineno}: {error.msg}."
        ) from None
    for _ in range(_DEEPEST):
        level = [child for node in level for child in ast.iter_child_nodes(node)]
    if level:
        raise RecursionError


def _read(path: Path) -> bytes:
    if not path.exists():
        raise NotFoundError(f"There is no file {path_text(path)}.")
    if not path.is_file() or path.suffix.lower() not in (".py", ".pyw"):
        raise InvalidValueError(f"{path_text(path)} is not a Python file, whose name ends in .py.")
    try:
        with path.open("rb") as file:
            data = file.read(_LARGEST + 1)
    except OSError as error:
        raise InvalidValueError(f"Cannot read {path_text(path)}: {reason(error)}.") from None
    if len(data) > _LARGEST:
        raise TooLargeError(f"{path_text(path)} is too large: the limit is {size_text(_LARGEST)}.")
    return data


def _decoded(data: bytes, path: Path) -> tuple[str, str]:
    """The text and the script's encoding. That is the same, but Python cannot run UTF-16."""
    try:
        if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            text, encoding = data.decode("utf-16"), "utf-8"
        else:
            encoding, _ = tokenize.detect_encoding(io.BytesIO(data).readline)
            text = data.decode(encoding)
    except (SyntaxError, UnicodeError, LookupError) as error:
        raise FormatError(f"{path_text(path)} is not Python source: {reason(error)}.") from None
    if "\0" in text:
        raise FormatError(f"{path_text(path)} is not Python source: it has binary data.")
    return text, encoding


def _write(path: Path, data: bytes, source: Path, keeps_previous: bool = False) -> None:
    """An earlier script may have been edited, and is then kept."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        if keeps_previous and path.is_file() and path.read_bytes() != data:
            keep_previous(path)
        create_like(path, source)
        path.write_bytes(data)
    except OSError as error:
        raise WriteError(f"Cannot write {path_text(path)}: {reason(error)}.") from None


def _report(source: Path, conversion: SourceConversion) -> str:
    lines = [
        f"Source: {path_text(source)}",
        f"Script: {path_text(conversion.script)}",
        f"{counted(conversion.converted, 'place')} converted. Line numbers are the source's.",
    ]
    headings = {False: f"Not converted, and marked with {MARK}", True: "Converted, but note:"}
    for is_converted, heading in headings.items():
        if remarks := [one for one in conversion.remarks if one.is_converted == is_converted]:
            lines += ["", heading, *(f"  line {r.line}: {r.name}: {r.advice}" for r in remarks)]
    return "\n".join(lines) + "\n"
