"""Running an application under the layer."""

from __future__ import annotations

import os
import shutil
import signal
import socket
import subprocess
import tempfile
import threading
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from mindinsight.core.errors import InvalidValueError, NotFoundError, reason
from mindinsight.core.output_folders import local_folder
from mindinsight.core.settings import workspace_path
from mindinsight.core.text import path_text, suggestion
from mindinsight.formats import shader_capture as files
from mindinsight.formats.event_names import SHADERS_FILE
from mindinsight.model.shaders import ANALYSES, PIPELINE_KINDS, Analysis
from mindinsight.vulkan.analyses.capture import Capture
from mindinsight.vulkan.building import LAYER, layer_folder
from mindinsight.vulkan.instrumenting.shader import STAGES
from mindinsight.vulkan.recording import Choices, Recorder

BUFFER_MB, MOST_BUFFER_MB = 192, 2048
_SAVING_SECONDS, _LAST_WORDS_SECONDS = 5, 30


def run(
    command: Sequence[str | os.PathLike[str]],
    output: str | os.PathLike[str],
    *,
    analyses: Collection[Analysis] = ANALYSES,
    pipelines: Collection[str | int] = (),
    shaders: Collection[str] = (),
    frames: tuple[int | None, int | None] = (None, None),
    buffer_mb: float = BUFFER_MB,
    overwrite: bool = False,
    workspace: str | os.PathLike[str] | None = None,
) -> Capture:
    """Run an application as it is, and count what its shaders do.

    Args:
        command: The program and its arguments. No shell reads them.
        output: The folder for the capture.
        analyses: Of `efficiency`, `counts`, `divergence`, `executions`, `rays` and `entries`.
        pipelines: Only those of these kinds or numbers.
        shaders: Only those of these stages, or whose digests begin so.
        frames: The first and the last to keep, from 0.
        buffer_mb: The size of the counters' buffer on each device.
        overwrite: Replace a capture that the folder holds.
        workspace: Where the layer is kept, once it has been compiled.
    """
    choices = Choices(
        list(dict.fromkeys(analyses)), list(map(str, pipelines)), list(shaders), frames
    )
    _check(choices, buffer_mb)
    target = local_folder(output, "A capture")
    words = [os.fspath(word) for word in command]
    if not words or not shutil.which(words[0]):
        raise NotFoundError(
            f"There is no program {words[0]!r} to run." if words else "Name a program to run."
        )
    layer, folder = layer_folder(workspace_path(workspace)), _prepared(target, overwrite)
    with open(folder / files.CALLS_FILE, "wb") as calls:
        recorder, status = Recorder(folder, list(map(path_text, words)), choices, calls), None
        with _listening(recorder) as address:
            environment = _environment(os.environ, layer, address, buffer_mb)
            with subprocess.Popen(words, env=environment) as process, _passing_signals(process):
                while status is None:
                    with suppress(subprocess.TimeoutExpired):
                        status = process.wait(_SAVING_SECONDS)
                    recorder.save(None)
        recorder.save(status if status >= 0 else 128 - status)
    return Capture(folder)


def _check(choices: Choices, buffer_mb: float) -> None:
    if not choices.analyses:
        raise InvalidValueError(f"Name an analysis. There are: {', '.join(ANALYSES)}.")
    wrong: list[tuple[str, str, Collection[str]]] = [
        *((one, "analysis", ANALYSES) for one in choices.analyses if one not in ANALYSES),
        *(
            (one, "kind or number of a pipeline", PIPELINE_KINDS)
            for one in choices.pipelines
            if one not in PIPELINE_KINDS and not one.isdecimal()
        ),
        *(
            (one, "stage or digest of a shader", STAGES.values())
            for one in choices.shaders
            if one not in STAGES.values() and one.strip("0123456789abcdef-")
        ),
    ]
    for name, what, known in wrong:
        hint = suggestion(name, known) or f" There are: {', '.join(known)}."
        raise InvalidValueError(f"{name!r} is no {what}.{hint}")
    if not 0.001 <= buffer_mb <= MOST_BUFFER_MB:
        raise InvalidValueError(f"The buffer must have from 0.001 to {MOST_BUFFER_MB} MB.")


def _prepared(folder: Path, overwrite: bool) -> Path:
    is_capture = (folder / SHADERS_FILE).exists()
    if not (is_capture and overwrite) and any(
        (folder / name).exists()
        for name in (SHADERS_FILE, files.CALLS_FILE, files.SHADERS, files.MAPS)
    ):
        advice = "or replace it with --overwrite" if is_capture else "since these are not ours"
        raise InvalidValueError(
            f"{path_text(folder)} holds a capture's files. Choose another folder, {advice}."
        )
    for name in (files.SHADERS, files.MAPS):
        shutil.rmtree(folder / name, ignore_errors=True)
        (folder / name).mkdir(parents=True)
    return folder


def _environment(
    old: Mapping[str, str], layer: Path, address: str, buffer_mb: float
) -> dict[str, str]:
    """Ours is the first layer, so that one which validates sees what we do."""
    folders = "VK_LAYER_PATH" if "VK_LAYER_PATH" in old else "VK_ADD_LAYER_PATH"
    lists = {folders: str(layer), "VK_INSTANCE_LAYERS": LAYER}
    return {
        **old,
        **{
            name: os.pathsep.join(filter(None, [ours, old.get(name)]))
            for name, ours in lists.items()
        },
        "MINDINSIGHT_VULKAN_SOCKET": address,
        "MINDINSIGHT_VULKAN_BUFFER": str(int(buffer_mb * 2**20) // 1024 * 1024),
    }


@contextmanager
def _listening(recorder: Recorder) -> Iterator[str]:
    """The socket is in a folder that only this user can enter."""
    threads: list[threading.Thread] = []

    def serve(connection: socket.socket) -> None:
        try:
            with connection, connection.makefile("rwb") as stream:
                recorder.serve(stream)  # type: ignore[arg-type]
        except OSError as error:
            recorder.fail(f"Counting ended early: {reason(error)}.")

    def accept(listener: socket.socket) -> None:
        with suppress(OSError):
            while True:
                threads.append(
                    threading.Thread(target=serve, args=listener.accept()[:1], daemon=True)
                )
                threads[-1].start()

    with tempfile.TemporaryDirectory() as folder, socket.socket(socket.AF_UNIX) as listener:
        listener.bind(address := f"{folder}/layer")
        listener.listen()
        (accepting := threading.Thread(target=accept, args=[listener], daemon=True)).start()
        yield address
        listener.shutdown(socket.SHUT_RDWR)
        accepting.join()
    for thread in threads:
        thread.join(_LAST_WORDS_SECONDS)
        if thread.is_alive():
            recorder.fail("A process of the application still runs, and is no longer counted.")


@contextmanager
def _passing_signals(process: subprocess.Popen[bytes]) -> Iterator[None]:
    """The application decides when to end. Ctrl-C reaches it from the terminal already."""
    handlers: dict[signal.Signals, Any] = {
        signal.SIGINT: lambda *_: None,
        signal.SIGTERM: lambda number, _: process.send_signal(number),
    }
    is_main = threading.current_thread() is threading.main_thread()
    old = {
        number: signal.signal(number, handler) for number, handler in handlers.items() if is_main
    }
    try:
        yield
    finally:
        for number, handler in old.items():
            signal.signal(number, handler)
