"""A capture as the files of VulkanVision: `<kind>[<call>]_frame<N>_<analysis>.csv`."""

from __future__ import annotations

import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from mindinsight.core.files import expanded
from mindinsight.core.text import csv_field
from mindinsight.model.shaders import Pipeline
from mindinsight.vulkan.analyses.capture import Capture
from mindinsight.vulkan.analyses.shader import Counts, Shader, share

Rows = Iterable[Sequence[Any]]
_Stages = list[tuple[str, Shader, Counts]]

_KINDS = {"compute": "compute", "graphics": "draw", "ray-tracing": "rt"}
_MAPS = {"executions": "shader_execution_heatmap", "subgroups": "subgroup_shader_execution_heatmap"}
_HEADERS = {
    "simt_efficiency": ["call", "simt efficiency"],
    "divergence_characterization": ["inst count", "indirect func", "early exit", "control flow"],
    "exits_vs_entries": ["call", "entries", "exits", "exits per entry"],
}
"""These files have a row for each call of a frame."""


def write_csv(capture: Capture, folder: str | os.PathLike[str]) -> list[Path]:
    """Those of the analyses that were asked for. Gives their paths."""
    (target := expanded(folder)).mkdir(parents=True, exist_ok=True)
    analyses, written = capture.manifest.analyses, []
    of_frames: dict[str, list[Sequence[Any]]] = defaultdict(list)

    def write(name: str, rows: Rows) -> None:
        lines = (
            ",".join(csv_field(one) if isinstance(one, str) else str(one) for one in row)
            for row in rows
        )
        written.append(path := target / f"{name}.csv")
        path.write_text("".join(f"{line}\n" for line in lines), "utf-8")

    for record, pipeline, stages in capture.calls():
        for analysis, suffix, row in _of_frame(record.number, stages):
            if analysis in analyses:
                rows = of_frames[f"{_KINDS[pipeline.kind]}_frame{record.frame}_{suffix}"]
                rows += [row] if rows else [_HEADERS[suffix], row]
        for analysis, suffix, own in _of_call(stages):
            if analysis in analyses:
                write(_stem(pipeline, record.number, record.frame) + suffix, own)
    for name, rows in of_frames.items():
        write(name, rows)
    for pipeline in capture.manifest.pipelines:
        for rays in pipeline.rays:
            stem = _stem(pipeline, rays.call, rays.frame)
            write(f"{stem}thread_paths", [("path", "count"), *rays.paths.items()])
            header = "call site", "window size", "active threads", "required threads"
            write(
                f"{stem}thread_compaction",
                [header, *((r.site, r.window, r.active, r.required) for r in rays.compaction)],
            )
        written += _pictures(capture, pipeline, target)
    return written


def _stem(pipeline: Pipeline, call: int, frame: int) -> str:
    return f"{_KINDS[pipeline.kind]}{call}_frame{frame}_"


def _of_frame(call: int, stages: _Stages) -> Iterator[tuple[str, str, Sequence[Any]]]:
    lanes, slots = (
        sum(int(getattr(counts, name).sum()) for _, _, counts in stages)
        for name in ("lanes", "slots")
    )
    yield "efficiency", "simt_efficiency", (call, share(lanes, slots))
    causes = [one for _, shader, counts in stages if (one := shader.causes(counts))]
    idle = (
        sum(getattr(one, name) for one in causes)
        for name in ("indirect_call", "early_exit", "control_flow")
    )
    yield (
        "divergence",
        "divergence_characterization",
        (sum(shader.weighted(counts.lanes) for _, shader, counts in stages), *idle),
    )
    entries = sum(int(counts.subgroups[shader.first]) for _, shader, counts in stages)
    exits = sum(shader.exits(counts) for _, shader, counts in stages)
    yield "entries", "exits_vs_entries", (call, entries, exits, share(exits, entries))


def _of_call(stages: _Stages) -> Iterator[tuple[str, str, Rows]]:
    opcodes: Counter[str] = Counter()
    for _, shader, counts in stages:
        opcodes.update({one.name: one.count for one in shader.opcodes(counts)})
    yield "counts", "dyn_opcode_counts", [("opcode", "count"), *opcodes.most_common()]
    columns = [
        (f"{name}:{place + 1}", lanes, share(lanes, slots))
        for name, shader, counts in stages
        for place, lanes, slots in shader.executed(counts)
    ]
    yield "counts", "hotspots", zip(("pc", "dyn exe count", "simt efficiency"), *columns)
    rows = (
        (f"{shader.stage} {shader.name or name}", int(counts.lanes[shader.first]))
        for name, shader, counts in stages
    )
    yield "executions", "dyn_shader_counts", [("shader", "count"), *rows]


def _pictures(capture: Capture, pipeline: Pipeline, folder: Path) -> Iterator[Path]:
    for one in pipeline.maps:
        for plane, suffix in _MAPS.items():
            cells = capture.heat_map(one.file, plane)
            levels = (255 * cells / max(int(cells.max()), 1)).round().astype(np.uint8)
            yield (path := folder / f"{_stem(pipeline, one.call, one.frame)}{suffix}.ppm")
            Image.fromarray(levels).convert("RGB").save(path)
