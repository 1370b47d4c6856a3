"""What has been worked out about a dump, each part when it is first asked for."""

from __future__ import annotations

import threading
from collections import Counter, OrderedDict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

import msgspec

from mindinsight.core.diagnostics import Diagnostic
from mindinsight.core.findings import Finding
from mindinsight.debugger import advice, overflows
from mindinsight.debugger.checking import hits_of
from mindinsight.debugger.conditions import Watchpoint
from mindinsight.debugger.dump import Dump
from mindinsight.debugger.inspecting import graph_of
from mindinsight.debugger.results import Extent, HitReport, NonFinite
from mindinsight.graph.analysis import Analysis
from mindinsight.model.dump import Frame
from mindinsight.model.graph import Model

_MOST_HITS, _KEPT_VERDICTS = 500, 256


@dataclass
class Verdict:
    """A watchpoint's first `hits` over all steps. `obstacles` count what it could not judge."""

    hits: list[HitReport] = field(default_factory=list)
    count: int = 0
    obstacles: Counter[int] = field(default_factory=Counter)


class Review:
    def __init__(self, dump: Dump) -> None:
        self.dump = dump
        self.graph = lru_cache(2)(self._graph)
        self._verdicts: OrderedDict[object, Verdict] = OrderedDict()
        self._lock = threading.Lock()

    @cached_property
    def diagnostics(self) -> list[Diagnostic]:
        return self.dump.diagnostics

    @cached_property
    def first(self) -> NonFinite | None:
        return overflows.first_non_finite(self.dump)

    @cached_property
    def findings(self) -> list[Finding]:
        return advice.findings(self.dump, self.first)

    @cached_property
    def extents(self) -> list[Extent]:
        return overflows.extents(self.dump)

    def verdicts(
        self,
        watchpoints: Sequence[Watchpoint],
        search: str = "",
        pace: Callable[[Iterable[Frame]], Iterable[Frame]] = iter,
        most: int | None = _MOST_HITS,
    ) -> list[Verdict]:
        """Of the calls whose names hold a text. Only new watchpoints are checked, in one pass.

        `pace` may end that by raising.
        """
        keys = [(msgspec.json.encode(one), search.lower(), most) for one in watchpoints]
        with self._lock:
            if new := {
                key: one for key, one in zip(keys, watchpoints) if key not in self._verdicts
            }:
                frames = pace(self.dump.frames())
                self._verdicts.update(
                    zip(new, self._checked(list(new.values()), frames, search.lower(), most))
                )
            for key in keys:
                self._verdicts.move_to_end(key)
            while len(self._verdicts) > max(_KEPT_VERDICTS, len(keys)):
                self._verdicts.popitem(last=False)
            return [self._verdicts[key] for key in keys]

    def complete_verdicts(
        self,
        watchpoints: Sequence[Watchpoint],
        search: str,
        pace: Callable[[Iterable[Frame]], Iterable[Frame]],
    ) -> list[Verdict]:
        """Like `verdicts`, with every hit. They are not cached, since there may be millions."""
        with self._lock:
            return self._checked(list(watchpoints), pace(self.dump.frames()), search.lower(), None)

    def _checked(
        self, watchpoints: list[Watchpoint], frames: Iterable[Frame], search: str, most: int | None
    ) -> list[Verdict]:
        verdicts = [Verdict() for _ in watchpoints]
        for frame in frames:
            for place, call in enumerate(frame.calls):
                for hit in (
                    hits_of(self.dump, frame, call, watchpoints)
                    if search in call.name.lower()
                    else ()
                ):
                    verdict = verdicts[hit.watchpoint]
                    if hit.obstacle:
                        verdict.obstacles[int(hit.obstacle)] += 1
                        continue
                    verdict.count += 1
                    if most is None or verdict.count <= most:
                        where = hit.step, hit.rank, place, call.name, hit.slot
                        verdict.hits.append(HitReport(*where, list(hit.met)))
        return verdicts

    def _graph(self, step: int, rank: int) -> Analysis:
        frame = self.dump.frame(step, rank)
        model = Model(
            self.dump.format, {"": lambda: graph_of(frame, self.dump.format != "MindSpore")}
        )
        return Analysis(self.dump.name, self.dump.name, model, "", ())
