"""Files that are cut short, damaged, or no event files at all."""

import struct
import tracemalloc

import pytest

import mindinsight as mi
from tests.support.events import frame, masked_crc32c, pairs

THREE = [(1, 1.0), (2, 2.0), (3, 3.0)]


def loss(experiment):
    return pairs(experiment.runs["."].scalars("loss"))


def test_a_record_cut_at_each_byte_is_read_once_it_is_complete(tmp_path, fmt):
    whole, two = fmt.records(THREE), len(fmt.records(THREE[:2]))
    for cut in range(two, len(whole)):
        path = fmt.path(tmp_path / str(cut))
        path.write_bytes(whole[:cut])
        experiment = mi.open(path.parent)
        assert (loss(experiment), experiment.diagnostics) == (THREE[:2], [])
        with open(path, "ab") as file:
            file.write(whole[cut:])
        experiment.reload()
        assert pairs(experiment.runs["."].scalars("loss", superseded=True)) == THREE
        assert experiment.diagnostics == []


def test_a_flipped_byte_anywhere_costs_only_its_record(tmp_path, fmt):
    start, end = len(fmt.records(THREE[:1])), len(fmt.records(THREE[:2]))
    for position in range(start, end):
        data = bytearray(fmt.records(THREE))
        data[position] ^= 0x40
        path = fmt.path(tmp_path / str(position))
        path.write_bytes(data)
        experiment = mi.open(path.parent)
        assert loss(experiment) == [THREE[0], THREE[2]]
        [diagnostic] = experiment.diagnostics
        assert (diagnostic.file, diagnostic.offset) == (str(path), start)
        assert ("length" if position < start + 12 else "checksum") in diagnostic.message


def test_a_gap_of_zeros_is_reported_and_read_again_when_filled(tmp_path, fmt):
    before, after = fmt.records(THREE[:2]), fmt.records([(200, 3.0), (201, 4.0)])
    path = fmt.path(tmp_path)
    path.write_bytes(before + bytes(4096) + after)
    experiment = mi.open(tmp_path)
    assert len(loss(experiment)) == 4
    [gap] = experiment.diagnostics
    assert (gap.offset, gap.message) == (len(before), "Skipped 4,096 bytes: they are all zero.")

    with open(path, "r+b") as file:
        file.seek(len(before))
        file.write(fmt.record(3, 9.0))
    experiment.reload()
    assert [step for step, _ in loss(experiment)] == [1, 2, 3, 200, 201]


def test_a_zero_tail_is_read_again(tmp_path, fmt):
    path, last = fmt.path(tmp_path), fmt.records(THREE[2:])
    path.write_bytes(fmt.records(THREE[:2]) + bytes(len(last)))
    experiment = mi.open(tmp_path)
    assert loss(experiment) == THREE[:2]
    assert "all zero" in experiment.diagnostics[0].message
    path.write_bytes(fmt.records(THREE))
    for later in (mi.open(tmp_path), experiment):
        later.reload()
        assert (loss(later), later.diagnostics) == (THREE, [])


@pytest.mark.parametrize("claimed", [2**29, 2**31, 2**63])
def test_an_absurd_length_is_skipped_and_allocates_nothing(tmp_path, fmt, claimed):
    length = struct.pack("<Q", claimed)
    liar = length + struct.pack("<I", masked_crc32c(length))
    fmt.path(tmp_path).write_bytes(fmt.records(THREE[:1]) + liar + fmt.records(THREE[1:]))
    mi.open  # noqa: B018 - imports, which must not be measured
    tracemalloc.start()
    experiment = mi.open(tmp_path)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert loss(experiment) == THREE
    assert [d.offset for d in experiment.diagnostics] == [len(fmt.records(THREE[:1]))]
    assert peak < 5_000_000


@pytest.mark.parametrize(
    "content", [b"hello\n", b"step,loss\r\n" * 5000, b"\x1f\x8b\x08" + b"\xff" * 99]
)
def test_a_file_that_is_no_event_file_gets_one_message(tmp_path, fmt, content):
    fmt.path(tmp_path).write_bytes(content)
    fmt.write(tmp_path, THREE, created=1)
    experiment = mi.open(tmp_path)
    [diagnostic] = experiment.diagnostics
    assert diagnostic.message.startswith("This is not an event file")
    assert loss(experiment) == THREE


def test_a_record_with_right_checksums_and_no_event_inside(tmp_path, fmt):
    fmt.path(tmp_path).write_bytes(frame(b"\xff\xff\xff") + fmt.records(THREE))
    experiment = mi.open(tmp_path)
    assert loss(experiment) == THREE
    assert "no valid Event" in experiment.diagnostics[0].message


def test_endless_problems_are_counted_not_listed(tmp_path, fmt):
    fmt.path(tmp_path).write_bytes(frame(b"\xff") * 250 + fmt.records(THREE))
    diagnostics = mi.open(tmp_path).diagnostics
    assert len(diagnostics) == 101
    assert diagnostics[-1].message == "And 150 more problems in this file."
