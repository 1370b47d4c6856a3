"""Jobs of many ranks, simulated event by event and written as Kineto traces.

It shares no code with the product. Each rank's host loads a batch, launches a step's kernels and
waits for them. A collective ends once its last rank has begun it and its bytes have gone over.
Times are microseconds.
"""

import math
import random
from collections import defaultdict, deque
from dataclasses import dataclass, replace
from typing import NamedTuple, Optional

import msgspec

from tests.support.traces import V100, Trace

LOADER = "enumerate(DataLoader)#_MultiProcessingDataLoaderIter.__next__"
_LAUNCH, _LATENCY, _BYTES_A_MICROSECOND = 6, 20, 20_000
_COMPUTE = 7


class Model(NamedTuple):
    """`kernels` are a layer's, with their forward times. Sizes are bytes."""

    kernels: dict
    layers: int
    activation: int
    gradient: int
    loading: int


MODELS = {
    "perceptron": Model({"sgemm": 2500, "relu": 200}, 2, 2 << 20, 20 << 20, 500),
    "convolutions": Model({"conv": 3000, "norm": 700, "pool": 150}, 1, 6 << 20, 8 << 20, 2000),
    "transformer": Model({"attention": 1800, "feed_forward": 2600}, 2, 8 << 20, 48 << 20, 300),
    "recommender": Model({"embedding": 900, "interaction": 5200}, 1, 3 << 20, 30 << 20, 3000),
}


class Fault(NamedTuple):
    """`share` is of the rank's own work, or for a link of each of its transfers."""

    rank: int
    cause: str
    share: float
    steps: Optional[range] = None


@dataclass(frozen=True)
class Plan:
    """Ranks go by stage, then replica, then tensor shard. `noise` is 1 for about 1 % of a step."""

    data: int = 1
    tensor: int = 1
    stages: int = 1
    model: str = "perceptron"
    steps: int = 8
    batches: int = 1
    noise: float = 0
    skew: float = 0
    drift: float = 0
    fault: Optional[Fault] = None
    is_overlapped: bool = True
    seed: int = 0

    @property
    def size(self):
        return self.data * self.tensor * self.stages

    def clock(self, rank):
        """How far it is ahead, and how much faster it runs."""
        chance = random.Random(f"{self.seed} clock {rank}")
        return chance.uniform(-1, 1) * self.skew, chance.uniform(-1, 1) * self.drift


class Simulation:
    """`events` has each rank's, as the name of a method of `_Writer` and its arguments."""

    def __init__(self, plan):
        self.plan, self.events = plan, [[] for _ in range(plan.size)]
        self.ends = [0.0] * plan.size
        self._arrivals, self._ends = defaultdict(list), {}
        self._network = {}
        waiting = defaultdict(list)
        running = deque(_Rank(self, rank).run() for rank in range(plan.size))
        while running:
            rank = running.popleft()
            if (key := next(rank, None)) is not None:
                waiting[key].append(rank)
            for over in [key for key in self._network if key in waiting]:
                running += waiting.pop(over)
            self._network.clear()
        assert not waiting, "The schedule has a deadlock."

    @property
    def step(self):
        return sum(self.ends) / self.plan.size / self.plan.steps

    def arrive(self, key, members, time, size, step):
        self._arrivals[key].append(time)
        if len(self._arrivals[key]) == len(members):
            plan, count = self.plan, len(members)
            transfer = _LATENCY + size * (2 - 2 / count) / _BYTES_A_MICROSECOND
            transfer *= random.Random(f"{plan.seed} {key}").lognormvariate(0, 0.04 * plan.noise)
            transfer *= 1 + sum(self.share("link", rank, step) for rank in members)
            self._ends[key] = self._network[key] = max(self._arrivals.pop(key)) + transfer

    def end_of(self, key):
        while key not in self._ends:
            yield key
        return self._ends[key]

    def share(self, cause, rank, step):
        fault = self.plan.fault
        is_hit = fault and fault[:2] == (rank, cause) and (not fault.steps or step in fault.steps)
        return fault.share if is_hit else 0

    def trace(self, rank):
        writer = _Writer(self.plan, rank)
        for method, *arguments in self.events[rank]:
            getattr(writer, method)(*arguments)
        return writer.trace

    def save(self, folder, ranks=None):
        folder.mkdir(parents=True, exist_ok=True)
        for rank in range(self.plan.size) if ranks is None else ranks:
            trace = self.trace(rank)
            content = msgspec.json.encode({**trace.header, "traceEvents": trace.events})
            (folder / f"rank{rank}.pt.trace.json").write_bytes(content)
        return folder


