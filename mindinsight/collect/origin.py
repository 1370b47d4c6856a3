"""How and where a training was started: what it takes to run it again.

No environment variable is recorded, since those hold secrets.
"""

from __future__ import annotations

import json
import os
import platform
import shlex
import socket
import subprocess
import sys
from collections.abc import Iterator
from typing import Any

from mindinsight.core.secrets import masked
from mindinsight.core.text import decoded, path_text
from mindinsight.frameworks.seeds import global_seed

_GIT_SECONDS = 2


def origin() -> str:
    """As a JSON object."""
    script = getattr(sys.modules.get("__main__"), "__file__", None)
    arguments = getattr(sys, "orig_argv", None) or [sys.executable, *sys.argv]
    facts = {
        "command": shlex.join(masked([path_text(argument) for argument in arguments])),
        "folder": path_text(os.getcwd()),
        "seed": global_seed(),
        "host": socket.gethostname(),
        "platform": f"{platform.system()} {platform.release()} {platform.machine()}",
        "python": platform.python_version(),
        # A launcher such as a notebook's kernel is the main script, but not the user's code.
        "git": (script and _git(os.path.dirname(os.path.abspath(script)))) or _git(os.getcwd()),
        "packages": dict(sorted(_packages())),
    }
    return json.dumps(
        {name: value for name, value in facts.items() if value is not None}, ensure_ascii=False
    )


def _packages() -> Iterator[tuple[str, str]]:
    """The installed packages that the training has imported, and that state their version."""
    library = os.path.dirname(os.__file__)
    for name, module in list(sys.modules.items()):
        if "." in name or name.startswith("_"):
            continue
        members = getattr(module, "__dict__", {})  # Asking the module itself may import more.
        version, file = members.get("__version__"), str(members.get("__file__") or library)
        is_standard = file.startswith(library) and "-packages" not in file
        if isinstance(version, str) and not is_standard:
            yield name, str(version)


def _git(folder: str) -> dict[str, Any] | None:
    """`dirty` is about tracked files, and is left out if git takes too long to say."""
    head = _ask_git(folder, "rev-parse", "HEAD", "--abbrev-ref", "HEAD")
    if not head or _ask_git(folder, "check-ignore", "."):
        return None
    commit, _, branch = head.partition("\n")
    changes = _ask_git(folder, "status", "--porcelain", "--untracked-files=no")
    return {
        "commit": commit,
        "branch": branch,
        **({} if changes is None else {"dirty": bool(changes)}),
    }


def _ask_git(folder: str, *arguments: str) -> str | None:
    command = ["git", "--no-optional-locks", "-C", folder, *arguments]
    try:
        done = subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, timeout=_GIT_SECONDS, check=True
        )
    except (OSError, subprocess.SubprocessError):
        return None
    return decoded(done.stdout).strip()
