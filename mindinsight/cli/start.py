"""`mindinsight start`"""

from __future__ import annotations

import os
import re
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import click

from mindinsight.cli import options
from mindinsight.cli.options import setting
from mindinsight.cli.output import Failure, warn
from mindinsight.core.errors import MindInsightError
from mindinsight.core.files import is_remote
from mindinsight.core.settings import (
    DEFAULT_DEBUGGER_PORT,
    DEFAULT_GRAPH_NODES,
    ServerSettings,
    folder_path,
    workspace_path,
)
from mindinsight.core.text import path_text
from mindinsight.server import process


def _prefix(text: str) -> str:
    segments = text.strip("/").split("/") if text.strip("/") else []
    if not all(re.fullmatch(r"[A-Za-z0-9_.-]+", s) and s not in (".", "..") for s in segments):
        raise ValueError("its segments may hold only letters, digits, '_', '.' and '-'.")
    return "".join(f"/{segment}" for segment in segments)


def _token(text: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9._~-]+", text):
        raise ValueError("it may hold only letters, digits, '.', '_', '~' and '-'.")
    return text


@click.command("start")
@click.argument("folder", type=options.PATH, metavar="[DIR]", required=False)
@setting(
    "--summary-base-dir",
    "--logdir",
    default=".",
    type=options.PATH,
    metavar="DIR",
    help="Folder that holds the runs, at any depth.",
)
@options.port
@setting("--host", default="127.0.0.1", help="Address to listen on. All but loopback need a token.")
@setting(
    "--token",
    type=_token,
    metavar="TEXT",
    help="Secret that every request must carry. By default one is generated for other users.",
)
@setting(
    "--allowed-host",
    multiple=True,
    metavar="NAME",
    help="A further name under which the server is reached, such as a proxy's. Repeatable.",
)
@setting(
    "--url-path-prefix", type=_prefix, default="", metavar="PATH", help="Serve below this path."
)
@setting(
    "--reload-interval",
    type=click.FloatRange(0, 300),
    default=3,
    metavar="SECONDS",
    help="How often to look for new data. 0 loads once.",
)
@options.workspace
@options.cache_size
@options.scheduler
@setting("--read-only", is_flag=True, help="Let nobody change names, notes, tags or saved views.")
@setting("--foreground", is_flag=True, help="Stay in the terminal until Ctrl-C.")
@options.graph_limit(DEFAULT_GRAPH_NODES)
@setting(
    "--enable-debugger",
    type=click.BOOL,
    default=False,
    is_flag=False,
    flag_value=True,
    help="Let running trainings attach to the debugger.",
)
@setting(
    "--debugger-port",
    type=options.PORT,
    default=DEFAULT_DEBUGGER_PORT,
    metavar="PORT",
    help="Where they attach.",
)
@setting(
    "--source-dir",
    multiple=True,
    type=options.PATH,
    metavar="DIR",
    help="Show the Python files in here that a dump names. Repeatable.",
)
@options.debugger_memory
@setting(
    "--max-offline-debugger-session-num",
    type=click.IntRange(1, 2),
    default=2,
    metavar="N",
    help="Dumps that stay open at once.",
)
def command(**given: Any) -> None:
    """Serve the dashboard for a folder of runs, given as DIR or with --summary-base-dir.

    Each option can also be set in the environment: --port as MINDINSIGHT_PORT, and so on.

    Example: mindinsight start --summary-base-dir runs
    """
    with start_failures():
        settings = _settings(given)
        listeners = process.listen(settings)
        _warn_of_surprises(settings)
        if given["foreground"]:
            announce(settings)
            process.become_server(settings, listeners)
        process.spawn(settings, listeners)
    announce(settings)
    click.echo(f"Stop it with: mindinsight stop --port {settings.port}")


@contextmanager
def start_failures() -> Iterator[None]:
    """Give MindInsight 2.3's exit status for each way in which a start can fail."""
    try:
        yield
    except MindInsightError as error:
        raise Failure(
            str(error), 2 if isinstance(error, process.AlreadyServingError) else 1
        ) from None


def announce(settings: ServerSettings) -> None:
    address = settings.address
    if settings.host in ("0.0.0.0", "::"):
        address = f"http://{socket.gethostname()}:{settings.port}{settings.url_path_prefix}"
    click.echo(f"Workspace: {path_text(settings.workspace)}")
    click.echo(f"Summary base dir: {path_text(settings.base_dir)}")
    address_with_token = f"{address}/?token={settings.token}"
    # Scripts append routes to the web address, so it holds the token only if they need that.
    click.echo(f"Web address: {address if settings.admits_owner else address_with_token}")
    if settings.debugger_port:
        click.echo(f"Debugger port: {settings.debugger_port}")
    if settings.admits_owner:
        click.echo(f"Address for other users and proxies: {address_with_token}")


def _settings(given: dict[str, Any]) -> ServerSettings:
    if given["enable_debugger"] and given["debugger_port"] == given["port"]:
        raise MindInsightError("--debugger-port must differ from --port.")
    if not given["reload_interval"] >= 0:
        raise MindInsightError("--reload-interval must be a number.")
    base_dir = folder_path(given["folder"] or given["summary_base_dir"])
    if os.path.exists(base_dir) and not os.path.isdir(base_dir):
        raise MindInsightError(f"{base_dir} is a file; give the folder that holds it.")
    host = given["host"].strip("[]") or "0.0.0.0"
    return ServerSettings(
        base_dir=str(base_dir),
        workspace=str(workspace_path(given["workspace"])),
        port=given["port"],
        url_path_prefix=given["url_path_prefix"],
        reload_interval=given["reload_interval"],
        cache_size_mb=given["cache_size"],
        allowed_hosts=given["allowed_host"],
        is_read_only=given["read_only"],
        max_graph_nodes=given["max_graph_node_size"],
        scheduler=given["scheduler"],
        debugger_port=given["debugger_port"] if given["enable_debugger"] else None,
        debugger_memory_mb=given["offline_debugger_mem_limit"],
        debugger_sessions=given["max_offline_debugger_session_num"],
        source_dirs=tuple(map(os.path.abspath, given["source_dir"])),
        **process.access_settings(host, given["token"]),
    )


def _warn_of_surprises(settings: ServerSettings) -> None:
    if not is_remote(settings.base_dir) and not os.path.exists(settings.base_dir):
        later = " Its runs will show once it does." if settings.reload_interval else ""
        warn(f"{settings.base_dir} does not exist.{later}")
