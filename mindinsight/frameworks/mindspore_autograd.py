"""Taking gradients in MindSpore without harm to those that the user takes later."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def differentiating() -> Iterator[None]:
    """After an error within `grad`, MindSpore takes each later gradient for one of second order."""
    try:
        yield
    except BaseException:
        from mindspore.common.api import _pynative_executor

        _pynative_executor.clear_res()
        raise
