"""What Ascend's and MindSpore's profilers work out about collectives, links and a rank's place."""

import re
from collections import defaultdict
from pathlib import Path
from typing import Annotated, Optional

import msgspec

from mindinsight.formats.profiles.databases import Database
from mindinsight.formats.profiles.recording import Recording
from mindinsight.formats.text_files import document
from mindinsight.formats.text_tables import Row, each_row
from mindinsight.formats.times import MICROSECOND, MILLISECOND
from mindinsight.model.communication import Carried, Transfer

_Amount = Annotated[float, msgspec.Meta(ge=0, lt=1e12)]
_Count = Annotated[int, msgspec.Meta(ge=0, lt=2**24)]
_MB = 10**6
_ENDS = re.compile(r"(\d{1,7})-(\d{1,7})")
# SDMA is the sum of the transports within a machine.
_SUM, _RDMA = "SDMA", "RDMA"


class _Times(msgspec.Struct):
    start: Annotated[float, msgspec.Meta(ge=0, lt=4e15)] = msgspec.field(
        name="Start Timestamp(us)", default=0
    )
    duration: _Amount = msgspec.field(name="Elapse Time(ms)", default=0)
    wait: _Amount = msgspec.field(name="Wait Time(ms)", default=0)
    transit: _Amount = msgspec.field(name="Transit Time(ms)", default=0)


class _Traffic(msgspec.Struct):
    transport: str = msgspec.field(name="Transport Type", default="")
    size: _Amount = msgspec.field(name="Transit Size(MB)", default=0)
    time: _Amount = msgspec.field(name="Transit Time(ms)", default=0)


class _Collective(msgspec.Struct):
    times: _Times = msgspec.field(name="Communication Time Info")
    traffic: dict[str, _Traffic] = msgspec.field(name="Communication Bandwidth Info", default={})


def _number(step: Optional[str]) -> int:
    """`step50`, or only `step` if the profile has no steps."""
    return int(re.sub(r"\D", "", step or "")[:15] or 0)


def _add_transfer(recording: Recording, name: str, group: str, step: str, one: _Collective) -> None:
    if name.startswith("Total"):
        return
    times, traffic = one.times, one.traffic
    size = sum(own.size for transport, own in traffic.items() if transport in (_SUM, _RDMA))
    spans = (times.duration, times.wait, times.transit, traffic.get(_RDMA, _Traffic()).time)
    duration, wait, transit, remote = (round(span * MILLISECOND) for span in spans)
    start = round(times.start * 8) * MICROSECOND // 8  # A float holds it to a quarter of a µs.
    transfer = Transfer(
        name, group, _number(step), start, duration, wait, transit, round(size * _MB), remote
    )
    recording.communication.transfers.append(transfer)


def _add_link(recording: Recording, group: str, step: int, ends: str, traffic: _Traffic) -> None:
    if found := _ENDS.fullmatch(ends):
        amounts = round(traffic.size * _MB), round(traffic.time * MILLISECOND)
        link = Carried(group, step, int(found[1]), int(found[2]), traffic.transport, *amounts)
        recording.communication.links.append(link)
    else:
        recording.problems.count("link", "skipped for lack of two ranks", first=repr(ends[:40]))


def read_transfers(path: Path, recording: Recording) -> None:
    """communication.json"""
    with recording.problems.reading(path):
        for step, sorts in document(path, dict[str, dict[str, dict[str, _Collective]]]).items():
            for key, one in (pair for own in sorts.values() for pair in own.items()):
                name, _, group = key.partition("@")
                _add_transfer(recording, name, group, step, one)


def _is_sum(name: str) -> bool:
    """Newer matrices have a few single collectives beside the sum of all."""
    return "-total" in name or not re.search(r"-(top|middle|bottom)|^Total", name)


def read_matrix(path: Path, recording: Recording) -> None:
    """communication_matrix.json"""
    with recording.problems.reading(path):
        shape = dict[str, dict[str, dict[str, dict[str, _Traffic]]]]
        for step, sorts in document(path, shape).items():
            for key, links in (pair for own in sorts.values() for pair in own.items()):
                for ends, traffic in links.items() if _is_sum(key) else ():
                    _add_link(recording, key.partition("@")[2], _number(step), ends, traffic)


