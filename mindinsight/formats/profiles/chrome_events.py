"""A JSON list of Chrome events as columns. msgspec is the reference, and C an optional shortcut."""

from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any, NamedTuple, Optional, Union

import msgspec
import numpy as np
from msgspec import UNSET, Raw, UnsetType, field

from mindinsight.core.numbering import Numbering
from mindinsight.formats.times import FARTHEST, from_microseconds
from mindinsight.model.series import Array
from mindinsight.model.trace import NONE

Id = Union[int, str, float, None]
Scan = Callable[[bytes, tuple[bytes, ...]], Optional[tuple[list[bytes], bytes]]]

_Kept = Union[Raw, UnsetType]


class _Args(msgspec.Struct, omit_defaults=True, gc=False):
    """Apart from the first two, these belong to an event's head."""

    correlation: Any = None
    connection_id: Any = None
    name: _Kept = UNSET
    type: _Kept = UNSET
    fullname: _Kept = UNSET
    grid: _Kept = UNSET
    block: _Kept = UNSET
    flops: _Kept = UNSET
    dims: _Kept = field(default=UNSET, name="Input Dims")
    old_dims: _Kept = field(default=UNSET, name="Input dims")
    dtypes: _Kept = field(default=UNSET, name="Input type")
    stack: _Kept = field(default=UNSET, name="Call stack")
    task_type: _Kept = field(default=UNSET, name="Task Type")
    blocks_per_sm: _Kept = field(default=UNSET, name="blocks per SM")
    occupancy: _Kept = field(default=UNSET, name="est. achieved occupancy %")
    collective: _Kept = field(default=UNSET, name="Collective name")
    group: _Kept = field(default=UNSET, name="Process Group Name")
    ranks: _Kept = field(default=UNSET, name="Process Group Ranks")
    elements_in: _Kept = field(default=UNSET, name="In msg nelems")
    elements_out: _Kept = field(default=UNSET, name="Out msg nelems")
    source: _Kept = field(default=UNSET, name="Src Rank")
    target: _Kept = field(default=UNSET, name="Dst Rank")
    dtype: _Kept = UNSET
    data_type: _Kept = UNSET
    count: _Kept = UNSET


class _Event(msgspec.Struct, gc=False):
    ph: str = ""
    name: Id = ""
    cat: Optional[str] = ""
    pid: Id = 0
    tid: Id = 0
    ts: Raw = Raw()
    dur: Raw = Raw()
    id: Id = None
    args: Optional[_Args] = None


_KEPT = tuple(name.encode() for name in _Args.__struct_encode_fields__[2:])
_ROW = np.dtype(
    [(name, "i8") for name in ("start", "duration", "link")]
    + [(name, "i4") for name in ("head", "first", "last", "padding")]
)
decode_event = msgspec.json.Decoder(_Event).decode
_decode_events = msgspec.json.Decoder(list[_Event]).decode


class Head(NamedTuple):
    """What many events share. `args` is the JSON of those arguments that say what sort they are."""

    ph: str
    pid: Id
    tid: Id
    cat: Optional[str]
    name: Id
    args: bytes


class Events(NamedTuple):
    """`head` has places in `heads`. `text_of` gives an event's whole JSON, by its place."""

    heads: list[Head]
    head: Array
    start: Array
    duration: Array
    link: Array
    text_of: Callable[[int], bytes]


def compiled_scan() -> Optional[Scan]:
    """None if the package was installed without a compiler."""
    try:
        from mindinsight.formats.profiles._trace_scan import scan
    except ImportError:
        return None
    return scan


class EventDecoder:
    """Raises what msgspec does for a list that is not valid."""

    def __init__(self, scan: Optional[Scan]) -> None:
        self._scan = scan
        self._head_of = cache(lambda text: _head(decode_event(text)))

    def __call__(self, text: bytes) -> Events:
        if scanned := self._scan and self._scan(text, _KEPT):
            with suppress(msgspec.DecodeError, UnicodeError):
                return self._from_scan(text, *scanned)
        return _decoded(text)

    def _from_scan(self, text: bytes, heads: list[bytes], table: bytes) -> Events:
        rows = np.frombuffer(table, _ROW)
        first, last = rows["first"], rows["last"]
        columns = rows["head"], rows["start"], rows["duration"], rows["link"]
        return Events(list(map(self._head_of, heads)), *columns, lambda n: text[first[n] : last[n]])


def _head(event: _Event) -> Head:
    args = msgspec.json.encode(event.args)
    return Head(event.ph, event.pid, event.tid, event.cat, event.name, args)


def _taken_link(args: Optional[_Args]) -> int:
    if args is None:
        return NONE
    link = args.connection_id if args.correlation is None else args.correlation
    args.correlation = args.connection_id = None
    try:
        link = msgspec.convert(link, int, strict=False) if link is not None else NONE
    except msgspec.ValidationError:
        return NONE
    return link if 0 <= link < FARTHEST else NONE


def _decoded(text: bytes) -> Events:
    events, heads = _decode_events(text), Numbering[Head]()
    links = np.array([_taken_link(event.args) for event in events], np.int64)
    head = np.array([heads[_head(event)] for event in events], np.int32)
    start = np.array([from_microseconds(bytes(event.ts)) for event in events], np.int64)
    duration = np.array([from_microseconds(bytes(event.dur)) for event in events], np.int64)
    texts = cache(lambda: msgspec.json.decode(text, type=list[Raw]))
    return Events(list(heads), head, start, duration, links, lambda n: bytes(texts()[n]))
