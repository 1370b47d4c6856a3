"""A PyTorch module, live or as TorchScript."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnx

from mindinsight.converter.models.source import Feeds, OpenAxes, Source
from mindinsight.core.errors import InvalidValueError, MindInsightError
from mindinsight.core.text import path_text


def of_module(
    module: Any, arguments: Any, scratch: Path, title: str = "", open_axes: OpenAxes | None = None
) -> Source:
    """Its ONNX model lives in `scratch`."""
    from mindinsight.frameworks.torch_export import WRAPPED, Exported

    exported = Exported(module, arguments, scratch / "model.onnx", open_axes or {})
    model = onnx.load(scratch / "model.onnx", load_external_data=False)
    for weight in model.graph.initializer:
        weight.name = weight.name.removeprefix(WRAPPED)
    for node in model.graph.node:
        for names in (node.input, node.output):
            names[:] = [name.removeprefix(WRAPPED) for name in names]
        if node.op_type == "Dropout":  # They were exported as training, so as not to be left out.
            del node.input[2:]
    # The exporter drops an input that nothing reads.
    inputs, outputs = ([one.name for one in own] for own in (model.graph.input, model.graph.output))
    title = title or type(module).__name__
    return Source(
        title,
        model,
        scratch,
        inputs,
        outputs,
        "PyTorch",
        exported.run,
        exported.examples,
        exported.classes,
    )


def of_script(
    path: Path, shapes: Sequence[Sequence[int]], examples: Feeds | None, scratch: Path
) -> Source:
    try:
        from mindinsight.frameworks.torch_export import load_script
    except ImportError:
        raise MindInsightError("Converting TorchScript needs the [torch] extra.") from None
    random = np.random.default_rng(0)
    drawn = [random.standard_normal(shape, np.float32) for shape in shapes]
    if not (arguments := list(examples.values()) if examples else drawn):
        raise InvalidValueError("TorchScript does not tell its inputs. Give --shape, or --inputs.")
    return of_module(load_script(path), arguments, scratch, path_text(path.name))
