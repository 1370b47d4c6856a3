"""Vulkan's tools and a driver, as `build/setup.sh` installs them, and our test application."""

import os
import shutil
import subprocess
from pathlib import Path

from tests.support.processes import COMMAND, ROOT, checked

PREFIX = ROOT / ".work" / "vulkan"
SOURCES = ROOT / "tests" / "vulkan"
RAY_SHADERS = ("bounce.rgen", "sky.rmiss", "wall.rchit", "tone.rcall")
NO_RAY_TRACING = 77


def environment():
    """conda-forge's if it is there, and otherwise the system's. None if there is neither."""
    own = {"MESA_SHADER_CACHE_DISABLE": "true", "XDG_RUNTIME_DIR": "/tmp"}
    if PREFIX.is_dir():
        own |= {
            "PATH": f"{os.environ['PATH']}:{PREFIX / 'bin'}",
            "VULKAN_SDK": str(PREFIX),
            "VK_DRIVER_FILES": ":".join(map(str, PREFIX.glob("share/vulkan/icd.d/*.json"))),
            "VK_ADD_LAYER_PATH": str(PREFIX / "share/vulkan/explicit_layer.d"),
        }
    return own if shutil.which("glslangValidator", path=own.get("PATH")) else None


class Bench:
    """It compiles shaders and the application into a folder. `environment` must be set."""

    def __init__(self, folder):
        self.folder, self.program = folder, folder / "application"
        paths = [f"-I{PREFIX}/include", f"-L{PREFIX}/lib", f"-Wl,-rpath,{PREFIX}/lib"]
        checked(SOURCES / "application/main.c", "-o", self.program, *paths, "-l:libvulkan.so.1", "-pthread", command=["cc"])

    def shader(self, name, *flags):
        """By default with its source, and for the oldest Vulkan that has its stage."""
        flags = flags or ("-g", *["--target-env", "vulkan1.2"] * name.rpartition(".")[2].startswith("r"))
        if not (path := self.folder / f"{name}{''.join(flags)}.spv").exists():
            checked("-V", *flags, name, "-o", path, command=["glslangValidator"], cwd=SOURCES / "shaders")
        return path

    def command(self, *words):
        own = (self.shader(one) if (SOURCES / "shaders" / str(one)).is_file() and not isinstance(one, Path) else one for one in words)
        return [str(self.program), *map(str, own)]

    def plain(self, *words, **variables):
        return subprocess.run(self.command(*words), capture_output=True, env=os.environ | variables, check=False)

    def counted(self, output, *words, options=(), **variables):
        command = [*COMMAND, "vulkan", "run", "-o", output, *map(str, options), "--", *self.command(*words)]
        return subprocess.run(command, capture_output=True, env=os.environ | variables, check=False)
