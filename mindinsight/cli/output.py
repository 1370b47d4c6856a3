"""What commands print. Standard output holds only results, so messages go to standard error."""

from __future__ import annotations

import os
import shutil
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import click
import msgspec

from mindinsight.core.errors import FilterError, MindInsightError, reason
from mindinsight.core.text import json_safe, terminal_text

_GAP = "  "
_MOST_WARNINGS = 20


class Failure(click.ClickException):
    """Ends the command with one line, any details below it, and an exit status."""

    def __init__(self, message: str, status: int, details: Sequence[str] = ()) -> None:
        super().__init__("\n  ".join(map(terminal_text, [message, *details])))
        self.exit_code = status  # type: ignore[misc]


@contextmanager
def failures() -> Iterator[None]:
    """Turn what a user can put right into a message, and not a traceback."""
    try:
        yield
    except BrokenPipeError:
        # The reader has seen enough, as `head` does. Python must not flush to it on exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except MindInsightError as error:
        pointer = error.pointer if isinstance(error, FilterError) else ()
        raise Failure(str(error), 2, pointer) from None
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        raise Failure(f"{place}{reason(error)}.", 2) from None


def warn(message: object) -> None:
    click.echo(f"Warning: {terminal_text(str(message))}", err=True)


def warn_of_all(diagnostics: Sequence[object]) -> None:
    for diagnostic in diagnostics[:_MOST_WARNINGS]:
        warn(diagnostic)
    if rest := len(diagnostics[_MOST_WARNINGS:]):
        warn(f"And {rest:,} more, which --json lists.")


def print_json(document: Any) -> None:
    click.echo(msgspec.json.encode(json_safe(msgspec.to_builtins(document))))


def print_table(header: Sequence[str], rows: Sequence[Sequence[str]], left: int = 1) -> None:
    """The first `left` columns are aligned left. Nothing is cut short: in a terminal that is too
    narrow, the table goes on below, with its first column again.
    """
    from rich.cells import cell_len  # Slow to import.

    lines = [[terminal_text(text) for text in line] for line in (header, *rows)]
    widths = [max(map(cell_len, column)) for column in zip(*lines)]

    def padded(line: Sequence[str], index: int) -> str:
        space = " " * (widths[index] - cell_len(line[index]))
        return line[index] + space if index < left else space + line[index]

    for number, block in enumerate(_blocks(widths)):
        texts = [_GAP.join(padded(line, index) for index in block).rstrip() for line in lines]
        click.secho(("\n" if number else "") + texts[0], bold=True)
        for text in texts[1:]:
            click.echo(text)


def _blocks(widths: Sequence[int]) -> list[list[int]]:
    room = shutil.get_terminal_size().columns if sys.stdout.isatty() else sys.maxsize
    blocks = [[0]]
    for index in range(1, len(widths)):
        if blocks[-1][1:] and sum(widths[i] + len(_GAP) for i in blocks[-1]) + widths[index] > room:
            blocks.append([0])
        blocks[-1].append(index)
    return blocks


def figure(value: float | None, form: str = ".4g") -> str:
    return "–" if value is None else format(value, form)
