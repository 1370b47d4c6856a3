"""Runs the benchmarks, or those named, and prints a table of results."""

from __future__ import annotations

import compileall
import tempfile
from pathlib import Path

import click

import mindinsight
from benchmarks import (
    accuracy,
    clusters,
    data,
    debugger,
    doctor,
    explainer,
    following,
    gradients,
    graphs,
    growth,
    library,
    loading,
    overlaps,
    page,
    profiler,
    recording,
    shaders,
    table,
)
from benchmarks.report import HEADER

BENCHMARKS = {
    benchmark.__name__: benchmark
    for benchmark in (
        loading.ten_million,
        loading.hundred_million,
        loading.without_compiler,
        overlaps.overlaps,
        page.many_runs,
        page.many_tags,
        table.run_table,
        graphs.graph_viewer,
        profiler.profile_overview,
        profiler.large_trace,
        clusters.sixteen_ranks,
        clusters.thousand_ranks,
        clusters.dask_workers,
        debugger.capture,
        debugger.watchpoints,
        accuracy.comparison,
        gradients.gradient_monitor,
        doctor.doctor,
        explainer.attribution,
        explainer.landscape,
        explainer.gallery,
        shaders.shaders,
        following.thousand_runs,
        loading.images,
        growth.readers,
        library.python_reading,
        recording.collector,
        recording.record,
    )
}


@click.command()
@click.argument("names", nargs=-1, type=click.Choice(list(BENCHMARKS)))
def main(names: tuple[str, ...]) -> None:
    """Measure MindInsight beside its peers."""
    data.FOLDER.mkdir(parents=True, exist_ok=True)
    # pip compiles what it installs, the peers too, but not a package that is installed in place.
    compileall.compile_dir(Path(mindinsight.__file__).parent, quiet=1)
    click.echo(HEADER)
    for name in names or BENCHMARKS:
        with tempfile.TemporaryDirectory(dir=data.FOLDER) as scratch:
            for result in BENCHMARKS[name](Path(scratch)):
                click.echo(result)


if __name__ == "__main__":
    main()
