"""Builds the optional scanner. Everything else about the package is in pyproject.toml."""

from setuptools import Extension, setup

setup(
    # Without a compiler the build goes on, and the protobuf path gives the same results.
    ext_modules=[
        Extension("mindinsight.formats._scan", ["mindinsight/formats/_scan.c"], optional=True)
    ],
    # build/ holds our own scripts, so setuptools works elsewhere.
    options={"build": {"build_base": ".work/setuptools"}},
)
