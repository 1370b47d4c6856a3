"""The Flask application."""

from __future__ import annotations

from functools import partial
from typing import Any

from flask import Flask

from mindinsight.accuracy.comparison.library import Comparisons
from mindinsight.cluster.library import Clusters
from mindinsight.core.settings import ServerSettings
from mindinsight.debugger.library import Dumps
from mindinsight.debugger.sessions import Sessions
from mindinsight.doctor.attachments import Shelves
from mindinsight.doctor.doctor import Doctor
from mindinsight.explainer.logs.library import Logs
from mindinsight.graph.sources import Library
from mindinsight.lineage.table import Tables
from mindinsight.monitor.history import Monitor
from mindinsight.profiler.library import Profiles
from mindinsight.server import (
    band_routes,
    cluster_routes,
    comparison_routes,
    diff_routes,
    doctor_routes,
    dump_routes,
    dump_tensor_routes,
    explanation_routes,
    gradient_routes,
    graph_routes,
    hardware_routes,
    landscape_routes,
    live_routes,
    media_routes,
    notebook_routes,
    operator_routes,
    profile_routes,
    run_routes,
    scalar_routes,
    series_download_routes,
    shader_routes,
    study_routes,
    table_routes,
    timeline_routes,
    watchpoint_routes,
)
from mindinsight.server.access import check_write, protect, under_prefix
from mindinsight.server.errors import error_response
from mindinsight.server.legacy import routes as legacy_routes
from mindinsight.server.page import page_blueprint
from mindinsight.server.routing import Route, Services, blueprint
from mindinsight.server.schemas import Nothing
from mindinsight.store.store import Store

_MOST_REQUEST_BYTES = 8 << 20


def openapi() -> dict[str, Any]:
    """This description of the routes."""
    from mindinsight.server.openapi import describe  # Importing apispec would slow every start.

    return describe(route for routes in ROUTES.values() for route in routes)


ROUTES = {
    "runs": run_routes.ROUTES,
    "scalars": scalar_routes.ROUTES,
    "bands": band_routes.ROUTES,
    "table": table_routes.ROUTES,
    "notebook": notebook_routes.ROUTES,
    "studies": study_routes.ROUTES,
    "hardware": hardware_routes.ROUTES,
    "graphs": graph_routes.ROUTES,
    "profiles": profile_routes.ROUTES,
    "timelines": timeline_routes.ROUTES,
    "clusters": cluster_routes.ROUTES,
    "dumps": dump_routes.ROUTES,
    "dump_tensors": dump_tensor_routes.ROUTES,
    "watchpoints": watchpoint_routes.ROUTES,
    "comparisons": comparison_routes.ROUTES,
    "operators": operator_routes.ROUTES,
    "gradients": gradient_routes.ROUTES,
    "diff": diff_routes.ROUTES,
    "doctor": doctor_routes.ROUTES,
    "explanations": explanation_routes.ROUTES,
    "landscapes": landscape_routes.ROUTES,
    "shaders": shader_routes.ROUTES,
    "live": live_routes.ROUTES,
    "media": media_routes.ROUTES,
    "series_downloads": series_download_routes.ROUTES,
    "legacy": legacy_routes.ROUTES,
    "openapi": (Route("GET", "/api/openapi.json", openapi, Nothing),),
}


def create_app(
    store: Store,
    settings: ServerSettings,
    monitor: Monitor | None = None,
    sessions: Sessions | None = None,
) -> Flask:
    """An application that serves a store. The caller keeps it and the others up to date."""
    app = Flask(__name__, static_folder=None)
    app.config["MAX_CONTENT_LENGTH"] = _MOST_REQUEST_BYTES
    app.register_error_handler(Exception, error_response)
    protect(app, settings)
    app.register_blueprint(page_blueprint())
    monitor = monitor or Monitor(settings.base_dir)
    graphs = Library(settings.max_graph_nodes)
    profiles = Profiles(store)
    clusters = Clusters(store, profiles)
    dumps = Dumps(store, settings.debugger_sessions, settings.debugger_memory_mb)
    sessions = sessions or Sessions(store, settings.debugger_memory_mb)
    comparisons = Comparisons(store, settings.debugger_memory_mb)
    services = Services(
        store,
        settings,
        Tables(store),
        monitor,
        graphs,
        profiles,
        clusters,
        dumps,
        sessions,
        comparisons,
        Doctor(store, Shelves(profiles, clusters, dumps, comparisons)),
        Logs(),
    )
    for name, routes in ROUTES.items():
        app.register_blueprint(blueprint(name, routes, services, partial(check_write, settings)))
    if settings.url_path_prefix:
        app.wsgi_app = under_prefix(app.wsgi_app, settings.url_path_prefix)  # type: ignore[method-assign,assignment]
    return app
