"""From a model to a script, its weights and a report."""

from __future__ import annotations

import os
import tempfile
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Union

from mindinsight.converter import weights
from mindinsight.converter.checking import examples
from mindinsight.converter.checking.verifying import Verification, verify
from mindinsight.converter.models import pytorch
from mindinsight.converter.models.files import open_model
from mindinsight.converter.models.source import Feeds, OpenAxes, Source
from mindinsight.converter.operators import OPERATORS
from mindinsight.converter.program.building import build
from mindinsight.converter.program.patterns import simplify
from mindinsight.converter.program.values import Program
from mindinsight.converter.report import Conversion
from mindinsight.converter.script.names import identifier
from mindinsight.converter.script.text import Script, described, script_of
from mindinsight.core.copies import create_like
from mindinsight.core.errors import FormatError, InvalidValueError, NotFoundError
from mindinsight.core.files import expanded
from mindinsight.core.text import counted, path_text
from mindinsight.frameworks.arrays import snapshot

AnyPath = Union[str, os.PathLike[str]]


def convert_model(
    model_file: AnyPath,
    output_dir: AnyPath = "output",
    *,
    shapes: Sequence[Sequence[int]] = (),
    input_nodes: Sequence[str] = (),
    output_nodes: Sequence[str] = (),
    inputs: AnyPath | Mapping[str, Any] | None = None,
    report_dir: AnyPath | None = None,
    verify: bool = True,
    overwrite: bool = False,
    check: AnyPath | None = None,
) -> Conversion:
    """Convert ONNX, a frozen graph of TensorFlow, or TorchScript, and check the result.

    TorchScript is a program, so convert only files that you trust.

    Args:
        model_file: The model. Its kind is told by its content.
        output_dir: Where the script and its weights go.
        shapes: One for each input, to check with. Needed where the file has none.
        input_nodes: The tensors to begin at, if not the model's own inputs.
        output_nodes: The tensors to end at.
        inputs: Arrays to check with, in place of random ones: by name, or as an `.npz` file.
        report_dir: Where the report goes, if not beside the script.
        verify: Run the model and the script on the same inputs.
        overwrite: Replace a script that has been edited.
        check: Write no script, but verify this one, with the checkpoint beside it.
    """
    if not (path := expanded(model_file)).exists():
        raise NotFoundError(f"{path_text(path)} does not exist.")
    given = (
        examples.read_arrays(expanded(inputs)) if isinstance(inputs, (str, os.PathLike)) else inputs
    )
    feeds = None if given is None else {name: snapshot(one).values for name, one in given.items()}
    name = identifier(path.stem, "model")
    script = expanded(check) if check else expanded(output_dir) / f"{name}.py"
    options = _Options(
        script, expanded(report_dir or script.parent), verify, overwrite, bool(check), path
    )
    with tempfile.TemporaryDirectory() as scratch, _naming(path_text(path)):
        source = open_model(path, shapes, input_nodes, output_nodes, feeds, Path(scratch))
        source.examples = source.examples or feeds
        return _convert(source, name, shapes, options)


def pytorch2mindspore(
    model: Any,
    dummy_inputs: Any,
    output_dir: AnyPath | None = None,
    *,
    verify: bool = True,
    overwrite: bool = False,
    dynamic_axes: OpenAxes | None = None,
    check: AnyPath | None = None,
) -> Conversion:
    """Convert a live module, and check the result against the module itself.

    Args:
        model: The module.
        dummy_inputs: A tensor, a tuple of them, or a mapping by keyword.
        output_dir: Where the script and its weights go.
        verify: Run the module and the script on the same inputs.
        overwrite: Replace a script that has been edited.
        dynamic_axes: The axes that may have any size besides the batch, by the input's name, as
            in `{"tokens": {1: "length"}}`. Axes of one name are equally long.
        check: Write no script, but verify this one, with the checkpoint beside it.
    """
    name = identifier(type(model).__name__, "model")
    script = expanded(check) if check else expanded(output_dir or "output") / f"{name}.py"
    options = _Options(script, script.parent, verify, overwrite, bool(check))
    with tempfile.TemporaryDirectory() as scratch, _naming(f"The module {name}"):
        source = pytorch.of_module(model, dummy_inputs, Path(scratch), open_axes=dynamic_axes)
        return _convert(source, name, (), options)


