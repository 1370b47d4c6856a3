"""Answering the layer, and writing what it sends into a capture."""

from __future__ import annotations

import hashlib
import threading
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO

import numpy as np

from mindinsight.core.errors import FormatError
from mindinsight.core.text import counted
from mindinsight.formats import shader_capture as capture
from mindinsight.formats.spirv.module import read_module
from mindinsight.model.series import Array
from mindinsight.model.shaders import (
    PIPELINE_KINDS,
    PLANES,
    Analysis,
    Device,
    HeatMap,
    Manifest,
    Pipeline,
    Stage,
)
from mindinsight.vulkan import protocol
from mindinsight.vulkan.analyses.rays import rays_of
from mindinsight.vulkan.instrumenting.lanes import Target
from mindinsight.vulkan.instrumenting.mapping import HEADER, PATH_WORDS
from mindinsight.vulkan.instrumenting.shader import STAGES, instrument, local_size
from mindinsight.vulkan.protocol import DeviceFacts, Message, StageRequest

_VERTEX_STAGES = list(STAGES)[:4]
_MOST_MAPS = 8


@dataclass(frozen=True)
class Choices:
    """Pipelines go by kind or number, and shaders by stage or the start of their digest."""

    analyses: Collection[Analysis]
    pipelines: Collection[str] = ()
    shaders: Collection[str] = ()
    frames: tuple[int | None, int | None] = (None, None)

    def has_frame(self, frame: int) -> bool:
        first, last = self.frames
        return (first or 0) <= frame <= (frame if last is None else last)


@dataclass
class _Plan:
    pipeline: Pipeline
    subgroup_size: int
    words: int = 0
    planes: int = 0
    sites: int = 0
    local_size: tuple[int, int] = (1, 1)
    maps: dict[tuple[int, int], tuple[HeatMap, Array]] = field(default_factory=dict)