def read_analysis(tables: Database, recording: Recording) -> None:
    """The same two, as tables of analysis.db."""
    key = {"hccl_op_name": str, "group_name": str, "step": str}
    amounts = {"transport_type": str, "transit_size": float, "transit_time": float}

    def traffic_of(transport: Optional[str], size: float, time: float) -> _Traffic:
        named = {"Transit Size(MB)": size or 0, "Transit Time(ms)": time or 0}
        return msgspec.convert({"Transport Type": transport or "", **named}, _Traffic)

    traffic: dict[tuple[str, ...], dict[str, _Traffic]] = defaultdict(dict)
    for *whose, transport, size, time in tables.rows("CommAnalyzerBandwidth", **key, **amounts):
        sort = _RDMA if transport == _RDMA else _SUM
        own = traffic[tuple(whose)]
        if transport in (_SUM, _RDMA) or sort not in own:
            own[sort] = traffic_of(transport, size, time)
    spans = dict.fromkeys(("start_timestamp", "elapse_time", "wait_time", "transit_time"), float)
    for name, group, step, *times in tables.rows("CommAnalyzerTime", **key, **spans):
        named = dict(zip(_Times.__struct_encode_fields__, (time or 0 for time in times)))
        one = _Collective(msgspec.convert(named, _Times), traffic[name, group, step])
        _add_transfer(recording, name or "", group or "", step, one)
    for name, group, step, source, target, *carried in tables.rows(
        "CommAnalyzerMatrix", **key, src_rank=str, dst_rank=str, **amounts
    ):
        if _is_sum(name or ""):
            ends = f"{source}-{target}"
            _add_link(recording, group or "", _number(step), ends, traffic_of(*carried))


_Links = dict[str, dict[str, tuple[_Amount, _Amount, float]]]
"""For each pair of ranks and each transport: milliseconds, kilobytes and their ratio."""


def read_hccl(path: Path, recording: Recording) -> None:
    """MindSpore's hccl_raw_*.csv. Its last row, `-`, is a mean."""

    def take(row: Row) -> None:
        if row.text("step_num") == "-":
            return
        step, shape = row.integer("step_num") or 0, dict[str, tuple[str, _Amount, _Amount, _Links]]
        try:
            links = msgspec.json.decode(row.text("link_info") or "{}", type=_Links)
            calls = msgspec.json.decode(row.text("communication_operator_cost") or "{}", type=shape)
        except msgspec.DecodeError as error:
            raise ValueError(error) from None
        for ends, transports in links.items():
            for transport, (time, size, _) in transports.items():
                _add_link(recording, "", step, ends, _Traffic(transport, size / 1000, time))
        for column, (_, transit, wait, own) in calls.items():
            outward = (ways for ends, ways in own.items() if len(set(ends.split("-"))) > 1)
            total = round(1000 * sum(size for ways in outward for _, size, _ in ways.values()))
            waited, sent = round(wait * MILLISECOND), round(transit * MILLISECOND)
            name = re.sub(r"^stream_\d+_\d+_", "", column)
            transfer = Transfer(name, "", step, None, waited + sent, waited, sent, total)
            recording.communication.transfers.append(transfer)

    each_row(path, recording.problems, ["communication_cost"], take)


class _Group(msgspec.Struct):
    group_name: str = ""
    group_rank: _Count = 0
    global_ranks: list[_Count] = []


class _Job(msgspec.Struct):
    world_size: Optional[_Count] = None


class _Metadata(msgspec.Struct):
    distributed_args: _Job = msgspec.field(default_factory=_Job)
    parallel_group_info: dict[str, _Group] = {}
    rank_size: Optional[_Count] = None


def read_place(path: Path, recording: Recording) -> None:
    """profiler_metadata.json and profiler_info_*.json"""
    with recording.problems.reading(path):
        found, known = document(path, _Metadata), recording.communication
        known.world_size = found.distributed_args.world_size or found.rank_size or known.world_size
        for group in found.parallel_group_info.values():
            known.groups[group.group_name] = group.global_ranks
            if group.group_name == "pp" and len(group.global_ranks) > 1:
                known.stage = group.group_rank


class _Flops(msgspec.Struct):
    millions: _Amount = msgspec.field(name="FLOPs")


def read_step_flops(path: Path, recording: Recording) -> None:
    """MindSpore's flops_summary_*.json"""
    with recording.problems.reading(path):
        recording.step_flops = document(path, _Flops).millions * 1e6
