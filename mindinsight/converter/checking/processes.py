"""Running a model or a script in a process of its own.

A framework that crashes then costs only a message, and its copy of the weights goes back to the
system before the next is made.
"""

from __future__ import annotations

import pickle
import subprocess
import sys
import tempfile
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar

from mindinsight.core.errors import MindInsightError, reason
from mindinsight.core.jobs import importing_environment
from mindinsight.model.series import Array

T = TypeVar("T")


class RunError(MindInsightError):
    """A model or a script did not run."""


def apart(function: Callable[..., T], *arguments: Any) -> T:
    with tempfile.TemporaryDirectory() as folder:
        (file := Path(folder, "call")).write_bytes(pickle.dumps((function, arguments)))
        # MindSpore would otherwise choose protobuf's slow implementation in Python.
        environment = {"PROTOCOL_BUFFERS_PYTHON_IMPLEMENTATION": "upb", **importing_environment()}
        command = [sys.executable, "-m", __name__, str(file)]
        # A failing MindSpore leaves files in the folder that it works in.
        done = subprocess.run(
            command, cwd=folder, env=environment, capture_output=True, check=False
        )
        if done.returncode:
            last = done.stderr.decode(errors="replace").strip().splitlines()[-1:]
            raise RunError(
                (
                    f"its process ended with the status {done.returncode}. {''.join(last)[:300]}"
                ).strip()
            )
        result: T
        result, failure = pickle.loads(file.read_bytes())
    if failure:
        raise RunError(failure)
    return result


def run_onnx(model: bytes, folder: Path, batches: Sequence[Mapping[str, Array]]) -> list[Any]:
    """For each batch the outputs, or why there are none. Each operator runs as the file has it."""
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.add_session_config_entry("session.disable_prepacking", "1")
    options.add_session_config_entry(
        "session.model_external_initializers_file_folder_path", str(folder)
    )
    session = onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])
    results: list[Any] = []
    for feeds in batches:
        try:
            results.append(session.run(None, dict(feeds)))
        except Exception as error:  # noqa: BLE001 - it has a type for each status
            results.append(_told(error))
    return results


def run_tensorflow(path: Path, outputs: Sequence[str], feeds: Mapping[str, Array]) -> list[Array]:
    import tensorflow

    def named(name: str) -> str:
        return name if ":" in name else f"{name}:0"

    old = tensorflow.compat.v1
    with tensorflow.Graph().as_default(), old.Session() as session:
        tensorflow.import_graph_def(old.GraphDef.FromString(path.read_bytes()), name="")
        return list(
            session.run(list(map(named, outputs)), {named(n): one for n, one in feeds.items()})
        )


def _told(error: Exception) -> str:
    text = reason(error).strip().splitlines()[0][:400].rstrip(".")
    return text if isinstance(error, MindInsightError) else f"{type(error).__name__}: {text}"


if __name__ == "__main__":
    _function, _arguments = pickle.loads(Path(sys.argv[1]).read_bytes())
    try:
        _answer = _function(*_arguments), ""
    except Exception as _error:  # noqa: BLE001 - the caller tells the user
        _answer = None, _told(_error)
    Path(sys.argv[1]).write_bytes(pickle.dumps(_answer))
