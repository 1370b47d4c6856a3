"""The old routes that list runs and tags."""

from __future__ import annotations

import time
from typing import Any

from mindinsight.core.text import path_text
from mindinsight.formats.event_names import Dialect
from mindinsight.server.errors import Code, CodedError
from mindinsight.server.legacy.names import PLUGINS, loaded_run, old_tags, train_id_of
from mindinsight.store.run import Run
from mindinsight.store.store import Store


def train_jobs(store: Store, offset: int, limit: int, train_id: str | None) -> dict[str, Any]:
    """Runs, newest first. `offset` counts pages."""
    store.was_searched.wait()
    if train_id:
        runs = [loaded_run(store, train_id)]
    else:
        runs = sorted(store.sorted_runs(), key=lambda run: -run.modified)
    page = runs if train_id else runs[offset * limit : (offset + 1) * limit]
    jobs = [_job(run) for run in page]
    return {
        "name": path_text(store.base_dir.name),
        "total": len(runs),
        "load_status": "loading" if store.progress() else "loaded",
        "train_jobs": jobs,
    }


def _job(run: Run) -> dict[str, Any]:
    run.update()
    lineage_files = sum(file.name.dialect is Dialect.LINEAGE for file in run.listing.values())
    return {
        "train_id": train_id_of(run),
        "relative_path": train_id_of(run),
        "create_time": _clock(run.created),
        "update_time": _clock(run.modified),
        "cache_status": "CACHED",
        "is_integrity": not run.snapshot.diagnostics,
        "summary_files": len(run.snapshot.files) - lineage_files,
        "lineage_files": lineage_files,
        "graph_files": len(run.models),
        "profiler_dir": None,
        "profiler_type": "",
        "dump_dir": None,
        "plugins": _plugins(run),
    }


def _clock(seconds: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(seconds))


def _plugins(run: Run) -> dict[str, list[str]]:
    return {plugin: old_tags(run, plugin) for plugin in PLUGINS}


def plugins(store: Store, train_id: str) -> dict[str, Any]:
    """A run's tags by plug-in."""
    return {"plugins": _plugins(loaded_run(store, train_id))}


def single_job(store: Store, train_id: str, plugin_name: str) -> dict[str, Any]:
    """A run's tags for one plug-in."""
    if plugin_name not in PLUGINS:
        raise CodedError(Code.PLUGIN, f"plugin_name must be one of: {', '.join(PLUGINS)}.")
    run = loaded_run(store, train_id)
    job = {"id": train_id_of(run), "name": train_id_of(run), "tags": old_tags(run, plugin_name)}
    return {"train_jobs": [job]}


def train_job_caches(store: Store, train_ids: list[str]) -> dict[str, Any]:
    """Load runs now."""
    runs = [loaded_run(store, train_id) for train_id in train_ids]
    return {"cache_result": [{"train_id": train_id_of(r), "cache_status": "CACHED"} for r in runs]}
