"""What profilers record about the communication of one rank. Times are nanoseconds."""

from typing import NamedTuple, Optional

import msgspec


class Exchange(msgspec.Struct, frozen=True, array_like=True):
    """What a trace says of a collective. `ranks` lists its group, and `peer` is a place in that."""

    kind: str = ""
    group: str = ""
    ranks: str = ""
    size: Optional[int] = None
    peer: Optional[int] = None
    is_repeated: bool = False
    """The library had to send it again."""


class Transfer(NamedTuple):
    """One collective, as the vendor's analysis divides it. MindSpore's have no times of day."""

    name: str
    group: str
    step: int
    start: Optional[int]
    duration: int
    wait: int
    transit: int
    size: int
    rdma_transit: int = 0


class Carried(NamedTuple):
    """What went over one link in a step. Its ends are places in the group."""

    group: str
    step: int
    source: int
    target: int
    transport: str
    size: int
    time: int


class Communication(msgspec.Struct):
    """`stage` is the rank's in a pipeline."""

    world_size: Optional[int] = None
    stage: Optional[int] = None
    groups: dict[str, list[int]] = {}
    transfers: list[Transfer] = []
    links: list[Carried] = []
