"""Recording a command with NVIDIA's Nsight Systems."""

from __future__ import annotations

import shlex
import shutil
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from mindinsight.core.errors import InvalidValueError, NotFoundError
from mindinsight.core.files import check_free

OPTIONS = "-t cuda,nvtx -s none"


def record(
    program: Sequence[str], base: str, options: str, delay: int, duration: int, force: bool
) -> tuple[Path, int]:
    """Returns the export, and the command's status. All that it prints goes to standard error."""
    if not (nsys := shutil.which("nsys")):
        raise NotFoundError(
            "Nsight Systems is not installed: there is no nsys on the PATH. Install it, "
            "or record with mindinsight.ProfileRecord, which needs only the framework."
        )
    if not shutil.which(program[0]):
        raise NotFoundError(f"There is no program {program[0]!r}.")
    export = Path(f"{base}.sqlite")
    check_free(export, force)
    try:
        settings = shlex.split(options)
    except ValueError as error:
        raise InvalidValueError(f"--nsys_opts cannot be read: {error}.") from None
    settings += [
        f"--{name}={time}" for name, time in (("delay", delay), ("duration", duration)) if time
    ]
    # In a name, nsys expands what follows a percent sign.
    settings += ["--export=sqlite", "--force-overwrite=true", f"--output={base.replace('%', '%%')}"]
    export.parent.mkdir(parents=True, exist_ok=True)
    export.unlink(missing_ok=True)
    status = subprocess.run(
        [nsys, "profile", *settings, *program], stdout=sys.__stderr__, check=False
    ).returncode
    if not export.exists():
        raise NotFoundError(f"nsys ended with status {status}, and wrote no {export}.")
    return export, status
