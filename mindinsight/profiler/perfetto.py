"""Any profile as a Chrome trace, which Perfetto opens."""

from __future__ import annotations

import os
from collections.abc import Iterator

import msgspec

from mindinsight.core.files import check_free
from mindinsight.core.numbering import Numbering
from mindinsight.model.trace import Label, Work
from mindinsight.profiler import zoom
from mindinsight.profiler.profile import Excerpt

_encode = msgspec.json.encode


def _microseconds(nanoseconds: int) -> bytes:
    return b"%d.%03d" % divmod(max(nanoseconds, 0), 1000)


def export(excerpt: Excerpt, path: str | os.PathLike[str], force: bool) -> None:
    check_free(path, force)
    with open(path, "wb") as file:
        file.writelines(chrome_trace(excerpt))


def chrome_trace(excerpt: Excerpt) -> Iterator[bytes]:
    """Its times count from the start of the profile. The events' other arguments are left out."""
    header = excerpt.profile.header
    processes = Numbering[str]({"": 0})
    places = _places(excerpt, processes)
    yield b'{"displayTimeUnit":"ns","traceEvents":[\n'
    for events in (
        _slices(excerpt, places),
        _arrows(excerpt, places),
        _counters(excerpt, processes),
    ):
        yield from events
    names = [
        b'{"ph":"M","name":"thread_name",%b,"args":%b}'
        % (place, _encode({"name": header.tracks[track].name}))
        for place, track in dict(zip(places, header.rows)).items()
    ]
    names += [
        _encode({"ph": "M", "name": "process_name", "pid": pid, "args": {"name": group}})
        for group, pid in processes.items()
        if group
    ]
    yield b",\n".join(names) + b"\n]}\n"


def _places(excerpt: Excerpt, processes: Numbering[str]) -> list[bytes]:
    """A thread's slices must nest, so each line of a device is a thread of its own."""
    header, threads = excerpt.profile.header, Numbering[tuple[int, int]]({(-1, -1): 0})
    return [
        b'"pid":%d,"tid":%d'
        % (
            processes[header.tracks[track].group],
            threads[track, 0 if header.tracks[track].device is None else row],
        )
        for row, track in enumerate(header.rows)
    ]


def _described(label: Label) -> bytes:
    facts = {
        name: getattr(label, name) for name in ("type", "shapes", "dtypes", "unit", "grid", "block")
    }
    args = {name: fact for name, fact in facts.items() if fact}
    return _encode({"name": label.name, "cat": label.work.name.lower(), "args": args})[1:-1]


def _slices(excerpt: Excerpt, places: list[bytes]) -> Iterator[bytes]:
    labels, table = list(map(_described, excerpt.labels)), excerpt.profile.tables["slices"]
    is_step = excerpt.profile.work == Work.STEP
    for row, place in enumerate(places):
        for part in zoom.window(table, row, excerpt.start, excerpt.end):
            middle = (part["start"] + part["end"]) // 2  # A neighbour's marker may reach in.
            is_kept = ~is_step[part["label"]] | (
                (middle >= excerpt.start) & (middle <= excerpt.end)
            )
            yield b"".join(
                b'{"ph":"X",%b,%b,"ts":%b,"dur":%b},\n'
                % (labels[label], place, _microseconds(start), _microseconds(end - start))
                for label, start, end in zip(
                    *(part[name][is_kept].tolist() for name in ("label", "start", "end"))
                )
            )


def _arrows(excerpt: Excerpt, places: list[bytes]) -> Iterator[bytes]:
    point = b'{"ph":"%b","bp":"e","cat":"flow","name":"flow","id":%d,%b,"ts":%b},\n'
    for first, part in excerpt.profile.tables["arrows"].around((excerpt.start,), (excerpt.end,)):
        rows = part[["source_row", "start", "target_row", "end"]].tolist()
        yield b"".join(
            point % (b"s", number, places[source], _microseconds(start))
            + point % (b"f", number, places[target], _microseconds(end))
            for number, (source, start, target, end) in enumerate(rows, first)
            if excerpt.start <= start and end <= excerpt.end
        )


def _counters(excerpt: Excerpt, processes: Numbering[str]) -> Iterator[bytes]:
    sample = b'{"ph":"C","name":%b,"pid":%d,"ts":%b,"args":{"value":%r}},\n'
    for row, (group, name, *_) in enumerate(excerpt.profile.header.series):
        for part in zoom.window(
            excerpt.profile.tables["counters"], row, excerpt.start, excerpt.end
        ):
            yield b"".join(
                sample % (_encode(name), processes[group], _microseconds(time), value)
                for time, value in zip(part["start"].tolist(), part["most"].tolist())
            )
