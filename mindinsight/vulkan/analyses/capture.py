"""A capture, as the page, the command and Python ask it."""

from __future__ import annotations

import hashlib
import os
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from mindinsight.core.diagnostics import Diagnostic
from mindinsight.core.errors import FormatError, NotFoundError, reason
from mindinsight.core.files import expanded, is_file
from mindinsight.core.symlinks import confined
from mindinsight.core.text import path_text, suggestion
from mindinsight.formats import shader_capture as files
from mindinsight.formats.event_names import SHADERS_FILE
from mindinsight.formats.spirv.module import read_module
from mindinsight.model.series import Array
from mindinsight.model.shaders import PLANES, Pipeline, Stage
from mindinsight.vulkan.analyses import results
from mindinsight.vulkan.analyses.findings import findings_of
from mindinsight.vulkan.analyses.shader import Counts, Shader

_MOST_FINDINGS = 8


@dataclass
class _Totals:
    """One shader, in all the pipelines that have it."""

    shader: Shader
    entry: str
    pipelines: dict[int, Pipeline] = field(default_factory=dict)
    counts: Counts | None = None
    calls: list[results.CallSummary] = field(default_factory=list)


class Capture:
    """What `run` left in a folder. `name` is what the page calls it."""

    def __init__(self, folder: str | os.PathLike[str], name: str = ".") -> None:
        self.folder, self._name = confined(expanded(folder)), name
        if not is_file(self.folder / SHADERS_FILE):
            raise NotFoundError(
                f"{path_text(folder)} has no {SHADERS_FILE}. `mindinsight vulkan run` writes one."
            )
        try:
            self.manifest = files.read_manifest(self.folder)
        except FormatError as error:
            raise FormatError(
                f"{path_text(self.folder / SHADERS_FILE)} cannot be read: {error}."
            ) from None
        self._problems = dict.fromkeys(
            Diagnostic(path_text(folder), None, one) for one in self.manifest.problems
        )
        self._shaders: dict[str, _Totals | None] = {}

    def __repr__(self) -> str:
        return f"<Capture of {' '.join(self.manifest.command)!r}>"

    @cached_property
    def summary(self) -> results.CaptureSummary:
        """The shaders, the findings and the diagnostics."""
        frames, calls = set(), 0
        for record, pipeline, stages in self.calls():
            frames.add(record.frame)
            calls += record.runs
            for name, _, counts in stages:
                self._add(name, pipeline, record, counts)
        seen: Counter[str] = Counter()
        shaders = [
            self._summary(name, one, one.counts, seen)
            for name, one in self._shaders.items()
            if one and one.counts
        ]
        shaders.sort(key=lambda one: -one.idle_lanes)
        total = max(sum(one.instructions + one.idle_lanes for one in shaders), 1)
        findings = [
            finding
            for one in shaders
            for own, counts in [self._ran(one.id)]
            for finding in findings_of(
                one, own.shader.branches(counts), self._compaction(own), total, self._name
            )
        ]
        own = self.manifest
        return results.CaptureSummary(
            own.command,
            own.status,
            list(own.analyses),
            [
                results.DeviceSummary(one.name, one.is_software, one.subgroup_size)
                for one in own.devices
            ],
            len(frames),
            calls,
            shaders,
            sorted(findings, key=lambda one: one.severity != "warning")[:_MOST_FINDINGS],
            list(self._problems),
        )

    def shader(self, name: str) -> results.ShaderDetails:
        """By its `id`, the start of that, its file's name or its stage."""
        shaders = self.summary.shaders
        fitting = (
            one for one in shaders if one.id.startswith(name) or name in (one.name, one.stage)
        )
        if not (summary := next(fitting, None)):
            known = [text for one in shaders for text in (one.id, one.name, one.stage)]
            raise NotFoundError(f"No shader {name!r} ran.{suggestion(name, known)}")
        own, counts = self._ran(summary.id)
        paths: Counter[str] = Counter()
        for rays in (one for pipeline in own.pipelines.values() for one in pipeline.rays):
            paths.update(rays.paths)
        return results.ShaderDetails(
            summary,
            own.shader.source(counts),
            own.shader.disassembly(counts),
            own.shader.block_counts(counts),
            own.shader.branches(counts),
            own.shader.opcodes(counts),
            own.calls,
            [
                results.MapSummary(one.file, number, *one.size, *one.cell, one.outside)
                for number, pipeline in own.pipelines.items()
                for one in pipeline.maps
            ],
            [
                results.RayPath(*pair)
                for pair in paths.most_common()
                if summary.stage == "ray-generation"
            ],
            self._compaction(own),
        )

    def heat_map(self, name: str, plane: str = PLANES[0]) -> Array:
        """Of `instructions`, `executions` or `subgroups`, as (rows, columns)."""
        if plane not in PLANES:
            raise NotFoundError(f"A heat map is of {', '.join(PLANES)}, not of {plane!r}.")
        try:
            cells: Array = files.read_maps(self.folder, name)[PLANES.index(plane)]
        except FormatError as error:
            raise FormatError(
                f"The heat map {name!r} of {path_text(self.folder)} cannot be read: {error}."
            ) from None
        return cells

    def calls(
        self,
    ) -> Iterator[tuple[files.CallRecord, Pipeline, list[tuple[str, Shader, Counts]]]]:
        """Each call as it was recorded, with the id, the code and the counts of its shaders."""
        pipelines = {one.number: one for one in self.manifest.pipelines}
        try:
            for record in files.read_calls(self.folder):
                # A pipeline that is not known is newer than the manifest.
                if pipeline := pipelines.get(record.pipeline):
                    own = (self._counted(stage, record.words) for stage in pipeline.stages)
                    yield record, pipeline, list(filter(None, own))
        except (FormatError, OSError) as error:
            if self.manifest.status is not None:
                self._note(files.CALLS_FILE, f"It is read only in part: {reason(error)}.")

    def _counted(self, stage: Stage, words: Array) -> tuple[str, Shader, Counts] | None:
        entry = hashlib.sha256(f"{stage.stage} {stage.entry}".encode()).hexdigest()
        name = f"{stage.digest[:8]}-{entry[:2]}"
        if name not in self._shaders:
            try:
                self._shaders[name] = _Totals(
                    Shader(read_module(files.read_shader(self.folder, stage.digest)), stage),
                    stage.entry,
                )
            except FormatError as error:
                self._shaders[name] = None
                self._note(
                    f"{files.SHADERS}/{stage.digest}.spv", f"The shader is left out: {error}."
                )
        if (own := self._shaders[name]) is None:
            return None
        fits = stage.figures in (2, 4) and 0 <= stage.start <= len(words) - stage.words
        if not fits or len(stage.counters) != len(own.shader.blocks) or min(stage.counters) < -1:
            raise FormatError("a call's counters do not fit its pipeline")
        if words[stage.start + 1]:
            self._note(
                files.CALLS_FILE,
                (
                    f"In the shader {name}, one invocation ran a loop so often that its counts "
                    "may have overflowed."
                ),
            )
        counts = Counts.of(stage, words)
        if counts.subgroups.min() < 0:
            raise FormatError("a call's counters are negative")
        return (name, own.shader, counts) if counts.slots.any() else None

    def _note(self, file: str, message: str) -> None:
        self._problems[Diagnostic(path_text(self.folder / file), None, message)] = None

    def _add(self, name: str, pipeline: Pipeline, record: files.CallRecord, counts: Counts) -> None:
        own = self._shaders[name]
        assert own
        own.pipelines[pipeline.number] = pipeline
        own.counts = own.counts.plus(counts) if own.counts else counts
        work = own.shader.weighted(counts.lanes), own.shader.weighted(counts.slots - counts.lanes)
        place = record.frame, record.number, pipeline.number, record.runs
        own.calls.append(
            results.CallSummary(
                *place, int(counts.lanes[own.shader.first]), counts.efficiency, *work
            )
        )

    def _ran(self, name: str) -> tuple[_Totals, Counts]:
        own = self._shaders[name]
        assert own
        assert own.counts
        return own, own.counts

    def _summary(
        self, name: str, own: _Totals, counts: Counts, seen: Counter[str]
    ) -> results.ShaderSummary:
        shader = own.shader
        seen[shader.stage] += 1
        return results.ShaderSummary(
            name,
            f"{shader.stage} {seen[shader.stage]}",
            shader.name or name,
            shader.stage,
            own.entry,
            list(own.pipelines),
            round(counts.slots.sum() / counts.subgroups.sum()),
            counts.efficiency,
            int(counts.lanes[shader.first]),
            shader.weighted(counts.lanes),
            shader.weighted(counts.slots - counts.lanes),
            int(counts.subgroups[shader.first]),
            shader.exits(counts),
            shader.causes(counts),
        )

    def _compaction(self, own: _Totals) -> list[results.SiteCompaction]:
        if own.shader.stage != "ray-generation":
            return []
        rows: dict[tuple[int, int], results.SiteCompaction] = {}
        lines = dict(enumerate(own.shader.site_lines, 1))
        for one in (
            row
            for pipeline in own.pipelines.values()
            for rays in pipeline.rays
            for row in rays.compaction
        ):
            row = rows.setdefault(
                (one.site, one.window),
                results.SiteCompaction(one.site, lines.get(one.site), one.window, 0, 0, 0),
            )
            row.active, row.occupied, row.required = (
                row.active + one.active,
                row.occupied + one.occupied,
                row.required + one.required,
            )
        return list(rows.values())
