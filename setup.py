"""Builds the optional scanners. Everything else about the package is in pyproject.toml."""

from setuptools import Extension, setup

SCANNERS = (
    "mindinsight.formats._scan",
    "mindinsight.formats.profiles._trace_scan",
    "mindinsight.formats.dumps._figures",
)

setup(
    # Without a compiler the build goes on, and protobuf, msgspec and NumPy give the same results.
    ext_modules=[
        Extension(name, [name.replace(".", "/") + ".c"], optional=True) for name in SCANNERS
    ],
    # build/ holds our own scripts, so setuptools works elsewhere.
    options={"build": {"build_base": ".work/setuptools"}},
)