def cost(simulation):
    """What a mean step wins if the same job, with the same noise, has no fault."""
    return simulation.step - Simulation(replace(simulation.plan, fault=None)).step


class _Rank:
    def __init__(self, job, rank):
        plan = self.plan = job.plan
        self.job, self.rank, self.model = job, rank, MODELS[plan.model]
        self.chance = random.Random(f"{plan.seed} rank {rank}")
        self.pace = self.chance.lognormvariate(0, 0.003 * plan.noise)
        self.stage, within = divmod(rank, width := plan.data * plan.tensor)
        first = rank - within
        self.shards = range(rank - rank % plan.tensor, rank - rank % plan.tensor + plan.tensor)
        self.replicas = range(first + rank % plan.tensor, first + width, plan.tensor)
        self.line = range(within, plan.size, width)
        self.compute = 3 * plan.batches * self.model.layers * sum(self.model.kernels.values())
        self.host = self.device = 0.0
        self.counts, self.pending, self.free = defaultdict(int), {}, defaultdict(float)

    def run(self):
        plan, chance, add = self.plan, self.chance, self.job.events[self.rank].append
        own = self.compute + self.model.loading
        for self.step in range(1, plan.steps + 1):
            start, extra = self.host, {}
            for cause in ("input", "host", "device", "work"):
                extra[cause] = self.job.share(cause, self.rank, self.step) * own
            pace = self.pace * chance.lognormvariate(0, 0.005 * plan.noise)
            self.slowness = pace * (1 + extra["device"] / self.compute)
            loading = self.model.loading * chance.lognormvariate(0, 0.05 * plan.noise)
            add(("range", LOADER, start, loading + extra["input"]))
            stumble = chance.expovariate(1) * (0.02 if chance.random() < 0.01 else 0.002)
            self.host += loading + extra["input"] + extra["host"] + stumble * own * plan.noise
            yield from self._batches(extra["work"] / plan.batches)
            for stream in list(self.pending):
                self.device = max(self.device, (yield from self._settled(stream)))
            self._kernel("adam", 200)
            self.host = self.job.ends[self.rank] = max(self.host, self.device) + 30
            add(("range", f"ProfilerStep#{self.step}", start, self.host - start))

    def _batches(self, more):
        """One forward, one backward, after as many forward as there are later stages."""
        count = self.plan.batches
        ahead = min(self.plan.stages - self.stage - 1, count)
        for turn in range(count + ahead):
            if turn < count:
                yield from self._pass(1, more)
            if turn >= ahead:
                yield from self._pass(-1, 0, is_last=turn == count + ahead - 1)

    def _pass(self, direction, more, is_last=False):
        model, line = self.model, self.line
        if 0 <= (source := self.stage - direction) < len(line):
            yield from self._call("recv", line, model.activation, True, source)
        if more:
            self._kernel("experts", more)
        for layer in range(model.layers):
            for name, time in model.kernels.items():
                self._kernel(*((name, time) if direction > 0 else (f"{name}_grad", 2 * time)))
            yield from self._call("allreduce", self.shards, model.activation, True)
            if is_last:
                is_awaited = not self.plan.is_overlapped
                yield from self._call(
                    "allreduce", self.replicas, model.gradient + layer, is_awaited
                )
        if 0 <= (target := self.stage + direction) < len(line):
            yield from self._call("send", line, model.activation, False, target)

    def _kernel(self, name, time):
        time *= self.slowness * self.chance.lognormvariate(0, 0.015 * self.plan.noise)
        start = max(self.device, self.host + _LAUNCH) + 1
        self.job.events[self.rank].append(("kernel", name, self.host, start, time))
        self.host, self.device = self.host + _LAUNCH, start + time

    def _call(self, kind, group, size, is_awaited, peer=None):
        if len(group) == 1:
            return
        members = tuple(group) if peer is None else (self.rank, group[peer])
        members = members[::-1] if kind == "recv" else members
        stream = (group, members if peer is not None else None)
        start = max(self.device, self.host + _LAUNCH, (yield from self._settled(stream))) + 2
        self.counts[stream] += 1
        self.job.arrive(key := (stream, self.counts[stream]), members, start, size, self.step)
        self.pending[stream] = key, ("call", kind, stream, size, peer, self.host, start)
        self.host += _LAUNCH
        if is_awaited:
            self.device = yield from self._settled(stream)

    def _settled(self, stream):
        """When the stream's last call ends. Its ranks do not all end at the very same time."""
        if stream in self.pending:
            key, event = self.pending.pop(stream)
            end = yield from self.job.end_of(key)
            self.free[stream] = end + self.chance.random() * 4 * self.plan.noise
            self.job.events[self.rank].append((*event, self.free[stream] - event[-1]))
        return self.free[stream]


