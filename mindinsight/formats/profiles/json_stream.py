"""Reading the events of a JSON trace a piece at a time, and mending what real profilers break.

A piece is cut where one event seems to end and the next to begin. If it decodes as a list, the cut
was right. Otherwise its events are taken one by one, so that a bad one costs only itself.
"""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterator
from decimal import Decimal
from pathlib import Path
from typing import Any, Generic, TypeVar

import msgspec

from mindinsight.core.errors import FormatError
from mindinsight.formats.problems import Problems
from mindinsight.formats.text_files import CompressionError, pieces

T = TypeVar("T")

MOST_EVENT_BYTES = 64 << 20
_WINDOW = 1 << 16
_START = re.compile(rb'\A\s*\[|"traceEvents"\s*:\s*\[')
_BETWEEN = re.compile(rb'\}(?=[\s,]*\{\s*"(?:ph|name|cat|pid|tid|ts|dur|args|id|bp)"\s*:)')
_LAST = re.compile(rb'\}(?=[\s,]*\]\s*(?:\Z|\}\s*\Z|,\s*"))')
_FILLER = re.compile(rb"[\s,]*")
_ESCAPE = re.compile(r'\\(["\\/bfnrt]|u[0-9a-fA-F]{4})?')
_NAME = re.compile(r'("name"\s*:\s*)"(.*?)"(?=\s*(?:,\s*"[\w ]+"\s*:|\}\s*\Z))', re.DOTALL)
_SURROGATE = re.compile("[\ud800-\udfff]")
_STRING_OR_SLIP = re.compile(
    r'"(?:[^"\\]|\\.)*"|,(?=\s*[}\]])|(-?\b(?:inf|nan|Infinity|NaN|N/A)\b)', re.DOTALL
)
_BAD = (msgspec.DecodeError, UnicodeError, RecursionError)
_LENIENT = json.JSONDecoder(parse_float=Decimal, strict=False)
_ENCODER = msgspec.json.Encoder(decimal_format="number")


class EventStream(Generic[T]):
    """Gives lists of events, each decoded and as text. After that, `header` has the other keys.

    `decode` takes a JSON list, and `check` one event. Both raise what msgspec does for a bad one.
    """

    def __init__(
        self,
        path: Path,
        decode: Callable[[bytes], T],
        check: Callable[[bytes], object],
        problems: Problems,
        report: Callable[[float], None],
    ) -> None:
        self.header: dict[str, Any] = {}
        self._pieces, self._problems = pieces(path, report), problems
        self._decode, self._check = decode, check
        self._text, self._offset = b"", 0
        self._is_whole = self._is_closed = False

    def __iter__(self) -> Iterator[tuple[T, bytes]]:
        while not (start := _START.search(self._text)):
            if not self._read():
                raise FormatError('it is neither a list of events nor has it "traceEvents"')
        before, is_list = self._text[: start.end()], b'"' not in start[0]
        self._drop(start.end())
        while not self._is_closed and (self._read() or self._text):
            yield self._together() or self._apart()
        if not self._is_closed:
            self._problems.note("The file is cut short. The events before the cut are shown.")
        while not is_list and len(self._text) < MOST_EVENT_BYTES and self._read():
            pass
        if not is_list:
            self._read_header(before)

    def _together(self) -> tuple[T, bytes] | None:
        cuts = list(_BETWEEN.finditer(self._text, max(len(self._text) - _WINDOW // 8, 0)))
        if not cuts:
            return None
        text = b"".join((b"[", memoryview(self._text)[: cuts[-1].end()], b"]"))
        try:
            events = self._decode(text)
        except _BAD:
            return None
        self._drop(_skip(self._text, cuts[-1].end()))
        return events, text

    def _apart(self) -> tuple[T, bytes]:
        text = b"[%b]" % b",".join(self._singly())
        return self._decode(text), text

    def _read(self) -> bool:
        if len(self._text) > MOST_EVENT_BYTES:
            raise FormatError(f"{MOST_EVENT_BYTES >> 20} MiB of it hold no whole event")
        try:
            piece = next(self._pieces, None)
        except CompressionError as error:
            self._problems.note(f"The rest of the file is skipped: {error}.")
            piece = None
        self._is_whole = piece is None
        self._text += piece or b""
        return not self._is_whole

    def _drop(self, count: int) -> None:
        self._text = self._text[count:]
        self._offset += count

    def _singly(self) -> Iterator[bytes]:
        """The events at the start of the text, as valid JSON. An unfinished one waits for more."""
        text, at = self._text, _skip(self._text, 0)
        while at < len(text) and text[at] != ord("]"):
            following = _BETWEEN.search(text, at)
            end = following.end() if following else 0
            if not (end and self._is_valid(text[at:end])):
                end = _end_of_value(text, at) or end or self._end_of_last(at)
            if not end:
                break
            if event := self._mended(text[at:end], self._offset + at):
                yield event
            at = _skip(text, end)
        self._is_closed = text[at : at + 1] == b"]"
        self._drop(at + self._is_closed)

    def _end_of_last(self, at: int) -> int:
        if not self._is_whole:
            return 0
        last = _LAST.search(self._text, at)
        return last.end() if last else len(self._text)

    def _is_valid(self, event: bytes) -> bool:
        try:
            self._check(event)
        except _BAD:
            return False
        return True

    def _mended(self, event: bytes, offset: int) -> bytes | None:
        if self._is_valid(event):
            return event
        mended = repaired(event)
        if mended is not None and self._is_valid(mended):
            self._problems.count("event", "not valid JSON, and repaired", offset=offset)
            return mended
        self._problems.count("event", "unreadable, and skipped", offset=offset)
        return None

    def _read_header(self, before: bytes) -> None:
        """Each half stands alone, so that a damaged end does not cost the start."""
        halves = [before + b"]}", b'{"":[]' + self._text] if self._is_closed else [before + b"]}"]
        for half in map(repaired, halves):
            keys = half and json.loads(half)
            if isinstance(keys, dict):
                self.header.update(keys)
            else:
                self._problems.note("What surrounds the events is damaged, and was skipped.")


def _skip(text: bytes, at: int) -> int:
    filler = _FILLER.match(text, at)
    return filler.end() if filler else at


def _end_of_value(text: bytes, at: int) -> int:
    """Where the JSON value that starts here ends. 0 if it is broken or unfinished."""
    for size in (_WINDOW, len(text)):
        try:
            return at + _LENIENT.raw_decode(text[at : at + size].decode("latin-1"))[1]
        except json.JSONDecodeError as error:
            if error.pos < size - 8 and not error.msg.startswith("Unterminated"):
                break
        except (ValueError, ArithmeticError, RecursionError):
            break
    return 0


def repaired(event: bytes) -> bytes | None:
    """As valid JSON. None if it has other faults than bad bytes, quotes, escapes and commas."""
    text = _SURROGATE.sub(_spelled, event.decode("utf-8", "surrogateescape"))
    with_name = _NAME.sub(lambda m: m[1] + json.dumps(m[2].replace("\\\\", "\\")), text, 1)
    for attempt in (text, with_name):
        escaped = _ESCAPE.sub(lambda match: match[0] if match[1] else "\\\\", attempt)
        try:
            return _ENCODER.encode(_LENIENT.decode(_STRING_OR_SLIP.sub(_without_slip, escaped)))
        except (ValueError, ArithmeticError, RecursionError):
            continue
    return None


def _spelled(match: re.Match[str]) -> str:
    return f"\\\\x{ord(match[0]) & 0xFF:02x}"


def _without_slip(match: re.Match[str]) -> str:
    return "null" if match[1] else "" if match[0] == "," else match[0]