@dataclass(frozen=True)
class _Options:
    script: Path
    report_dir: Path
    verifies: bool
    overwrites: bool
    only_checks: bool = False
    model_file: Path | None = None


@contextmanager
def _naming(model: str) -> Iterator[None]:
    try:
        yield
    except FormatError as error:
        raise FormatError(f"{model} cannot be converted: {error}.") from None


def _program(source: Source, shapes: Mapping[str, Sequence[int] | None]) -> Program:
    program = build(source.model, source.folder, OPERATORS, shapes, source.outputs)
    for value in program.inputs:
        if value.shape is None or value.dtype is None:
            raise InvalidValueError(
                f"The model does not tell the shape of {value.name!r}. Give --shape for each of: "
                f"{', '.join(source.inputs)}. A scalar's is a lone comma."
            )
    simplify(program)
    read = {
        *program.outputs.values(),
        *(one for node in program.nodes for one in node.inputs if one),
    }
    for value in read:
        if not (
            value.producer
            or value.is_constant
            or value.sizes is not None
            or value in program.inputs
        ):
            raise InvalidValueError(
                f"The outputs also need {value.name!r}. Add it to --input_nodes."
            )
    program.classes.update(source.classes)
    return program


def _convert(
    source: Source, name: str, shapes: Sequence[Sequence[int]], options: _Options
) -> Conversion:
    if shapes and len(shapes) != len(source.inputs) and not source.examples:
        raise InvalidValueError(
            f"The model has {counted(len(source.inputs), 'input')} ({', '.join(source.inputs)}), "
            f"but got {counted(len(shapes), 'shape')}."
        )
    known = source.examples or {}
    own = (
        [known[n].shape for n in source.inputs]
        if known.keys() >= {*source.inputs}
        else [one.shape for one in known.values()]
    )
    wanted = {**dict.fromkeys(source.inputs), **dict(zip(source.inputs, own or shapes))}
    program = _program(source, wanted)
    feeds = examples.fitted(program, known) if known else examples.drawn(program, wanted)
    script, path = script_of(program, name), options.script
    if not options.only_checks:
        _write(script, options)
    elif not path.is_file():
        raise NotFoundError(f"{path_text(path)} does not exist.")
    checkpoints = weights.checkpoints_beside(path)
    unconverted = [] if options.only_checks else script.unconverted
    verification = Verification(
        "unchecked", "The script is not complete." if unconverted else "It was not asked for."
    )
    if options.verifies and not unconverted:
        batches: list[Feeds] = [feeds, *examples.enlarged(program, feeds)]
        places = (
            path.with_name(f"dumps_of_{path.stem}"),
            path.with_name(f"sample_of_{path.stem}.npz"),
        )
        verification = verify(source, script.plan, [path, *checkpoints], batches, *places)
    conversion = Conversion(
        source.title,
        path,
        checkpoints,
        weights.map_beside(path),
        options.report_dir / f"report_of_{path.stem}.txt",
        list(map(described, program.inputs)),
        dict(Counter(node.type for node in program.nodes).most_common()),
        unconverted,
        verification,
    )
    options.report_dir.mkdir(parents=True, exist_ok=True)
    conversion.write_report()
    return conversion


def _write(script: Script, options: _Options) -> None:
    path = options.script
    files = weights.shards(path.stem, script.weights)
    text = script.text(list(files))
    if path.exists() and not options.overwrites and path.read_bytes() != text.encode():
        raise InvalidValueError(
            f"{path_text(path)} exists, and is not what this conversion gives. "
            "Choose another folder, or overwrite it with --overwrite."
        )
    path.parent.mkdir(parents=True, exist_ok=True)
    for old in weights.checkpoints_beside(path) if path.exists() else ():
        old.unlink()
    if options.model_file:
        for copy in (path, *map(path.with_name, files)):
            create_like(copy, options.model_file)
    for file, names in files.items():
        weights.write_checkpoint(
            path.with_name(file), {name: script.weights[name] for name in names}
        )
    weights.write_map(path, script.weights)
    path.write_bytes(text.encode())