class _Writer:
    def __init__(self, plan, rank):
        place = {"backend": "nccl", "rank": rank, "world_size": plan.size}
        self.trace = Trace(deviceProperties=[V100], distributedInfo=place)
        (self._ahead, self._drift), self._streams = plan.clock(rank), {}

    def _at(self, time):
        return round(1e9 + self._ahead + time * (1 + self._drift), 3)

    def _span(self, start, length):
        return self._at(start), round(self._at(start + length) - self._at(start), 3)

    def range(self, name, start, length):
        self.trace.range(name, *self._span(start, length))

    def kernel(self, name, launch, start, length, stream=_COMPUTE, **args):
        self.trace.kernel(name, *self._span(start, length), self._at(launch), stream, **args)

    def call(self, kind, stream, size, peer, *times):
        group = stream[0]
        args = {
            "Collective name": kind,
            "In msg nelems": size,
            "Out msg nelems": size,
            "dtype": "Byte",
            "Group size": len(group),
            "Process Group Name": f"{group.start}:{group.step}",
            "Process Group Ranks": str(list(group)) if len(group) < 30 else f"[{group[0]}, ...]",
        }
        if peer is not None:
            args["Dst Rank" if kind == "send" else "Src Rank"] = peer
        number = self._streams.setdefault(stream, 20 + len(self._streams))
        name = "AllReduce_Sum_f32" if peer is None else "SendRecv"
        self.kernel(f"ncclDevKernel_{name}", *times, number, **args)


def drawn(seed, models, is_healthy=False):
    """A job of 8 to 256 ranks. A fault lasts, or passes after a few steps."""
    chance = random.Random(seed)
    size = 2 ** chance.randint(3, 8)
    tensor, stages = chance.choice([(1, 1), (2, 1), (4, 1), (8, 1), (1, 2), (1, 4), (2, 2), (2, 4)])
    steps, data = chance.randint(10, 16), size // tensor // stages
    # Only where a rank is in two groups can its link be told from its neighbours'.
    is_crossed = sum(count > 1 for count in (data, tensor, stages)) > 1 and size > 8
    cause = chance.choice(["input", "host", "device", "work"] + ["link"] * is_crossed)
    share = chance.uniform(1, 4) if cause == "link" else 0.05 * math.exp(chance.uniform(0, 2))
    first = chance.randint(1, steps - 5)
    when = chance.choice([None, range(first, first + chance.randint(3, 5))])
    # A later stage's host has the bubble to spare, so a delay there is no slowdown.
    rank = chance.randrange(size // stages if cause in ("input", "host") else size)
    fault = None if is_healthy else Fault(rank, cause, share, when)
    batches = 1 if stages == 1 else stages + chance.randint(0, 1)
    noise, is_overlapped = chance.uniform(0.3, 1.5), chance.random() < 0.7
    shape = data, tensor, stages, chance.choice(models), steps, batches
    return Plan(*shape, noise, 2e7, 5e-5, fault, is_overlapped, seed)
