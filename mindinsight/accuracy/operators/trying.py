"""Replaying or perturbing the calls of a dump: choosing them, sharing them out, and resuming."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, get_args

from mindinsight.accuracy.operators.cases import Case, ObstacleError, cases_in, setup_of
from mindinsight.accuracy.operators.perturbing import perturb_call
from mindinsight.accuracy.operators.replaying import note_overflow, replay_call
from mindinsight.accuracy.operators.report import (
    OperatorReport,
    kept_folder,
    open_operator_report,
    state_of,
)
from mindinsight.accuracy.operators.scripts import write_script
from mindinsight.core.errors import InvalidValueError, NotFoundError, TooLargeError
from mindinsight.core.files import expanded, make_private_folder
from mindinsight.core.settings import DEFAULT_DEBUGGER_MEMORY_MB
from mindinsight.core.text import path_text, suggestion
from mindinsight.core.workers import WorkerError, mapped
from mindinsight.debugger.dump import FileDump
from mindinsight.debugger.library import open_dump
from mindinsight.formats.operator_reports import REPORT_VERSION, SUFFIX, adding, write_report
from mindinsight.frameworks.operators import CPU, runner_of
from mindinsight.model.replay import Mode, ReportFacts, TriedCall

MOST_CALLS, MOST_SCRIPTS, MOST_ELEMENTS = 100_000, 20, 2**26
MODES: tuple[Mode, ...] = get_args(Mode)
DEFAULT_MODES: tuple[Mode, ...] = ("add_noise", "improve_precision")


@dataclass(frozen=True)
class Choices:
    """The keyword arguments of `replay` and `perturb`."""

    device: str = CPU
    steps: Collection[int] | None = None
    ranks: Collection[int] | None = None
    only: Sequence[str] = ()
    skip: Sequence[str] = ()
    max_elements: int = MOST_ELEMENTS
    output: str | os.PathLike[str] | None = None
    resume: bool = False
    parallel: bool = True
    workspace: str | os.PathLike[str] | None = None
    progress: Callable[[float], None] = lambda _: None

    def __post_init__(self) -> None:
        if any(
            isinstance(one, (int, str)) for one in (self.steps, self.ranks, self.only, self.skip)
        ):
            raise InvalidValueError("steps, ranks, only and skip each take a list.")
        if not re.fullmatch(r"[a-z]\w{0,30}(:\d{1,4})?", self.device, re.ASCII):
            raise InvalidValueError(f"{self.device!r} is no device, such as cpu, cuda or npu:1.")


def replay(
    dump: str | os.PathLike[str], *, scripts: str | os.PathLike[str] | None = None, **choices: Any
) -> OperatorReport:
    """Call each operator of a dump again, forward and backward, against float64 on the CPU.

    Args:
        dump: The folder of one dump, ours or msprobe's.
        scripts: A folder for scripts that repeat the worst calls. With `only`, passing ones too.
        device: Where PyTorch's operators run.
        steps: Only these.
        ranks: Only these.
        only: Only the calls whose name or operator matches one of these, with `*` as a wildcard.
        skip: Not these.
        max_elements: A call with more, in its inputs and outputs together, is left out.
        output: The file for the results. By default it is in the workspace.
        resume: Keep the calls that the file has already.
        parallel: Use a process for each core. Otherwise the operators run in this one.
        workspace: By default MINDINSIGHT_WORKSPACE says.
        progress: It is called with the share that is done.
    """
    report, cases = _try_all(dump, (), own := Choices(**choices))
    if scripts is not None:
        wanted = (one for one in report.ranked if one.status and (own.only or one.status != "pass"))
        for call in islice(wanted, MOST_SCRIPTS):
            # A call that was resumed has not been tried on this machine.
            with suppress(ObstacleError):
                setup = setup_of(case := cases[call.key], own.max_elements)
                report.scripts.append(write_script(case, setup, own.device, expanded(scripts)))
    return report


def perturb(
    dump: str | os.PathLike[str], *, modes: Sequence[Mode] = DEFAULT_MODES, **choices: Any
) -> OperatorReport:
    """Find the calls of a dump that are numerically unstable. `choices` are those of `replay`."""
    own = Choices(**choices)
    if isinstance(modes, str) or not modes or set(modes) - set(MODES):
        raise InvalidValueError(f"modes takes a list of some of {', '.join(MODES)}.")
    if "to_cpu" in modes and own.device == CPU:
        raise InvalidValueError("The mode to_cpu needs another device than the CPU.")
    return _try_all(dump, tuple(dict.fromkeys(modes)), own)[0]


def _try_all(
    path: str | os.PathLike[str], modes: tuple[Mode, ...], choices: Choices
) -> tuple[OperatorReport, dict[tuple[int, int, str], Case]]:
    dump = open_dump(path, DEFAULT_DEBUGGER_MEMORY_MB, choices.workspace)
    cases = {case.key: case for case in _chosen(dump, _keys(dump, path, choices), choices)}
    state = state_of(dump.root)
    about = path_text(dump.folder), state, choices.device, list(modes), len(cases)
    facts = ReportFacts(REPORT_VERSION, "perturb" if modes else "replay", *about)
    file = _output(dump, facts, choices)
    done = {one.key: one for one in _resumed(file, facts, choices) if one.key in cases}
    waiting = [case for key, case in cases.items() if key not in done]
    with adding(file, facts, list(done.values())) as add:
        for call in _each_tried(waiting, modes, choices):
            add(done.setdefault(call.key, call))
            choices.progress(len(done) / len(cases))
    calls = [done[key] for key in cases]
    write_report(file, facts, calls)  # Now in the dump's order.
    return OperatorReport(file, facts, calls, dump.diagnostics), cases


def _keys(dump: FileDump, path: str | os.PathLike[str], choices: Choices) -> list[tuple[int, int]]:
    """The path may be that of one step or rank within the dump."""
    given, wanted = expanded(path).resolve(), (choices.steps, choices.ranks)
    is_inside = given.is_relative_to(dump.folder.resolve())
    keys = [
        key
        for key, place in dump.places.items()
        if all(own is None or number in own for number, own in zip(key, wanted))
        and not (is_inside and not place.folder.resolve().is_relative_to(given))
    ]
    if not keys:
        raise NotFoundError(f"{path_text(path)} has none of these steps and ranks.")
    return keys


def _chosen(dump: FileDump, keys: list[tuple[int, int]], choices: Choices) -> list[Case]:
    def matches(case: Case, patterns: Sequence[str]) -> bool:
        names = case.call.name, case.operator, case.call.type
        return any(name == one or fnmatchcase(name, one) for one in patterns for name in names)

    found, names, has_arguments = list[Case](), set[str](), False
    for case in (case for key in keys for case in cases_in(dump, dump.frame(*key))):
        names.add(case.operator)
        has_arguments = has_arguments or bool(case.call.invocation)
        if matches(case, choices.only or ["*"]) and not matches(case, choices.skip):
            found.append(case)
        if len(found) > MOST_CALLS:
            raise TooLargeError(f"That is over {MOST_CALLS:,} calls. Choose fewer steps or ranks.")
    if not has_arguments:
        raise InvalidValueError(
            f"{path_text(dump.folder)} holds no operator with its arguments. It must be captured "
            "eagerly at the level 'operator', or by msprobe at L1 or mix."
        )
    if not found:
        raise NotFoundError(f"No call matches.{suggestion(next(iter(choices.only), ''), names)}")
    return found


def _output(dump: FileDump, facts: ReportFacts, choices: Choices) -> Path:
    name = f"{facts.kind}-{facts.device.replace(':', '')}{SUFFIX}"
    if choices.output is None:
        folder = kept_folder(dump.cache.workspace, dump.folder)
        make_private_folder(folder)
        return folder / name
    path = expanded(choices.output)
    return path if path.suffix == ".jsonl" else path / name


def _resumed(file: Path, facts: ReportFacts, choices: Choices) -> list[TriedCall]:
    if not (choices.resume and file.exists()):
        return []
    old = open_operator_report(file)
    if replace(old.facts, count=facts.count, dump=facts.dump) != facts:
        raise InvalidValueError(
            f"{path_text(file)} cannot be resumed: the dump, the device or the modes have changed."
        )
    return [call for call in old.calls if call.obstacle not in ("size", "failed")]


def _each_tried(
    cases: list[Case], modes: tuple[Mode, ...], choices: Choices
) -> Iterator[TriedCall]:
    attempt = partial(_tried, modes, choices.device, choices.max_elements, choices.parallel)
    results = mapped(attempt, cases) if choices.parallel else enumerate(map(attempt, cases))
    for place, result in results:
        if isinstance(result, InvalidValueError):
            raise result
        if isinstance(result, WorkerError):
            result = replace(_blank(cases[place]), obstacle="failed", note="it ended its process")
        yield result


def _blank(case: Case) -> TriedCall:
    line, values = case.call.line, case.call.outputs[:1] + case.call.inputs
    dtype = next((one.dtype for one in values if one.is_float), values[0].dtype if values else "")
    place = f"{line.file}:{line.number}" if line else ""
    return TriedCall(*case.key, case.operator, place, dtype=dtype, is_real=case.is_real("forward"))


def _tried(
    modes: tuple[Mode, ...], device: str, most_elements: int, is_worker: bool, case: Case
) -> TriedCall | InvalidValueError:
    """The error is returned, since a worker cannot raise it."""
    tried = _blank(case)
    if not modes:
        note_overflow(case, tried)
    try:
        setup = setup_of(case, most_elements)
        (runner := runner_of(setup.invocation.framework)).prepare(device, is_worker)
        tried.framework = runner.VERSION
        if modes:
            perturb_call(setup, device, modes, tried)
        else:
            replay_call(case, setup, device, tried)
    except ObstacleError as error:
        tried.obstacle, tried.note = error.obstacle, str(error)
    except InvalidValueError as error:
        return error
    return tried
