"""`mindinsight vulkan`"""

from __future__ import annotations

from typing import Any

import click

from mindinsight.cli import options
from mindinsight.cli.output import figure, print_json, print_table, warn_of_all
from mindinsight.cli.results_text import print_findings
from mindinsight.core.text import counted, path_text, step_range, terminal_text
from mindinsight.model.shaders import ANALYSES
from mindinsight.vulkan import files, running
from mindinsight.vulkan.analyses.capture import Capture
from mindinsight.vulkan.analyses.results import CaptureSummary, ShaderDetails, ShaderSummary
from mindinsight.vulkan.analyses.vision import write_csv


def _listed(_: click.Context, __: click.Parameter, given: tuple[str, ...]) -> list[str]:
    return [name.strip() for one in given for name in one.split(",")]


_LIST: dict[str, Any] = {"multiple": True, "callback": _listed}


@click.group("vulkan")
def command() -> None:
    """See how well a Vulkan application's shaders use the GPU's lanes.

    Example: mindinsight vulkan run -o capture -- vkcube --c 100
    """


@command.command("run", context_settings={"allow_interspersed_args": False})
@click.option(
    "-o",
    "--output",
    required=True,
    type=options.PATH,
    metavar="DIR",
    help="The folder for the capture.",
)
@click.option(
    "--analyses", metavar="NAMES", help=f"Of {', '.join(ANALYSES)}.  [default: all]", **_LIST
)
@click.option(
    "--pipelines",
    metavar="NAMES",
    help="Only these: compute, graphics, ray-tracing, or numbers.",
    **_LIST,
)
@click.option("--shaders", metavar="NAMES", help="Only these stages, or starts of ids.", **_LIST)
@click.option(
    "--frames", metavar="FIRST:LAST", default=":", help="Keep only these, counted from 0."
)
@click.option(
    "--buffer-size",
    "buffer_mb",
    type=float,
    default=running.BUFFER_MB,
    show_default=True,
    metavar="MB",
    help="For the counters, on each device.",
)
@click.option("--overwrite", is_flag=True, help="Replace a capture that the folder holds.")
@options.workspace
@click.argument("application", nargs=-1, required=True, type=click.UNPROCESSED, metavar="-- APP…")
def _run(
    application: tuple[str, ...], analyses: Any, frames: str, shaders: list[str], **given: Any
) -> None:
    """Run an application as it is, and count. The exit status is the application's.

    Example: mindinsight vulkan run -o capture --frames 10:20 -- vkcube --c 100
    """
    chosen: dict[str, Any] = {
        "analyses": analyses or ANALYSES,
        "shaders": shaders,
        "frames": step_range(frames, "--frames"),
    }
    summary = (capture := running.run(application, **chosen, **given)).summary
    warn_of_all(summary.diagnostics)
    told = f"Counted {counted(len(summary.shaders), 'shader')} in {counted(summary.calls, 'call')}."
    click.echo(
        terminal_text(f"{told} See: mindinsight vulkan report {path_text(capture.folder)}"),
        err=True,
    )
    raise click.exceptions.Exit(summary.status or 0)


@command.command("report")
@click.argument("folder", type=options.PATH, metavar="DIR")
@click.option(
    "--shader", metavar="NAME", help="List this one's code: by its id, its file or its stage."
)
@click.option(
    "--baseline",
    type=options.PATH,
    metavar="DIR",
    help="Put the shaders of this capture beside them.",
)
@click.option(
    "--csv",
    "csv_folder",
    type=options.PATH,
    metavar="DIR",
    help="Also write VulkanVision's files here.",
)
@options.as_json
def _report(
    folder: str, shader: str | None, baseline: str | None, csv_folder: str | None, as_json: bool
) -> None:
    """Rank the shaders by the lanes that they waste, and name the branches that do it.

    Example: mindinsight vulkan report capture --shader fragment
    """
    summary = (capture := Capture(folder)).summary
    details, other = (
        capture.shader(shader) if shader else None,
        Capture(baseline).summary if baseline else None,
    )
    written = list(map(path_text, write_csv(capture, csv_folder))) if csv_folder else []
    if as_json:
        print_json({**vars(summary), "shader": details, "baseline": other, "files": written})
        return
    _print_summary(summary, other)
    if details:
        _print_code(details)
    if csv_folder:
        told = f"Wrote {counted(len(written), 'file')} into {path_text(csv_folder)}"
        click.echo(f"\n{terminal_text(told)}")
    warn_of_all(summary.diagnostics)


