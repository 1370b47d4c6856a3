"""Two dumps over all their steps and ranks."""

from __future__ import annotations

import os
from collections import defaultdict, deque
from collections.abc import Callable, Collection, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import astuple, dataclass, field, replace
from typing import NamedTuple, Optional, TypeVar

import msgspec

from mindinsight.accuracy.comparison.judging import History, Noise
from mindinsight.accuracy.comparison.mapping import NameMapping
from mindinsight.accuracy.comparison.measuring import Step
from mindinsight.accuracy.comparison.pairing import Pairing
from mindinsight.accuracy.comparison.results import CallPair, StepOutcome
from mindinsight.accuracy.comparison.steps import compare_step, noise_of
from mindinsight.core.diagnostics import Diagnostic
from mindinsight.core.errors import NotFoundError
from mindinsight.core.text import path_text
from mindinsight.debugger.dump import FileDump

T = TypeVar("T")
Key = tuple[int, int]

_THREADS = 2


class Selection(NamedTuple):
    """A dump, and those of its steps and ranks that count."""

    dump: FileDump
    keys: list[Key]


@dataclass(frozen=True)
class Task:
    """`steps` and `ranks` are the target's."""

    target: Selection
    golden: Selection
    noise: Selection | None = None
    mapping: NameMapping = field(default_factory=NameMapping)
    steps: Collection[int] | None = None
    ranks: Collection[int] | None = None


class Record(msgspec.Struct):
    """`pairs` has each outcome's calls, packed, so that many steps take little memory."""

    outcomes: list[StepOutcome]
    pairs: list[bytes]
    problems: list[tuple[str, Optional[int], str]]  # noqa: UP045 - msgspec evaluates it

    def pairs_at(self, place: int) -> list[CallPair]:
        return msgspec.msgpack.decode(self.pairs[place], type=list[CallPair])


def partner_keys(target: Selection, golden: Selection) -> dict[Key, Key]:
    """By number, or in order if the numbers do not mean the same."""

    def numbers(axis: int) -> list[list[int]]:
        return [sorted({key[axis] for key in side.keys}) for side in (target, golden)]

    def partners(ours: list[int], theirs: list[int], is_by_number: bool) -> dict[int, int]:
        if is_by_number and (common := set(ours) & set(theirs)):
            return {number: number for number in common}
        return dict(zip(ours, theirs))

    # Tools count steps from 0 or from 1. So do our `PrecisionDebugger` and `capture`.
    ours, theirs = numbers(0)
    is_shifted = target.dump.format == "MindInsight" and sorted(ours[:1] + theirs[:1]) == [0, 1]
    steps = partners(ours, theirs, target.dump.format == golden.dump.format and not is_shifted)
    ours, theirs = numbers(1)
    ranks = partners(ours, theirs, is_by_number=True)
    known = set(golden.keys)
    wanted = {key: (steps.get(key[0], -1), ranks.get(key[1], -1)) for key in target.keys}
    return {key: other for key, other in wanted.items() if other in known}


def compared(task: Task, report: Callable[[float], None] = lambda _: None) -> Record:
    partners, record = partner_keys(task.target, task.golden), Record([], [], [])
    chosen = [key for key in task.target.keys if _is_chosen(task, key)]
    for axis, (noun, wanted) in enumerate((("step", task.steps), ("rank", task.ranks))):
        known = {key[axis] for key in chosen}
        # A range may reach past the dump.
        if wanted is not None and not (known and isinstance(wanted, range)):
            for number in (number for number in wanted if number not in known):
                raise NotFoundError(f"The target has no {noun} {number} to compare.")
    seconds = {} if task.noise is None else partner_keys(task.golden, task.noise)

    def measured(key: Key) -> tuple[Pairing, Noise]:
        golden = _step(task.golden, partners[key])
        noise: Noise = {}
        if task.noise and (second := seconds.get(partners[key])):
            noise = noise_of(Pairing(_step(task.noise, second), golden, NameMapping()))
        return Pairing(_step(task.target, key), golden, task.mapping), noise

    keys, histories = [key for key in chosen if key in partners], defaultdict[int, History](History)
    problems = dict[str, Diagnostic]()
    for done, (key, (pairing, noise)) in enumerate(zip(keys, _ahead(measured, keys)), 1):
        outcome, pairs = compare_step(pairing, noise, histories[key[1]])
        _add(record.outcomes, outcome)
        record.pairs.append(msgspec.msgpack.encode(pairs))
        for problem in _problems(task, pairing, noise):
            problems.setdefault(problem.message, problem)
        report(done / len(keys))
    record.outcomes += _unpaired(task, chosen, partners)
    record.problems = list(map(astuple, problems.values()))
    return record


def _add(outcomes: list[StepOutcome], new: StepOutcome) -> None:
    """A divergence belongs to the step of the call that is blamed, which may be the one before."""
    if (first := new.first_divergence) and first.step != new.step:
        at = max(at for at, one in enumerate(outcomes) if one.rank == new.rank)
        earlier = outcomes[at].first_divergence or first
        outcomes[at] = replace(outcomes[at], verdict="differs", first_divergence=earlier)
        new = replace(new, first_divergence=None)
    outcomes.append(new)


def _step(side: Selection, key: Key) -> Step:
    return Step(side.dump, side.dump.frame(*key))


def _is_chosen(task: Task, key: Key) -> bool:
    return all(own is None or n in own for own, n in zip((task.steps, task.ranks), key))


def _ahead(function: Callable[[Key], T], keys: Sequence[Key]) -> Iterator[T]:
    """NumPy releases the interpreter lock, so the next steps are measured meanwhile."""
    threads, waiting = min(os.cpu_count() or 1, _THREADS), deque[Future[T]]()
    with ThreadPoolExecutor(threads) as pool:
        for key in keys:
            waiting.append(pool.submit(function, key))
            if len(waiting) > threads:
                yield waiting.popleft().result()
        yield from (future.result() for future in waiting)


def _problems(task: Task, pairing: Pairing, noise: Noise) -> Iterator[Diagnostic]:
    folder = path_text(task.target.dump.folder)
    yield from (Diagnostic(*one) for step in pairing.steps for one in step.frame.problems)
    for message in pairing.ruler.problems[:1]:
        yield Diagnostic(folder, None, f"{message} Its statistics are compared instead.")
    if task.noise and not noise:
        message = "It lacks some of the golden steps, which are judged without it."
        yield Diagnostic(path_text(task.noise.dump.folder), None, message)
    flows = pairing.target, pairing.golden
    for pair in task.mapping.calls.items():
        for name in (name for name, flow in zip(pair, flows) if name not in flow.frame.by_name):
            yield Diagnostic(folder, None, f"The mapping names {name!r}, which a step lacks.")


def _unpaired(task: Task, chosen: list[Key], partners: dict[Key, Key]) -> Iterator[StepOutcome]:
    taken = set(partners.values())
    for step, rank in (
        key for key in task.golden.keys if key not in taken and _is_chosen(task, key)
    ):
        calls = len(task.golden.dump.frame(step, rank).calls)
        yield StepOutcome(None, rank, step, rank, "incomplete", calls, 0, 0, None)
    for step, rank in (key for key in chosen if key not in partners):
        extra = len(task.target.dump.frame(step, rank).calls)
        yield StepOutcome(step, rank, None, rank, "same", 0, 0, extra, None)
