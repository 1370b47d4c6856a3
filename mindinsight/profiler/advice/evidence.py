"""What several rules look at."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import NamedTuple

from mindinsight.core.text import duration_text
from mindinsight.model.trace import Platform, Work
from mindinsight.profiler.advice.stalls import Stall, telling_stall
from mindinsight.profiler.operators import Sum, idle_reasons, listed
from mindinsight.profiler.overview import mean_split
from mindinsight.profiler.profile import Excerpt
from mindinsight.profiler.reasons import Reason

WORTH_SAYING = 0.05
"""Of a step. Rules about time are silent below this, unless their cure is cheap."""
CHEAP_TO_MEND = 0.01

_LONGEST_NAME = 60


class Verdict(NamedTuple):
    """A hint is never a warning, since nothing is wrong."""

    message: str
    advice: str
    link: str
    gain_ns: int | None
    name: str | None = None
    step: int | None = None
    is_hint: bool = False


class Evidence:
    """Times are those of a mean step."""

    def __init__(self, excerpt: Excerpt) -> None:
        self.excerpt, self.link = excerpt, excerpt.link
        steps = excerpt.split_steps if len(excerpt.split_steps) else excerpt.steps
        self.step_ns: int = round((steps["end"] - steps["start"]).sum() / max(len(steps), 1))
        self.is_ascend = excerpt.profile.header.platform is Platform.ASCEND
        self.is_mindspore = excerpt.profile.header.format == "MindSpore"

    @cached_property
    def kernels(self) -> list[Sum]:
        """Those that compute, and whose times are believed."""
        rows = listed(self.excerpt, self.excerpt.stepped, Work.KERNEL)
        return [row for row in rows if not row.label.doubt]

    @cached_property
    def idle(self) -> dict[Reason, int]:
        gaps = {one.name: one.total_ns for one in idle_reasons(self.excerpt)}
        return {reason: self.excerpt.per_step(gaps.get(reason.value, 0)) for reason in Reason}

    @cached_property
    def host_idle_ns(self) -> int:
        """How long the device waits for the host. Without a device, how long no operator runs."""
        if self.excerpt.profile.has_device:
            return self.idle[Reason.HOST]
        return split.idle if (split := mean_split(self.excerpt)) and split.compute else 0

    @cached_property
    def stall(self) -> Stall | None:
        return telling_stall(self.excerpt, self.host_idle_ns)

    def time(self, rows: Iterable[Sum]) -> int:
        """Streams run side by side, so their sum may be more than the step has."""
        return min(self.excerpt.per_step(sum(row.total for row in rows)), self.step_ns)

    def calls(self, rows: Iterable[Sum]) -> int:
        return self.excerpt.per_step(sum(row.calls for row in rows))

    def exceeds(self, time: float, share: float = WORTH_SAYING) -> bool:
        return time > share * self.step_ns > 0

    def of_step(self, time: int) -> str:
        """`59.3 ms of each step (33%)`."""
        return f"{duration_text(time)} of each step ({time / max(self.step_ns, 1):.0%})"


def greatest(
    rows: Iterable[Sum], name: Callable[[Sum], str] = lambda row: row.operator.name
) -> str:
    """The name with the most time."""
    times = Counter[str]()
    for row in rows:
        times[name(row)] += row.total
    return times.most_common(1)[0][0]


def short(name: str) -> str:
    """A template's arguments and a long scope say little in a sentence."""
    name = name.removeprefix("void ").partition("<")[0] or name
    return name if len(name) <= _LONGEST_NAME else f"…{name[1 - _LONGEST_NAME :]}"
