"""Python environments for older releases and peers. They are kept in .work for the next run."""

import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

from tests.support.processes import ROOT, checked, run


def interpreter(version):
    """A Python of this version: on the path, from pyenv, or else from conda-forge."""
    candidates = [shutil.which(f"python{version}")]
    candidates += sorted(Path.home().glob(f".pyenv/versions/{version}.*/bin/python"))
    for candidate in filter(None, candidates):
        if run("--version", command=[candidate]).returncode == 0:
            return candidate
    return from_conda_forge(f"python-{version}", f"python={version}") / "bin" / "python"


def from_conda_forge(name, *packages):
    folder = ROOT / ".work" / "environments" / name
    if not folder.exists():
        assert shutil.which("micromamba"), f"Install micromamba, which provides {packages}."
        checked(
            "create", "-qy", "-p", folder, "-c", "conda-forge", *packages, command=["micromamba"]
        )
    return folder


def create(folder, python, *requirements, **options):
    """A new virtual environment. Returns its Python."""
    subprocess.run([python, "-m", "venv", "--clear", folder], check=True)
    own = folder / "bin" / "python"
    # Python 3.7 comes with a pip that picks packages too new for it. This one runs on all.
    checked("-m", "pip", "install", "--quiet", "pip==24.0", command=[own])
    checked("-m", "pip", "install", "--quiet", *requirements, command=[own], **options)
    return own


def kept(name, python, *requirements):
    folder = ROOT / ".work" / "environments" / name
    stamp, wanted = folder / "requirements.stamp", "\n".join(requirements)
    if not stamp.exists() or stamp.read_text() != wanted:
        create(folder, python, *requirements)
        stamp.write_text(wanted)
    return folder / "bin" / "python"


def msprobe(version="26.2.0", name="msprobe"):
    """It shares this environment's PyTorch."""
    python = kept(name, sys.executable, f"mindstudio-probe=={version}", "numpy<2")
    [packages] = python.parents[1].glob("lib/*/site-packages")
    (packages / "ours.pth").write_text(sysconfig.get_path("purelib"))
    return python


def holistic_trace_analysis():
    """Later releases of pandas break it."""
    return kept("hta", sys.executable, "HolisticTraceAnalysis==0.5.0", "pandas<2.3")


def tensorflow():
    """Its release 2.22 fails on import under NumPy 2.6."""
    return kept("tensorflow", interpreter("3.12"), "tensorflow-cpu", "tensorboard", "numpy<2.6")