class Recorder:
    """Each of the application's processes is served by a thread."""

    def __init__(self, folder: Path, command: list[str], choices: Choices, calls: BinaryIO) -> None:
        self._folder, self._choices, self._calls = folder, choices, calls
        self._manifest = Manifest(capture.VERSION, command, list(choices.analyses))
        self._plans: dict[int, _Plan] = {}
        self._problems: Counter[str] = Counter()
        self._unread, self._lock = 0, threading.Lock()

    def serve(self, stream: BinaryIO) -> None:
        devices: dict[int, tuple[int, DeviceFacts]] = {}
        for kind, words in protocol.messages(stream):
            with self._lock:
                if kind is Message.DEVICE:
                    facts, name = protocol.device_of(words)
                    devices[facts.number] = len(self._manifest.devices), facts
                    self._manifest.devices.append(
                        Device(name, bool(facts.is_software), facts.subgroup_size)
                    )
                elif kind is Message.PIPELINE:
                    stream.write(self._plan(*devices[int(words[0])], words[1:]))
                    stream.flush()
                else:
                    self._take(kind, words)

    def fail(self, problem: str) -> None:
        self._problems[problem] += 1

    def save(self, status: int | None) -> None:
        """It may be called again and again while the application runs."""
        with self._lock:
            self._calls.flush()
            for described, planes in (
                one for plan in self._plans.values() for one in plan.maps.values()
            ):
                np.save(self._folder / capture.MAPS / described.file, planes)
            problems = [
                text + f" This happened {count:,} times." * (count > 1)
                for text, count in self._problems.items()
            ]
            if status is not None and self._unread:
                problems.append(
                    f"The application ended before {counted(self._unread, 'call')} could be read."
                )
            if status is not None and not self._manifest.devices:
                problems.append(
                    "The application made no Vulkan device, or its loader did not take the layer."
                )
            self._manifest.status, self._manifest.problems = status, problems
            capture.write_manifest(self._folder, self._manifest)

    def _plan(self, device: int, facts: DeviceFacts, words: Array) -> bytes:
        pipeline = Pipeline(len(self._manifest.pipelines) + 1, PIPELINE_KINDS[words[0]], device)
        self._manifest.pipelines.append(pipeline)
        if (chosen := self._choices.pipelines) and not {pipeline.kind, str(pipeline.number)} & set(
            chosen
        ):
            return protocol.answer((), ())
        if words[1]:
            self.fail(
                f"The {pipeline.kind} pipeline {pipeline.number} runs as it is: "
                f"{protocol.NOTES[words[1]]}."
            )
            return protocol.answer((), ())
        plan = _Plan(pipeline, facts.subgroup_size)
        codes = [self._stage(plan, facts, request) for request in protocol.stages_of(words[2:])]
        if not any(codes):
            return protocol.answer((), ())
        self._plans[pipeline.number] = plan
        sizes = plan.words, plan.planes, PATH_WORDS * bool(plan.sites), *plan.local_size
        return protocol.answer((pipeline.number, *sizes), codes)

    def _stage(self, plan: _Plan, facts: DeviceFacts, request: StageRequest) -> bytes:
        digest = hashlib.sha256(request.code).hexdigest()[:16]
        model = dict(enumerate(STAGES)).get(request.bit.bit_length() - 1, "")
        stage = STAGES.get(model, "unknown")
        if (
            (chosen := self._choices.shaders)
            and stage not in chosen
            and not digest.startswith(tuple(one[:8] for one in chosen))
        ):
            return b""
        (self._folder / capture.SHADERS / f"{digest}.spv").write_bytes(request.code)
        # A launch has one record of paths, so only one of its shaders can write them.
        analyses = [one for one in self._choices.analyses if one != "rays" or not plan.sites]
        try:
            module = read_module(request.code)
            entry = next(
                (one for one in module.entries if (one.stage, one.name) == (model, request.entry)),
                None,
            )
            if entry is None:
                raise FormatError(
                    f"it has no entry point {request.entry!r} of a stage that we know"
                )
            made = instrument(
                module, entry, analyses, _target(facts, request.bit, model), plan.words
            )
            described = Stage(digest, entry.name, stage, plan.words, made.figures, made.counters)
            if plan.words + described.words > facts.most_words:
                raise FormatError("its counters need a larger --buffer-size")
        except FormatError as error:
            self.fail(f"The {stage} shader {digest[:8]} runs as it is: {error}.")
            return b""
        plan.pipeline.stages.append(described)
        plan.words, plan.sites = plan.words + described.words, plan.sites or made.sites
        plan.planes = max(plan.planes, len(PLANES) * made.has_heat)
        plan.local_size = local_size(module, entry, request.specialised)
        return made.code

    def _take(self, kind: Message, words: Array) -> None:
        if kind is Message.SUBMITTED:
            self._unread += int(words[0])
        elif kind is Message.NOTE:
            self.fail(
                f"{f'In the pipeline {words[1]}' if words[1] else 'On a device'}, "
                f"{protocol.NOTES[words[0]]}."
            )
        else:
            number, frame, call, runs = words[:4].tolist()
            self._unread -= runs * (kind is Message.COUNTERS)
            plan = self._plans[number]
            if self._choices.has_frame(frame) and kind is Message.MAPS:
                self._add_maps(plan, frame, call, words[4:])
            elif self._choices.has_frame(frame):
                self._calls.write(
                    capture.CallRecord(
                        number, frame, call, runs, words[4 : 4 + plan.words]
                    ).packed()
                )

    def _add_maps(self, plan: _Plan, frame: int, call: int, words: Array) -> None:
        header = dict(zip(HEADER, words[: len(HEADER)].tolist()))
        shape = plan.planes, header["rows"], header["columns"]
        _, cells, paths = np.split(words, np.cumsum([len(HEADER), np.prod(shape)]))
        if header["paths"]:
            own = paths[: PATH_WORDS * header["paths"]]
            plan.pipeline.rays.append(rays_of(own, plan.sites, plan.subgroup_size, frame, call))
        size, number = (header["width"], header["height"]), plan.pipeline.number
        if plan.planes and size not in plan.maps and len(plan.maps) < _MOST_MAPS:
            cell = 1 << header["column_shift"], 1 << header["row_shift"]
            plan.pipeline.maps.append(
                new := HeatMap(f"{number}-{len(plan.maps)}.npy", size, cell, frame, call)
            )
            plan.maps[size] = new, np.zeros(shape, "<u8")
        if size in plan.maps:
            described, planes = plan.maps[size]
            planes += cells.reshape(shape)
            described.outside += header["outside"]
            if cells.max() == 2**32 - 1:
                self.fail(f"In the pipeline {number}, a cell of a heat map overflowed.")
        elif plan.planes:
            self.fail(f"The pipeline {number} has heat maps only of its first {_MOST_MAPS} sizes.")


def _target(facts: DeviceFacts, bit: int, model: str) -> Target:
    if not (facts.ballot_stages & bit or facts.has_old_ballot):
        raise FormatError("the device has no ballot in that stage")
    may_write = (
        facts.vertices_may_write
        if model in _VERTEX_STAGES
        else model != "Fragment" or facts.fragments_may_write
    )
    if not may_write:
        raise FormatError("the device does not let that stage write")
    is_old = not facts.ballot_stages & bit
    return Target(facts.descriptor_set, facts.widest_subgroup, is_old)
