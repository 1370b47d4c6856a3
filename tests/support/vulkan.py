"""Vulkan's tools and a driver, as `build/setup.sh` installs them, and our test application."""

import os
import shutil
import subprocess
import sys

from tests.support.processes import COMMAND, ROOT, checked

PREFIX = ROOT / ".work" / "vulkan"
SOURCES = ROOT / "tests" / "vulkan"
RAY_SHADERS = ("bounce.rgen", "sky.rmiss", "wall.rchit", "tone.rcall")
NO_RAY_TRACING = 77
VALIDATING = {"VK_INSTANCE_LAYERS": "VK_LAYER_KHRONOS_validation", "VK_LOADER_DEBUG": "layer"}
PRODUCT = (sys.executable, SOURCES / "product.py")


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


def with_libraries(*command):
    """For a program that looks for Vulkan's loader, or for a layer, only among the system's."""
    return ["env", f"LD_LIBRARY_PATH={PREFIX / 'lib'}", *command]


class Bench:
    """It compiles shaders and the application into a folder. `environment` must be set."""

    def __init__(self, folder):
        self.folder, self.program = folder, folder / "application"
        paths = [f"-I{PREFIX}/include", f"-L{PREFIX}/lib", f"-Wl,-rpath,{PREFIX}/lib"]
        flags = ["-o", self.program, *paths, "-l:libvulkan.so.1", "-pthread"]
        checked(SOURCES / "application/main.c", *flags, command=["cc"])

    def shader(self, name, *flags):
        """By default with its source, and for the oldest Vulkan that has its stage."""
        flags = flags or ("-g", *["--target-env", "vulkan1.2"] * (name in RAY_SHADERS))
        if not (path := self.folder / f"{name}{''.join(flags)}.spv").exists():
            compiler = {"command": ["glslangValidator"], "cwd": SOURCES / "shaders"}
            checked("-V", *flags, name, "-o", path, **compiler)
        return path

    def command(self, *words):
        """The application's. A shader goes by its source's name, or by its compiled file."""
        sources = {one.name for one in (SOURCES / "shaders").iterdir()}
        own = (self.shader(one) if one in sources else one for one in words)
        return with_libraries(self.program, *own)


def plain(command, **variables):
    words, variables = list(map(str, command)), os.environ | variables
    return subprocess.run(words, capture_output=True, env=variables, check=False)


def counted(command, output, *options, **variables):
    return plain([*COMMAND, "vulkan", "run", "-o", output, *options, "--", *command], **variables)
