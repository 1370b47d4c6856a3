"""Settings, and their defaults."""

from __future__ import annotations

import ipaddress
import os
from dataclasses import dataclass
from pathlib import Path

from mindinsight.core.errors import InvalidValueError
from mindinsight.core.files import absolute, is_remote, real_path

DEFAULT_CACHE_SIZE_MB = 10_240
DEFAULT_DEBUGGER_PORT, DEFAULT_DEBUGGER_MEMORY_MB = 50051, 16_384
DEBUGGER_MEMORY_MB = 64, 2**31 - 1
DEFAULT_GRAPH_NODES, MOST_GRAPH_NODES = 100_000, 2_000_000


def workspace_path(given: str | os.PathLike[str] | None = None) -> Path:
    """The folder for the cache and the logs."""
    chosen = given or os.environ.get("MINDINSIGHT_WORKSPACE") or "~/mindinsight"
    return absolute(chosen)


def folder_path(given: str | os.PathLike[str]) -> Path:
    """A folder of runs as an absolute path, or one in a bucket. It need not exist."""
    scheme, is_url, rest = os.fspath(given).partition("://")
    if not is_url:
        return real_path(os.path.expanduser(given))
    if "@" in rest.partition("/")[0] or ":" in rest.partition("/")[0] or "?" in rest:
        raise InvalidValueError(
            "A URL may name only a bucket and a folder. Put credentials and the service's address "
            "into AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY and AWS_ENDPOINT_URL."
        )
    if not is_remote(given) or not rest.partition("/")[0]:
        raise InvalidValueError(
            f"Of URLs, only s3://BUCKET and obs://BUCKET can be read, not {scheme}://."
        )
    return Path(given)


def is_loopback(host: str) -> bool:
    """Whether a name or an address can only mean this machine."""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


@dataclass(frozen=True)
class ServerSettings:
    """All that a server needs to know. Paths are absolute."""

    base_dir: str
    workspace: str
    host: str = "127.0.0.1"
    port: int = 8080
    url_path_prefix: str = ""
    reload_interval: float = 3
    cache_size_mb: int = DEFAULT_CACHE_SIZE_MB
    token: str | None = None
    """None only for an application whose caller controls access."""
    admits_owner: bool = False
    """Whether connections of the user who runs the server need no token."""
    allowed_hosts: tuple[str, ...] = ()
    is_read_only: bool = False
    max_graph_nodes: int = DEFAULT_GRAPH_NODES
    scheduler: str | None = None
    debugger_port: int | None = None
    """Where trainings attach. None if they cannot."""
    debugger_memory_mb: int = DEFAULT_DEBUGGER_MEMORY_MB
    debugger_sessions: int = 2
    source_dirs: tuple[str, ...] = ()
    """Where, beside the base folder, the Python files that a dump names may be shown from."""

    def __post_init__(self) -> None:
        if (self.admits_owner or not self.token) and not is_loopback(self.host):
            raise InvalidValueError(f"Listening on {self.host} requires a token.")

    @property
    def address(self) -> str:
        """The page's address, without the token."""
        host = f"[{self.host}]" if ":" in self.host else self.host
        return f"http://{host}:{self.port}{self.url_path_prefix}"