@command.command("instrument")
@click.argument("path", type=options.PATH, metavar="FILE")
@click.option(
    "-o",
    "--output",
    required=True,
    type=options.PATH,
    metavar="FILE",
    help="The instrumented module.",
)
@click.option("--entry", metavar="NAME", help="The entry point, if not the first.")
@click.option(
    "--set",
    "descriptor_set",
    type=click.IntRange(0, 2**16),
    metavar="N",
    help="The descriptor set for the counters.",
)
@click.option("--divergence", is_flag=True, help="Also count what tells the causes apart.")
@options.as_json
def _instrument(path: str, output: str, divergence: bool, as_json: bool, **given: Any) -> None:
    """Instrument a .spv file alone, and say where its counters are.

    Example: mindinsight vulkan instrument shader.spv -o counted.spv
    """
    layout = files.instrument_file(
        path, output, analyses=["divergence" if divergence else "efficiency"], **given
    )
    if as_json:
        print_json(layout)
        return
    click.echo(
        f"Bind {4 * layout.words:,} bytes of zeros to the binding 0 of the set "
        f"{layout.descriptor_set}."
    )
    click.echo(
        "The word 0 gets the subgroup's size. Each block has 64 bits for each of: "
        f"{', '.join(layout.figures)}."
    )
    print_table(
        ["block", "word"], [[f"%{label}", str(word)] for label, word in layout.blocks.items()]
    )


def _print_summary(summary: CaptureSummary, other: CaptureSummary | None) -> None:
    devices = ", ".join(
        dict.fromkeys(f"{one.name} with {one.subgroup_size} lanes" for one in summary.devices)
    )
    title = (
        f"{' '.join(summary.command)}: {counted(summary.calls, 'call')} in "
        f"{counted(summary.frames, 'frame')}"
    )
    click.secho(terminal_text(f"{title}, on {devices or 'no device'}"), bold=True)
    print_findings(summary.findings)
    before = {one.match: one for one in other.shaders} if other else {}
    header = [
        "shader",
        "stage",
        "id",
        "efficiency",
        "idle lanes",
        "instructions",
        "invocations",
        "exits per entry",
        "mostly",
    ]
    rows = [
        _row(one)
        + (_row(before[one.match])[3:6] if one.match in before else ["–"] * 3) * bool(other)
        for one in summary.shaders
    ]
    click.echo()
    print_table(header + [f"baseline's {name}" for name in header[3:6] if other], rows, 3)


def _row(one: ShaderSummary) -> list[str]:
    causes = vars(one.causes) if one.causes and one.idle_lanes else {"–": 0}
    return [
        one.name,
        one.stage,
        one.id,
        f"{one.simt_efficiency:.1%}",
        *(f"{count:,}" for count in (one.idle_lanes, one.instructions, one.invocations)),
        f"{one.exits / max(one.entries, 1):.2f}",
        max(causes, key=causes.__getitem__).replace("_", " "),
    ]


def _print_code(details: ShaderDetails) -> None:
    click.secho(f"\n{'count':>14}  {'efficiency':>10}  {'line':>5}", bold=True)
    for line in details.source or details.disassembly:
        figures = (
            f"{figure(line.count, ','):>14}  {figure(line.simt_efficiency, '.1%'):>10}"
            if line.count
            else ""
        )
        click.echo(
            f"{figures:26}  {line.number:>5}  {terminal_text(line.text.expandtabs(4))}".rstrip()
        )
