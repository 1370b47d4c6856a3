"""The name and the first record of a recorder's event file."""

from __future__ import annotations

import os
import re
import socket
import time

from mindinsight.collect.options import Destination
from mindinsight.collect.writer_protocol import Target
from mindinsight.core.files import is_remote
from mindinsight.core.uploads import staging_folder
from mindinsight.formats import mindspore_encoding
from mindinsight.frameworks.mindspore import loaded_version

_RANK_VARIABLES = ("RANK_ID", "RANK", "OMPI_COMM_WORLD_RANK")


def own_rank() -> str:
    """As the launcher of a job has set it."""
    return next((os.environ[name] for name in _RANK_VARIABLES if name in os.environ), "0")


def new_target(destination: Destination) -> Target:
    """For a recorder that begins now, in this process."""
    process = re.sub(r"[^\w.-]", "_", f"{own_rank()}.{socket.gethostname()}.{os.getpid()}")
    seconds, nanoseconds = divmod(time.time_ns(), 10**9)
    stem = f"{destination.prefix}.out.events.summary.{seconds}.{process}"
    if is_remote(destination.folder):
        stem += f"-{nanoseconds}"  # An upload would replace an object of the same name.
    return Target(
        str(destination.folder),
        str(staging_folder(destination.folder)),
        stem,
        destination.suffix,
        mindspore_encoding.header(time.time(), loaded_version()),
        destination.max_file_size,
    )
