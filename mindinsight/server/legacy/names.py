"""MindInsight 2.3 calls the run `a` `./a`, and the scalar `loss` `loss/scalar`."""

from __future__ import annotations

from mindinsight.core.errors import RunNotFoundError
from mindinsight.graph.sources import run_sources
from mindinsight.model.series import Kind, SeriesKey
from mindinsight.server.errors import Code, CodedError
from mindinsight.store.run import Run
from mindinsight.store.store import Store

PLUGINS = {
    "scalar": Kind.SCALAR,
    "image": Kind.IMAGE,
    "histogram": Kind.HISTOGRAM,
    "tensor": Kind.TENSOR,
    "loss_landscape": Kind.LANDSCAPE,
    "graph": Kind.GRAPH,
    "optimized_graph": Kind.GRAPH,
}
OPTIMIZED = " (optimized)"
_MISSING = {
    Kind.SCALAR: Code.SCALAR,
    Kind.IMAGE: Code.IMAGE,
    Kind.HISTOGRAM: Code.HISTOGRAM,
    Kind.TENSOR: Code.TENSOR,
}


def train_id_of(run: Run) -> str:
    return "./" if run.name == "." else f"./{run.name}"


def loaded_run(store: Store, train_id: str) -> Run:
    """Old clients do not poll for progress, so this waits until the run is read."""
    store.was_searched.wait()
    try:
        run = store.run(train_id.removeprefix("./") or ".")
    except RunNotFoundError as error:
        raise CodedError(Code.RUN, str(error)) from None
    run.update()
    return run


def old_tags(run: Run, plugin: str) -> list[str]:
    if (kind := PLUGINS[plugin]) is Kind.GRAPH:
        return [name + OPTIMIZED * (plugin != "graph") for name in run_sources(run)]
    return [f"{tag}/{plugin}" for tag in run.tags(kind)]


def series_key(run: Run, kind: Kind, old_tag: str) -> SeriesKey:
    key = SeriesKey(kind, old_tag.removesuffix(f"/{kind.value}"))
    if not run.has(key):
        message = f"There is no {kind.value} {old_tag!r} in {train_id_of(run)!r}."
        raise CodedError(_MISSING[kind], message)
    return key
