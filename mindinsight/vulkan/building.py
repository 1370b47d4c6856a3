"""Compiling the layer, once for each state of its source."""

from __future__ import annotations

import hashlib
import json
import os
import platform
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from mindinsight.core.errors import MindInsightError

LAYER = "VK_LAYER_MINDINSIGHT_shaders"
_SOURCES = Path(__file__).with_name("layer")
_FLAGS = (
    "-std=gnu11",
    "-O2",
    "-shared",
    "-fPIC",
    "-fvisibility=hidden",
    "-pthread",
    "-Wl,-z,nodelete",
)
_COMPILER = "Install one: sudo apt install gcc, or conda install -c conda-forge c-compiler"
_HEADERS = (
    "Install them: sudo apt install libvulkan-dev, or conda install -c conda-forge "
    "libvulkan-headers"
)


def layer_folder(workspace: Path) -> Path:
    """The folder with the layer's library, and the manifest by which Vulkan's loader finds it."""
    if sys.platform != "linux":
        raise MindInsightError("The Vulkan layer runs only on Linux.")
    sources = sorted(_SOURCES.glob("*.[ch]"))
    digest = hashlib.sha256(b"".join([platform.machine().encode(), *map(Path.read_bytes, sources)]))
    if (folder := workspace / "vulkan" / digest.hexdigest()[:16]).is_dir():
        return folder
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        (draft := Path(scratch, "layer")).mkdir()
        _compile([one for one in sources if one.suffix == ".c"], draft / "layer.so")
        described = {
            "name": LAYER,
            "type": "GLOBAL",
            "library_path": "./layer.so",
            "api_version": "1.4.0",
            "implementation_version": "1",
            "description": "Counts what shaders do",
        }
        (draft / "layer.json").write_text(
            json.dumps({"file_format_version": "1.1.2", "layer": described})
        )
        try:
            draft.rename(folder)
        except OSError:
            if not folder.is_dir():  # Otherwise another command was quicker.
                raise
    return folder


def _compile(sources: list[Path], library: Path) -> None:
    compiler = shlex.split(os.environ.get("CC", "")) or [
        shutil.which("cc") or shutil.which("clang") or "gcc"
    ]
    if not shutil.which(compiler[0]):
        raise MindInsightError(
            f"The Vulkan layer needs a C compiler, and {compiler[0]} is not there. {_COMPILER}"
        )
    roots = filter(None, (os.environ.get("VULKAN_SDK"), os.environ.get("CONDA_PREFIX"), sys.prefix))
    includes = [f"-I{root}/include" for root in roots if Path(root, "include/vulkan").is_dir()]
    command = [*compiler, *_FLAGS, *includes, *map(str, sources), "-o", str(library)]
    done = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
    first = next((line for line in done.stderr.splitlines() if "error" in line), done.stderr[-300:])
    if done.returncode and ("vulkan/" in first or "headers of Vulkan" in first):
        raise MindInsightError(
            f"The layer needs the headers of Vulkan 1.3.230 or later. {_HEADERS}"
        )
    if done.returncode:
        raise MindInsightError(f"The Vulkan layer does not compile: {first}")
